"""Filling gaps with medians."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context, Step
from chemclass.storage import stored


@stored("impute", "reference")
class Impute(Step):
    """Fill each missing value with its column's training median.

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
        self.reference_: Floats = np.nanmedian(np.where(np.isnan(X).all(axis=0), 1.0, X), axis=0)

    def apply(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self.reference_, X)
