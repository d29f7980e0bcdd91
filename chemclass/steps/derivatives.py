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
        return np.asarray(np.gradient(X, axis=1))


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
