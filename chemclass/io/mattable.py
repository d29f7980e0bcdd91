"""Putting the variables of a MATLAB workspace side by side as one table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chemclass.axis import spectral
from chemclass.errors import Argument, InputError
from chemclass.io import matobject
from chemclass.io.cells import cell_number, number_text
from chemclass.io.matfile import DataSetObject, read_workspace, squeezed
from chemclass.io.matobject import Column
from chemclass.io.table import Name, Names, Table, as_names, class_elsewhere, is_numeric, name_key
from chemclass.io.wording import counted, listed, quoted

# Y(:,2), or Y(:,2:end) and Y(:,1:3) for several.
_INDEXED = re.compile(r"\s*(.+?)\s*\(\s*:\s*,\s*(\d+|end)\s*(?::\s*(\d+|end)\s*)?\)\s*")
_RANGE = re.compile(r"[^:(]+:[^:]+")
_AXIS_NAME = re.compile(r"wave|^w[ln]|axis|ppm|shift|lambda|freq|nm$|cm_?1?$|^mz|^var", re.I)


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
            table = self.table(_frame_columns(self.frames[frame]))
            column = table.find(field, argument)
            return [(str(name), _frame_columns(self.frames[frame])[column][1])]
        if known is None:
            raise InputError(
                f"{self.source} has no variable {quoted(name)} for ",
                Argument(argument),
                f". It has: {listed(self.values)}.",
                class_elsewhere(argument),
            )
        value = self.values[known]
        if _is_matrix(value) and min(value.shape) > 1:
            return [(f"{known}({j})", column) for j, column in enumerate(value.T, 1)]
        if (vector := _vector(value)) is None:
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
        if not (match and known and _is_matrix(self.values[known])):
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
        vectors = {k: v for k, value in self.values.items() if (v := _vector(value)) is not None}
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
        return self.table(_frame_columns(self.frames[name]))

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
            text=cache(lambda column: _texts(columns[column][1])),
            rows=range(1, count + 1),
            positions=range(1, len(columns) + 1),
        )


def read_mat_table(
    path: Path,
    x: Names | None,
    roles: dict[str, Name | None],
    samples_in: str | None,
    width: int | None,
    expected: int | None,
) -> tuple[Table, Names | None, dict[str, Name | None]]:
    """Return the table that `x` and `roles` (y, id, groups) describe, and both in its terms.

    `width` is the number of training variables, if there was a training file, and `expected`
    that of the samples in the metadata.
    """
    space = Workspace(path)
    names, ranges = as_names(x), []
    if not space.frames:
        ranges = [name for name in split_names(x) if _RANGE.fullmatch(name)]
        names = [name for name in split_names(x) if name not in ranges]
    part = space.part(names[0], "x") if len(names) == 1 else None
    data = part[0] if part else space.resolve(names[0]) if len(names) == 1 else None
    y = roles["y"]
    if data is None and space.resolve(y) is None and y is not None:
        owner = space.resolve(str(y).partition(".")[0])
        data = owner if owner in space.frames and not names else space.frame_with(y)
    elif data is not None:
        x = None
    if data is None and not names and len(space.objects) == 1 and space.resolve(y) is None:
        data = next(iter(space.objects))
    own = _described(space.objects[data]) if data in space.objects else []
    inside = set(map(name_key, [*space.frames.get(data or "", ()), *dict(own)]))
    parts = [found for role, name in roles.items() if (found := space.part(name, role))]
    vectors: dict[str, Column] = {}
    roles = dict(roles)
    for role, name in roles.items():
        if name is None or is_numeric(name):
            continue
        column = str(name).removeprefix(f"{data}.")
        if name_key(column) in inside:
            roles[role] = column
        elif role == "y" or width is None or space.resolve(name):
            vectors[role] = space.vector(name, role)
            roles[role] = vectors[role][0]
    extra = list(dict(vectors.values()).items())
    count = len(extra[0][1]) if extra else None
    if data is None and names:
        columns = [column for part in split_names(names) for column in space.columns(part, "x")]
        return space.table(columns + extra), [name for name, _ in columns], roles
    data = data or _only_fit(space, count, width, samples_in)
    if data in space.frames:
        return space.table(_frame_columns(space.frames[data]) + extra), x, roles
    if data in space.objects and not part:
        return _object_table(space, data, extra), ranges or None, roles
    matrix = _real_matrix(space, data)
    # A column that serves as the class is no variable, even if `x` spans it.
    taken = {j for name, columns in parts if name == data for j in columns}
    kept = [j for j in (part[1] if part else range(matrix.shape[1])) if j not in taken]
    if not kept:
        raise InputError(f"{space.source}: ", Argument("x"), " leaves no column but the classes.")
    count = count or expected
    across = (
        len(matrix) != count == matrix.shape[1]
        if count
        else len(matrix) == width != matrix.shape[1]
    )
    if not (part or taken) and (samples_in == "columns" or (samples_in is None and across)):
        matrix, kept = matrix.T, list(range(len(matrix)))
    table = _matrix_table(space, matrix, kept, extra, "id" not in vectors)
    return replace(table, source=f"{space.source}, {data}"), ranges or None, roles


def split_names(names: Names | None) -> list[str]:
    """Split lists of variables at their commas, but not at the one in Y(:,1)."""
    return [part for name in as_names(names) for part in re.split(r",(?![^(]*\))", name)]


def _described(dataset: DataSetObject) -> list[Column]:
    if not _is_matrix(dataset["data"]):
        return []
    return matobject.class_sets(dataset) + matobject.sample_labels(dataset)


def _object_table(space: Workspace, name: str, extra: list[Column]) -> Table:
    """Return the rows and columns that a DataSet object includes."""
    dataset, matrix = space.objects[name], _real_matrix(space, name)
    rows, columns = (matobject.included(dataset, mode) for mode in (0, 1))
    if not (rows.size and columns.size):
        raise InputError(f"{space.source}: the DataSet {quoted(name)} excludes all its data.")
    header, size = matobject.variable_names(dataset), len(columns)
    own, classes = _described(dataset), len(matobject.class_sets(dataset))
    variables = [(header[j] if header else "", matrix[:, j]) for j in columns]
    source = f"{space.source}, {name}"
    table = replace(
        space.table(variables + own + extra),
        source=source,
        named=header is not None,
        matrix=range(size),
        descriptive=dict.fromkeys(range(size, size + len(own)), source),
        classes=size if classes else None,
        sample_names=size + classes if len(own) > classes else None,
    )
    dropped = [
        counted(whole - len(kept), noun)
        for kept, whole, noun in zip(
            (rows, columns), matrix.shape, ("sample", "variable"), strict=True
        )
        if len(kept) < whole
    ]
    note = f"{source}: left out {' and '.join(dropped)} that the DataSet excludes."
    return table.take(rows).noting(note) if dropped else table


def _real_matrix(space: Workspace, name: str) -> NDArray[Any]:
    matrix: NDArray[Any] = space.values[name]
    if not _is_matrix(matrix):
        raise InputError(
            f"{space.source}: {quoted(name)} is not a matrix of real numbers. Give ",
            Argument("x"),
            " another variable.",
        )
    return matrix


def _axis(space: Workspace, shape: tuple[int, ...], taken: list[Column]) -> list[str] | None:
    """Find the one vector that gives each variable's position, such as its wavelength."""
    found = {}
    for name, value in space.values.items():
        vector = _vector(value)
        if (
            vector is None
            or vector.dtype.kind != "f"
            or len(vector) != shape[1]
            or name in dict(taken)
        ):
            continue
        names, steps = [f"{position:.10g}" for position in vector.tolist()], np.diff(vector)
        # A mean or a variance per variable is as long, and may happen to be in order.
        even = len(vector) > 4 and np.allclose(steps[1:], steps[:-1], rtol=0.1, atol=0)
        is_called_so = _AXIS_NAME.search(name.rpartition(".")[2])
        if (is_called_so or (even and shape[0] != shape[1] and "." not in name)) and spectral(
            names
        ):
            found[tuple(names)] = names
    return next(iter(found.values())) if len(found) == 1 else None


