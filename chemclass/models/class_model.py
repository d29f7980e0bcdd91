"""What class models share: each class is learnt from its own rows, and accepts or rejects."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, first_largest
from chemclass.algebra.density import Density
from chemclass.algebra.folds import folds_from_numbers
from chemclass.algebra.subspace import Subspace
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.measures import codes_in
from chemclass.measures.checks import check_positive
from chemclass.measures.labels import class_position, label_array
from chemclass.models.base import Classifier
from chemclass.models.model import Drawing
from chemclass.models.predictions import Decision, Predictions
from chemclass.steps.base import Step
from chemclass.steps.preprocessing import Preprocessing
from chemclass.storage import stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike

DEFAULT_ALPHA = 0.05
UNNAMED = "target"
# Limits come from 20 folds up to 50 samples, 10 folds at 100, and 5 from 200 on.
_FOLDS_BY_SAMPLES = 1000


def target_and_rest(target: Any) -> NDArray[Any]:
    return label_array([target, f"not {target}"])


@stored(None, "class_models thresholds")
class ClassModel[Space: (Subspace, Density)](Classifier):
    """Base of the class models. A subclass supplies `_learn_class`.

    `class_models_` holds a model for each class, or for the target alone. Then `classes_` are the
    target and the rest, and the second column of every result mirrors the first.
    """

    target: Any
    alpha: float | None
    class_models_: list[Space]
    _distance_name: ClassVar[str] = "distance"

    def _learn_class(
        self,
        X: Floats,
        member: Bools,
        groups: Ints | None,
        alpha: float | None,
        values: Sequence[Any],
        subject: str,
    ) -> tuple[Space, Floats]:
        """Model the members for the tuned parameter's `values`, as far as the data support them.

        Give the model and each value's threshold; with no `alpha`, the toolbox's.
        """
        raise NotImplementedError

    def _leading_steps(self) -> tuple[Step, ...]:
        """A selector needs all classes. What follows it is learnt from each class's own rows."""
        steps = self._own_steps()
        return steps[: max((i + 1 for i, step in enumerate(steps) if step.supervised), default=0)]

    def _new_preprocessing(self, X: Floats) -> tuple[Preprocessing, Floats]:
        steps = self._own_steps()[len(self._leading_steps()) :]
        return Preprocessing.learn(X, steps, self.scaling, self._names_)

    def _held_out(
        self,
        members: Floats,
        groups: Ints | None,
        measure: Callable[[Floats, Floats], Floats],
        subject: str,
    ) -> tuple[Floats, int]:
        """Join `measure(training rows, held-out rows)` over folds of one class, on the last axis.

        Also give the number of samples behind them. A fold that cannot be fitted is passed over.
        """
        units = np.arange(len(members))
        if groups is not None:
            units = np.unique(groups, return_inverse=True)[1]
        # The more samples there are, the less a model changes for lack of a fold.
        n_folds = int(np.clip(_FOLDS_BY_SAMPLES // (units.max() + 1), 5, 20))
        found, n_samples = [], 0
        for fold in folds_from_numbers(units % n_folds) if units.any() else []:
            with suppress(RankError):
                found.append(measure(np.delete(members, fold.test, axis=0), members[fold.test]))
                n_samples += len(set(units[fold.test].tolist()))
        if n_samples < 2:
            raise RankError(
                f"No limit for new samples can be found for {subject}: too few of them differ, "
                "replicates aside. Add other samples."
            )
        return np.concatenate(found, axis=-1), n_samples

    def _preference(self, responses: Floats) -> Floats:
        """Measure each response by its own class's threshold, since each has its own scaling."""
        if (nearness := self._nearness(self.class_models_, responses[None])) is not None:
            return nearness.reshape(responses.shape)
        margins: Floats = responses - self.thresholds_[:, None]
        return margins

    def _nearness(self, models: list[Space], responses: Floats) -> Floats | None:
        """Put the responses (candidates, classes, rows) on one scale, if the nearest class wins."""
        return None

    def _passes(self, responses: Floats, thresholds: Floats) -> Bools:
        return responses >= thresholds

    def _respond(self, model: Space, X: Floats) -> Floats:
        return model.responses(X)

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.alpha is not None:
            check_positive("alpha", self.alpha, below=1)
        if np.ndim(self.target):
            raise InputError(
                Argument("target", self.target),
                " must be one class, or None for a model of every class.",
            )

    def _judged_classes(
        self, classes: NDArray[Any], codes: Ints, fitted: bool = False
    ) -> tuple[NDArray[Any], Ints]:
        labels = classes.tolist()
        if fitted:
            target = self.classes_.tolist()[0] if len(self.class_models_) == 1 else None
        else:
            target = labels[0] if self.target is None and len(labels) == 1 else self.target
        if target is None:
            return classes, codes
        # A class number that was typed or read as text is still that class.
        matches = np.array([label == target or str(label) == str(target) for label in labels])
        if not fitted:
            if not matches.any():
                raise InputError(Argument("target", target), f" is not in y: choose from {labels}.")
            target = labels[matches.argmax()]
        elif target == UNNAMED and not {UNNAMED, f"not {UNNAMED}"} & set(labels):
            raise ValueError(
                f"The model was fitted without y, so it cannot tell which of {labels} is its "
                "class. Name the class with target= before fitting."
            )
        return target_and_rest(target), (~matches).astype(np.intp)[codes]

    @documented()
    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn a model of the target, or of every class.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,), default=None
            Each sample's class. Without it, all samples are the target.
        {groups}

        Returns
        -------
        self
        """
        return super().fit(X, y, groups)  # type: ignore[arg-type]

    def _given_classes(self, y: ArrayLike | None, n_rows: int) -> tuple[NDArray[Any], Ints]:
        only = [UNNAMED if self.target is None else self.target]
        return super()._given_classes(only * n_rows if y is None else y, n_rows)

    def _learn_classes(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        values: Sequence[Any] | None,
    ) -> tuple[list[Space], Floats]:
        """Give the models, and their thresholds as candidates × models."""
        alone = not codes.any()
        alpha = DEFAULT_ALPHA if alone and self.alpha is None else self.alpha
        values = [getattr(self, str(self.tuned_parameter))] if values is None else values
        models, thresholds = [], []
        for code, label in enumerate(classes.tolist()):
            member = codes == code
            subject = f"class {label!r} with {member.sum()} sample(s) to train on"
            if member.sum() < 2:
                raise RankError(f"No model fits {subject}: one class needs two or more. Add some.")
            model, cuts = self._learn_class(X, member, groups, alpha, values, subject)
            models.append(model)
            thresholds.append(cuts)
            if alone or self.target is not None:
                break
        usable = min(map(len, thresholds))
        return models, np.column_stack([cuts[:usable] for cuts in thresholds])

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        self.class_models_, (cuts,) = self._learn_classes(X, self.classes_, codes, groups, None)
        self.thresholds_ = cuts if len(cuts) > 1 else np.append(cuts, -cuts)

    def _judge(self, models: list[Space], thresholds: Floats, X: Floats) -> tuple[Floats, Bools]:
        """Give responses and acceptances, as (candidates, classes, rows)."""
        responses = np.stack([self._respond(m, X)[: len(thresholds)] for m in models], axis=1)
        accepted = self._passes(responses, thresholds[:, : len(models), None])
        if (nearness := self._nearness(models, responses)) is not None:
            accepted &= first_largest(np.where(accepted, nearness, -np.inf))
        if len(models) > 1:
            return responses, accepted
        return np.hstack([responses, -responses]), np.hstack([accepted, ~accepted])

    def _decide(self, X: Floats) -> Decision:
        responses, accepted = self._judge(self.class_models_, self.thresholds_[None], X)
        return Decision(responses[0], accepted[0])

    def _predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[Any] | None,
    ) -> Predictions:
        models, thresholds = self._learn_classes(X, classes, codes, groups, values)
        return Predictions(*self._judge(models, thresholds, held_out), None, len(thresholds))

    @documented()
    def decision_function(self, X: ArrayLike) -> Floats:
        """Give each response's margin over its threshold.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            A single value is positive where `predict` gives the second class. With a `target`,
            that is "not the target".
        """
        return self._by_block(X, self._margins, one_sample=False)

    def _margins(self, X: Floats) -> Floats:
        decision = self._decide(X)
        margins = self._preference(decision.responses)
        if len(margins) > 2:
            # A nearer class that rejects the sample stays below the one that accepts it.
            best = self._best_codes(decision)[None]
            below = np.nextafter(np.take_along_axis(margins, best, axis=0), -np.inf)
            return np.where(
                np.arange(len(margins))[:, None] == best, margins, margins.clip(max=below)
            )
        # A sample right on the threshold must still get the sign of its class.
        size = np.maximum(np.abs(margins[1] - margins[0]) / 2, 1e-300)
        return np.asarray(np.where(self._best_codes(decision), size, -size))

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        caption = "The training samples against the limit of each class model."
        yield caption, partial(self.plot_acceptance, X, y)

    @documented()
    def distances(self, X: ArrayLike) -> Floats:
        """Give each sample's distance from each class model.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_models)
            Minus the responses; the limits are `-thresholds_`.
        """
        return -self.responses(X)[:, : len(self.class_models_)]

    @documented()
    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Give the accuracy of `predict`; any other class counts as "not the target".

        Parameters
        ----------
        {X}
        {y}
        sample_weight : array-like of shape (n_samples,), default=None
            How much each sample counts.

        Returns
        -------
        float
        """
        predicted = self.predict(X)
        classes, codes = self._judged_classes(*inputs.class_codes(y, len(predicted)), fitted=True)
        return float(np.average(codes_in(classes, predicted) == codes, weights=sample_weight))

    @property
    def _modelled(self) -> list[Any]:
        return list(self.classes_.tolist()[: len(self.class_models_)])

    @documented()
    def plot_acceptance(
        self, X: ArrayLike, y: ArrayLike | None = None, axes: "AxesLike" = None
    ) -> "AxesArray":
        """Draw each sample's distance beside each model's limit.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,), default=None
            Classes by which to colour the points.
        {axes}

        Returns
        -------
        ndarray of matplotlib Axes
            One for each modelled class.
        """
        from chemclass.plots import plot_distances

        distances, name = self.distances(X), self._distance_name
        return plot_distances(self._modelled, distances, -self.thresholds_, axes, y=y, name=name)

    @documented()
    def plot_coomans(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        pair: Sequence[Any] | None = None,
        ax: "AxLike" = None,
    ) -> "Axes":
        """Draw the distances from two class models against each other, with their limits.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,), default=None
            Classes by which to colour the points.
        pair : two labels, default=None
            The classes; by default the first two.
        {ax}

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots import plot_coomans

        distances, name = self.distances(X), self._distance_name
        if distances.shape[1] < 2:
            raise ValueError(
                "A Coomans plot needs the models of two classes. Fit several classes with "
                "target=None, or use plot_acceptance."
            )
        if pair is not None and (np.shape(pair) != (2,) or pair[0] == pair[1]):
            raise ValueError(f"pair={pair!r} must name two of {self._modelled}.")
        two = [0, 1] if pair is None else [class_position(self.classes_, label) for label in pair]
        return plot_coomans(self._modelled, distances, -self.thresholds_, two, ax, y=y, name=name)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags
