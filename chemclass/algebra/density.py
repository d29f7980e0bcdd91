"""The Gaussian kernel density of one class, in logarithms, for many smoothings at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chemclass.algebra.arrays import Floats, Preparation, pieces, ratio_or_zero
from chemclass.algebra.pca import Pca
from chemclass.algebra.scaling import Scaling
from chemclass.storage import stored

# Distances held at a time; few enough to stay in the cache while every smoothing uses them.
_BLOCK = 100_000
# Beside the nearest kernel, which counts 1, a smaller one is lost in rounding; and exp is slow
# where it underflows.
_LEAST_EXPONENT = -100.0


def _coordinates(scaled: Floats, pca: Pca | None) -> Floats:
    # A threshold can be one row's own potential. Unlike a matrix product, these sums do not
    # depend on the other rows in the batch, so that row always falls on the same side.
    return scaled if pca is None else np.vecdot(scaled[:, None], pca.loadings.T.copy())


@stored("density", "preprocessing pca points sd smoothings borders")
@dataclass(frozen=True, eq=False)
class Density:
    """Kernels at `points`, the scaled rows or their PCA scores, of width smoothing × `sd`.

    A column that is constant within the class has no width, and is left out. For each smoothing,
    `borders` may hold the depth that best parts the class from the others.
    """

    preprocessing: Preparation
    pca: Pca | None
    points: Floats
    sd: Floats
    smoothings: Floats
    borders: Floats | None = None

    @classmethod
    def around(
        cls, points: Floats, preprocessing: Preparation, pca: Pca | None, smoothings: Floats
    ) -> Self:
        return cls(preprocessing, pca, points, Scaling.learn(points, "none").sd, smoothings)

    @classmethod
    def learn(
        cls, scaled: Floats, preprocessing: Preparation, pca: Pca | None, smoothings: Floats
    ) -> Self:
        return cls.around(_coordinates(scaled, pca), preprocessing, pca, smoothings)

    @property
    def log_heights(self) -> Floats:
        """The logarithm of a kernel's peak, as smoothings × 1."""
        widths = self.smoothings[:, None] * self.sd[self.sd > 0]
        heights: Floats = -np.log(np.sqrt(2 * np.pi) * widths).sum(axis=1, keepdims=True)
        return heights

    def responses(self, X: Floats) -> Floats:
        """Give the log density at raw rows, as smoothings × rows."""
        offsets: Floats = self.log_heights - np.log(len(self.points))
        return self.log_sums(X) + offsets

    def log_sums(self, X: Floats) -> Floats:
        """Give the log of the sum of the kernels at raw rows, each with a peak of 1."""
        from scipy.spatial.distance import cdist

        factor = ratio_or_zero(1.0, self.sd)
        points = self.points * factor
        queries = _coordinates(self.preprocessing.apply(X), self.pca) * factor
        sums = np.empty((len(self.smoothings), len(queries)))
        for rows in pieces(len(queries), len(points), _BLOCK):
            squares = cdist(queries[rows], points, "sqeuclidean")
            nearest = squares.min(axis=1)
            squares -= nearest[:, None]
            kernels = np.empty_like(squares)
            for total, rate in zip(sums, -0.5 / self.smoothings**2, strict=True):
                np.multiply(squares, rate, out=kernels)
                np.exp(np.maximum(kernels, _LEAST_EXPONENT, out=kernels), out=kernels)
                total[rows] = np.log(kernels.sum(axis=1)) + rate * nearest
        return sums

    def depths(self, X: Floats) -> Floats:
        """Give how far the log density lies below a kernel's peak, as smoothings × rows.

        Like a squared distance, this is at least 0, and does not depend on the units.
        """
        depths: Floats = np.maximum(np.log(len(self.points)) - self.log_sums(X), 0)
        return depths


def percentile_neighbours(potentials: Floats, percentile: float) -> tuple[Floats, Floats, float]:
    """Find position percentile · m / 100, counted from 1, among m potentials in falling order.

    Give the potentials before and after it along the last axis, and how far it lies between them.
    """
    falling, size = -np.sort(-potentials), potentials.shape[-1]
    before, share = divmod(max(percentile * size / 100, 1.0) - 1, 1)
    return falling[..., int(before)], falling[..., min(int(before) + 1, size - 1)], share
