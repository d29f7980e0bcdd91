"""k nearest neighbours: fit, predict, validate and select."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints, sole_class
from chemclass.algebra.distances import DISTANCES, Metric
from chemclass.algebra.neighbors import Votes
from chemclass.measures.checks import check_option
from chemclass.models.knn import KNN
from chemclass.steps.chain import Chain
from chemclass.toolbox.arguments import (
    Pretreatment,
    both_forms,
    count,
    matrix,
    training_set,
)
from chemclass.toolbox.chance import current_trial, rounded_anew
from chemclass.toolbox.classifiers import (
    EveryNumber,
    calculated_fields,
    cv_struct,
    refitted,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pretreatment import param_struct, row_settings
from chemclass.toolbox.stored import (
    require_model,
    settings_of,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws, validate
from chemclass.validation.grid import make_grid

MOST_DISTANCES = 20_000**2


class _ToolboxMetric(Metric):
    def table(self, queries: Floats, rows: Floats) -> Floats:
        """Two rows of zeros are 0/0 apart if only ones count. That sorts last, as infinity does."""
        table = super().table(queries, rows)
        if self.name in ("jt", "gle", "ct4"):
            table[np.ix_(~queries.any(axis=1), ~rows.any(axis=1))] = np.inf
        return table


class _ToolboxKNN(EveryNumber, KNN):
    fast_folds = True

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        super()._learn(X, codes, groups)
        self.metric_ = _ToolboxMetric(**vars(self.metric_))

    def _tie_scores(self, votes: Votes) -> Floats:
        """On a tied vote the other classes score the K-th distance, and may win with it."""
        leading = votes.counts == votes.counts.max(axis=0)
        scores = np.where(leading, super()._tie_scores(votes), votes.farthest)
        # A fold knows no class above the largest that it trains on.
        scores[self.codes_.max() + 1 :] = np.inf
        return np.where(leading.sum(axis=0) > 1, scores, ~leading)


def _estimator(K: int, dist_type: str, form: Pretreatment, kind: type[KNN] = _ToolboxKNN) -> KNN:
    check_option("dist_type", dist_type, DISTANCES)
    return kind(count("K", K), dist_type, **form.parameters())


def _distances(fitted: KNN, X: Floats) -> Floats:
    if len(X) * len(fitted.rows_) > MOST_DISTANCES:
        raise ValueError(
            f"D would hold {len(X)} × {len(fitted.rows_)} distances, and the limit is "
            f"{MOST_DISTANCES:,}. Use chemclass.KNN, which keeps no such table."
        )
    metric, queries = fitted.metric_, fitted.preprocessing_.apply(X)
    table = metric.table(queries, fitted.rows_)
    if metric.is_euclidean and (run := current_trial()) and run.rng:
        # The toolbox takes x² + y² − 2xy, which loses digits where rows are far from 0 and close.
        sizes = metric.lengths(queries)[:, None] ** 2 + metric.lengths(fitted.rows_) ** 2
        table = np.sqrt(np.abs(rounded_anew(table**2, sizes)))
    table[np.isinf(table)] = np.nan
    return table


@both_forms
@described
def knnfit(
    X: ArrayLike, class_: ArrayLike, K: int, dist_type: str, pret_type: Pretreatment
) -> Struct:
    """Classify each sample by its K nearest neighbours (kNN) among the others.

    Parameters
    ----------
    {X}
    {class_}
    {K}
    {dist_type}
    {pret_type}

    Returns
    -------
    Struct
        The model.

        {calculated}
        {neighbours}
        - `settings`: the arguments and data, and the scaling `param`.

    Examples
    --------
    {wines}
    >>> knnfit(X, y + 1, 3, "euclidean", "auto").class_param.conf_mat.tolist()
    [[59, 0, 0, 0], [4, 63, 4, 0], [0, 0, 48, 0]]
    """
    values, classes = training_set(X, class_)
    fitted = _estimator(K, dist_type, pret_type).fit(values, classes.numbers)
    D, found = _distances(fitted, values), fitted.neighbors()
    settings = Struct(
        row_settings(values, pret_type),
        param=param_struct(fitted.preprocessing_.columns, pret_type),
        K=fitted.n_neighbors,
        dist_type=dist_type,
        **classes.stored(values),
    )
    return Struct(
        type="knn",
        neighbors=found.rows + 1,
        D=D,
        **calculated_fields(fitted, fitted._vote(found, [fitted.n_neighbors])[0], classes),
        settings=settings,
        **classes.closing_fields(),
    )


@both_forms
@described
def knnpred(
    Xtest: ArrayLike,
    X: ArrayLike,
    class_: ArrayLike,
    K: int,
    dist_type: str,
    pret_type: Pretreatment,
) -> Struct:
    """Classify new samples by their K nearest training samples.

    Parameters
    ----------
    Xtest : array-like of shape (n, p)
        The n new samples, untreated.
    X : array-like of shape (training samples, p)
        The training data.
    class_ : array-like of shape (training samples,)
        Their classes, as numbers from 1 or as text.
    {K}
    {dist_type}
    {pret_type}

    Returns
    -------
    Struct
        The prediction.

        {predicted}
        {neighbours}

    Examples
    --------
    {wines}
    >>> knnpred(X[::60], X, y + 1, 3, "euclidean", "auto").class_pred.tolist()
    [1, 2, 2]
    """
    values, classes = training_set(X, class_)
    new = matrix(Xtest, values.shape[1], "Xtest")
    fitted = _estimator(K, dist_type, pret_type).fit(values, classes.numbers)
    D, found = _distances(fitted, new), fitted.neighbors(new)
    decision = fitted._vote(found, [fitted.n_neighbors])[0]
    assigned = classes.assigned("class_pred", sole_class(decision.accepted))
    return Struct(neighbors=found.rows + 1, D=D, **assigned)


@described
def knn_calc_dist(X: ArrayLike, Xnew: ArrayLike, dist_type: str) -> Floats:
    """Compute the distances from new samples to training samples, both scaled already.

    Parameters
    ----------
    {X}
    Xnew : array-like of shape (m, p)
        The new samples.
    {dist_type}

    Returns
    -------
    ndarray of shape (m, n)
        The distances.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> knn_calc_dist([[0, 0], [3, 0]], [[0, 4]], "euclidean").tolist()
    [[4.0, 5.0]]
    """
    values = matrix(X)
    new = matrix(Xnew, values.shape[1], "Xnew")
    fitted = _estimator(1, dist_type, Pretreatment("none"))
    # Distances need no classes.
    fitted = fitted._fitted(values, np.arange(1), np.zeros(len(values), np.intp), None)
    fitted.steps_ = Chain()
    return _distances(fitted, fitted._measurable(new))


def knn_estimator(model: Struct) -> KNN:
    """Give the native estimator with a model struct's samples and settings."""
    require_model(model, "knn")
    settings = settings_of(model)
    native = _estimator(settings.K, settings.dist_type, Pretreatment.of_settings(settings), KNN)
    return refitted(native, model)


