"""Small matrices with the same inner products as a large one, to stand in for it."""

import numpy as np

from chemclass.algebra.arrays import Floats, Ints

# Added to the equilibrated diagonal, so that a singular cross-product has a square root too.
RIDGE = 1e-14


def row_factor(X: Floats) -> Floats:
    """Give a square F with FFᵀ = XXᵀ."""
    kernel = X @ X.T
    try:
        factor = np.asarray(np.linalg.cholesky(kernel), dtype=float)
        # The kernel has squared the condition number, which is harmless only while that is small.
        if (factor.diagonal() ** 2 > 1e-6 * kernel.diagonal()).all():
            return factor
    except np.linalg.LinAlgError:
        pass
    return np.asarray(np.linalg.qr(X.T, mode="r")).T


def weight_patterns(weights: Floats, codes: Ints) -> list[Ints]:
    """Gather the rows that have the same class, and the same weight in every fold."""
    keys = np.random.default_rng(0).integers(2**63, size=len(weights) + 1, dtype=np.uint64)
    hashes = keys[1:] @ weights.astype(np.uint64) + keys[0] * codes.astype(np.uint64)
    order = np.argsort(hashes)
    return np.split(order, np.flatnonzero(np.diff(hashes[order])) + 1)


def class_factors(
    X: Floats, weights: Floats, codes: Ints, n_classes: int, cells: list[Ints]
) -> Floats:
    """Give, for each fold and class, a square F with FᵀF = [1 X]ᵀW[1 X] over the class's rows.

    A fold's cross-product is a sum over cells of rows, never a difference, so a held-out row
    leaves no rounding error in it.
    """
    size = X.shape[1] + 1
    products = np.empty((len(cells), size, size))
    for product, rows in zip(products, cells, strict=True):
        block = X[rows]
        product[0, 0] = len(rows)
        product[0, 1:] = product[1:, 0] = np.ones(len(rows)) @ block
        product[1:, 1:] = block.T @ block
    firsts = [rows[0] for rows in cells]
    uses = weights[:, None, firsts] * (codes[firsts] == np.arange(n_classes)[:, None])
    totals = uses.reshape(-1, len(cells)) @ products.reshape(len(cells), -1)
    totals[:, size + 1 :: size + 1] *= 1 + RIDGE
    totals[:, size + 1 :: size + 1] += 1e-250
    return np.linalg.cholesky(totals.reshape(len(weights), n_classes, size, size)).mT
