"""Distances from the principal components of one class, for many component counts at once."""

from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, Preparation, pieces, ratio_or_zero
from chemclass.algebra.pca import Pca
from chemclass.algebra.projection import Projection
from chemclass.storage import stored

_BLOCK = 250_000
# The customary cap of data-driven SIMCA: beyond it, χ² hardly changes shape.
_MOST_FREEDOM = 250


@stored("subspace", "preprocessing pca counts weights summed")
@dataclass(frozen=True, eq=False)
class Subspace:
    """A class's PCA, and how each candidate count of components makes a distance of T² and Q.

    `weights` (2, candidates) multiply T² and Q. The distance is then their sum if `summed`, as in
    data-driven SIMCA, and otherwise their hypotenuse.
    """

    preprocessing: Preparation
    pca: Pca
    counts: Ints
    weights: Floats
    summed: bool = False

    def project(self, X: Floats) -> Projection:
        """Place raw rows on as many components as the largest candidate has."""
        scaled, loadings = self.preprocessing.apply(X), self.pca.loadings[:, : self.counts.max()]
        variances = self.pca.eigenvalues[: loadings.shape[1]]
        return Projection(scaled, scaled @ loadings, loadings, variances)

    def parts(self, X: Floats) -> Floats:
        """Give the weighted T² and Q, as (2, candidates, rows)."""
        parts = np.empty((2, len(self.counts), len(X)))
        used = np.arange(self.counts.max()) < self.counts[:, None]
        for rows in pieces(len(X), X.shape[1], _BLOCK):
            projection = self.project(X[rows])
            squares = np.square(projection.scores).T
            parts[0, :, rows] = (used / projection.variances) @ squares
            # Adding the unused scores back loses no digits, as subtracting the used ones would.
            parts[1, :, rows] = ~used @ squares + (projection.q if self.weights[1].any() else 0.0)
        parts *= self.weights[..., None]
        return parts

    def responses(self, X: Floats) -> Floats:
        """Give minus the distance, as candidates × rows."""
        t2, q = self.parts(X)
        distances: Floats = t2 + q if self.summed else np.hypot(t2, q)
        return -distances


def chi_square_moments(values: Floats) -> tuple[Floats, Floats]:
    """Fit a scaled χ² along the last axis; give its degrees of freedom N, and N / mean.

    These are the moment estimates of Pomerantsev and Rodionova, J. Chemometrics 28, 429 (2014).
    Values that are all 0 get no weight and no degrees of freedom.
    """
    inverse_mean = ratio_or_zero(1.0, values.mean(axis=-1))
    spread = (values * inverse_mean[..., None]).var(axis=-1, ddof=1)
    freedom = np.maximum(np.round(2 / np.maximum(spread, 2 / _MOST_FREEDOM)), 1)
    return freedom * (inverse_mean > 0), freedom * inverse_mean
