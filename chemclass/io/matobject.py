"""What a PLS_Toolbox DataSet object holds about its rows and columns."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import position_names
from chemclass.io.cells import number_text
from chemclass.io.matfile import DataSetObject, squeezed

Column = tuple[str, NDArray[Any]]
ROWS, COLUMNS = 0, 1


def _sets(dataset: DataSetObject, field: str, mode: int) -> list[tuple[int, str, NDArray[Any]]]:
    """Give the number, name and values of each set in a cell of modes × (values, name) × sets."""
    cell, size = dataset.get(field), dataset["data"].shape[mode]
    if not isinstance(cell, np.ndarray) or cell.ndim < 2 or len(cell) <= mode or not cell.size:
        return []
    found = []
    for number, (values, *name) in enumerate(np.atleast_3d(cell)[mode].T):
        values = np.array([values], dtype=object) if isinstance(values, str) else np.ravel(values)
        if len(values) == size and any(value != "" for value in values):
            found.append((number, name[0] if name and isinstance(name[0], str) else "", values))
    return found


def _titled(name: str, default: str, number: int) -> str:
    return name.strip() or (f"{default} {number + 1}" if number else default)


def sample_labels(dataset: DataSetObject) -> list[Column]:
    """Give each set of row labels."""
    return [(_titled(name, "label", k), v) for k, name, v in _sets(dataset, "label", ROWS)]


def class_sets(dataset: DataSetObject) -> list[Column]:
    """Give each set of classes, named by `classlookup`. Class 0 is no class."""
    lookups, columns = np.atleast_2d(dataset.get("classlookup", [])), []
    for number, name, codes in _sets(dataset, "class", ROWS):
        pairs = lookups[ROWS, number] if lookups.size and number < lookups.shape[1] else ()
        usable = np.ndim(pairs) == 2 and np.shape(pairs)[1] == 2
        known = {squeezed(code): label for code, label in pairs} if usable else {}
        labels = [known.get(code, number_text(code)) if code else "" for code in codes.tolist()]
        columns.append((_titled(name, "class", number), np.array(labels, dtype=object)))
    return columns


def variable_names(dataset: DataSetObject) -> list[str] | None:
    """Give the columns' labels, or else their axis."""
    for _, _, labels in _sets(dataset, "label", COLUMNS):
        return [str(label).strip() for label in labels]
    for _, _, axis in _sets(dataset, "axisscale", COLUMNS):
        return position_names(axis)
    return None


def included(dataset: DataSetObject, mode: int) -> NDArray[np.intp]:
    """Give the rows or columns, from 0, that the object does not exclude."""
    everything = np.arange(dataset["data"].shape[mode])
    cell = dataset.get("include", dataset.get("includ"))  # Older versions spell it so.
    if not isinstance(cell, np.ndarray) or cell.dtype != object or len(cell) <= mode:
        return everything
    return everything[np.isin(everything + 1, np.ravel(cell[mode])[0])]
