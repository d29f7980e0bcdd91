"""The sheets of an Excel workbook as grids of cells."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from chemclass.errors import Argument, InputError
from chemclass.io.cells import (
    UNCOMPUTED,
    Grid,
    Marks,
    cell_number,
    is_number,
    number_marks,
    number_text,
)
from chemclass.io.wording import listed, quoted

# The library keeps the whole rectangle up to the farthest cell, at 32 bytes for each.
_MAX_SPARSE_AREA = 12_000_000
_SPARSE = 20
_CELL = rb'<(?:\w+:)?c\s(?=[^>]*?\br="([A-Z]+)(\d+)")([^>]*)(?<!/)>\s*'
_FILLED = re.compile(_CELL + rb"<(?!/)")
_FORMULA_ALONE = re.compile(
    _CELL + rb"<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*(<[\w:]+\s*/>|<[\w:]+></[\w:]+>)?\s*</"
)
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')


@dataclass(frozen=True)
class _Values:
    """The typed cells of a sheet's rows that are not empty."""

    rows: dict[int, list[Any]]

    def row(self, row: int, columns: list[int]) -> list[str]:
        return [_text(self.rows[row][j]) for j in columns]

    def column(self, column: int, rows: list[int]) -> list[str]:
        return [_text(self.rows[i][column]) for i in rows]


class Workbook:
    """An .xlsx or .xls file. Error cells count as empty, and a merged cell fills its range."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content = path, content
        with self._guarded():
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [s for s in self.book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = [s.name for s in sheets if s.visible != SheetVisibleEnum.Visible]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # Damage can raise any type, and Rust's is no Exception.
            raise InputError(
                f"{self.path} is not an Excel workbook, or is cut short, damaged or locked by a "
                "password. Save it again as .xlsx or .csv."
            ) from error

    def find(self, sheet: str | int) -> str | None:
        """Return the sheet of that name, or else the one with that number from 1."""
        wanted = str(sheet).strip().casefold()
        found = [name for name in self.names if name.strip().casefold() == wanted]
        found += [name for i, name in enumerate(self.names, 1) if str(i) == wanted]
        return found[0] if found else None

    def grids(self, sheet: str | int | None) -> Iterator[Grid]:
        """Yield the grid of the sheet asked for, or else of each visible one that is not empty."""
        if sheet is None:
            chosen = [name for name in self.names if name not in self.hidden]
        elif (found := self.find(sheet)) is None:
            raise InputError(
                f"{self.path} has no sheet {quoted(sheet)}. Give ",
                Argument("sheet"),
                f" one of: {listed(self.names)}.",
            )
        else:
            chosen = [found]
        skipped = self.hidden if sheet is None else []
        notes = (f"{self.path}: skipped the hidden sheet {listed(map(quoted, skipped))}.",)
        for name in chosen:
            source = f"{self.path}, sheet {quoted(name)}" if len(self.names) > 1 else str(self.path)
            with self._guarded():
                rows = self._rows(name, source)
            if not rows:
                continue
            numbers = _numbers(source, list(rows.values()))
            places, width = np.array(list(rows)), numbers.shape[1]
            lengths = np.full(places[-1] + 1, width)
            grid = Grid(
                source,
                numbers,
                places,
                np.arange(width),
                _Values(rows),
                lengths,
                sheet=name,
                notes=notes if skipped else (),
            )
            if filled := grid.without_empty_columns():
                yield filled

    def _rows(self, name: str, source: str) -> dict[int, list[Any]]:
        xml = self._xml(name)
        _refuse_stray_cell(source, xml)
        uncomputed = _uncomputed(xml)
        del xml
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=True)
        cells = sheet.to_python(skip_empty_area=False)
        rows = {i: row for i, row in enumerate(cells) if row.count("") < len(row)}
        width = max([len(cells[0]) if cells else 0, *(j + 1 for _, j in uncomputed)])
        for i, _ in uncomputed:
            rows.setdefault(i, [])
        for row in rows.values():
            row += [""] * (width - len(row))
        for i, j in uncomputed:
            rows[i][j] = UNCOMPUTED
        _fill_merged(rows, sheet.merged_cell_ranges, width)
        return dict(sorted(rows.items()))

    def _xml(self, name: str) -> bytes:
        """Return a sheet's XML, for what the library does not tell; an .xls file has none."""
        if not self.content.startswith(b"PK"):
            return b""
        with ZipFile(io.BytesIO(self.content)) as archive:
            parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}
            book, links = (
                ElementTree.fromstring(archive.read(parts[part]))
                for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
            )
            sheet = next(s for s in book.iterfind("{*}sheets/{*}sheet") if s.get("name") == name)
            key = next(value for field, value in sheet.items() if field.endswith("}id"))
            target = next(link.attrib["Target"] for link in links if link.get("Id") == key).lower()
            return archive.read(parts["xl/" + target.lstrip("/").removeprefix("xl/")])


