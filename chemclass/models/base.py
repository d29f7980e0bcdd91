"""What every classifier shares: labels, unassigned samples and the fold protocol."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import column_or_1d

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot, sole_class
from chemclass.algebra.folds import Fold
from chemclass.docstrings import documented
from chemclass.measures import decode_labels
from chemclass.models.guard import Guard, PendingGuard
from chemclass.models.model import Model
from chemclass.models.predictions import Decision, Predictions
from chemclass.replicates import find_replicates
from chemclass.steps.base import Context
from chemclass.steps.chain import Chain
from chemclass.storage import stored

if TYPE_CHECKING:
    from chemclass.models.diagnostics import Diagnostics


@stored(None, "classes guard")
class Classifier(ClassifierMixin, Model):  # type: ignore[misc]
    """Base of the classifiers. A subclass supplies `_learn` and `_decide`, on treated rows."""

    #: The parameter that a search varies innermost, and the values worth trying.
    tuned_parameter: ClassVar[str | None] = None
    tuned_values: ClassVar[Sequence[Any]] = ()
    #: Whether a later one of those values makes a simpler model.
    later_is_simpler: ClassVar[bool] = False
    #: Whether a study leaves that parameter at its default, unless asked: the search gains little.
    slow_to_tune: ClassVar[bool] = False
    #: Set in a class itself, it lets validation call `_predict_fold` in place of `fit`.
    fast_folds: ClassVar[bool] = False
    response_name: ClassVar[str] = "response"
    classes_: NDArray[Any]
    _pending_: PendingGuard | None = None
    #: The names of the variables that the leading steps keep.
    _names_: list[str] | None = None

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        """Fit to treated rows, whose codes index `classes_`."""
        raise NotImplementedError

    def _decide(self, X: Floats) -> Decision:
        """Judge treated rows; the result is classes × rows."""
        raise NotImplementedError

    def _preference(self, responses: Floats) -> Floats:
        """Rank the classes, for `predict` to choose from where the rule assigns none."""
        return responses

    def _given_classes(self, y: ArrayLike | None, n_rows: int) -> tuple[NDArray[Any], Ints]:
        """Give the classes to train on, and each row's code."""
        if inputs.shape_of(y)[1:] == (1,):
            y = column_or_1d(y, warn=True)
        classes, codes = self._judged_classes(*inputs.class_codes(y, n_rows))
        inputs.require_two_classes(classes)
        return classes, codes

    def _judged_classes(
        self, classes: NDArray[Any], codes: Ints, fitted: bool = False
    ) -> tuple[NDArray[Any], Ints]:
        """Give the truth as this model sees it; for a class model, its target and the rest.

        With `fitted`, these are rows to be judged by what it has learnt, not rows to train on.
        """
        return classes, codes

    @documented()
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn the row treatment, the scaling and the model from training samples.

        Parameters
        ----------
        {X}
        {y}
        groups : array-like of shape (n_samples,) or "none", default=None
            Rows with the same value, such as the replicates of one sample, share a fold wherever
            the model cross-validates by itself. So do exact copies, and replicates that the index
            names, unless this is "none".

        Returns
        -------
        self
            The fitted model.
        """
        self._check_settings()
        values, names = self._checked_table(X)
        classes, codes = self._given_classes(y, len(values))
        units, leading = find_replicates(X, groups, codes, values).groups, self._leading_steps()
        # The guard sees the rows as they are before a selector.
        cut = next((i for i, step in enumerate(leading) if step.supervised), len(leading))
        first, whole_rows = Chain.learn(leading[:cut], values, Context(names, codes, units))
        context = Context(first.names(names), codes, units)
        last, treated = Chain.learn(leading[cut:], whole_rows, context)
        fitted = self._fitted(treated, classes, codes, units, _names_=last.names(context.names))
        fitted.steps_ = Chain((*first.steps, *last.steps))
        later = () if last.steps else self._own_steps()[cut:]
        fitted._pending_ = PendingGuard(whole_rows, context, len(last.steps), later)
        self._take_over(fitted, X, values, names)
        return self

    def _fitted(
        self, X: Floats, classes: NDArray[Any], codes: Ints, groups: Ints | None, **changes: Any
    ) -> Self:
        """Give a new model with these settings, less `changes`, fitted to treated rows."""
        model: Self = self._unfitted_copy(classes_=classes, **changes)
        model._learn(X, codes, groups)
        return model

    def _predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[Any] | None,
    ) -> Predictions:
        """Fit to treated rows and judge `held_out`, for each of the tuned parameter's `values`.

        Validation calls this. A subclass overrides it where the values can share their work.
        """
        changes = [{}] if values is None else [{str(self.tuned_parameter): v} for v in values]
        decisions: list[Decision] = []
        for change in changes:
            try:
                decisions.append(
                    self._fitted(X, classes, codes, groups, **change)._decide(held_out)
                )
            except RankError:
                if not decisions:
                    raise
                break
        return Predictions.of_candidates(decisions)

    def _decide_given(self, X: ArrayLike, training: bool = False) -> Decision:
        """Give `responses` and `accepted` from one pass, each as classes × samples.

        `training` says that these are the training rows, which a method may judge differently.
        """
        parts = [self._decide(block) for _, block in self._blocks(self._new_table(X))]
        responses, accepted, shifts = zip(*parts, strict=True)
        return Decision(np.hstack(responses), np.hstack(accepted), shifts[0])

    @documented()
    def responses(self, X: ArrayLike) -> Floats:
        """Give each class's response, which is higher for likelier members. ROC curves use it.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        return self._by_block(X, lambda block: self._decide(block).responses)

    @documented()
    def accepted(self, X: ArrayLike) -> Bools:
        """Tell which classes accept each sample.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of bool, of shape (n_samples, n_classes)
            The columns are in the order of `classes_`. A row may hold one True, none or several.
        """
        return self._by_block(X, lambda block: self._decide(block).accepted)

    @documented()
    def assign(self, X: ArrayLike) -> NDArray[np.object_]:
        """Give each sample's class by the method's rule, which may leave it unassigned.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of objects, of shape (n_samples,)
            The one class that accepts the sample; None if no class does, or several do.
        """
        codes = self._by_block(X, lambda block: sole_class(self._decide(block).accepted))
        return decode_labels(self.classes_, codes)

    @documented()
    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give every sample a class, as scikit-learn expects.

        Even a blank gets one. For new samples in the laboratory, use `prediction_table`.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            What `assign` gives, with the likeliest class in place of None.
        """
        codes = self._by_block(X, lambda block: self._best_codes(self._decide(block)), False)
        labels: NDArray[Any] = self.classes_[codes]
        return labels

    @property
    def guard_(self) -> Guard | None:
        """What `far_outside` goes by; None in a model from MATLAB or from a version 1 file."""
        return self._pending_.learnt if self._pending_ else vars(self).get("guard_")

    @documented()
    def far_outside(self, X: ArrayLike) -> Bools:
        """Tell which samples lie far outside the training data, as a blank or a foreign one does.

        The treated, autoscaled training rows get a PCA of up to five components. A sample is far
        outside if its T², its Q or its flatness (1 over the standard deviation of its values)
        exceeds 3 (1 + 10/n) times the 99th percentile of n held-out training samples.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of bool, of shape (n_samples,)
            `prediction_table` gives no class where this is True. It is all False for a model that
            was converted from a toolbox struct, or read from a model file of version 1.

        Examples
        --------
        >>> from chemclass import PLSDA
        >>> from sklearn.datasets import load_wine
        >>> X, y = load_wine(return_X_y=True)
        >>> PLSDA().fit(X, y).far_outside([X[0], 10 * X[0]]).tolist()
        [False, True]
        """
        if self.guard_ is None:
            return np.zeros(self._decide_given(X).accepted.shape[1], bool)
        view, steps = copy.copy(self), self.steps_.steps
        view.steps_ = Chain(steps[: len(steps) - self.guard_.n_skipped])
        return view._by_block(X, self.guard_.excludes)

    def _best_codes(self, decision: Decision) -> Ints:
        codes = sole_class(decision.accepted)
        gaps = codes < 0
        codes[gaps] = self._preference(decision.responses[:, gaps]).argmax(axis=0)
        return codes

    def _try_out(self) -> None:
        for method in (self.assign, self.far_outside):
            method(np.ones((1, self.n_features_in_)))

    def _cuts(self) -> Floats | None:
        """Give each class's threshold on its response, if the model has any."""
        return vars(self).get("thresholds_")

    def _screened(self, X: ArrayLike, kind: str | None = None) -> "Diagnostics | None":
        """Give the T² and Q that go with the predictions, if the model has limits for them."""
        return None

    def _importances(self) -> Floats:
        """Give how much each treated variable matters."""
        raise AttributeError(f"{type(self).__name__}, as set, does not rank its variables.")

    @property
    def feature_importances_(self) -> Floats:
        """How much each variable matters, for `SelectFromModel` and `RFE`; 0 if a step drops it."""
        self._require_fitted()
        importances, kept = np.zeros(self.n_features_in_), self.steps_.kept
        importances[np.s_[:] if kept is None else kept] = self._importances()
        return importances


