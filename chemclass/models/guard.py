"""What a classifier knows of where its training rows lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.algebra.domain import Domain
from chemclass.steps.base import Context, Step
from chemclass.steps.chain import Chain
from chemclass.storage import stored

# The rows that are kept: up to the most, within the floats, but never below the least.
_MOST_ROWS, _MOST_FLOATS, _LEAST_ROWS = 1000, 500_000, 200
_LEAST_IN_CLASS = 10


@stored("guard", "n_skipped steps domain")
@dataclass(frozen=True, eq=False)
class Guard:
    """The domain of rows that have passed the model's steps but the last `n_skipped`, then `steps`.

    Those skipped begin with a selector, whose few variables say little of what a sample is. `steps`
    are those that a class model learns for each class; here they are learnt for all.
    """

    n_skipped: int
    steps: Chain
    domain: Domain

    def excludes(self, X: Floats) -> Bools:
        return self.domain.excludes(self.steps.apply(X))


class PendingGuard:
    """Training rows, kept until a guard is asked for: learning it costs many fits of PLS-DA."""

    def __init__(self, X: Floats, context: Context, n_skipped: int, steps: Sequence[Step]) -> None:
        names, codes, groups = context
        assert codes is not None
        rows = _spread_rows(codes, min(max(_MOST_FLOATS // X.shape[1], _LEAST_ROWS), _MOST_ROWS))
        # This copies the rows, which the caller is free to change after `fit`.
        self._X, self._codes = X.take(rows, axis=0), codes[rows]
        self._groups = None if groups is None else groups[rows]
        self._names, self._n_skipped, self._steps = names, n_skipped, steps

    @cached_property
    def learnt(self) -> Guard:
        steps, treated = Chain.learn(self._steps, self._X, Context(self._names))
        return Guard(self._n_skipped, steps, Domain.learn(treated, self._codes, self._groups))


def _spread_rows(codes: Ints, count: int) -> Ints:
    """Pick about `count` rows, evenly from within each class, with some of even the rarest."""
    if len(codes) <= count:
        return np.arange(len(codes))
    picked = []
    for code in range(int(codes.max()) + 1):
        rows = np.flatnonzero(codes == code)
        size = min(len(rows), max(len(rows) * count // len(codes), _LEAST_IN_CLASS))
        picked.append(rows[np.arange(size) * len(rows) // max(size, 1)])
    return np.concatenate(picked)
