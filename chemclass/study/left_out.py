"""Samples and parts of the axis that a user has left out, and may put back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from chemclass import axis
from chemclass.algebra.arrays import Ints
from chemclass.errors import InputError
from chemclass.io.dataset import Dataset
from chemclass.io.wording import counted
from chemclass.plots.naming import distinct_names
from chemclass.study.data import Data, Files

_OPENING = "Left out of the training data: "
_ON_READING = "Left out on reading: "


@dataclass(frozen=True)
class LeftOut:
    """`rows` count from 0 among the training samples as read; `ranges` are in the axis's units."""

    rows: tuple[int, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rows or self.ranges)

    def with_rows(self, train: Dataset, *rows: int) -> Self:
        """Leave these samples out too."""
        more = replace(self, rows=tuple(sorted({*self.rows, *rows})))
        if len(more.kept_rows(train)) < 3:
            raise InputError("That would leave fewer than three samples.")
        return more

    def with_range(self, train: Dataset, start: Any, end: Any) -> Self:
        """Leave out the variables from `start` to `end` too; ranges that overlap become one."""
        if not all(isinstance(value, int | float) for value in (start, end)):
            raise InputError("A range needs a number at each end.")
        found = axis.numbered(train.variables)
        if found is None:
            raise InputError("These variables have names, not an axis: leave them out by name.")
        at = np.sort(found.positions)
        within = (min(start, end) <= at) & (at <= max(start, end))
        if not within.any():
            raise InputError(
                f"No variable lies from {start:g} to {end:g}. "
                f"The axis runs from {at[0]:g} to {at[-1]:g}."
            )
        out = within | self._covers(at)
        if np.count_nonzero(~out) < 2:
            raise InputError("That would leave fewer than two variables.")
        return replace(self, ranges=_runs(at, out))

    def without(self, item: int | tuple[float, float]) -> Self:
        """Put a sample or a range back."""
        rows = tuple(row for row in self.rows if row != item)
        return replace(self, rows=rows, ranges=tuple(r for r in self.ranges if r != item))

    def carried(self, old: Dataset, new: Dataset) -> Self:
        """Give what still means the same, once the data have been read in another way."""
        shared = set(old.variables) & set(new.variables)
        # Equal names may still be other replicates, or the rows of another sheet.
        before, now = (
            data.X[:, [name in shared for name in data.variables]] for data in (old, new)
        )
        same_rows = bool(shared) and np.array_equal(before, now, equal_nan=True)
        same_axis = old.variables == new.variables
        return replace(self, rows=self.rows * same_rows, ranges=self.ranges * same_axis)

    def _covers(self, at: np.ndarray) -> np.ndarray:
        low, high = np.reshape(self.ranges, (-1, 2)).T
        return np.asarray(((low <= at[:, None]) & (at[:, None] <= high)).any(axis=1))

    def kept_rows(self, train: Dataset) -> Ints:
        """Give the rows that stay."""
        return np.setdiff1d(np.arange(len(train.X)), self.rows)

    def step(self, train: Dataset) -> str | None:
        """Give the step that drops the ranges. As part of the model, it drops them in new data."""
        if not self.ranges or (found := axis.numbered(train.variables)) is None:
            return None
        at = np.sort(found.positions)
        ends = np.ravel(_runs(at, ~self._covers(at))).tolist()
        return ":".join(["range", *map(_number, ends)])

    def names(self, train: Dataset) -> dict[int | tuple[float, float], str]:
        """Name each sample, and then each range."""
        names = sample_names(train)
        ranges = {r: " to ".join(dict.fromkeys(map(_number, r))) for r in self.ranges}
        return dict([*((row, names[row]) for row in self.rows), *ranges.items()])

    def statement(self, data: Data) -> str:
        """Say all that is left out, on reading and here, or give "" if nothing is."""
        return _stated([*data.notes, self._sentence(data.train)])

    def _sentence(self, train: Dataset) -> str:
        names = list(self.names(train).values())
        kinds = {"sample": names[: len(self.rows)], "variable range": names[len(self.rows) :]}
        return _sentence(_OPENING, kinds)

    def applied(self, data: Data) -> Data:
        """Give the data without the samples, with the statement in its notes and Python lines."""
        if not self:
            return data
        statement = self._sentence(data.train)
        # A line break within a sample's name must not end the comment.
        setup = f"{data.setup}\n# {' '.join(statement.split())}".replace("\0", "")
        data = data._replace(notes=[*data.notes, statement], setup=setup)
        return data.cut(self.kept_rows(data.train)) if self.rows else data


def stored_statement(model: Any) -> str:
    """Give the statement that a loaded model was saved with, or ""."""
    return _stated(model.notes_)


def reading_notes(files: Files) -> list[str]:
    """State the columns and classes that the user chose not to read, if there are any."""
    columns, classes = (
        [] if names is None else [str(name) or "no class" for name in np.ravel(cast(Any, names))]
        for names in (files.ignore, files.exclude_class)
    )
    sentence = _sentence(_ON_READING, {"column": columns, "class": classes})
    return [sentence] if sentence else []


def _sentence(opening: str, kinds: dict[str, list[str]]) -> str:
    parts = [f"{counted(len(n), kind)} ({', '.join(n)})" for kind, n in kinds.items() if n]
    return f"{opening}{' and '.join(parts)}." if parts else ""


def _stated(notes: Iterable[str]) -> str:
    return " ".join(note for note in notes if note.startswith((_ON_READING, _OPENING)))


def sample_names(samples: Dataset) -> list[str]:
    """Name the samples by their ids; an id that recurs gets its row's number too."""
    return distinct_names(samples.ids.tolist())


def _runs(at: np.ndarray, chosen: np.ndarray) -> tuple[tuple[float, float], ...]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    return tuple((float(at[first]), float(at[stop - 1])) for first, stop in edges)


def _number(value: float) -> str:
    return np.format_float_positional(value, trim="-")