def _only_fit(
    space: Workspace, count: int | None, width: int | None, samples_in: str | None
) -> str:
    shapes = {
        name: value.shape
        for name, value in space.values.items()
        if name in space.frames or (_is_matrix(value) and value.shape[1] > 1)
    }
    fits: list[str] = []
    for axis in {"rows": [0], "columns": [1], None: [0, 1]}[samples_in]:
        for nested in (False, True):
            fits = fits or [
                name
                for name, shape in shapes.items()
                if ("." in name) == nested
                and count in (None, shape[axis])
                and (width in (None, shape[1 - axis]) or name in space.frames)
                and (shape[0] > 1 or width == shape[1])
            ]
    if len(fits) == 1:
        return fits[0]
    sizes = listed(f"{name} ({shapes[name][0]} × {shapes[name][1]})" for name in fits or shapes)
    raise InputError(
        f"{space.source}: {'several matrices fit' if fits else 'no matrix fits'}"
        f" {f'{count} ' if count else ''}samples{f' of {width} variables' if width else ''}. "
        f"Name the data with ",
        Argument("x"),
        f": {sizes or 'it has none'}.",
    )


def _matrix_table(
    space: Workspace, matrix: NDArray[Any], kept: list[int], extra: list[Column], find_ids: bool
) -> Table:
    """Return some columns of a matrix, with the names that vectors of matching length give."""
    texts = {
        known: vector
        for known, value in space.values.items()
        if "." not in known and known not in dict(extra)
        if (vector := _vector(value)) is not None and all(isinstance(v, str) for v in vector)
    }
    count, size = matrix.shape
    # Text with as few values as the classes is their twin, and names neither samples nor variables.
    classes = len(set(_texts(extra[0][1]))) if extra else 1
    ids = [(k, v) for k, v in texts.items() if len(v) == count and len(set(v)) > classes]

    def titles(size: int) -> list[str] | None:
        found = [v for v in texts.values() if len(v) == size != count and 2 * len(set(v)) > size]
        return _texts(found[0]) if len(found) == 1 else _axis(space, (count, size), extra)

    whole = titles(size)
    header = [whole[j] for j in kept] if whole else titles(len(kept))
    if find_ids and len(ids) == 1 and count != size:
        extra = extra + ids
    variables = zip(header or [""] * len(kept), (matrix[:, j] for j in kept), strict=True)
    return replace(space.table([*variables, *extra]), named=bool(header), matrix=range(len(kept)))


def _is_matrix(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "fb"


def _vector(value: Any) -> NDArray[Any] | None:
    if isinstance(value, str):
        return np.array([value], dtype=object)
    is_vector = isinstance(value, np.ndarray) and value.size == max(value.shape, default=0) > 0
    return value.ravel() if is_vector and value.dtype.kind in "fbO" else None


def _frame_columns(frame: pd.DataFrame) -> list[Column]:
    columns = [(str(name), column.to_numpy()) for name, column in frame.items()]
    if isinstance(frame.index, pd.RangeIndex):
        return columns
    return [*columns, ("Row", frame.index.to_numpy())]


def _numbers(values: NDArray[Any]) -> NDArray[np.float64]:
    if values.dtype.kind in "fb":
        return values.astype(np.float64, copy=False)
    return np.array([cell_number(text) for text in _texts(values)])


def _texts(values: NDArray[Any]) -> list[str]:
    return [
        _text(squeezed(value))
        for value in (values if values.dtype.kind in "mM" else values.tolist())
    ]


def _text(value: Any) -> str:
    if isinstance(value, float | bool):
        return number_text(value)
    return "" if np.size(value) == 0 else str(value).strip()
