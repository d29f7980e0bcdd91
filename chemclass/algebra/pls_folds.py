"""Held-out PLS responses for many folds and labellings, by the cheapest form of the recursion."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, one_hot, pieces
from chemclass.algebra.batch import Batch
from chemclass.algebra.factors import RIDGE, class_factors, row_factor, weight_patterns
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.nipals import Components, nipals
from chemclass.algebra.scaling import CENTRING, FoldScalings, robust_centre, scale_folds
from chemclass.algebra.thresholds import NormalCurves

# In floats. Folds share each reading of X, so their batches are as large as memory allows;
# labellings share a small matrix, and their batches should stay in the processor's cache.
_FOLD_BUDGET = 12_000_000
_LABELLING_BUDGET = 1_000_000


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
    job = _Job(X, labellings, n_classes, folds, scaling, np.asarray(counts))
    if len(labellings) > 1 and not job.is_tall:
        for fold in range(len(folds)):
            job.run_labellings(fold)
    else:
        for labelling in range(len(labellings)):
            job.run_folds(labelling)
    return HeldOut(job.responses, NormalCurves(*job.curves), job.class_sizes, job.rank)


@dataclass(eq=False)
class _Job:
    X: Floats
    labellings: Ints
    n_classes: int
    folds: Sequence[Fold]
    scaling: str
    counts: Ints
    responses: Floats = field(init=False)

    def __post_init__(self) -> None:
        n, p = self.X.shape
        self.rank = min(n, p)
        self.counts = np.minimum(self.counts, self.rank)
        self.depth = int(self.counts.max())
        self.centred = self.scaling in CENTRING
        self.shift = robust_centre(self.X)
        self.shifted = self.X - self.shift
        self.stand_in_rows = (self.n_classes + 1) * (p + 1)
        self.is_tall = n > max(1000, 4 * self.stand_in_rows) and p <= 500
        self.starts = np.cumsum([0, *(len(fold.test) for fold in self.folds)]).tolist()
        shape = (len(self.labellings), len(self.counts), self.n_classes)
        self.responses = np.empty((*shape, self.starts[-1]))
        self.curves = np.empty((4, *shape, len(self.folds)))
        self.class_sizes = np.empty((len(self.labellings), self.n_classes, len(self.folds)))

    def run_folds(self, labelling: int) -> None:
        """Make a batch of the folds of one labelling."""
        n, p = self.X.shape
        for piece in pieces(len(self.folds), self._model_floats(n, p), _FOLD_BUDGET):
            weights = fold_weights(self.folds[piece], n)
            scalings = scale_folds(self.shifted, self.shift, weights, self.scaling)
            if not (self.is_tall and self._run_tall(labelling, piece, weights, scalings)):
                batch = self._batch(self.shifted, weights, np.ones((1, n)), scalings)
                member = one_hot(self.labellings[labelling][None], self.n_classes)
                mixes, scores = self._keep(nipals(batch, member, self.depth), labelling, piece)
                for mix, rows, fold in zip(
                    mixes, scores, range(piece.start, piece.stop), strict=True
                ):
                    self._store(labelling, fold, mix @ rows[:, self.folds[fold].test])

    def run_labellings(self, fold: int) -> None:
        """Make batches of the labellings of one fold, which all share its scaled X."""
        batch = self._shared_batch(fold_weights([self.folds[fold]], len(self.X)))
        floats = self._model_floats(*batch.matrix.shape)
        budget = max(_LABELLING_BUDGET, min(batch.matrix.size * 16, _FOLD_BUDGET))
        for piece in pieces(len(self.labellings), floats, budget):
            found = nipals(batch, one_hot(self.labellings[piece], self.n_classes), self.depth)
            mixes, scores = self._keep(found, piece, fold)
            self._store(piece, fold, mixes @ scores[:, :, self.folds[fold].test])

    def _run_tall(
        self, labelling: int, piece: slice, weights: Floats, scalings: FoldScalings
    ) -> bool:
        """Let square roots of each class's cross-products stand in for its rows, if that is safe.

        Identity rows ride along at weight 0, and their scores are the coefficients.
        """
        codes, size = self.labellings[labelling], self.X.shape[1] + 1
        cells = weight_patterns(weights, codes)
        floats = (len(cells) + 3 * len(weights) * self.n_classes) * size**2
        if len(cells) > len(codes) // 4 or floats > 3 * _FOLD_BUDGET:
            return False
        try:
            factors = class_factors(self.shifted, weights, codes, self.n_classes, cells)
        except np.linalg.LinAlgError:
            return False
        rows = np.empty((len(weights), self.stand_in_rows, size))
        rows[:, :-size] = factors.reshape(len(weights), -1, size)
        rows[:, -size:] = np.eye(size)
        row_class = np.arange(self.stand_in_rows) // size
        trains = (row_class < self.n_classes)[None].astype(float)
        batch = self._batch(rows[:, :, 1:], trains, rows[:, :, 0].copy(), scalings)
        found = nipals(batch, one_hot(row_class[None], self.n_classes), self.depth)

        # The ridge and the rounding add about `blur` to the squared length of a unit score.
        lengths = np.einsum("frc,frc->fc", rows[:, :-size], rows[:, :-size])
        blur = RIDGE * np.matvec(np.square(found.scores[:, :, -size:]), lengths)
        least_sd = np.minimum(found.curves.member_sd, found.curves.other_sd).min()
        if blur.max() > 1e-9 or blur.max() > 1e-6 * least_sd**2:
            return False
        mixes, scores = self._keep(found, labelling, piece)
        coefficients = mixes @ scores[:, :, -size:]
        for b, fold in zip(coefficients, range(piece.start, piece.stop), strict=True):
            responses = b[:, 1:] @ self.shifted[self.folds[fold].test].T
            responses += b[:, :1]
            self._store(labelling, fold, responses)
        return True

    def _batch(
        self, matrix: Floats, weights: Floats, intercept: Floats, scalings: FoldScalings
    ) -> Batch:
        offset, factor, squares, raw_squares = scalings
        return Batch(
            matrix,
            weights,
            intercept,
            self.centred,
            squares,
            raw_squares,
            None if self.centred else offset,
            factor,
        )

    def _shared_batch(self, weights: Floats) -> Batch:
        n, p = self.X.shape
        offset, factor, squares, raw = scale_folds(self.shifted, self.shift, weights, self.scaling)
        # Rows that are not yet centred are independent, which lets `row_factor` be quick.
        matrix = self.shifted * factor if self.centred else (self.shifted - offset) * factor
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
            squares = weights @ np.square(matrix - mean * self.centred)
        intercept = np.ones((1, n))
        return Batch(
            matrix, weights, intercept, self.centred, squares, raw, None, None, n_variables
        )

    def _model_floats(self, n_rows: int, n_columns: int) -> int:
        return n_rows * (self.depth + 8 * self.n_classes) + n_columns * (2 * self.n_classes + 10)

    def _keep(
        self, found: Components, labellings: int | slice, folds: int | slice
    ) -> tuple[Floats, Floats]:
        """Store a batch's curves; give its scores, and the mixes that turn them into responses."""
        self.rank = min(self.rank, int(found.rank.min()))
        curves, sizes = np.array(found.curves)[:, :, self.counts - 1], found.class_sizes
        if isinstance(folds, slice):
            curves, sizes = curves.transpose(0, 2, 3, 1), sizes.T
        self.class_sizes[labellings, :, folds] = sizes
        self.curves[:, labellings, :, :, folds] = curves
        used = np.arange(self.depth) < self.counts[:, None, None]
        mixes = found.y_loadings.mT[:, None] * used
        return mixes.reshape(len(mixes), -1, self.depth), found.scores

    def _store(self, labellings: int | slice, fold: int, responses: Floats) -> None:
        place = self.responses[labellings, :, :, self.starts[fold] : self.starts[fold + 1]]
        place[...] = responses.reshape(place.shape)
