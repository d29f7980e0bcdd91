"""Derivatives by finite differences."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import AxisStep
from chemclass.storage import stored


@stored("der1")
class FirstDerivative(AxisStep):
    """Central differences with unit spacing, one-sided at the ends of each stretch.

    Examples
    --------
    >>> from chemclass.steps import FirstDerivative
    >>> FirstDerivative().fit_transform([[1, 4, 9]]).tolist()
    [[3.0, 4.0, 5.0]]
    """

    usage = "der1"

    def _along(self, X: Floats) -> Floats:
        slopes = np.empty(X.shape)
        # One run through all rows is far faster than np.gradient. It spoils only their ends.
        run = X.ravel()
        np.subtract(run[2:], run[:-2], out=slopes.ravel()[1:-1])
        slopes[:, 0], slopes[:, -1] = 2 * (X[:, 1] - X[:, 0]), 2 * (X[:, -1] - X[:, -2])
        slopes *= 0.5
        return slopes


@stored("der2")
class SecondDerivative(FirstDerivative):
    """`FirstDerivative`, taken twice.

    Examples
    --------
    >>> from chemclass.steps import SecondDerivative
    >>> SecondDerivative().fit_transform([[1, 4, 9]]).tolist()
    [[1.0, 1.0, 1.0]]
    """

    usage = "der2"

    def _along(self, X: Floats) -> Floats:
        return super()._along(super()._along(X))
