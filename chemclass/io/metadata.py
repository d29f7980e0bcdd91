"""A second file or sheet that describes the samples, and its join with their table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError, Message
from chemclass.io.cells import Grid
from chemclass.io.layout import (
    EXCEL_ENDINGS,
    Clues,
    find_table,
    read_grids,
    table_under,
    without_margins,
)
from chemclass.io.links import Keys, Link
from chemclass.io.naming import Mask, refuse_several_measures
from chemclass.io.roles import is_id_title
from chemclass.io.table import Name, Table, is_numeric
from chemclass.io.wording import counted, listed, quoted


def read_metadata(given: Name | Path, data: Path, label: Name | None) -> Metadata:
    """Read a file, or else the sheet of that name in the workbook `data`."""
    path, sheet = Path(str(given)), None
    if not path.is_file():
        if data.suffix.lower() not in EXCEL_ENDINGS or path.suffix[1:].isalpha():
            raise InputError(f"There is no file {given} for ", Argument("metadata"), ".")
        path, sheet = data, str(given)
    try:
        if path.suffix.lower() == ".mat":
            from chemclass.io.workspace import Workspace

            return Metadata(path, Workspace(path).sample_table(label), label)
        grids = list(read_grids(path, sheet))
    except InputError as error:
        raise InputError(error.said.renamed({"sheet": "metadata"})) from None
    if label is not None and not is_numeric(label):
        table = find_table(path, iter(grids), Clues(label))
        if table.called(label):
            return Metadata(path, table, label)
    if not grids:
        raise InputError(f"{path} is empty.")
    return Metadata(path, _plain_table(grids[0]), label)


def _plain_table(grid: Grid) -> Table:
    """Read a list of samples, whose first row is a header unless it looks like the others."""
    grid, notes = without_margins(grid)
    grid = grid.flipped() if len(grid.rows) == 1 else grid
    columns = map(grid.column, range(len(grid.columns)))
    repeats = any(first and first in others for first, *others in columns)
    named = not repeats and not np.isfinite(grid.numbers[0]).any()
    table = table_under(grid, 0, notes, named=named)
    return table if named else replace(table, names=list(map(str, table.positions)))


@dataclass(frozen=True)
class Metadata:
    """A table about samples, one of whose columns may hold their names."""

    path: Path
    table: Table
    label: Name | None

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self.table, [] if self.label is None else self.table.called(self.label))

    def recognise(self, cells: list[str]) -> Mask:
        link = max(self._keys.links(cells[0], cells), key=lambda link: link.rank, default=None)
        return np.array([bool(rows) for rows in link.rows] if link else [False] * len(cells))

    def _best_link(self, table: Table, columns: list[int], id: Name | None) -> Link | None:
        """Choose the columns to join on. Between those that contradict each other, `id` does."""
        links = [
            link for j in columns for link in self._keys.links(table.names[j], table.text(j), j)
        ]
        if not links:
            return None
        links.sort(key=lambda link: link.rank, reverse=True)
        best, *rivals = [links[0], *filter(links[0].is_rivalled_by, links)]
        if rivals and id is not None:
            chosen = [k for k in (best, *rivals) if self._is_id(k, id) or k.own in table.called(id)]
            if chosen:
                best, *rivals = [chosen[0], *filter(chosen[0].is_rivalled_by, chosen)]
        if rivals:
            raise InputError(
                f"{self.table.source} can be joined to {table.source} in ways that differ: "
                f"{self._pair(table, best)}, or {self._pair(table, rivals[0])}. Give ",
                Argument("id"),
                " the title of the column with the sample names, or delete the other.",
            )
        title, chosen_by_id = self.table.names[best.column], self._is_id(best, id)
        guessed = title and not (table.names[best.own] or is_id_title(title) or chosen_by_id)
        if guessed and _counts(table, best.own) and not _counts(self.table, best.column):
            raise InputError(
                f"{self.table.source}: {quoted(title)} may or may not hold the row numbers of "
                f"{table.source}. If it does, give ",
                Argument("id", title),
                ". If both files have the same order, delete that column.",
            )
        return best

    def _is_id(self, link: Link, id: Name | None) -> bool:
        return id is not None and link.column in self.table.called(id)

    def _pair(self, table: Table, link: Link) -> str:
        return f"its {self.table.describe(link.column)} with {table.describe(link.own)}"

    def describe(
        self, table: Table, columns: list[int], id: Name | None, *, by_position: bool
    ) -> tuple[Table, Message | None]:
        """Join by the names in the best of `columns`, and say which samples have no partner."""
        link = self._best_link(table, columns, id)
        own, theirs = _names_in(table, columns), _names_in(self.table, self._keys.columns)
        # Row numbers that happen to agree must not overrule names that do not.
        agreed = link and (link.sure or (link.own, link.column) == (own, theirs))
        agreed = agreed or (link and self._is_id(link, id))
        if own is not None and theirs is not None and not agreed:
            raise InputError(
                f"The sample names in {table.source} ({listed(table.text(own)[:3])}) are not "
                f"those in {self.table.source} ({listed(self.table.text(theirs)[:3])}). "
                "Spell them alike, or split them with ",
                Argument("names"),
                ".",
            )
        # Every file has a first and a second row, so their numbers name no sample of another.
        counts = link is None or _counts(table, link.own)
        if counts and not by_position:
            raise InputError(
                f"{self.table.source} lists the training samples by position or row number, and "
                f"so says nothing of {table.source}. Give that its own ",
                Argument("metadata"),
                ".",
            )
        if link is None:
            return self._by_position(table, theirs), None
        cells = table.text(link.own)
        rows = self._partners(link, cells)
        refuse_several_measures(table.source, cells)
        joined = self._joined(table, rows, link.column, link.own)
        joined = replace(joined, by_position=self.table.source if counts else None)
        if all(map(is_numeric, cells)):
            pair = self._pair(table, link)
            joined = joined.noting(f"{self.table.source} was joined by numbers: {pair}.")
        if spare := sorted(set(range(len(self.table.rows))).difference(*link.rows)):
            names = listed(self.table.text(link.column)[i] for i in spare)
            count = counted(len(spare), "sample")
            joined = joined.noting(f"{self.table.source} also lists {count} without data: {names}.")
        if not (lone := [quoted(cells[i]) for i in np.flatnonzero(rows < 0)]):
            return joined, None
        return joined, Message(
            f"{self.table.source} does not list {counted(len(lone), 'sample')} of {table.source}: "
            f"{listed(lone)}."
        )

    def _partners(self, link: Link, cells: list[str]) -> NDArray[np.intp]:
        if len(cells) == len(self.table.rows) and all(i in r for i, r in enumerate(link.rows)):
            return np.arange(len(cells))  # Even names that recur stand in the same order.
        columns = [self.table.text(j) for j in range(len(self.table.names))]
        for cell, rows in zip(cells, link.rows, strict=True):
            if len(rows) > 1 and any(len({column[i] for i in rows}) > 1 for column in columns):
                raise InputError(
                    f"{self.table.source} lists {quoted(cell)} more than once, in "
                    f"{'columns' if self.table.transposed else 'rows'} "
                    f"{listed(self.table.rows[i] for i in rows)}, which differ. Keep one."
                )
        return np.array([rows[0] if rows else -1 for rows in link.rows])

    def _by_position(self, table: Table, key: int | None) -> Table:
        count, source = len(self.table.rows), self.table.source
        if len(set(table.files)) > 1:
            raise InputError(
                f"{source} names none of the files in {table.source}, and files have no order "
                "that it could rely on. Add a column with their names."
            )
        if count != len(table.rows):
            first = quoted(self.table.text(0)[0])
            raise InputError(
                f"{source} lists {counted(count, 'sample')} (from {first}), "
                f"but {table.source} has {len(table.rows)}, and they share no sample names. Give "
                "both a column of names, delete any title, or check ",
                Argument("header"),
                ".",
            )
        note = f"{source} was joined to {table.source} by position, for want of sample names."
        joined = self._joined(table, np.arange(count), key, None)
        return replace(joined, by_position=source).noting(note)

    def _joined(
        self, table: Table, rows: NDArray[np.intp], key: int | None, names: int | None
    ) -> Table:
        """Add those rows. The sample names are in column `key` here, and `names` in the table."""
        own, width = self.table, len(table.names)
        order = sorted(range(len(own.names)), key=lambda j: j == key)
        padded = {j: [*own.text(j), ""] for j in order}
        columns = [(own.title(j), [padded[j][i] for i in rows.tolist()]) for j in order]
        joined = table.beside(columns, own.source).noting(*own.notes)
        if table.sample_names is None and key is not None:
            joined = replace(
                joined, sample_names=width + len(order) - 1 if names is None else names
            )
        # The row numbers that pandas and R write have no title.
        titled = [k for k, j in enumerate(order) if own.names[j] and j != key]
        return replace(joined, classes=width + titled[0]) if len(titled) == 1 else joined


def _counts(table: Table, column: int) -> bool:
    values = table.numbers[:, column]
    return values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def _names_in(table: Table, columns: list[int]) -> int | None:
    """Find the first of these columns that names the samples, and does not merely count them."""
    for j in columns:
        values = table.numbers[:, j]
        titled = is_id_title(table.names[j]) or (table.named and not table.names[j])
        could = np.isinf(values).all() or (titled and not _counts(table, j))
        if j == table.sample_names or (could and 2 * len(set(table.text(j))) > len(values)):
            return j
    return None