class BatchedClassifier(Classifier):
    """A classifier that fits many folds and label sets at once."""

    def _predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        label_sets: Ints,
        folds: Sequence[Fold],
        values: Sequence[Any] | None,
        with_responses: bool = True,
    ) -> Predictions:
        """Do what `_predict_fold` does, for all folds and all label sets (label sets, rows).

        Without `with_responses`, they may be NaN and take no memory.
        """
        raise NotImplementedError

    def _predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[Any] | None,
    ) -> Predictions:
        rows, label_set = np.vstack([X, held_out]), np.pad(codes, (0, len(held_out)))[None]
        fold = Fold(np.arange(len(X), len(rows)))
        return self._predict_folds(rows, classes, label_set, [fold], values).at(0)


class ProbabilisticClassifier(Classifier):
    """A classifier with class probabilities, which by default are its responses."""

    @documented()
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give the class probabilities.

        So that they agree with `predict`, a class that the assignment rule passed over is held
        just below the class that it chose.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`, and each row sums to 1.
        """
        return self._by_block(X, self._normalised, one_sample=False)

    def _normalised(self, X: Floats) -> Floats:
        decision = self._decide(X)
        chosen = one_hot(self._best_codes(decision), len(self.classes_))
        weights = self._log_probabilities(decision.responses)
        weights = weights - np.where(chosen, weights, 0.0).sum(axis=0)
        return softmax(np.where(chosen, 0.0, np.minimum(weights, -1e-12)), axis=0)

    def _log_probabilities(self, responses: Floats) -> Floats:
        """Give finite logarithms of the probabilities, up to a constant for each row."""
        return np.log(np.maximum(responses, 1e-300))
