"""A text file as a grid of cells: its encoding, separator, quotes and numbers."""

from __future__ import annotations

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import InputError
from chemclass.io.cells import (
    MAX_CELLS,
    NUMBER,
    TEXT,
    Grid,
    Marks,
    cell_number,
    is_number,
    number_marks,
)

# Joins cells that may themselves hold the file's separator.
_JOINER = "\x01"
_BLOCK_CELLS, _BLOCK_LINES = 100_000, 100
_HEAD_LINES = 4
_FEW_COLUMNS = 6
_SAMPLED_LINES = 40


@dataclass(frozen=True)
class Lines:
    """The rows of a text file, free of quotes, and how their cells and numbers are written."""

    lines: list[str]
    lengths: NDArray[np.intp]
    separator: str
    marks: Marks

    def row(self, row: int, columns: list[int]) -> list[str]:
        cells = self.lines[row].split(self.separator)
        return [cells[j].strip() if j < len(cells) else "" for j in columns]

    def column(self, column: int, rows: list[int]) -> list[str]:
        lines = [self.lines[i] for i in rows]
        return _column(lines, self.lengths[rows].tolist(), self.separator, column)


def text_grid(path: Path, content: bytes) -> Grid | None:
    """Return the cells of a text file, or None if it has none."""
    return _grid(str(path), *_text_lines(path, content))


def _column(lines: list[str], lengths: list[int], separator: str, place: int) -> list[str]:
    """Cut one cell from each line, from the nearer end, where ids and classes are kept."""
    if place == 0:
        return [line.partition(separator)[0].strip() for line in lines]
    if set(lengths) == {place + 1}:
        return [line.rpartition(separator)[2].strip() for line in lines]
    return [
        ""
        if place >= length
        else line.split(separator, place + 1)[place].strip()
        if 2 * place < length
        else line.rsplit(separator, length - place)[1].strip()
        for line, length in zip(lines, lengths, strict=True)
    ]


def _joined(cells: Any) -> str:
    return _JOINER.join(cells).replace("\r", " ").replace("\n", " ")


def _text_lines(path: Path, content: bytes) -> tuple[list[str], str]:
    """Return one line per row, free of quotes, and the separator of their cells."""
    from charset_normalizer import from_bytes

    # Tables are not prose, so no amount of apparent disorder rules an encoding out.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if match is None and b"\0" not in content:
        raise InputError(
            f"{path} is not in UTF-8, UTF-16 or the Western European encoding. Save it as UTF-8 "
            '(in Excel: "CSV UTF-8").'
        )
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


def _separator(sample: list[str]) -> str:
    """Choose the separator that leaves the most digits in numbers, with either decimal mark."""
    sample = [re.sub(r'"[^"]*"', "q", line) for line in sample]

    def digits(separator: str) -> int:
        cells = (cell for line in sample for cell in line.split(separator))
        return sum(len(cell.strip()) for cell in cells if is_number(cell))

    def splits_at_spaces(line: str) -> bool:
        words = line.split()
        with_comma = [word for word in words if "," in word]
        return len(words) > 1 and all(is_number(w) and w[-1] != "," for w in with_comma)

    def mostly(verdicts: Iterator[bool]) -> bool:
        return 2 * sum(verdicts) > len(sample)

    present = [mark for mark in "\t;|," if mostly(mark in line for line in sample)]
    # Under a long title, the separator may be in fewer than half of the lines.
    candidates = present or list("\t;|,")
    if present in ([], [","]) and mostly(map(splits_at_spaces, sample)) and not _is_list(sample):
        candidates.insert(0, " ")
    return max(candidates, key=digits)


def _is_list(sample: list[str]) -> bool:
    """Tell one column of labels, such as "elm" and "red oak", from a table with spaces."""
    rows = [line.split() for line in sample]
    numbers = [[word for word in row if is_number(word)] for row in rows]
    measured = any(len(row) > 1 or not all(map(str.isdigit, row)) for row in numbers)
    return len(set(map(len, rows))) > 1 and not measured


def _marks(source: str, lines: list[str], separator: str) -> Marks:
    if separator == ",":
        return Marks()
    sample = [cell.strip() for line in _sample(lines) for cell in line.split(separator)]
    twice = re.compile(r"[.,]\d{3}[.,]\d{3}")
    cells = (cell for line in lines if twice.search(line) for cell in line.split(separator))
    marks = number_marks(source, sample, cells, separator)
    # Without any comma, a point that the sample missed is a decimal point.
    return marks if marks.thousands or any("," in line for line in lines) else Marks()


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
    marks = _marks(source, lines, separator)
    numbers = np.full((len(rows), width), np.nan)
    step = max(_BLOCK_CELLS // width, _BLOCK_LINES)
    # The header gets a short block of its own, as text makes a whole block slow.
    for start, stop in pairwise([0, *range(_HEAD_LINES, len(rows), step), len(rows)]):
        block = [marks.plain(lines[i]) for i in rows[start:stop]]
        _parse_block(block, lengths[rows[start:stop]].tolist(), separator, numbers[start:stop])
    texts = Lines(lines, lengths, separator, marks)
    notes = (f"{source}: {marks.thousands!r} was read as the mark between thousands.",)
    grid = Grid(
        source,
        numbers,
        np.array(rows),
        np.arange(width),
        texts,
        lengths,
        notes=notes if marks.thousands else (),
    )
    return grid.without_empty_columns()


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
    plain = [j for j, cell in enumerate(last) if NUMBER.fullmatch(cell.strip())]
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
