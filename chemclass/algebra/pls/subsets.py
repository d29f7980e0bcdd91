"""Cross-validated PLS on many subsets of the columns, for selecting variables."""

from collections.abc import Sequence

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, one_hot, pieces
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls.batch import CACHE_BUDGET, Batch, learn_scalings
from chemclass.algebra.pls.nipals import Components, nipals
from chemclass.algebra.scaling import robust_centre

#: Errors that differ by less than this share are equal, so that rounding chooses nothing.
TIE = 1e-9


def first_least(errors: Floats) -> int:
    """Give the place of the first of the least errors."""
    return int((errors <= errors.min() * (1 + TIE) + TIE).argmax())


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
        self.weights, found = learn_scalings(X, shift, self.columns.T, counts, scaling)
        self.scalings = np.array([found.squares, found.raw_squares, found.factor])
        self.member = one_hot(codes, int(codes.max()) + 1)
        self.fold_of_row = counts[self.folds].argmin(axis=0)
        shares = self.weights @ self.member.T / self.weights.sum(axis=1, keepdims=True)
        self.targets = (self.member.T - shares[self.fold_of_row])[:, None]

    def errors(self, subsets: Sequence[Ints]) -> Floats:
        """Give (subsets, counts of components)."""
        n_classes, n = self.member.shape
        width = max(map(len, subsets))
        each_model = n * (self.depth + 4 * n_classes) + width * (n_classes + 6)
        runs = pieces(len(subsets), n * width + len(self.folds) * each_model, CACHE_BUDGET)
        return np.vstack([self._errors(self._fit(subsets[r], self.folds)[1], r) for r in runs])

    def with_sample(self, subset: Ints, sample: int) -> tuple[float, Floats]:
        """Give a subset's least error, and one sample's coefficients with that many components.

        The coefficients (classes, columns) are those of the scaled columns.
        """
        models = np.append(self.folds, len(self.folds) + sample)
        batch, found = self._fit([subset], models, directions=True)
        errors = self._errors(found, slice(0, 1))[0]
        count = min(first_least(errors) + 1, int(found.n_found[-1]))
        assert found.directions is not None and batch.factor is not None
        rows = np.array(
            [found.scores[-1, :count] * batch.weights[-1], found.directions[-1, :count]]
        )
        P, W = rows @ batch.matrix[0] * batch.factor[-1]
        coefficients: Floats = np.linalg.solve(P @ W.T, found.y_loadings[-1, :count]).T @ W
        return float(errors.min()), coefficients

    def _fit(
        self, subsets: Sequence[Ints], models: Ints, directions: bool = False
    ) -> tuple[Batch, Components]:
        # A short subset is filled up with columns whose factor is 0.
        lengths = np.array([len(subset) for subset in subsets])
        used = np.arange(lengths.max()) < lengths[:, None]
        columns = np.zeros(used.shape, dtype=np.intp)
        columns[used] = np.concatenate(subsets)
        scalings = self.scalings[:, models[:, None], columns[:, None]] * used[:, None]
        squares, raw, factor = scalings.reshape(3, -1, used.shape[1])
        weights = np.tile(self.weights[models], (len(subsets), 1))
        ones = np.ones((1, weights.shape[1]))
        batch = Batch(self.columns[columns].mT, weights, ones, True, squares, raw, None, factor)
        return batch, nipals(batch, self.member[None], min(self.depth, used.shape[1]), directions)

    def _errors(self, found: Components, subsets: slice) -> Floats:
        count, rows = subsets.stop - subsets.start, np.arange(len(self.fold_of_row))
        T, Q = (a.reshape(count, -1, *a.shape[1:]) for a in (found.scores, found.y_loadings))
        parts = T[:, self.fold_of_row, :, rows][..., None] * Q.swapaxes(0, 1)[self.fold_of_row]
        residuals = parts.cumsum(axis=2) - self.targets[:, None]
        errors: Floats = np.sqrt(
            np.einsum("rsag,rsag->sa", residuals, residuals) / self.member.size
        )
        return errors[:, np.minimum(np.arange(self.depth), errors.shape[1] - 1)]
