"""Kernel discriminant analysis: ridge LDA on the rows' similarities to some landmark rows.

It is kernel ridge regression on class membership, followed by LDA on its responses. With all rows
as landmarks it is exact; with fewer (Nyström's method), its cost grows only linearly with the rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from chemclass.algebra.arrays import Floats, Ints, one_hot, ratio_or_zero
from chemclass.algebra.folds import Fold

# Lets the landmarks' kernel matrix be factored although some of them coincide.
_JITTER = 1e-9


class _Sums(NamedTuple):
    """Over weighted rows: the features' cross-products, and each class's totals and weight."""

    products: Floats
    totals: Floats
    sizes: Floats


class KernelDiscriminant:
    """The models of one kernel, given as the table `similarities` (rows, landmarks).

    `landmarks` are their row numbers. Each class weighs the same in the pooled covariance.
    """

    def __init__(self, similarities: Floats, landmarks: Ints, codes: Ints) -> None:
        among = similarities[landmarks] + _JITTER * np.eye(len(landmarks))
        self._root = cholesky(among, lower=True, check_finite=False)
        self._centre = similarities.mean(axis=0)
        centred = (similarities - self._centre).T
        self._features = solve_triangular(
            self._root, centred, lower=True, overwrite_b=True, check_finite=False
        ).T
        sizes = np.bincount(codes)
        self._weights = (len(codes) / len(sizes) / sizes)[codes]
        self._member = one_hot(codes, len(sizes)) * self._weights
        self._all = self._sums(np.s_[:])
        self._variance = np.trace(self._all.products) / len(codes)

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
        weighted = features * np.sqrt(self._weights[rows, None])
        return _Sums(weighted.T @ weighted, member @ features, member.sum(axis=1))

    def _solved(self, sums: _Sums, ridges: Sequence[float]) -> tuple[Floats, Floats]:
        """Give LDA's scores for each ridge, a multiple of the features' total variance.

        They are divided by the class means' mean squared distance from their centre, so that
        models which fit more and less closely give scores of one size.
        """
        means = sums.totals / sums.sizes[:, None]
        within, centre = sums.products - means.T @ sums.totals, means.mean(axis=0)
        means -= centre
        slopes, diagonal = np.empty((len(ridges), *means.shape)), within.diagonal().copy()
        for slope, ridge in zip(slopes, ridges, strict=True):
            np.fill_diagonal(within, diagonal + ridge * self._variance)
            factor = cho_factor(within.T, lower=True, check_finite=False)
            slope[:] = cho_solve(factor, means.T, check_finite=False).T
        slopes *= ratio_or_zero(1.0, np.vecdot(slopes, means).mean(axis=1))[:, None, None]
        return slopes, -np.vecdot(slopes, centre + means / 2)
