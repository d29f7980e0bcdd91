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
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot, ratio_or_zero
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls import (
    Discriminant,
    Pls,
    fit_pls,
    held_out_batches,
    rotations,
    selectivity_ratio,
    vip,
)
from chemclass.algebra.pls.residuals import held_out_q
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.thresholds import NormalCurves, log_odds, unit_shift, youden_thresholds
from chemclass.measures.checks import check_option
from chemclass.models.base import BatchedClassifier, ProbabilisticClassifier
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import Latent, LatentVariables
from chemclass.models.model import Drawing
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.rules import RULES, Calibration, Rule
from chemclass.steps.chain import RowTreatment, parse_steps
from chemclass.storage import stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike


@stored(
    "plsda",
    "x_scores y_scores x_loadings y_loadings x_weights x_rotations coefficients normal_curves "
    "class_sizes response_shift thresholds q_limit new_q_limit",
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
    #: Set by a validation that has taken a selector off the model, to run it by itself.
    _after_selector = False

    def __init__(
        self,
        n_components: int | None = None,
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
        if self.n_components is not None:
            inputs.whole_number("n_components", self.n_components)
        check_option("assignment", self.assignment, self._rules)
        check_option("threshold", self.threshold, ("bayes", "youden"))

    def _count(self, n_classes: int) -> int:
        """Give the components to fit. G classes can need G − 1 directions to part them."""
        return self.n_components or max(2, n_classes - 1)

    @property
    def _follows_selector(self) -> bool:
        return self._after_selector or any(s.supervised for s in parse_steps(self.row_treatment))

    @property
    def _at_most(self) -> bool:
        """Whether the rank may lower the count: the user did not give it, or cannot foresee it."""
        return self.n_components is None or self._follows_selector

    def _components(self, X: Floats, scaling: Scaling, codes: Ints, n_classes: int) -> Pls:
        """Find the components of treated rows, which are not yet scaled."""
        return fit_pls(X, scaling, codes, n_classes, self._count(n_classes), self._at_most)

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        self.scaling_, n_classes = Scaling.learn(X, self.scaling), len(self.classes_)
        pls = self._components(X, self.scaling_, codes, n_classes)
        self.keep_training_rows(X, codes, groups)
        self.x_scores_, self.y_scores_ = pls.T, pls.U
        self.x_loadings_, self.y_loadings_, self.x_weights_ = pls.P, pls.Q, pls.W
        self.x_rotations_ = rotations(pls.W, pls.P)
        self.coefficients_ = self.x_rotations_ @ pls.Q.T
        self.class_sizes_ = np.bincount(codes, minlength=n_classes)
        curves, shift, cuts, _ = self._calibration(pls.Q @ pls.T.T, one_hot(codes, n_classes))
        assert cuts is not None
        self.normal_curves_ = np.array(curves)[..., 0]
        self.response_shift_, self.thresholds_ = shift[:, 0], cuts[:, 0]

    def keep_training_rows(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        """Keep the treated rows for the Q limits, which cost more than the fit, until asked for."""
        self._training_ = X.copy(), codes, groups

    def _calibration(self, responses: Floats, member: Bools) -> Calibration:
        """Learn what the rule needs from training responses (..., classes, rows)."""
        curves, sizes = NormalCurves.of(responses, member), member.sum(axis=-1, dtype=float)
        youden, lda = self.threshold == "youden", self.assignment == "lda"
        return Calibration(
            curves,
            unit_shift(sizes[..., None], curves),
            youden_thresholds(responses, member)[..., None] if youden else self._thresholds(curves),
            Discriminant.of(responses @ responses.mT, sizes) if lda else None,
        )

    @cached_property
    def class_sizes_(self) -> Ints:
        """The training rows of each class; a model file of version 1 only implies them."""
        n, (member_mean, _, other_mean, _) = len(self.x_scores_), self.normal_curves_
        # The mean response lies between those of members and others, as their shares dictate.
        above = self.y_loadings_ @ self.x_scores_.mean(axis=0) - other_mean
        shares = ratio_or_zero(above, member_mean - other_mean)
        shares = self.response_shift_ if self.response_shift_.any() else shares
        sizes: Ints = np.rint(n * shares).astype(np.intp)
        return np.where(sizes > 0, sizes, (n - sizes.sum()) // max(1, np.sum(sizes <= 0)))

    @cached_property
    def _discriminant_(self) -> Discriminant:
        products = self.y_loadings_ * self._score_squares @ self.y_loadings_.T
        return Discriminant.of(products, self.class_sizes_.astype(float))

    def _discriminant_map(self) -> tuple[Floats, Floats]:
        """Give slopes (classes, variables) and intercepts for LDA's standardised scores."""
        slopes, intercepts = self._discriminant_.standardised()
        slopes = slopes @ self.coefficients_.T / self.scaling_.divisor
        return slopes, intercepts[:, 0] - slopes @ self.scaling_.offset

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
        discriminant = self._discriminant_ if self.assignment == "lda" else None
        return self._rules[self.assignment](responses, Calibration(*training, discriminant))

    def _preference(self, responses: Floats) -> Floats:
        return log_odds(responses, self._curves)

    def _log_probabilities(self, responses: Floats) -> Floats:
        if self.assignment == "lda":
            return self._discriminant_.scores(responses)
        return log_expit(log_odds(responses, self._curves))

    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own probability, the toolbox's `prob`; rows need not sum to 1."""
        if self.assignment == "lda":
            return self._by_block(X, self._normalised)
        return self._by_block(X, lambda block: expit(log_odds(self._respond(block), self._curves)))

    def transform(self, X: ArrayLike) -> Floats:
        """Give the scores, as samples × components."""
        return self._by_block(
            X, lambda block: (self.scaling_.apply(block) @ self.x_rotations_).T, False
        )

    @property
    def n_components_(self) -> int:
        return int(self.x_scores_.shape[1])

    @property
    def _n_features_out(self) -> int:
        """What scikit-learn's mixin needs to name the scores."""
        return self.n_components_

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
    def _y_squares(self) -> Floats:
        """The sum of squares of Y that each component fits."""
        squares: Floats = self._score_squares * np.square(self.y_loadings_).sum(axis=0)
        return squares

    @property
    def explained_y_variance_(self) -> Floats:
        n, gains = len(self.x_scores_), self._y_squares
        of_means = np.square(self.class_sizes_).sum() / n
        # Without centring, the model must first fit Y's means, which earns it nothing.
        gains[0] -= 0 if self.response_shift_.any() else of_means
        return gains / float(n - of_means)

    @property
    def r2x_(self) -> float:
        return float(self.explained_x_variance_.sum())

    @property
    def r2y_(self) -> float:
        return float(self.explained_y_variance_.sum())

    @property
    def vip_(self) -> Floats:
        return vip(self.x_weights_, self._y_squares)

    @property
    def selectivity_ratio_(self) -> Floats:
        squares = self.scaling_.squares(len(self.x_scores_))
        return selectivity_ratio(self.x_loadings_, self.y_loadings_, self._score_squares, squares)

    @property
    def t2_limit_(self) -> float:
        return limits.t2_limit(*self.x_scores_.shape)

    @cached_property
    def q_limit_(self) -> float:
        scaled = self.scaling_.apply(self._training_[0])
        return limits.residual_q_limit(scaled - self.x_scores_ @ self.x_loadings_.T)

    @cached_property
    def new_q_limit_(self) -> float:
        X, codes, groups = self._training_
        same = self._unfitted_copy(n_components=self.n_components_)
        q = held_out_q(X, codes, groups, self.scaling, same._components)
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
        n_classes = len(classes)
        counts = [self._count(n_classes)] if values is None else list(values)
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
                lda = batch.discriminant(i) if self.assignment == "lda" else None
                training = Calibration(
                    NormalCurves(*(m[own] for m in curves)), shift[own], cuts, lda
                )
                rows = np.s_[batch.labellings, ..., starts[fold] : starts[fold + 1]]
                accepted[rows] = rule(responses[..., :size], training)
                if with_responses:
                    kept[rows] = responses[..., :size]

        if rank and (self._follows_selector or (values is None and self._at_most)):
            # A fold of lower rank has stopped there, as a fit to it would.
            rank = max(counts) + 1
        usable = sum(count <= rank for count in counts)
        if not usable:
            raise RankError.for_components(counts[0], rank, "the smallest training fold")
        # At the rank, PLS is plain least squares, and as unstable.
        advisable = max(1, sum(count < rank for count in counts))
        shifts = np.repeat(shifts, np.diff(starts), axis=-1)
        return Predictions(kept[:, :usable], accepted[:, :usable], shifts, advisable)
