"""Folders and lists of files, each of which holds a spectrum, as one table."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import position_names, spectral
from chemclass.errors import Argument, InputError, Message
from chemclass.io.cells import MAX_CELLS, TEXT, Grid, number_text
from chemclass.io.instruments import Spectra, is_instrument_file, read_instrument_file
from chemclass.io.layout import EXCEL_ENDINGS, read_grids
from chemclass.io.naming import TEXT_ENDINGS
from chemclass.io.regrid import extent, plan, uncovered
from chemclass.io.table import Table, name_key
from chemclass.io.text import Lines
from chemclass.io.wording import counted, listed, quoted

Progress = Callable[[int, int], object]

_FEWEST_POINTS = 3
# A file that covers less of the others' axis than this is cut short, or does not belong.
_LEAST_OVERLAP = 0.95
_SECONDS_BEFORE_BAR = 0.5
_AXIS_UNITS = {"nm": r"nm|nanomet(?:er|re)s?", "1/cm": r"1/cm|cm\^?-1"}
_QUANTITIES = {
    "absorbance": r"a|abs|absorbance",
    "transmittance": r"% ?t|t ?%|%? ?transmi(?:ttance|ssion)",
    "reflectance": r"% ?r|r ?%|%? ?reflectance",
}


class NoSpectrumError(InputError):
    """A file holds something other than one spectrum, perhaps a table."""


def _units(header: Sequence[str]) -> tuple[str, str]:
    """Name the axis's unit and the quantity, from the lines XUNITS and YUNITS or the titles."""
    lines = [line for line in header if re.match(r"\W*[xy] ?units", line, re.I)] or header[-1:]
    words = [word.strip() for line in lines for word in re.split(r'[\t,;|=:()\[\]"\x01]', line)]

    def named(kinds: dict[str, str]) -> str:
        found = [k for k in kinds if any(re.fullmatch(kinds[k], word, re.I) for word in words)]
        return found[0] if len(found) == 1 else ""

    return named(_AXIS_UNITS), named(_QUANTITIES)


def _numeric_columns(grid: Grid) -> tuple[list[int], list[list[str]]]:
    """Give the columns of numbers, without an index, and their cells in each row above them."""
    finite = np.isfinite(grid.numbers)
    counts = finite.sum(axis=0)
    columns: list[int] = np.flatnonzero(2 * counts > counts.max()).tolist()
    if len(columns) < 3:
        return columns, []
    top = int(finite[:, columns].all(axis=1).argmax())
    head = [grid.row(i) for i in range(max(top - 2, 0), top)]
    first = grid.numbers[top:, columns[0]]
    counted_off = any(np.array_equal(first, np.arange(len(first)) + k) for k in (0, 1))
    if counted_off and head and not head[-1][columns[0]]:
        del columns[0]
    return columns, [[row[j] for j in columns] for row in head]


def grid_spectrum(grid: Grid, title: str = "") -> tuple[Spectra, NDArray[np.intp]] | None:
    """Find two columns, an axis and its values, under any header. Also give their rows.

    Among more columns, the first is the axis, and the values are those under `title`.
    """
    finite = np.isfinite(grid.numbers)
    columns, head = _numeric_columns(grid)
    if title and len(columns) > 2:
        titles = (pair for row in head for pair in zip(columns[1:], row[1:], strict=True))
        columns[1:] = {j for j, cell in titles if name_key(title) in _title_keys(cell)}
    if len(columns) != 2:
        return None
    edges = np.flatnonzero(np.diff(finite[:, columns[0]], prepend=False, append=False))
    start, stop = max(edges.reshape(-1, 2), key=np.ptp)
    # A header may end with a lone number, such as the count of points.
    steps = np.diff(grid.numbers[start:stop, columns[0]][:3])
    if not finite[start, columns[1]] and not np.allclose(steps[:1], steps[-1:], rtol=0.5, atol=0):
        start += 1
    axis, values = grid.numbers[start:stop, columns].T
    steps = np.diff(axis)
    if len(axis) < _FEWEST_POINTS or not ((steps > 0).all() or (steps < 0).all()):
        return None
    # More pairs of numbers, beyond a line of text, mean that the run is not the whole spectrum.
    if finite[:, columns].all(axis=1).sum() > 1.02 * len(axis) + 2:
        return None
    above = [grid.row(i) for i in range(start)]
    above[-1:] = [[row[j] for j in columns] for row in above[-1:]]
    units = _units(list(map("\t".join, above)))
    unread = start + np.flatnonzero(np.isinf(values))
    text = grid.row(int(unread[0]))[columns[1]] if len(unread) else ""
    return Spectra(axis, values[np.newaxis], *units, text), grid.rows[start:stop]


