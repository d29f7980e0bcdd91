"""Orthogonal partial least squares discriminant analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, RankError, ratio_or_zero
from chemclass.algebra.folds import Fold
from chemclass.algebra.opls import orthogonal_form
from chemclass.algebra.pls import Pls, vip
from chemclass.algebra.scaling import Scaling
from chemclass.docstrings import documented
from chemclass.errors import Argument, UnsuitableError
from chemclass.models.centred_pls import ENTRIES, CentredPLSDA
from chemclass.models.latent import Latent
from chemclass.models.model import Drawing
from chemclass.models.predictions import Predictions
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike


@stored("oplsda")
@documented(**ENTRIES)
class OPLSDA(CentredPLSDA):
    """Orthogonal PLS discriminant analysis (OPLS-DA), for two classes.

    One predictive component holds all that parts the classes, and the orthogonal ones hold
    variation within them. That is easier to read than PLS-DA, but predicts no better: the
    responses are those of `PLSDA` with `n_orthogonal + 1` components. It has all of that model's
    methods and attributes, with the predictive component first.

    Parameters
    ----------
    n_orthogonal : int, default=1
        The orthogonal components. A `Search` chooses their number.
    {scaling}
    {row_treatment}
    {rule}

    Attributes
    ----------
    predictive_scores_ : ndarray of shape (n_samples,)
        High for the second of `classes_`.
    ortho_scores_ : ndarray of shape (n_samples, n_orthogonal)
        Uncorrelated with the classes, and with the predictive scores.
    ortho_loadings_ : ndarray of shape (n_variables, n_orthogonal)
        The patterns of variation that the filter removes.
    ortho_weights_ : ndarray of shape (n_variables, n_orthogonal)
        The directions, of length 1, that give the orthogonal scores.
    vip_, ortho_vip_ : ndarray of shape (n_variables,)
        Each variable's importance in the predictive and in the orthogonal components. As in ropls,
        both come from the loadings, and their squares average 1.
    covariances_ : ndarray of shape (n_variables,)
        Of each preprocessed variable with the predictive scores.
    correlations_ : ndarray of shape (n_variables,)
        Likewise. These two are the axes of the S-plot.
    coefficients_ : ndarray of shape (n_variables, 2)
        From the preprocessed X to the responses, with the orthogonal filter included.
    r2x_, r2y_ : float
        The shares of X and of the classes that all components explain.

    References
    ----------
    Trygg and Wold, J. Chemometrics 16, 119 (2002).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = cc.OPLSDA(n_orthogonal=2).fit(X, y)
    >>> model.ortho_scores_.shape, round(model.r2y_, 2)
    ((569, 2), 0.72)
    """

    tuned_parameter = "n_orthogonal"
    tuned_values = range(1, 11)
    fast_folds = True
    description = "orthogonal partial least squares discriminant analysis (OPLS-DA)"
    references = (
        "Trygg and Wold, J. Chemometrics 16, 119 (2002).",
        "Bylesjö et al., J. Chemometrics 20, 341 (2006).",
        "Wiklund et al., Anal. Chem. 80, 115 (2008).",
    )
    n_components = None

    def __init__(
        self,
        n_orthogonal: int = 1,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        assignment: str = "bayes",
        threshold: str = "bayes",
    ) -> None:
        self.n_orthogonal = n_orthogonal
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.assignment = assignment
        self.threshold = threshold

    def _check_settings(self) -> None:
        super()._check_settings()
        inputs.whole_number("n_orthogonal", self.n_orthogonal, least=0)

    def _given_classes(self, y: ArrayLike | None, n_rows: int) -> tuple[NDArray[Any], Ints]:
        classes, codes = super()._given_classes(y, n_rows)
        if len(classes) > 2:
            raise UnsuitableError(
                f"Only binary classification is supported. OPLS-DA parts two classes, and these "
                f"data have {len(classes)}. Use PLS-DA, which takes any number, or keep two with ",
                Argument("exclude_class"),
                ".",
            )
        return classes, codes

    def _count(self, n_classes: int) -> int:
        return self.n_orthogonal + 1

    @property
    def _at_most(self) -> bool:
        return self._follows_selector

    def _components(self, X: Floats, scaling: Scaling, codes: Ints, n_classes: int) -> Pls:
        try:
            return orthogonal_form(super()._components(X, scaling, codes, n_classes), codes)
        except RankError as error:
            subject = f"{len(X)} samples with {X.shape[1]} feature(s)"
            raise _reworded(error, self.n_orthogonal, subject) from None

    def _predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        label_sets: Ints,
        folds: Sequence[Fold],
        values: Sequence[int] | None,
        with_responses: bool = True,
    ) -> Predictions:
        given = [self.n_orthogonal] if values is None else values
        counts = [inputs.whole_number("n_orthogonal", value, least=0) + 1 for value in given]
        try:
            return super()._predict_folds(X, classes, label_sets, folds, counts, with_responses)
        except RankError as error:
            raise _reworded(error, given[0], "the smallest training fold") from None

    def _latent(self, of: Any) -> Latent:
        later = (f"Orthogonal {a}" for a in range(1, self.n_components_))
        return replace(super()._latent(of), names=("Predictive", *later))

    @property
    def predictive_scores_(self) -> Floats:
        return self.x_scores_[:, 0]

    @property
    def ortho_scores_(self) -> Floats:
        return self.x_scores_[:, 1:]

    @property
    def ortho_loadings_(self) -> Floats:
        return self.x_loadings_[:, 1:]

    @property
    def ortho_weights_(self) -> Floats:
        return self.x_weights_[:, 1:]

    def _loading_vip(self, components: slice) -> Floats:
        loadings = self.x_loadings_[:, components]
        unit = loadings / np.linalg.norm(loadings, axis=0)
        return vip(unit, self.explained_x_variance_[components])

    @property
    def vip_(self) -> Floats:
        return self._loading_vip(np.s_[:1])

    @property
    def ortho_vip_(self) -> Floats:
        return self._loading_vip(np.s_[1:])

    @property
    def covariances_(self) -> Floats:
        return self.x_loadings_[:, 0] * float(self.predictive_scores_.var(ddof=1))

    @property
    def correlations_(self) -> Floats:
        spreads = self.scaling_.sd / self.scaling_.divisor * self.predictive_scores_.std(ddof=1)
        return ratio_or_zero(self.covariances_, spreads)

    @documented()
    def plot_s(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw the S-plot: `correlations_` against `covariances_`.

        Parameters
        ----------
        {ax}
        **options
            For `chemclass.plots.plot_s`, such as `top=5`.

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots.s_plot import plot_s

        return plot_s(self, ax, **options)

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        _, *others = super()._figures(X, y)
        yield (
            "Predictive against orthogonal scores of the training samples. The classes can part "
            "here even on noise: only the validation tells whether they differ.",
            partial(self.plot_scores, X, y),
        )
        straight = " Autoscaling makes it a straight line; Pareto scaling gives the S."
        yield (
            "S-plot. The variables at its ends part the classes most strongly and reliably."
            + straight * (self.scaling == "auto"),
            self.plot_s,
        )
        yield from others

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _reworded(error: RankError, count: int, subject: str) -> RankError:
    """Speak of the orthogonal components, where PLS-DA speaks of all."""
    if not error.said.arguments:
        return error
    return RankError(
        Argument("n_orthogonal", int(count)),
        f" is too many for {subject}: it must be below the rank of the centred X. "
        "Ask for fewer, or add samples or variables.",
    )
