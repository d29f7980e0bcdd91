"""The samples read from a file, and counts of the rows that are copies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Message
from chemclass.io.labels import codes
from chemclass.io.wording import counted, listed
from chemclass.replicates.copies import copy_codes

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
    columns : dict of str to ndarray of shape (n_samples,)
        The text of the columns that describe the samples: metadata, parts of names, and others
        that are no variables.
    joined_by_position : str or None
        The metadata that were joined without sample names, and so cannot serve a test set.
    groups_inferred : bool
        Whether `groups` was inferred from rows that are both close and named alike.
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
    columns: dict[str, NDArray[np.str_]] = field(default_factory=dict)
    joined_by_position: str | None = None
    groups_inferred: bool = False

    def __repr__(self) -> str:
        return self.summary

    @property
    def table(self) -> pd.DataFrame:
        """`X` under the ids and the variables' names, which models and reports then keep."""
        import pandas as pd

        return pd.DataFrame(self.X, pd.Index(self.ids, name="id"), self.variables, copy=False)

    def take(self, rows: ArrayLike) -> Dataset:
        """Keep some samples.

        Parameters
        ----------
        rows : array-like of int or bool
            Their positions from 0, or a mask of shape (n_samples,).

        Returns
        -------
        Dataset
            With the same variables and notes.
        """
        chosen = np.asarray(rows)
        chosen = chosen if chosen.size else chosen.astype(np.intp)
        X, y = self.X[chosen], None if self.y is None else self.y[chosen]
        return replace(
            self,
            X=X,
            y=y,
            groups=None if self.groups is None else self.groups[chosen],
            ids=self.ids[chosen],
            summary=tally(X, y),
            columns={name: cells[chosen] for name, cells in self.columns.items()},
        )

    def to_frame(self) -> pd.DataFrame:
        """Give the samples as one table.

        Returns
        -------
        DataFrame
            A row per sample, indexed by id: `class` and `group` where known, then the variables.
        """
        frame = self.table.copy()
        for name, values in (("group", self.groups), ("class", self.y)):
            if values is not None:
                frame.insert(0, name, values, allow_duplicates=True)
        return frame


def tally(X: NDArray[np.float64], y: NDArray[Any] | None, remark: str = "") -> str:
    """Count samples, variables and classes in words."""
    said = f"{counted(len(X), 'sample')}{remark}, {counted(X.shape[1], 'variable')}"
    if y is None:
        return said
    classes, sizes = np.unique(y, return_counts=True)
    shown = listed(f"{label}: {size}" for label, size in zip(classes, sizes, strict=True))
    return f"{said}, {counted(len(classes), 'class')} ({shown})"


def stacked(parts: Sequence[Dataset]) -> Dataset:
    """Put data sets with the same variables one below the other. Groups stay within each."""
    X, labels = np.vstack([part.X for part in parts]), [part.y for part in parts]
    known = [y for y in labels if y is not None]
    y = np.concatenate(known) if len(known) == len(parts) else None
    groups = None
    if any(part.groups is not None for part in parts):
        own = [range(len(part.X)) if part.groups is None else part.groups for part in parts]
        groups = codes((k, group) for k, values in enumerate(own) for group in values)
    notes = [Message(note) for part in parts for note in (part.summary, *part.notes)]
    ids = np.concatenate([part.ids for part in parts])
    summary = f"{counted(len(parts), 'file')}: {tally(X, y)}"
    return Dataset(X, y, groups, ids, parts[0].variables, parts[0].named, tuple(notes), summary)


def duplicated_rows(X: ArrayLike) -> int:
    """Count the rows that repeat an earlier row exactly.

    >>> duplicated_rows([[1, 2], [3, 4], [1, 2]])
    1
    """
    rows = copy_codes(np.asarray(X, dtype=np.float64))
    return 0 if rows is None else len(rows) - len(np.unique(rows))


def copied_rows(X_test: ArrayLike, X_train: ArrayLike) -> int:
    """Count the test rows that are exact copies of a training row.

    >>> copied_rows([[1, 2], [5, 6], [1, 2]], [[1, 2], [3, 4]])
    2
    """
    training = np.asarray(X_train, dtype=np.float64)
    rows = copy_codes(np.vstack([training, np.asarray(X_test, dtype=np.float64)]))
    return 0 if rows is None else int((rows[len(training) :] < len(training)).sum())