def _place(letters: bytes, number: bytes) -> tuple[int, int]:
    """Turn B and 3 into row 2 and column 1."""
    column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(number) - 1, column - 1


def _refuse_stray_cell(source: str, xml: bytes) -> None:
    if stated := _DIMENSION.search(xml, 0, 4000):
        row, column = _place(*stated.groups())
        if (row + 1) * (column + 1) <= _MAX_SPARSE_AREA:
            return
    # The stated size also covers cells that are only formatted.
    cells = [match.group(1, 2) for match in _FILLED.finditer(xml)]
    if not cells:
        return
    places = np.array([_place(*cell) for cell in cells]) + 1
    if places.max(axis=0).prod() > max(_MAX_SPARSE_AREA, _SPARSE * len(cells)):
        farthest = (places / np.percentile(places, 90, axis=0, method="lower")).max(axis=1).argmax()
        raise InputError(
            f"{source}: cell {b''.join(cells[farthest]).decode()} lies far outside the table. "
            "Delete it, or copy the table to a new sheet."
        )


def _uncomputed(xml: bytes) -> list[tuple[int, int]]:
    if not re.search(rb"f[ >/](?<=[<:]f.)", xml):
        return []
    found = (match.groups() for match in _FORMULA_ALONE.finditer(xml))
    # A formula whose result is the empty text has an empty value, and is typed as text.
    return [_place(*cell) for *cell, kind, value in found if not (value and b't="str"' in kind)]


def _fill_merged(rows: dict[int, list[Any]], ranges: list[Any], width: int) -> None:
    lone = {top for (top, _), _ in ranges if top in rows and rows[top].count("") == width - 1}
    for (top, left), (bottom, right) in ranges:
        # A cell that has its row to itself is a title or a remark.
        if top in rows and left < width and top not in lone:
            span = [rows[top][left]] * (min(right + 1, width) - left)
            for i in filter(rows.__contains__, range(top, bottom + 1)):
                rows[i][left : left + len(span)] = span


def _numbers(source: str, rows: list[list[Any]]) -> NDArray[np.float64]:
    """Take typed numbers as they are; only numbers kept as text need their marks decided."""
    numbers = np.array([[v if type(v) is float else math.nan for v in row] for row in rows])
    others = np.nonzero(np.isnan(numbers))
    texts = [_text(rows[i][j]) for i, j in zip(*(k.tolist() for k in others), strict=True)]
    distinct = list(dict.fromkeys(texts))
    marks = Marks()
    if any("," in text for text in distinct):
        marks = number_marks(source, distinct, distinct, "")
    commas = [text for text in texts if "," in text and is_number(text)]
    few = 2 * len(commas) < numbers.size - len(texts)
    # Among typed numbers, 1,234 may have been meant either way.
    if few and not marks.thousands and all(re.fullmatch(r"-?[1-9]\d*,\d{3}", c) for c in commas):
        marks = Marks()
    values = {text: cell_number(marks.plain(text)) for text in distinct}
    numbers[others] = [values[text] for text in texts]
    return numbers


def _text(value: Any) -> str:
    if isinstance(value, float):
        return number_text(value)
    if type(value) is date:
        value = datetime.combine(value, time())
    return str(value).replace("\r", " ").replace("\n", " ").strip()
