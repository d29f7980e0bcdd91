"""Finding the toolbox's structs in a workspace, and the data that they may have come from."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from os import PathLike
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np

from chemclass.toolbox.arguments import Classes
from chemclass.toolbox.da import chi_square_quantiles
from chemclass.toolbox.files import load
from chemclass.toolbox.measures import calc_class_string
from chemclass.toolbox.stored import model_type, settings_of, stored_labels
from chemclass.toolbox.structs import Struct


class Found(NamedTuple):
    """A toolbox struct; `owner` is the model in which the toolbox's interface has put it."""

    path: str
    struct: Struct
    kind: str
    owner: "Found | None" = None


class Named(NamedTuple):
    path: str
    value: Any


_ABSENT = Named("", None)


def kind_of(value: Any) -> str | None:
    """Tell which of the toolbox's results a value is, if any."""
    if not isinstance(value, Struct):
        return None
    fields = value.keys()
    if fields & {"class_calc", "exp_var"} and ("type" in fields or settings_of(value)):
        return "model"
    if fields == {"er", "ner", "not_ass"}:
        return "selection"
    if "cv_type" in settings_of(value):
        return "cv" if "class_param" in fields else "selection" if "er" in fields else None
    # A user's own struct may hold assignments too, beside the toolbox's structs.
    inner = {name for name in fields if isinstance(value[name], Struct)}
    if "class_pred" in fields and inner <= {"modelpca"}:
        return "pred"
    return "class_param" if "conf_mat" in value else None


def normality_struct(table: Any) -> Struct:
    """Name the columns of `damultinormality`'s matrix. The order of equal distances is free."""
    rows, distances, quantiles = table.T
    return Struct(by_row=distances[rows.argsort()], sorted=distances, quantile=quantiles)


def _is_normality_table(value: Any) -> bool:
    """Recognise row numbers in the first column, and χ² quantiles in most of the third."""
    if not isinstance(value, np.ndarray) or value.shape[1:] != (3,) or value.dtype.kind != "f":
        return False
    n = len(value)
    if n < 3 or not np.array_equal(np.sort(value[:, 0]), np.arange(1, n + 1)):
        return False
    # The median of χ² is about 2/3 below its degrees of freedom.
    quantiles = chi_square_quantiles(n, np.round(np.median(value[:, 2]) + 2 / 3))
    return bool(np.isclose(quantiles, value[:, 2]).mean() > 0.5)


def own_classes(model: Struct) -> Any:
    """Give the class vector that a model was fitted to, as text if it was text; or None."""
    settings, names = settings_of(model), stored_labels(model)
    if np.size(settings.get("class_string", ())):
        return settings.class_string
    if "class" not in settings:
        return np.argmax(settings.y, axis=1) + 1 if np.ndim(settings.get("y", ())) == 2 else None
    # Names may also have been attached after a fit to numbers, which leaves no text among results.
    if len(names) and "class_calc_string" in model:
        with suppress(ValueError):
            text = calc_class_string(settings["class"], names)
            if np.array_equal(calc_class_string(text)[0], settings["class"]):
                return text
    return settings["class"]


