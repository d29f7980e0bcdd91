"""Checks of arguments that several measures share."""

from collections.abc import Collection
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError, Message, named

# A table of classes by classes grows with the square; more classes than this are measurements.
MAX_CLASSES = 2000


def check_option(name: str, value: object, options: Collection[str]) -> None:
    """Refuse a misspelt option."""
    if not isinstance(value, str) or value not in options:
        raise InputError(
            Argument(name, value), f" is unknown: use {', '.join(map(repr, options))}."
        )


def check_positive(name: str, value: object, below: float = float("inf")) -> None:
    """Refuse anything but a number above 0 and below `below`."""
    if not isinstance(value, Real) or not 0 < float(value) < below:
        limit = "" if below == float("inf") else f" and below {below:g}"
        raise InputError(Argument(name, value), f" must be a number above 0{limit}.")


def check_lengths(n_true: int, name: str, n_rows: int) -> None:
    """Refuse an empty `y_true`, and an argument that has not one row for each of its labels."""
    if n_true != n_rows:
        rows = Message(named(name), f" has {n_rows} rows: give one row per sample.")
        raise InputError(named("y_true"), f" has {n_true} labels but ", rows)
    if not n_true:
        raise InputError(named("y_true"), " is empty: give at least one sample.")


def check_class_count(name: str, count: int) -> None:
    """Refuse measurements or sample names that were passed as classes."""
    if count > MAX_CLASSES:
        raise InputError(
            named(name),
            f" has {count} different values, and the limit is {MAX_CLASSES} classes. "
            "Pass class labels, not scores or sample names.",
        )


def whole_counts(conf_mat: ArrayLike) -> NDArray[np.int64]:
    """Copy a confusion matrix, refusing all but numbers of samples."""
    name = named("conf_mat")
    try:
        counts = np.array(conf_mat, dtype=float)
    except (TypeError, ValueError):
        raise InputError(name, " must be a table of numbers with rows of one length.") from None
    if counts.ndim != 2 or not counts.size:
        raise InputError(name, f" has shape {counts.shape}: give a table with a row per class.")
    whole = (counts >= 0) & (counts < 2**53) & (counts == counts.round())
    if not whole.all():
        row, column = np.argwhere(~whole)[0]
        raise InputError(
            name,
            f" holds {counts[row, column]:g} in row {row + 1}, column {column + 1}: "
            "give numbers of samples, not shares or percentages.",
        )
    return counts.astype(np.int64)


def column_order(rows: list[object], columns: list[object]) -> list[int]:
    """Order a labelled confusion matrix's columns like its rows, with the unassigned one last."""
    places = list(range(len(rows) + 1))
    shared = [columns.index(name) for name in rows if name in columns]
    if len(shared) == len(rows):
        return shared + sorted(set(places) - set(shared))
    if shared:
        raise InputError(
            named("conf_mat"),
            f" has the rows {rows} but the columns {columns}. "
            "Give every class a row and a column of the same name.",
        )
    return places
