"""PLS on far more rows than columns, through each fold's and class's cross-products."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, one_hot, pieces
from chemclass.algebra.pls.batch import Batch
from chemclass.algebra.pls.nipals import Components, nipals
from chemclass.algebra.scaling import scale_folds
from chemclass.algebra.thresholds import NormalCurves, mean_and_sd

# Added to the equilibrated diagonal, so that a singular cross-product has a square root too.
_RIDGE = 1e-14
_BLOCK_FLOATS = 50_000
_MOST_FLOATS = 20_000_000


class TallFit(NamedTuple):
    """Models `found` in a `batch` of stand-in rows, and the curves of the real training rows.

    The `coefficients` (folds, components, 1 + columns) turn a row [1, x − shift] into its scores.
    """

    found: Components
    batch: Batch
    curves: NormalCurves
    coefficients: Floats


def is_tall(X: Floats) -> bool:
    return len(X) >= max(500, 10 * X.shape[1]) and X.shape[1] <= 500


def tall_components(
    X: Floats, shift: Floats, weights: Ints, codes: Ints, n_classes: int, kind: str, depth: int
) -> TallFit | None:
    """Fit the folds with the given `weights`, or give None where this form is unsafe or no gain."""
    size = X.shape[1] + 1
    cells = _cells(weights, codes)
    if len(cells) > len(X) // 4 or len(cells) * size**2 > _MOST_FLOATS:
        return None
    products = _CrossProducts(X, shift, weights, codes, cells)
    total, class_sums = products.over(slice(None)), products.class_sums()
    lengths = total.diagonal(axis1=1, axis2=2)
    try:
        rows = _stand_in_rows(class_sums, total)
    except np.linalg.LinAlgError:
        return None

    scalings = scale_folds(X, shift, weights, kind, total[:, 0, 1:], lengths[:, 1:])
    position = np.arange(rows.shape[1])[None]
    trains = (position < rows.shape[1] - size).astype(float)
    batch = Batch.of_folds(rows[:, :, 1:], trains, rows[:, :, 0].copy(), scalings)
    found = nipals(batch, one_hot(position, n_classes), depth, directions=len(weights) == 1)
    coefficients = found.scores[:, :, -size:]
    curves = _normal_curves(coefficients, found.y_loadings, products, class_sums)

    # The ridge and the rounding add about this much to the squared length of a unit score.
    blur = _RIDGE * np.matvec(np.square(coefficients), lengths).max()
    if blur > 1e-9 or blur > 1e-6 * np.minimum(curves.member_sd, curves.other_sd).min() ** 2:
        return None
    return TallFit(found, batch, curves, coefficients)


def tall_scores(coefficients: Floats, X: Floats, shift: Floats, rows: Ints | None) -> Floats:
    """Give the scores (components, rows) of one fold's model; with None, of all rows."""
    scores, slopes = (
        np.empty((len(coefficients), len(X if rows is None else rows))),
        coefficients[:, 1:],
    )
    for place, block in [(slice(None), X)] if rows is None else _blocks(X, rows):
        np.matmul(slopes, block.T, out=scores[:, place])
    scores += (coefficients[:, 0] - slopes @ shift)[:, None]
    return scores


def _blocks(X: Floats, rows: Ints) -> Iterator[tuple[slice, Floats]]:
    """Give a copy of those rows, in blocks that stay in the processor's cache."""
    for place in pieces(len(rows), X.shape[1], max(_BLOCK_FLOATS, 500 * X.shape[1])):
        yield place, X.take(rows[place], axis=0)


def _cells(weights: Ints, codes: Ints) -> list[Ints]:
    """Gather the rows that have the same class, and the same weight in every fold."""
    keys = np.random.default_rng(0).integers(2**63, size=len(weights) + 1)
    hashes = np.einsum("f,fr->r", keys[1:], weights) + keys[0] * codes
    order = np.argsort(hashes)
    cells = np.split(order, np.flatnonzero(np.diff(hashes[order])) + 1)
    return sorted(cells, key=lambda cell: codes[cell[0]])


class _CrossProducts:
    """AᵀWA for A = [1, X − shift] in each fold, from cells that are in order of class.

    A fold's product is a sum over cells, never a difference, so a held-out row leaves no rounding
    error in it.
    """

    def __init__(self, X: Floats, shift: Floats, weights: Ints, codes: Ints, cells: list[Ints]):
        size = X.shape[1] + 1
        self.products = np.zeros((len(cells), size, size))
        for product, cell in zip(self.products, cells, strict=True):
            for _, block in _blocks(X, cell):
                block -= shift
                product[1:, 1:] += block.T @ block
                product[0, 1:] += np.ones(len(block)) @ block
            product[0, 0], product[1:, 0] = len(cell), product[0, 1:]
        firsts = [cell[0] for cell in cells]
        self.weights = weights[:, firsts].astype(float)
        ends = np.bincount(codes[firsts]).cumsum().tolist()
        self.classes = [slice(*span) for span in pairwise([0, *ends])]

    def over(self, cells: slice) -> Floats:
        """Give (folds, size, size)."""
        products = self.products[cells]
        totals: Floats = self.weights[:, cells] @ products.reshape(len(products), -1)
        return totals.reshape(-1, *products.shape[1:])

    def class_sums(self) -> Floats:
        """Give the first rows alone, as (folds, classes, size)."""
        sums = [self.weights[:, cells] @ self.products[cells, 0] for cells in self.classes]
        return np.stack(sums, axis=1)


def _stand_in_rows(class_sums: Floats, total: Floats) -> Floats:
    """Give few rows [intercept, x] with the same cross-products, class by class, as the many.

    They are one row for each class's mean, a square root of the scatter within the classes, and
    identity rows, which ride along at weight 0 and return the coefficients as their scores.
    """
    n_folds, n_classes, size = class_sums.shape
    rows = np.zeros((n_folds, n_classes + 2 * size - 1, size))
    means = rows[:, :n_classes] = class_sums / np.sqrt(class_sums[..., :1])
    within = -means[..., 1:].mT @ means[..., 1:]
    within += total[:, 1:, 1:]
    diagonal = np.arange(size - 1)
    within[:, diagonal, diagonal] += _RIDGE * total.diagonal(axis1=1, axis2=2)[:, 1:] + 1e-250
    rows[:, n_classes:-size, 1:] = np.linalg.cholesky(within).mT
    rows[:, -size:] = np.eye(size)
    return rows


def _normal_curves(
    coefficients: Floats, y_loadings: Floats, products: _CrossProducts, class_sums: Floats
) -> NormalCurves:
    """Give the moments of the training responses, which are linear and quadratic forms."""
    score_sums = coefficients @ class_sums.mT
    sums = (y_loadings * score_sums).cumsum(axis=1)
    squares = np.empty_like(sums)
    for g, cells in enumerate(products.classes):
        b = (y_loadings[:, None, :, g] * np.tri(y_loadings.shape[1])) @ coefficients
        squares[..., g] = np.vecdot(b @ products.over(cells), b)
    sizes = class_sums[:, None, :, 0]
    # The scores are orthonormal, which gives the sums over all rows at once.
    all_sums = (y_loadings * score_sums.sum(axis=2, keepdims=True)).cumsum(axis=1)
    all_squares = np.square(y_loadings).cumsum(axis=1)
    others = all_sums - sums, all_squares - squares, sizes.sum(axis=2, keepdims=True) - sizes
    return NormalCurves(*mean_and_sd(sums, squares, sizes), *mean_and_sd(*others))
