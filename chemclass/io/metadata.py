"""A second file or sheet that describes the samples, and its join with their table."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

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
from chemclass.io.naming import Mask, without_ending
from chemclass.io.roles import is_id_title
from chemclass.io.table import Name, Table, is_numeric, name_key
from chemclass.io.wording import counted, listed, quoted

_MOST_AFFIXES = 4


class _Link(NamedTuple):
    """A column of the metadata, and for each of some names its rows there.

    It is `sure` unless only numbers agree, under titles that do not.
    """

    sure: bool
    found: int
    exact: bool
    column: int
    rows: list[list[int]]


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


def _bare(name: str) -> str:
    """Reduce a name to what no program changes. It may be a path; OPUS files end in a digit."""
    if not name.isidentifier():
        name = without_ending(re.sub(r"^.*[/\\]|\.\d$(?<![-\d]\.\d)", "", name))
    # R writes S-1 as S.1, and 101 as X101.
    return name_key(re.sub(r"^X(?=\d)", "", re.sub(r"(?<=\w)[- ](?=\w)", ".", name.strip())))


def _forms(names: list[str]) -> list[list[str]]:
    """Give names as typed, bare, and without words that a program adds, such as "Peak area"."""
    distinct = set(names)

    def common(affixes: Iterable[str]) -> list[str]:
        # Words that only some names have tell them apart.
        return [
            words
            for words, count in Counter(affixes).most_common(_MOST_AFFIXES)
            if count > 1 and (2 * count > len(distinct) or _all_files(names, words))
        ]

    ends = common(words for name in distinct for words in re.findall(r"(?=( \D+$))", name))
    starts = common(name[: m.end()] for name in distinct for m in re.finditer(r"[ :]+", name))
    return [list(map(name_key, names))] + [
        [_bare(name.removesuffix(end).removeprefix(start)) for name in names]
        for start, end in product(["", *starts], ["", *ends])
    ]


def _all_files(names: list[str], suffix: str) -> bool:
    """Tell whether file names stand before a suffix, as in "t05.mzML Peak area"."""
    stems = [name.removesuffix(suffix) for name in names if name.endswith(suffix)]
    return bool(stems) and all(stem != without_ending(stem) for stem in stems)


@dataclass(frozen=True)
class Metadata:
    """A table about samples, one of whose columns may hold their names."""

    path: Path
    table: Table
    label: Name | None

    @cached_property
    def _keys(self) -> dict[tuple[int, bool], dict[str, list[int]]]:
        """For each column that could name samples, as typed or bare, the rows of each name."""
        table, keys = self.table, {}
        classes = [] if self.label is None else table.called(self.label)
        for j in range(len(table.names)) if len(table.names) > 1 else ():
            cells = table.text(j)
            if j not in classes and 2 * len(set(cells)) > min(len(cells), 6):
                for exact, names in ((True, map(name_key, cells)), (False, map(_bare, cells))):
                    rows = defaultdict(list)
                    for row, name in enumerate(names):
                        rows[name].append(row)
                    rows.pop("", None)
                    keys[j, exact] = dict(rows)
        return keys

    def _link(self, title: str, cells: list[str]) -> _Link | None:
        """Find the column that holds the most of these names."""
        links = []
        if not self._keys:
            return None
        forms = _forms(cells)
        for (j, exact), known in self._keys.items():
            for names in forms:
                found = known.keys() & names
                is_text = not all(map(is_numeric, found))
                titles = name_key(title), name_key(self.table.names[j])
                same_title = bool(title) and (
                    len(set(titles)) == 1 or all(map(is_id_title, titles))
                )
                plain = exact and names is forms[0]
                if found and (is_text or same_title or _agree(known, names)):
                    rows = [known.get(name, []) for name in names]
                    links.append(_Link(is_text or same_title, len(found), plain, j, rows))
        return max(links, key=lambda link: link[:3], default=None)

    def recognise(self, cells: list[str]) -> Mask:
        link = self._link(cells[0], cells)
        return np.array([bool(rows) for rows in link.rows] if link else [False] * len(cells))

    def describe(
        self, table: Table, columns: list[int], *, by_position: bool
    ) -> tuple[Table, Message | None]:
        """Join by the names in the best of `columns`, and say which samples have no partner."""
        links = {j: link for j in columns if (link := self._link(table.names[j], table.text(j)))}
        column = max(links, key=lambda j: links[j][:3], default=None)
        own, theirs = _names_in(table, columns), _names_in(self.table, [j for j, _ in self._keys])
        # Row numbers that happen to agree must not overrule names that do not.
        agreed = column is not None and (
            links[column].sure or (column, links[column].column) == (own, theirs)
        )
        if own is not None and theirs is not None and not agreed:
            raise InputError(
                f"The sample names in {table.source} ({listed(table.text(own)[:3])}) are not "
                f"those in {self.table.source} ({listed(self.table.text(theirs)[:3])}). "
                "Spell them alike, or split them with ",
                Argument("names"),
                ".",
            )
        if column is None:
            return self._by_position(table, theirs, by_position), None
        link, cells = links[column], table.text(column)
        rows = self._partners(link, cells)
        joined = self._joined(table, rows, link.column, column)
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

    def _partners(self, link: _Link, cells: list[str]) -> NDArray[np.intp]:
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

    def _by_position(self, table: Table, key: int | None, allowed: bool) -> Table:
        count, source = len(self.table.rows), self.table.source
        if not allowed:
            raise InputError(
                f"{source} lists the training samples by position, and so says nothing of "
                f"{table.source}. Give that its own ",
                Argument("metadata"),
                ".",
            )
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


def _agree(known: dict[str, list[int]], names: list[str]) -> bool:
    """Tell whether numbers are the same samples' names, and not equal by chance."""
    numbers = set(filter(is_numeric, names))
    if any(len(rows) > 1 for rows in known.values()):
        return False
    # Rows and columns are counted from 0 or 1 in any table.
    if any(known.keys() == set(map(str, range(k, len(known) + k))) for k in (0, 1)):
        return numbers == known.keys()
    return 2 * len(numbers & known.keys()) > len(numbers)


def _names_in(table: Table, columns: list[int]) -> int | None:
    """Find the first of these columns that names the samples, and does not merely count them."""
    for j in columns:
        values = table.numbers[:, j]
        counts = values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))
        titled = is_id_title(table.names[j]) or (table.named and not table.names[j])
        could = np.isinf(values).all() or (titled and not counts)
        if j == table.sample_names or (could and 2 * len(set(table.text(j))) > len(values)):
            return j
    return None
