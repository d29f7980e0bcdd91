"""MATLAB workspaces as plain Python values."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.exceptions import ComplexWarning
from numpy.typing import NDArray

from chemclass.errors import InputError
from chemclass.io.cells import MAX_CELLS
from chemclass.io.matcheck import check_framing
from chemclass.io.wording import listed

# Not OSError, by which the decoder tells that the file ends too early.
_DECODING_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    NotImplementedError,
    ComplexWarning,
)
_SCIPY_HEADER = b"MATLAB 5.0 MAT-file Platform: "


@dataclass(frozen=True)
class Undecoded:
    """Stands for a MATLAB value without a plain counterpart, such as a function handle."""

    kind: str


class DataSetObject(dict[str, Any]):
    """The fields of a PLS_Toolbox DataSet object."""


@cache
def mat_io() -> Any:
    """Import mat-io, which would change one of the user's pandas options, or fail without it."""
    import pandas as pd

    options = pd.options
    vars(pd)["options"] = _Ignoring(options)
    try:
        return import_module("matio")
    finally:
        vars(pd)["options"] = options


class _Ignoring:
    """Stands in for `pandas.options`, and forgets what is set under `future`."""

    def __init__(self, options: Any) -> None:
        self.options, self.future = options, SimpleNamespace()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.options, name)


def read_workspace(path: str | PathLike[str]) -> dict[str, Any]:
    """Read every variable of a .mat file, of version 5 to 7.3.

    ================================  =====================================================
    MATLAB                            Python
    ================================  =====================================================
    numbers, full or sparse           float64 (or complex) array in MATLAB's shape
    logical                           bool array in MATLAB's shape
    char                              str; a char matrix is a 1-D object array of str
    string, categorical, cell of text object array of str in MATLAB's shape; missing is ""
    struct                            dict; a struct array is an object array of dicts
    other cell                        object array in MATLAB's shape
    table, timetable                  DataFrame
    PLS_Toolbox DataSet               `DataSetObject`, a dict
    anything else                     `Undecoded`
    ================================  =====================================================
    """
    path = Path(path)
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path} is empty.")
    matio = mat_io()
    try:
        check_framing(content)
        by_scipy = content.startswith(_SCIPY_HEADER)
        del content
        with warnings.catch_warnings():
            # mat-io warns of each object that it leaves undecoded.
            warnings.simplefilter("ignore")
            warnings.filterwarnings("error", "Unreadable variable")
            # SciPy keeps logicals only at the price of imaginary parts.
            warnings.simplefilter("error", ComplexWarning)
            workspace = _decode(matio, str(path), by_scipy)
    except Exception as error:  # A damaged file can raise any type from deep inside the decoder.
        raise InputError(
            f"{path} is not a MATLAB file, or is cut short or damaged ({listed([error])[:80]}). "
            "Save it again with save(..., '-v7')."
        ) from error
    if not workspace:
        raise InputError(f"{path} holds no variables.")
    return workspace


def _decode(matio: Any, path: str, by_scipy: bool) -> dict[str, Any]:
    from scipy.io import loadmat

    # Only mat-io decodes MATLAB's objects. But it cuts short the accented text that SciPy writes,
    # and fails on that of MATLAB's version 6 files.
    options: dict[str, Any] = {"mat_dtype": True, "uint16_codec": "utf-16-le"}
    readers: list[Any] = [matio.load_from_mat, partial(loadmat, **options)]
    if by_scipy:
        readers.reverse()

    def load(reader: Any, names: list[str] | None) -> dict[str, Any]:
        stored = reader(path, variable_names=names, spmatrix=False)
        return {name: _plain(value) for name, value in stored.items() if not name.startswith("__")}

    try:
        return load(readers[0], None)
    except _DECODING_ERRORS:
        # One odd variable must not cost the user the others.
        workspace: dict[str, Any] = {}
        for name, (_, kind) in matio.whosmat(path).items():
            workspace[name] = Undecoded(str(kind))
            for reader in readers:
                with suppress(*_DECODING_ERRORS):
                    workspace |= load(reader, [name])
                    break
        if all(isinstance(value, Undecoded) for value in workspace.values()):
            raise
        return workspace


def squeezed(value: Any) -> Any:
    """Turn a 1 × 1 array into its item and a vector into a 1-D array; leave the rest alone.

    >>> squeezed(np.array([[2.0]])), squeezed(np.array([[1.0], [2.0]]))
    (2.0, array([1., 2.]))
    """
    if not isinstance(value, np.ndarray):
        return value
    if value.size == 1:
        return value.item()
    return value.ravel() if value.ndim == 2 and min(value.shape) <= 1 else value


def _plain(value: Any) -> Any:
    import pandas as pd
    from scipy.sparse import issparse

    if type(value) is np.ndarray:
        return _plain_array(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, pd.DataFrame):
        columns = {name: _plain_column(column) for name, column in value.items()}
        return pd.DataFrame(columns, index=value.index)
    if isinstance(value, pd.Categorical):
        # The code of an undefined element is -1.
        return np.array([*map(str, value.categories), ""], dtype=object)[value.codes]
    if issparse(value):
        sparse: Any = value
        if sparse.format == "csc":
            sparse.check_format()  # Filling the array trusts the stored indices.
        too_large = sparse.shape[0] * sparse.shape[1] > MAX_CELLS
        return Undecoded("huge sparse matrix") if too_large else _plain(sparse.toarray())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if getattr(value, "classname", None) == "dataset" and isinstance(value, np.ndarray):
        fields = _plain_array(np.asarray(value))
        if isinstance(fields, dict) and {"data", "class", "label"} <= set(fields):
            return DataSetObject(fields)
    kind = type(value).__name__
    if kind == "EmptyMatStruct":
        return {}
    if kind == "MatlabCanonicalEmpty":
        return np.empty((0, 0))
    return Undecoded(str(getattr(value, "classname", None) or kind))


def _plain_array(array: NDArray[Any]) -> Any:
    kind = array.dtype.kind
    if kind in "iufc":
        return array.astype(np.complex128 if kind == "c" else np.float64, copy=False)
    if kind == "b":
        return array
    if kind == "U":
        # A char matrix pads its shorter rows with spaces.
        return "".join(array.flat) if array.size <= 1 else np.char.rstrip(array).astype(object)
    if kind == "T":
        items: list[Any] = [text if isinstance(text, str) else "" for text in array.flat]
    elif kind == "O":
        items = [_cell(item) for item in array.flat]
    elif array.dtype.names:
        items = [{name: _plain(item[name]) for name in array.dtype.names} for item in array.flat]
        if len(items) == 1:
            return items[0]
    else:
        return Undecoded(array.dtype.name)
    return np.fromiter(items, dtype=object, count=len(items)).reshape(array.shape)


def _cell(item: Any) -> Any:
    # A cell of scalar strings is a cell of text, like a cell of chars.
    is_string = isinstance(item, np.ndarray) and item.dtype.kind == "T" and item.size == 1
    return _plain(item).item() if is_string else _plain(item)


def _plain_column(column: Any) -> NDArray[Any]:
    if column.dtype == object:
        # Before pandas 3, a column of strings is of this type too, with NaN for a missing one.
        cells = ("" if isinstance(item, float) else _cell(item) for item in column)
        return np.fromiter(cells, dtype=object, count=len(column))
    if column.dtype.kind == "O":
        return np.where(column.isna(), "", np.asarray(column, dtype=object))
    return np.asarray(column, dtype=np.float64 if column.dtype.kind in "iuf" else None)