@both_forms
@described
def knncv(
    X: ArrayLike,
    class_: ArrayLike,
    K: int,
    dist_type: str,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate k nearest neighbours.

    Parameters
    ----------
    {X}
    {class_}
    {K}
    {dist_type}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {validated}

    Examples
    --------
    {wines}
    >>> cv = knncv(X, y + 1, 3, "euclidean", "auto", "vene", 5)
    >>> round(cv.class_param.ner, 2)
    0.96
    """
    values, classes = training_set(X, class_)
    model = _estimator(K, dist_type, pret_type)
    found = validate(model, values, classes.numbers, cv_type, cv_groups, every_class=False, **draws)
    settings = {"dist_type": dist_type, "K": model.n_neighbors}
    return cv_struct(found, classes, settings | pret_type.settings())


@both_forms
@described
def knnksel(
    X: ArrayLike,
    class_: ArrayLike,
    dist_type: str,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate k nearest neighbours with K = 1 to 10.

    Parameters
    ----------
    {X}
    {class_}
    {dist_type}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures.

        - `er`, `ner` (10,): the error and non-error rates; NaN past the size of a fold.
        - `class_pred` (10,): for each K, the array of held-out assignments.
        - `settings`: the arguments.

    Examples
    --------
    {wines}
    >>> res = knnksel(X, y + 1, "euclidean", "auto", "vene", 5)
    >>> res.er[:4].round(2).tolist()
    [0.04, 0.04, 0.04, 0.03]
    """
    values, classes = training_set(X, class_)
    model = _estimator(1, dist_type, pret_type)
    grid = make_grid(model)
    found = validate(
        model, values, classes.numbers, cv_type, cv_groups, grid, every_class=False, **draws
    )
    cells = [*found.assigned.astype(np.intp) + 1, *np.empty((found.n_candidates, 0))]
    return Struct(
        found.curves("er", "ner"),
        class_pred=np.fromiter(cells, object, found.n_candidates),
        settings=Struct(pret_type.settings() | found.settings, dist_type=dist_type),
    )
