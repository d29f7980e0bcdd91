"""Probabilistic quotient normalisation."""

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.steps.base import Context, Step
from chemclass.steps.impute import row_medians
from chemclass.storage import stored


@stored("pqn", "reference")
class PQN(Step):
    """Probabilistic quotient normalisation: each row over its median ratio to a reference row.

    It undoes dilution. Unlike `UnitSum`, it is not misled by a few large peaks that change.
    Zeros and missing values give no ratio, and stay as they are; nor do variables whose reference
    is not positive give one.

    Attributes
    ----------
    reference_ : ndarray of shape (n_variables,)
        The median of the training rows, each scaled to unit sum beforehand.

    References
    ----------
    Dieterle, Ross, Schlotterbeck and Senn, Anal. Chem. 78, 4281 (2006).

    Examples
    --------
    The new row is ten times as concentrated, and its last peak has also tripled.

    >>> from chemclass.steps import PQN
    >>> PQN().fit([[2, 3, 5]]).transform([[20, 30, 150]]).round(6).tolist()
    [[0.2, 0.3, 1.5]]
    """

    usage = "pqn"
    gaps = "passes"

    def _learn(self, X: Floats, context: Context) -> None:
        shares = ratio_or_zero(X, np.abs(np.nansum(X, axis=1, keepdims=True)))
        self.reference_ = row_medians(shares.T, otherwise=0.0)
        if not (self.reference_ > 0).any():
            raise self._error(
                "needs variables that are positive in most samples, but finds none. "
                "Put it before any step that gives negative values, or use 'sum'."
            )

    def _apply(self, X: Floats) -> Floats:
        quotients = ratio_or_zero(X, self.reference_)
        quotients[quotients == 0] = np.nan
        return ratio_or_zero(X, np.abs(row_medians(quotients, otherwise=0.0))[:, None])
