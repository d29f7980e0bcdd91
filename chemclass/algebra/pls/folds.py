"""Held-out PLS responses for many folds and label sets, by the cheapest form of the recursion."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, RankError, one_hot, pieces, ratio_or_zero
from chemclass.algebra.factors import row_factor
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls.batch import CACHE_BUDGET, Batch, learn_scalings
from chemclass.algebra.pls.curves import training_curves
from chemclass.algebra.pls.discriminant import Discriminant
from chemclass.algebra.pls.nipals import Components, nipals
from chemclass.algebra.pls.tall import is_tall, tall_components, tall_scores
from chemclass.algebra.scaling import FoldScalings, robust_centre
from chemclass.algebra.thresholds import NormalCurves

# In floats. Folds share each reading of X, so their batches are as large as memory allows;
# label sets share a small matrix, and their batches should stay in the processor's cache.
_FOLD_BUDGET = 12_000_000


class HeldOut(NamedTuple):
    """A batch of models: those of some label sets in some folds.

    The curves are (label sets, counts, classes, folds), and the training sizes the same without
    the counts. `responses` gives (label sets, counts, classes, held-out rows) for one fold after
    another, so that no more than one fold's need be in memory. The Y loadings are (folds,
    label sets, counts, classes, components), with 0 for the components beyond a count.
    """

    label_sets: slice
    folds: slice
    curves: NormalCurves
    class_sizes: Floats
    rank: int
    responses: Iterator[Floats]
    y_loadings: Floats

    def discriminant(self, fold: int) -> Discriminant:
        """Give those of one of the batch's folds, with leading axes (label sets, counts)."""
        loadings = self.y_loadings[fold]
        return Discriminant.of(loadings @ loadings.mT, self.class_sizes[:, None, :, fold])


def held_out_batches(
    X: Floats,
    label_sets: Ints,
    n_classes: int,
    folds: Sequence[Fold],
    scaling: str,
    counts: Sequence[int],
) -> Iterator[HeldOut]:
    """Fit every fold to every row of `label_sets`, and predict with each count of components."""
    job = _Job(X, label_sets, n_classes, folds, scaling, counts)
    if is_tall(X):
        for label_set in range(len(label_sets)):
            yield from job.tall_batches(label_set)
    elif len(label_sets) == 1:
        yield from job.fold_batches(0, slice(0, len(folds)))
    else:
        for fold in range(len(folds)):
            yield from job.label_set_batches(fold)


def held_out_discriminants(
    X: Floats, codes: Ints, n_classes: int, folds: Sequence[Fold], scaling: str, most: int
) -> Floats:
    """Give LDA's standardised scores (counts, classes, held-out rows), fold after fold.

    The counts run from 1 to `most`, but stay below the rank of the smallest training fold.
    """
    scores, rank = [], min(X.shape)
    for batch in held_out_batches(X, codes[None], n_classes, folds, scaling, range(1, most + 1)):
        rank = min(rank, batch.rank)
        scores += [
            batch.discriminant(i).standardised().scores(found)[0]
            for i, found in enumerate(batch.responses)
        ]
    if rank < 1:
        raise RankError.for_components(1, rank, "the smallest training fold")
    return np.concatenate(scores, axis=-1)[: max(1, rank - 1)]


def _factored(matrix: Floats, kept: Ints) -> Floats:
    """Give the `kept` columns beside a square factor of the others, spoiling the matrix."""
    variables = matrix[:, kept]
    matrix[:, kept] = 0.0
    return np.hstack([variables, row_factor(matrix)])


