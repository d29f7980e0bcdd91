"""Values replaced by their ranks."""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.steps.base import Context, Step
from chemclass.storage import stored

_MOST_LEVELS = 500
_ROUNDING = 1e-10


@stored("rank", "levels")
class Rank(Step):
    """Replace each value by the share of its column's training values that lie below it.

    Values that are equal to ten digits count half. Skew, units and outliers then no longer matter.

    Attributes
    ----------
    levels_ : ndarray of shape (n_variables, n_levels)
        Each column's sorted training values, thinned evenly to 500 if there are more.

    Examples
    --------
    >>> from chemclass.steps import Rank
    >>> Rank().fit([[1], [2], [2], [900]]).transform([[-5], [2], [50]]).tolist()
    [[0.0], [0.5], [0.75]]
    """

    usage = "rank"

    def _learn(self, X: Floats, context: Context) -> None:
        count = min(len(X), _MOST_LEVELS)
        places = (2 * np.arange(count) + 1) * len(X) // (2 * count)
        self.levels_ = np.ascontiguousarray(np.sort(X, axis=0)[places].T)

    def _apply(self, X: Floats) -> Floats:
        # An earlier step rounds differently on another computer, which must not break a tie.
        typical = np.abs(self.levels_[:, self.levels_.shape[1] // 2])
        slack = _ROUNDING * np.maximum(np.abs(X), typical)
        lows, highs = (X - slack).T, (X + slack).T
        counts = [
            levels.searchsorted(low, "left") + levels.searchsorted(high, "right")
            for levels, low, high in zip(self.levels_, lows, highs, strict=True)
        ]
        ranks: Floats = np.column_stack(counts) / (2 * self.levels_.shape[1])
        return ranks
