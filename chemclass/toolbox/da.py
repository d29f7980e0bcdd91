"""Discriminant analysis: fit, predict, validate, select, and check normality."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from chemclass.algebra.gaussians import Gaussians
from chemclass.measures.checks import check_option
from chemclass.models.da import BOUNDARIES, PRIORS, DiscriminantAnalysis
from chemclass.plots import plot_multinormality
from chemclass.toolbox.arguments import (
    Pretreatment,
    both_forms,
    count,
    matrix,
    training_set,
)
from chemclass.toolbox.classifiers import (
    calculated_fields,
    cv_struct,
    predicted_fields,
    refitted,
)
from chemclass.toolbox.methods import Method
from chemclass.toolbox.pca import optional_components, pca_struct
from chemclass.toolbox.pretreatment import row_settings
from chemclass.toolbox.stored import (
    require_model,
    settings_of,
    stored_names,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws, validate
from chemclass.validation.grid import make_grid

_UNSCALED = Pretreatment("none")


def _estimator(
    class_prob: int, method: str, num_comp: int | None, form: Pretreatment
) -> DiscriminantAnalysis:
    check_option("method", method, BOUNDARIES)
    if np.ravel(class_prob).tolist() not in ([1], [2]):
        raise ValueError(
            f"class_prob={class_prob!r} is unknown: use 1 for equal priors, 2 for proportional."
        )
    components = optional_components(num_comp)
    priors = PRIORS[count("class_prob", class_prob) - 1]
    return DiscriminantAnalysis(
        None if components == "auto" else components, method, priors, **form.parameters()
    )


def _settings(model: DiscriminantAnalysis) -> dict[str, Any]:
    return {
        "class_prob": PRIORS.index(model.priors) + 1,
        "method": model.boundary,
        "num_comp": model.n_components or 0,
    }


@both_forms
def dafit(
    X: ArrayLike,
    class_: ArrayLike,
    class_prob: int,
    method: str,
    num_comp: int | None = None,
    pret_type: Pretreatment = _UNSCALED,
) -> Struct:
    """Fit a 'linear' or 'quadratic' model, on PCA scores if `num_comp` is above 0.

    `class_prob` is 1 for equal priors, 2 for proportional.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> dafit(X, y + 1, 1, "linear").class_param.conf_mat.tolist()
    [[50, 0, 0, 0], [0, 48, 2, 0], [0, 1, 49, 0]]
    """
    values, classes = training_set(X, class_)
    fitted = _estimator(class_prob, method, num_comp, pret_type).fit(values, classes.numbers)
    decision = fitted.decide(values)
    model = Struct(type="da", **calculated_fields(decision, classes), prob=decision.responses.T)
    settings = Struct(_settings(fitted) | row_settings(values, pret_type) | classes.stored(values))
    features = fitted.preprocessing_.apply(values)
    if fitted.pca_ is not None:
        settings.model_pca = pca_struct(values, fitted.preprocessing_, fitted.pca_, pret_type)
        features = settings.model_pca.T
    if method == "linear":
        L = fitted.canonical_loadings_
        Lstd = L * features.std(axis=0, ddof=1)[:, None]
        model.update(L=L, Lstd=Lstd, S=fitted.canonical_scores(values))
    return Struct(model, settings=settings, **classes.closing_fields())


def da_estimator(model: Struct) -> DiscriminantAnalysis:
    """Give the native estimator, learnt from a model struct's samples as MATLAB's `classify` is."""
    require_model(model, "da")
    settings = settings_of(model)
    is_pretreated = settings.keys() & {"pret_type", "preprocess_columns"}
    form = Pretreatment.of_settings(settings) if is_pretreated else _UNSCALED
    native = _estimator(settings.class_prob, settings.method, settings.get("num_comp"), form)
    return refitted(native, model)


def dapred(X: ArrayLike, model: Struct) -> Struct:
    """Give `class_pred`, `prob` and, from a linear model, the canonical scores `S`."""
    fitted = da_estimator(model)
    values = matrix(X, fitted.n_features_in_)
    decision = fitted.decide(values)
    pred = Struct(predicted_fields(decision, stored_names(model)), prob=decision.responses.T)
    if fitted.boundary == "linear":
        pred.S = fitted.canonical_scores(values)
    return pred


@both_forms
def dacv(
    X: ArrayLike,
    class_: ArrayLike,
    cv_type: str,
    cv_groups: int,
    class_prob: int,
    method: str,
    num_comp: int | None = None,
    pret_type: Pretreatment = _UNSCALED,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate discriminant analysis, with the PCA refitted in every fold."""
    values, classes = training_set(X, class_)
    model = _estimator(class_prob, method, num_comp, pret_type)
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    return cv_struct(found, classes, _settings(model) | pret_type.settings())


@both_forms
def dacompsel(
    X: ArrayLike,
    class_: ArrayLike,
    cv_type: str,
    cv_groups: int,
    class_prob: int,
    method: str,
    pret_type: Pretreatment,
    max_comp: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Give the cross-validated `er` and `ner` of 1 to `max_comp` principal components."""
    values, classes = training_set(X, class_)
    model = _estimator(class_prob, method, None, pret_type)
    grid = make_grid(model, count("max_comp", max_comp))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, grid, **draws)
    settings = Struct(pret_type.settings() | found.settings | _settings(model))
    del settings["num_comp"]
    settings.max_comp = found.n_candidates
    return Struct(found.curves("er", "ner"), settings=settings)


def damultinormality(X: ArrayLike, doplot: int = 1) -> Struct:
    """Give the sorted squared Mahalanobis `distances` and their χ² `quantiles`.

    Unless `doplot` is 0, they are drawn in `figure`. Normal data lie along its line.
    """
    values = matrix(X)
    n, p = values.shape
    normal = Gaussians.learn(values, np.zeros(n, np.intp), 1, pooled=True)
    if normal.rank < p:
        raise ValueError(
            f"The covariance of X is singular: {n} sample(s) support only the first {normal.rank} "
            f"of {p} variables. Use PCA first, and pass pca_model(X, num_comp, pret_type).T."
        )
    distances = np.square((values - normal.centre) @ normal.whitenings[0]).sum(axis=1)
    result = Struct(distances=np.sort(distances), quantiles=chdtri(p, (n - np.arange(n) - 0.5) / n))
    if doplot:
        result.figure = plot_multinormality(result.quantiles, result.distances).figure
    return result


METHOD = Method(
    "da",
    lambda fields: "class_prob" in fields or fields & {"prob", "yc", "dist"} == {"prob"},
    da_estimator,
    dafit,
    dapred,
    dacv,
    dacompsel,
)
