"""The natural logarithm, for data with zeros."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context
from chemclass.steps.halfmin import half_least_positive
from chemclass.steps.non_negative import NonNegativeStep
from chemclass.storage import stored


@stored("log", "floor")
class Log(NonNegativeStep):
    """The natural logarithm of each value. A zero counts as a value below the detection limit.

    Negative values are refused. Missing values pass, for a later step to fill.

    Attributes
    ----------
    floor_ : ndarray of shape (n_variables,)
        What stands in for a zero: half the column's least positive training value, or 1 if it
        has none.

    Examples
    --------
    >>> from chemclass.steps import Log
    >>> Log().fit_transform([[0], [2], [8]]).round(3).tolist()
    [[0.0], [0.693], [2.079]]
    """

    usage = "log"

    def _learn(self, X: Floats, context: Context) -> None:
        self.floor_ = half_least_positive(X, otherwise=1.0)

    def _apply(self, X: Floats) -> Floats:
        if self._checked_least(X) == 0:
            X = np.where(X == 0, self.floor_, X)
        return np.log(X)