@dataclass
class Workspace:
    """A workspace taken apart. `x`, `y` and `assign` are the user's word on what structs omit."""

    assign: str | None = None
    x: Named | None = None
    y: Named | None = None
    structs: list[Found] = field(default_factory=list)
    arrays: list[Named] = field(default_factory=list)

    def gather(self, path: str, value: Any) -> None:
        """Note every toolbox struct and every array in a variable, however deep."""
        if kind := kind_of(value):
            self.structs.append(found := Found(path, value, kind))
            self.structs += [
                Found(f"{path}.{name}", item, inner, found)
                for name, item in value.items()
                if kind == "model" and (inner := kind_of(item)) in ("cv", "selection", "pred")
            ]
        elif isinstance(value, Struct):
            for name, item in value.items():
                self.gather(f"{path}.{name}", item)
        elif hasattr(value, "select_dtypes"):
            self.gather(path, value.select_dtypes("number").to_numpy())
            for name, column in value.items():
                self.gather(f"{path}.{name}", column.to_numpy())
        elif _is_normality_table(value):
            self.structs.append(Found(path, normality_struct(value), "normality"))
        elif isinstance(value, float):
            self.arrays.append(Named(path, np.array([value])))
        elif isinstance(value, np.ndarray | list):
            is_cell = isinstance(value, list) or value.dtype == object
            cells = (value if isinstance(value, list) else value.ravel("F")) if is_cell else ()
            with suppress(ValueError):
                self.arrays.append(Named(path, np.asarray(value)))
            for number, cell in enumerate(cells, 1):
                self.gather(f"{path}{{{number}}}", cell)

    def models(self, kind: str | None = None, near: str = "") -> list[Found]:
        """Give the models of a type, starting with those stored next to the path `near`."""
        found = (item for item in self.structs if item.kind == "model")
        return _nearest((m for m in found if kind in (None, model_type(m.struct))), near)

    def numeric(self) -> list[Named]:
        return [array for array in self.arrays if array.value.dtype.kind in "fiub"]

    def new_samples(self, n_rows: int, near: str) -> Iterator[Named]:
        """Give the arrays that could be `n_rows` samples."""
        arrays = [*_nearest(self.numeric(), near), *map(_raw_data, self.models(near=near))]
        return _distinct(
            array
            for array in arrays
            if np.shape(array.value)[:1] == (n_rows,) or n_rows == np.ndim(array.value) == 1
        )

    def class_vectors(self) -> list[Named]:
        """Give the vectors that could be true classes, or the one that the user named."""
        return [self.y] if self.y else list(_distinct(filter(_could_be_classes, self.arrays)))

    def training_sets(self, found: Found, n_rows: int | None) -> Iterator[tuple[Named, Named]]:
        """Give the pairs of X and class that a struct could have come from, likeliest first."""
        source = found if found.kind == "model" else found.owner
        X, y = _own_data(source) if source else (_ABSENT, _ABSENT)
        needs_classes = found.struct.keys().isdisjoint({"exp_var", "quantile"})
        if X.value is not None and (y.value is not None or not needs_classes):
            yield X, y
            return
        seen = set()
        for table, vector in self._pairs(found.path, X, y, needs_classes):
            lengths = {len(array.value) for array in (table, vector) if array.value is not None}
            fits = lengths == {n_rows or len(table.value)}
            if fits and (key := (_content(table), _content(vector))) not in seen:
                seen.add(key)
                yield table, vector

    def _pairs(
        self, near: str, X: Named, y: Named, needs_classes: bool
    ) -> Iterator[tuple[Named, Named]]:
        """Complete a struct's own X and y from the models' data, and then from any arrays."""
        models = [m for m in self.models(near=near) if _raw_data(m).value is not None]
        table = X if X.value is not None else self.x
        if needs_classes and not table and not self.y and y.value is None:
            yield from (pair for pair in map(_own_data, models) if pair[1].value is not None)
        loose = [array for array in _nearest(self.numeric(), near) if array.value.ndim == 2]
        tables = [table] if table else _distinct([*map(_raw_data, models), *loose])
        vectors = self.class_vectors() if needs_classes and y.value is None else [y]
        yield from product(tables, vectors)


def models_in(path: str | PathLike[str]) -> dict[str, Struct]:
    """Give the classifiers in a .mat file, by their paths in the workspace."""
    space = Workspace()
    for name, value in load(path).items():
        space.gather(name, value)
    return {model.path: model.struct for model in space.models() if "class_calc" in model.struct}


def _nearest[Placed: (Found, Named)](items: Iterable[Placed], path: str) -> list[Placed]:
    # These are paths of variables, not of files, so comparing characters is meant.
    return sorted(items, key=lambda item: -len(commonprefix([item.path, path])))  # noqa: RUF071


def _raw_data(model: Found) -> Named:
    stored = settings_of(model.struct).get("raw_data", ())
    return (
        Named(f"{model.path}'s raw_data", stored)
        if np.ndim(stored) and np.size(stored)
        else _ABSENT
    )


def _own_data(model: Found) -> tuple[Named, Named]:
    return _raw_data(model), Named(f"{model.path}'s classes", own_classes(model.struct))


def _could_be_classes(array: Named) -> bool:
    if array.value.ndim == 1:
        with suppress(ValueError, TypeError):
            return len(Classes.read(array.value, len(array.value)).used) < len(array.value)
    return False


def _content(array: Named) -> tuple[tuple[int, ...], int]:
    value = np.asarray(array.value)
    return value.shape, hash(str(value.tolist()) if value.dtype == object else value.tobytes())


def _distinct(arrays: Iterable[Named]) -> Iterator[Named]:
    seen = set()
    for array in arrays:
        if (content := _content(array)) not in seen:
            seen.add(content)
            yield array
