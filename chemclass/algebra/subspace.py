"""Distances from the principal components of one class, for many component counts at once."""

from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, Preparation, pieces
from chemclass.algebra.pca import Pca
from chemclass.algebra.projection import Projection
from chemclass.storage import stored

_BLOCK = 250_000


@stored("subspace", "preprocessing pca counts weights summed new_q_limits borders")
@dataclass(frozen=True, eq=False)
class Subspace:
    """A class's PCA, and how each candidate count of components makes a distance of T² and Q.

    `weights` (2, candidates) multiply T² and Q. The distance is then their sum if `summed`, as in
    data-driven SIMCA, and otherwise their hypotenuse. `new_q_limits` are the 95% limits of a
    new member's Q, where those were found from held-out rows. `borders` are the distances at
    which the other classes begin, where those are needed to choose among classes.
    """

    preprocessing: Preparation
    pca: Pca
    counts: Ints
    weights: Floats
    summed: bool = False
    new_q_limits: Floats | None = None
    borders: Floats | None = None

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
        return -self.distances(self.parts(X))

    def distances(self, parts: Floats) -> Floats:
        """Join the weighted T² and Q."""
        distances: Floats = parts.sum(axis=0) if self.summed else np.hypot(*parts)
        return distances
