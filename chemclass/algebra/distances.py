"""Distances between rows of measurements, or of 0/1 fingerprints."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.algebra.pca import Pca
from chemclass.algebra.scaling import robust_centre
from chemclass.storage import stored

# Of a shared ones and m mismatches among p bits. Another form would round, and so tie, otherwise.
SIMILARITIES: dict[str, Callable[[Floats, Floats, int], Floats]] = {
    "sm": lambda a, m, p: (p - m) / p,
    "rt": lambda a, m, p: (p - m) / (p + m),
    "jt": lambda a, m, p: ratio_or_zero(a, a + m),
    "gle": lambda a, m, p: ratio_or_zero(2 * a, 2 * a + m),
    "ct4": lambda a, m, p: ratio_or_zero(np.log(1 + a), np.log(1 + a + m)),
    "ac": lambda a, m, p: 2 / np.pi * np.arcsin(np.sqrt((p - m) / p)),
}
DISTANCES = ("euclidean", "minkowski", "cityblock", "mahalanobis", *SIMILARITIES)


@stored("metric", "name centre whitening")
@dataclass(frozen=True, eq=False)
class Metric:
    """A distance by name. Mahalanobis's is Euclidean after multiplying by `whitening`."""

    name: str
    centre: Floats
    whitening: Floats | None

    @classmethod
    def learn(cls, X: Floats, name: str) -> Self:
        whitening = None
        if name == "mahalanobis":
            pca = Pca.learn(X - X.mean(axis=0), X.shape[1])
            # The cut of a pseudo-inverse; constant data keep one axis, of weight 0.
            cut = X.shape[1] * np.spacing(pca.eigenvalues[0])
            kept = max(1, np.count_nonzero(pca.eigenvalues > cut))
            whitening = ratio_or_zero(pca.loadings[:, :kept], np.sqrt(pca.eigenvalues[:kept]))
        return cls(name, robust_centre(X), whitening)

    @property
    def is_binary(self) -> bool:
        return self.name in SIMILARITIES

    @property
    def is_euclidean(self) -> bool:
        return not self.is_binary and self.name != "cityblock"

    def coordinates(self, X: Floats) -> Floats:
        """Give centred points that lie as far apart as the rows do, but for rounding."""
        return X - self.centre if self.whitening is None else (X - self.centre) @ self.whitening

    def lengths(self, differences: Floats) -> Floats:
        """Measure each row alike, so that equal or opposite differences tie exactly."""
        if self.whitening is not None:
            # One large product would round a row according to its place.
            differences = (differences[:, None] @ self.whitening)[:, 0]
        return self._plain_table(np.zeros((1, differences.shape[1])), differences).ravel()

    def table(self, queries: Floats, rows: Floats) -> Floats:
        """Give all the distances, as queries × rows. Two rows of zeros are at distance 0."""
        if self.is_binary:
            shared = queries @ rows.T
            mismatches = queries.sum(axis=1)[:, None] + rows.sum(axis=1) - 2 * shared
            similarity = SIMILARITIES[self.name](shared, mismatches, rows.shape[1])
            return np.where(mismatches == 0, 0.0, 1 - similarity)
        if self.whitening is not None:
            queries, rows = self.coordinates(queries), self.coordinates(rows)
        return self._plain_table(queries, rows)

    def _plain_table(self, queries: Floats, rows: Floats) -> Floats:
        return np.asarray(cdist(queries, rows, "euclidean" if self.is_euclidean else "cityblock"))
