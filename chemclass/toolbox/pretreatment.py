"""Column scaling and row treatment, and their `param` structs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats
from chemclass.algebra.scaling import Scaling
from chemclass.errors import Argument, InputError
from chemclass.measures.checks import check_option
from chemclass.steps.chain import Chain, parse_steps
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.arguments import (
    ROW_TYPES,
    Pretreatment,
    count,
    matrix,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.structs import Struct


def param_struct(scaling: Scaling, form: Pretreatment) -> Struct:
    statistics = {"a": scaling.mean, "s": scaling.sd, "m": scaling.minimum, "M": scaling.maximum}
    return Struct(statistics | {form.field: scaling.kind})


def stored_scaling(param: Struct) -> Scaling:
    statistics = (np.ravel(getattr(param, name)).astype(float) for name in "asmM")
    return Scaling(Pretreatment.of_settings(param).columns, *statistics)


def row_settings(X: Floats, form: Pretreatment) -> dict[str, Any]:
    """Give the settings that name a model's pretreatment; X is the rows that it was learnt on."""
    learnt = {} if form.rows is None else {"px_row": Struct(mean_vector=X.mean(axis=0))}
    return form.settings() | learnt


def stored_preprocessing(settings: Struct, param: Struct) -> Preprocessing:
    """Rebuild what a model's settings and its `param` hold."""
    steps = parse_steps(settings.get("preprocess_rows"))
    scaling = stored_scaling(Struct(settings | param))
    # The mean spectrum is all that one of the toolbox's row treatments learns from.
    mean = settings.px_row.mean_vector if any(step.learns for step in steps) else scaling.mean
    return Preprocessing(Chain.learn(steps, np.reshape(mean, (1, -1)))[0], scaling)


def variable_rows(stored: ArrayLike, width: int, preprocessing: Preprocessing) -> Floats:
    """Give a stored matrix a row per variable; under 'scal' the toolbox drops the constant ones."""
    rows, varies = np.reshape(stored, (-1, width)), preprocessing.columns.sd > 0
    whole = np.zeros((len(varies), width))
    whole[varies | (len(rows) == len(varies))] = rows
    return whole


@described
def data_pretreatment(X: ArrayLike, pret_type: str) -> tuple[Floats, Struct]:
    """Scale the columns. Where that divides by the spread, a constant column becomes 0.

    Parameters
    ----------
    {X}
    pret_type : {"none", "cent", "scal", "auto", "rang"}
        No scaling; less the mean; over the sd; both; or from 0 to 1.

    Returns
    -------
    X_scal : ndarray of shape (n, p)
        The scaled data.
    param : Struct
        Each column's mean `a`, sd `s`, minimum `m` and maximum `M`, all (p,), and `pret_type`.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> X_scal, param = data_pretreatment([[1, 7], [3, 7]], "rang")
    >>> X_scal.tolist()
    [[0.0, 0.0], [1.0, 0.0]]
    """
    values, form = matrix(X), Pretreatment.read(pret_type)
    scaling = Scaling.learn(values, form.columns)
    param = param_struct(scaling, form)
    # This call is the same in 5.x and 6.x, whose scripts look the type up under different names.
    param.preprocess_columns = form.columns
    return scaling.apply(values), param


@described
def data_pretreatment_rows(
    X: ArrayLike,
    preprocess_rows: str,
    window: int | None = None,
    degree: int | None = None,
    mean_vector: ArrayLike | None = None,
) -> tuple[Floats, Struct]:
    """Treat the rows, as toolbox 6 does before it scales the columns.

    Parameters
    ----------
    {X}
    preprocess_rows : {"none", "snv", "msc", "der1", "der2", "smooth"}
        None; standard normal variate; multiplicative scatter correction; the first or second
        derivative by central differences; or Savitzky-Golay smoothing.
    window : int, default=None
        For "smooth": the odd number of variables in the window.
    degree : int, default=None
        For "smooth": the degree of the polynomial.
    mean_vector : array-like of shape (p,), default=None
        For "msc": the reference, such as the training set's `param.mean_vector`. By default, the
        mean of X.

    Returns
    -------
    X_scal : ndarray of shape (n, p)
        The treated data.
    param : Struct
        `mean_vector` (p,) and `preprocess_rows`.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> X_scal, param = data_pretreatment_rows([[1, 2, 4], [3, 4, 6]], "msc")
    >>> new, _ = data_pretreatment_rows([[2, 4, 8]], "msc", [], [], param.mean_vector)
    >>> new.round(6).tolist()
    [[2.0, 3.0, 5.0]]
    """
    check_option("preprocess_rows", preprocess_rows, (*ROW_TYPES, "smooth"))
    values = matrix(np.atleast_2d(X) if np.ndim(X) < 2 else X)
    mean, name = values.mean(axis=0), preprocess_rows
    if name == "smooth":
        width, order = count("window", window), count("degree", degree, least=0)
        if width % 2 == 0 or order >= width:
            advice = f" must be odd, and above the degree of {order}."
            raise InputError(Argument("window", width), advice)
        name = f"savgol:{width}:{order}"
    # Scripts fill the arguments that do not apply with [] or NaN.
    elif name == "msc" and not np.isnan(given := np.asarray(mean_vector, dtype=float)).all():
        mean = matrix(given.ravel(), len(mean), "mean_vector").mean(axis=0)
    treated = Chain.learn(parse_steps(name), mean[None])[0].apply(values)
    return treated.copy(), Struct(mean_vector=mean, preprocess_rows=preprocess_rows)


@described
def test_pretreatment(X: ArrayLike, param: Struct) -> Floats:
    """Scale new samples as the training set was scaled.

    Parameters
    ----------
    {X}
    {param}

    Returns
    -------
    ndarray of shape (n, p)
        The scaled samples.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> X_scal, param = data_pretreatment([[1, 10], [3, 30]], "rang")
    >>> test_pretreatment([[2, 40]], param).tolist()
    [[0.5, 1.5]]
    """
    scaling = stored_scaling(param)
    return scaling.apply(matrix(X, len(scaling.mean)))


# After a star import, pytest would otherwise take it for a test.
test_pretreatment.__test__ = False  # type: ignore[attr-defined]


@described
def redo_scaling(X_scal: ArrayLike, param: Struct) -> Floats:
    """Bring scaled data back to the original units.

    Parameters
    ----------
    X_scal : array-like of shape (n, p)
        The scaled data.
    {param}

    Returns
    -------
    ndarray of shape (n, p)
        The data in their units.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> X_scal, param = data_pretreatment([[1, 10], [3, 30]], "rang")
    >>> redo_scaling(X_scal, param).tolist()
    [[1.0, 10.0], [3.0, 30.0]]
    """
    scaling = stored_scaling(param)
    return scaling.restore(matrix(X_scal, len(scaling.mean), "X_scal"))
