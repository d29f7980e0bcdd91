"""A grid of cells, before anything is known about their layout, and the numbers in them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import InputError
from chemclass.io.wording import quoted

# One float matrix describes all cells: a number, NaN where there is no value, or this for text.
TEXT = math.inf
# 2 GB of float64.
MAX_CELLS = 250_000_000
# The text of a cell whose formula was never computed, as when a program wrote the workbook.
UNCOMPUTED = "=(no stored value)"
# They keep their spelling when a sheet is saved as text.
EXCEL_ERRORS = frozenset(["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"])

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_NUMBER_STARTS = frozenset("+-.0123456789")
# With a decimal part, marks between thousands are beyond doubt. "?" is a point: see `Marks`.
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,?'’\s][0-9]{3})+\.[0-9]+")
_THOUSANDS = {mark: re.compile(rf"-?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ",."}
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(
    [
        *("", "na", "n/a", "n.a.", "nan", "null", "none", "-", "?", "<missing>"),
        *map(str.lower, EXCEL_ERRORS),
    ],
    math.nan,
)


class Texts(Protocol):
    """Gives cells as typed on demand, since a large file has millions of cells and few labels."""

    def row(self, row: int, columns: list[int]) -> list[str]: ...

    def column(self, column: int, rows: list[int]) -> list[str]: ...


@dataclass(frozen=True)
class Grid:
    """The cells of a file, or a part of them, possibly transposed.

    `rows` and `columns` give the place in the file, from 0, of each row and column of `numbers`.
    `lengths` counts the cells of each of the file's rows.
    """

    source: str
    numbers: NDArray[np.float64]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    texts: Texts
    lengths: NDArray[np.intp]
    transposed: bool = False
    sheet: str = ""
    notes: tuple[str, ...] = ()

    def flipped(self) -> Grid:
        """Exchange rows and columns."""
        return replace(
            self,
            numbers=self.numbers.T,
            rows=self.columns,
            columns=self.rows,
            transposed=not self.transposed,
        )

    def part(self, rows: slice | NDArray[np.intp]) -> Grid:
        """Keep some rows."""
        return replace(self, numbers=self.numbers[rows], rows=self.rows[rows])

    def row(self, index: int) -> list[str]:
        """Return a row as typed, without outer spaces."""
        cut = self.texts.column if self.transposed else self.texts.row
        return cut(int(self.rows[index]), self.columns.tolist())

    def column(self, index: int) -> list[str]:
        """Return a column as typed, without outer spaces."""
        return self.flipped().row(index)

    def without_empty_columns(self) -> Grid | None:
        """Drop the columns that hold no value, and give None if no other is left."""
        used = np.flatnonzero(~np.isnan(self.numbers).all(axis=0))
        if used.size == len(self.columns):
            return self
        return self.flipped().part(used).flipped() if used.size else None


def cell_number(text: str) -> float:
    """Return a cell's number, NaN if it marks a missing value, or `TEXT`."""
    text = text.strip().replace("−", "-")
    if text[:1] in _NUMBER_STARTS:
        if NUMBER.fullmatch(text):
            return float(text)
        if _GROUPED.fullmatch(text):
            return float(re.sub(r"[^-.0-9]", "", text))
    return _WORDS.get(text.lower(), TEXT)


def number_text(value: float) -> str:
    """Write a number as it would be typed, and NaN as nothing.

    >>> number_text(2.0), number_text(0.25), number_text(math.nan)
    ('2', '0.25', '')
    """
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with either decimal mark."""
    return NUMBER.fullmatch(cell.strip(' "').replace(",", ".")) is not None


class Marks(NamedTuple):
    """The decimal mark of a file, and the mark that is known to set its thousands apart."""

    decimal: str = "."
    thousands: str = ""

    def plain(self, text: str) -> str:
        """Rewrite the numbers in a text with a decimal point."""
        if self.thousands:
            text = re.sub(rf"(?<=\d)[{self.thousands}](?=\d{{3}}(?!\d))", "", text)
        # Beside a decimal comma a point may mark thousands, so it must not pass for a decimal mark.
        return text.replace(".", "?").replace(",", ".") if self.decimal == "," else text


def number_marks(source: str, sample: Sequence[str], cells: Iterable[str], separator: str) -> Marks:
    """Decide what points and commas mean, from a sample of cells and, in doubt, from all."""
    numbers = [cell for cell in sample if is_number(cell)]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ",."}
    commas, points = marked.values()
    doubtful = [
        mark
        for mark, found in marked.items()
        if all(map(_THOUSANDS[mark].fullmatch, found))
        and (found or any(cell.count(mark) > 1 for cell in sample))
    ]
    if mark := _between_millions(doubtful, cells):
        return Marks("." if mark == "," else ",", mark)
    if not commas:
        return Marks("." if points else ",")
    if separator != ";" and "," in doubtful:
        if points:
            return Marks()
        if any(re.fullmatch(r"\d{3}", cell) for cell in numbers):
            raise InputError(
                f"{source}: the comma in {quoted(commas[0])} may mark decimals or thousands. "
                "Save the numbers with a decimal point and no thousands separator."
            )
    return Marks("," if len(commas) >= len(points) else ".")


def _between_millions(marks: list[str], cells: Iterable[str]) -> str:
    """Find the mark that stands twice in one number, and so is no decimal mark."""
    if not marks:
        return ""
    twice = re.compile(
        rf"\s*-?[1-9]\d{{0,2}}([{''.join(marks)}])\d{{3}}(?:\1\d{{3}})+(?:[.,]\d+)?\s*"
    )
    return next((match[1] for match in map(twice.fullmatch, cells) if match), "")
