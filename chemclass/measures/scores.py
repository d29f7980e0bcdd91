"""From anyone's labels and scores to their curves."""

import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError, Message, named
from chemclass.measures.checks import check_class_count, check_lengths
from chemclass.measures.curves import PrecisionRecall
from chemclass.measures.entries import with_entries
from chemclass.measures.labels import (
    class_list,
    encode_labels,
    label_array,
    label_vector,
    only_in,
    positions,
)
from chemclass.measures.roc_building import roc_from_codes
from chemclass.measures.roc_curves import Roc

Floats = NDArray[np.float64]


@with_entries
def roc(
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: ArrayLike | None = None,
    steps: int | None = None,
    groups: ArrayLike | None = None,
    *,
    source: str = "",
) -> Roc:
    """Give each class's ROC curve and AUC against all other classes.

    Higher scores speak for the class: the direction is never flipped. Ties count half.

    Parameters
    ----------
    {scored}
    {steps}
    groups : array-like of shape (n_samples,), default=None
        Rows with the same value are replicates, and count as one sample in intervals and tests.
    {source}

    Returns
    -------
    Roc

    Examples
    --------
    >>> from chemclass import roc
    >>> roc(["ill", "ill", "well", "well"], [0.1, 0.4, 0.4, 0.9])
    ROC curves of scores: 4 samples, exact
            AUC    95% interval
    ill   0.875  0.529 to 1.000
    well  0.875  0.529 to 1.000
    """
    labels, codes, table = _match(y_true, scores, classes)
    if groups is not None:
        groups = encode_labels(groups, "groups")[1]
        check_lengths(len(codes), "groups", len(groups))
    return roc_from_codes(
        labels, codes, table, steps=steps, samples=groups, source=source, score_name="score"
    )


@with_entries
def precision_recall(
    y_true: ArrayLike, scores: ArrayLike, classes: ArrayLike | None = None, *, source: str = ""
) -> PrecisionRecall:
    """Give each class's precision-recall curve against all other classes.

    Parameters
    ----------
    {scored}
    {source}

    Returns
    -------
    PrecisionRecall
        Each class's `precision`, `recall` and `average_precision`.

    Examples
    --------
    >>> from chemclass import precision_recall
    >>> precision_recall([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.8]).average_precision.round(3).tolist()
    [0.833, 0.833]
    """
    return roc_from_codes(*_match(y_true, scores, classes), source=source).precision_recall()


def _match(
    y_true: ArrayLike, scores: ArrayLike, classes: ArrayLike | None
) -> tuple[NDArray[Any], NDArray[np.intp], Floats]:
    """Give the classes, the true codes and a column of scores for each class."""
    true_classes, codes = encode_labels(y_true, "y_true")
    table = _score_table(scores, len(codes))
    check_class_count("y_true", len(true_classes))
    truth = true_classes.tolist()
    labels = truth if classes is None else class_list(classes).tolist()
    if len(only_in(truth, labels)) == len(truth):
        missing = Message(" has none of the labels in ", named("y_true"))
        raise InputError(Argument("classes", labels), missing, f", such as {truth[0]!r}.")
    if _are_labels(table, labels):
        warnings.warn(
            Message(
                named("scores"),
                " look like predicted labels, which give a curve of one point and "
                "understate the AUC. Pass responses or probabilities.",
            ),
            stacklevel=3,
        )
    owners = _column_classes(_column_names(scores), labels, open_ended=classes is None)
    if table.shape[1] == 1 and len(labels) == 2:
        owners = owners or labels[1:]
        owners, table = owners + only_in(labels, owners), np.hstack([table, -table])
    owners = owners or labels
    if len(owners) != table.shape[1]:
        raise InputError(
            named("scores"),
            f" has {table.shape[1]} column(s) for the {len(labels)} classes {labels}. "
            "Give one column per class, or name each column's class in ",
            Message(Argument("classes"), "."),
        )
    labels = labels + only_in(owners, labels) + only_in(truth, labels)
    if len(labels) < 2:
        raise InputError(
            named("y_true"), f" has only the class {labels[0]!r}, and a curve needs two."
        )
    if owners != labels:
        table = np.column_stack([table, np.full(len(table), np.nan)])[:, positions(owners, labels)]
    if labels != truth:
        codes = positions(labels, truth)[codes]
    return label_array(labels), codes, table


