"""Finding the toolbox's structs in a workspace, and the data that they may have come from."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemclass.toolbox.arguments import Classes
from chemclass.toolbox.measures import calc_class_string
from chemclass.toolbox.stored import settings_of, stored_names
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


def kind_of(value: Any) -> str | None:
    """Tell which of the toolbox's results a value is, if any."""
    if not isinstance(value, Struct):
        return None
    fields = value.keys()
    if fields >= {"class_calc", "class_param"} or fields >= {"exp_var", "L", "T"}:
        return "model"
    if "cv_type" in settings_of(value):
        return "cv" if "class_param" in fields else "selection" if "er" in fields else None
    # A user's own struct may hold assignments too, beside the toolbox's structs.
    if "class_pred" in fields and not any(isinstance(item, Struct) for item in value.values()):
        return "pred"
    return "class_param" if "conf_mat" in value else None


def own_classes(model: Struct) -> Any:
    """Give the class vector that a model was fitted to, as text if it was text; or None."""
    settings, names = settings_of(model), stored_names(model)
    if np.size(settings.get("class_string", ())):
        return settings.class_string
    if "class" not in settings:
        return np.argmax(settings.y, axis=1) + 1 if np.ndim(settings.get("y", ())) == 2 else None
    if len(names):
        with suppress(ValueError):
            text = calc_class_string(settings["class"], names)
            # Names that were attached afterwards need not be in order of first appearance.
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
        elif isinstance(value, np.ndarray | list):
            is_cell = isinstance(value, list) or value.dtype == object
            cells = (value if isinstance(value, list) else value.ravel("F")) if is_cell else ()
            with suppress(ValueError):
                self.arrays.append(Named(path, np.asarray(value)))
            for number, cell in enumerate(cells, 1):
                self.gather(f"{path}{{{number}}}", cell)

    def models(self, kind: str | None = None) -> list[Found]:
        found = (item for item in self.structs if item.kind == "model")
        return [model for model in found if kind in (None, model.struct.get("type"))]

    def numeric(self) -> list[Named]:
        return [array for array in self.arrays if array.value.dtype.kind in "fiub"]

    def new_samples(self, n_rows: int) -> Iterator[Named]:
        """Give the arrays that could be `n_rows` samples."""
        stored = (Named(f"{m.path}'s raw_data", _raw_data(m)) for m in self.models())
        for array in _distinct([*self.numeric(), *stored]):
            shape = np.shape(array.value)
            if shape[:1] == (n_rows,) or (n_rows == 1 and len(shape) == 1):
                yield array

    def class_vectors(self) -> list[Named]:
        """Give the vectors that could be true classes, the named one first."""
        return [self.y] if self.y else _distinct(filter(_could_be_classes, self.arrays))

    def training_sets(self, found: Found, n_rows: int | None) -> Iterator[tuple[Named, Named]]:
        """Give the pairs of X and class that a struct could have come from, likeliest first."""
        source = found if found.kind == "model" else found.owner
        stored = [
            (Named(f"{m.path}'s raw_data", _raw_data(m)), Named("class", own_classes(m.struct)))
            for m in ([source] if source else self.models())
        ]
        X, y = stored[0] if source else (Named("", None),) * 2
        if X.value is not None and (y.value is not None or "exp_var" in found.struct):
            yield X, y
            return
        tables = [X] if X.value is not None else [self.x] if self.x else None
        if tables is None:
            loose = [array for array in self.numeric() if array.value.ndim == 2]
            tables = _distinct([*(table for table, _ in stored), *loose])
        if "exp_var" in found.struct:
            yield from ((table, y) for table in tables if len(table.value) == n_rows)
            return
        vectors = [y] if y.value is not None else self.class_vectors()
        pairs = [] if self.x or self.y else [p for p in stored if all(np.ndim(v) for _, v in p)]
        seen = set()
        for table, vector in [*pairs, *((t, v) for t in tables for v in vectors)]:
            fits = len(table.value) == len(vector.value) == (n_rows or len(table.value))
            if fits and (key := (_content(table), _content(vector))) not in seen:
                seen.add(key)
                yield table, vector


def _raw_data(model: Found) -> NDArray[Any] | None:
    stored = settings_of(model.struct).get("raw_data", ())
    return stored if np.ndim(stored) and np.size(stored) else None


def _could_be_classes(array: Named) -> bool:
    if array.value.ndim == 1:
        with suppress(ValueError, TypeError):
            return bool(
                Classes.read(array.value, len(array.value)).numbers.max() < len(array.value)
            )
    return False


def _content(array: Named) -> tuple[tuple[int, ...], int]:
    value = np.asarray(array.value)
    return value.shape, hash(str(value.tolist()) if value.dtype == object else value.tobytes())


def _distinct(arrays: Iterable[Named]) -> list[Named]:
    first: dict[object, Named] = {}
    for array in arrays:
        if array.value is not None:
            first.setdefault(_content(array), array)
    return list(first.values())
