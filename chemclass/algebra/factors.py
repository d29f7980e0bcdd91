"""A small matrix with the same inner products between rows as a wide one."""

import numpy as np

from chemclass.algebra.arrays import Floats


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
