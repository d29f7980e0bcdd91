"""Back-propagation networks: settings, fit, predict and validate."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, one_hot
from chemclass.measures.checks import check_option
from chemclass.models.backprop import ASSIGNMENTS, Backpropagation, output_sweeps
from chemclass.toolbox.arguments import Pretreatment, count, matrix, positive, scalar, training_set
from chemclass.toolbox.classifiers import (
    EveryNumber,
    calculated_fields,
    cv_struct,
    predicted_fields,
)
from chemclass.toolbox.pretreatment import param_struct, stored_preprocessing
from chemclass.toolbox.stored import (
    require_model,
    restored,
    settings_of,
    stored_classes,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws, validate

_SETTINGS = ("num_hidden_neurons", "learning_rate", "alpha", "iter", "assignation_type")


class _ToolboxNetwork(EveryNumber, Backpropagation):
    fast_folds = True
    given_weights: Sequence[ArrayLike] | None = None

    def _starting_weights(self, shapes: list[tuple[int, int]]) -> list[Floats]:
        if self.given_weights is None:
            return super()._starting_weights(shapes)
        cells = _cells(self.given_weights)
        if [np.squeeze(W).shape for W in cells] != [np.empty(s).squeeze().shape for s in shapes]:
            raise ValueError(f"initial_W must hold a matrix for each layer, of shapes {shapes}.")
        return [
            matrix(np.reshape(W, s), name="initial_W") for W, s in zip(cells, shapes, strict=True)
        ]

    def _step_factors(self, layer_inputs: list[Floats], sums: list[Floats]) -> list[Floats]:
        """Between hidden layers the toolbox takes the weighted sums in place of the outputs."""
        return [layer_inputs[0], *sums[:-2], layer_inputs[-1]]


def _cells(cell: Any) -> list[Any]:
    return list(cell.ravel() if getattr(cell, "dtype", None) == np.dtype(object) else cell)


def _parameters(settings: Struct) -> dict[str, Any]:
    if not isinstance(settings, dict) or not settings.keys() >= set(_SETTINGS):
        raise TypeError(
            f"settings must be a struct with {', '.join(_SETTINGS)}. "
            "Make one with backpropagationsettings."
        )
    hidden, rate, alpha, epochs, rule = (settings[name] for name in _SETTINGS)
    check_option("assignation_type", rule, ASSIGNMENTS)
    return {
        "hidden_neurons": tuple(count("num_hidden_neurons", size) for size in np.ravel(hidden)),
        "learning_rate": positive("learning_rate", rate),
        "momentum": 0.0 if scalar(alpha) == 0 else positive("alpha", alpha, below=1),
        "n_epochs": count("iter", epochs),
        "assignment": rule,
        "initial_weights": "normal",
    }


def backpropagationsettings(num_hidden_neurons: ArrayLike, learning_rate: float) -> Struct:
    """Give a network's settings, which may be changed. `doplot` has no effect."""
    settings = Struct(
        num_hidden_neurons=np.array(num_hidden_neurons).flatten(),
        learning_rate=learning_rate,
        alpha=0.5,
        iter=1000,
        assignation_type="thr",
        doplot=1,
    )
    _parameters(settings)
    return settings


def backpropagationfit(
    X: ArrayLike,
    class_: ArrayLike,
    settings: Struct,
    *,
    initial_W: Sequence[ArrayLike] | None = None,
    random_state: int | None = None,
) -> Struct:
    """Train a network on autoscaled X, from `initial_W` or from random weights.

    >>> settings = backpropagationsettings([3], 0.5)
    >>> backpropagationfit([0, 1, 3, 4], [1, 1, 2, 2], settings, random_state=0).class_calc.tolist()
    [1, 1, 2, 2]
    """
    values, classes = training_set(X, class_)
    fitted = _ToolboxNetwork(**_parameters(settings), random_state=random_state)
    fitted.given_weights = initial_W
    decision = fitted.fit(values, classes.numbers).decide(values)
    sweeps = output_sweeps(decision.responses, one_hot(classes.numbers - 1, len(fitted.classes_)))
    thr_val, sn, sp = np.swapaxes(sweeps, 0, 1)
    stored = Struct(
        network_settings=Struct(deepcopy(dict(settings))),
        param=param_struct(fitted.preprocessing_.columns, Pretreatment("auto")),
        thr=fitted.thresholds_,
        thr_val=thr_val,
        sp=sp.T,
        sn=sn.T,
        error=fitted.errors_,
        **{name: value for name, value in classes.stored(values).items() if value.size},
    )
    return Struct(
        type="backprop",
        W=np.fromiter(fitted.weights_, object),
        output_pred=decision.responses.T,
        **calculated_fields(fitted, decision, classes),
        settings=stored,
        **classes.closing_fields(),
    )


def backprop_estimator(model: Struct) -> Backpropagation:
    """Give the native estimator with a model struct's numbers."""
    require_model(model, "backprop")
    settings = settings_of(model)
    parameters, thresholds = _parameters(settings.network_settings), np.ravel(settings.thr)
    widths = [*parameters["hidden_neurons"], len(thresholds)]
    preprocessing = stored_preprocessing(settings, settings.param)
    return restored(
        Backpropagation(**parameters),
        stored_classes(model, len(thresholds)),
        len(preprocessing.columns.mean),
        preprocessing,
        weights_=[np.reshape(W, (-1, n)) for W, n in zip(_cells(model.W), widths, strict=True)],
        errors_=np.ravel(settings.error),
        output_range_=np.array([model.output_pred.min(axis=0), model.output_pred.max(axis=0)]),
        thresholds_=thresholds,
    )


def backpropagationpred(X: ArrayLike, model: Struct) -> Struct:
    """Predict from the numbers stored in a model, whether it was fitted here or in MATLAB."""
    fitted = backprop_estimator(model)
    decision = fitted.decide(matrix(X, fitted.n_features_in_))
    return Struct(output_pred=decision.responses.T, **predicted_fields(decision, model))


def backpropagationcv(
    X: ArrayLike,
    class_: ArrayLike,
    settings: Struct,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate a network; `random_state` also fixes its starting weights."""
    values, classes = training_set(X, class_)
    model = _ToolboxNetwork(**_parameters(settings), random_state=draws.get("random_state"))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    return cv_struct(found, classes, {"network_settings": Struct(deepcopy(dict(settings)))})