def _title_keys(title: str) -> tuple[str, str]:
    return name_key(title), name_key(re.sub(r"[(\[].*", "", title))


class _TextReader:
    """Reads text files, and faster those that are laid out like the last one."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.repeat: Callable[[Path], Spectra | None] = lambda path: None

    def read(self, path: Path) -> Spectra | None:
        """Return the file's spectrum, or None if it is prose."""
        if spectra := self.repeat(path):
            return spectra
        grid = next(read_grids(path, None), None)
        if grid is None:
            raise InputError(f"{path} is empty.")
        _, head = _numeric_columns(grid)
        if found := grid_spectrum(grid, self.title):
            if isinstance(grid.texts, Lines) and not head:
                self.repeat = _repeater(grid.texts, *found)
            return found[0]
        if len(grid.rows) == 2 and (found := grid_spectrum(grid.flipped())):
            return found[0]
        if re.match(r"read_?me|licen[cs]e|notes?$", path.stem, re.I):
            return None
        titles = next((row[1:] for row in head if all(row)), [])
        choice = Message(
            "If it has several, name the column of values with ",
            Argument("x"),
            f": {listed(map(quoted, titles))}. ",
        )
        raise NoSpectrumError(
            f"{path} does not hold one spectrum: two columns, a rising or falling axis and its "
            "values. ",
            choice if titles else "",
            "Move it out of the folder or, if it describes the samples, give it as ",
            Argument("metadata"),
            ".",
        )


def _repeater(
    first: Lines, spectra: Spectra, rows: NDArray[np.intp]
) -> Callable[[Path], Spectra | None]:
    """Make a reader for files with the same axis, and as many lines before and after it."""
    head, tail = int(rows[0]), len(first.lines) - int(rows[-1]) - 1

    def read(path: Path) -> Spectra | None:
        # Numbers are the same bytes in every encoding but UTF-16, which then does not parse.
        *header, rest = path.read_bytes().decode("latin-1").split("\n", head)
        body, *footer = rest.rsplit("\n", tail)
        if any(re.match(r"\s*[-+.]?\d", line) for line in header[-1:] + footer[:1]):
            return None
        # As one long line, the numbers parse faster.
        for mark in (first.separator, "\r", "\n"):
            body = body.replace(mark, " ")
        with suppress(ValueError):
            pairs = np.loadtxt([first.marks.plain(body.strip() or "?")], comments=None, ndmin=1)
            if len(pairs) == 2 * len(rows) and np.array_equal(pairs[::2], spectra.axis):
                units = _units([line for line in header if line.strip()])
                return Spectra(spectra.axis, pairs[np.newaxis, 1::2].copy(), *units)
        return None

    return read


def _natural(path: Path) -> tuple[str, str]:
    """Sort s2 before s10, and alike on every system."""
    text = str(path).replace(os.sep, "\0")
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text


def files_in(folder: Path) -> list[Path]:
    """List the files in a folder and below it, but for those that systems and programs hide."""

    def shown(name: str) -> bool:
        hidden = name.startswith((".", "~$", "__MACOSX"))
        return not hidden and name.lower() not in ("thumbs.db", "desktop.ini")

    def fail(error: OSError) -> None:
        raise error

    files, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [f for f in folders if shown(f) and str(Path(parent, f).resolve()) not in seen]
        files += [Path(parent, name) for name in names if shown(name)]
    return sorted(files, key=_natural)


