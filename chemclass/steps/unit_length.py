"""Rows scaled to unit length."""

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.steps.base import Step
from chemclass.storage import stored


@stored("length")
class UnitLength(Step):
    """Divide each row by the root of its sum of squares, which is also called vector normalisation.

    A row of zeros stays as it is.

    Examples
    --------
    >>> from chemclass.steps import UnitLength
    >>> UnitLength().fit_transform([[3, 4]]).tolist()
    [[0.6, 0.8]]
    """

    usage = "length"

    def _apply(self, X: Floats) -> Floats:
        return ratio_or_zero(X, np.sqrt(np.vecdot(X, X))[:, None])
