"""The samples read from a file, and counts of the rows that are copies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Message

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Layout:
    """Where a file keeps what, so that a test file without a header can be read the same way.

    `y`, `id` and `variables` are indices into `names`, which lists every column of the file.
    """

    names: list[str]
    y: int | None
    id: int | None
    variables: list[int]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples read from a file.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_variables)
        The measurements, as float64.
    y : ndarray of shape (n_samples,) or None
        The classes: integers if all are written as plain integers, else text as typed.
    groups : ndarray of shape (n_samples,) or None
        Equal for rows that must stay in one fold, such as replicates.
    ids : ndarray of shape (n_samples,)
        One text per sample: the id column, else the sample's number from 1.
    variables : list of str
        One name per column of `X`.
    named : bool
        Whether those names came from the file.
    notes : tuple of str
        Sentences to state beside any result.
    summary : str
        One line on what was read.
    layout : Layout or None
        The file's columns, for ``read_data(..., like=)``.
    """

    X: NDArray[np.float64]
    y: NDArray[Any] | None
    groups: NDArray[Any] | None
    ids: NDArray[np.str_]
    variables: list[str]
    named: bool
    notes: tuple[Message, ...]
    summary: str
    layout: Layout | None = None

    def __repr__(self) -> str:
        return self.summary

    @property
    def table(self) -> pd.DataFrame:
        """`X` under the ids and the variables' names, which models and reports then keep."""
        import pandas as pd

        return pd.DataFrame(self.X, pd.Index(self.ids, name="id"), self.variables, copy=False)

    def to_frame(self) -> pd.DataFrame:
        """Return the variables, after `class` and `group` where known, indexed by id."""
        frame = self.table.copy()
        for name, values in (("group", self.groups), ("class", self.y)):
            if values is not None:
                frame.insert(0, name, values, allow_duplicates=True)
        return frame


def duplicated_rows(X: ArrayLike) -> int:
    """Count the rows that repeat an earlier row exactly.

    >>> duplicated_rows([[1, 2], [3, 4], [1, 2]])
    1
    """
    X = np.asarray(X, dtype=np.float64)
    # Equal rows have equal maxima, which spares copying most rows of measurements.
    _, inverse, counts = np.unique(
        np.fmax.reduce(X, axis=1), return_inverse=True, return_counts=True
    )
    rows = _row_bytes(X[counts[inverse] > 1])
    return len(rows) - len(set(rows))


def copied_rows(X_test: ArrayLike, X_train: ArrayLike) -> int:
    """Count the test rows that are exact copies of a training row.

    >>> copied_rows([[1, 2], [5, 6], [1, 2]], [[1, 2], [3, 4]])
    2
    """
    training = set(_row_bytes(X_train))
    return sum(row in training for row in _row_bytes(X_test))


def _row_bytes(X: ArrayLike) -> list[bytes]:
    # Equal numbers must have equal bytes: adding 0 turns -0 into 0, and NaN has many patterns.
    values = np.add(np.asarray(X, dtype=np.float64), 0.0, order="C")
    values[np.isnan(values)] = np.nan
    rows: list[bytes] = values.view(f"V{values.shape[1] * values.itemsize}").ravel().tolist()
    return rows
