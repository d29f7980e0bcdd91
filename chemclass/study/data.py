"""A study's data: which files and columns are read, for training and for the test."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chemclass.errors import Argument, InputError, Message
from chemclass.io.dataset import Dataset
from chemclass.io.matching import default_names
from chemclass.io.read import read_samples
from chemclass.io.sources import Paths, Request, as_paths
from chemclass.io.spectra import Progress, files_in
from chemclass.io.table import Name, Names, is_numeric
from chemclass.models.protocol import as_model

# The fields that stand in for keywords of `read_data` when the test set is read.
_TESTED = {"path": "test"} | {name: f"{name}_test" for name in ("x", "y", "sheet", "metadata")}


class UnlabelledTestError(InputError):
    """The test set lacks classes: its samples may be meant for prediction."""


class Data(NamedTuple):
    """What was read, for any number of models. `setup` is the Python that reads it again."""

    train: Dataset
    test: Dataset | None
    title: str
    notes: list[str]
    setup: str

    def cut(self, train: ArrayLike, test: ArrayLike | None = None, note: str = "") -> "Data":
        """Keep some of the training samples for training, and make others the test set.

        Both are given by their positions from 0, or as masks. Without `test`, the test set stays
        as it is. `note` says why, beside the results.
        """
        everything = np.arange(len(self.train.X))
        kept = np.unique(everything[np.asarray(train)]) if np.size(train) else everything[:0]
        if not kept.size:
            raise InputError("No samples are left for training. Leave out fewer.")
        names = ["y"] if self.train.y is not None else []
        names += ["groups"] if self.train.groups is not None else []

        def taking(rows: str, ending: str) -> str:
            sources = [f"X.iloc[{rows}]", *(f"{name}[{rows}]" for name in names)]
            return f"{', '.join(name + ending for name in ['X', *names])} = {', '.join(sources)}"

        lines = [self.setup, f"left_out = {np.delete(everything, kept).tolist()}"]
        lines += ["kept = sorted(set(range(len(X))).difference(left_out))"]
        tested = self.test
        if test is not None:
            held = np.unique(everything[np.asarray(test)]) if np.size(test) else everything[:0]
            if not held.size or np.isin(held, kept).any():
                raise InputError("The test set must hold samples, and none that training keeps.")
            is_rest = len(held) + len(kept) == len(everything)
            lines += [] if is_rest else [f"tested = {held.tolist()}"]
            lines += [taking("left_out" if is_rest else "tested", "_test")]
            tested = self.train.take(held)
        setup = "\n".join([*lines, taking("kept", "")])
        notes = [*self.notes, note] if note else self.notes
        return self._replace(train=self.train.take(kept), test=tested, notes=notes, setup=setup)


@dataclass(frozen=True)
class Source:
    """Where a study's data come from."""

    def read(self) -> Data:
        raise NotImplementedError


@dataclass(frozen=True)
class Files(Source):
    """The keywords of `read_data`, then those that differ for the test set."""

    path: str | tuple[str, ...]
    y: Name | None = None
    x: Names | None = None
    metadata: str | None = None
    names: str | None = None
    id: Name | None = None
    groups: Name | None = None
    ignore: Names | None = None
    exclude_class: Names | None = None
    unlabelled: str | None = None
    sheet: Name | None = None
    samples_in: str | None = None
    header: bool | None = None
    allow_missing: bool = False
    test: str | tuple[str, ...] | None = None
    x_test: Names | None = None
    y_test: Name | None = None
    sheet_test: Name | None = None
    metadata_test: str | None = None

    @property
    def inputs(self) -> list[str]:
        """The files that are read, which no output may replace."""
        return input_files(self.path, self.test, self.metadata, self.metadata_test)

    def read(self, progress: Progress | None = None) -> Data:
        """Read the files. `progress` is told how many of a folder's are done, and of how many."""
        within = not (self.test or self.sheet_test)
        if within and (self.x_test is None) != (self.y_test is None):
            x, y = Argument("x_test"), Argument("y_test")
            raise InputError("For a test set within the same file, give both ", x, " and ", y, ".")
        own = (field.name for field in fields(self) if field.name not in _TESTED.values())
        options = {name: getattr(self, name) for name in own}
        options["allow_missing"] = self.allow_missing or None
        train, test = read_samples(Request(**options, progress=progress)), None
        notes = [train.summary, *train.notes]
        lines = [f"train = cc.read_data({_keywords(options)})"]
        lines += ["X, y, groups = train.table, train.y, train.groups"]
        if self.x_test or not within:
            options |= self._test_options(train) | (
                {"id": None, "groups": "none"} if within else {}
            )
            test = _read_test(Request(**options, like=train, progress=progress))
            notes += [Message("Test set: ", test.summary), *test.notes]
            lines += [f"test = cc.read_data({_keywords(options)}, like=train)"]
            lines += ["X_test, y_test, groups_test = test.table, test.y, test.groups"]
            if (
                train.y is not None
                and test.y is not None
                and train.y.dtype.kind != test.y.dtype.kind
            ):
                # Strangers with a name, beside classes with numbers.
                train = replace(train, y=train.y.astype(str))
                lines += ["y = y.astype(str)"]
        first, *others = (path.absolute() for path in as_paths(self.path))
        title = (first.parent if others else first).name
        return Data(train, test, title, notes, "\n".join(lines))

    def _test_options(self, train: Dataset) -> dict[str, Any]:
        path, y = self.test or self.path, self.y
        if is_numeric(str(y)) and train.layout and train.layout.y is not None:
            y = train.layout.names[train.layout.y] or y  # Here the column may stand elsewhere.
        # Each file has its own layout; only .mat files and spectra need their X named again.
        first, *more = as_paths(self.path)
        again = as_paths(path)[0].suffix.lower() == ".mat" or first.is_dir() or more
        x = self.x if again else None
        names = {"x": self.x_test or x, "y": self.y_test or y, "sheet": self.sheet_test}
        metadata = self.metadata_test or self.metadata
        names["metadata"] = None if str(metadata).lower() == "none" else metadata
        return names | {"path": path, "header": None}


def input_files(*sources: Paths | None) -> list[str]:
    """List the files that some files and folders stand for."""
    paths = (path for source in sources for path in as_paths(source))
    return [str(file) for path in paths for file in (files_in(path) if path.is_dir() else [path])]


def read_new_samples(model: Any, path: Paths, **options: Any) -> Dataset:
    """Read samples for a fitted model, pipeline or search, with the keywords of `read_data`."""
    whole = as_model(model)
    variables: Sequence[str] = whole.variables_ or default_names(whole.n_features_in_)
    gaps = whole.__sklearn_tags__().input_tags.allow_nan
    return read_samples(Request(path, variables=variables, allow_missing=gaps, **options))


def _read_test(request: Request) -> Dataset:
    try:
        test = read_samples(request)
    except InputError as error:
        said = error.said.renamed(_TESTED)
        unlabelled = any(
            a.name == "y_test" or a[:2] == ("exclude_class", "") for a in said.arguments
        )
        raise (UnlabelledTestError if unlabelled else InputError)(said) from None
    if test.y is None and request.like and request.like.y is not None:
        raise UnlabelledTestError(f"{test.summary}, but no classes. Give ", Argument("y_test"), ".")
    return test


def _keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items() if value is not None)
