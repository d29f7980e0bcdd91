"""Finding the table in a grid of cells: its direction, its header and what surrounds it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError
from chemclass.io.cells import EXCEL_ERRORS, Grid
from chemclass.io.naming import Recogniser, find_samples, peak_table_samples
from chemclass.io.regrid import spans
from chemclass.io.table import Name, Table, is_numeric, name_key
from chemclass.io.text import text_grid
from chemclass.io.wording import counted, quoted

# How far from the edge a header is looked for, and how many rows show what a column holds.
_HEADER_DEPTH = 60
_BODY_SAMPLE = 200
# A column with fewer distinct values per row than this holds classes, not names or measurements.
_CLEARLY_CLASSES = 0.5
# A sheet with no more numeric columns than this may only describe the samples.
_FEW_VARIABLES = 10

EXCEL_ENDINGS = (".xlsx", ".xlsm", ".xls")


@dataclass(frozen=True)
class Clues:
    """What is known of a table before it is read.

    `label` is its class column and `variables` are the training variables. `recognise` tells
    sample names from other cells, and `count` is the number of samples that are expected.
    """

    label: Name | None = None
    variables: tuple[str, ...] = ()
    samples_in: str | None = None
    header: bool | None = None
    recognise: Recogniser | None = None
    count: int | None = None


def read_grids(path: Path, sheet: Name | None) -> Iterator[Grid]:
    """Yield a text file's grid, or that of each sheet in question that is not empty."""
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path} is empty.")
    if path.suffix.lower() in EXCEL_ENDINGS:
        from chemclass.io.excel import Workbook

        return Workbook(path, content).grids(sheet)
    if sheet is not None:
        raise InputError(f"{path} is not an Excel file: leave out ", Argument("sheet"), ".")
    return filter(None, [text_grid(path, content)])


def find_table(path: Path, grids: Iterator[Grid], clues: Clues) -> Table:
    """Return the table that the clues speak for, from the first of the grids that has one."""
    label, header = clues.label, clues.header
    key = None if label is None or is_numeric(label) else name_key(label)
    fallback = None
    found: list[tuple[float, int, Grid, list[str]]] = []
    for sheet_grid in grids:
        grid, notes = without_margins(sheet_grid)
        views = [grid.flipped()] if clues.samples_in == "columns" else [grid]
        # A test file need not lie the same way as its training file, if names show that.
        if (clues.samples_in is None or clues.variables) and len(grid.rows) > 1:
            views.append(views[0].flipped())
        if table := _by_sample_names(views, notes, key, clues):
            return table
        fallback = fallback or (views, notes)
        if not clues.recognise and (header is False or not (key or clues.variables)):
            break
        for view in views if header is not False else ():
            if hit := _find_header(view, key, clues.variables):
                found.append((*hit, view, notes))
                # Some of the training variables may be found by chance, if they are numbers.
                if hit[0] < _CLEARLY_CLASSES and not -1 < hit[0] < -0.5:
                    break
        # Where no label repeats, the sheet may only be one that explains the columns.
        if any(doubt < 1 for doubt, *_ in found):
            break
    if found:
        _, row, view, notes = min(found, key=lambda hit: hit[0])
        if clues.variables and not key and (samples := peak_table_samples(view, row)):
            view, row, notes = samples.grid, 0, notes + samples.notes
        return table_under(view, row, notes, named=True)
    if fallback is None:
        raise InputError(f"{path} is empty.")
    views, notes = fallback
    table = _guessed(views[0], notes, header)
    if clues.count not in (None, len(table.rows)) and len(views) > 1:
        turned = _guessed(views[1], notes, header)
        table = turned if len(turned.rows) == clues.count else table
    if label is not None and not clues.variables and len(columns := table.matches(label)) == 1:
        _check_guess(table, columns[0], header is None, clues.samples_in is None)
    return table


def _guessed(view: Grid, notes: list[str], header: bool | None) -> Table:
    row = _first_full_row(view)
    named = _is_header(view, row)
    if not named and header is not False and view.transposed and len(view.rows) > row + 2:
        # With samples in columns, the names may stand to their right.
        rotated = view.part(np.r_[:row, -1, row : len(view.rows) - 1])
        if not np.isfinite(rotated.numbers[row]).any() and _is_header(rotated, row):
            view, named = rotated, True
    return table_under(view, row, notes, named=named if header is None else header)


