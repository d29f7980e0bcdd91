"""The variables of a MATLAB workspace, found by name and put side by side."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError
from chemclass.io.cells import cell_number, number_text
from chemclass.io.matfile import DataSetObject, read_workspace, squeezed
from chemclass.io.matobject import Column
from chemclass.io.table import Name, Names, Table, as_names, class_elsewhere, name_key
from chemclass.io.wording import counted, listed, quoted

# Y(:,2), or Y(:,2:end) and Y(:,1:3) for several.
_INDEXED = re.compile(r"\s*(.+?)\s*\(\s*:\s*,\s*(\d+|end)\s*(?::\s*(\d+|end)\s*)?\)\s*")


class Workspace:
    """The variables of a .mat file, with struct fields under dotted names such as cv.yc."""

    def __init__(self, path: Path) -> None:
        self.source = str(path)
        self.values: dict[str, Any] = {}
        self.objects: dict[str, DataSetObject] = {}
        pending = list(read_workspace(path).items())
        for name, value in pending:
            if isinstance(value, DataSetObject):
                self.values[name], self.objects[name] = value["data"], value
            elif isinstance(value, dict):
                pending += [(f"{name}.{field}", item) for field, item in value.items()]
            else:
                self.values[name] = value
        self.frames = {k: v for k, v in self.values.items() if isinstance(v, pd.DataFrame)}

    def resolve(self, name: Name | None) -> str | None:
        """Return the workspace's spelling of a name; the exact one wins, as X is not x."""
        if name is None or name in self.values:
            return None if name is None else str(name)
        alike = [known for known in self.values if name_key(known) == name_key(name)]
        return alike[0] if len(alike) == 1 else None

    def columns(self, name: Name, argument: str) -> list[Column]:
        """Return a vector, the columns of a matrix, or a table's column given as T.name."""
        known = self.resolve(name)
        if part := self.part(name, argument):
            return [(f"{part[0]}({j + 1})", self.values[part[0]][:, j]) for j in part[1]]
        owner, _, field = str(name).partition(".")
        if known is None and (frame := self.resolve(owner)) in self.frames:
            table = self.table(frame_columns(self.frames[frame]))
            column = table.find(field, argument)
            return [(str(name), frame_columns(self.frames[frame])[column][1])]
        if known is None:
            raise InputError(
                f"{self.source} has no variable {quoted(name)} for ",
                Argument(argument),
                f". It has: {listed(self.values)}.",
                class_elsewhere(argument),
            )
        value = self.values[known]
        if is_matrix(value) and min(value.shape) > 1:
            return [(f"{known}({j})", column) for j, column in enumerate(value.T, 1)]
        if (vector := as_vector(value)) is None:
            raise InputError(
                f"{self.source}: {quoted(known)} holds no vector of numbers or text. Give ",
                Argument(argument),
                " another variable.",
            )
        return [(known, vector)]

    def part(self, name: Name | None, argument: str) -> tuple[str, range] | None:
        """Return the matrix and its columns, from 0, that a name such as Y(:,1) stands for."""
        match = _INDEXED.fullmatch(str(name))
        known = match and self.resolve(match[1])
        if not (match and known and is_matrix(self.values[known])):
            return None
        size = self.values[known].shape[1]
        first, last = (size if k == "end" else int(k) for k in (match[2], match[3] or match[2]))
        if not 1 <= first <= last <= size:
            raise InputError(
                f"{self.source}: {quoted(known)} has {counted(size, 'column')}, so ",
                Argument(argument),
                f" cannot be {match[0]}.",
            )
        return known, range(first - 1, last)

    def sample_table(self, label: Name | None) -> Table:
        """Return a workspace that only describes samples: its table, or its vectors."""
        if frame := (label and self.frame_with(label)) or next(iter(self.frames), None):
            return self.frame_table(frame)
        vectors = {k: v for k, value in self.values.items() if (v := as_vector(value)) is not None}
        sizes = Counter(len(vector) for vector in vectors.values() if len(vector) > 1)
        size = len(vectors.get(self.resolve(label) or "", ())) or max(
            sizes, key=sizes.__getitem__, default=0
        )
        return self.table([column for column in vectors.items() if len(column[1]) == size])

    def vector(self, name: Name, argument: str) -> Column:
        """Return a variable that has one value per sample."""
        first, *others = self.columns(name, argument)
        if others:
            raise InputError(
                f"{self.source}: {quoted(name)} is a matrix, but ",
                Argument(argument),
                " needs one value per sample. Give one of its columns, as in ",
                Argument(argument, f"{name}(:,1)"),
                ".",
            )
        return first

    def frame_with(self, column: Name) -> str | None:
        """Return the name of the one table that has this column."""
        key = name_key(column)
        found = [name for name, frame in self.frames.items() if key in map(name_key, frame)]
        if len(found) > 1:
            raise InputError(
                f"{self.source}: several tables have a column {quoted(column)}: {listed(found)}. "
                f"Name one, as in {found[0]}.{column}."
            )
        return found[0] if found else None

    def frame_table(self, name: str) -> Table:
        """Return a MATLAB table."""
        return self.table(frame_columns(self.frames[name]))

    def table(self, columns: Sequence[Column]) -> Table:
        """Put columns of equal length side by side."""
        if not columns or not len(columns[0][1]):
            raise InputError(f"{self.source} has no samples in the variables named.")
        first, count = columns[0][0], len(columns[0][1])
        for name, values in columns:
            if len(values) != count:
                raise InputError(
                    f"{self.source}: {quoted(name)} has {len(values)} values, but there are "
                    f"{count} samples{f' in {quoted(first)}' if first else ''}. "
                    "Name variables that belong together."
                )
        return Table(
            source=self.source,
            names=[name for name, _ in columns],
            named=True,
            numbers=np.array([_numbers(values) for _, values in columns]).T,
            text=cache(lambda column: as_texts(columns[column][1])),
            rows=range(1, count + 1),
            positions=range(1, len(columns) + 1),
        )


def split_names(names: Names | None) -> list[str]:
    """Split lists of variables at their commas, but not at the one in Y(:,1)."""
    return [part for name in as_names(names) for part in re.split(r",(?![^(]*\))", name)]


def is_matrix(value: Any) -> bool:
    """Tell whether a value is a matrix of real numbers or logicals."""
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "fb"


def as_vector(value: Any) -> NDArray[Any] | None:
    """Return a row, a column or one text as a flat array, and anything else as None."""
    if isinstance(value, str):
        return np.array([value], dtype=object)
    is_vector = isinstance(value, np.ndarray) and value.size == max(value.shape, default=0) > 0
    return value.ravel() if is_vector and value.dtype.kind in "fbO" else None


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """Return the columns of a MATLAB table, and its row names if it has any."""
    columns = [(str(name), column.to_numpy()) for name, column in frame.items()]
    if isinstance(frame.index, pd.RangeIndex):
        return columns
    return [*columns, ("Row", frame.index.to_numpy())]


def _numbers(values: NDArray[Any]) -> NDArray[np.float64]:
    if values.dtype.kind in "fb":
        return values.astype(np.float64, copy=False)
    return np.array([cell_number(text) for text in as_texts(values)])


def as_texts(values: NDArray[Any]) -> list[str]:
    """Write each value as it would be typed."""
    return [
        _text(squeezed(value))
        for value in (values if values.dtype.kind in "mM" else values.tolist())
    ]


def _text(value: Any) -> str:
    if isinstance(value, float | bool):
        return number_text(value)
    return "" if np.size(value) == 0 else str(value).strip()
