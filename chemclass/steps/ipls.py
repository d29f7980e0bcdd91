"""Forward interval PLS."""

import numpy as np

from chemclass import axis, inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.pls.subsets import first_least
from chemclass.docstrings import documented
from chemclass.steps.base import AxisStep
from chemclass.steps.selector import ENTRIES, Selector
from chemclass.storage import stored


@stored("ipls", "intervals selected errors")
@documented(**ENTRIES)
class IntervalPLS(Selector, AxisStep):
    """Keep the intervals of the spectrum that forward interval PLS (iPLS) chooses.

    The axis is cut into intervals of equal width. The one whose PLS model has the least error in
    the inner folds is taken first. Then the best addition is made, for as long as the error falls.

    Parameters
    ----------
    n_intervals : int, default=20
        How many intervals to cut. None spans a break in the axis, so a broken axis may get a few
        more or fewer. With fewer variables than intervals, each variable is one.
    {shared}

    Attributes
    ----------
    {kept}
    intervals_ : ndarray of shape (n_intervals, 2)
        Each interval's first and last column, counted from 0.
    selected_ : ndarray of shape (n_selected,)
        The rows of `intervals_` that were taken, in the order of choice.
    errors_ : ndarray of shape (n_selected,)
        The inner folds' root mean squared error (RMSECV) after each addition. It guided the
        choice, so it is no estimate of the error on new samples.

    References
    ----------
    Nørgaard et al., Appl. Spectrosc. 54, 413 (2000).

    Examples
    --------
    >>> import numpy as np
    >>> from chemclass.steps import IntervalPLS
    >>> y = np.arange(40) % 2
    >>> X = np.random.default_rng(0).normal(size=(40, 100))
    >>> X[:, 30:40] += 2 * y[:, None]
    >>> step = IntervalPLS(10).fit(X, y)
    >>> step.intervals_[step.selected_[0]].tolist()
    [30, 39]
    """

    usage = "ipls[:INTERVALS]"
    _setting = "n_intervals"

    def __init__(
        self,
        n_intervals: int = 20,
        *,
        scaling: str | None = None,
        max_components: int | None = None,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.n_intervals = n_intervals
        self.scaling = scaling
        self.max_components = max_components
        self.cv = cv
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        self._check_count(most=200)

    def _least_width(self) -> int:
        return 1

    def _select(self, X: Floats, codes: Ints, groups: Ints | None) -> Ints:
        intervals = self._intervals(X.shape[1])
        subsets = self._subsets(X, codes, groups, inputs.generator(self.random_state))
        left, kept = list(range(len(intervals))), intervals[0][:0]
        selected: list[int] = []
        errors: list[float] = []
        while left:
            found = subsets.errors(kept, [intervals[i] for i in left]).min(axis=1)
            if errors and first_least(np.append(errors[-1], found)) == 0:
                break
            selected.append(left.pop(first_least(found)))
            errors.append(found.min())
            kept = np.append(kept, intervals[selected[-1]])
        self.intervals_ = np.array([interval[[0, -1]] for interval in intervals])
        self.selected_, self.errors_ = np.array(selected), np.array(errors)
        return kept

    def _intervals(self, count: int) -> list[Ints]:
        intervals: list[Ints] = []
        for stretch in axis.stretches(self.starts_, count):
            columns = np.arange(count)[stretch]
            share = round(self.n_intervals * len(columns) / count)
            intervals += np.array_split(columns, np.clip(share, 1, len(columns)))
        return intervals