def _by_sample_names(
    views: list[Grid], notes: list[str], key: str | None, clues: Clues
) -> Table | None:
    """Return the table whose samples are recognised by their names, if any are."""
    if clues.recognise is None:
        return None

    def header_row(view: Grid) -> int | None:
        hit = (key or clues.variables) and _find_header(view, key, clues.variables)
        return hit[1] if hit else None

    if not (samples := find_samples(views, clues.recognise, header_row)):
        return None
    view = samples.grid
    row = _first_full_row(view) if samples.header is None else samples.header
    # The title above the names may fit their pattern.
    named = samples.first > row or (len(view.rows) > row + 2 and _is_axis(view.numbers[row, 1:], 5))
    named = named if clues.header is None else clues.header
    return table_under(view, row, notes + samples.notes, named=named)


def refuse_mere_labels(table: Table, label: Name, grids: Iterator[Grid]) -> None:
    """Stop if the sheet with the classes is narrow, and a wide one has as many samples."""
    width = int(np.isfinite(table.numbers).any(axis=0).sum())
    for grid in grids if width <= _FEW_VARIABLES else ():
        views = grid, grid.flipped()
        if grid.source == table.source or any(_find_header(v, name_key(label), ()) for v in views):
            continue
        for view in views:
            measured = np.isfinite(view.numbers)
            wide = measured.any(axis=0).sum() > 2 * width
            if wide and 0 <= measured.any(axis=1).sum() - len(table.rows) <= 1:
                raise InputError(
                    f"{table.source} has the classes, but the measurements seem to be on the sheet "
                    f"{quoted(grid.sheet)}. Give ",
                    Argument("sheet", grid.sheet),
                    " and ",
                    Argument("metadata", table.sheet),
                    ", or else ",
                    Argument("sheet", table.sheet),
                    ".",
                )


def _check_guess(table: Table, label: int, header_guessed: bool, rows_guessed: bool) -> None:
    """Refuse a layout that no name confirms, if the classes speak against it."""
    texts = table.text(label)
    sizes = Counter(texts)
    repeated_names = table.named and 2 * len(set(table.names)) <= len(table.names) + 1
    if rows_guessed and repeated_names and len(sizes) == len(texts) > 2:
        raise InputError(
            f"{table.source}: no two rows share a class, but the header repeats itself. If the "
            "samples are in columns, give ",
            Argument("samples_in", "columns"),
            ".",
        )
    first = table.numbers[0][np.isfinite(table.numbers[0])]
    only_single = [text for text, size in sizes.items() if size == 1] == texts[:1]
    could_be_axis = first.size > 1 and _is_ordered(first)
    if header_guessed and not table.named and only_single and could_be_axis and len(texts) > 2:
        raise InputError(
            f"{table.source}: {quoted(texts[0])} could belong to a header or to a sample. Give ",
            Argument("header", True),
            " or ",
            Argument("header", False),
            ".",
        )


def without_margins(grid: Grid) -> tuple[Grid, list[str]]:
    """Drop the title above a table and the remarks under it, and say so."""
    top, stop = _first_full_row(grid), len(grid.rows)
    while stop > top + 2 and _is_footnote(grid, stop - 1):
        stop -= 1
    notes = [*grid.notes, *_skipped(grid, range(top), "before the table")]
    notes += _skipped(grid, range(stop, len(grid.rows)), "after the table")
    return grid.part(slice(top, stop)), notes


def _skipped(grid: Grid, rows: range, where: str) -> list[str]:
    if not rows:
        return []
    count = counted(len(rows), "column" if grid.transposed else "row")
    start = quoted(next(filter(None, grid.row(rows[0])), ""))
    return [f"{grid.source}: skipped {count} {where}, starting with {start}."]


