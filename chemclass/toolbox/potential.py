"""Potential functions: fit, predict, validate and select."""

from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.algebra.density import Density, percentile_neighbours
from chemclass.algebra.pca import Pca
from chemclass.errors import UnsuitableError
from chemclass.models.potential import PotentialFunctions, check_percentile, check_smoothing
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.arguments import Pretreatment, matrix, scalar
from chemclass.toolbox.chance import rounded_anew
from chemclass.toolbox.class_models import (
    Task,
    predicted_fields,
    stored_target,
    takes_target,
    with_class_model,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pca import capped, optional_components, stored_pca
from chemclass.toolbox.pretreatment import param_struct, stored_preprocessing, variable_rows
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws
from chemclass.validation.grid import Grid


class PotentialsOverflow(UnsuitableError):
    """The toolbox goes on with infinite potentials."""


class _PlainPotentials(PotentialFunctions):
    """Responds with the potentials themselves, which underflow as the toolbox's do."""

    fast_folds = True
    percentile: float

    def _learn_pca(self, scaled: Floats, subject: str) -> Pca | None:
        if isinstance(self.n_components, int):
            return Pca.reduce(scaled, capped(self.n_components, scaled.shape), subject)
        return super()._learn_pca(scaled, subject)

    def _respond(self, model: Density, X: Floats) -> Floats:
        if model.log_heights.max() > np.log(np.finfo(float).max):
            raise PotentialsOverflow(
                f"The potentials of these {len(model.sd)} variables overflow. Give num_comp, "
                "or use chemclass.PotentialFunctions, which works in logarithms."
            )
        potentials = np.exp(model.log_sums(X) + model.log_heights) / len(model.points)
        # At a kernel's peak the potential is flat, so moving the data would not change it.
        return rounded_anew(potentials, potentials)

    def _passes(self, responses: Floats, thresholds: Floats) -> Bools:
        """The toolbox lets the last digit decide a tie."""
        return responses > thresholds

    def _thresholds(
        self,
        density: Density,
        members: Floats,
        groups: Ints | None,
        alpha: float | None,
        subject: str,
    ) -> Floats:
        return _percentile(self._respond(density, members), self.percentile)


def _percentile(potentials: Floats, perc: float) -> Floats:
    high, low, share = percentile_neighbours(potentials, perc)
    return high + share * (low - high)


def _estimator(task: Task, smoot: float, perc: float, num_comp: Any) -> _PlainPotentials:
    check_smoothing("smoot", scalar(smoot))
    check_percentile("perc", scalar(perc))
    components = optional_components(num_comp)
    return _PlainPotentials(scalar(smoot), components, percentile=scalar(perc), **task.parameters())


def _recorded(num_comp: Any) -> Any:
    return np.nan if num_comp is None else scalar(num_comp)


@takes_target
@described
def potfit(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    smoot: float,
    perc: float,
    pret_type: Pretreatment,
    num_comp: float | None = None,
) -> Struct:
    """Fit potential functions: a Gaussian kernel density of one class.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {smoot}
    {perc}
    {pret_type}
    {optional_pca}

    Returns
    -------
    Struct
        The model.

        {target_calculated}
        - `P` (n,): the potentials.
        - `settings`: the arguments and data; `thr`, above which a potential is accepted; `Xclass`,
          the target's scaled rows or scores; and the scaling `param`, or else `model_pca`.

    Examples
    --------
    {wines}
    >>> potfit(X, y + 1, 1, 0.6, 95, "auto", 3).class_param.conf_mat.tolist()
    [[56, 3, 0], [17, 102, 0]]
    """
    task = Task.read(X, class_, target_class, pret_type)
    fitted = _estimator(task, smoot, perc, num_comp).fit(task.X, task.y)
    (density,) = fitted.class_models_
    preprocessing, pca = cast(Preprocessing, density.preprocessing), density.pca
    P = fitted.responses(task.X)[:, 0]
    # The threshold may be one of these very potentials, which must then not pass it by rounding.
    thr = float(_percentile(P[task.member], fitted.percentile))
    settings = {
        "thr": thr,
        "smoot": fitted.smoothing,
        "perc": fitted.percentile,
        "num_comp": _recorded(num_comp),
        "param": param_struct(preprocessing.columns, pret_type) if pca is None else np.nan,
        "model_pca": np.nan if pca is None else task.pca_struct(preprocessing, pca),
        "Xclass": density.points,
    }
    return Struct(type="pf", P=P, **task.model_fields(thr < P, settings))


def _restored[Estimator: PotentialFunctions](method: type[Estimator], model: Struct) -> Estimator:
    """Give an estimator with the struct's numbers; its threshold is still a plain potential."""
    target, settings = stored_target(model, "pf"), model.settings
    if isinstance(settings.get("model_pca"), Struct):
        preprocessing, pca = stored_pca(settings.model_pca, model)
        n_components = pca.loadings.shape[1]
        points = np.reshape(settings.Xclass, (-1, n_components)).astype(float)
    else:
        preprocessing = stored_preprocessing(settings, settings.param)
        pca, n_components = None, None
        columns = np.transpose(settings.Xclass)
        points = variable_rows(columns, np.shape(columns)[-1], preprocessing).T.copy()
    smoot, perc = scalar(settings.smoot), scalar(settings.perc)
    density = Density.around(points, preprocessing, pca, np.array([smoot], dtype=float))
    fitted = method(smoot, n_components, target=target, percentile=perc)
    return with_class_model(fitted, model, density, float(scalar(settings.thr)))


@described
def potpred(X: ArrayLike, model: Struct) -> Struct:
    """Accept or reject new samples with a model of potential functions.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {target_predicted}
        - `P` (n,): the potentials.

    Examples
    --------
    {wines}
    >>> model = potfit(X, y + 1, 1, 0.6, 95, "auto", 3)
    >>> potpred(X[::60], model).class_pred.tolist()
    [1, 0, 1]
    """
    fitted = _restored(_PlainPotentials, model)
    P, accepted, _ = fitted._decide_given(matrix(X, fitted.n_features_in_))
    return Struct(predicted_fields(fitted, accepted[0]), P=P[0])


def pot_estimator(model: Struct) -> PotentialFunctions:
    """Give the native estimator with a model struct's numbers."""
    fitted = _restored(PotentialFunctions, model)
    if not 0 < fitted.thresholds_[0] < np.inf:
        raise ValueError(
            f"model has the threshold {fitted.thresholds_[0]:g}: its potentials left the range of "
            "floats. Fit chemclass.PotentialFunctions to model.settings.raw_data instead."
        )
    fitted.thresholds_ = np.log(fitted.thresholds_[0]) * np.array([1.0, -1.0])
    return fitted


@takes_target
@described
def potcv(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    smoot: float,
    perc: float,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    num_comp: float | None = None,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate potential functions.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {smoot}
    {perc}
    {pret_type}
    {cv}
    {optional_pca}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {target_validated}

    Examples
    --------
    {wines}
    >>> cv = potcv(X, y + 1, 1, 0.6, 95, "auto", "vene", 5, 3)
    >>> round(cv.class_param.ner, 2)
    0.87
    """
    task = Task.read(X, class_, target_class, pret_type)
    model = _estimator(task, smoot, perc, num_comp)
    settings = {"smoot": model.smoothing, "num_comp": _recorded(num_comp)}
    return task.cross_validated(model, (cv_type, cv_groups), settings, **draws)


@takes_target
@described
def potsmootsel(
    X: ArrayLike,
    class_: ArrayLike,
    target_class: int | str,
    perc: float,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    num_comp: float | None = None,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate potential functions with the r = 12 smoothings 0.1, 0.2, … 1.2.

    Parameters
    ----------
    {X}
    {class_}
    {target_class}
    {perc}
    {pret_type}
    {cv}
    {optional_pca}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures; `settings.smoot_range` lists the smoothings.

        {target_selected}

    Examples
    --------
    {wines}
    >>> res = potsmootsel(X, y + 1, 1, 95, "auto", "vene", 5, 3)
    >>> res.er[:4].round(2).tolist()
    [0.5, 0.5, 0.47, 0.31]
    """
    task = Task.read(X, class_, target_class, pret_type)
    model = _estimator(task, 1.0, perc, num_comp)
    settings = {
        "smoot_range": np.array(model.tuned_values),
        "perc": model.percentile,
        "num_comp": _recorded(num_comp),
    }
    grid = Grid("smoothing", model.tuned_values)
    return task.selection(model, (cv_type, cv_groups), grid, settings, **draws)
