"""The square root."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.non_negative import NonNegativeStep
from chemclass.storage import stored


@stored("sqrt")
class Sqrt(NonNegativeStep):
    """The square root of each value, which evens out the noise of counts.

    Negative values are refused. Missing values pass, for a later step to fill.

    Examples
    --------
    >>> from chemclass.steps import Sqrt
    >>> Sqrt().fit_transform([[0, 4, 9]]).tolist()
    [[0.0, 2.0, 3.0]]
    """

    usage = "sqrt"

    def _apply(self, X: Floats) -> Floats:
        self._checked_least(X)
        return np.sqrt(X)
