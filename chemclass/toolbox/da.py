"""Discriminant analysis: fit, predict, validate, select, and check normality."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from chemclass.algebra.arrays import Floats
from chemclass.algebra.gaussians import Gaussians
from chemclass.algebra.priors import PRIORS
from chemclass.measures.checks import check_option
from chemclass.models.da import BOUNDARIES, DiscriminantAnalysis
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
    stored_training_set,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pca import capped, optional_components, pca_struct, projected_on
from chemclass.toolbox.pretreatment import row_settings
from chemclass.toolbox.stored import (
    pca_of,
    require_model,
    scaled_settings,
    settings_of,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import NO_GROUPS, Draws, validate
from chemclass.validation.grid import Grid

_UNSCALED = Pretreatment("none")


def _estimator(
    class_prob: int, method: str, n_components: int | None, form: Pretreatment
) -> DiscriminantAnalysis:
    check_option("method", method, BOUNDARIES)
    if np.ravel(class_prob).tolist() not in ([1], [2]):
        raise ValueError(
            f"class_prob={class_prob!r} is unknown: use 1 for equal priors, 2 for proportional."
        )
    priors = PRIORS[count("class_prob", class_prob) - 1]
    return DiscriminantAnalysis(n_components, method, priors, **form.parameters())


def _asked(num_comp: Any) -> int:
    """Read a `num_comp` for which 0, NaN and None all mean no PCA."""
    components = optional_components(num_comp)
    return components if isinstance(components, int) else 0


def _settings(model: DiscriminantAnalysis) -> dict[str, Any]:
    return {"class_prob": PRIORS.index(model.priors) + 1, "method": model.boundary}


@both_forms
@described
def dafit(
    X: ArrayLike,
    class_: ArrayLike,
    class_prob: int,
    method: str,
    num_comp: int | None = None,
    pret_type: Pretreatment = _UNSCALED,
) -> Struct:
    """Fit linear or quadratic discriminant analysis, on the variables or on PCA scores.

    Parameters
    ----------
    {X}
    {class_}
    {discriminant}
    {discriminant_pca}

    Returns
    -------
    Struct
        The model, of type 'lda', 'qda', 'pcalda' or 'pcaqda'.

        {calculated}
        - `prob` (n, G): the posterior probabilities of the classes that have samples.
        - `L`, `Lstd` (p or a, c): if linear, the loadings of c ≤ G − 1 canonical variables, plain
          and times each variable's sd. `S` (n, c): their scores, of unit variance.
        - `settings`: the arguments and data; the priors `prob`, NaN if equal; and `modelpca`, NaN
          without a PCA.

    Examples
    --------
    {wines}
    >>> dafit(X, y + 1, 1, "linear", 2, "auto").class_param.conf_mat.tolist()
    [[58, 1, 0, 0], [3, 67, 1, 0], [0, 0, 48, 0]]
    """
    values, classes = training_set(X, class_)
    n_components = capped(_asked(num_comp), values.shape) or None
    fitted = _estimator(class_prob, method, n_components, pret_type)
    decision = fitted.fit(values, classes.numbers, NO_GROUPS)._decide_given(values)
    shares = np.bincount(classes.numbers)[classes.used] / len(values)
    settings = Struct(
        row_settings(values, pret_type) | _settings(fitted),
        prob=np.nan if fitted.priors == "equal" else shares,
        modelpca=np.nan,
        num_comp=_asked(num_comp),
        raw_data=values.copy(),
        **{"class": classes.numbers},
    )
    if fitted.pca_ is None:
        features = fitted.preprocessing_.apply(values)
    else:
        settings.modelpca = pca_struct(values, fitted.preprocessing_, fitted.pca_, pret_type)
        features = settings.modelpca.T
    model = Struct(
        type="pca" * bool(n_components) + f"{method[0]}da",
        **calculated_fields(fitted, decision, classes),
        prob=decision.responses.T,
    )
    if method == "linear":
        L = fitted.canonical_loadings_
        Lstd = L * features.std(axis=0, ddof=1)[:, None]
        model.update(L=L, Lstd=Lstd, S=fitted.canonical_scores(values))
    return Struct(model, settings=settings, **classes.closing_fields())


def da_estimator(model: Struct) -> DiscriminantAnalysis:
    """Give the native estimator, learnt from a model struct's samples as MATLAB's `classify` is."""
    require_model(model, "da")
    settings, pca = settings_of(model), pca_of(model)
    n_components = None if pca is None else np.size(pca.E)
    form = Pretreatment.of_settings(scaled_settings(model))
    return refitted(_estimator(settings.class_prob, settings.method, n_components, form), model)


@described
def dapred(X: ArrayLike, model: Struct) -> Struct:
    """Predict new samples with a discriminant model.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {predicted}
        - `prob` (n, G): the posterior probabilities of the classes that have samples.
        - `S` (n, c): the canonical scores, if the model is linear.
        - `T` (n, a), `modelpca`: with a PCA, the scores and the result of `pca_project`.

    Examples
    --------
    {wines}
    >>> model = dafit(X, y + 1, 1, "linear", 2, "auto")
    >>> dapred(X[::60], model).class_pred.tolist()
    [1, 2, 2]
    """
    fitted = da_estimator(model)
    values = matrix(X, fitted.n_features_in_)
    decision = fitted._decide_given(values)
    pred = Struct(predicted_fields(decision, model), prob=decision.responses.T)
    # Scores come from the stored loadings, and so have the signs of the model's own.
    if (pca := pca_of(model)) is not None:
        projected = projected_on(values, pca, model)
        pred.update(T=projected.Tpred, modelpca=projected)
        features, training = pred.T, np.reshape(pca.T, (-1, pred.T.shape[1]))
    else:
        both = values, stored_training_set(model)[0]
        features, training = map(fitted.preprocessing_.apply, both)
    if "L" in model:
        pred.S = (features - training.mean(axis=0)) @ np.reshape(model.L, (features.shape[1], -1))
    return pred


@both_forms
@described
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
    """Cross-validate discriminant analysis, with the PCA refitted in every fold.

    Parameters
    ----------
    {X}
    {class_}
    {cv}
    {discriminant}
    {discriminant_pca}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {validated}

    Examples
    --------
    {wines}
    >>> cv = dacv(X, y + 1, "vene", 5, 1, "linear")
    >>> round(cv.class_param.ner, 2)
    0.99
    """
    values, classes = training_set(X, class_)
    model = _estimator(
        class_prob, method, capped(_asked(num_comp), values.shape) or None, pret_type
    )
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    settings = _settings(model) | {"num_comp": _asked(num_comp)} | pret_type.settings()
    return cv_struct(found, classes, settings)


@both_forms
@described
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
    """Cross-validate discriminant analysis on 1 to r principal components.

    Parameters
    ----------
    {X}
    {class_}
    {cv}
    {discriminant}
    {pret_type}
    max_comp : int
        The most components to try: r is the least of n, p and this. As in `pca_model`, no
        model gets more than min(n, p) − 1.
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures.

        {components_selected}

    Examples
    --------
    {wines}
    >>> res = dacompsel(X, y + 1, "vene", 5, 1, "linear", "auto", 6)
    >>> res.er[:4].round(2).tolist()
    [0.17, 0.02, 0.02, 0.05]
    """
    values, classes = training_set(X, class_)
    model = _estimator(class_prob, method, None, pret_type)
    counts = range(1, min(*values.shape, count("max_comp", max_comp)) + 1)
    grid = Grid("n_components", tuple(capped(size, values.shape) for size in counts))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, grid, **draws)
    settings = Struct(pret_type.settings() | found.settings | _settings(model))
    return Struct(found.curves("er", "ner", "not_ass"), settings=settings)


@described
def damultinormality(X: ArrayLike, doplot: int = 1) -> Floats:
    """Draw squared Mahalanobis distances against χ² quantiles; normal data lie along the line.

    Parameters
    ----------
    {X}
    {doplot}

    Returns
    -------
    ndarray of shape (n, 3)
        By rising distance: each sample's row number from 1, its squared distance from the mean,
        and the χ² quantile at (i − 0.5) / n. The figure is `matplotlib.pyplot.gcf()`.

    Examples
    --------
    {wines}
    >>> damultinormality(X[y == 0, :3])[-1].round(1).tolist()
    [26.0, 12.4, 11.7]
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
    order, quantiles = np.argsort(distances, kind="stable"), chi_square_quantiles(n, p)
    if doplot:
        plot_multinormality(quantiles, distances[order])
    return np.column_stack([order + 1, distances[order], quantiles])


def chi_square_quantiles(n: int, freedom: int) -> Floats:
    quantiles: Floats = chdtri(freedom, (n - np.arange(n) - 0.5) / n)
    return quantiles