def _score_table(scores: ArrayLike, n_rows: int) -> Floats:
    try:
        if np.iscomplexobj(scores):
            raise TypeError("they are complex")
        table: Floats = np.asarray(np.ma.filled(np.ma.asarray(scores, float, order="K"), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(
            named("scores"), f" must be numbers, such as responses or probabilities ({error})."
        ) from None
    if table.ndim > 2:
        raise InputError(named("scores"), f" has shape {table.shape}: give samples × classes.")
    if table.ndim < 2 or (table.shape == (1, n_rows)):
        table = table.reshape(-1, 1)
    check_lengths(n_rows, "scores", len(table))
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise InputError(
            named("scores"),
            f" holds {table[row, column]} in row {row + 1}, column {column + 1}. "
            "Fill it in or remove the row.",
        )
    return table


def _are_labels(table: Floats, labels: list[Any]) -> bool:
    """Tell whether the scores are 0/1 or ±1 decisions, or a vector of class numbers."""
    numbers = [label for label in labels if isinstance(label, int | float)]
    choices: list[list[float]] = [[0, 1], [-1, 1], numbers] if table.shape[1] == 1 else [[0, 1]]
    # The first row alone clears nearly all real scores.
    return any(set(table[0]) <= set(hard) and np.isin(table, hard).all() for hard in choices)


def _column_names(scores: Any) -> list[Any]:
    if hasattr(scores, "columns"):
        # Only pandas' default numbering of columns has a step, and it names nothing.
        unnamed = hasattr(scores.columns, "step") and scores.columns[0] == 0
        return [] if unnamed else label_vector(list(scores.columns), "scores' columns").tolist()
    name = getattr(scores, "name", None)
    return [name] if isinstance(name, str) else []


def _plain(label: object) -> str:
    whole = isinstance(label, float) and label.is_integer()
    return (f"{label:.0f}" if whole else str(label)).strip().casefold()


def _named_class(name: object, labels: list[Any]) -> Any:
    """Find the class that a column name such as "Crete" or "prob_crete" stands for, or None."""
    if name in labels:
        return labels[labels.index(name)]
    within = [
        label
        for label in labels
        if re.search(rf"(?<![^\W_]){re.escape(_plain(label))}(?![^\W_])", _plain(name))
    ]
    return max(within, key=lambda label: len(_plain(label)), default=None)


def _column_classes(names: list[Any], labels: list[Any], open_ended: bool) -> list[Any]:
    """Give each column's class if the names tell it, or nothing if the order decides.

    With `open_ended`, columns beyond the known classes are classes that have no samples.
    """
    plain = {_plain(label): label for label in labels}
    exact = [plain.get(_plain(name)) if name not in labels else name for name in names]
    for found in (exact, [_named_class(name, labels) for name in names]):
        known = [label for label in found if label is not None]
        if len(set(known)) < len(known):
            continue
        if len(known) == len(names) and (found is exact or len(names) == len(labels)):
            return known
        if found is exact and open_ended and len(known) == len(labels):
            return [n if label is None else label for n, label in zip(names, found, strict=True)]
    if open_ended and len(names) == 1 and len(labels) == 2 and known == labels[:1]:
        raise InputError(
            f"A single score is that of the last class, {labels[1]!r}, but its name {names[0]!r} "
            f"suggests {labels[0]!r}. ",
            Message("Pass ", Argument("classes"), " with the score's class last."),
        )
    if any(label is not None and labels[at : at + 1] != [label] for at, label in enumerate(exact)):
        raise InputError(
            "Only some of the columns of ",
            named("scores"),
            f", {names}, are named like the classes {labels}. "
            "Rename them, or pass an array with its columns in the order of the classes.",
        )
    return []
