"""SIMCA and UNEQ: fit, predict, validate and select. They differ only in the distance."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.algebra.subspace import Subspace
from chemclass.models.simca import SIMCA
from chemclass.models.subspace_model import SubspaceModel, distance_sweep
from chemclass.models.uneq import UNEQ
from chemclass.toolbox.arguments import Pretreatment, count, matrix, scalar
from chemclass.toolbox.class_models import (
    Task,
    predicted_fields,
    stored_target,
    takes_target,
    with_class_model,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pca import capped, distance_fields, stored_pca
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws, component_grid


class _Capped(SubspaceModel):
    """Lowers each count of components to what the toolbox's PCA gives for the class at hand."""

    def _learn_class(
        self,
        X: Floats,
        member: Bools,
        groups: Ints | None,
        alpha: float | None,
        values: Sequence[int],
        subject: str,
    ) -> tuple[Subspace, Floats]:
        counts = [capped(value, (int(member.sum()), X.shape[1])) for value in values]
        return super()._learn_class(X, member, groups, alpha, counts, subject)


class _CappedSIMCA(_Capped, SIMCA):
    fast_folds = True


class _CappedUNEQ(_Capped, UNEQ):
    fast_folds = True


def _estimator[Estimator: (SIMCA, UNEQ)](
    method: type[Estimator], task: Task, num_comp: int
) -> SIMCA | UNEQ:
    if task.member.all():
        raise ValueError(
            "class holds only the target, but the toolbox's threshold needs other samples too. "
            f"Add some, or use chemclass.{method.__name__}(alpha=0.05).fit(X)."
        )
    kind = _CappedSIMCA if method is SIMCA else _CappedUNEQ
    return kind(count("num_comp", num_comp), **task.parameters())


def _distances(fitted: SIMCA | UNEQ, X: Floats) -> dict[str, Any]:
    """Give the fields that a model and a prediction share."""
    (space,) = fitted.class_models_
    projection = space.project(X)
    fields = {"T": projection.scores, **distance_fields(projection)}
    fields["Thot_reduced"] = projection.t2 * space.weights[0]
    if isinstance(fitted, UNEQ):
        del fields["Qres"]
        return fields
    reduced = projection.q * space.weights[1]
    return fields | {"Qres_reduced": reduced, "distance": np.hypot(fields["Thot_reduced"], reduced)}


def _fit[Estimator: (SIMCA, UNEQ)](method: type[Estimator], task: Task, num_comp: int) -> Struct:
    fitted = _estimator(method, task, num_comp).fit(task.X, task.y)
    (space,) = fitted.class_models_
    pca = task.pca_struct(space.preprocessing, space.pca)
    limits = {name: pca.settings[name] for name in ("tlim", "qlim")[: 1 + (method is SIMCA)]}
    distances, thr = fitted.distances(task.X)[:, 0], float(-fitted.thresholds_[0])
    thr_val, sn, sp = distance_sweep(task.member, distances)
    settings = {"sp": sp, "sn": sn, "thr_val": thr_val, "thr": thr}
    settings["num_comp"] = pca.settings.num_comp
    return Struct(
        type=method.__name__.lower(),
        **_distances(fitted, task.X),
        **limits,
        modelpca=pca,
        **task.model_fields(distances <= thr, settings),
    )


def _restored[Estimator: (SIMCA, UNEQ)](method: type[Estimator], model: Struct) -> Estimator:
    target = stored_target(model, method.__name__.lower())
    preprocessing, pca = stored_pca(model.modelpca, model)
    tlim, qlim = scalar(model.tlim), scalar(model.get("qlim", 0))
    weights = np.array([[1 / tlim], [1 / qlim if qlim > 0 else 0.0]])
    n_components = pca.loadings.shape[1]
    space = Subspace(preprocessing, pca, np.array([n_components]), weights)
    fitted = method(n_components, target=target)
    return with_class_model(fitted, model, space, -scalar(model.settings.thr))


def _predict(fitted: SIMCA | UNEQ, X: ArrayLike) -> Struct:
    values = matrix(X, fitted.n_features_in_)
    accepted = fitted.accepted(values)[:, 0]
    return Struct(_distances(fitted, values) | predicted_fields(fitted, accepted))


def _validate[Estimator: (SIMCA, UNEQ)](
    method: type[Estimator], task: Task, num_comp: int, cv: tuple[str, int], draws: Draws
) -> Struct:
    settings = {"num_comp": count("num_comp", num_comp)}
    return task.cross_validated(_estimator(method, task, num_comp), cv, settings, **draws)


def _select[Estimator: (SIMCA, UNEQ)](
    method: type[Estimator], task: Task, cv: tuple[str, int], draws: Draws
) -> Struct:
    return task.selection(_estimator(method, task, 1), cv, component_grid(task.X), {}, **draws)


