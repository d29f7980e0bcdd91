"""Savitzky-Golay smoothing and derivatives."""

from numbers import Integral

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import AxisStep
from chemclass.storage import stored


@stored("savgol")
class SavitzkyGolay(AxisStep):
    """Savitzky-Golay filter: the value or derivative of a polynomial in a moving window.

    Parameters
    ----------
    window : int, default=15
        The odd number of variables in the window.
    order : int, default=2
        The polynomial's degree.
    derivative : int, default=0
        0 smooths; 1 and 2 give the derivatives, per variable rather than per unit of the axis.

    Examples
    --------
    >>> from chemclass.steps import SavitzkyGolay
    >>> SavitzkyGolay(3, 2, 1).fit_transform([[1, 4, 9]]).round(6).tolist()
    [[2.0, 4.0, 6.0]]
    """

    usage = "savgol:WINDOW:ORDER[:DERIVATIVE]"

    def __init__(self, window: int = 15, order: int = 2, derivative: int = 0) -> None:
        self.window = window
        self.order = order
        self.derivative = derivative

    def check_settings(self) -> None:
        whole = all(isinstance(n, Integral) for n in (self.window, self.order, self.derivative))
        if not (whole and self.window % 2 and 0 <= self.derivative <= self.order < self.window):
            raise self._error(
                "needs an odd window, an order below the window and a derivative no higher than "
                "the order, such as 'savgol:15:2:1'.",
                InputError,
            )

    def _least_width(self) -> int:
        return self.window

    def _along(self, X: Floats) -> Floats:
        from scipy.signal import savgol_filter

        return np.asarray(savgol_filter(X, self.window, self.order, self.derivative), dtype=float)
