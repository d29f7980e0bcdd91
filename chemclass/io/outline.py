"""A look at a source before any role is settled, to offer choices from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from chemclass.axis import axis_among
from chemclass.errors import InputError
from chemclass.io.layout import EXCEL_ENDINGS, read_grids
from chemclass.io.metadata import read_metadata
from chemclass.io.naming import Pattern, name_columns
from chemclass.io.sources import Paths, Request, open_source
from chemclass.io.table import Table

_ROWS, _COLUMNS = 8, 12


@dataclass
class Outline:
    """What a source offers.

    Attributes
    ----------
    columns : list of str
        What `y`, `id`, `groups` and `ignore` can take, but for the positions on a spectrum's axis.
    classes : dict of str to int
        Those of them that look like classes, each with its number of values.
    matrices : list of str
        What `x` can take in a .mat file.
    sheets : list of str
    cells : list of list of str
        The first rows and columns, as text.
    """

    columns: list[str] = field(default_factory=list)
    classes: dict[str, int] = field(default_factory=dict)
    matrices: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)

    def _offer(self, name: str, cells: list[str]) -> None:
        count = len(set(cells) - {""})
        if name not in self.columns:
            self.columns.append(name)
        if 1 < count <= len(cells) / 2:
            self.classes[name] = count

    def _offer_table(self, table: Table) -> None:
        likely = [*table.descriptive, *name_columns(table.numbers)]
        hidden = {*axis_among(table.names), *(table.matrix or ())}.difference(table.descriptive)
        titles = {
            j: name or str(table.positions[j])
            for j, name in enumerate(table.names)
            if j not in hidden and (name or table.matrix is None)
        }
        self.columns = list(dict.fromkeys([*self.columns, *titles.values()]))
        for j in filter(titles.__contains__, dict.fromkeys(likely)):
            if (
                j in table.descriptive
                or not (np.isfinite(c := table.numbers[:, j]) & (c != c.round())).any()
            ):
                self._offer(titles[j], table.text(j))


def outline(path: Paths, **options: Any) -> Outline:
    """Look at files, given with any keywords of `read_data`.

    Only a file that cannot be opened is an error. Whatever is in doubt is left for `read_data`.
    """
    request = replace(Request(path, **options), y=None, id=None, groups=None)
    found, first = Outline(), request.paths[0]
    are_spectra = request.are_spectra
    # These are known even if they do not fit the samples yet.
    with suppress(InputError):
        found.columns += Pattern(request.names).fields if request.names else []
    with suppress(InputError):
        if request.metadata is not None:
            found._offer_table(read_metadata(str(request.metadata), first, None).table)
    if not are_spectra:
        (_workspace if first.suffix.lower() == ".mat" else _sheet)(found, request)
    for attempt in dict.fromkeys([(request.metadata, request.names), (None, None)]):
        try:
            table = open_source(replace(request, metadata=attempt[0], names=attempt[1])).table
        except InputError:
            if are_spectra and not any(attempt):
                raise
            continue
        found._offer_table(table)
        shown = [*table.descriptive, *range(len(table.names))][:_COLUMNS]
        columns = [[table.title(j), *table.text(j)[: _ROWS - 1]] for j in shown]
        found.cells = found.cells or list(map(list, zip(*columns, strict=True)))
        break
    return found


def _sheet(found: Outline, request: Request) -> None:
    path = request.paths[0]
    if path.suffix.lower() in EXCEL_ENDINGS:
        from chemclass.io.excel import Workbook

        book = Workbook(path, path.read_bytes())
        found.sheets, grids = book.names, book.grids(request.sheet)
    else:
        grids = read_grids(path, request.sheet)
    if (grid := next(grids, None)) is None:
        raise InputError(f"{path} is empty.")
    found.cells = [grid.row(i)[:_COLUMNS] for i in range(min(_ROWS, len(grid.rows)))]
    if request.samples_in is None:
        # With samples in columns, a row of classes starts with its name.
        across = Outline()
        for i in range(min(_ROWS, len(grid.rows))):
            if (np.isinf(grid.numbers[i, 0]) and np.isfinite(grid.numbers[:, 0]).any()) or np.isinf(
                grid.numbers[i]
            ).all():
                name, *cells = grid.row(i)
                across._offer(name, cells)
        found.columns += list(across.classes)
        found.classes |= across.classes


def _workspace(found: Outline, request: Request) -> None:
    from chemclass.io.workspace import Workspace

    space = Workspace(request.paths[0])
    for name, value in space.values.items():
        if name in space.frames:
            found._offer_table(space.frame_table(name))
        if np.ndim(value) == 2 and min(np.shape(value)) > 1:
            found.matrices.append(name)
        elif np.size(value) > 1:
            with suppress(InputError):
                found._offer(name, space.table([space.vector(name, "y")]).text(0))
