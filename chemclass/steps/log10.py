"""The decimal logarithm."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Step
from chemclass.storage import stored


@stored("log10")
class Log10(Step):
    """The decimal logarithm of each value, which must be positive.

    Examples
    --------
    >>> from chemclass.steps import Log10
    >>> Log10().fit_transform([[1, 100]]).tolist()
    [[0.0, 2.0]]
    """

    usage = "log10"
    needs_positive = True

    def _apply(self, X: Floats) -> Floats:
        if X.min() <= 0:
            raise self._error(
                f"needs positive values, but the step before it gives {X.min():g}. "
                "Put 'log10' first, or drop it."
            )
        return np.log10(X)