class _Job:
    def __init__(
        self,
        X: Floats,
        label_sets: Ints,
        n_classes: int,
        folds: Sequence[Fold],
        scaling: str,
        counts: Sequence[int],
    ) -> None:
        self.X, self.label_sets, self.n_classes = X, label_sets, n_classes
        self.folds, self.scaling = folds, scaling
        self.counts = np.minimum(counts, min(X.shape))
        self.depth = int(self.counts.max())
        self.shift = robust_centre(X)
        self.n_variables: int | None = None
        self.raw_squares: Floats | None = None
        # A product with X costs as much as 14 more models do, for reading it.
        n_products = self.depth * (len(label_sets) * len(folds) + 14)
        if scaling == "cent" and self._is_wide() and n_products > 1.5 * len(X):
            self._compress()

    def _is_wide(self) -> bool:
        return len(self.X.T) > 2 * len(self.X) + self.depth

    def _compress(self) -> None:
        """Centring keeps the distances between rows, so one square factor serves all folds."""
        shifted, n = self.X - self.shift, len(self.X)
        # Each row has the same say, so that no held-out one can decide.
        says = ratio_or_zero(1.0, np.vecdot(shifted, shifted))
        kept = self._largest(np.einsum("r,rc,rc->c", says, shifted, shifted))
        raw = np.square(self.X[:, kept])
        rest = np.abs(np.vecdot(self.X, self.X) - raw.sum(axis=1))
        self.raw_squares = np.hstack([raw, np.broadcast_to(rest[:, None], (n, n))])
        self.X, self.n_variables = _factored(shifted, kept), len(kept)
        self.shift = np.zeros(self.X.shape[1])

    def _largest(self, squares: Floats) -> Ints:
        """The first pass is compared with the largest variable, so those stay as they are."""
        return np.argpartition(-squares, self.depth)[: self.depth]

    @cached_property
    def shifted(self) -> Floats:
        return self.X - self.shift

    def fold_batches(self, label_set: int, folds: slice) -> Iterator[HeldOut]:
        """Make batches of the folds of one label set."""
        (n, p), own = self.X.shape, slice(label_set, label_set + 1)
        member = one_hot(self.label_sets[own], self.n_classes)
        for part in pieces(folds.stop - folds.start, self._model_floats(n, p), _FOLD_BUDGET):
            piece = slice(folds.start + part.start, folds.start + part.stop)
            weights, scalings = self._scale(piece)
            batch = Batch.of_folds(self.shifted, weights, np.ones((1, n)), scalings)
            batch.n_variables = self.n_variables
            found = nipals(batch, member, self.depth)
            pairs = zip(found.scores, self.folds[piece], strict=True)
            scores = (T.take(fold.test, axis=1) for T, fold in pairs)
            yield self._held_out(found, training_curves(found, batch, member), own, piece, scores)

    def tall_batches(self, label_set: int) -> Iterator[HeldOut]:
        """Do the same through cross-products, wherever that is safe."""
        X, (n, p), codes = self.X, self.X.shape, self.label_sets[label_set]
        own = slice(label_set, label_set + 1)
        floats = max(n // 4, (self.n_classes + 4) * (p + 1) * (p + 1 + 4 * self.depth))
        for piece in pieces(len(self.folds), max(floats, 8 * _FOLD_BUDGET // n), _FOLD_BUDGET):
            weights = fold_weights(self.folds[piece], n)
            found = tall_components(
                X, self.shift, weights, codes, self.n_classes, self.scaling, self.depth
            )
            if found is None:
                yield from self.fold_batches(label_set, piece)
            else:
                pairs = zip(found.coefficients, self.folds[piece], strict=True)
                scores = (tall_scores(R, X, self.shift, fold.test) for R, fold in pairs)
                yield self._held_out(found.found, found.curves, own, piece, scores)

    def label_set_batches(self, fold: int) -> Iterator[HeldOut]:
        """Make batches of the label sets of one fold, which all share its scaled X."""
        own = slice(fold, fold + 1)
        batch = self._shared_batch(*self._scale(own))
        floats = self._model_floats(*batch.matrix.shape)
        budget = max(CACHE_BUDGET, min(batch.matrix.size * 16, _FOLD_BUDGET))
        for piece in pieces(len(self.label_sets), floats, budget):
            member = one_hot(self.label_sets[piece], self.n_classes)
            found = nipals(batch, member, self.depth)
            scores = [found.scores.take(self.folds[fold].test, 2)]
            yield self._held_out(found, training_curves(found, batch, member), piece, own, scores)

    def _scale(self, folds: slice) -> tuple[Floats, FoldScalings]:
        counts = fold_weights(self.folds[folds], len(self.X))
        weights, found = learn_scalings(self.X, self.shift, self.shifted, counts, self.scaling)
        if self.raw_squares is not None:
            found = found._replace(raw_squares=weights @ self.raw_squares)
        return weights, found

    def _shared_batch(self, weights: Floats, scalings: FoldScalings) -> Batch:
        n = len(self.X)
        centred, offset, factor, squares, raw = scalings
        # Rows that are not yet centred are independent, which lets `row_factor` be quick.
        matrix = (self.shifted if centred else self.shifted - offset) * factor
        n_variables = self.n_variables
        if self._is_wide() and len(self.label_sets) * self.depth > n // 2:
            kept = self._largest(squares[0])
            matrix, n_variables = _factored(matrix, kept), len(kept)
            raw = np.hstack([raw[:, kept], np.full((1, n), np.delete(raw, kept).sum())])
            mean = weights @ matrix / weights.sum()
            squares = weights @ np.square(matrix - mean * centred)
        return Batch(
            matrix, weights, np.ones((1, n)), centred, squares, raw, None, None, n_variables
        )

    def _model_floats(self, n_rows: int, n_columns: int) -> int:
        return n_rows * (self.depth + 8 * self.n_classes) + n_columns * (2 * self.n_classes + 10)

    def _held_out(
        self,
        found: Components,
        curves: NormalCurves,
        label_sets: slice,
        folds: slice,
        scores: Iterable[Floats],
    ) -> HeldOut:
        """Lay a batch out by label set and fold; `scores` are each fold's held-out ones."""
        shape = (folds.stop - folds.start, -1, len(self.counts), self.n_classes)
        moments = np.array(curves)[:, :, self.counts - 1].reshape(4, *shape)
        sizes = found.class_sizes.reshape(shape[0], -1, self.n_classes)
        mixes = found.y_loadings.mT[:, None] * (np.arange(self.depth) < self.counts[:, None, None])
        pairs = zip(mixes.reshape(*sizes.shape[:2], -1, self.depth), scores, strict=True)
        responses = ((mix @ T).reshape(*shape[1:], T.shape[-1]) for mix, T in pairs)
        return HeldOut(
            label_sets,
            folds,
            NormalCurves(*moments.transpose(0, 2, 3, 4, 1)),
            sizes.transpose(1, 2, 0),
            int(found.rank.min()),
            responses,
            mixes.reshape(*shape, self.depth),
        )
