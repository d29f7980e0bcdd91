"""Pairing the sample names of one table with a column of another, however each spells them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from chemclass.io.naming import FILE_WITHIN, without_ending
from chemclass.io.roles import is_id_title
from chemclass.io.table import Table, is_numeric, name_key

_MOST_AFFIXES = 4


class Link(NamedTuple):
    """For each name in column `own` of the data, its rows in `column` of the metadata.

    It is `sure` unless only numbers agree, under titles that do not. `names` tells that most
    agree, as text that stands once. Numbers are `titled` if both columns have the same title.
    """

    sure: bool
    names: bool
    titled: bool
    found: int
    exact: bool
    own: int
    column: int
    rows: list[list[int]]

    @property
    def rank(self) -> tuple[int, ...]:
        return self.sure, self.names, self.titled, self.found, self.exact

    def is_rivalled_by(self, other: Link) -> bool:
        """Tell whether another link is as believable, and gives some sample another row."""
        apart = self.own != other.own and self.column != other.column
        if (self.names and not other.names) or 2 * other.found <= self.found:
            return False
        if self.titled and not (apart and other.sure):
            return False
        pairs = zip(self.rows, other.rows, strict=True)
        return other is not self and any(a and b and set(a).isdisjoint(b) for a, b in pairs)


def _stem(name: str) -> str:
    return name_key(without_ending(name) if "." in name else name)


def _bare(name: str) -> str:
    """Reduce a name to what no program changes. It may be a path; OPUS files end in a digit."""
    if name.isidentifier() and name[0] != "X":
        return name_key(name)
    name = without_ending(re.sub(r"^.*[/\\]|\.\d$(?<![-\d]\.\d)|\.\d+\.(?i:dpt)$", "", name))
    # R writes S-1 as S.1, and 101 as X101.
    return name_key(re.sub(r"^X(?=\d)", "", re.sub(r"(?<=\w)[- ](?=\w)", ".", name.strip())))


def _forms(names: list[str]) -> Iterator[list[str]]:
    """Give names as typed, bare, and without words that a program adds, such as "Peak area"."""
    yield names
    yield list(map(_stem, names))
    distinct = set(names)

    def common(affixes: Iterable[str]) -> list[str]:
        # Words that only some names have tell them apart.
        counts = Counter(affixes).most_common(_MOST_AFFIXES)
        return [words for words, count in counts if count > 1 and 2 * count > len(distinct)]

    ends = common(words for name in distinct for words in re.findall(r"(?=( \D+$))", name))
    starts = common(name[: m.end()] for name in distinct for m in re.finditer(r"[ :]+", name))
    for start, end in product(["", *starts], ["", *ends]):
        yield [_bare(name.removesuffix(end).removeprefix(start)) for name in names]
    if any(files := list(map(FILE_WITHIN.fullmatch, names))):
        yield [_bare(file["stem"]) if file else "" for file in files]


class Keys:
    """The `columns` of the metadata that could name samples."""

    def __init__(self, table: Table, classes: list[int]) -> None:
        self.table = table
        self.columns = [
            j
            for j in range(len(table.names) if len(table.names) > 1 else 0)
            if j not in classes and 2 * len(set(table.text(j))) > min(len(table.rows), 6)
        ]
        self._rows = cache(self._index)

    def _index(self, column: int, spell: Callable[[str], str]) -> dict[str, list[int]]:
        names = list(map(spell, self.table.text(column)))
        if spell is not str and names == self.table.text(column):
            return self._rows(column, str)
        rows = defaultdict(list)
        for row, name in enumerate(names):
            rows[name].append(row)
        rows.pop("", None)
        return dict(rows)

    def links(self, title: str, cells: list[str], own: int = 0) -> list[Link]:
        """Link these names with each column that holds some of them."""
        # Text that agrees as typed, but for a title, needs no other spelling tried.
        typed = [link for j in self.columns if (link := self._link(title, cells, own, j, str))]
        if not self.columns or any(link.names and all(link.rows[1:]) for link in typed):
            return typed
        best = {link.column: link for link in typed}
        for names, j, spell in product(_forms(cells), self.columns, (_stem, _bare)):
            link = self._link(title, names, own, j, spell)
            if link and (j not in best or (link.sure, link.found) > (best[j].sure, best[j].found)):
                best[j] = link
        return list(best.values())

    def _link(
        self, title: str, names: list[str], own: int, column: int, spell: Callable[[str], str]
    ) -> Link | None:
        known = self._rows(column, spell)
        if not (found := known.keys() & names):
            return None
        titles = name_key(title), name_key(self.table.names[column])
        equal = bool(title) and titles[0] == titles[1]
        is_text = not all(map(is_numeric, found))
        sure = is_text or equal or all(map(is_id_title, titles))
        if not (sure or _agree(known, names)):
            return None
        rows = [known.get(name, []) for name in names]
        most = 2 * len(found) > min(len(known), len(set(names)))
        named = is_text and most and max(map(len, rows)) == 1
        return Link(sure, named, equal and not is_text, len(found), spell is str, own, column, rows)


def _agree(known: dict[str, list[int]], names: list[str]) -> bool:
    """Tell whether numbers are the same samples' names, and not equal by chance."""
    numbers = set(filter(is_numeric, names))
    if any(len(rows) > 1 for rows in known.values()):
        return False
    # Rows and columns are counted from 0 or 1 in any table.
    if any(known.keys() == set(map(str, range(k, len(known) + k))) for k in (0, 1)):
        return numbers == known.keys()
    return 2 * len(numbers & known.keys()) > len(numbers)
