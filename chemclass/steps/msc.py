"""Multiplicative scatter correction."""

import numpy as np

from chemclass.algebra.arrays import Floats, row_deviations
from chemclass.steps.base import Context, Step
from chemclass.storage import stored


@stored("msc", "reference")
class MSC(Step):
    """Multiplicative scatter correction: (x − a) / b, from the line x ≈ a + b · training mean.

    Attributes
    ----------
    reference_ : ndarray of shape (n_variables,)
        The mean of the training rows.

    References
    ----------
    Geladi, MacDougall and Martens, Appl. Spectrosc. 39, 491 (1985).

    Examples
    --------
    >>> from chemclass.steps import MSC
    >>> MSC().fit([[1, 2, 4]]).transform([[12, 14, 18]]).round(6).tolist()
    [[1.0, 2.0, 4.0]]
    """

    usage = "msc"

    def _learn(self, X: Floats, context: Context) -> None:
        self.reference_: Floats = X.mean(axis=0)
        if not np.ptp(self.reference_):
            raise self._error(
                f"needs spectra, but the mean of the {X.shape[1]} feature(s) is flat. Drop it."
            )

    def _apply(self, X: Floats) -> Floats:
        shape, corrected = row_deviations(self.reference_[None])[0], row_deviations(X)
        slope = corrected @ shape / (shape @ shape)
        corrected /= np.where(slope == 0, np.inf, slope)[:, None]
        corrected += self.reference_.mean()
        return corrected
