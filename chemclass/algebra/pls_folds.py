"""Held-out PLS responses for many folds and labellings, by the cheapest form of the recursion."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, one_hot, pieces
from chemclass.algebra.batch import Batch, skinny_product
from chemclass.algebra.factors import row_factor
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.nipals import Components, nipals
from chemclass.algebra.pls_tall import tall_components, tall_scores
from chemclass.algebra.scaling import FoldScalings, robust_centre, scale_folds
from chemclass.algebra.thresholds import NormalCurves

# In floats. Folds share each reading of X, so their batches are as large as memory allows;
# labellings share a small matrix, and their batches should stay in the processor's cache.
_FOLD_BUDGET = 12_000_000
_CACHE_BUDGET = 1_000_000


@dataclass(eq=False)
class HeldOut:
    """Responses (labellings, counts, classes, held-out rows), the rows joined fold after fold.

    The curves end in an axis of folds instead, as do the training sizes (labellings, classes,
    folds). `rank` is the least of any fold.
    """

    responses: Floats
    curves: NormalCurves
    class_sizes: Floats
    rank: int


def held_out_responses(
    X: Floats,
    labellings: Ints,
    n_classes: int,
    folds: Sequence[Fold],
    scaling: str,
    counts: Sequence[int],
) -> HeldOut:
    """Fit every fold to every row of `labellings`, and predict with each count of components."""
    job, (n, p) = _Job(X, labellings, n_classes, folds, scaling, counts), X.shape
    if n >= max(500, 10 * p) and p <= 500:
        for labelling in range(len(labellings)):
            job.run_tall(labelling)
    elif len(labellings) == 1:
        job.run_folds(0, slice(0, len(folds)))
    else:
        for fold in range(len(folds)):
            job.run_labellings(fold)
    return HeldOut(job.responses, NormalCurves(*job.curves), job.class_sizes, job.rank)


class _Job:
    def __init__(
        self,
        X: Floats,
        labellings: Ints,
        n_classes: int,
        folds: Sequence[Fold],
        scaling: str,
        counts: Sequence[int],
    ) -> None:
        self.X, self.labellings, self.n_classes = X, labellings, n_classes
        self.folds, self.scaling = folds, scaling
        self.rank: int = min(X.shape)
        self.counts = np.minimum(counts, self.rank)
        self.depth = int(self.counts.max())
        self.shift = robust_centre(X)
        self.starts = np.cumsum([0, *(len(fold.test) for fold in folds)]).tolist()
        shape = (len(labellings), len(counts), n_classes)
        self.responses = np.empty((*shape, self.starts[-1]))
        self.curves = np.empty((4, *shape, len(folds)))
        self.class_sizes = np.empty((len(labellings), n_classes, len(folds)))

    @cached_property
    def shifted(self) -> Floats:
        return self.X - self.shift

    def run_folds(self, labelling: int, folds: slice) -> None:
        """Make batches of the folds of one labelling."""
        n, p = self.X.shape
        member = one_hot(self.labellings[labelling][None], self.n_classes)
        for part in pieces(folds.stop - folds.start, self._model_floats(n, p), _FOLD_BUDGET):
            piece = slice(folds.start + part.start, folds.start + part.stop)
            weights, scalings = self._scale(piece)
            found = nipals(
                Batch.of_folds(self.shifted, weights, np.ones((1, n)), scalings), member, self.depth
            )
            mixes = self._keep(found, labelling, piece)
            for fold, (mix, scores) in enumerate(
                zip(mixes, found.scores, strict=True), piece.start
            ):
                self._store(labelling, fold, mix, scores.take(self.folds[fold].test, axis=1))

    def run_tall(self, labelling: int) -> None:
        """Do the same through cross-products, wherever that is safe."""
        n, p = self.X.shape
        floats = max(n // 4, (self.n_classes + 4) * (p + 1) * (p + 1 + 4 * self.depth))
        for piece in pieces(len(self.folds), max(floats, 8 * _FOLD_BUDGET // n), _FOLD_BUDGET):
            weights, codes = fold_weights(self.folds[piece], n), self.labellings[labelling]
            found = tall_components(
                self.X, self.shift, weights, codes, self.n_classes, self.scaling, self.depth
            )
            if found is None:
                self.run_folds(labelling, piece)
                continue
            mixes = self._keep(found, labelling, piece)
            for fold, (mix, R) in enumerate(zip(mixes, found.scores, strict=True), piece.start):
                scores = tall_scores(R, self.X, self.shift, self.folds[fold].test)
                self._store(labelling, fold, mix, scores)

    def run_labellings(self, fold: int) -> None:
        """Make batches of the labellings of one fold, which all share its scaled X."""
        batch = self._shared_batch(*self._scale(slice(fold, fold + 1)))
        floats = self._model_floats(*batch.matrix.shape)
        budget = max(_CACHE_BUDGET, min(batch.matrix.size * 16, _FOLD_BUDGET))
        for piece in pieces(len(self.labellings), floats, budget):
            found = nipals(batch, one_hot(self.labellings[piece], self.n_classes), self.depth)
            scores = found.scores.take(self.folds[fold].test, axis=2)
            self._store(piece, fold, self._keep(found, piece, fold), scores)

    def _scale(self, folds: slice) -> tuple[Floats, FoldScalings]:
        counts = fold_weights(self.folds[folds], len(self.X))
        weights = counts.astype(float)
        sums = skinny_product(weights, self.shifted)
        squares = np.empty_like(sums)
        for columns in pieces(self.X.shape[1], len(self.X), _CACHE_BUDGET):
            squares[:, columns] = skinny_product(weights, np.square(self.shifted[:, columns]))
        return weights, scale_folds(self.X, self.shift, counts, self.scaling, sums, squares)

    def _shared_batch(self, weights: Floats, scalings: FoldScalings) -> Batch:
        n, p = self.X.shape
        centred, offset, factor, squares, raw = scalings
        # Rows that are not yet centred are independent, which lets `row_factor` be quick.
        matrix = (self.shifted if centred else self.shifted - offset) * factor
        n_variables = None
        if p > 2 * n + self.depth and len(self.labellings) * self.depth > n // 2:
            # The first pass is compared with the largest variable, so those stay as they are.
            n_variables = self.depth
            kept = np.argpartition(-squares[0], n_variables)[:n_variables]
            variables = matrix[:, kept]
            matrix[:, kept] = 0.0
            matrix = np.hstack([variables, row_factor(matrix)])
            raw = np.hstack([raw[:, kept], np.full((1, n), np.delete(raw, kept).sum())])
            mean = weights @ matrix / weights.sum()
            squares = weights @ np.square(matrix - mean * centred)
        return Batch(
            matrix, weights, np.ones((1, n)), centred, squares, raw, None, None, n_variables
        )

    def _model_floats(self, n_rows: int, n_columns: int) -> int:
        return n_rows * (self.depth + 8 * self.n_classes) + n_columns * (2 * self.n_classes + 10)

    def _keep(self, found: Components, labellings: int | slice, folds: int | slice) -> Floats:
        """Store a batch's curves, and give the mixes that turn its scores into responses."""
        self.rank = min(self.rank, int(found.rank.min()))
        curves, sizes = np.array(found.curves)[:, :, self.counts - 1], found.class_sizes
        if isinstance(folds, slice):
            curves, sizes = curves.transpose(0, 2, 3, 1), sizes.T
        self.class_sizes[labellings, :, folds] = sizes
        self.curves[:, labellings, :, :, folds] = curves
        used = np.arange(self.depth) < self.counts[:, None, None]
        mixes: Floats = found.y_loadings.mT[:, None] * used
        return mixes.reshape(len(mixes), -1, self.depth)

    def _store(self, labellings: int | slice, fold: int, mix: Floats, scores: Floats) -> None:
        table = self.responses.reshape(len(self.responses), -1, self.starts[-1])
        np.matmul(mix, scores, out=table[labellings, :, self.starts[fold] : self.starts[fold + 1]])
