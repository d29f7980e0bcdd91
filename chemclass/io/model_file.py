"""Saved models: one zip file of JSON and arrays, from which no code is ever run."""

import dataclasses
import json
import math
import warnings
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import chemclass
from chemclass import algebra, steps
from chemclass.io.writing import atomic_path
from chemclass.models.base import Classifier
from chemclass.models.catalog import estimators, package_items

FORMAT = "chemclass model"
VERSION = 1
MAX_BYTES = 8 * 2**30
_INDEX = "model.json"


def save_model(model: Classifier, path: str | PathLike[str]) -> None:
    """Write a fitted model with its preprocessing and variable names, whole or not at all.

    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> path = getfixture("tmp_path") / "wine.chemclass"
    >>> save_model(PLSDA(3).fit(*load_wine(return_X_y=True)), path)
    >>> load_model(path)
    PLSDA(n_components=3)
    """
    methods = {estimator: name for name, estimator in estimators().items()}
    if type(model) not in methods:
        raise TypeError(
            f"save_model takes a chemclass estimator first, not a {type(model).__name__}. "
            "Put preprocessing in scaling= and row_treatment=; for structs use toolbox.save."
        )
    model.require_fitted()
    arrays: list[NDArray[Any]] = []
    index = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"chemclass {chemclass.__version__}",
        "method": methods[type(model)],
        "parameters": {name: _encode(v, arrays) for name, v in model.get_params().items()},
        "state": {name: _encode(v, arrays) for name, v in model.learnt_state().items()},
    }
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=1, allow_nan=False))
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_model(path: str | PathLike[str]) -> Classifier:
    """Read a model that `save_model` or `chemclass fit --save` wrote."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise ValueError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
                index = json.loads(archive.read(_INDEX))
                if index["format"] != FORMAT or index["version"] < 1:
                    raise ValueError("it is of another format")
                if index["version"] <= VERSION:
                    return _restore(index, archive)
        # A damaged file can make zipfile, json and NumPy fail in almost any way.
        except Exception as error:
            cause = " ".join(str(error).split())[:120]
            raise ValueError(
                f"{path} is not a chemclass model, or is damaged ({cause}). "
                "Make one with save_model or chemclass fit --save."
            ) from error
    raise ValueError(
        f"{path} has format version {index['version']}, and this chemclass reads up to {VERSION}. "
        "Upgrade chemclass."
    )


def _restore(index: dict[str, Any], archive: zipfile.ZipFile) -> Classifier:
    records = _record_types()

    def decode(value: Any) -> Any:
        match value:
            case list():
                return [decode(item) for item in value]
            case {"tuple": items}:
                return tuple(decode(items))
            case {"labels": items}:
                return np.fromiter(decode(items), dtype=object)
            case {"float": text}:
                return float(text)
            case {"array": name}:
                with archive.open(name) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)
            case {"record": name, "fields": fields}:
                return records[name](**{field: decode(v) for field, v in fields.items()})
        return value

    model = estimators()[index["method"]](**{k: decode(v) for k, v in index["parameters"].items()})
    model.check_settings()
    state = index["state"].items()
    model.__dict__.update({k: decode(v) for k, v in state if k.endswith("_") and k[0] != "_"})
    # Parts that do not fit together show here, rather than in the middle of a prediction.
    with warnings.catch_warnings(action="ignore"):
        model.assign(np.ones((1, model.n_features_in_)))
    return model


def _record_types() -> dict[str, type]:
    items = (item for package in (algebra, steps) for _, item in package_items(package))
    return {i.__name__: i for i in items if isinstance(i, type) and dataclasses.is_dataclass(i)}


def _encode(value: Any, arrays: list[NDArray[Any]]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"labels": _encode(value.tolist(), arrays)}
        arrays.append(value)
        return {"array": f"{len(arrays) - 1}.npy"}
    if isinstance(value, list | tuple):
        items = [_encode(item, arrays) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if dataclasses.is_dataclass(value):
        fields = {
            f.name: _encode(getattr(value, f.name), arrays) for f in dataclasses.fields(value)
        }
        return {"record": type(value).__name__, "fields": fields}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(
        f"A model file cannot hold {value!r}. Use numbers or text as labels and settings."
    )
