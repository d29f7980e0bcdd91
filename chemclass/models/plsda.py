"""Partial least squares discriminant analysis."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from chemclass import inputs
from chemclass.algebra import limits
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, first_largest
from chemclass.algebra.folds import Fold
from chemclass.algebra.pls import fit_pls, rotations, selectivity_ratio, vip
from chemclass.algebra.pls_folds import held_out_batches
from chemclass.algebra.pls_residuals import held_out_q
from chemclass.algebra.rows import Rows, RowTreatment, learns, parse_steps
from chemclass.algebra.thresholds import NormalCurves, bayes_thresholds, log_odds, unit_shift
from chemclass.measures import youden_threshold
from chemclass.measures.checks import check_option
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.predictions import Decision, Predictions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike

ASSIGNMENTS = ("bayes", "max", "argmax")


class PLSDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ProbabilisticClassifier):  # type: ignore[misc]
    """Partial least squares discriminant analysis (PLS-DA).

    NIPALS PLS2 on 0/1 class membership, with the numbers of the Classification toolbox.

    Parameters
    ----------
    n_components : int
    scaling : {"auto", "cent", "pareto", "scal", "rang", "none"}
    row_treatment : str or list of str
        "snv", "msc", "der1", "der2", "log10", "impute" or "savgol:WINDOW:ORDER[:DERIVATIVE]",
        alone or chained, as in "snv+savgol:15:2:1". Rows are treated before columns are scaled.
    assignment : {"bayes", "max", "argmax"}
        "bayes" assigns the class whose response is above its threshold, if there is exactly one;
        "max" the most probable class; "argmax" the largest response on the 0/1 scale.
    threshold : {"bayes", "youden"}
        Thresholds lie where the normal curves of members and others cross, or where Youden's J of
        the training responses is largest.

    Attributes
    ----------
    x_scores_, y_scores_ : (samples, components)
    x_loadings_, x_weights_, x_rotations_ : (variables, components)
    y_loadings_ : (classes, components)
    coefficients_ : (variables, classes)
        For preprocessed X; the toolbox's `b`.
    explained_x_variance_, explained_y_variance_ : (components,)
    thresholds_ : (classes,)
    response_shift_ : (classes,)
        Added to the responses, gives the 0/1 scale: the class shares if X is centred, else 0.
    vip_ : (variables,)
    selectivity_ratio_ : (variables, classes)
    t2_limit_, q_limit_, new_q_limit_ : float
        95% limits. The last comes from cross-validated residuals, and flags new samples.

    References
    ----------
    Ballabio and Consonni, Anal. Methods 5, 3790 (2013).

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> PLSDA(n_components=2).fit(X, y).assign(X[[0, 73, 177]]).tolist()
    [0, None, 2]
    """

    tuned_parameter = "n_components"
    tuned_values = range(1, 21)

    def __init__(
        self,
        n_components: int = 2,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        assignment: str = "bayes",
        threshold: str = "bayes",
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.assignment = assignment
        self.threshold = threshold

    def check_settings(self) -> None:
        super().check_settings()
        inputs.whole_number("n_components", self.n_components)
        check_option("assignment", self.assignment, ASSIGNMENTS)
        check_option("threshold", self.threshold, ("bayes", "youden"))

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        scaled = self._learn_preprocessing(X)
        n_classes, columns = len(self.classes_), self.preprocessing_.columns
        pls = fit_pls(scaled, columns, codes, n_classes, self.n_components)
        self.keep_training_rows(scaled, codes, groups)
        self.x_scores_, self.y_scores_ = pls.T, pls.U
        self.x_loadings_, self.y_loadings_, self.x_weights_ = pls.P, pls.Q, pls.W
        self.x_rotations_ = rotations(pls.W, pls.P)
        self.coefficients_ = self.x_rotations_ @ pls.Q.T
        self.normal_curves_ = np.array(pls.curves)[:, -1]
        self.response_shift_ = unit_shift(np.bincount(codes)[:, None], self._curves)[:, 0]
        if self.threshold == "youden":
            self.thresholds_ = _youden_thresholds(pls.Q @ pls.T.T, codes)
        else:
            self.thresholds_ = self._thresholds(NormalCurves(*self.normal_curves_))

    def keep_training_rows(self, scaled: Floats, codes: Ints, groups: Ints | None) -> None:
        """Keep what the Q limits need: they cost more than the fit, and wait to be asked for."""
        self._training_ = scaled, codes, groups

    def _thresholds(self, curves: NormalCurves) -> Floats:
        return bayes_thresholds(curves)

    def _likelihood(self, responses: Floats, curves: NormalCurves) -> Floats:
        """Give something that rises with each class's probability."""
        return log_odds(responses, curves)

    @property
    def _curves(self) -> NormalCurves:
        return NormalCurves(*self.normal_curves_[..., None])

    def _respond(self, X: Floats) -> Floats:
        columns = self.preprocessing_.columns
        # Scaling the coefficients spares a scaled copy of X.
        slopes = self.coefficients_ / columns.divisor[:, None]
        responses: Floats = slopes.T @ self.preprocessing_.rows.apply(X).T
        responses -= (columns.offset @ slopes)[:, None]
        return responses

    def _decide(self, X: Floats) -> Decision:
        responses = self._respond(X)
        return Decision(responses, self._accept(responses), self.response_shift_)

    def _accept(self, responses: Floats) -> Bools:
        if self.assignment == "bayes":
            return responses > self.thresholds_[:, None]
        return self._largest(responses, self._curves, self.response_shift_[:, None])

    def _largest(self, responses: Floats, curves: NormalCurves, shift: Floats) -> Bools:
        if self.assignment == "max":
            return first_largest(self._likelihood(responses, curves))
        return first_largest(responses + shift)

    def _preference(self, responses: Floats) -> Floats:
        return self._likelihood(responses, self._curves)

    def _log_probabilities(self, responses: Floats) -> Floats:
        return log_expit(log_odds(responses, self._curves))

    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own probability, the toolbox's `prob`; rows need not sum to 1."""
        return self._by_block(X, lambda block: expit(log_odds(self._respond(block), self._curves)))

    def transform(self, X: ArrayLike) -> Floats:
        """Give the scores, as samples × components."""
        return self._by_block(
            X, lambda block: (self.preprocessing_.apply(block) @ self.x_rotations_).T, False
        )

    @property
    def _n_features_out(self) -> int:
        """What scikit-learn's mixin needs to name the scores."""
        return int(self.x_scores_.shape[1])

    def diagnostics(self, X: ArrayLike) -> Diagnostics:
        """Give scores, leverage, T² and Q; new samples are held against `new_q_limit_`."""
        scaled = self._by_block(X, lambda block: self.preprocessing_.apply(block).T)
        n = len(self.x_scores_)
        return Diagnostics(
            scaled,
            scaled @ self.x_rotations_,
            self.x_loadings_,
            self._score_squares / (n - 1),
            n,
            self.t2_limit_,
            self.q_limit_ if self.was_trained_on(X) else self.new_q_limit_,
            self.variables_,
        )

    @property
    def _score_squares(self) -> Floats:
        squares: Floats = np.square(self.x_scores_).sum(axis=0)
        return squares

    @property
    def explained_x_variance_(self) -> Floats:
        total = self.preprocessing_.columns.squares(len(self.x_scores_)).sum()
        shares: Floats = self._score_squares * np.square(self.x_loadings_).sum(axis=0) / total
        return shares

    @property
    def explained_y_variance_(self) -> Floats:
        """Shares of the toolbox's Y, which is not centred: with centred X they stay below 1."""
        explained: Floats = self._score_squares * np.square(self.y_loadings_).sum(axis=0)
        return explained / len(self.x_scores_)

    @property
    def vip_(self) -> Floats:
        return vip(self.x_weights_, self.explained_y_variance_)

    @property
    def selectivity_ratio_(self) -> Floats:
        squares = self.preprocessing_.columns.squares(len(self.x_scores_))
        return selectivity_ratio(self.x_loadings_, self.y_loadings_, self._score_squares, squares)

    @property
    def t2_limit_(self) -> float:
        return limits.t2_limit(*self.x_scores_.shape)

    @cached_property
    def q_limit_(self) -> float:
        return limits.residual_q_limit(self._training_[0] - self.x_scores_ @ self.x_loadings_.T)

    @cached_property
    def new_q_limit_(self) -> float:
        scaled, codes, groups = self._training_
        treated = self.preprocessing_.columns.restore(scaled)
        q = held_out_q(treated, codes, groups, self.scaling, self.x_scores_.shape[1])
        return limits.empirical_limit(q) if len(q) else self.q_limit_

    def plot_scores(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        ax: "AxLike" = None,
        **options: Any,
    ) -> "Axes":
        """Draw the scores of X or of the training rows; see `chemclass.plots.plot_scores`."""
        from chemclass.plots import plot_scores

        check_is_fitted(self)
        # A model loaded from a file has its training scores, but not their classes.
        if X is None and y is None and hasattr(self, "_training_"):
            y = self.classes_[self._training_[1]]
        return plot_scores(self, X, y, ax, **options)

    def plot_loadings(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw a panel of loadings per component; see `chemclass.plots.plot_loadings`."""
        from chemclass.plots import plot_loadings

        check_is_fitted(self)
        return plot_loadings(self, axes, **options)

    def plot_coefficients(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw a panel of coefficients per class; see `chemclass.plots.plot_coefficients`."""
        from chemclass.plots import plot_coefficients

        check_is_fitted(self)
        return plot_coefficients(self, axes, **options)

    def plot_vip(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw each variable's VIP; see `chemclass.plots.plot_vip`."""
        from chemclass.plots import plot_vip

        check_is_fitted(self)
        return plot_vip(self, ax, **options)

    def learnt_state(self) -> dict[str, Any]:
        lazy = {"q_limit_": self.q_limit_, "new_q_limit_": self.new_q_limit_}
        return super().learnt_state() | lazy

    def _folds_share_work(self) -> bool:
        return self.threshold != "youden"

    @available_if(_folds_share_work)  # type: ignore[untyped-decorator]
    def predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        labellings: Ints,
        folds: Sequence[Fold],
        values: Sequence[int] | None,
        with_responses: bool = True,
    ) -> Predictions:
        """Do what `predict_fold` does, for all folds and all labellings (labellings, rows).

        Without `with_responses`, they are NaN and take no memory.
        """
        steps, parts = parse_steps(self.row_treatment), []
        wanted = values, with_responses
        if not learns(steps):
            treated = Rows.learn(X, steps)[1]
            return self._predict_treated(treated, len(classes), labellings, folds, *wanted)
        for fold in folds:
            treated = Rows.learn(X[fold.train(len(X))], steps)[0].apply(X)
            parts.append(self._predict_treated(treated, len(classes), labellings, [fold], *wanted))
        return Predictions.joined(parts, axis=-1)

    def predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[int] | None,
    ) -> Predictions:
        rows, treated = Rows.learn(X, parse_steps(self.row_treatment))
        treated = np.vstack([treated, rows.apply(held_out)])
        n, everyone = len(X), np.arange(len(treated))
        labelling = np.pad(codes, (0, len(held_out)))[None]
        fold = Fold(everyone, (everyone < n).astype(np.uint8))
        found = self._predict_treated(treated, len(classes), labelling, [fold], values).at(0)
        if self.threshold == "youden" and self.assignment == "bayes":
            cuts = np.array([_youden_thresholds(model[:, :n], codes) for model in found.responses])
            found = found._replace(accepted=found.responses > cuts[..., None])
        return found.at(np.s_[..., n:])

    def _predict_treated(
        self,
        X: Floats,
        n_classes: int,
        labellings: Ints,
        folds: Sequence[Fold],
        values: Sequence[int] | None,
        with_responses: bool = True,
    ) -> Predictions:
        counts = [self.n_components] if values is None else list(values)
        starts, rank = [0, *accumulate(len(fold.test) for fold in folds)], min(X.shape)
        shape = (len(labellings), len(counts), n_classes, starts[-1])
        accepted = np.empty(shape, dtype=bool)
        kept = np.empty(shape) if with_responses else np.broadcast_to(np.nan, shape)
        shifts = np.empty((len(labellings), 1, n_classes, len(folds)))
        for batch in held_out_batches(X, labellings, n_classes, folds, self.scaling, counts):
            rank, curves = min(rank, batch.rank), batch.curves
            shift = unit_shift(
                batch.class_sizes[:, None], NormalCurves(*(m[:, :1] for m in curves))
            )
            shifts[batch.labellings, ..., batch.folds] = shift
            thresholds = self._thresholds(curves) if self.assignment == "bayes" else None
            for i, responses in enumerate(batch.responses):
                fold, own = batch.folds.start + i, np.s_[..., i, None]
                rows = np.s_[batch.labellings, ..., starts[fold] : starts[fold + 1]]
                if thresholds is not None:
                    np.greater(responses, thresholds[own], out=accepted[rows])
                else:
                    own_curves = NormalCurves(*(moment[own] for moment in curves))
                    accepted[rows] = self._largest(responses, own_curves, shift[own])
                if with_responses:
                    kept[rows] = responses

        usable = sum(count <= rank for count in counts)
        if not usable:
            raise RankError.for_components(counts[0], rank, "the smallest training fold")
        # At the rank, PLS is plain least squares, and as unstable.
        advisable = max(1, sum(count < rank for count in counts))
        shifts = np.repeat(shifts, np.diff(starts), axis=-1)
        return Predictions(kept[:, :usable], accepted[:, :usable], shifts, advisable)


def _youden_thresholds(responses: Floats, codes: Ints) -> Floats:
    return np.array([youden_threshold(codes == g, row) for g, row in enumerate(responses)])
