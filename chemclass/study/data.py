"""A study's data: which files and columns are read, for training and for the test."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from chemclass.errors import Argument, InputError, Message
from chemclass.io.dataset import Dataset
from chemclass.io.read import read_data
from chemclass.io.table import Name, Names, is_numeric

# The fields that stand in for keywords of `read_data` when the test set is read.
_TESTED = {"path": "test", "x": "x_test", "y": "y_test", "sheet": "sheet_test"}


class UnlabelledTestError(InputError):
    """The test set lacks classes: its samples may be meant for prediction."""


class Data(NamedTuple):
    """What was read, for any number of models. `setup` is the Python that reads it again."""

    train: Dataset
    test: Dataset | None
    title: str
    notes: list[str]
    setup: str


@dataclass(frozen=True)
class Source:
    """Where a study's data come from."""

    def read(self) -> Data:
        raise NotImplementedError


@dataclass(frozen=True)
class Files(Source):
    """The keywords of `read_data`, then those that differ for the test set."""

    path: str
    y: Name | None = None
    x: Names | None = None
    id: Name | None = None
    groups: Name | None = None
    ignore: Names | None = None
    exclude_class: Names | None = None
    sheet: Name | None = None
    samples_in: str | None = None
    header: bool | None = None
    allow_missing: bool = False
    test: str | None = None
    x_test: Names | None = None
    y_test: Name | None = None
    sheet_test: Name | None = None

    def read(self) -> Data:
        within = not (self.test or self.sheet_test)
        if within and (self.x_test is None) != (self.y_test is None):
            x, y = Argument("x_test"), Argument("y_test")
            raise InputError("For a test set within the same file, give both ", x, " and ", y, ".")
        options = {k: v for k, v in asdict(self).items() if k not in _TESTED.values()}
        options["allow_missing"] = self.allow_missing or None
        train, test = read_data(**options), None
        notes = [train.summary, *train.notes]
        lines = [f"train = cc.read_data({_keywords(options)})"]
        lines += ["X, y, groups = train.table, train.y, train.groups"]
        if self.x_test or not within:
            options |= self._test_options(train) | (
                {"id": None, "groups": "none"} if within else {}
            )
            test = _read_test(options, train)
            notes += [Message("Test set: ", test.summary), *test.notes]
            lines += [f"test = cc.read_data({_keywords(options)}, like=train)"]
            lines += ["X_test, y_test, groups_test = test.table, test.y, test.groups"]
        return Data(train, test, Path(self.path).name, notes, "\n".join(lines))

    def _test_options(self, train: Dataset) -> dict[str, Any]:
        path, y = self.test or self.path, self.y
        if is_numeric(str(y)) and train.layout and train.layout.y is not None:
            y = train.layout.names[train.layout.y] or y  # Here the column may stand elsewhere.
        # Each file has its own layout; only .mat files need their X named again.
        x = self.x if Path(path).suffix.lower() == ".mat" else None
        names = {"x": self.x_test or x, "y": self.y_test or y, "sheet": self.sheet_test}
        return names | {"path": path, "header": None}


def _read_test(options: dict[str, Any], train: Dataset) -> Dataset:
    try:
        return read_data(**options, like=train)
    except InputError as error:
        said = error.said.renamed(_TESTED)
        unlabelled = any(
            a.name == "y_test" or a[:2] == ("exclude_class", "") for a in said.arguments
        )
        raise (UnlabelledTestError if unlabelled else InputError)(said) from None


def _keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items() if value is not None)
