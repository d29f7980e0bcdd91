"""What every estimator shares: input checks, labels, unassigned samples and the fold protocol."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d, validate_data

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot, pieces, sole_class
from chemclass.algebra.rows import RowTreatment, parse_steps
from chemclass.algebra.scaling import SCALINGS
from chemclass.measures import decode_labels
from chemclass.measures.checks import check_option
from chemclass.models.predictions import Decision, Predictions
from chemclass.steps.preprocessing import Preprocessing

# Floats of X handled at a time, so that an image on disk is never held whole.
_BLOCK = 1_000_000


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Base of the estimators. A subclass supplies `_learn` and `_decide`.

    What a model learns goes into attributes that end in an underscore, as arrays, numbers, text,
    lists or the dataclasses of `chemclass.algebra`: those are what `save_model` stores.
    """

    scaling: str
    row_treatment: RowTreatment
    #: The parameter whose values `predict_fold` can try at once, and the values worth trying.
    tuned_parameter: ClassVar[str | None] = None
    tuned_values: ClassVar[Sequence[Any]] = ()
    response_name: ClassVar[str] = "response"

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        """Fit to checked rows, whose codes index `classes_`."""
        raise NotImplementedError

    def _decide(self, X: Floats) -> Decision:
        """Judge checked rows; the result is classes × rows."""
        raise NotImplementedError

    def _preference(self, responses: Floats) -> Floats:
        """Rank the classes, for `predict` to choose from where the rule assigns none."""
        return responses

    def check_settings(self) -> None:
        """Refuse a misspelt or impossible parameter."""
        check_option("scaling", self.scaling, SCALINGS)
        parse_steps(self.row_treatment)

    def judged_classes(
        self, classes: NDArray[Any], codes: Ints, fitted: bool = False
    ) -> tuple[NDArray[Any], Ints]:
        """Give the truth as this model sees it; for a class model, its target and the rest.

        With `fitted`, these are rows to be judged by what it has learnt, not rows to train on.
        """
        return classes, codes

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to X (samples, variables) and classes y (samples,).

        `groups` marks replicates, for whatever the model cross-validates by itself.
        """
        self.check_settings()
        values = self.checked_values(X)
        if inputs.shape_of(y)[1:] == (1,):
            y = column_or_1d(y, warn=True)
        classes, codes = self.judged_classes(*inputs.class_codes(y, len(values)))
        inputs.require_two_classes(classes)
        fitted = self._fitted(values, classes, codes, inputs.group_codes(groups, len(values)))
        if hasattr(X, "columns"):
            validate_data(fitted, X, skip_check_array=True)
        fitted.variables_ = inputs.variable_names(X)
        fitted.fingerprint_ = inputs.fingerprint(values)
        # Taking over the state at the end leaves nothing stale, and nothing half fitted.
        self.__dict__ = fitted.__dict__
        return self

    def checked_values(self, X: ArrayLike) -> Floats:
        """Give training data as floats, or say where a value is unusable."""
        steps = parse_steps(self.row_treatment)
        return inputs.usable_values(inputs.numeric_table(X), steps, inputs.variable_names(X))

    def _fitted(
        self, X: Floats, classes: NDArray[Any], codes: Ints, groups: Ints | None, **changes: Any
    ) -> Self:
        """Give a new model with these settings, less `changes`, fitted to checked rows."""
        model = copy.copy(self)
        model.__dict__ = {k: v for k, v in vars(self).items() if not k.endswith("_")} | changes
        model.classes_, model.n_features_in_ = classes, X.shape[1]
        model._learn(X, codes, groups)
        return model

    def _new_preprocessing(self, X: Floats) -> tuple[Preprocessing, Floats]:
        return Preprocessing.learn(X, parse_steps(self.row_treatment), self.scaling)

    def _learn_preprocessing(self, X: Floats) -> Floats:
        self.preprocessing_, scaled = self._new_preprocessing(X)
        return scaled

    def predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[Any] | None,
    ) -> Predictions:
        """Fit to checked rows and judge `held_out`, for each of the tuned parameter's `values`.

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

    def require_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit(X, y).")

    def _new_table(self, X: ArrayLike, one_sample: bool = True) -> NDArray[Any]:
        """Check that X has the training variables; a vector is taken as one sample."""
        self.require_fitted()
        rows: Any = X
        if one_sample and len(inputs.shape_of(rows)) == 1:
            rows = rows.to_frame().T if hasattr(rows, "to_frame") else np.reshape(rows, (1, -1))
        table = inputs.numeric_table(rows)
        names = inputs.variable_names(rows)
        if names is not None and self.variables_ is not None and names != self.variables_:
            _refuse_names(names, self.variables_)
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Give the training variables as columns."
            )
        return table

    def _blocks(self, table: NDArray[Any]) -> Iterator[tuple[slice, Floats]]:
        steps = parse_steps(self.row_treatment)
        for rows in pieces(len(table), table.shape[1] + 8 * len(self.classes_), _BLOCK):
            yield rows, inputs.usable_values(table[rows], steps, self.variables_, "X", rows.start)

    def _by_block(
        self, X: ArrayLike, result: Callable[[Floats], NDArray[Any]], one_sample: bool = True
    ) -> NDArray[Any]:
        """Join the results for blocks of rows, each of which has the rows on its last axis."""
        table = self._new_table(X, one_sample)
        for rows, block in self._blocks(table):
            part = result(block).T
            if rows.start == 0:
                whole = np.empty((len(table), *part.shape[1:]), part.dtype)
            whole[rows] = part
        return whole

    def decide(self, X: ArrayLike) -> Decision:
        """Give `responses` and `accepted` from one pass, each as classes × samples."""
        parts = [self._decide(block) for _, block in self._blocks(self._new_table(X))]
        responses, accepted, shifts = zip(*parts, strict=True)
        return Decision(np.hstack(responses), np.hstack(accepted), shifts[0])

    def responses(self, X: ArrayLike) -> Floats:
        """Give each class's response, as samples × classes; it is higher for likelier members."""
        return self._by_block(X, lambda block: self._decide(block).responses)

    def accepted(self, X: ArrayLike) -> Bools:
        """Give the samples × classes table of acceptances; a row may hold none or several."""
        return self._by_block(X, lambda block: self._decide(block).accepted)

    def assign(self, X: ArrayLike) -> NDArray[np.object_]:
        """Give the one class that accepts each sample, or None."""
        codes = self._by_block(X, lambda block: sole_class(self._decide(block).accepted))
        return decode_labels(self.classes_, codes)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give what `assign` gives, with the most probable class in place of None."""
        codes = self._by_block(X, lambda block: self._best_codes(self._decide(block)), False)
        labels: NDArray[Any] = self.classes_[codes]
        return labels

    def _best_codes(self, decision: Decision) -> Ints:
        codes = sole_class(decision.accepted)
        gaps = codes < 0
        codes[gaps] = self._preference(decision.responses[:, gaps]).argmax(axis=0)
        return codes

    def was_trained_on(self, X: ArrayLike) -> bool:
        """Tell whether X holds exactly the training rows, in any order."""
        return bool(inputs.fingerprint(self._new_table(X)) == self.fingerprint_)

    def learnt_state(self) -> dict[str, Any]:
        """Give everything that a saved model needs, beside its parameters."""
        return {k: v for k, v in vars(self).items() if k.endswith("_") and not k.startswith("_")}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = "impute" in str(self.row_treatment).lower()
        return tags


class ProbabilisticClassifier(Classifier):
    """A classifier with class probabilities, which by default are its responses."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give the class probabilities, normalised to sum to 1.

        So that they agree with `predict`, a class that the assignment rule passed over is held
        just below the class that it chose.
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


def _refuse_names(names: list[str], trained: list[str]) -> None:
    missing, extra = (
        [name for name in ours if name not in theirs]
        for ours, theirs in ((trained, set(names)), (names, set(trained)))
    )
    problems = [
        f"{what} {', '.join(map(repr, found[:8]))}{' and more' * (len(found) > 8)}"
        for what, found in (("it lacks", missing), ("training had no", extra))
        if found
    ]
    raise ValueError(
        "X's columns do not match the feature names seen in fit: "
        f"{'; '.join(problems) or 'they are in another order'}. "
        "Give the training columns in their order, as listed in model.variables_."
    )
