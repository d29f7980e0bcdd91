"""Saved models: one zip file of JSON and arrays, from which no code is ever run."""

import dataclasses
import inspect
import json
import math
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

import chemclass
from chemclass.errors import UnsuitableError
from chemclass.io.model_migrations import MIGRATIONS
from chemclass.io.writing import atomic_path
from chemclass.models.catalog import estimators
from chemclass.models.model import Model
from chemclass.models.protocol import as_model
from chemclass.steps.chain import short_names
from chemclass.storage import TAGS, stored_attributes
from chemclass.validation.search import Search

FORMAT = "chemclass model"
VERSION = 2
MAX_BYTES = 8 * 2**30
_INDEX = "model.json"


def save_model(model: Any, path: str | PathLike[str], notes: Iterable[str] = ()) -> None:
    """Write a fitted model with its steps and variable names, whole or not at all.

    Parameters
    ----------
    model : fitted model
        One of chemclass's, a `Search`, or a `Pipeline` of chemclass's steps and a model.
    path : str or path
        The file; `.chemclass` is the usual ending.
    notes : list of str, default=()
        Sentences to keep with the model, such as what it was trained on. A loaded model has them
        as `notes_`, and keeps them when it is saved again.

    Examples
    --------
    >>> import tempfile
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cc.save_model(cc.PLSDA(3).fit(*load_wine(return_X_y=True)), f"{folder}/wine.chemclass")
    ...     cc.load_model(f"{folder}/wine.chemclass")
    PLSDA(n_components=3)
    """
    if not hasattr(model, "fit"):
        raise TypeError(
            f"save_model takes a chemclass estimator first, not a {type(model).__name__}. "
            "For structs use toolbox.save."
        )
    arrays: list[NDArray[Any]] = []
    index: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"chemclass {chemclass.__version__}",
    }
    said = [notes] if isinstance(notes, str) else list(map(str, notes))
    index["notes"] = said or list(vars(model).get("notes_", ()))
    index["model"] = _encode(model, arrays)
    _whole(model)._require_fitted()
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=1, allow_nan=False))
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_model(path: str | PathLike[str]) -> Any:
    """Read a model that `save_model` or the command line wrote, in this or an earlier release.

    Parameters
    ----------
    path : str or path
        The file. No code in it is run.

    Returns
    -------
    model, `Search` or `Pipeline`
        As it was saved.

    Examples
    --------
    >>> import tempfile
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cc.save_model(cc.KNN().fit(X, y), f"{folder}/wine.chemclass")
    ...     cc.load_model(f"{folder}/wine.chemclass").assign(X[:2]).tolist()
    [0, 0]
    """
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
                "Give a file that chemclass saved."
            ) from error
    raise ValueError(
        f"{path} has format version {index['version']}, and this chemclass reads up to {VERSION}. "
        "Upgrade chemclass."
    )


def _whole(model: Any) -> Model:
    return model if isinstance(model, Model) else as_model(model)


def _restore(index: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    for version in range(index["version"], VERSION):
        index = MIGRATIONS[version](index)
    estimators(), short_names()  # Importing their files registers the tags.
    model = _decode(index["model"], archive)
    # Parts that do not fit together show here, rather than in the middle of a prediction.
    model.notes_ = tuple(map(str, index.get("notes", ())))
    whole = _whole(model)
    whole._check_settings()
    with warnings.catch_warnings(action="ignore"), suppress(UnsuitableError):
        whole._try_out()
    return model


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    def each(items: dict[str, Any]) -> dict[str, Any]:
        return {name: _decode(item, archive) for name, item in items.items()}

    match value:
        case list():
            return [_decode(item, archive) for item in value]
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"labels": items}:
            return np.fromiter(_decode(items, archive), dtype=object)
        case {"dict": items}:
            return each(items)
        case {"range": ends}:
            return range(*ends)
        case {"float": text}:
            return float(text)
        case {"array": name}:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"pipeline": steps}:
            return Pipeline(_decode(steps, archive))
        case {"tag": tag, "state": state}:
            kind, attributes = TAGS[tag], stored_attributes(TAGS[tag])
            learnt = {attributes[key]: item for key, item in each(state).items()}
            if dataclasses.is_dataclass(kind):
                return kind(**learnt)
            item = kind(**each(value["parameters"]))
            vars(item).update(learnt)
            return item
    return value


def _encode(value: Any, arrays: list[NDArray[Any]]) -> Any:
    def each(items: dict[str, Any]) -> dict[str, Any]:
        return {name: _encode(item, arrays) for name, item in items.items()}

    match value:
        case np.generic():
            return _encode(value.item(), arrays)
        case np.ndarray() if value.dtype.kind in "OT":
            return {"labels": _encode(value.tolist(), arrays)}
        case np.ndarray():
            arrays.append(value)
            return {"array": f"{len(arrays) - 1}.npy"}
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": each(value)}
        case range():
            return {"range": [value.start, value.stop, value.step]}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | str() | int() | float():
            return value
        case Pipeline():
            return {"pipeline": _encode(value.steps, arrays)}
    tag = next((tag for tag, kind in TAGS.items() if kind is type(value)), None)
    if tag is None:
        raise TypeError(
            f"A model file cannot hold a {type(value).__name__}. Use only chemclass's own steps "
            "and models, with numbers or text as labels and settings."
        )
    attributes = stored_attributes(type(value)).items()
    state = {key: getattr(value, name) for key, name in attributes if hasattr(value, name)}
    if dataclasses.is_dataclass(value):
        return {"tag": tag, "state": each(state)}
    parameters = {name: getattr(value, name) for name in inspect.signature(type(value)).parameters}
    if isinstance(value, Search) and type(value.cv) not in (int, *TAGS.values()):
        parameters["cv"] = None  # Other libraries' folds have done their work; see `selection_`.
    return {"tag": tag, "parameters": each(parameters), "state": each(state)}