def read_spectra(
    paths: Sequence[Path],
    variables: Sequence[str],
    others: Collection[Path],
    progress: Progress | None,
    title: str = "",
) -> Table:
    """Read files and folders, but not the files `others`.

    `variables` are those of training, and `title` that of the values in text files with several.
    """
    from tqdm import tqdm

    files: list[Path] = []
    skipped: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        for file in files_in(path):
            if not any(file.name == other.name and file.samefile(other) for other in others):
                wanted = file.suffix.lower() in TEXT_ENDINGS or is_instrument_file(file)
                (files if wanted else skipped).append(file)
    if not files:  # Beside other spectra, a workbook is more likely a list of the samples.
        files = [file for file in skipped if file.suffix.lower() in EXCEL_ENDINGS]
        skipped = [file for file in skipped if file.suffix.lower() not in EXCEL_ENDINGS]
    reader, cells = _TextReader(title), 0
    found: dict[Path, Spectra] = {}
    hidden = True if progress else None  # None shows the bar only on a terminal.
    bar = tqdm(
        files, "Reading", leave=False, unit="file", disable=hidden, delay=_SECONDS_BEFORE_BAR
    )
    with bar:
        for done, file in enumerate(bar, 1):
            spectra = read_instrument_file(file) if is_instrument_file(file) else reader.read(file)
            if spectra is None:
                skipped.append(file)
            else:
                found[file], cells = spectra, cells + spectra.values.size
            if cells > MAX_CELLS:
                raise InputError(f"{paths[0]} has more than {MAX_CELLS:,} values. Read a part.")
            if progress:
                progress(done, len(files))
    source = str(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    if not found:
        raise InputError(
            f"{source} holds no spectra: no instrument files, and none that end in "
            f"{listed(TEXT_ENDINGS)}."
        )
    table = spectra_table(source, found, _root(paths), variables)
    if not skipped:
        return table
    names = listed(file.name for file in skipped)
    return table.noting(f"{source}: skipped {counted(len(skipped), 'other file')}: {names}.")


def _root(paths: Sequence[Path]) -> Path | None:
    """Give the folder from which subfolders are named, unless the paths lie on several drives."""
    folders = {path.absolute() if path.is_dir() else path.absolute().parent for path in paths}
    with suppress(ValueError):
        return Path(os.path.commonpath(list(folders)))
    return None


def spectra_table(
    source: str, found: dict[Path, Spectra], root: Path | None, variables: Sequence[str]
) -> Table:
    """Put spectra on one axis, beside the name, folder and path of each one's file."""
    for field, what in (("axis_quantity", "has its axis in"), ("quantity", "holds")):
        kinds = {getattr(spectra, field): file for file, spectra in found.items()}
        kinds.pop("", None)
        if len(kinds) > 1:
            said = ", but ".join(f"{file} {what} {kind}" for kind, file in kinds.items())
            raise InputError(f"{said}. Export all spectra alike.")
    axis, numbers, notes = _on_one_axis(source, found, variables)
    files = [file for file, spectra in found.items() for _ in spectra.values]
    start = len(root.parts) if root else 0
    places = [file.absolute().parts[start:] for file in files]

    def text(column: int) -> list[str]:
        cells = zip(files, numbers[:, column].tolist(), strict=True)
        return [(value == TEXT and found[file].text) or number_text(value) for file, value in cells]

    table = Table(
        source=source,
        names=position_names(axis),
        named=True,
        numbers=numbers,
        text=text,
        rows=range(1, len(files) + 1),
        positions=range(1, len(axis) + 1),
        notes=notes,
        matrix=range(len(axis)),
        sample_names=len(axis),
        files=list(map(str, files)),
    )
    names = [file.stem for file in files]
    if len(found) == 1 < len(files):  # Otherwise the spectra of one file are its replicates.
        names = [f"{name} #{number}" for number, name in enumerate(names, 1)]
    columns = [("name", names), ("file", list(map("/".join, places)))]
    for title, levels in (("folder", slice(1)), ("subfolder", slice(1, None))):
        if any(cells := ["/".join(place[:-1][levels]) for place in places]):
            columns.append((title, cells))
    return table.beside(columns, source)


def _on_one_axis(
    source: str, found: dict[Path, Spectra], variables: Sequence[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64], tuple[str, ...]]:
    keys = {file: spectra.axis.tobytes() for file, spectra in found.items()}
    examples = {key: file for file, key in reversed(keys.items())}
    usual = examples[Counter(keys.values()).most_common(1)[0][0]]
    axis = found[usual].axis
    if len(examples) == 1:
        return axis, np.vstack([spectra.values for spectra in found.values()]), ()
    training = spectral(variables)
    axis = training.positions if training else axis
    plans, shared = {}, np.ones(len(axis), dtype=bool)
    for key, file in examples.items():
        own = found[file].axis
        plans[key], covered = plan(own, axis)
        if training and not covered.all():
            raise uncovered(str(file), own, axis[~covered])
        if covered.mean() < _LEAST_OVERLAP:
            raise InputError(
                f"{file} has another axis ({extent(own)}) than {usual} ({extent(axis)}). "
                "If it is cut short or does not belong here, move it out of the folder."
            )
        shared &= covered
    numbers = np.vstack([plans[keys[file]].apply(s.values)[:, shared] for file, s in found.items()])
    notes = []
    if moved := [file.name for file, key in keys.items() if plans[key].weights.any()]:
        notes.append(
            f"{source}: {counted(len(moved), 'file')} ({listed(moved)}) had another axis, and "
            f"went by interpolation onto that of {'training' if training else usual.name}."
        )
    elif shared.all():
        notes.append(f"{source}: the axes of its files differ only in rounding, order or range.")
    if not shared.all():
        notes.append(f"{source}: kept the range that all files cover ({extent(axis[shared])}).")
    return axis[shared], numbers, tuple(notes)
