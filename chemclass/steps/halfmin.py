"""Filling gaps with a value below the detection limit."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context
from chemclass.steps.impute import Impute
from chemclass.storage import stored


def half_least_positive(X: Floats, otherwise: Floats | float) -> Floats:
    """Give half of each column's least positive value, or `otherwise` where it has none."""
    least = np.fmin.reduce(X, axis=0)
    others = ~(least > 0)
    least[others] = np.where(X[:, others] > 0, X[:, others], np.inf).min(axis=0)
    return np.where(least < np.inf, least / 2, otherwise)


@stored("halfmin")
class HalfMinimum(Impute):
    """Fill each missing value with half its column's least positive training value.

    Use it where a gap means "below the detection limit". A marker that is found in one class only
    then stays a marker, whereas the median of `Impute` erases it. Zeros are left as they are.

    Attributes
    ----------
    reference_ : ndarray of shape (n_variables,)
        What fills each column's gaps. A column without a positive value takes its least value.

    Examples
    --------
    >>> from chemclass.steps import HalfMinimum
    >>> HalfMinimum().fit_transform([[4], [float("nan")], [9]]).tolist()
    [[4.0], [2.0], [9.0]]
    """

    usage = "halfmin"

    def _learn(self, X: Floats, context: Context) -> None:
        least = np.nan_to_num(np.fmin.reduce(X, axis=0), nan=1.0)
        self.reference_ = half_least_positive(X, otherwise=least)
