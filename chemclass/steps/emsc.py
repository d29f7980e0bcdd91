"""Extended multiplicative signal correction."""

import numpy as np

from chemclass import axis
from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context
from chemclass.steps.detrend import Detrend
from chemclass.storage import stored


@stored("emsc", "reference")
class EMSC(Detrend):
    """Extended MSC: (x − polynomial) / b, from the fit x ≈ polynomial + b · training mean.

    Each stretch of the axis has its own polynomial and its own b.

    Parameters
    ----------
    degree : int, default=2
        The polynomial's degree. With 0, an unbroken spectrum gets the result of `MSC`.

    Attributes
    ----------
    reference_ : ndarray of shape (n_variables,)
        The mean of the training rows.

    References
    ----------
    Martens and Stark, J. Pharm. Biomed. Anal. 9, 625 (1991).

    Examples
    --------
    The new row is twice the training row, on the sloping baseline 10, 11, 12, 13.

    >>> from chemclass.steps import EMSC
    >>> EMSC(1).fit([[1, 5, 2, 1]]).transform([[12, 21, 16, 15]]).round(6).tolist()
    [[1.0, 5.0, 2.0, 1.0]]
    """

    usage = "emsc[:DEGREE]"

    def _learn(self, X: Floats, context: Context) -> None:
        self.reference_: Floats = X.mean(axis=0)
        for part in axis.stretches(self.starts_, X.shape[1]):
            mean = self.reference_[None, part]
            if np.ptp(self._along(mean)) <= 1e-12 * np.abs(mean).max():
                raise self._error(
                    "needs spectra with peaks, but the mean of variables "
                    f"{part.start + 1} to {part.stop} has none. Lower the degree, or use 'detrend'."
                )

    def _apply(self, X: Floats) -> Floats:
        corrected, shape = super()._apply(X), super()._apply(self.reference_[None])[0]
        for part in axis.stretches(self.starts_, X.shape[1]):
            rows, reference = corrected[:, part], self.reference_[part]
            slope = rows @ shape[part] / (shape[part] @ shape[part])
            rows /= np.where(slope == 0, np.inf, slope)[:, None]
            rows += reference - shape[part]
            # A blank stays flat, so that it is recognised as one.
            rows[slope == 0] = reference.mean()
        return corrected
