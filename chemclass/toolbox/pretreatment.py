"""Column scaling and row treatment, and their `param` structs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats
from chemclass.algebra.scaling import Scaling
from chemclass.measures.checks import check_option
from chemclass.steps.chain import Chain, parse_steps
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.arguments import (
    ROW_TYPES,
    Pretreatment,
    count,
    matrix,
)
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


def data_pretreatment(X: ArrayLike, pret_type: str) -> tuple[Floats, Struct]:
    """Scale the columns by 'none', 'cent', 'scal', 'auto' or 'rang'; give `X_scal, param`.

    >>> data_pretreatment([[1, 7], [3, 7]], "rang")[0].tolist()
    [[0.0, 0.0], [1.0, 0.0]]
    """
    values, form = matrix(X), Pretreatment.read(pret_type)
    scaling = Scaling.learn(values, form.columns)
    param = param_struct(scaling, form)
    # This call is the same in 5.x and 6.x, whose scripts look the type up under different names.
    param.preprocess_columns = form.columns
    return scaling.apply(values), param


def data_pretreatment_rows(
    X: ArrayLike,
    preprocess_rows: str,
    window: int | None = None,
    degree: int | None = None,
    mean_vector: ArrayLike | None = None,
) -> tuple[Floats, Struct]:
    """Doc."""
    check_option("preprocess_rows", preprocess_rows, (*ROW_TYPES, "smooth"))
    values = matrix(np.atleast_2d(X) if np.ndim(X) < 2 else X)
    mean, name = values.mean(axis=0), preprocess_rows
    if name == "smooth":
        name = f"savgol:{count('window', window)}:{count('degree', degree, least=0)}"
    # Scripts fill the arguments that do not apply with [] or NaN.
    elif name == "msc" and not np.isnan(np.asarray(mean_vector, dtype=float)).all():
        mean = matrix(np.ravel(mean_vector), len(mean), "mean_vector").mean(axis=0)
    treated = Chain.learn(parse_steps(name), mean[None])[0].apply(values)
    return treated.copy(), Struct(mean_vector=mean, preprocess_rows=preprocess_rows)


def test_pretreatment(X: ArrayLike, param: Struct) -> Floats:
    """Scale new samples with a training set's `param`."""
    scaling = stored_scaling(param)
    return scaling.apply(matrix(X, len(scaling.mean)))


# After a star import, pytest would otherwise take it for a test.
test_pretreatment.__test__ = False  # type: ignore[attr-defined]


def redo_scaling(X_scal: ArrayLike, param: Struct) -> Floats:
    """Bring scaled data back to the original units."""
    scaling = stored_scaling(param)
    return scaling.restore(matrix(X_scal, len(scaling.mean), "X_scal"))