def _find_header(
    grid: Grid, key: str | None, variables: tuple[str, ...]
) -> tuple[float, int] | None:
    """Return a doubt (the lower, the likelier that samples are rows) and the header's row."""
    top, wanted = _first_full_row(grid), set(map(name_key, variables))
    for row in range(top, min(top + _HEADER_DEPTH, len(grid.rows))):
        has_text = np.isinf(grid.numbers[row])
        # Below the top, a header shows itself by text.
        if row > top and not has_text.any():
            continue
        cells = grid.row(row)
        # Wavelengths, and a column named "true", are names that read as numbers.
        everywhere = wanted or key == "true"
        read = range(len(cells)) if everywhere else np.flatnonzero(has_text).tolist()
        keys = {name_key(cells[j]): j for j in reversed(read)}
        shared = wanted.intersection(keys)
        # A sample's values may happen to equal a few variable names that are numbers.
        if 2 * len(shared) > len(wanted) and (
            len(shared) > 4 or not all(map(is_numeric, shared)) or _is_header(grid, row)
        ):
            return -len(shared) / len(wanted), row
        if wanted and row == top and spans(cells, variables):
            return -0.5, row
        if key is not None and key in keys:
            labels = grid.part(slice(row + 1, row + 1 + _BODY_SAMPLE)).column(keys[key])
            is_label = key in map(name_key, labels)
            if grid.transposed and cells.count(cells[keys[key]]) > 1:
                continue  # one of the classes, mistaken for their column's name
            plausible = row == top or not np.isfinite(grid.numbers[row]).any()
            if _is_header(grid, row) or (plausible and not is_label):
                # Classes repeat, unlike the names or measurements that lie across them.
                distinct = {label or i for i, label in enumerate(labels)}
                return len(distinct) / len(labels) if labels else 2.0, row
    return None


def _first_full_row(grid: Grid) -> int:
    """Skip a title: the rows on top that fill at most half of the table's width."""
    cells = grid.numbers[:_BODY_SAMPLE]
    filled = (~np.isnan(cells)).sum(axis=1)
    # A row of numbers with gaps is a sample, however few they are.
    numbers = np.isfinite(cells).sum(axis=1)
    is_full = (numbers > 1) | ((numbers == 1) & (filled == 1))
    # A header may leave the cell above the names empty, which is half of a narrow one.
    is_full |= np.isnan(cells[:, 0]) & (filled == cells.shape[1] - 1) & (filled > 0)
    return int(np.argmax((2 * filled > np.percentile(filled, 75, method="lower")) | is_full))


@np.errstate(all="ignore")
def _is_header(grid: Grid, row: int) -> bool:
    cells, body = grid.numbers[row], grid.numbers[row + 1 : row + 1 + _BODY_SAMPLE]
    if not len(body):
        return not np.isfinite(cells).any() or _is_axis(cells[np.isfinite(cells)], 5)
    numeric = np.isfinite(body).sum(axis=0) > np.isinf(body).sum(axis=0)
    numbered = numeric & np.isfinite(cells)
    axis, below = cells[numbered], body[:, numbered]
    ordered = _is_ordered(axis)
    # Numbers that name columns are evenly spaced, or far from the values beneath them.
    measured = np.where(np.isfinite(below), below, np.nan)
    low, high = np.fmin.reduce(measured), np.fmax.reduce(measured)
    far = (axis < 2 * low - high) | (axis > 2 * high - low)
    fractions = bool((measured % 1 > 0).any()) and not (axis % 1).any()
    evenly = _is_axis(axis, 3 if fractions else 5) and not _is_axis(below[0], 3)
    if words := int(np.isinf(cells[numeric]).sum()):
        # An "n.d." among a sample's measurements does not make a header of them.
        apart = 2 * far.sum() > axis.size
        return evenly or words > 2 * axis.size or bool(apart and (ordered or words >= axis.size))
    return evenly or (ordered and axis.size > 2 and len(body) > 3 and bool(far.all()))


def _is_ordered(values: NDArray[np.float64]) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def _is_axis(values: NDArray[np.float64], shortest: int) -> bool:
    if values.size < shortest or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(steps[0] and np.allclose(steps, steps[0], rtol=0.01, atol=0))


