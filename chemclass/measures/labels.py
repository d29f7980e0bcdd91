"""Turn labels of any kind into integer codes, and back."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError, Message, named

UNASSIGNED = -1

# Integers within so narrow a range serve as their own codes.
_DIRECT_RANGE = 256
# Rows looked at to guess the distinct labels of a long vector, which spares sorting it.
_GLANCE = 2000


def is_missing(label: object) -> bool:
    """Tell whether a label is None, NaN, NaT or pandas' NA."""
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas' NA has no truth value.
        return True


def label_array(labels: Iterable[Any]) -> NDArray[Any]:
    """Make an array of a few labels without turning numbers into text."""
    values = list(labels)
    mixed = len({isinstance(value, str) for value in values}) > 1
    return np.array(values, dtype=object if mixed else None)


def label_vector(labels: ArrayLike, name: str) -> NDArray[Any]:
    """Flatten a row or column of labels, keeping each label's type."""
    if np.ma.isMaskedArray(labels):
        labels = np.ma.asarray(labels).tolist()
    try:
        vector = np.asarray(labels)
    except ValueError:
        raise InputError(named(name), " is ragged: give one label per sample.") from None
    if vector.dtype.kind == "U" and not isinstance(labels, np.ndarray):
        # NumPy writes a NaN or a number as text when it shares a list with text.
        objects = np.array(labels, dtype=object)
        if not all(issubclass(kind, str) for kind in set(map(type, objects.flat))):
            vector = objects
    if vector.ndim == 0 and vector.dtype == object and labels is not None:
        kind = type(labels).__name__
        raise TypeError(Message(named(name), f" must be a list or array of labels, not {kind}."))
    if sum(size > 1 for size in vector.shape) > 1:
        raise InputError(
            named(name),
            f" has shape {vector.shape}: give one label per sample, as a row or a column.",
        )
    return vector.reshape(-1)


def factorize(labels: ArrayLike, name: str) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Give `levels` and `codes` such that `levels[codes]` are the labels.

    Levels come in no set order, and may be missing values or unused. `codes` may be the input
    itself, so it must not be written to.
    """
    column: Any = labels
    if hasattr(column, "factorize") and not isinstance(column.dtype, np.dtype):
        # Categoricals and pandas' text columns do this without making a Python object per row.
        codes, distinct = column.factorize(use_na_sentinel=False)
        return np.asarray(distinct, dtype=object if distinct.isna().any() else None), codes
    vector = label_vector(labels, name)
    if vector.dtype.kind in "iu" and vector.size:
        low, high = min(int(vector.min()), 0), int(vector.max())
        if high - low < _DIRECT_RANGE:
            codes = vector.astype(np.intp, copy=False)
            return np.arange(low, high + 1).astype(vector.dtype), codes - low if low else codes
    if vector.dtype == object:
        values = vector.tolist()
        try:
            index = {value: code for code, value in enumerate(dict.fromkeys(values))}
        except TypeError:
            advice = " must hold numbers or text, one label per sample."
            raise TypeError(Message(named(name), advice)) from None
        codes = np.fromiter(map(index.__getitem__, values), np.intp, len(values))
        return np.fromiter(index, object, len(index)), codes
    levels = np.unique(vector[:: 1 + vector.size // _GLANCE])
    codes = levels.searchsorted(vector)
    if vector.size >= _GLANCE:
        missed = np.flatnonzero(levels.take(codes, mode="clip") != vector)
        others, other_codes = np.unique(vector[missed], return_inverse=True)
        codes[missed] = len(levels) + other_codes
        levels = np.concatenate([levels, others])
    return levels, codes


def sort_order(labels: NDArray[Any], *names: str) -> NDArray[np.intp]:
    """Give the order in which scikit-learn sorts distinct labels."""
    try:
        return labels.argsort()
    except TypeError:
        examples = {isinstance(label, str): label for label in labels.tolist()}.values()
        where = [part for name in names for part in (" and ", named(name))][1:]
        advice = f", such as {' and '.join(map(repr, examples))}. Use one kind of label."
        raise InputError("Text and numbers are mixed in ", *where, advice) from None


def refuse_missing(
    levels: NDArray[Any], codes: NDArray[np.intp], used: NDArray[np.intp], name: str
) -> None:
    """Raise if one of the `used` levels is a missing value, naming its first row."""
    if levels.dtype.kind in "iubUS":
        return
    if missing := [i for i, v in zip(used, levels[used].tolist(), strict=True) if is_missing(v)]:
        rows = np.flatnonzero(np.isin(codes, missing))
        more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
        raise InputError(
            named(name),
            f" has a missing value in row {rows[0] + 1}{more}. Fill it in or remove the row.",
        )


def encode_labels(y: ArrayLike, name: str = "y") -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Give the sorted classes, and each label's position among them.

    >>> classes, codes = encode_labels(["oak", "ash", "oak"])
    >>> classes.tolist(), codes.tolist()
    (['ash', 'oak'], [1, 0, 1])
    """
    levels, codes = factorize(y, name)
    used = np.flatnonzero(np.bincount(codes))
    refuse_missing(levels, codes, used, name)
    used = used[sort_order(levels[used], name)]
    position = np.zeros(len(levels), np.intp)
    position[used] = np.arange(len(used))
    return levels[used], position.take(codes)


def positions(classes: Iterable[Any], labels: Iterable[Any]) -> NDArray[np.intp]:
    """Look a few labels up in `classes`; one that is not there gives −1."""
    index = {label: code for code, label in enumerate(classes)}
    return np.array([index.get(label, UNASSIGNED) for label in labels], dtype=np.intp)


def only_in(labels: list[Any], known: list[Any]) -> list[Any]:
    """Give the labels that are not among the known ones, in their order."""
    seen = set(known)
    return [label for label in labels if label not in seen]


def codes_in(classes: ArrayLike, labels: ArrayLike) -> NDArray[np.intp]:
    """Give each label's position in `classes`, or −1 if it is missing or not among them.

    >>> codes_in([2, "not 2"], ["not 2", None, 2.0, 7]).tolist()
    [1, -1, 0, -1]
    """
    levels, codes = factorize(labels, "labels")
    return positions(label_vector(classes, "classes").tolist(), levels.tolist()).take(codes)


def decode_labels(classes: ArrayLike, codes: ArrayLike) -> NDArray[np.object_]:
    """Give the label of each code, and None for −1.

    >>> decode_labels(["ash", "oak"], [1, -1]).tolist()
    ['oak', None]
    """
    labels = np.array([*label_vector(classes, "classes").tolist(), None], dtype=object)
    decoded: NDArray[np.object_] = labels.take(np.asarray(codes, dtype=np.intp))
    return decoded


def class_list(classes: ArrayLike) -> NDArray[Any]:
    """Check a caller's `classes`, and give them as a new array in the same order."""
    vector = label_vector(classes, "classes").copy()
    labels = vector.tolist()
    if any(map(is_missing, labels)) or len(set(labels)) < len(labels):
        raise InputError(
            Argument("classes", labels), " must name each class once, with no missing value."
        )
    return vector


def class_position(classes: NDArray[Any], label: object) -> int:
    """Give the position of the class that a caller asks for by its label."""
    position = int(positions(classes.tolist(), [label])[0])
    if position == UNASSIGNED:
        raise InputError(f"{label!r} is not a class: choose from {classes.tolist()}.")
    return position
