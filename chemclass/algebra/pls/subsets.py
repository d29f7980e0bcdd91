"""Cross-validated PLS on many subsets of the columns, for selecting variables.

A selector fits thousands of small models and reads only their errors. So these skip what `nipals`
spends most of its time on there, the toolbox's early stop and the statistics of each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, one_hot, pieces, ratio_or_zero
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls.batch import CACHE_BUDGET, learn_scalings, skinny_product
from chemclass.algebra.pls.nipals import class_basis
from chemclass.algebra.scaling import robust_centre

#: Errors that differ by less than this are equal, so that rounding chooses nothing.
TIE = 1e-9


def first_least(errors: Floats) -> int:
    """Give the place of the first of the least errors."""
    return int((errors <= errors.min() + TIE).argmax())


class _Columns(NamedTuple):
    """Subsets that consist of `shared` (columns, rows) and their `own` (subsets, columns, rows)."""

    shared: Floats
    own: Floats

    def to_columns(self, vectors: Floats) -> Floats:
        """Multiply (subsets or 1, vectors, rows) by each subset's X."""
        product = skinny_product(vectors.reshape(-1, vectors.shape[-1]), self.shared.T)
        product = product.reshape(*vectors.shape[:2], -1)
        return _joined(product, vectors @ self.own.mT) if self.own.size else product

    def to_rows(self, vectors: Floats) -> Floats:
        """Multiply (subsets, models, columns) by each subset's Xᵀ."""
        split = len(self.shared)
        product = skinny_product(vectors.reshape(-1, vectors.shape[-1])[:, :split], self.shared)
        product = product.reshape(*vectors.shape[:2], -1)
        if self.own.size:
            product += vectors[..., split:] @ self.own
        return product


def _joined(shared: Floats, own: Floats) -> Floats:
    return np.concatenate([np.broadcast_to(shared, (len(own), *shared.shape[1:])), own], axis=2)


class _Models(NamedTuple):
    """Each (subsets, models, components, ...); W and P are those of the last model alone."""

    T: Floats
    Q: Floats
    W: Floats
    P: Floats


