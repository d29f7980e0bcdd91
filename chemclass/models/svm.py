"""Support vector machines."""

import copy
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, first_largest, one_hot
from chemclass.algebra.folds import deal
from chemclass.algebra.machines import KERNELS, Kernel, Machines, fit_machines, platt_sigmoid
from chemclass.measures.checks import check_option, check_positive
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.reduction import Components, ReducingClassifier
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

_PLATT_FOLDS = 5


@stored("svm", "machines sigmoids")
class SVM(ReducingClassifier):
    """Support vector machine (SVM), on the variables or on PCA scores.

    Two classes share one machine; with more, each has its own against the rest. Responses are the
    decision values, ±1 on the margin, and the largest wins.

    Parameters
    ----------
    kernel : {"linear", "rbf", "polynomial"}
        xᵀy, exp(−‖x − y‖²) or (1 + xᵀy)³.
    C : float
        The cost of a sample within the margin.
    kernel_scale : float or "auto"
        X is divided by it. "auto" is 1 for the linear kernel, else the root of the total variance.
    n_components : int, "auto" or None
        As for `DiscriminantAnalysis`.
    scaling, row_treatment
        As for `PLSDA`.
    random_state : int or None
        Deals the five folds whose decision values calibrate the probabilities.

    Attributes
    ----------
    machines_
        Its `support` rows, `vectors`, `coefficients` and `bias`.
    sigmoids_ : (machines, 2)
        Slope and intercept of the log odds.

    References
    ----------
    Cortes and Vapnik, Mach. Learn. 20, 273 (1995). Platt, in Advances in Large Margin Classifiers
    (MIT Press, 1999).

    Examples
    --------
    >>> model = SVM(C=10, scaling="none").fit([[0], [1], [3], [4]], list("aabb"))
    >>> model.responses([[1], [5]]).round(2).tolist()
    [[1.0, -1.0], [-3.0, 3.0]]
    """

    tuned_parameter = "C"
    tuned_values = (0.1, 1.0, 10.0, 100.0, 1000.0)
    fast_folds = True
    description = "a support vector machine (SVM)"
    references = (
        "Cortes and Vapnik, Mach. Learn. 20, 273 (1995).",
        "Platt, in Advances in Large Margin Classifiers (MIT Press, 1999).",
    )
    response_name = "decision value"

    def __init__(
        self,
        kernel: str = "linear",
        C: float = 1.0,
        kernel_scale: float | Literal["auto"] = "auto",
        n_components: Components = None,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        random_state: int | None = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.kernel_scale = kernel_scale
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        check_option("kernel", self.kernel, KERNELS)
        check_positive("C", self.C)
        if self.kernel_scale != "auto":
            check_positive("kernel_scale", self.kernel_scale, below=1e100)

    def _kernel(self, features: Floats) -> Kernel:
        if self.kernel_scale != "auto":
            return Kernel(self.kernel, float(self.kernel_scale))
        spread = 1.0 if self.kernel == "linear" else np.sqrt(features.var(axis=0).sum())
        return Kernel(self.kernel, float(spread) or 1.0)

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        features, members = self._learn_features(X), _members(codes, len(self.classes_))
        kernel = self._kernel(features)
        self.machines_ = fit_machines(features, members, kernel, [self.C])[0]
        margins = self.machines_.margins(features)
        for fold in deal(codes, groups, _PLATT_FOLDS, inputs.generator(self.random_state)):
            train = fold.train(len(X))
            # A fold that takes a whole class away keeps the values of the full model.
            if len(np.unique(codes[train])) == len(self.classes_):
                inner = fit_machines(features[train], members[:, train], kernel, [self.C])[0]
                margins[:, fold.test] = inner.margins(features[fold.test])
        self.sigmoids_ = np.array(list(map(platt_sigmoid, margins, members)))

    def _decide(self, X: Floats) -> Decision:
        return _decision(self.machines_, self._features(X))

    def _importances(self) -> Floats:
        linear = self.kernel == "linear"
        return self._by_variable(self.machines_.weights.T) if linear else super()._importances()

    def _log_odds(self, responses: Floats) -> Floats:
        slopes, intercepts = self.sigmoids_.T[..., None]
        return _by_class(slopes * responses[: len(slopes)] + intercepts)

    def _log_probabilities(self, responses: Floats) -> Floats:
        return log_expit(self._log_odds(responses))

    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own Platt probability; with two classes the rows sum to 1."""
        return self._by_block(X, lambda block: expit(self._log_odds(self._decide(block).responses)))

    def _fold_decisions(
        self, features: Floats, members: Bools, held_out: Floats, costs: Sequence[float]
    ) -> list[tuple[Machines, Decision]]:
        fitted = fit_machines(features, members, self._kernel(features), costs)
        return [(machines, _decision(machines, held_out)) for machines in fitted]

    def predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[float] | None,
    ) -> Predictions:
        """All costs share one kernel, and no probabilities are calibrated."""
        costs = values or [self.C]
        for cost in costs:
            check_positive("C", cost)
        model = copy.copy(self)
        features, members = model._learn_features(X), _members(codes, len(classes))
        found = model._fold_decisions(features, members, model._features(held_out), costs)
        return Predictions.of_candidates([decision for _, decision in found])


def _members(codes: Ints, n_classes: int) -> Bools:
    return one_hot(codes, 1 if n_classes == 2 else n_classes)


def _by_class(by_machine: Floats) -> Floats:
    return np.vstack([by_machine, -by_machine]) if len(by_machine) == 1 else by_machine


def _decision(machines: Machines, features: Floats) -> Decision:
    responses = _by_class(machines.margins(features))
    # The first class needs a value above 0, so the later class takes a tie.
    return Decision(responses, first_largest(responses[::-1])[::-1])