def table_under(grid: Grid, top: int, notes: list[str], *, named: bool) -> Table:
    """Return the table that starts in row `top`, with its header if it is `named`."""
    top += named and _heads_a_header(grid, top)
    names = grid.row(top) if named else [""] * len(grid.columns)
    names[0] = names[0].removeprefix("# ")  # as numpy.savetxt marks a header
    start, stop = top + named, len(grid.rows)
    if start == stop:
        raise InputError(f"{grid.source} has no samples: it ends with its header.")
    while named and start < min(top + 3, stop - 1) and _is_units(grid, start):
        start += 1
    notes = notes + _skipped(grid, range(top), "before the header")
    notes += _skipped(grid, range(top + named, start), "of text after the header")
    # A title may reach into columns that the table leaves empty.
    used = np.flatnonzero(~np.isnan(grid.numbers[top:stop]).all(axis=0))
    _check_lengths(grid.part(slice(top, stop)), used)
    body = grid.part(slice(start, stop))

    def text(column: int) -> list[str]:
        cells = body.column(int(used[column]))
        if EXCEL_ERRORS.isdisjoint(cells):
            return cells
        return ["" if cell in EXCEL_ERRORS else cell for cell in cells]

    return Table(
        source=grid.source,
        names=[names[j] for j in used],
        named=named,
        numbers=body.numbers if used.size == len(names) else body.numbers[:, used],
        text=cache(text),
        rows=(body.rows + 1).tolist(),
        positions=(body.columns[used] + 1).tolist(),
        transposed=grid.transposed,
        notes=tuple(notes),
        sheet=grid.sheet,
    )


def _heads_a_header(grid: Grid, row: int) -> bool:
    """Recognise titles that span several columns, beside others that are merged downwards."""
    if len(grid.rows) < row + 3:
        return False
    upper, lower = grid.row(row), grid.row(row + 1)
    below = grid.part(slice(row + 2, row + 2 + _BODY_SAMPLE))
    words = np.flatnonzero(np.isinf(grid.numbers[row])).tolist()
    merged = any(upper[j] == lower[j] and upper[j] not in below.column(j) for j in words)
    return merged and len(set(upper)) < len(set(lower))


def _is_units(grid: Grid, row: int) -> bool:
    cells, numeric = grid.numbers[row], np.isfinite(grid.numbers[row + 1 : row + 4]).any(axis=0)
    if np.isfinite(cells).any() or not (np.isinf(cells[numeric]).any() or np.isnan(cells).all()):
        return False
    # A sample without one readable number still shares its class with others.
    below = grid.part(slice(row + 1, row + 1 + _BODY_SAMPLE))
    texts = grid.row(row)
    if any(texts[j] and texts[j] in below.column(int(j)) for j in np.flatnonzero(~numeric)):
        return False
    return not any(re.match(r"[<>]?[-+]?\d[\d.,]*(?!/)", texts[j]) for j in np.flatnonzero(numeric))


def _is_footnote(grid: Grid, row: int) -> bool:
    """Tell a remark under the table from a last row that was cut short."""
    cells = grid.numbers[row]
    if np.isfinite(cells).any() or np.isinf(cells).sum() != 1:
        return False
    if not np.isfinite(grid.numbers[:_BODY_SAMPLE]).any():
        return False
    text = grid.row(row)[int(np.isinf(cells).argmax())]
    return bool(grid.rows[row] > grid.rows[row - 1] + 1) or text[0] in "#*" or text.count(" ") > 1


def _check_lengths(grid: Grid, used: NDArray[np.intp]) -> None:
    """Refuse rows whose cells may have moved to the wrong column, or been cut off."""
    rows, columns = grid.rows, grid.columns[used]
    if grid.transposed:
        rows, columns = columns, rows
    lengths = grid.lengths[rows]
    short = lengths <= columns.max(initial=0)
    if short.any():
        odd = int(np.argmax(short != short[0]))
        raise InputError(
            f"{grid.source}, row {rows[odd] + 1} has {counted(lengths[odd], 'cell')}, but row "
            f"{rows[0] + 1} has {lengths[0]}. The file is cut short, or a cell holds the "
            f"separator: correct that row. If the samples are not in "
            f"{'columns' if grid.transposed else 'rows'}, give ",
            Argument("samples_in"),
            ".",
        )