class Subsets:
    """Folds that hold each row out once, and their scalings, which serve every subset.

    An error is the root mean square of the held-out residuals of the 0/1 table Y (RMSECV). The
    `scaling` must centre. `samples` are further training sets, for `with_sample`.
    """

    def __init__(
        self,
        X: Floats,
        codes: Ints,
        folds: Sequence[Fold],
        scaling: str,
        depth: int,
        samples: Sequence[Fold] = (),
    ) -> None:
        self.folds, self.depth = np.arange(len(folds)), min(depth, len(X))
        shift, counts = robust_centre(X), fold_weights([*folds, *samples], len(X))
        # With each column in one run of memory, a subset is quickly gathered.
        self.columns = np.subtract(X.T, shift[:, None], order="C")
        self.weights = counts.astype(float)
        self.factor, self.noise = np.empty((2, len(counts), X.shape[1]))
        for run in pieces(len(counts), X.shape[1], CACHE_BUDGET):
            found = learn_scalings(X, shift, self.columns.T, counts[run], scaling)[1]
            self.factor[run] = found.factor
            # Scores with a smaller sum of squares are rounding, in the recursion or in the data.
            self.noise[run] = 1e-20 * found.squares + 1e-28 * found.raw_squares
        self.n_classes = int(codes.max()) + 1
        Y = class_basis(self.n_classes, True).T @ one_hot(codes, self.n_classes)
        means = self.weights @ Y.T / self.weights.sum(axis=1, keepdims=True)
        self.Y, self.means, self.fold_of_row = Y, means, counts[self.folds].argmin(axis=0)

    def errors(self, shared: Ints, additions: Sequence[Ints] = ()) -> Floats:
        """Give (subsets, counts of components) for `shared` with each addition, or alone."""
        additions = additions or [shared[:0]]
        (k, n), own = self.Y.shape, max(map(len, additions))
        each_model = n * (self.depth + 4) + (len(shared) + own) * (2 * k + 4)
        budget = max(CACHE_BUDGET, min(4 * n * len(shared), 10 * CACHE_BUDGET))
        runs = pieces(len(additions), n * own + len(self.folds) * each_model, budget)
        return np.vstack([self._errors(self._fit(shared, additions[r], self.folds)) for r in runs])

    def with_sample(self, subset: Ints, sample: int) -> tuple[float, Floats]:
        """Give a subset's least error, and one sample's coefficients with that many components.

        The coefficients (classes − 1, columns) take the scaled columns to orthonormal contrasts.
        """
        found = self._fit(subset, [subset[:0]], np.append(self.folds, len(self.folds) + sample))
        errors = self._errors(found)[0]
        count = min(first_least(errors) + 1, np.count_nonzero(found.P.any(axis=1)))
        W, P, Q = found.W[:count], found.P[:count], found.Q[0, -1, :count]
        return float(errors.min()), np.linalg.solve(P @ W.T, Q).T @ W

    def _fit(self, shared: Ints, additions: Sequence[Ints], models: Ints) -> _Models:
        # A short addition is filled up with columns whose factor is 0.
        used = np.arange(max(map(len, additions))) < np.array([*map(len, additions)])[:, None]
        own = np.zeros(used.shape, dtype=np.intp)
        own[used] = np.concatenate(additions)
        factor, noise = (
            _joined(table.take(shared, axis=1)[None], table[:, own].swapaxes(0, 1) * used[:, None])
            for table in (self.factor[models], self.noise[models])
        )
        everything = np.array_equal(shared, np.arange(len(self.columns)))
        X = _Columns(self.columns if everything else self.columns[shared], self.columns[own])
        weights = self.weights[models]
        Y = (self.Y - self.means[models, :, None]) * weights[:, None]
        return _converged(X, Y, weights, factor, noise, min(self.depth, factor.shape[2]))

    def _errors(self, found: _Models) -> Floats:
        rows, folds = np.arange(len(self.fold_of_row)), self.fold_of_row
        scores = found.T[:, folds, :, rows].transpose(2, 1, 0)
        residuals = np.tile((self.Y - self.means[folds].T), (len(found.T), 1, 1))
        squares = []
        for t, q in zip(scores, found.Q.transpose(2, 0, 3, 1), strict=True):
            residuals -= t[:, None] * q.take(folds, axis=2)
            squares.append(np.vecdot(flat := residuals.reshape(len(t), -1), flat))
        squares += squares[-1:] * (self.depth - len(squares))
        errors: Floats = np.sqrt(np.transpose(squares) / (self.n_classes * len(rows)))
        return errors


def _converged(
    X: _Columns, Y: Floats, weights: Floats, factor: Floats, noise: Floats, depth: int
) -> _Models:
    """Fit PLS2 to the centred and weighted Y (models, k, rows), deflating only YᵀX.

    Scores have length 1 under the weights, and are centred by being kept orthogonal to a constant.
    """
    shape = factor.shape[:2]
    covariance = X.to_columns(Y.reshape(1, -1, Y.shape[2])).reshape(*shape, Y.shape[1], -1)
    covariance *= factor[:, :, None]
    T, Q = np.empty((*shape, depth + 1, Y.shape[2])), np.empty((*shape, depth, Y.shape[1]))
    W, P = np.empty((2, depth, factor.shape[2]))
    T[:, :, 0] = weights.sum(axis=1, keepdims=True) ** -0.5
    for a in range(depth):
        w = covariance[:, :, 0]
        if Y.shape[1] > 1:
            w = np.vecmat(np.linalg.eigh(covariance @ covariance.mT)[1][..., -1], covariance)
        t, earlier = X.to_rows(w * factor), T[:, :, : a + 1]
        t -= np.vecmat(np.matvec(earlier, t * weights), earlier)
        weighted = t * weights
        length = np.vecdot(weighted, t)
        unit = ratio_or_zero(1.0, np.sqrt(length * (length > np.vecdot(w * noise, w))))[..., None]
        np.multiply(t, unit, out=T[:, :, a + 1])
        weighted *= unit
        Q[:, :, a] = q = np.matvec(Y, weighted)
        p = X.to_columns(weighted)
        p *= factor
        W[a], P[a] = w[-1, -1] * unit[-1, -1], p[-1, -1]
        for k in range(Y.shape[1]):
            covariance[:, :, k] -= q[..., k, None] * p
    return _Models(T[:, :, 1:], Q, W, P)
