"""Principal components of a scaled matrix, which is not centred again."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from chemclass.algebra.arrays import Floats, RankError, with_defined_signs
from chemclass.algebra.factors import row_factor
from chemclass.algebra.scaling import Scaling
from chemclass.storage import stored

MOST_AUTOMATIC = 10
# An eigenvalue of XᵀX that is this share of the largest still has eight correct digits.
_LEAST_SHARE = 1e-8


@stored("components", "loadings eigenvalues n_samples")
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
        vectors, values, _ = np.linalg.svd(_square_factor(X))
        loadings = vectors[:, :n_components]
        if n < p:
            # The QR scales them, and takes out what the larger components leak into the smaller.
            loadings = np.linalg.qr(X.T @ loadings)[0]
        return cls(with_defined_signs(loadings), values**2 / max(n - 1, 1), n)

    @classmethod
    def reduce(
        cls,
        X: Floats,
        n_components: int | Literal["auto"],
        subject: str = "these data",
        fewest: int = 1,
    ) -> Self:
        """Keep exactly `n_components`, or raise RankError.

        "auto" keeps those of the first 10 whose eigenvalue is above the mean, and at least the
        `fewest` where the rank allows.
        """
        count = MOST_AUTOMATIC if n_components == "auto" else n_components
        pca = cls.learn(X, count)
        if n_components == "auto":
            large = int(np.count_nonzero(pca.eigenvalues[:count] > pca.eigenvalues.mean()))
            count = max(1, large, min(fewest, pca.rank))
        if count > pca.rank:
            raise RankError.for_components(count, pca.rank, subject)
        return replace(pca, loadings=pca.loadings[:, :count])

    @staticmethod
    def eigenvalues_of(X: Floats) -> Floats:
        """Give the eigenvalues alone, which takes a fraction of the time."""
        values: Floats = np.asarray(np.linalg.svdvals(_square_factor(X)), dtype=float)
        return values**2 / max(len(X) - 1, 1)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues > 1e-24 * self.eigenvalues[0]))


def from_covariance(
    centred: Floats, mean: Floats, kind: str, count: int
) -> tuple[Scaling, Pca] | None:
    """Learn a centring scaling and the PCA of a tall table from one product, if that is accurate.

    The scaling has no extremes, which would take two more passes over the table.
    """
    covariance = centred.T @ centred / (len(centred) - 1)
    sd, unknown = np.sqrt(covariance.diagonal()), np.full_like(mean, np.nan)
    scaling = Scaling(kind, mean, sd, unknown, unknown)
    values, vectors = np.linalg.eigh(covariance / scaling.divisor / scaling.divisor[:, None])
    values = np.maximum(values[::-1], 0.0)
    # The product blurs small eigenvalues, and cannot tell a constant column from rounding.
    if (
        values[min(count, len(values) - 1)] <= _LEAST_SHARE * values[0]
        or (sd <= 1e-9 * abs(mean)).any()
    ):
        return None
    return scaling, Pca(with_defined_signs(vectors[:, ::-1][:, :count]), values, len(centred))


def _square_factor(X: Floats) -> Floats:
    """Give a square matrix with X's singular values, and its singular vectors of the short side."""
    if len(X) >= X.shape[1]:
        return row_factor(X.T)
    total = X.sum(axis=0)
    if len(X) < 2 or total @ total > 1e-24 * np.vdot(X, X):
        return row_factor(X)
    # Centred rows sum to 0, and the factor is far quicker to find without that dependence.
    factor = np.pad(row_factor(X[:-1]), ((0, 1), (0, 1)))
    factor[-1] = -factor.sum(axis=0)
    return factor
