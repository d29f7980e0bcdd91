"""LDA with a ridge on the pooled covariance: on a kernel's features, or on a few variables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from chemclass.algebra.arrays import Floats, Ints, one_hot, ratio_or_zero
from chemclass.algebra.folds import Fold
from chemclass.algebra.priors import equal_class_weights

# Lets the landmarks' kernel matrix be factored although some of them coincide.
_JITTER = 1e-9
# Added to a variable's variance within the classes, of a total of 1, before dividing by it.
_LEAST_VARIANCE = 0.01


def ridge_lda(means: Floats, within: Floats, ridges: Sequence[float]) -> tuple[Floats, Floats]:
    """Give slopes (ridges, classes, features) and intercepts of LDA's scores, with equal priors.

    They are divided by the class means' mean squared distance from their centre, so that models
    which fit more and less closely give scores of one size.
    """
    centre, ridged = means.mean(axis=0), within.copy()
    means = means - centre
    slopes = np.empty((len(ridges), *means.shape))
    for slope, ridge in zip(slopes, ridges, strict=True):
        np.fill_diagonal(ridged, within.diagonal() + ridge)
        factor = cho_factor(ridged.T, lower=True, check_finite=False)
        slope[:] = cho_solve(factor, means.T, check_finite=False).T
    slopes *= ratio_or_zero(1.0, np.vecdot(slopes, means).mean(axis=1))[:, None, None]
    halfway = centre + means / 2
    return slopes, -np.vecdot(slopes, halfway)


def screened_lda(
    X: Floats, codes: Ints, counts: Sequence[int], ridges: Sequence[float]
) -> tuple[Ints, Floats, Floats]:
    """Fit LDA to the autoscaled variables that best separate the classes one by one (F ratio).

    Give those variables, the best first, and for each count and then each ridge the slopes
    (candidates, classes, variables given) and intercepts.
    """
    member = one_hot(codes, int(codes.max()) + 1)
    means = member @ X / member.sum(axis=1, keepdims=True)
    residuals = X - means[codes]
    variances = np.einsum("ij,ij->j", residuals, residuals) / len(X)
    ratios = means.var(axis=0) / (variances + _LEAST_VARIANCE)
    best = np.argsort(-ratios, kind="stable")[: max(counts)]
    means, residuals = means[:, best], residuals[:, best]
    within = residuals.T @ residuals / len(X)
    slopes = np.zeros((len(counts), len(ridges), *means.shape))
    intercepts = np.empty(slopes.shape[:-1])
    for i, k in enumerate(counts):
        slopes[i, ..., :k], intercepts[i] = ridge_lda(means[:, :k], within[:k, :k], ridges)
    return best, np.concatenate(slopes), np.concatenate(intercepts)


class _Sums(NamedTuple):
    """Over weighted rows: the features' cross-products, and each class's totals and weight."""

    products: Floats
    totals: Floats
    sizes: Floats


class KernelDiscriminant:
    """Ridge LDA on the rows' `similarities` (rows, landmarks) to the rows numbered `landmarks`.

    It is kernel ridge regression on class membership, followed by LDA on its responses. With all
    rows as landmarks it is exact; with fewer (Nyström's method), its cost is linear in the rows.
    Each class weighs the same, and a ridge is a multiple of the features' total variance.
    """

    def __init__(self, similarities: Floats, landmarks: Ints, codes: Ints) -> None:
        among = similarities[landmarks] + _JITTER * np.eye(len(landmarks))
        self._root = cholesky(among, lower=True, check_finite=False)
        self._centre = similarities.mean(axis=0)
        centred = (similarities - self._centre).T
        self._features = solve_triangular(
            self._root, centred, lower=True, overwrite_b=True, check_finite=False
        ).T
        self._weights = equal_class_weights(codes)[codes]
        self._member = one_hot(codes, int(codes.max()) + 1) * self._weights
        self._all = self._sums(np.s_[:])
        self._variance = float(np.trace(self._all.products)) / len(codes)

    def held_out_scores(self, folds: Sequence[Fold], ridges: Sequence[float]) -> Floats:
        """Give the class scores (ridges, classes, held-out rows), with the rows fold after fold."""
        parts = []
        for fold in folds:
            out = self._sums(np.setdiff1d(fold.test, fold.train(len(self._weights))))
            training = _Sums(*(whole - part for whole, part in zip(self._all, out, strict=True)))
            slopes, intercepts = self._solved(training, ridges)
            parts.append(slopes @ self._features[fold.test].T + intercepts[..., None])
        return np.concatenate(parts, axis=-1)

    def fitted(self, ridge: float) -> tuple[Floats, Floats]:
        """Give slopes (classes, landmarks) and intercepts from similarities to class scores."""
        (slopes,), (intercepts,) = self._solved(self._all, [ridge])
        slopes = solve_triangular(self._root, slopes.T, lower=True, trans="T").T
        return slopes, intercepts - slopes @ self._centre

    def _sums(self, rows: Ints | slice) -> _Sums:
        features, member = self._features[rows], self._member[:, rows]
        roots = np.sqrt(self._weights[rows])
        weighted = features * roots[:, None]
        return _Sums(weighted.T @ weighted, member @ features, member.sum(axis=1))

    def _solved(self, sums: _Sums, ridges: Sequence[float]) -> tuple[Floats, Floats]:
        means = sums.totals / sums.sizes[:, None]
        within = sums.products - means.T @ sums.totals
        return ridge_lda(means, within, [ridge * self._variance for ridge in ridges])
