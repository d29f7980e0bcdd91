"""Support vector machines."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, first_largest, one_hot
from chemclass.algebra.folds import stratified_folds
from chemclass.algebra.machines import (
    KERNELS,
    Kernel,
    Machines,
    count_wins,
    fit_machines,
    platt_sigmoid,
)
from chemclass.algebra.priors import PRIORS, equal_class_weights
from chemclass.docstrings import documented
from chemclass.measures.checks import check_option, check_positive
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.reduction import N_COMPONENTS, Components, ReducingClassifier
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

_PLATT_FOLDS = 5


@stored("svm", "machines sigmoids")
@documented(n_components=N_COMPONENTS)
class SVM(ReducingClassifier):
    """Support vector machine (SVM), on the variables or on PCA scores.

    Each pair of classes has a machine, and the class that wins most of its pairs is assigned. A
    class's response is its least decision value against any other class: above 0 if it beats them
    all, and 1 on the margin. Of classes with equally many wins, the higher response is assigned.

    Parameters
    ----------
    kernel : {"linear", "rbf", "polynomial"}, default="linear"
        xᵀy, exp(−‖x − y‖²) or (1 + xᵀy)³.
    C : float, default=1.0
        The cost of a sample within the margin. A higher one follows the training rows more closely.
    kernel_scale : float or "auto", default="auto"
        X is divided by it. "auto" is 1 for the linear kernel, else the root of the total variance.
    {n_components}
    {scaling}
    {row_treatment}
    random_state : int or None, default=0
        The seed of the five folds whose decision values calibrate the probabilities.
    priors : {"equal", "proportional"}, default="equal"
        "equal" gives every class the same weight: a sample of class g costs C n / (G n_g), for n
        samples in G classes. With "proportional" each costs C, which favours the large classes.
    multiclass : {"pairs", "rest"}, default="pairs"
        "pairs" is the vote of one against one. With "rest", each class has one machine against
        all the others, whose decision value is its response, and the largest wins.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    machines_ : object
        Holds the `support` row numbers, their `vectors`, and each machine's `coefficients` and
        `bias`. The pairs are in the order (0, 1), (0, 2), … (1, 2), …

    References
    ----------
    Cortes and Vapnik, Mach. Learn. 20, 273 (1995). Platt, in Advances in Large Margin Classifiers
    (MIT Press, 1999).

    Examples
    --------
    >>> from chemclass import SVM
    >>> model = SVM(C=10, scaling="none").fit([[0], [1], [3], [4]], list("aabb"))
    >>> model.responses([[1], [5]]).round(2).tolist()
    [[1.0, -1.0], [-3.0, 3.0]]
    """

    tuned_parameter = "C"
    fast_folds = True
    description = "a support vector machine (SVM)"
    references = (
        "Cortes and Vapnik, Mach. Learn. 20, 273 (1995).",
        "Platt, in Advances in Large Margin Classifiers (MIT Press, 1999).",
    )
    response_name = "decision value"
    _calibration_: "_Calibration"

    def __init__(
        self,
        kernel: str = "linear",
        C: float = 1.0,
        kernel_scale: float | Literal["auto"] = "auto",
        n_components: Components = None,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        random_state: int | None = 0,
        *,
        priors: str = "equal",
        multiclass: str = "pairs",
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.kernel_scale = kernel_scale
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.random_state = random_state
        self.priors = priors
        self.multiclass = multiclass

    @property
    def tuned_values(self) -> Sequence[float]:  # type: ignore[override]
        """The costs that a search tries."""
        # On variables of unit variance, higher costs gain a linear kernel nothing, and take long.
        if self.kernel == "linear" and self.scaling in ("auto", "scal"):
            return (0.001, 0.01, 0.1, 1.0, 10.0)
        return (0.1, 1.0, 10.0, 100.0, 1000.0)

    def _check_settings(self) -> None:
        super()._check_settings()
        check_option("kernel", self.kernel, KERNELS)
        check_option("priors", self.priors, PRIORS)
        check_option("multiclass", self.multiclass, ("pairs", "rest"))
        inputs.generator(self.random_state)
        check_positive("C", self.C)
        if self.kernel_scale != "auto":
            check_positive("kernel_scale", self.kernel_scale, below=1e100)

    def _kernel(self, features: Floats) -> Kernel:
        if self.kernel_scale != "auto":
            return Kernel(self.kernel, float(self.kernel_scale))
        spread = 1.0 if self.kernel == "linear" else np.sqrt(features.var(axis=0).sum())
        return Kernel(self.kernel, float(spread) or 1.0)

    def _machines(
        self, features: Floats, codes: Ints, kernel: Kernel, costs: Sequence[float]
    ) -> list[Machines]:
        tasks, n_classes = codes[None], len(self.classes_)
        if self.multiclass == "rest" and n_classes > 2:
            tasks = 1 - one_hot(codes, n_classes)
        return fit_machines(features, tasks, kernel, costs, self.priors == "equal")

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        features = self._learn_features(X)
        self.machines_ = self._machines(features, codes, self._kernel(features), [self.C])[0]
        self._calibration_ = _Calibration(copy.copy(self), features, codes, groups)

    @property
    def sigmoids_(self) -> Floats:
        """The slope and intercept of each class's log odds, as (n_classes, 2); for two, (1, 2).

        Finding them takes five more fits, which wait until probabilities are first needed.
        """
        saved: Floats | None = vars(self).get("sigmoids_")
        return self._calibration_.sigmoids if saved is None else saved

    def _decision(self, machines: Machines, features: Floats) -> Decision:
        margins, n_classes = machines.margins(features), len(self.classes_)
        merits = responses = margins
        if self.multiclass == "pairs" or n_classes == 2:
            wins, responses = count_wins(margins, n_classes)
            merits = np.where(wins == wins.max(axis=0), responses, -np.inf)
        # The first class needs a value above 0, so the later class takes a tie.
        return Decision(responses, first_largest(merits[::-1])[::-1])

    def _decide(self, X: Floats) -> Decision:
        return self._decision(self.machines_, self._features(X))

    def _importances(self) -> Floats:
        linear = self.kernel == "linear"
        return self._by_variable(self.machines_.weights.T) if linear else super()._importances()

    def _log_odds(self, responses: Floats) -> Floats:
        slopes, intercepts = self.sigmoids_.T[..., None]
        odds: Floats = slopes * responses[: len(slopes)] + intercepts
        return np.vstack([odds, -odds]) if len(odds) == 1 else odds

    def _log_probabilities(self, responses: Floats) -> Floats:
        return log_expit(self._log_odds(responses))

    @documented()
    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own probability, by Platt's sigmoid of its response.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The rows sum to 1 for two classes only; those of `predict_proba` always do.
        """
        return self._by_block(X, lambda block: expit(self._log_odds(self._decide(block).responses)))

    def _fold_decisions(
        self, features: Floats, codes: Ints, held_out: Floats, costs: Sequence[float]
    ) -> list[tuple[Machines, Decision]]:
        fitted = self._machines(features, codes, self._kernel(features), costs)
        return [(machines, self._decision(machines, held_out)) for machines in fitted]

    def _predict_fold(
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
        model = self._unfitted_copy(classes_=classes)
        features = model._learn_features(X)
        found = model._fold_decisions(features, codes, model._features(held_out), costs)
        return Predictions.of_candidates([decision for _, decision in found])


class _Calibration:
    """Platt's sigmoids of a fitted SVM, on held-out responses."""

    def __init__(self, model: SVM, features: Floats, codes: Ints, groups: Ints | None) -> None:
        self._training = model, features, codes, groups

    @cached_property
    def sigmoids(self) -> Floats:
        model, features, codes, groups = self._training
        n_classes, kernel = len(model.classes_), model.machines_.kernel
        responses = model._decision(model.machines_, features).responses
        for fold in stratified_folds(
            codes, groups, _PLATT_FOLDS, inputs.generator(model.random_state)
        ):
            train = fold.train(len(codes))
            # A fold that takes a whole class away keeps the values of the full model.
            if len(np.unique(codes[train])) == n_classes:
                (inner,) = model._machines(features[train], codes[train], kernel, [model.C])
                responses[:, fold.test] = model._decision(inner, features[fold.test]).responses
        weights = equal_class_weights(codes)[codes] if model.priors == "equal" else 1.0
        members = one_hot(codes, 1 if n_classes == 2 else n_classes)
        return np.array([platt_sigmoid(responses[g], m, weights) for g, m in enumerate(members)])
