"""MATLAB workspaces, read into structs and written from them."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from chemclass.io.matfile import mat_io, read_workspace, squeezed
from chemclass.io.writing import atomic_path
from chemclass.toolbox.stored import settings_of
from chemclass.toolbox.structs import Struct

MOST_BYTES, _HEADER_BYTES = 2**31, 64
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
# Any other vector is a column.
_ROWS = {
    *("conf_mat", "precision", "sensitivity", "specificity", "er", "ner", "not_ass", "auc"),
    *("a", "s", "m", "M", "mc", "sc", "mnc", "snc", "thr", "thr_val", "class_thr"),
    *("rmsec", "cumvar", "expvar", "Qres", "Thot_pred", "Qres_pred", "error", "average_svind"),
    *("num_hidden_neurons", "smoot_range", "cost_seq", "kernelpar_seq"),
    *("variable_labels", "class_labels", "class_labels_classmodelling"),
}


def load(path: str | PathLike[str]) -> Struct:
    """Read a MATLAB workspace, of file version 5 to 7.3.

    Parameters
    ----------
    path : str or path
        The file. A name without an extension gets .mat.

    Returns
    -------
    Struct
        Its variables. A struct is a `Struct`, cells are arrays of objects, vectors are 1-D, and
        1 × 1 arrays are numbers.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> import tempfile
    >>> path = tempfile.mkdtemp() + "/results"
    >>> save(path, {"class": [1, 2]}, names=["oak", "ash"])
    >>> load(path).class_.tolist()
    [1.0, 2.0]
    """
    found = path if Path(path).is_file() and not _with_mat(path).is_file() else _with_mat(path)
    workspace: Struct = as_structs(read_workspace(found))
    return workspace


def _with_mat(path: str | PathLike[str]) -> Path:
    """MATLAB adds .mat to a name without an extension."""
    given = Path(path)
    return given if given.suffix or not given.name else given.with_suffix(".mat")


def as_structs(value: Any) -> Any:
    """Give a value as the toolbox's routines do, without changing the original."""
    if isinstance(value, Mapping):
        return Struct({name: as_structs(item) for name, item in value.items()})
    if isinstance(value, list):
        return list(map(as_structs, value))
    if not isinstance(value, np.ndarray):
        return value
    # An option that was typed in double quotes is a `string`, which reads as one cell of text.
    if value.dtype != object or (value.size == 1 and isinstance(value.item(), str)):
        return squeezed(value)
    cells = np.fromiter(map(as_structs, value.flat), object, value.size)
    return cells if cells.size == 1 else squeezed(cells.reshape(value.shape))


def save(
    path: str | PathLike[str], workspace: Mapping[str, Any] | None = None, /, **variables: Any
) -> None:
    """Write variables to a version 7 .mat file, with the toolbox's shapes and types.

    It refuses a variable of 2 GB or more, and a model that the toolbox would run by another rule.

    Parameters
    ----------
    path : str or path
        The file, which is written whole or not at all. A name without an extension gets .mat.
    workspace : dict, default=None
        Variables by name, such as the result of `load`.
    **variables : dict
        More variables, as in `model=model`. A vector outside the toolbox's fields is a column.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> import tempfile
    >>> path = tempfile.mkdtemp() + "/results"
    >>> save(path, {"class": [1, 2]}, names=["oak", "ash"])
    >>> load(path)
    class: [1. 2.]
    names: ['oak' 'ash']
    """
    if not isinstance(workspace, Mapping | None):
        raise TypeError("save takes variables by name, as in save(path, model=model), or a dict.")
    if not (named := {**(workspace or {}), **variables}):
        raise ValueError("There is nothing to save. Name it, as in save(path, model=model).")
    for name, value in named.items():
        if (size := _bytes(value)) >= MOST_BYTES:
            raise ValueError(
                f"Cannot save {name}: it takes {size / 2**30:.1f} GB, and MATLAB reads less than "
                "2 GB in one variable of such a file. Save it in parts, or leave out large fields."
            )
    content = _struct(named, "")
    # SciPy writes accented text in a form that Octave cuts short.
    with atomic_path(_with_mat(path)) as temporary:
        mat_io().save_to_mat(str(temporary), content, version="v7")


def _bytes(value: Any) -> int:
    """Give about the size in MATLAB, where numbers are doubles and each array has a header."""
    if isinstance(value, str):
        return _HEADER_BYTES + 2 * len(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        array = np.asarray(value)
        if array.dtype.kind not in "OUT" or not array.ndim:
            return _HEADER_BYTES + array.size * {"b": 1, "c": 16}.get(array.dtype.kind, 8)
        value = array.flat
    return sum(8 if isinstance(cell, int | float) else _bytes(cell) for cell in value)


def _struct(struct: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    for name in struct:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(
                f"Cannot save {prefix}{name}: MATLAB's names start with a letter, and have up to "
                "63 letters, digits and underscores. Rename it."
            )
    if "yc" in struct and str(settings_of(Struct(struct)).get("assign_method")) == "largest":
        raise ValueError(
            f"Cannot save {prefix.rstrip('.')}: the toolbox has no rule 'largest', and would run "
            "the model as 'bayes' without a word. Fit it with 'max' or 'bayes', or keep it with "
            "chemclass.save_model(to_native(model), path)."
        )
    rows = _row_fields(struct)
    return {name: _value(item, f"{prefix}{name}", name in rows) for name, item in struct.items()}


def _row_fields(struct: Mapping[str, Any]) -> set[str]:
    if "class_pred" in struct and np.shape(struct["class_pred"]) == ():
        return set(struct)  # One sample's results.
    if "class_prob" in struct:
        return _ROWS | {"prob"}
    if "Thot_reduced" in struct:
        return _ROWS - {"Qres"}
    if "sensitivity" in struct and "settings" in struct:
        return _ROWS - {"er", "sensitivity", "specificity"}
    return _ROWS | ({"Thot"} if "exp_var" in struct else {"b"} if "yc" in struct else set())


def _value(value: Any, name: str, is_row: bool) -> Any:
    if isinstance(value, Mapping):
        return _struct(value, f"{name}.")
    if isinstance(value, str):
        if not re.search(r"\.(class_\w*string|\w+_labels)$", name):
            return np.array([value])
        value = [value]  # The toolbox keeps even a single label in a cell.
    try:
        array = np.asarray(() if value is None else value)
    except ValueError:  # Matrices of unequal sizes make a cell.
        array = np.fromiter(value, object)
    if array.dtype.kind in "iuf":
        array = array.astype(float, copy=False)
    elif array.dtype.kind in "OUT" and array.ndim:
        cells = [_value(cell, f"{name}{{{i}}}", False) for i, cell in enumerate(array.flat, 1)]
        is_row |= any(np.ndim(cell) == 2 for cell in cells)
        array = np.fromiter(cells, object, len(cells)).reshape(array.shape)
    elif array.dtype.kind not in "bc":
        raise TypeError(
            f"Cannot save {name}: a {type(value).__name__} has no counterpart in MATLAB. "
            "Leave it out. The toolbox runs only models from its own routines, such as plsdafit; "
            "keep an estimator with chemclass.save_model."
        )
    if array.ndim > 1:
        return array
    return array.reshape((0, 0) if not array.size else (1, -1) if is_row else (-1, 1))
