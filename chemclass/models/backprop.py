"""Back-propagation networks."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import Literal

import numpy as np

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, first_largest, one_hot, ratio_or_zero
from chemclass.algebra.network import network_outputs, train_network
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.measures import balanced_threshold, falling_thresholds, sweep_rates
from chemclass.measures.checks import check_option, check_positive
from chemclass.models.base import Classifier
from chemclass.models.predictions import Decision
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

ASSIGNMENTS = ("thr", "max")
MOST_NEURONS = 10_000


def output_sweeps(outputs: Floats, members: Bools) -> list[tuple[Floats, Floats, Floats]]:
    """Give each class's thresholds, sensitivity and specificity; outputs are classes × rows."""
    cuts = falling_thresholds(1.1 * outputs.max(), 0.9 * outputs.min())
    return [(cuts, *sweep_rates(*pair, cuts)) for pair in zip(members, outputs, strict=True)]


@stored("backprop", "weights errors output_range thresholds")
@documented()
class Backpropagation(Classifier):
    """Back-propagation network of logistic layers, trained by full-batch descent with momentum.

    Responses are the outputs, which estimate 0/1 membership.

    Parameters
    ----------
    hidden_neurons : int, sequence of int or "auto", default="auto"
        The size of each hidden layer. "auto" is one layer with two neurons for each class, and at
        least five.
    learning_rate : float or "auto", default="auto"
        It multiplies a gradient summed over the n samples, so more samples need a lower rate.
        "auto" is 0.01, or 5 / n if that is less.
    momentum : float, default=0.5
        The share of each step that is added to the next, from 0 to below 1.
    n_epochs : int, default=1000
        The number of passes through the training samples.
    assignment : {"thr", "max"}, default="thr"
        "thr" assigns the class whose output is above its threshold, if there is exactly one;
        "max" the largest output, each range-scaled on its training values.
    {scaling}
    {row_treatment}
    random_state : int or None, default=0
        The seed of the starting weights.
    initial_weights : {"scaled", "normal"}, default="scaled"
        "normal" draws standard normal weights, as the toolbox does; many variables then saturate
        the neurons from the start. "scaled" divides them by the root of their layer's inputs.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    weights_ : list of ndarray of shape (n_inputs, n_outputs)
        One matrix for each layer. The last row of the first is its bias.
    thresholds_ : ndarray of shape (n_classes,)
        The outputs at which sensitivity and specificity meet in training.
    errors_ : ndarray of shape (n_epochs,)
        Each epoch's summed squared error, over n. It shows whether training has settled.

    References
    ----------
    Rumelhart, Hinton and Williams, Nature 323, 533 (1986).

    Examples
    --------
    >>> from chemclass import Backpropagation
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> Backpropagation(hidden_neurons=4).fit(X, y).predict(X[[0, 100, 177]]).tolist()
    [0, 1, 2]
    """

    tuned_parameter = "hidden_neurons"
    tuned_values = (2, 3, 5, 10, 20)
    slow_to_tune = True
    fast_folds = True
    description = "a back-propagation network"
    references = ("Rumelhart, Hinton and Williams, Nature 323, 533 (1986).",)
    response_name = "output"

    def __init__(
        self,
        hidden_neurons: int | Sequence[int] | Literal["auto"] = "auto",
        learning_rate: float | Literal["auto"] = "auto",
        momentum: float = 0.5,
        n_epochs: int = 1000,
        assignment: str = "thr",
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        random_state: int | None = 0,
        *,
        initial_weights: str = "scaled",
    ) -> None:
        self.hidden_neurons = hidden_neurons
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.n_epochs = n_epochs
        self.assignment = assignment
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.random_state = random_state
        self.initial_weights = initial_weights

    def _check_settings(self) -> None:
        super()._check_settings()
        self._hidden_sizes()
        if self.learning_rate != "auto":
            check_positive("learning_rate", self.learning_rate, below=1e6)
        if not isinstance(self.momentum, Real) or not 0 <= self.momentum < 1:
            raise InputError(
                Argument("momentum", self.momentum), " must be at least 0 and below 1."
            )
        inputs.whole_number("n_epochs", self.n_epochs)
        check_option("assignment", self.assignment, ASSIGNMENTS)
        check_option("initial_weights", self.initial_weights, ("scaled", "normal"))

    def _hidden_sizes(self, n_classes: int = 2) -> list[int]:
        if isinstance(self.hidden_neurons, str) and self.hidden_neurons == "auto":
            return [max(5, 2 * n_classes)]
        sizes = np.ravel(self.hidden_neurons).tolist() or [self.hidden_neurons]
        return [inputs.whole_number("hidden_neurons", size, most=MOST_NEURONS) for size in sizes]

    def _starting_weights(self, shapes: list[tuple[int, int]]) -> list[Floats]:
        rng = inputs.generator(self.random_state)
        drawn = [rng.standard_normal(shape) for shape in shapes]
        return drawn if self.initial_weights == "normal" else [W / len(W) ** 0.5 for W in drawn]

    def _step_factors(self, layer_inputs: list[Floats], sums: list[Floats]) -> list[Floats]:
        return layer_inputs

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        scaled, members = self._learn_scaling(X), one_hot(codes, len(self.classes_))
        shapes = list(pairwise([X.shape[1] + 1, *self._hidden_sizes(len(members)), len(members)]))
        self.weights_, self.errors_ = train_network(
            scaled,
            np.ascontiguousarray(members.T, dtype=float),
            self._starting_weights(shapes),
            min(0.01, 5 / len(X)) if self.learning_rate == "auto" else self.learning_rate,
            self.momentum,
            self.n_epochs,
            self._step_factors,
        )
        outputs = network_outputs(scaled, self.weights_).T
        self.output_range_ = np.array([outputs.min(axis=1), outputs.max(axis=1)])
        sweeps = output_sweeps(outputs, members)
        self.thresholds_ = np.array([balanced_threshold(*sweep) for sweep in sweeps])

    def _preference(self, responses: Floats) -> Floats:
        low, high = self.output_range_[..., None]
        # Outputs that a saturated network holds near 0 can span a subnormal range.
        with np.errstate(over="ignore"):
            return ratio_or_zero(responses - low, high - low)

    def _decide(self, X: Floats) -> Decision:
        outputs = network_outputs(self.scaling_.apply(X), self.weights_).T
        if self.assignment == "thr":
            accepted = outputs > self.thresholds_[:, None]
        else:
            accepted = first_largest(self._preference(outputs))
        return Decision(outputs, accepted, np.zeros(len(outputs)))
