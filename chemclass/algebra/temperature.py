"""Calibration by one factor on the class scores, softmax(factor × scores): temperature scaling."""

from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats, Ints

# The natural logarithm of the factor is sought between these, for scores that differ by about 1.
_BOUNDS = (-4.0, 8.0)
_HALVINGS = 9


class Calibrated(NamedTuple):
    """Each candidate's factor, and its log loss and error rate as means over the classes."""

    factors: Floats
    losses: Floats
    errors: Floats


def calibrate(scores: Floats, codes: Ints, doubt: float) -> Calibrated:
    """Minimise the log loss of each candidate in `scores` (candidates, classes, rows).

    The share `doubt` of each row's label is spread over all classes. That keeps the factor finite
    and the loss above 0 where no row is wrong.
    """
    sizes = np.bincount(codes)
    weights = 1 / (sizes[codes] * np.count_nonzero(sizes))
    scores = scores - scores.max(axis=1, keepdims=True)
    own = scores[:, codes, np.arange(len(codes))]
    target = ((1 - doubt) * own + doubt * scores.mean(axis=1)) @ weights
    middle, step = np.full(len(scores), np.mean(_BOUNDS)), np.ptp(_BOUNDS) / 4
    for _ in range(_HALVINGS):
        factors = np.exp(middle)
        # Below this floor the exponential is slow, and as good as 0.
        odds = np.exp(np.maximum(factors[:, None, None] * scores, -50))
        totals = odds.sum(axis=1)
        # The loss is convex in the factor, with the expected score less the target as its slope.
        expected = (np.einsum("cgr,cgr->cr", odds, scores) / totals) @ weights
        middle += np.where(expected < target, step, -step)
        step /= 2
    losses = np.log(totals) @ weights - factors * target
    return Calibrated(factors, losses, (scores.argmax(axis=1) != codes) @ weights)
