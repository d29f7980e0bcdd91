"""Dropping the variables that few samples have."""

from numbers import Real

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import Context, Step
from chemclass.storage import stored


@stored("present")
class Present(Step):
    """Keep the variables that are present, neither missing nor 0, in enough training samples.

    The gaps that are left pass, for a later step to fill.

    Parameters
    ----------
    share : float, default=0.8
        The least share of the samples, of whatever class. To keep a marker that only one class
        has, stay below that class's share of the samples.

    Attributes
    ----------
    kept_ : ndarray of shape (n_kept,)
        The columns that are kept, counted from 0.

    Examples
    --------
    >>> from chemclass.steps import Present
    >>> Present(0.6).fit_transform([[1, 0], [2, 7], [3, float("nan")]]).tolist()
    [[1.0], [2.0], [3.0]]
    """

    usage = "present[:SHARE]"
    gaps = "passes"

    def __init__(self, share: float = 0.8) -> None:
        self.share = share

    def _check_settings(self) -> None:
        if not (isinstance(self.share, Real) and 0 < self.share <= 1):
            raise self._error(
                "needs a share above 0 and at most 1, as in 'present:0.8'.", InputError
            )

    def _learn(self, X: Floats, context: Context) -> None:
        shares = (np.abs(X) > 0).mean(axis=0)
        self.kept_ = np.flatnonzero(shares >= self.share)
        if not len(self.kept_):
            raise self._error(
                f"keeps no variable: the fullest is present in {shares.max():.0%} of the training "
                "samples. Lower the share."
            )

    def _apply(self, X: Floats) -> Floats:
        return X[:, self.kept_]