@takes_target
@described
def simcafit(
    X: ArrayLike, class_: ArrayLike, target_class: int | str, num_comp: int, pret_type: Pretreatment
) -> Struct:
    """Fit SIMCA: a PCA of one class, which accepts the samples that are near it in T² and Q.

    The threshold lies where sensitivity meets specificity, so X needs other classes too.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {num_comp}
    {pret_type}

    Returns
    -------
    Struct
        The model.

        {target_calculated}
        {distances}
        {simca}
        - `tlim`, `qlim`: the 95% limits of T² and Q.
        {subspace}

    Examples
    --------
    {wines}
    >>> simcafit(X, y + 1, 1, 2, "auto").class_param.conf_mat.tolist()
    [[58, 1, 0], [3, 116, 0]]
    """
    return _fit(SIMCA, Task.read(X, class_, target_class, pret_type), num_comp)


@described
def simcapred(X: ArrayLike, model: Struct) -> Struct:
    """Accept or reject new samples with a SIMCA model.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {target_predicted}
        {distances}
        {simca}

    Examples
    --------
    {wines}
    >>> model = simcafit(X, y + 1, 1, 2, "auto")
    >>> simcapred(X[::60], model).class_pred.tolist()
    [1, 0, 0]
    """
    return _predict(simca_estimator(model), X)


def simca_estimator(model: Struct) -> SIMCA:
    """Give the native estimator with a model struct's numbers."""
    return _restored(SIMCA, model)


@takes_target
@described
def simcacv(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    num_comp: int,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate SIMCA.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {num_comp}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {target_validated}

    Examples
    --------
    {wines}
    >>> cv = simcacv(X, y + 1, 1, 2, "auto", "vene", 5)
    >>> round(cv.class_param.ner, 2)
    0.97
    """
    task = Task.read(X, class_, target_class, pret_type)
    return _validate(SIMCA, task, num_comp, (cv_type, cv_groups), draws)


@takes_target
@described
def simcacompsel(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate SIMCA with 1 to r components.

    r is the least of n, p and 20, less one if that is above 2.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures; NaN past a fold's rank.

        {target_selected}

    Examples
    --------
    {wines}
    >>> res = simcacompsel(X, y + 1, 1, "auto", "vene", 5)
    >>> res.er[:4].round(2).tolist()
    [0.02, 0.03, 0.04, 0.05]
    """
    task = Task.read(X, class_, target_class, pret_type)
    return _select(SIMCA, task, (cv_type, cv_groups), draws)


@takes_target
@described
def uneqfit(
    X: ArrayLike, class_: ArrayLike, target_class: int | str, num_comp: int, pret_type: Pretreatment
) -> Struct:
    """Fit UNEQ: a PCA of one class, which accepts the samples that are near it in T².

    The threshold lies where sensitivity meets specificity, so X needs other classes too.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {num_comp}
    {pret_type}

    Returns
    -------
    Struct
        The model.

        {target_calculated}
        {uneq}
        - `tlim`: the 95% limit of T².
        {subspace}

    Examples
    --------
    {wines}
    >>> uneqfit(X, y + 1, 1, 2, "auto").class_param.conf_mat.tolist()
    [[52, 7, 0], [16, 103, 0]]
    """
    return _fit(UNEQ, Task.read(X, class_, target_class, pret_type), num_comp)


@described
def uneqpred(X: ArrayLike, model: Struct) -> Struct:
    """Accept or reject new samples with a UNEQ model.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {target_predicted}
        {uneq}

    Examples
    --------
    {wines}
    >>> model = uneqfit(X, y + 1, 1, 2, "auto")
    >>> uneqpred(X[::60], model).class_pred.tolist()
    [1, 0, 0]
    """
    return _predict(uneq_estimator(model), X)


def uneq_estimator(model: Struct) -> UNEQ:
    """Give the native estimator with a model struct's numbers."""
    return _restored(UNEQ, model)


@takes_target
@described
def uneqcv(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    num_comp: int,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate UNEQ.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {num_comp}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {target_validated}

    Examples
    --------
    {wines}
    >>> cv = uneqcv(X, y + 1, 1, 2, "auto", "vene", 5)
    >>> round(cv.class_param.ner, 2)
    0.86
    """
    task = Task.read(X, class_, target_class, pret_type)
    return _validate(UNEQ, task, num_comp, (cv_type, cv_groups), draws)


@takes_target
@described
def uneqcompsel(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate UNEQ with 1 to r components.

    r is the least of n, p and 20, less one if that is above 2.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {pret_type}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures; NaN past a fold's rank.

        {target_selected}

    Examples
    --------
    {wines}
    >>> res = uneqcompsel(X, y + 1, 1, "auto", "vene", 5)
    >>> res.er[:4].round(2).tolist()
    [0.09, 0.14, 0.14, 0.09]
    """
    task = Task.read(X, class_, target_class, pret_type)
    return _select(UNEQ, task, (cv_type, cv_groups), draws)
