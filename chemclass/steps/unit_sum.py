"""Rows scaled to unit sum."""

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.steps.base import Step
from chemclass.storage import stored


@stored("sum")
class UnitSum(Step):
    """Divide each row by its sum, which is also called total-area normalisation.

    A row with a negative sum keeps its signs, and one that sums to 0 becomes 0.

    Examples
    --------
    >>> from chemclass.steps import UnitSum
    >>> UnitSum().fit_transform([[1, 3], [20, 60]]).tolist()
    [[0.25, 0.75], [0.25, 0.75]]
    """

    usage = "sum"

    def _apply(self, X: Floats) -> Floats:
        sums = np.abs(X.sum(axis=1))
        # What is left of the sum of a centred row is rounding error.
        sums[sums**2 < 1e-20 * np.vecdot(X, X)] = 0
        return ratio_or_zero(X, sums[:, None])
