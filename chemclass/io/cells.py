"""Text and Excel files as a grid of cells, before anything is known about their layout."""

from __future__ import annotations

import csv
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError
from chemclass.io.matfile import MAX_CELLS
from chemclass.io.wording import listed, quoted

# One float matrix describes all cells: a number, NaN where there is no value, or this for text.
TEXT = math.inf

_EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls")
# Joins cells that may themselves hold the file's separator.
_JOINER = "\x01"
_NUMBER_STARTS = frozenset("+-.0123456789")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# With a decimal part, marks between thousands are beyond doubt. "?" is a point: see `_grid`.
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,?'’\s][0-9]{3})+\.[0-9]+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(
    ["", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "?", "<missing>"], math.nan
)
_BLOCK_CELLS, _BLOCK_LINES = 100_000, 100
_HEAD_LINES = 4
_FEW_COLUMNS = 6
_SAMPLED_LINES = 40


@dataclass(frozen=True)
class Grid:
    """The cells of a file, or a part of them, possibly transposed.

    `rows` and `columns` give the place in the file, from 0, of each row and column of `numbers`.
    Text is cut from `lines` on demand, since a large file has millions of cells and few labels.
    `lengths` counts the cells of each line.
    """

    source: str
    numbers: NDArray[np.float64]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    lines: list[str]
    lengths: NDArray[np.intp]
    separator: str
    transposed: bool = False

    def flipped(self) -> Grid:
        """Exchange rows and columns."""
        return replace(
            self,
            numbers=self.numbers.T,
            rows=self.columns,
            columns=self.rows,
            transposed=not self.transposed,
        )

    def part(self, rows: slice) -> Grid:
        """Keep a run of rows."""
        return replace(self, numbers=self.numbers[rows], rows=self.rows[rows])

    def row(self, index: int) -> list[str]:
        """Return a row as typed, without outer spaces."""
        place, separator = int(self.rows[index]), self.separator
        if not self.transposed:
            cells = self.lines[place].split(separator)
            return [cells[j].strip() if j < len(cells) else "" for j in self.columns.tolist()]
        lines = [self.lines[i] for i in self.columns.tolist()]
        return _column(lines, self.lengths[self.columns].tolist(), separator, place)

    def column(self, index: int) -> list[str]:
        """Return a column as typed, without outer spaces."""
        return self.flipped().row(index)


def _column(lines: list[str], lengths: list[int], separator: str, place: int) -> list[str]:
    """Cut one cell from each line, from the nearer end, where ids and classes are kept."""
    return [
        ""
        if place >= length
        else line.split(separator, place + 1)[place].strip()
        if 2 * place < length
        else line.rsplit(separator, length - place)[1].strip()
        for line, length in zip(lines, lengths, strict=True)
    ]


def cell_number(text: str) -> float:
    """Return a cell's number, NaN if it marks a missing value, or `TEXT`."""
    text = text.strip().replace("−", "-")
    if text[:1] in _NUMBER_STARTS:
        if _NUMBER.fullmatch(text):
            return float(text)
        if _GROUPED.fullmatch(text):
            return float(re.sub(r"[^-.0-9]", "", text))
    return _WORDS.get(text.lower(), TEXT)


def read_grids(path: Path, sheet: str | int | None) -> Iterator[Grid]:
    """Yield a text file's grid, or that of each sheet in question that is not empty."""
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path} is empty.")
    if path.suffix.lower() in _EXCEL_SUFFIXES:
        tables = _sheets(path, content, sheet)
    elif sheet is not None:
        raise InputError(f"{path} is not an Excel file: leave out ", Argument("sheet"), ".")
    else:
        tables = iter([(str(path), *_text_lines(path, content))])
    del content
    for source, lines, separator in tables:
        if grid := _grid(source, lines, separator):
            yield grid


