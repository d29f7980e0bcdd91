"""Column scaling, learnt from one training set or from many folds at once."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, pieces
from chemclass.storage import stored

SCALINGS = ("none", "cent", "scal", "auto", "rang", "pareto")
CENTRING = ("cent", "auto", "pareto")
_BLOCK_FLOATS = 50_000


def _by_column(operation: np.ufunc, X: Floats) -> Floats:
    """Reduce each column. NumPy is slow at many short rows, so those are first laid end to end."""
    side_by_side = min(2000 // max(X.shape[1], 1), len(X) // 50)
    if side_by_side > 1 and X.flags.c_contiguous:
        whole = len(X) - len(X) % side_by_side
        reduced = operation.reduce(X[:whole].reshape(-1, side_by_side * X.shape[1]))
        X = np.vstack([reduced.reshape(side_by_side, -1), X[whole:]])
    values: Floats = operation.reduce(X)
    return values


@stored("scaling", "kind mean sd minimum maximum")
@dataclass(frozen=True, eq=False)
class Scaling:
    """Column statistics and their use. A constant column has sd 0, and is scaled to 0."""

    kind: str
    mean: Floats
    sd: Floats
    minimum: Floats
    maximum: Floats

    @classmethod
    def learn(cls, X: Floats, kind: str) -> Self:
        minimum, maximum = (_by_column(extreme, X) for extreme in (np.minimum, np.maximum))
        # The mean of a constant column can be off by a rounding error, which would become its sd.
        mean = np.where(minimum == maximum, minimum, _by_column(np.add, X) / len(X))
        squares = np.zeros(X.shape[1])
        for rows in pieces(len(X), X.shape[1], max(_BLOCK_FLOATS, 16 * X.shape[1])):
            deviations = X[rows] - mean
            squares += np.einsum("ij,ij->j", deviations, deviations)
        return cls(kind, mean, np.sqrt(squares / max(len(X) - 1, 1)), minimum, maximum)

    @property
    def centred(self) -> bool:
        return self.kind in CENTRING

    @property
    def offset(self) -> Floats:
        if self.kind == "rang":
            return self.minimum
        return self.mean if self.centred else np.zeros_like(self.mean)

    @property
    def spread(self) -> Floats:
        if self.kind in ("none", "cent"):
            return np.ones_like(self.sd)
        if self.kind == "rang":
            return self.maximum - self.minimum
        return np.sqrt(self.sd) if self.kind == "pareto" else self.sd

    @property
    def divisor(self) -> Floats:
        spread = self.spread
        return np.where(spread > 0, spread, np.inf)

    def squares(self, n_rows: int) -> Floats:
        """Give the sum of squares of each scaled training column."""
        about_offset = (n_rows - 1) * self.sd**2 + n_rows * (self.mean - self.offset) ** 2
        return about_offset / self.divisor**2

    def apply(self, X: Floats) -> Floats:
        scaled = X - self.offset
        scaled /= self.divisor
        return scaled

    def restore(self, scaled: Floats) -> Floats:
        constant = self.spread == 0
        return scaled * self.spread + np.where(constant, self.mean, self.offset)


class FoldScalings(NamedTuple):
    """Fold f's scaled X is (X − shift − offset[f]) · factor[f]. Arrays are folds × columns.

    `squares` are the scaled columns' sums of squares over the training rows; `raw_squares` are
    the same before any offset is taken, which tells how large rounding errors in the data are.
    """

    centred: bool
    offset: Floats
    factor: Floats
    squares: Floats
    raw_squares: Floats


def robust_centre(X: Floats) -> Floats:
    """Give a value near each column's middle that no single row can move far."""
    a, b, c, d, e = (X[i * (len(X) - 1) // 4] for i in range(5))
    # The median of these five, which sorting would take ten times as long to find.
    (a, b), (c, d) = _in_order(a, b), _in_order(c, d)
    f, g = np.maximum(a, c), np.minimum(b, d)
    low, high = _in_order(f, g)
    capped = np.minimum(high, e)
    middle: Floats = np.maximum(low, capped)
    return middle


def _in_order(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    return np.minimum(a, b), np.maximum(a, b)


def scale_folds(
    X: Floats, shift: Floats, weights: Ints, kind: str, sums: Floats, about_shift: Floats
) -> FoldScalings:
    """Learn each fold's scaling from its weighted sums of X − shift and of their squares.

    X and the weights (folds × rows) serve only where those sums do not suffice.
    """
    size = weights.sum(axis=1, keepdims=True, dtype=float)
    mean = sums / size
    squares = about_shift - size * mean**2
    inexact = squares < 1e-6 * about_shift
    minimum = maximum = mean
    if kind == "rang":
        lowest, highest = X.argmin(axis=0), X.argmax(axis=0)
        columns = np.arange(X.shape[1])
        minimum = np.tile(X[lowest, columns] - shift, (len(weights), 1))
        maximum = np.tile(X[highest, columns] - shift, (len(weights), 1))
        inexact |= (weights[:, lowest] == 0) | (weights[:, highest] == 0)
    for fold in np.flatnonzero(inexact.any(axis=1)):
        rows = np.repeat(np.arange(len(X)), weights[fold])
        columns = np.flatnonzero(inexact[fold])
        exact = Scaling.learn(X[np.ix_(rows, columns)] - shift[columns], kind)
        minimum[fold, columns], maximum[fold, columns] = exact.minimum, exact.maximum
        mean[fold, columns], squares[fold, columns] = exact.mean, exact.sd**2 * (len(rows) - 1)

    scaling = Scaling(kind, mean, np.sqrt(squares / np.maximum(size - 1, 1)), minimum, maximum)
    offset = scaling.offset - shift if kind in ("none", "scal") else scaling.offset
    factor = 1.0 / scaling.divisor
    if kind == "cent":
        factor *= squares > 0
    raw_squares = squares + size * (mean + shift) ** 2
    if not scaling.centred:
        squares = squares + size * (mean - offset) ** 2
    return FoldScalings(
        scaling.centred, offset, factor, squares * factor**2, raw_squares * factor**2
    )
