"""Latent variables, of whatever model has them: scores, loadings, T², Q and their figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra import limits
from chemclass.algebra.arrays import Floats, Preparation
from chemclass.algebra.pca import Pca
from chemclass.docstrings import documented
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.model import Drawing, Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike

_OF = """
    of : label, default=None
        For SIMCA and UNEQ, the class whose components are meant; by default the first."""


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
    #: What figures call the components, if not by their numbers.
    names: tuple[str, ...] = ()

    @classmethod
    def of_pca(
        cls,
        scaling: Preparation,
        pca: Pca,
        count: int,
        variables: list[str] | None,
        scores: Floats | None = None,
        labels: NDArray[Any] | None = None,
    ) -> Self:
        """Take the first `count` components."""
        used, unused = np.split(pca.eigenvalues, [count])
        loadings, explained = pca.loadings[:, :count], used / pca.eigenvalues.sum()
        return cls(
            scaling,
            loadings,
            loadings,
            used,
            explained,
            pca.n_samples,
            variables,
            scores,
            labels,
            unused,
        )


class LatentVariables(Model):
    """Base of the models with components, classifiers or not. A subclass supplies `_latent`."""

    def _latent(self, of: Any) -> Latent:
        raise NotImplementedError

    def _q_limit(self, latent: Latent, training: bool) -> float:
        assert latent.unused_eigenvalues is not None
        return limits.q_limit(latent.unused_eigenvalues)

    @documented(of=_OF)
    def latent(self, of: Any = None) -> Latent:
        """Give the components.

        Parameters
        ----------
        {of}

        Returns
        -------
        Latent
            With `loadings` (n_variables, n_components), each component's `explained` share of X,
            and the training `scores`.
        """
        self._require_fitted()
        return self._latent(of)

    @documented(of=_OF)
    def scores(self, X: ArrayLike, of: Any = None) -> Floats:
        """Project samples on the components.

        Parameters
        ----------
        {X}
        {of}

        Returns
        -------
        ndarray of shape (n_samples, n_components)
        """
        latent = self.latent(of)
        return self._by_block(X, lambda block: (latent.scaling.apply(block) @ latent.rotations).T)

    @documented(of=_OF)
    def diagnostics(self, X: ArrayLike, kind: str | None = None, of: Any = None) -> Diagnostics:
        """Measure how far samples lie within the components (T²), and off them (Q).

        Parameters
        ----------
        {X}
        kind : {"training", "test"}, default=None
            Which limit of Q applies. By default the model recognises its training rows.
        {of}

        Returns
        -------
        Diagnostics
            Scores, leverage, T² and Q, with their limits and each variable's contributions.
        """
        from chemclass.plots.naming import sample_names

        latent = self.latent(of)
        scaled = self._by_block(X, lambda block: latent.scaling.apply(block).T)
        return Diagnostics(
            scaled,
            scaled @ latent.rotations,
            latent.loadings,
            latent.variances,
            latent.n_samples,
            limits.t2_limit(latent.n_samples, len(latent.variances)),
            self._q_limit(latent, self._is_training(X, kind)),
            latent.variables,
            sample_names(X),
        )

    @documented()
    def plot_scores(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        ax: "AxLike" = None,
        **options: Any,
    ) -> "Axes":
        """Draw the scores, with an ellipse around each class and the names of outliers.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_variables), default=None
            The samples to draw; by default the training samples.
        y : array-like of shape (n_samples,), default=None
            The classes that colour them.
        {ax}
        **options
            For `chemclass.plots.plot_scores`, such as `components=(1, 3)`.

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots import plot_scores

        return plot_scores(self, X, y, ax, **options)

    @documented()
    def plot_loadings(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw the loadings, a panel for each component.

        Parameters
        ----------
        {axes}
        **options
            For `chemclass.plots.plot_loadings`, such as `components=(1, 2, 3)`.

        Returns
        -------
        ndarray of matplotlib Axes
        """
        from chemclass.plots import plot_loadings

        return plot_loadings(self, axes, **options)

    @documented(of=_OF)
    def plot_explained_variance(self, ax: "AxLike" = None, *, of: Any = None) -> "Axes":
        """Draw each component's share of the variance, with the running sum.

        Parameters
        ----------
        {ax}
        {of}

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots import plot_explained_variance

        return plot_explained_variance(self, ax, of=of)

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield "Scores of the training samples.", partial(self.plot_scores, X, y)
        yield "Loadings of the first components.", self.plot_loadings
