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
from chemclass.io.roles import SUMMARY
from chemclass.io.table import Table
from chemclass.io.wording import counted, listed, quoted

Mask = NDArray[np.bool_]
#: Tells which cells of a row or column, whose first may be its title, are names of samples.
Recogniser = Callable[[list[str]], Mask]

TEXT_ENDINGS = (".txt", ".csv", ".tsv", ".dat", ".dpt", ".asc", ".prn", ".xy", ".tab", ".esp")
_ENDINGS = (
    rf"(?:{'|'.join(map(re.escape, TEXT_ENDINGS))}"
    r"|\.(?:j?dx|spc|spa|sp|wdf|asd|xlsx?|mat|mzx?ml|cdf|raw|wiff|d))+"
)
_ENDING = re.compile(rf"{_ENDINGS}$", re.I)
#: A file's name among other words, as in "Area: t05.raw (F1)".
FILE_WITHIN = re.compile(
    rf"(?P<before>(?:.*: ?)??)(?P<stem>[^:]+?)(?P<after>{_ENDINGS}[ :].*)", re.I
)
# The titles of columns that describe the peaks or wavelengths of a table with samples in columns.
_FEATURE = (
    r"m[/_.]?z|rt|ri|retention|mass|mw|charge|ccs|npeaks|pcgroup|isotopes?|adducts?|formula|score"
    r"|id|name|feature|wave|wavelength|wavenumber|shift|ppm|nm|max"
)
_QUALIFIER = (
    r"row|min|med|mean|average|apex|time|index|to|calc|neutral|exact|alignment|number|length|area"
    r"|s|sec|da|raman|chemical|compound|metabolite|peak|sample|file"
)
_DESCRIBES = re.compile(
    rf"(?=.*(?<![a-z])(?:{_FEATURE})(?:min|max|med)?(?![a-z]))"
    rf"(?:(?:{_FEATURE}|{_QUALIFIER})[\W_]*){{1,6}}",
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


def refuse_several_measures(source: str, names: list[str]) -> None:
    """Stop if each file has several columns, such as the areas and the heights of its peaks."""
    files = [file for name in names if "." in name and (file := FILE_WITHIN.fullmatch(name))]
    kinds = {re.sub(r"\d+", "{}", f"{f['before']}{{sample}}{f['after']}"): f[0] for f in files}
    if len(kinds) > 1 and len({file["stem"] for file in files}) < len(files):
        likely = max(kinds, key=lambda kind: "area" in kind.lower())
        raise InputError(
            f"{source} has several measures of each sample, as in "
            f"{listed(map(quoted, kinds.values()))}. Choose one, as with ",
            Argument("names", likely),
            ".",
        )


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
            rank, _, place, cells, hits = max(lines, key=lambda line: line[:3])
            header = header_row(view)
            found.append(((header is not None, *rank), view, header, -place, cells, hits))
    if not found:
        return None
    if len(found) > 1 and found[0][0] == found[1][0]:
        raise InputError(
            f"{views[0].source}: both its rows and its columns could be the samples, by their "
            "names. Give ",
            Argument("samples_in"),
            ".",
        )
    _, view, header, line, cells, hits = max(found, key=lambda item: item[0])
    samples = hits | _alike(cells, hits)
    first, last = np.flatnonzero(samples)[[0, -1]].tolist()
    if not view.transposed:
        return Samples(view, first, header, [])
    # Another measure of a file that was chosen is no sample.
    stems = [file and file["stem"] for file in map(FILE_WITHIN.fullmatch, cells)]
    chosen = {stems[i] for i in np.flatnonzero(hits)} - {None}
    kept = [i for i in range(first, last + 1) if hits[i] or stems[i] not in chosen]
    if header is None:
        # Programs describe the variables before the samples, and sum the samples up after them.
        others = range(first) or range(last + 1, len(cells))
        header = max(others, key=lambda i: len(set(view.row(i)[line:]) - {""}), default=None)
    return _only(view, line, header, kept, "name no known sample")


def _only(view: Grid, line: int, header: int | None, kept: list[int], why: str) -> Samples:
    """Keep the samples of a file that has them in columns, and the column of variable names."""
    cells = view.column(line)
    # Rows above the names in `line`, such as the run order, are no variables if nothing names them.
    if header is not None and not any(view.row(header)[:line]):
        view = view.flipped().part(slice(line, None)).flipped()
    others = sorted(set(range(len(cells))).difference(kept, [header]))
    spare = [quoted(cells[i]) if cells[i] else view.rows[i] + 1 for i in others]
    note = f"{view.source}: left out the columns {listed(spare)}, which {why}."
    top = [] if header is None else [header]
    return Samples(view.part(np.array([*top, *kept])), len(top), 0, [note] if spare else [])


def peak_table_samples(view: Grid, header: int) -> Samples | None:
    """Tell samples that nothing lists from the columns beside them, if those are like m/z."""
    if not view.transposed:
        return None
    lines = [view.column(j) for j in range(min(_EDGE, len(view.columns)))]
    marks = [[_DESCRIBES.fullmatch(cell) is not None for cell in line] for line in lines]
    line = int(np.argmax(np.sum(marks, axis=1)))
    cells, titled = lines[line], np.array(marks[line])
    titled[header] = False
    if not titled.any() or np.isfinite(view.numbers[header, line]):
        return None
    refuse_several_measures(view.source, cells)
    titled |= [
        any(map(SUMMARY.fullmatch, titles)) for titles in zip(*lines[: line + 1], strict=True)
    ]
    values = view.numbers[:, line + 1 :]
    values = np.where(np.isfinite(values), values, np.nan)
    could = ~titled & ~np.isnan(values).all(axis=1)
    could[header] = False
    fractions = could & (values % 1 > 0).any(axis=1)
    # Among areas with decimals, whole numbers count something, but a blank may be all zeros.
    if 2 * fractions.sum() > could.sum():
        could &= fractions | _alike(cells, fractions) | ~(values > 0).any(axis=1)
    kept = np.flatnonzero(could)
    if not kept.size or np.ptp(kept) >= kept.size:
        raise InputError(
            f"{view.source} has columns that describe the variables, such as "
            f"{quoted(cells[titled.argmax()])}. Say which are the samples: list them in ",
            Argument("metadata"),
            ", or give their pattern, as in ",
            Argument("names", "S{number}"),
            ".",
        )
    return _only(view, line, header, kept.tolist(), "describe the variables")


def _alike(cells: list[str], hits: Mask) -> Mask:
    """Find the cells that are built like a sample's name, or that end as all of those do."""
    shapes = re.sub(r"\d+", "0", "\0".join(cells)).split("\0")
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
        """Tell which cells fit, but for titles such as sample_id or rt_med."""
        fits = {c: bool(self.parts(c)) and not _DESCRIBES.fullmatch(c) for c in set(cells)}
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
