"""Taking off a polynomial baseline."""

from functools import lru_cache
from numbers import Integral

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import AxisStep
from chemclass.storage import stored

_MOST_DEGREE = 20


@lru_cache(maxsize=32)
def _polynomials(width: int, degree: int) -> Floats:
    """Give orthonormal polynomials, as variables × (degree + 1)."""
    legendre = np.polynomial.legendre.legvander(np.linspace(-1, 1, width), degree)
    return np.asarray(np.linalg.qr(legendre)[0], dtype=float)


@stored("detrend")
class Detrend(AxisStep):
    """Subtract from each row its least-squares polynomial, in each stretch of the axis.

    Parameters
    ----------
    degree : int, default=2
        The polynomial's degree: 0 takes off an offset, 1 a slope too, and 2 a curve.

    References
    ----------
    Barnes, Dhanoa and Lister, Appl. Spectrosc. 43, 772 (1989), whose method is "snv+detrend:2".

    Examples
    --------
    >>> from chemclass.steps import Detrend
    >>> Detrend(1).fit_transform([[10, 23, 30]]).round(6).tolist()
    [[-1.0, 2.0, -1.0]]
    """

    usage = "detrend[:DEGREE]"

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def _check_settings(self) -> None:
        if not (isinstance(self.degree, Integral) and 0 <= self.degree <= _MOST_DEGREE):
            raise self._error(f"needs a whole degree from 0 to {_MOST_DEGREE}.", InputError)

    def _least_width(self) -> int:
        return self.degree + 2

    def _along(self, X: Floats) -> Floats:
        basis = _polynomials(X.shape[1], self.degree)
        # Taking off the first value beforehand leaves a flat row at exactly 0.
        rest = X - X[:, :1]
        rest -= rest @ basis @ basis.T
        return rest
