"""Every source of samples (table, workspace, folder, with names and metadata) as one `Table`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, tee
from os import PathLike
from pathlib import Path

import numpy as np

from chemclass.axis import spectral
from chemclass.errors import Argument, InputError, Message
from chemclass.io.cells import Grid
from chemclass.io.dataset import Dataset
from chemclass.io.instruments import is_instrument_file
from chemclass.io.layout import Clues, find_table, read_grids, refuse_mere_labels
from chemclass.io.metadata import Metadata, read_metadata
from chemclass.io.naming import Pattern, name_columns
from chemclass.io.spectra import Progress, grid_spectrum, read_spectra, spectra_table
from chemclass.io.table import Name, Names, Table, as_names, name_key

FilePath = str | PathLike[str]
Paths = FilePath | Sequence[FilePath]


def as_paths(paths: Paths | None) -> list[Path]:
    """Turn one path, several or None into a list."""
    if isinstance(paths, str | PathLike):
        return [Path(paths)]
    return [] if paths is None else list(map(Path, paths))


@dataclass(frozen=True)
class Request:
    """The arguments of `read_data`."""

    path: Paths
    y: Name | None = None
    x: Names | None = None
    groups: Name | None = None
    id: Name | None = None
    metadata: FilePath | int | None = None
    names: str | None = None
    sheet: Name | None = None
    ignore: Names | None = None
    exclude_class: Names | None = None
    unlabelled: str | None = None
    samples_in: str | None = None
    header: bool | None = None
    allow_missing: bool = False
    like: Dataset | None = None
    variables: Sequence[str] | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not self.paths:
            raise InputError(Argument("path"), " names no file.")
        if self.samples_in not in (None, "rows", "columns"):
            said = f" is 'rows' or 'columns', not {self.samples_in!r}."
            raise InputError(Argument("samples_in"), said)
        if not isinstance(self.like, Dataset | None):
            raise TypeError(f"like= takes the training Dataset, not {type(self.like).__name__}.")
        if self.like is not None and self.variables is not None:
            raise InputError(
                "Give ", Argument("like"), " or ", Argument("variables"), ", not both."
            )
        for role, name in self.roles.items():
            if not isinstance(name, str | int | np.integer | None):
                raise TypeError(f"{role}= takes the name or position of one column, not {name!r}.")
        if not isinstance(self.metadata, str | PathLike | int | None):
            kind = type(self.metadata).__name__
            raise TypeError(f"metadata= takes the name of a file or a sheet, not {kind}.")
        if not isinstance(self.names, str | None):
            raise TypeError(
                f"names= takes a pattern like '{{oil}}_{{sample}}', not {self.names!r}."
            )

    @property
    def are_spectra(self) -> bool:
        first, *more = self.paths
        return bool(more) or first.is_dir() or is_instrument_file(first)

    @cached_property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(as_paths(self.path)))

    @property
    def ungrouped(self) -> bool:
        return self.groups is not None and str(self.groups).lower() == "none"

    @property
    def roles(self) -> dict[str, Name | None]:
        """The columns that were named for a job."""
        return {"y": self.y, "id": self.id, "groups": None if self.ungrouped else self.groups}

    @cached_property
    def training(self) -> list[str] | None:
        """The training variables, if these are test samples or new ones."""
        return as_names(self.like.variables if self.like else self.variables) or None


@dataclass(frozen=True)
class Opened:
    """A table, with `x` and the roles in its own terms.

    `settled` tells that the user chose its variables. `undescribed` names the samples that the
    pattern or the metadata say nothing of.
    """

    table: Table
    x: Names | None
    roles: dict[str, Name | None]
    settled: bool
    undescribed: tuple[Message, ...] = ()


def open_source(request: Request) -> Opened:
    """Read the files, and add the columns that describe their samples."""
    pattern = None if request.names is None else Pattern(request.names)
    metadata = None
    if request.metadata is not None:
        metadata = read_metadata(str(request.metadata), request.paths[0], request.y)
    added = [*(pattern.fields if pattern else ()), *(metadata.table.names if metadata else ())]
    elsewhere = set(map(name_key, added))
    own = {
        role: None if name is None or name_key(name) in elsewhere else name
        for role, name in request.roles.items()
    }
    opened = _open(request, own, pattern, metadata)
    table, problems = opened.table, []

    def candidates() -> list[int]:
        named = [] if (name := opened.roles["id"]) is None else table.matches(name)
        if table.sample_names is not None:
            return list(dict.fromkeys([*named, table.sample_names, *table.descriptive]))
        return named or [j for j in name_columns(table.numbers) if j not in (table.matrix or ())]

    if pattern:
        table, problem = pattern.describe(table, candidates()[:1] if table.files else candidates())
        problems.append(problem)
    if metadata:
        fresh = not request.like or request.like.joined_by_position != metadata.table.source
        table, problem = metadata.describe(table, candidates(), request.id, by_position=fresh)
        problems.append(problem)
    roles = {r: request.roles[r] if name is None else name for r, name in opened.roles.items()}
    return replace(opened, table=table, roles=roles, undescribed=tuple(filter(None, problems)))


def _open(
    request: Request,
    roles: dict[str, Name | None],
    pattern: Pattern | None,
    metadata: Metadata | None,
) -> Opened:
    path, are_spectra = request.paths[0], request.are_spectra
    x, training = as_names(request.x) or None, request.training or []
    count = len(metadata.table.rows) if metadata else None
    if request.sheet is not None and (are_spectra or path.suffix.lower() == ".mat"):
        raise InputError(f"{path} is not an Excel file: leave out ", Argument("sheet"), ".")
    # Spectra are named by numbers, so a word can only be the title of the values in each file.
    words = (name for name in x or () if not re.match(r"\W*\d|.*\d\w*:", name))
    title = next((word for word in words if word not in training), "")
    if are_spectra:
        others = [metadata.path] if metadata else []
        table = read_spectra(request.paths, training, others, request.progress, title)
        return Opened(
            table, [name for name in x or () if name != title] or None, roles, settled=True
        )
    if path.suffix.lower() == ".mat":
        from chemclass.io.mattable import read_mat_table

        table, chosen, roles = read_mat_table(
            path, x, roles, request.samples_in, len(training) or None, count
        )
        return Opened(table, chosen, roles, bool(chosen or (x and table.matrix)))
    grids: Iterator[Grid] = read_grids(path, request.sheet)
    if metadata and metadata.path == path:
        grids = (grid for grid in grids if grid.sheet != metadata.table.sheet)
    if len(training) > 2 and request.y is None and (first := next(grids, None)):
        if (found := grid_spectrum(first, title)) and not _is_table(first, request):
            table = spectra_table(str(path), {path: found[0]}, path.absolute().parent, training)
            return Opened(table, None, roles, settled=True)
        grids = chain([first], grids)
    describer = pattern or metadata
    recognise = describer.recognise if describer else None
    clues = Clues(roles["y"], tuple(training), request.samples_in, request.header, recognise, count)
    grids, again = tee(grids)
    table = find_table(path, grids, clues)
    if roles["y"] is not None and not (request.sheet or x or training or metadata):
        refuse_mere_labels(table, roles["y"], again)
    return Opened(table, x, roles, settled=x is not None)


def _is_table(grid: Grid, request: Request) -> bool:
    """Tell samples in columns, beside names or under an empty corner, from a lone spectrum."""
    if spectral(request.training or ()):
        return len(grid.columns) == 2 and not grid.row(0)[0]
    return len(grid.columns) > 2 or request.samples_in is not None
