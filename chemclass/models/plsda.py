"""Partial least squares discriminant analysis."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from chemclass import inputs
from chemclass.algebra import limits, thresholds
from chemclass.algebra.arrays import Bools, Floats, Ints, one_hot, ratio_or_zero
from chemclass.algebra.folds import Fold
from chemclass.algebra.pls import (
    Discriminant,
    Pls,
    fit_pls,
    rotations,
    selectivity_ratio,
    vip,
)
from chemclass.algebra.pls.residuals import held_out_q
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.thresholds import NormalCurves, log_odds, unit_shift, youden_thresholds
from chemclass.docstrings import documented
from chemclass.measures.checks import check_option
from chemclass.models.base import BatchedClassifier, ProbabilisticClassifier
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import Latent, LatentVariables
from chemclass.models.model import Drawing
from chemclass.models.plsda_folds import held_out_predictions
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
@documented()
class PLSDA(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ProbabilisticClassifier,
    BatchedClassifier,
    LatentVariables,
):
    """Partial least squares discriminant analysis (PLS-DA).

    A PLS regression of the 0/1 table of class membership on X gives each sample a response for
    each class, and a rule turns the responses into a class. Components, responses and thresholds
    are those of the Classification toolbox for MATLAB.

    Parameters
    ----------
    n_components : int, default=None
        The number of latent variables, at most the rank of the scaled X. None takes one fewer than
        there are classes, but at least 2, as far as the rank allows. `Search` and
        `select_components` choose it by cross-validation. After a selector it is an upper limit.
    {scaling}
    {row_treatment}
    assignment : {"bayes", "lda", "max", "argmax"}, default="bayes"
        The rule. "bayes" assigns the class whose response is above its threshold, and leaves a
        sample unassigned if no class or several accept it. The others always assign: "lda" by
        linear discriminant analysis of the scores with equal priors, which suits many classes;
        "max" the class with the largest of `probabilities`; "argmax" the one with the largest
        response on the 0/1 scale.
    threshold : {"bayes", "youden"}, default="bayes"
        Where a class's threshold lies. "bayes" is where the normal curves cross that are fitted to
        the training responses of its members and of the others. "youden" is where their
        sensitivity plus specificity is largest.

    Attributes
    ----------
    classes_, class_sizes_ : ndarray of shape (n_classes,)
        The sorted labels, and the number of training rows of each.
    n_components_ : int
        The number of components fitted.
    kept_variables_ : list of str or None
        The variables that the row treatment leaves; n_variables below counts only these.
    x_scores_, y_scores_ : ndarray of shape (n_samples, n_components)
        The training scores T and U.
    x_loadings_, x_weights_ : ndarray of shape (n_variables, n_components)
        P and W.
    x_rotations_ : ndarray of shape (n_variables, n_components)
        W(PᵀW)⁻¹, which turns treated and scaled rows into scores.
    y_loadings_ : ndarray of shape (n_classes, n_components)
        Q; the responses are TQᵀ.
    coefficients_ : ndarray of shape (n_variables, n_classes)
        They turn treated and scaled rows into responses; the toolbox's `b`.
    thresholds_ : ndarray of shape (n_classes,)
        Each class's threshold on its response. Only the rule "bayes" uses them.
    response_shift_ : ndarray of shape (n_classes,)
        Added to the responses, it gives the 0/1 scale: the class shares if X is centred, else 0.
    explained_x_variance_, explained_y_variance_ : ndarray of shape (n_components,)
        Each component's share of the sum of squares of the scaled X, and of the centred Y.
    r2x_, r2y_ : float
        The sums of those shares, R²X and R²Y.
    vip_ : ndarray of shape (n_variables,)
        Each variable's importance in projection, over all classes. The squares average 1.
    selectivity_ratio_ : ndarray of shape (n_variables, n_classes)
        The variance of each variable that a class's response explains, over the rest of it.
    t2_limit_, q_limit_, new_q_limit_ : float
        The 95% limits of T², of Q for training samples and of Q for new samples. The last comes
        from cross-validated residuals.

    References
    ----------
    Ballabio and Consonni, Anal. Methods 5, 3790 (2013).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> cc.PLSDA(n_components=2).fit(X, y).assign(X[[0, 73, 177]]).tolist()
    [0, None, 2]
    >>> cc.PLSDA(n_components=2, assignment="lda").fit(X, y).assign(X[[0, 73, 177]]).tolist()
    [0, 0, 2]
    """

    tuned_parameter = "n_components"
    tuned_values: ClassVar[Sequence[Any]] = range(1, 21)
    fast_folds = True
    description = "partial least squares discriminant analysis (PLS-DA)"
    references: ClassVar[tuple[str, ...]] = (
        "Ballabio and Consonni, Anal. Methods 5, 3790 (2013).",
    )
    _rules: ClassVar[Mapping[str, Rule]] = RULES
    #: Set by a validation that has taken a selector off the model, to run it by itself.
    _after_selector = False
    #: Set by a search that wants the acceptances of several rules from one run.
    _rule_names: tuple[str, ...] = ()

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

    def _check_settings(self) -> None:
        super()._check_settings()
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
        self._keep_training_rows(X, codes, groups)
        self.x_scores_, self.y_scores_ = pls.T, pls.U
        self.x_loadings_, self.y_loadings_, self.x_weights_ = pls.P, pls.Q, pls.W
        self.x_rotations_ = rotations(pls.W, pls.P)
        self.coefficients_ = self.x_rotations_ @ pls.Q.T
        self.class_sizes_ = np.bincount(codes, minlength=n_classes)
        curves, shift, cuts, _ = self._calibration(pls.Q @ pls.T.T, one_hot(codes, n_classes))
        assert cuts is not None
        self.normal_curves_ = np.array(curves)[..., 0]
        self.response_shift_, self.thresholds_ = shift[:, 0], cuts[:, 0]

    def _keep_training_rows(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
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
        n, shift = len(self.x_scores_), self.response_shift_
        # The sum of a class's responses over its members equals their sum of squares over all.
        totals = np.square(self.y_loadings_) @ self._score_squares
        found = n * shift if shift.any() else ratio_or_zero(totals, self.normal_curves_[0])
        sizes: Ints = np.rint(found).astype(np.intp)
        # A class whose responses are all 0 gets the rows that are left.
        return np.where(sizes > 0, sizes, (n - sizes.sum()) // max(1, int(np.sum(sizes <= 0))))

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

    def _cuts(self) -> Floats | None:
        return None if self.assignment == "lda" else self.thresholds_

    def _preference(self, responses: Floats) -> Floats:
        return log_odds(responses, self._curves)

    def _log_probabilities(self, responses: Floats) -> Floats:
        if self.assignment == "lda":
            return self._discriminant_.scores(responses)
        return log_expit(log_odds(responses, self._curves))

    @documented()
    def probabilities(self, X: ArrayLike) -> Floats:
        """Give each class's own probability against the rest: the toolbox's `prob`.

        A row need not sum to 1. Under the rule "lda" these are its posteriors instead, which do.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        if self.assignment == "lda":
            return self._by_block(X, self._normalised)
        return self._by_block(X, lambda block: expit(log_odds(self._respond(block), self._curves)))

    @documented()
    def transform(self, X: ArrayLike) -> Floats:
        """Give the scores, as a step in a scikit-learn pipeline does.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_components)
        """
        return self._by_block(
            X, lambda block: (self.scaling_.apply(block) @ self.x_rotations_).T, False
        )

    @property
    def n_components_(self) -> int:
        """The number of components fitted."""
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

    def _screened(self, X: ArrayLike, kind: str | None = None) -> Diagnostics:
        return self.diagnostics(X, kind)

    def _importances(self) -> Floats:
        return self.vip_

    @property
    def _score_squares(self) -> Floats:
        squares: Floats = np.square(self.x_scores_).sum(axis=0)
        return squares

    @property
    def explained_x_variance_(self) -> Floats:
        """Each component's share of the sum of squares of the scaled X."""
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
        """Each component's gain in R²Y, a share of the sum of squares of the centred Y."""
        n, gains = len(self.x_scores_), self._y_squares
        of_means = np.square(self.class_sizes_).sum() / n
        # Without centring, the model must first fit Y's means, which earns it nothing.
        centred = unit_shift(self.class_sizes_[:, None], self._curves).any()
        gains[0] -= 0 if centred else of_means
        return gains / float(n - of_means)

    @property
    def r2x_(self) -> float:
        """R²X of all components together."""
        return float(self.explained_x_variance_.sum())

    @property
    def r2y_(self) -> float:
        """R²Y of all components together."""
        return float(self.explained_y_variance_.sum())

    @property
    def vip_(self) -> Floats:
        """Each variable's importance in projection."""
        return vip(self.x_weights_, self._y_squares)

    @property
    def selectivity_ratio_(self) -> Floats:
        """Explained over residual variance, as (n_variables, n_classes)."""
        squares = self.scaling_.squares(len(self.x_scores_))
        return selectivity_ratio(self.x_loadings_, self.y_loadings_, self._score_squares, squares)

    @property
    def t2_limit_(self) -> float:
        """The 95% limit of Hotelling's T²."""
        return limits.t2_limit(*self.x_scores_.shape)

    @cached_property
    def q_limit_(self) -> float:
        """The 95% limit of Q for training samples."""
        scaled = self.scaling_.apply(self._training_[0])
        return limits.residual_q_limit(scaled - self.x_scores_ @ self.x_loadings_.T)

    @cached_property
    def new_q_limit_(self) -> float:
        """The 95% limit of Q for new samples, from cross-validated residuals."""
        X, codes, groups = self._training_
        same = self._unfitted_copy(n_components=self.n_components_)
        q = held_out_q(X, codes, groups, self.scaling, same._components)
        return limits.empirical_limit(q) if len(q) else self.q_limit_

    @documented()
    def plot_coefficients(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw `coefficients_`, a panel for each class.

        Parameters
        ----------
        {axes}
        **options
            For `chemclass.plots.plot_coefficients`, such as `variables=names`.

        Returns
        -------
        ndarray of matplotlib Axes
        """
        from chemclass.plots import plot_coefficients

        return plot_coefficients(self, axes, **options)

    @documented()
    def plot_weights(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw `x_weights_`, a panel for each component.

        Parameters
        ----------
        {axes}
        **options
            For `chemclass.plots.plot_weights`, such as `components=(1, 2, 3)`.

        Returns
        -------
        ndarray of matplotlib Axes
        """
        from chemclass.plots import plot_weights

        return plot_weights(self, axes, **options)

    @documented()
    def plot_vip(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw `vip_`: along a spectrum's axis, or ranked if the variables have names.

        Parameters
        ----------
        {ax}
        **options
            For `chemclass.plots.plot_vip`, such as `top=15`.

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots import plot_vip

        return plot_vip(self, ax, **options)

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield from super()._figures(X, y)
        yield "Variable importance in projection (VIP).", self.plot_vip
        yield (
            "Coefficients of the preprocessed variables.",
            partial(self.plot_coefficients, mirrored=False),
        )

    def _predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        label_sets: Ints,
        folds: Sequence[Fold],
        values: Sequence[int] | None,
        with_responses: bool = True,
    ) -> Predictions:
        n_classes = len(classes)
        counts = [self._count(n_classes)] if values is None else list(values)
        # A fold of lower rank stops there, as a fit to it would.
        at_most = self._follows_selector or (values is None and self._at_most)
        job = X, label_sets, n_classes, folds, counts
        return held_out_predictions(self, *job, at_most=at_most, with_responses=with_responses)
