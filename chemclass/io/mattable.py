"""Choosing the data, their classes and their names among the variables of a workspace."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import position_names, spectral
from chemclass.errors import Argument, InputError
from chemclass.io import matobject
from chemclass.io.matfile import DataSetObject
from chemclass.io.matobject import Column
from chemclass.io.table import Name, Names, Table, as_names, is_numeric, name_key
from chemclass.io.wording import counted, listed, quoted
from chemclass.io.workspace import (
    Workspace,
    as_texts,
    as_vector,
    frame_columns,
    is_matrix,
    split_names,
)

_RANGE = re.compile(r"[^:(]+:[^:]+")
_AXIS_NAME = re.compile(r"wave|^w[ln]|axis|ppm|shift|lambda|freq|nm$|cm_?1?$|^mz|^var", re.I)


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
    data = data or _only_fit(space, count, width, samples_in, {name for name, _ in parts})
    if data in space.frames:
        return space.table(frame_columns(space.frames[data]) + extra), x, roles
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


def _described(dataset: DataSetObject) -> list[Column]:
    if not is_matrix(dataset["data"]):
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
    if not is_matrix(matrix):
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
        vector = as_vector(value)
        if (
            vector is None
            or vector.dtype.kind != "f"
            or len(vector) != shape[1]
            or name in dict(taken)
        ):
            continue
        names, steps = position_names(vector), np.diff(vector)
        # A mean or a variance per variable is as long, and may happen to be in order.
        even = len(vector) > 4 and np.allclose(steps[1:], steps[:-1], rtol=0.1, atol=0)
        is_called_so = _AXIS_NAME.search(name.rpartition(".")[2])
        if (is_called_so or (even and shape[0] != shape[1] and "." not in name)) and spectral(
            names
        ):
            found[tuple(names)] = names
    return next(iter(found.values())) if len(found) == 1 else None


def _only_fit(
    space: Workspace, count: int | None, width: int | None, samples_in: str | None, used: set[str]
) -> str:
    shapes = {
        name: value.shape
        for name, value in space.values.items()
        if name in space.frames or (is_matrix(value) and value.shape[1] > 1)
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
    # A matrix that gives the classes holds no data as well, if it is the smallest.
    if len(fits) == 2 and (smaller := min(fits, key=lambda name: np.prod(shapes[name]))) in used:
        fits.remove(smaller)
    if len(fits) == 1:
        return fits[0]
    # Among more variables, those of training can be found if they have names.
    vectors = (vector for vector in map(as_vector, space.values.values()) if vector is not None)
    labelled = {len(vector) for vector in vectors if all(isinstance(v, str) for v in vector)}
    wider = [name for name, shape in shapes.items() if width and width < shape[1] in labelled]
    if not fits and len(wider) == 1:
        return wider[0]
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
        if (vector := as_vector(value)) is not None and all(isinstance(v, str) for v in vector)
    }
    count, size = matrix.shape
    # Text with as few values as the classes is their twin, and names neither samples nor variables.
    classes = len(set(as_texts(extra[0][1]))) if extra else 1
    ids = [(k, v) for k, v in texts.items() if len(v) == count and len(set(v)) > classes]

    def titles(size: int) -> list[str] | None:
        found = [v for v in texts.values() if len(v) == size != count and 2 * len(set(v)) > size]
        return as_texts(found[0]) if len(found) == 1 else _axis(space, (count, size), extra)

    whole = titles(size)
    header = [whole[j] for j in kept] if whole else titles(len(kept))
    if find_ids and len(ids) == 1 and count != size:
        extra = extra + ids
    variables = zip(header or [""] * len(kept), (matrix[:, j] for j in kept), strict=True)
    return replace(space.table([*variables, *extra]), named=bool(header), matrix=range(len(kept)))