def _sheets(
    path: Path, content: bytes, sheet: str | int | None
) -> Iterator[tuple[str, list[str], str]]:
    import pandas as pd

    def guarded(read: Any, *args: Any, **options: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and the like
                return read(*args, **options)
        except Exception as error:  # A damaged workbook can raise any type.
            raise InputError(
                f"{path} is not an Excel workbook, or is cut short or damaged. "
                "Save it again as .xlsx or .csv."
            ) from error

    with guarded(pd.ExcelFile, io.BytesIO(content)) as book:
        names = chosen = book.sheet_names
        if sheet is not None:
            wanted = str(sheet).strip().casefold()
            chosen = [name for name in names if name.strip().casefold() == wanted]
            chosen = chosen or [name for i, name in enumerate(names, 1) if str(i) == wanted]
            if not chosen:
                raise InputError(
                    f"{path} has no sheet {quoted(sheet)}. Give ",
                    Argument("sheet"),
                    f" one of: {listed(names)}.",
                )
        for name in chosen:
            cells = guarded(book.parse, name, header=None, dtype=object, na_filter=False)
            source = f"{path}, sheet {quoted(name)}" if len(names) > 1 else str(path)
            yield source, [_joined(map(str, row)) for row in cells.to_numpy()], _JOINER


def _joined(cells: Any) -> str:
    return _JOINER.join(cells).replace("\r", " ").replace("\n", " ")


def _text_lines(path: Path, content: bytes) -> tuple[list[str], str]:
    """Return one line per row, free of quotes, and the separator of their cells."""
    from charset_normalizer import from_bytes

    # Tables are not prose, so no amount of apparent disorder rules an encoding out.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    text = "\0" if match is None else str(match).removeprefix("\ufeff")
    if "\0" in text or _JOINER in text:
        raise InputError(
            f"{path} is not a text table. Give a CSV, TSV, text, .xlsx, .xls or .mat file, "
            "with the ending that belongs to it."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    if re.fullmatch(r'"?sep=."?', lines[0]):  # Excel's hint
        lines[0] = ""
    separator = _separator(_sample(lines))
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    if '"' not in text:
        return lines, separator
    if separator != " ":
        # Most quotes enclose nothing special, and dropping them is faster than parsing each cell.
        ends = re.escape(separator)
        needless = re.compile(rf'"(?<![^{ends}]")([^"{ends}]*)"(?![^{ends}])')
        bare = [needless.sub(itemgetter(1), line) for line in lines]
        if not any('"' in line for line in bare):
            return bare, separator
    rows: list[str] = []
    ended = (line + "\n" for line in lines)
    try:
        for row in csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(_joined(row))
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: a quotation mark is misplaced or never closed. "
            "Correct the row, or export the file again."
        ) from error
    return rows, _JOINER


def _sample(lines: list[str]) -> list[str]:
    """Return the starts of some lines from all over the file."""
    filled = [line for line in lines if line and not line.isspace()]
    return [line[:2000] for line in filled[:: len(filled) // _SAMPLED_LINES + 1]]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip(' "').replace(",", ".")) is not None


def _separator(sample: list[str]) -> str:
    """Choose the separator that leaves the most digits in numbers, with either decimal mark."""
    sample = [re.sub(r'"[^"]*"', "q", line) for line in sample]

    def digits(separator: str) -> int:
        cells = (cell for line in sample for cell in line.split(separator))
        return sum(len(cell.strip()) for cell in cells if _is_number(cell))

    def splits_at_spaces(line: str) -> bool:
        words = line.split()
        return len(words) > 1 and all(_is_number(word) for word in words if "," in word)

    def mostly(verdicts: Iterator[bool]) -> bool:
        return 2 * sum(verdicts) > len(sample)

    present = [mark for mark in "\t;|," if mostly(mark in line for line in sample)]
    # Under a long title, the separator may be in fewer than half of the lines.
    candidates = present or list("\t;|,")
    if present in ([], [","]) and mostly(map(splits_at_spaces, sample)):
        candidates.insert(0, " ")
    return max(candidates, key=digits)


def _has_decimal_comma(source: str, lines: list[str], separator: str) -> bool:
    if separator == ",":
        return False
    cells = [cell.strip() for line in _sample(lines) for cell in line.split(separator)]
    numbers = [cell for cell in cells if _is_number(cell)]
    commas = [cell for cell in numbers if "," in cell]
    points = sum("." in cell for cell in numbers)
    if not commas:
        return not points and any("," in line for line in lines)
    if separator != ";" and all(map(_THOUSANDS.fullmatch, commas)):
        if points:
            return False
        if any(re.fullmatch(r"\d{3}", cell) for cell in numbers):
            raise InputError(
                f"{source}: the comma in {quoted(commas[0])} may mark decimals or thousands. "
                "Save the numbers with a decimal point and no thousands separator."
            )
    return len(commas) >= points


def _grid(source: str, lines: list[str], separator: str) -> Grid | None:
    blank = separator + " \t\xa0\x1a"
    rows = [i for i, line in enumerate(lines) if line.lstrip(blank)]
    if not rows:
        return None
    lengths = np.array([line.count(separator) + 1 for line in lines])
    width = int(lengths[rows].max())
    if len(rows) * width > MAX_CELLS:
        raise InputError(f"{source} has more than {MAX_CELLS:,} cells. Read a part of it.")
    if (header := _short_header(lines, rows, lengths[rows].tolist(), separator)) is not None:
        lines[header] = separator + lines[header]
        lengths[header] += 1
    comma = _has_decimal_comma(source, lines, separator)
    numbers = np.full((len(rows), width), np.nan)
    step = max(_BLOCK_CELLS // width, _BLOCK_LINES)
    # The header gets a short block of its own, as text makes a whole block slow.
    for start, stop in pairwise([0, *range(_HEAD_LINES, len(rows), step), len(rows)]):
        block = [lines[i] for i in rows[start:stop]]
        if comma:
            # A point may then mark thousands, so it must not pass for a decimal mark.
            block = [line.replace(".", "?").replace(",", ".") for line in block]
        _parse_block(block, lengths[rows[start:stop]].tolist(), separator, numbers[start:stop])
    columns = np.flatnonzero(~np.isnan(numbers).all(axis=0))
    if not columns.size:
        return None
    if columns.size < numbers.shape[1]:
        numbers = numbers[:, columns]
    return Grid(source, numbers, np.array(rows), columns, lines, lengths, separator)


def _short_header(
    lines: list[str], rows: list[int], widths: list[int], separator: str
) -> int | None:
    """Find a header that has no cell above the row names, as R writes it."""
    width = Counter(widths).most_common(1)[0][0]
    first = widths.index(width)
    if first == 0 or width < 3 or widths[first - 1] != width - 1:
        return None
    header, body = lines[rows[first - 1]], [lines[i] for i in rows[first:]]
    names = {line.split(separator, 1)[0] for line in body}
    if (
        cell_number(header.split(separator, 1)[0]) == TEXT
        and len(names) == len(body)
        and all(line.rsplit(separator, 1)[-1].strip() for line in body)
    ):
        return rows[first - 1]
    return None


def _gaps_as_nan(line: str, separator: str) -> str:
    line, filled = separator + line + separator, f"{separator}nan{separator}"
    # Each twice, because neighbouring gaps share a separator.
    for gap in 2 * [2 * separator, f"{separator}NA{separator}"]:
        line = line.replace(gap, filled)
    return line[1:-1]


def _parse_block(
    lines: list[str], lengths: list[int], separator: str, out: NDArray[np.float64]
) -> None:
    """Fill `out`: in one call where whole columns are numbers, and cell by cell elsewhere."""
    last = lines[-1].split(separator)
    plain = [j for j, cell in enumerate(last) if _NUMBER.fullmatch(cell.strip())]
    if plain:
        # A slice is filled several times as fast as a list of columns.
        where = slice(plain[0], plain[-1] + 1) if plain[-1] - plain[0] < len(plain) else plain
        for attempt in (lines, (_gaps_as_nan(line, separator) for line in lines)):
            with suppress(ValueError):
                out[:, where] = np.loadtxt(
                    attempt, delimiter=separator, usecols=plain, comments=None, ndmin=2
                )
                break
        else:
            plain = []
    others = sorted(set(range(out.shape[1])).difference(plain))
    if len(others) > _FEW_COLUMNS:
        for row, line in zip(out, lines, strict=True):
            cells = line.split(separator)
            row[others] = [cell_number(cells[j]) if j < len(cells) else math.nan for j in others]
        return
    for j in others:
        cells = _column(lines, lengths, separator, j)
        numbers = {cell: cell_number(cell) for cell in set(cells)}
        out[:, j] = [numbers[cell] for cell in cells]
