"""Savitzky-Golay smoothing and derivatives."""

from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.polynomial import legendre

from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import AxisStep
from chemclass.storage import stored

# Filtered variables that one matrix product gives.
_BAND = 32


@stored("savgol")
class SavitzkyGolay(AxisStep):
    """Savitzky-Golay filter: the value or derivative of a polynomial in a moving window.

    The first and last variables of each stretch of the axis are read off the polynomial of its
    first or last window, as in SciPy's `savgol_filter`.

    Parameters
    ----------
    window : int, default=15
        The odd number of variables in the window.
    order : int, default=2
        The polynomial's degree.
    derivative : int, default=0
        0 smooths; 1 and 2 give the derivatives, per variable rather than per unit of the axis.

    References
    ----------
    Savitzky and Golay, Anal. Chem. 36, 1627 (1964).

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

    def _check_settings(self) -> None:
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
        fit, values, band = _matrices(self.window, self.order, self.derivative)
        half, width = self.window // 2, X.shape[1]
        filtered = np.empty(X.shape)
        # Products with a banded matrix run on BLAS, several times faster than a convolution.
        for start in range(half, width - half, _BAND):
            count = min(_BAND, width - half - start)
            reach = X[:, start - half : start + count + half]
            weights, out = band[: count + 2 * half, :count], filtered[:, start : start + count]
            np.matmul(reach, weights, out=out)
        filtered[:, :half] = X[:, : self.window] @ fit @ values[:, :half]
        filtered[:, width - half :] = X[:, -self.window :] @ fit @ values[:, half + 1 :]
        return filtered


@lru_cache(maxsize=32)
def _matrices(window: int, order: int, derivative: int) -> tuple[Floats, Floats, Floats]:
    """Give what takes a window to its polynomial, that to its values, and windows to middles."""
    half = window // 2
    unit = 1 / max(half, 1)
    places = np.arange(-half, half + 1) * unit
    fit = np.linalg.pinv(legendre.legvander(places, order)).T
    values = legendre.legval(places, legendre.legder(np.eye(order + 1), derivative, unit))
    band = np.zeros((_BAND + 2 * half, _BAND))
    for column in range(_BAND):
        band[column : column + window, column] = fit @ values[:, half]
    return fit, values, band
