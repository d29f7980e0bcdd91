"""Standard normal variate."""

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero, row_deviations
from chemclass.steps.base import Step
from chemclass.storage import stored


@stored("snv")
class SNV(Step):
    """Standard normal variate: each row less its mean, over its sd. A flat row becomes 0.

    References
    ----------
    Barnes, Dhanoa and Lister, Appl. Spectrosc. 43, 772 (1989).

    Examples
    --------
    >>> from chemclass.steps import SNV
    >>> SNV().fit_transform([[1, 2, 3]]).tolist()
    [[-1.0, 0.0, 1.0]]
    """

    usage = "snv"

    def _apply(self, X: Floats) -> Floats:
        deviations = row_deviations(X)
        sd = np.sqrt(np.vecdot(deviations, deviations) / max(X.shape[1] - 1, 1))
        deviations *= ratio_or_zero(1.0, sd)[:, None]
        return deviations
