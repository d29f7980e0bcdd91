"""Principal components of a scaled matrix, which is not centred again."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.linalg import lapack

from chemclass.algebra.arrays import Floats, RankError

MOST_AUTOMATIC = 10


@dataclass(frozen=True, eq=False)
class Pca:
    """Loadings (variables, components), and all min(n, p) eigenvalues s² / (n − 1)."""

    loadings: Floats
    eigenvalues: Floats
    n_samples: int

    @classmethod
    def learn(cls, X: Floats, n_components: int) -> Self:
        """Keep at most `n_components` loadings, each with its largest element positive."""
        n, p = X.shape
        size = min(n, p)
        # The triangle of a QR has X's singular values, and spares the long vectors not asked for.
        reflectors, blocks, _ = lapack.dgeqrt(min(32, size), X if n >= p else X.T)
        left, values, right = np.linalg.svd(np.triu(reflectors[:size]))
        if n >= p:
            loadings = right[:n_components].T
        else:
            padded = np.pad(left[:, :n_components], ((0, p - n), (0, 0)))
            loadings = lapack.dgemqrt(reflectors, blocks, padded)[0]
        peaks = loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])]
        return cls(loadings * np.sign(peaks), values**2 / max(n - 1, 1), n)

    @classmethod
    def reduce(
        cls, X: Floats, n_components: int | Literal["auto"], subject: str = "these data"
    ) -> Self:
        """Keep exactly `n_components`, or raise RankError.

        "auto" keeps those of the first 10 whose eigenvalue is above the mean, and at least one.
        """
        count = MOST_AUTOMATIC if n_components == "auto" else n_components
        pca = cls.learn(X, count)
        if n_components == "auto":
            count = max(1, int(np.count_nonzero(pca.eigenvalues[:count] > pca.eigenvalues.mean())))
        if count > pca.rank:
            raise RankError.for_components(count, pca.rank, subject)
        return replace(pca, loadings=pca.loadings[:, :count])

    @staticmethod
    def eigenvalues_of(X: Floats) -> Floats:
        """Give the eigenvalues alone, which takes a fraction of the time."""
        tall = X if len(X) >= X.shape[1] else X.T
        values: Floats = np.asarray(np.linalg.svdvals(tall), dtype=float)
        return values**2 / max(len(X) - 1, 1)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues > 1e-24 * self.eigenvalues[0]))
