"""The scaled X of many models at once, known only through its products."""

from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, pieces
from chemclass.algebra.scaling import FoldScalings, scale_folds

#: Floats that stay in the processor's cache.
CACHE_BUDGET = 1_000_000


@dataclass(eq=False)
class Batch:
    """Model b sees (matrix − intercept · offset[b]) · factor[b], with its rows weighted.

    Every leading axis is either one entry per model or a single shared one. Rows of weight 0 ride
    along and come out projected on their model.

    Attributes
    ----------
    matrix : (rows, columns), or (models, rows, columns)
    weights : (models, rows)
    intercept : (models, rows)
        1 for a sample. A row that stands in for many samples has another value.
    centred : bool
        Whether the columns are centred on the weighted rows. The recursion does that by keeping
        all scores orthogonal to the intercept, which is cheaper than an offset.
    squares, raw_squares : (models, columns)
        As in `FoldScalings`.
    n_variables : int or None
        Only so many leading columns are variables; the others merely carry inner products.
    """

    matrix: Floats
    weights: Floats
    intercept: Floats
    centred: bool
    squares: Floats
    raw_squares: Floats
    offset: Floats | None = None
    factor: Floats | None = None
    n_variables: int | None = None

    @classmethod
    def of_folds(
        cls, matrix: Floats, weights: Floats, intercept: Floats, scalings: FoldScalings
    ) -> "Batch":
        centred, offset, factor, squares, raw = scalings
        return cls(
            matrix, weights, intercept, centred, squares, raw, None if centred else offset, factor
        )

    def to_columns(self, weighted: Floats) -> Floats:
        """Multiply (models, k, rows) by X."""
        product = _multiply(weighted, self.matrix)
        if self.offset is not None:
            totals = np.vecdot(weighted, self.intercept[:, None])
            product -= totals[..., None] * self.offset[:, None]
        if self.factor is not None:
            product *= self.factor[:, None]
        return product

    def to_rows(self, vectors: Floats) -> Floats:
        """Multiply (models, k, columns) by Xᵀ."""
        if self.factor is not None:
            vectors = vectors * self.factor[:, None]
        product = _multiply(vectors, self.matrix.mT)
        if self.offset is not None:
            totals = np.vecdot(vectors, self.offset[:, None])
            product -= totals[..., None] * self.intercept[:, None]
        return product


def learn_scalings(
    X: Floats, shift: Floats, shifted: Floats, counts: Ints, kind: str
) -> tuple[Floats, FoldScalings]:
    """Give the weights and the scalings of the folds with these `counts` (folds, rows)."""
    weights = counts.astype(float)
    sums = skinny_product(weights, shifted)
    squares = np.empty_like(sums)
    for columns in pieces(X.shape[1], len(X), CACHE_BUDGET):
        squares[:, columns] = skinny_product(weights, np.square(shifted[:, columns]))
    return weights, scale_folds(X, shift, counts, kind, sums, squares)


def _multiply(vectors: Floats, matrix: Floats) -> Floats:
    if matrix.ndim == 3:
        products: Floats = vectors @ matrix
        return products
    # One product for all models reads the matrix once, where a stack of them would for each.
    return skinny_product(vectors.reshape(-1, len(matrix)), matrix).reshape(*vectors.shape[:2], -1)


def skinny_product(vectors: Floats, matrix: Floats) -> Floats:
    """Give `vectors @ matrix`, in the way that OpenBLAS does fastest for a few long vectors."""
    is_large = matrix.size > 50_000
    product: Floats
    if is_large and len(vectors) <= 4:  # Repacking costs more than reading the matrix four times.
        product = (vectors[:, None] @ matrix)[:, 0]
    elif is_large and len(vectors) <= 64 and len(matrix) >= 200:
        product = np.ascontiguousarray((matrix.T @ vectors.T).T)
    else:
        product = vectors @ matrix
    return product
