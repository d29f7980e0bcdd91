"""Soft independent modelling of class analogy."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.algebra.limits import chi_square_moments, q_limit
from chemclass.algebra.pca import Pca
from chemclass.algebra.subspace import Subspace
from chemclass.models.subspace_model import SubspaceModel, with_entries
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

if TYPE_CHECKING:
    from chemclass.plots.style import AxesArray, AxesLike


@stored("simca")
@with_entries
class SIMCA(SubspaceModel):
    """SIMCA: a PCA of each class, which accepts the samples that are near it in T² and Q.

    With `alpha`, or on one class alone, it is data-driven SIMCA, whose distance is a weighted sum
    of T² and Q. Otherwise the distance is the toolbox's.

    Parameters
    ----------
    {n_components}
    {scaling}
    {row_treatment}
    {acceptance}

    Attributes
    ----------
    {attributes}

    References
    ----------
    Wold, Pattern Recognition 8, 127 (1976).
    Pomerantsev and Rodionova, J. Chemometrics 28, 429 (2014).

    Examples
    --------
    >>> from chemclass import SIMCA
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> SIMCA(n_components=2, target=0, alpha=0.05).fit(X, y).assign(X[[0, 177]]).tolist()
    [0, 'not 0']
    """

    fast_folds = True
    description = "soft independent modelling of class analogy (SIMCA)"
    references = (
        "Wold, Pattern Recognition 8, 127 (1976).",
        "Pomerantsev and Rodionova, J. Chemometrics 28, 429 (2014).",
    )

    def __init__(
        self,
        n_components: int = 2,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        target: Any = None,
        alpha: float | None = None,
        limits: str = "held-out",
        assignment: str = "sole",
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.target = target
        self.alpha = alpha
        self.limits = limits
        self.assignment = assignment

    def _most_components(self, pca: Pca) -> int:
        # Q needs residuals for its limit, unless the components span all variables and Q is 0.
        return min(super()._most_components(pca), pca.rank - (pca.rank < len(pca.loadings)))

    def _with_distance(self, space: Subspace) -> Subspace:
        q_limits = np.array([q_limit(space.pca.eigenvalues[a:]) for a in space.counts])
        return replace(space, weights=np.array([space.weights[0], ratio_or_zero(1.0, q_limits)]))

    def _at_level(self, space: Subspace, parts: Floats, alpha: float) -> tuple[Subspace, Floats]:
        freedom, factors = chi_square_moments(parts)
        summed = replace(space, weights=space.weights * factors, summed=True)
        return summed, chdtri(freedom.sum(axis=0), alpha)

    @with_entries
    def distance_parts(self, X: ArrayLike) -> Floats:
        """Give the weighted T² and Q that make up `distances`.

        They are T² and Q over their 95% limits, and the distance is their hypotenuse. In
        data-driven SIMCA they are Nh·h/h₀ and Nq·q/q₀, and the distance is their sum.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_models, 2)
        """
        return self._by_block(
            X, lambda rows: np.hstack([m.parts(rows) for m in self.class_models_])
        )

    @with_entries
    def plot_acceptance(
        self, X: ArrayLike, y: ArrayLike | None = None, axes: "AxesLike" = None
    ) -> "AxesArray":
        """Draw Q against T², with each model's acceptance area.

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
        from chemclass.plots import plot_acceptance

        parts, summed = self.distance_parts(X), self.class_models_[0].summed
        return plot_acceptance(self._modelled, parts, -self.thresholds_, summed, axes, y=y)
