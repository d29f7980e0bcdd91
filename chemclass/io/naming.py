"""Sample names: where they stand in a grid, and the columns that a pattern makes of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import numbered
from chemclass.errors import Argument, InputError, Message
from chemclass.io.cells import Grid
from chemclass.io.table import Table
from chemclass.io.wording import counted, listed, quoted

Mask = NDArray[np.bool_]
#: Tells which cells of a row or column, whose first may be its title, are names of samples.
Recogniser = Callable[[list[str]], Mask]

TEXT_ENDINGS = (".txt", ".csv", ".tsv", ".dat", ".dpt", ".asc", ".prn", ".xy", ".tab", ".esp")
_ENDING = re.compile(
    rf"(?:{'|'.join(map(re.escape, TEXT_ENDINGS))}"
    r"|\.(?:j?dx|spc|spa|sp|wdf|xlsx?|mat|mzx?ml|cdf|raw|wiff|d))$",
    re.I,
)
# Names stand near the edge of a table; rows this far down show what a column holds.
_EDGE, _SAMPLED = 6, 200


def without_ending(name: str) -> str:
    """Drop the ending from a sample name that is a file's.

    >>> without_ending("oak_1.TXT"), without_ending("oak_1.5")
    ('oak_1', 'oak_1.5')
    """
    return _ENDING.sub("", name)


def name_columns(numbers: NDArray[np.float64]) -> list[int]:
    """Give the columns that could hold names: text, then whole numbers near the edge."""
    head = numbers[:_SAMPLED]
    width, finite = head.shape[1], np.isfinite(head)
    text = np.flatnonzero(np.isinf(head).sum(axis=0) > finite.sum(axis=0)).tolist()
    edge = [j for j in range(width) if j < _EDGE or j >= width - _EDGE]
    whole = [j for j in edge if j == 0 or not (head[finite[:, j], j] % 1).any()]
    return list(dict.fromkeys(text[:_SAMPLED] + whole))


class Samples(NamedTuple):
    """A grid with samples in its rows, from row `first` on, and its header's row if known."""

    grid: Grid
    first: int
    header: int | None
    notes: list[str]


def find_samples(
    views: Sequence[Grid], recognise: Recogniser, header_row: Callable[[Grid], int | None]
) -> Samples | None:
    """Choose between a grid and its transpose by where the sample names stand."""
    found = []
    for view in views:
        lines = []
        for j in name_columns(view.numbers):
            cells = view.column(j)
            if (hits := recognise(cells)).any():
                names = [cells[i] for i in np.flatnonzero(hits)]
                is_text = bool(np.isinf(view.numbers[hits, j]).any())
                share = hits[1:].mean() if len(hits) > 1 else 1.0
                # Names that differ only in a number, like nm_500, are more often variables.
                rank = is_text, share > 0.5, numbered(names) is None, share
                lines.append((rank, len(set(names)), -j, cells, hits))
        if lines:
            rank, _, _, cells, hits = max(lines, key=lambda line: line[:3])
            header = header_row(view)
            found.append(((header is not None, *rank), view, header, cells, hits))
    if not found:
        return None
    if len(found) > 1 and found[0][0] == found[1][0]:
        raise InputError(
            f"{views[0].source}: both its rows and its columns could be the samples, by their "
            "names. Give ",
            Argument("samples_in"),
            ".",
        )
    _, view, header, cells, hits = max(found, key=lambda item: item[0])
    samples = hits | _alike(cells, hits)
    first, last = np.flatnonzero(samples)[[0, -1]].tolist()
    if not view.transposed:
        return Samples(view, first, header, [])
    # Beside the samples stand columns that describe the variables; one of them names these.
    others = [*range(first), *range(last + 1, len(cells))]
    if header is None:
        header = max(others, key=lambda i: len(set(view.row(i)) - {""}), default=None)
    spare = [quoted(cells[i]) if cells[i] else view.rows[i] + 1 for i in others if i != header]
    note = f"{view.source}: left out the columns {listed(spare)}, which name no known sample."
    top = [] if header is None else [header]
    kept = np.array([*top, *range(first, last + 1)])
    return Samples(view.part(kept), len(top), 0, [note] if spare else [])


def _alike(cells: list[str], hits: Mask) -> Mask:
    """Find the cells that are built like a sample's name, or that end as all of those do."""
    shapes = [re.sub(r"\d+", "0", cell) for cell in cells]
    known = {shapes[i] for i in np.flatnonzero(hits)}
    tails = {shape.partition(".")[2] for shape in known}
    tail = tails.pop() if len(tails) == 1 and "" not in tails else "\0"
    return np.array([shape in known or shape.endswith(f".{tail}") for shape in shapes])


class Pattern:
    """Splits names such as oak_3_b by a pattern such as ``{wood}_{tree}_{spot}``."""

    def __init__(self, text: str) -> None:
        import parse

        self.text = text
        try:
            self.parser = parse.compile(without_ending(text))
            self.parser.parse("")  # Only now is its expression compiled.
            self.fields: list[str] = re.findall(r"(?<!\{)\{([^\W\d_][\w-]*)[:}]", text)
        except (ValueError, KeyError, NotImplementedError, re.error):
            self.fields = []
        self.fields = list(dict.fromkeys(self.fields))
        if not self.fields or len(self.fields) != len(self.parser.named_fields):
            raise InputError(
                Argument("names", text),
                " is no pattern. Put a name in braces for each part of the sample names, as in ",
                Argument("names", "{oil}_{sample}_{replicate}"),
                ".",
            )

    def parts(self, name: str) -> list[str] | None:
        """Return the text of each field, or None if the name does not fit."""
        stem = without_ending(name)
        found = self.parser.parse(stem) or (self.parser.parse(name) if stem != name else None)
        return found and [str(found.named[field]).strip() for field in self.fields]

    def recognise(self, cells: list[str]) -> Mask:
        fits = {cell: self.parts(cell) is not None for cell in set(cells)}
        return np.array([fits[cell] for cell in cells])

    def describe(self, table: Table, columns: list[int]) -> tuple[Table, Message | None]:
        """Add the parts of the names in the best of `columns`, and say which do not fit."""

        def fitting(column: int) -> tuple[bool, int]:
            cells = table.text(column)[:_SAMPLED]
            count = len({cell for cell in cells if self.parts(cell)})
            return count > 0 and bool(np.isinf(table.numbers[:, column]).any()), count

        column = max(columns, key=fitting, default=None)
        if column is None or not (np.isinf(table.numbers[:, column]).any() or fitting(column)[1]):
            raise InputError(
                f"{table.source} has no sample names for ",
                Argument("names"),
                " to split. If it has, say where with ",
                Argument("id"),
                " or ",
                Argument("samples_in"),
                ".",
            )
        cells = table.text(column)
        split = list(map(self.parts, cells))
        odd = [quoted(cell) for cell, parts in zip(cells, split, strict=True) if parts is None]
        problem = Message(
            f"{table.source}: ",
            Argument("names", self.text),
            f" does not fit {counted(len(odd), 'sample name')}: {listed(odd)}.",
        )
        if len(odd) == len(cells):
            raise InputError(problem, " Correct the pattern.")
        added = [
            (field, [parts[k] if parts else "" for parts in split])
            for k, field in enumerate(self.fields)
        ]
        table = replace(table.beside(added, table.source), sample_names=column)
        return table, problem if odd else None
