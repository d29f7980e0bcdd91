"""Partial least squares discriminant analysis."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from chemclass import inputs
from chemclass.algebra import limits, thresholds
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls import fit_pls, rotations, selectivity_ratio, vip
from chemclass.algebra.pls.folds import held_out_batches
from chemclass.algebra.pls.residuals import held_out_q
from chemclass.algebra.thresholds import NormalCurves, log_odds, unit_shift, youden_thresholds
from chemclass.measures.checks import check_option
from chemclass.models.base import BatchedClassifier, ProbabilisticClassifier
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import Latent, LatentVariables
from chemclass.models.model import Drawing
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.rules import RULES, Calibration, Rule
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike


@stored(
    "plsda",
    "x_scores y_scores x_loadings y_loadings x_weights x_rotations coefficients normal_curves "
    "response_shift thresholds q_limit new_q_limit",
)
class PLSDA(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ProbabilisticClassifier,
    BatchedClassifier,
    LatentVariables,
):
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
    fast_folds = True
    description = "partial least squares discriminant analysis (PLS-DA)"
    references = ("Ballabio and Consonni, Anal. Methods 5, 3790 (2013).",)
    _rules: ClassVar[Mapping[str, Rule]] = RULES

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
        check_option("assignment", self.assignment, self._rules)
        check_option("threshold", self.threshold, ("bayes", "youden"))

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        scaled, n_classes = self._learn_scaling(X), len(self.classes_)
        pls = fit_pls(scaled, self.scaling_, codes, n_classes, self.n_components)
        self.keep_training_rows(scaled, codes, groups)
        self.x_scores_, self.y_scores_ = pls.T, pls.U
        self.x_loadings_, self.y_loadings_, self.x_weights_ = pls.P, pls.Q, pls.W
        self.x_rotations_ = rotations(pls.W, pls.P)
        self.coefficients_ = self.x_rotations_ @ pls.Q.T
        self.normal_curves_ = np.array(pls.curves)[:, -1]
        self.response_shift_ = unit_shift(np.bincount(codes)[:, None], self._curves)[:, 0]
        if self.threshold == "youden":
            self.thresholds_ = youden_thresholds(pls.Q @ pls.T.T, one_hot(codes, n_classes))
        else:
            self.thresholds_ = self._thresholds(NormalCurves(*self.normal_curves_))

    def keep_training_rows(self, scaled: Floats, codes: Ints, groups: Ints | None) -> None:
        """Keep what the Q limits need: they cost more than the fit, and wait to be asked for."""
        self._training_ = scaled, codes, groups

    def _thresholds(self, curves: NormalCurves) -> Floats:
        return thresholds.bayes_thresholds(curves)

    @property
    def _curves(self) -> NormalCurves:
        return NormalCurves(*self.normal_curves_[..., None])

    def _respond(self, X: Floats) -> Floats:
        # Scaling the coefficients spares a scaled copy of X.
        slopes = self.coefficients_ / self.scaling_.divisor[:, None]
        responses: Floats = slopes.T @ X.T
        responses -= (self.scaling_.offset @ slopes)[:, None]
        return responses

    def _decide(self, X: Floats) -> Decision:
        responses = self._respond(X)
        return Decision(responses, self._accept(responses), self.response_shift_)

    def _accept(self, responses: Floats) -> Bools:
        training = self._curves, self.response_shift_[:, None], self.thresholds_[:, None]
        return self._rules[self.assignment](responses, Calibration(*training))

    def _preference(self, responses: Floats) -> Floats:
        return log_odds(responses, self._curves)

    def _log_probabilities(self, responses: Floats) -> Floats:
        return log_expit(log_odds(responses, self._curves))

    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own probability, the toolbox's `prob`; rows need not sum to 1."""
        return self._by_block(X, lambda block: expit(log_odds(self._respond(block), self._curves)))

    def transform(self, X: ArrayLike) -> Floats:
        """Give the scores, as samples × components."""
        return self._by_block(
            X, lambda block: (self.scaling_.apply(block) @ self.x_rotations_).T, False
        )

    @property
    def _n_features_out(self) -> int:
        """What scikit-learn's mixin needs to name the scores."""
        return int(self.x_scores_.shape[1])

    def _latent(self, of: Any) -> Latent:
        # A model loaded from a file has its training scores, but not their classes.
        n, training = len(self.x_scores_), vars(self).get("_training_")
        return Latent(
            self.scaling_,
            self.x_rotations_,
            self.x_loadings_,
            self._score_squares / (n - 1),
            self.explained_x_variance_,
            n,
            self.kept_variables_,
            self.x_scores_,
            training and self.classes_[training[1]],
        )

    def _q_limit(self, latent: Latent, training: bool) -> float:
        return self.q_limit_ if training else self.new_q_limit_

    def _screened(self, X: ArrayLike, kind: str) -> Diagnostics:
        return self.diagnostics(X, kind)

    def _importances(self) -> Floats:
        return self.vip_

    @property
    def _score_squares(self) -> Floats:
        squares: Floats = np.square(self.x_scores_).sum(axis=0)
        return squares

    @property
    def explained_x_variance_(self) -> Floats:
        total = self.scaling_.squares(len(self.x_scores_)).sum()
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
        squares = self.scaling_.squares(len(self.x_scores_))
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
        treated = self.scaling_.restore(scaled)
        q = held_out_q(treated, codes, groups, self.scaling, self.x_scores_.shape[1])
        return limits.empirical_limit(q) if len(q) else self.q_limit_

    def plot_coefficients(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw a panel of coefficients per class; see `chemclass.plots.plot_coefficients`."""
        from chemclass.plots import plot_coefficients

        return plot_coefficients(self, axes, **options)

    def plot_vip(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw each variable's VIP; see `chemclass.plots.plot_vip`."""
        from chemclass.plots import plot_vip

        return plot_vip(self, ax, **options)

    def figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield from super().figures(X, y)
        yield "Variable importance in projection (VIP).", self.plot_vip
        yield "Coefficients of the preprocessed variables.", self.plot_coefficients

    def predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        labellings: Ints,
        folds: Sequence[Fold],
        values: Sequence[int] | None,
        with_responses: bool = True,
    ) -> Predictions:
        counts, n_classes = [self.n_components] if values is None else list(values), len(classes)
        starts, rank = [0, *accumulate(len(fold.test) for fold in folds)], min(X.shape)
        shape = (len(labellings), len(counts), n_classes, starts[-1])
        accepted = np.empty(shape, dtype=bool)
        kept = np.empty(shape) if with_responses else np.broadcast_to(np.nan, shape)
        shifts = np.empty((len(labellings), 1, n_classes, len(folds)))
        has_cuts, rule = self.assignment == "bayes", self._rules[self.assignment]
        youden, asked = has_cuts and self.threshold == "youden", folds
        if youden:  # It needs the training responses too, so those rows follow the held-out ones.
            pairs = zip(folds, fold_weights(folds, len(X)), strict=True)
            asked = [Fold(np.append(f.test, f.train(len(X))), weights) for f, weights in pairs]
        for batch in held_out_batches(X, labellings, n_classes, asked, self.scaling, counts):
            rank, curves = min(rank, batch.rank), batch.curves
            shift = unit_shift(
                batch.class_sizes[:, None], NormalCurves(*(m[:, :1] for m in curves))
            )
            shifts[batch.labellings, ..., batch.folds] = shift
            all_cuts = self._thresholds(curves) if has_cuts and not youden else None
            for i, responses in enumerate(batch.responses):
                fold, own = batch.folds.start + i, np.s_[..., i, None]
                cuts, size = None if all_cuts is None else all_cuts[own], len(folds[fold].test)
                if youden:
                    member = one_hot(
                        labellings[batch.labellings][:, asked[fold].test[size:]], n_classes
                    )
                    cuts = youden_thresholds(responses[..., size:], member[:, None])[..., None]
                training = Calibration(NormalCurves(*(m[own] for m in curves)), shift[own], cuts)
                rows = np.s_[batch.labellings, ..., starts[fold] : starts[fold + 1]]
                accepted[rows] = rule(responses[..., :size], training)
                if with_responses:
                    kept[rows] = responses[..., :size]

        usable = sum(count <= rank for count in counts)
        if not usable:
            raise RankError.for_components(counts[0], rank, "the smallest training fold")
        # At the rank, PLS is plain least squares, and as unstable.
        advisable = max(1, sum(count < rank for count in counts))
        shifts = np.repeat(shifts, np.diff(starts), axis=-1)
        return Predictions(kept[:, :usable], accepted[:, :usable], shifts, advisable)
