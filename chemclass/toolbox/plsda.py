"""PLS-DA: fit, predict, validate and select."""

from collections.abc import Mapping
from typing import Any, ClassVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra import limits
from chemclass.algebra.arrays import Bools, Floats, Ints, first_largest, one_hot, sole_class
from chemclass.algebra.pca import Pca
from chemclass.algebra.projection import Projection
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.thresholds import NormalCurves
from chemclass.models.plsda import PLSDA
from chemclass.models.rules import Calibration, Rule, above_threshold
from chemclass.toolbox.arguments import (
    Classes,
    Pretreatment,
    assigned_fields,
    both_forms,
    count,
    matrix,
    training_set,
    widened,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.measures import calc_class_param
from chemclass.toolbox.pca import distance_fields
from chemclass.toolbox.plsda_model import RULES, checked_rule, restored_plsda
from chemclass.toolbox.plsda_thresholds import CURVE_FIELDS, sweep_fields
from chemclass.toolbox.pretreatment import (
    param_struct,
    row_settings,
)
from chemclass.toolbox.stored import (
    stored_labels,
    stored_numbers,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.underflow import plain_probabilities, plain_thresholds, with_spread
from chemclass.toolbox.validation import (
    NO_GROUPS,
    RANDOM_TYPES,
    Draws,
    Validated,
    component_grid,
    validate,
)
from chemclass.validation.grid import Grid


def _most_probable(responses: Floats, training: Calibration) -> Bools:
    """Accept no class where all probabilities are NaN."""
    prob = plain_probabilities(responses, with_spread(training.curves))
    likeliest: Bools = first_largest(np.fmax(prob, -1.0)) & ~np.isnan(prob)
    return likeliest


class _ToolboxPLSDA(PLSDA):
    fast_folds = True
    _rules: ClassVar[Mapping[str, Rule]] = {
        "bayes": above_threshold,
        "max": _most_probable,
        "argmax": lambda responses, training: first_largest(responses),
    }

    def _thresholds(self, curves: NormalCurves) -> Floats:
        return plain_thresholds(curves)


def _estimator(comp: int, form: Pretreatment, assign_method: str) -> _ToolboxPLSDA:
    rule = RULES[checked_rule(assign_method)]
    return _ToolboxPLSDA(count("comp", comp), assignment=rule, **form.parameters())


def _judged(fitted: PLSDA, used: Ints, X: Floats, field: str, names: Any) -> dict[str, Any]:
    """Give the fields that a model and a prediction share; `used` are its class numbers."""
    scaled, n = fitted.preprocessing_.apply(X), len(fitted.x_scores_)
    variances = np.square(fitted.x_scores_).sum(axis=0) / (n - 1)
    projection = Projection(scaled, scaled @ fitted.x_rotations_, fitted.x_loadings_, variances)
    yc = projection.scores @ fitted.y_loadings_.T
    prob = widened(plain_probabilities(yc, NormalCurves(*fitted.normal_curves_)), used, np.nan)
    yc = widened(yc, used)
    if fitted.assignment == "bayes":
        codes = sole_class((yc > widened(fitted.thresholds_, used, np.nan)).T)
    else:
        codes = (np.fmax(prob, -1.0) if fitted.assignment == "max" else yc).argmax(axis=1)
    return {
        "yc": yc,
        "prob": prob,
        **assigned_fields(field, codes, names),
        "T": projection.scores,
        "H": projection.t2 / (n - 1),
        **distance_fields(projection),
    }


def _validated(
    model: PLSDA, X: Floats, classes: Classes, cv: tuple[str, int], grid: Grid | None, draws: Draws
) -> Validated:
    found = validate(model, X, classes.numbers, *cv, grid, **draws)
    if model.assignment == "max":  # Where all probabilities are NaN, the toolbox takes class 1.
        found.assigned.clip(0, out=found.assigned)
    return found


def _rmse(responses: Floats, codes: Ints) -> Floats:
    errors = one_hot(codes, responses.shape[1]).T - responses
    rmse: Floats = np.sqrt(np.square(errors).mean(axis=0))
    return rmse


@both_forms
@described
def plsdafit(
    X: ArrayLike,
    class_: ArrayLike,
    comp: int,
    pret_type: Pretreatment,
    assign_method: str,
    doqtlimit: int = 0,
) -> Struct:
    """Fit partial least squares discriminant analysis (PLS-DA).

    Parameters
    ----------
    {X}
    {class_}
    {comp}
    {pret_type}
    {assign_method}
    doqtlimit : int, default=0
        1 computes the 95% limits of T² and Q, which are otherwise NaN.

    Returns
    -------
    Struct
        The model.

        {calculated}
        {responses}
        {distances}
        - `P`, `W` (p, a): X loadings and weights. `U` (n, a), `Q` (G, a): Y scores and loadings.
        - `b` (p, G): the coefficients of the scaled variables.
        - `expvar`, `cumvar` (a, 2): the explained shares of X and Y, singly and summed.
        - `rmsec` (G,): the root mean squared error of the responses.
        - `settings`: the arguments and data; the scaling `px`; the limits `tlim` and `qlim`; the
          thresholds `thr` (G,); and the sweep and normal curves of `plsdafindthr`, with
          `thr_val` transposed.

    Examples
    --------
    {wines}
    >>> plsdafit(X, y + 1, 2, "auto", "bayes").class_param.conf_mat.tolist()
    [[57, 0, 0, 2], [0, 65, 1, 5], [0, 0, 46, 2]]
    """
    values, classes = training_set(X, class_)
    fitted = _estimator(comp, pret_type, assign_method).fit(values, classes.numbers, NO_GROUPS)
    fitted.normal_curves_ = np.array(with_spread(NormalCurves(*fitted.normal_curves_)))
    used, codes = classes.used, classes.numbers - 1
    model = Struct(type="plsda", **_judged(fitted, used, values, "class_calc", classes.names))
    Y = one_hot(codes, used[-1]).T.astype(float)
    explained = np.column_stack([fitted.explained_x_variance_, fitted._y_squares / len(Y)])
    tlim = qlim = np.nan
    if count("doqtlimit", int(doqtlimit) if isinstance(doqtlimit, bool) else doqtlimit, least=0):
        tlim, qlim = _pca_limits(values, fitted.n_components_, pret_type.columns)
    sweep = sweep_fields(model.yc, codes)
    settings = Struct(
        **row_settings(values, pret_type),
        px=param_struct(fitted.preprocessing_.columns, pret_type),
        py=param_struct(Scaling.learn(Y, "none"), pret_type),
        y=Y,
        tlim=tlim,
        qlim=qlim,
        **sweep | {"thr_val": sweep["thr_val"].T},
        thr=widened(fitted.thresholds_, used, np.nan),
        assign_method=assign_method,
        **classes.stored(values),
        **dict(zip(CURVE_FIELDS, widened(fitted.normal_curves_, used, np.nan), strict=True)),
    )
    model.update(
        class_param=calc_class_param(model.class_calc, classes.numbers),
        P=fitted.x_loadings_,
        U=fitted.y_scores_,
        Q=widened(fitted.y_loadings_, used, axis=0),
        W=fitted.x_weights_,
        b=widened(fitted.coefficients_, used),
        cumvar=explained.cumsum(axis=0),
        expvar=explained,
        rmsec=_rmse(model.yc, codes),
        settings=settings,
        **classes.closing_fields(),
    )
    return model


def _pca_limits(X: Floats, n_components: int, kind: str) -> tuple[float, float]:
    """The toolbox takes a PLS model's limits from a PCA, and one without the row treatment."""
    n_components = min(n_components, min(X.shape) - 1)
    eigenvalues = Pca.eigenvalues_of(Scaling.learn(X, kind).apply(X))
    return limits.t2_limit(len(X), n_components), limits.q_limit(eigenvalues[n_components:])


@described
def plsdapred(X: ArrayLike, model: Struct) -> Struct:
    """Predict new samples with a PLS-DA model.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {predicted}
        {responses}
        {distances}

    Examples
    --------
    {wines}
    >>> model = plsdafit(X, y + 1, 2, "auto", "bayes")
    >>> plsdapred(X[::60], model).class_pred.tolist()
    [1, 2, 2]
    """
    fitted = restored_plsda(model)
    used, values = stored_numbers(model, len(fitted.classes_)), matrix(X, fitted.n_features_in_)
    return Struct(_judged(fitted, used, values, "class_pred", stored_labels(model)))


@both_forms
@described
def plsdacv(
    X: ArrayLike,
    class_: ArrayLike,
    comp: int,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    assign_method: str,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate PLS-DA.

    Parameters
    ----------
    {X}
    {class_}
    {comp}
    {pret_type}
    {cv}
    {assign_method}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {validated}
        - `yc` (n, G): the held-out responses; NaN for "boot" and "rand".
        - `rmsec` (G,): their root mean squared error.

    Examples
    --------
    {wines}
    >>> cv = plsdacv(X, y + 1, 2, "auto", "vene", 5, "bayes")
    >>> round(cv.class_param.ner, 2)
    0.98
    """
    values, classes = training_set(X, class_)
    model = _estimator(comp, pret_type, assign_method)
    found = _validated(model, values, classes, (cv_type, cv_groups), None, draws)
    components = {"num_comp" if pret_type.rows is None else "num_lv": model.n_components}
    return Struct(
        **classes.assigned("class_pred", found.assigned[0]),
        class_param=found.class_params()[0],
        yc=np.nan if cv_type in RANDOM_TYPES else found.responses,
        rmsec=_rmse(found.responses, found.truth),
        settings=Struct(found.settings | components | pret_type.settings()),
    )


@both_forms
@described
def plsdacompsel(
    X: ArrayLike,
    class_: ArrayLike,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    assign_method: str,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate PLS-DA with 1 to r latent variables.

    r is the least of n, p and 20, less one if that is above 2.

    Parameters
    ----------
    {X}
    {class_}
    {pret_type}
    {cv}
    {assign_method}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures.

        {components_selected}

    Examples
    --------
    {wines}
    >>> res = plsdacompsel(X, y + 1, "auto", "vene", 5, "max")
    >>> res.er[:4].round(2).tolist()
    [0.13, 0.02, 0.01, 0.02]
    """
    values, classes = training_set(X, class_)
    model, grid = _estimator(1, pret_type, assign_method), component_grid(values)
    found = _validated(model, values, classes, (cv_type, cv_groups), grid, draws)
    settings = Struct(pret_type.settings() | found.settings, assign_method=assign_method)
    return Struct(found.curves("er", "ner", "not_ass"), settings=settings)
