"""Filling gaps with medians."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context, Step
from chemclass.storage import stored


def row_medians(X: Floats, otherwise: float) -> Floats:
    """Give the median of each row's values that are not NaN, or `otherwise` if all are."""
    # Sorting, which puts NaN last, is many times faster than np.nanmedian.
    rising = X.copy(order="C")
    rising.sort()
    counts, rows = X.shape[1] - np.isnan(rising).sum(axis=1), np.arange(len(X))
    middle = (rising[rows, (counts - 1) // 2] + rising[rows, counts // 2]) / 2
    return np.where(counts > 0, middle, otherwise)


@stored("impute", "reference")
class Impute(Step):
    """Fill each missing value with its column's training median.

    Use it where values are missing by accident. If they lie below the detection limit, use
    `HalfMinimum`.

    Attributes
    ----------
    reference_ : ndarray of shape (n_variables,)
        What fills each column's gaps.

    Examples
    --------
    >>> from chemclass.steps import Impute
    >>> Impute().fit_transform([[1], [float("nan")], [3]]).tolist()
    [[1.0], [2.0], [3.0]]
    """

    usage = "impute"
    gaps = "fills"

    def _learn(self, X: Floats, context: Context) -> None:
        # A column with no value in this training set becomes constant, and so carries no weight.
        self.reference_ = row_medians(X.T, otherwise=1.0)

    def _apply(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self.reference_, X)
