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
from chemclass.toolbox.entries import described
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
    """Make the settings of a back-propagation network.

    Parameters
    ----------
    num_hidden_neurons : int or sequence of int
        The size of each hidden layer.
    learning_rate : float
        It multiplies the gradient, which is summed over the samples.

    Returns
    -------
    Struct
        The two arguments, and these defaults, which you may change.

        - `alpha`, 0.5: the momentum.
        - `iter`, 1000: the number of epochs.
        - `assignation_type`, "thr": the one class above its threshold. "max" takes the largest
          output, each scaled to its training range.
        - `doplot`, 1: it has no effect.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> settings = backpropagationsettings([5, 4], 0.01)
    >>> settings.iter = 500
    """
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


@described
def backpropagationfit(
    X: ArrayLike,
    class_: ArrayLike,
    settings: Struct,
    *,
    initial_W: Sequence[ArrayLike] | None = None,
    random_state: int | None = None,
) -> Struct:
    """Train a back-propagation network on the autoscaled data.

    Parameters
    ----------
    {X}
    {class_}
    {network}
    initial_W : sequence of arrays, default=None
        Each layer's starting weights, shaped as `W`. By default they are standard normal.
    random_state : int, default=None
        The seed of those weights. By default they differ each time.

    Returns
    -------
    Struct
        The model.

        {calculated}
        - `output_pred` (n, G): the network's outputs.
        - `W`: each layer's weights, inputs × outputs. The first has p + 1 rows, the bias last.
        - `settings`: `network_settings` and the data; the scaling `param`; each epoch's `error`;
          the thresholds `thr` (G,); and the sweep `sn`, `sp` and `thr_val`.

    Examples
    --------
    {wines}
    >>> settings = backpropagationsettings([3], 0.01)
    >>> backpropagationfit(X, y + 1, settings, random_state=0).output_pred.shape
    (178, 3)
    """
    values, classes = training_set(X, class_)
    fitted = _ToolboxNetwork(**_parameters(settings), random_state=random_state)
    fitted.given_weights = initial_W
    decision = fitted.fit(values, classes.numbers)._decide_given(values)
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


@described
def backpropagationpred(X: ArrayLike, model: Struct) -> Struct:
    """Predict new samples with a back-propagation network.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The prediction.

        {predicted}
        - `output_pred` (n, G): the network's outputs.

    Examples
    --------
    {wines}
    >>> settings = backpropagationsettings([3], 0.01)
    >>> model = backpropagationfit(X, y + 1, settings, random_state=0)
    >>> backpropagationpred(X[::60], model).class_pred.tolist()
    [1, 2, 2]
    """
    fitted = backprop_estimator(model)
    decision = fitted._decide_given(matrix(X, fitted.n_features_in_))
    return Struct(output_pred=decision.responses.T, **predicted_fields(decision, model))


@described
def backpropagationcv(
    X: ArrayLike,
    class_: ArrayLike,
    settings: Struct,
    cv_type: str,
    cv_groups: int,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate a back-propagation network; `random_state=` also fixes its starting weights.

    Parameters
    ----------
    {X}
    {class_}
    {network}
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
    >>> settings = backpropagationsettings([3], 0.01)
    >>> cv = backpropagationcv(X, y + 1, settings, "vene", 3, random_state=0)
    >>> round(cv.class_param.ner, 2)
    0.99
    """
    values, classes = training_set(X, class_)
    model = _ToolboxNetwork(**_parameters(settings), random_state=draws.get("random_state"))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    return cv_struct(found, classes, {"network_settings": Struct(deepcopy(dict(settings)))})
