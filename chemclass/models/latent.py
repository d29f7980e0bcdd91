"""Latent variables, of whatever model has them: scores, loadings, T², Q and their figures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra import limits
from chemclass.algebra.arrays import Floats, Preparation
from chemclass.algebra.pca import Pca
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.model import Drawing, Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike


@dataclass(frozen=True, eq=False)
class Latent:
    """A model's components. `scaling` takes treated rows, and `rotations` turn those into scores.

    The training `scores` and their `labels` are None where the model no longer has them.
    """

    scaling: Preparation
    rotations: Floats
    loadings: Floats
    variances: Floats
    explained: Floats
    n_samples: int
    variables: list[str] | None
    scores: Floats | None = None
    labels: NDArray[Any] | None = None
    unused_eigenvalues: Floats | None = None

    @classmethod
    def of_pca(cls, scaling: Preparation, pca: Pca, count: int, *known: Any) -> Self:
        """Take the first `count` components; `known` are the variables, scores and labels."""
        used, unused = np.split(pca.eigenvalues, [count])
        loadings, explained = pca.loadings[:, :count], used / pca.eigenvalues.sum()
        parts: list[Any] = [scaling, loadings, loadings, used, explained, pca.n_samples, *known]
        return replace(cls(*parts), unused_eigenvalues=unused)


class LatentVariables(Model):
    """Base of the models with components, classifiers or not. A subclass supplies `_latent`.

    Where each class has components of its own, `of=` names the class; by default the first.
    """

    def _latent(self, of: Any) -> Latent:
        raise NotImplementedError

    def _q_limit(self, latent: Latent, training: bool) -> float:
        assert latent.unused_eigenvalues is not None
        return limits.q_limit(latent.unused_eigenvalues)

    def latent(self, of: Any = None) -> Latent:
        """Give the components' `loadings`, `explained` shares of X and training `scores`."""
        self.require_fitted()
        return self._latent(of)

    def scores(self, X: ArrayLike, of: Any = None) -> Floats:
        """Give the scores of X, as (n_samples, n_components)."""
        latent = self.latent(of)
        return self._by_block(X, lambda block: (latent.scaling.apply(block) @ latent.rotations).T)

    def diagnostics(self, X: ArrayLike, kind: str | None = None, of: Any = None) -> Diagnostics:
        """Give scores, leverage, T² and Q, with their limits and contributions.

        `kind` is "training" or "test", whose Q limits may differ; by default X is recognised.
        """
        latent = self.latent(of)
        scaled = self._by_block(X, lambda block: latent.scaling.apply(block).T)
        return Diagnostics(
            scaled,
            scaled @ latent.rotations,
            latent.loadings,
            latent.variances,
            latent.n_samples,
            limits.t2_limit(latent.n_samples, len(latent.variances)),
            self._q_limit(latent, self.is_training(X, kind)),
            latent.variables,
        )

    def plot_scores(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        ax: "AxLike" = None,
        **options: Any,
    ) -> "Axes":
        """Draw the scores of X or of the training rows; see `chemclass.plots.plot_scores`."""
        from chemclass.plots import plot_scores

        return plot_scores(self, X, y, ax, **options)

    def plot_loadings(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw a panel of loadings per component; see `chemclass.plots.plot_loadings`."""
        from chemclass.plots import plot_loadings

        return plot_loadings(self, axes, **options)

    def figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield "Scores of the training samples.", partial(self.plot_scores, X, y)
        yield "Loadings of the first components.", self.plot_loadings
