"""A table with samples in its rows, and its columns found by name or position."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from math import isfinite
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import axis_among, numbered
from chemclass.errors import Argument, InputError, Message
from chemclass.io.cells import UNCOMPUTED, cell_number
from chemclass.io.wording import counted, listed, quoted

Name = str | int
Names = Name | Iterable[Name]


def class_elsewhere(argument: str) -> Message:
    """Point to the other places where laboratories keep the classes, if those were not found."""
    if argument != "y":
        return Message()
    return Message(
        " If the classes are in another file or sheet, give ",
        Argument("metadata"),
        "; if they are part of the sample names, ",
        Argument("names", "{class}_{sample}"),
        ".",
    )


def name_key(name: object) -> str:
    """Reduce a name to what counts in a comparison.

    >>> name_key(" Group  Code: "), name_key("400,0") == name_key(400)
    ('group code', True)
    """
    text = str(name)
    return text.lower() if text.isascii() and text.isidentifier() else _key(text)


# The same wavelengths are asked about at every stage of reading.
@lru_cache(maxsize=2**16)
def _key(name: str) -> str:
    text = " ".join(normalize("NFC", name).split()).rstrip(": ").casefold()
    number = cell_number(text.replace(",", "."))
    return f"{number:.12g}" if isfinite(number) and text[-1].isdigit() else text


def is_numeric(name: object) -> bool:
    """Tell whether a name is a number, such as a wavelength or a position."""
    key = name_key(name)
    return key[-1:].isdigit() and isfinite(cell_number(key))


def as_names(names: Names | None) -> list[str]:
    """Turn one name, several or None into a list of text."""
    if names is None:
        return []
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return [str(name) for name in names] if several else [str(names)]  # type: ignore[union-attr]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats of a name: a, a (2), a (3)."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


@dataclass(frozen=True)
class Table:
    """Samples by columns, from any kind of file.

    `numbers` holds NaN where a cell has no value and infinity where it holds text, which `text`
    gives for a whole column. `rows` and `positions` count from 1, as the user does in the file.
    A column without a name has "" in `names`. `matrix` gives the columns that are one MATLAB
    matrix or spectrum, and so are all meant as variables. `descriptive` gives those that never
    are, each with where it came from. `sample_names` and `classes` are the columns that the source
    itself marks as such. `files` gives each sample's file, if there are several. `by_position`
    is the metadata that were joined without names.
    """

    source: str
    names: list[str]
    named: bool
    numbers: NDArray[np.float64]
    text: Callable[[int], list[str]]
    rows: Sequence[int]
    positions: Sequence[int]
    transposed: bool = False
    notes: tuple[str, ...] = ()
    matrix: range | None = None
    descriptive: Mapping[int, str] = field(default_factory=dict)
    sample_names: int | None = None
    classes: int | None = None
    files: Sequence[str] = ()
    sheet: str = ""
    by_position: str | None = None

    def beside(self, columns: Sequence[tuple[str, list[str]]], source: str) -> Table:
        """Add named columns that describe the samples, and so do the table's own of those names."""
        width, last = len(self.names), max(self.positions)
        names = [name for name, _ in columns]
        twins = [j for name in names if not is_numeric(name) for j in self.called(name)]
        distinct = {cell: cell_number(cell) for _, cells in columns for cell in set(cells)}
        numbers = np.array([[distinct[cell] for cell in cells] for _, cells in columns])
        return replace(
            self,
            names=self.names + names,
            numbers=np.hstack([self.numbers, numbers.reshape(len(names), len(self.rows)).T]),
            text=lambda j: self.text(j) if j < width else columns[j - width][1],
            positions=[*self.positions, *range(last + 1, last + 1 + len(names))],
            descriptive=dict.fromkeys(twins, self.source)
            | dict(self.descriptive)
            | dict.fromkeys(range(width, width + len(names)), source),
        )

    def take(self, rows: NDArray[np.intp]) -> Table:
        """Keep some samples."""
        kept = rows.tolist()

        def cut[T](cells: Sequence[T]) -> list[T]:
            return [cells[i] for i in kept] if cells else []

        text = cache(lambda column: cut(self.text(column)))
        rest = {"numbers": self.numbers[rows], "rows": cut(self.rows), "files": cut(self.files)}
        return replace(self, text=text, **rest)  # type: ignore[arg-type]

    def noting(self, *notes: str) -> Table:
        """Add sentences on how the table was read."""
        return replace(self, notes=(*self.notes, *notes))

    @property
    def noun(self) -> str:
        """What a column of the table is in the file."""
        return "row" if self.transposed else "column"

    def title(self, column: int) -> str:
        """Return a column's name, or else its place."""
        return self.names[column] or f"{self.noun} {self.positions[column]}"

    def describe(self, column: int) -> str:
        """Name a column in a message."""
        name = self.names[column]
        noun = "column" if column in self.descriptive else self.noun
        return f"{noun} {quoted(name) if name else self.positions[column]}"

    def place(self, row: int, column: int) -> str:
        """Name a cell in a message."""
        if column in self.descriptive:
            own = self.sample_names
            sample = row + 1 if own is None else quoted(self.text(own)[row])
            return f"{self.descriptive[column]}, sample {sample}, {self.describe(column)}"
        if self.files:
            return f"{self.files[row]}, at {self.title(column)}"
        across = "column" if self.transposed else "row"
        return f"{self.source}, {across} {self.rows[row]}, {self.describe(column)}"

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        columns = defaultdict(list)
        for column, name in enumerate(self.names):
            if name:
                columns[name_key(name)].append(column)
        return dict(columns)

    def called(self, name: Name) -> list[int]:
        """Return the columns of that name; the exact spelling wins, as Co is not CO."""
        alike = self._by_key.get(name_key(name), [])
        return [j for j in alike if self.names[j] == str(name).strip()] or alike

    def matches(self, name: Name) -> list[int]:
        """Return the columns of that name, or else the one at that position."""
        place = str(name).strip()
        return self.called(name) or [j for j, n in enumerate(self.positions) if str(n) == place]

    def find(self, name: Name, argument: str) -> int:
        """Return the one column that `name` stands for."""
        found = self.matches(name)
        # What was added last is what the user brought in for this purpose.
        if len(found) == 1 or (found and found[-1] in self.descriptive):
            return found[-1]
        if found:
            raise InputError(
                f"{self.source} has {counted(len(found), self.noun)} called {quoted(name)}. Give ",
                Argument(argument),
                f" a position: {listed(self.positions[j] for j in found)}.",
            )
        if self.named or self.descriptive:
            close = [self._by_key[k][0] for k in get_close_matches(name_key(name), self._by_key)]
            others = [j for j in range(len(self.names)) if j not in (self.matrix or ())]
            shown = dict.fromkeys([*close, *self.descriptive, *(others or self.matrix or ())])
            advice = f"It has: {listed(self.title(j)[:40] for j in shown)}."
        else:
            advice = Message(
                f"It seems to have no header: give a position from {min(self.positions)} to "
                f"{max(self.positions)}, or ",
                Argument("header", True),
                ".",
            )
        raise InputError(
            f"{self.source} has no {self.noun} {quoted(name)} for ",
            Argument(argument),
            ". ",
            advice,
            class_elsewhere(argument),
        )

    def select(self, names: Names | None, argument: str, *, required: bool = True) -> list[int]:
        """Return the columns that names, comma lists and FIRST:LAST ranges stand for."""
        columns: list[int] = []
        for entry in as_names(names):
            for name in [entry] if self.matches(entry) else filter(str.strip, entry.split(",")):
                if found := self.matches(name):
                    columns += found
                    continue
                first, colon, last = name.partition(":")
                ends = [first, last] if colon else [name]
                if between := self._between(ends, argument):
                    columns += between
                elif required or all(map(self.matches, ends)):
                    start, *_, stop = sorted(2 * [self.find(end, argument) for end in ends])
                    columns += range(start, stop + 1)
        return list(dict.fromkeys(columns))

    def _between(self, ends: list[str], argument: str) -> list[int]:
        """Return the columns whose place on the axis lies within a range, given by any numbers."""
        if len(ends) < 2 or all(map(self.called, ends)) or not (limits := numbered(ends)):
            return []
        axis = axis_among(self.names)
        if limits.prefix or limits.unit:  # as in X500:X600, but not in v1:v9
            alike = numbered([*ends, *(self.names[j] for j in axis)])
            axis = axis if alike else {}
        low, high = sorted(limits.positions.tolist())
        inside = [j for j, value in axis.items() if low <= value <= high]
        beyond = inside and (low < min(axis.values()) or high > max(axis.values()))
        if beyond and {end.strip() for end in ends} <= set(map(str, self.positions)):
            raise InputError(
                f"{self.source}: {':'.join(ends)} for ",
                Argument(argument),
                f" could be names or only "
                f"positions. Give two names, or {low}:{high} for all names between these.",
            )
        return inside

    def filled(self, rows: NDArray[np.intp], column: int, what: str, advice: str) -> list[str]:
        """Return cells as text, or name the first that is empty."""
        texts = self.text(column)
        cells = [texts[i] for i in rows.tolist()]
        if UNCOMPUTED in cells:
            raise self._uncomputed(rows[cells.index(UNCOMPUTED)], column)
        if "" in cells:
            place = self.place(rows[cells.index("")], column)
            raise InputError(f"{place}: the {what} is missing. ", advice)
        return cells

    def _uncomputed(self, row: int, column: int) -> InputError:
        return InputError(
            f"{self.place(row, column)}: the cell holds a formula without a stored value. Open "
            "the workbook in Excel and save it, so that its formulas are computed."
        )

    def values(
        self,
        rows: NDArray[np.intp],
        columns: list[int],
        advice: str,
        *,
        allow_missing: bool = False,
    ) -> NDArray[np.float64]:
        """Return cells as numbers, or name the first that is none; `advice` is for gaps."""
        kept = self.numbers if len(rows) == len(self.rows) else self.numbers[rows]
        run = columns == list(range(columns[0], columns[-1] + 1))
        values = kept[:, columns[0] : columns[-1] + 1].copy() if run else kept.take(columns, axis=1)
        if np.isfinite(values).all():
            return values
        if (text := np.isinf(values)).any():
            i, j = np.unravel_index(text.argmax(), text.shape)
            if self.text(columns[j])[rows[i]] == UNCOMPUTED:
                raise self._uncomputed(rows[i], columns[j])
            raise InputError(
                f"{self.place(rows[i], columns[j])}: {quoted(self.text(columns[j])[rows[i]])} is "
                "not a finite number. Correct or empty the cell (one decimal mark, no thousands "
                f"separator or unit), or leave the {self.noun} out with ",
                Argument("ignore"),
                ".",
            )
        gaps = np.isnan(values)
        if len(columns) > 1 and (empty := gaps.all(axis=1)).any():
            raise InputError(
                f"{self.place(rows[empty.argmax()], columns[0])}: the value is missing, like all "
                "others of this sample. Fill them in, or delete the sample."
            )
        if not allow_missing:
            i, j = np.unravel_index(gaps.argmax(), gaps.shape)
            raise InputError(
                f"{self.place(rows[i], columns[j])}: the value is missing "
                f"({counted(int(gaps.sum()), 'missing value')} in all). ",
                advice,
            )
        return values
