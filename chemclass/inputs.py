"""Checks of what users hand to a model, with errors that say where the trouble is."""

import zlib
from collections.abc import Sequence
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from chemclass.algebra.arrays import Floats, Ints, pieces
from chemclass.errors import Argument, InputError, UnsuitableError
from chemclass.measures import encode_labels
from chemclass.measures.checks import check_class_count

# PLS forms fourth powers of the data, which must not overflow.
LARGEST_VALUE = 1e60


def variable_names(X: Any) -> list[str] | None:
    """Give a table's column names, numbers such as wavelengths included, but not 0, 1, 2, …"""
    # A pyarrow table's `columns` are the data.
    columns = list(
        X.column_names if hasattr(type(X), "column_names") else getattr(X, "columns", ())
    )
    return None if columns == list(range(len(columns))) else [str(name) for name in columns]


def shape_of(values: Any) -> tuple[int, ...]:
    return tuple(values.shape) if hasattr(values, "shape") else np.asarray(values, object).shape


def numeric_table(X: Any, name: str = "X") -> NDArray[Any]:
    """Give X as samples × variables, uncopied if it is an array of numbers already."""
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float), np.nan)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return np.asarray(X)
    try:
        table: NDArray[Any] = check_array(X, dtype=float, ensure_all_finite=False, input_name=name)
    except (ValueError, TypeError):
        _refuse_text(X, name)
        raise
    return table


def _refuse_text(X: Any, name: str) -> None:
    cells = np.asarray(X, dtype=object)
    if cells.ndim != 2:
        return
    for (row, column), cell in np.ndenumerate(cells):
        try:
            if isinstance(cell, str | date | timedelta):
                float(cell)  # type: ignore[arg-type]
        except (ValueError, TypeError):
            raise ValueError(
                f"{name} holds {str(cell)!r} in {_place(row, column, variable_names(X))}. "
                "Keep only columns of numbers."
            ) from None


def finite_values(
    table: NDArray[Any],
    variables: Sequence[str] | None = None,
    name: str = "X",
    first_row: int = 0,
    *,
    gaps: bool = False,
    positive: bool = False,
) -> Floats:
    """Give the table as finite floats; `gaps` allows NaN, and `positive` nothing else but that."""
    X = np.ascontiguousarray(table, dtype=float)

    def refuse(wrong: NDArray[np.bool_], *advice: str | Argument) -> None:
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), X.shape[1])
            value = "NaN" if np.isnan(X[row, column]) else f"{X[row, column]:g}"
            place = _place(first_row + row, column, variables)
            raise UnsuitableError(f"{name} holds {value} in {place}. ", *advice)

    with np.errstate(all="ignore"):
        # One pass through BLAS clears almost every input.
        suspect = not np.vdot(X, X) < LARGEST_VALUE**2
    if suspect:
        if not gaps:
            refuse(
                np.isnan(X),
                "Fill it in, drop the row, or use ",
                Argument("row_treatment", "halfmin"),
                " for values below the detection limit, or ",
                Argument("row_treatment", "impute"),
                " for values missing by accident.",
            )
        refuse(np.abs(X) > LARGEST_VALUE, f"Values must be finite and within ±{LARGEST_VALUE:g}.")
    if positive:
        taking_zeros = Argument("row_treatment", "log")
        refuse(X <= 0, "log10 needs positive values; ", taking_zeros, " takes zeros too.")
    return X


def _place(row: int, column: int, variables: Sequence[str] | None) -> str:
    named = "" if variables is None else f" ({variables[column]!r})"
    return f"row {row + 1}, column {column + 1}{named}, counting from 1"


def class_codes(y: ArrayLike | None, n_rows: int) -> tuple[NDArray[Any], Ints]:
    """Give the sorted classes and each row's code."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None. Give classes.")
    classes, codes = encode_labels(y)
    check_length("y", len(codes), n_rows)
    if classes.dtype == object and all(isinstance(label, Real) for label in classes):
        # scikit-learn's estimators and scores refuse numbers that are held as objects.
        classes = np.array(classes.tolist())
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise ValueError(
            "Unknown label type: y holds continuous values, not classes. "
            "If each value is a class, pass them as text, such as y.astype(str)."
        )
    check_class_count("y", len(classes))
    return classes, codes


def require_two_classes(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}. Add samples of another class, "
            "or use a class model such as SIMCA."
        )


def group_codes(groups: ArrayLike | None, n_rows: int) -> Ints | None:
    """Number the groups of replicates in order of first appearance."""
    if groups is None:
        return None
    codes = encode_labels(groups, "groups")[1]
    check_length("groups", len(codes), n_rows)
    numbers: Ints = np.unique(codes, return_index=True)[1].argsort().argsort()[codes]
    return numbers


def check_length(name: str, length: int, n_rows: int) -> None:
    if length != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but {name} has {length} values. "
            "Give one per sample, with the samples in the rows of X."
        )


def whole_number(name: str, value: object, least: int = 1, most: int = 10**6) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(Argument(name, value), f" must be a whole number from {least} to {most}.")
    return int(value)


def generator(random_state: Any) -> np.random.Generator:
    """Give a generator for None, a seed, or one of NumPy's generators."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    elif not isinstance(random_state, np.random.Generator | None):
        random_state = whole_number("random_state", random_state, 0, 2**64)
    return np.random.default_rng(random_state)


def row_hashes(table: NDArray[Any]) -> NDArray[np.uint64]:
    """Give each row a number that only its exact copies share."""
    bits = np.asarray(table, dtype=float).view(np.uint64)
    # These are part of the model file's format, so they come from no random generator.
    keys = _mixed(np.arange(1, bits.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
    hashes = np.empty(len(bits), np.uint64)
    for rows in pieces(len(bits), bits.shape[1], 50_000):
        # Round numbers differ only in their high bits, which a product would push out.
        folded = bits[rows] >> np.uint64(32)
        folded ^= bits[rows]
        hashes[rows] = np.einsum("ij,j->i", folded, keys)
    return _mixed(hashes)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def fingerprint(table: NDArray[Any], by: str = "rows") -> tuple[str, int]:
    """Give a checksum of the rows that ignores their order, to recognise a training set."""
    # Sums of integers wrap around exactly, where sums of floats depend on the order.
    if by == "rows":
        return by, int(row_hashes(table).sum())
    # Model files of version 1 hold this one, which values that swap rows do not change.
    bits = np.asarray(table, dtype=float).view(np.uint64)
    return by, zlib.crc32(bits.sum(axis=0).tobytes(), len(table))
