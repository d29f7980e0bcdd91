"""A normal distribution for each class, with a pooled covariance or with its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from chemclass.algebra.arrays import Floats, Ints, one_hot, with_defined_signs
from chemclass.storage import stored

# A column is dependent if the earlier ones leave less than this share of its spread.
_DEPENDENT = 1e-8


def whitening(deviations: Floats, freedom: int, spread: Floats) -> Floats:
    """Give the triangle W for which deviations · W has unit covariance.

    W stops before the first column that makes the covariance singular. Its leading blocks are the
    answers for the leading columns.
    """
    triangle = np.linalg.qr(deviations[:, :freedom], mode="r") / np.sqrt(max(freedom, 1))
    independent = np.abs(triangle.diagonal()) > _DEPENDENT * spread[: len(triangle)]
    size = int(independent.cumprod().sum())
    # SciPy's triangular solver has BLAS threads of its own, which would fight with NumPy's.
    return np.asarray(np.linalg.inv(triangle[:size, :size]), dtype=float)


@stored("gaussians", "origin means whitenings sizes")
@dataclass(frozen=True, eq=False)
class Gaussians:
    """Means (classes, variables) about `origin`, and one whitening or one for each class."""

    origin: Floats
    means: Floats
    whitenings: tuple[Floats, ...]
    sizes: Ints

    @classmethod
    def learn(cls, X: Floats, codes: Ints, n_classes: int, pooled: bool) -> Self:
        # Measured from one of the rows, a constant column is exactly 0.
        shifted, members = X - X[0], one_hot(codes, n_classes)
        sizes = members.sum(axis=1)
        means = members @ shifted / np.maximum(sizes, 1)[:, None]
        deviations, spread = shifted - means[codes], shifted.std(axis=0)
        if pooled:
            whitenings = [whitening(deviations, max(len(X) - n_classes, 0), spread)]
        else:
            whitenings = [
                whitening(deviations[rows], max(size - 1, 0), spread)
                for rows, size in zip(members, sizes, strict=True)
            ]
        return cls(X[0].copy(), means, tuple(whitenings), sizes)

    @property
    def rank(self) -> int:
        """The number of leading variables on which no covariance is singular."""
        return min(map(len, self.whitenings))

    def posteriors(self, X: Floats, priors: Floats, counts: Sequence[int]) -> Floats:
        """Give (counts, classes, rows), using the first `count` variables for each count."""
        size = max(counts)
        shifted = (X - self.origin)[:, :size].T
        used = (np.arange(size) < np.array(counts)[:, None]).astype(float)
        logs = np.empty((len(counts), *priors.shape, len(X)))
        for g, mean in enumerate(self.means[:, :size]):
            if g < len(self.whitenings):
                W = self.whitenings[g][:size, :size]
                white = W.T @ shifted
            centre = (mean @ W)[:, None]
            if len(self.whitenings) == 1:
                # The square of `white` is the same for all classes, and would swamp far rows.
                terms = (white - centre / 2) * centre
            else:
                terms = np.log(np.abs(W.diagonal()))[:, None] - np.square(white - centre) / 2
            logs[:, g] = used @ terms
        with np.errstate(divide="ignore"):
            return softmax(logs + np.log(priors)[:, None], axis=1)

    @property
    def centre(self) -> Floats:
        centre: Floats = self.origin + np.average(self.means, axis=0, weights=self.sizes)
        return centre

    def canonical_loadings(self) -> Floats:
        """Give Fisher's axes of a pooled model, for scores of unit variance over all samples."""
        n, n_classes = self.sizes.sum(), len(self.sizes)
        between = np.sqrt(self.sizes)[:, None] * (self.means + (self.origin - self.centre))
        _, lengths, axes = np.linalg.svd(between @ self.whitenings[0], full_matrices=False)
        variances = (n - n_classes + lengths**2) / (n - 1)
        loadings = (self.whitenings[0] @ axes.T / np.sqrt(variances))[:, : n_classes - 1]
        return with_defined_signs(loadings)
