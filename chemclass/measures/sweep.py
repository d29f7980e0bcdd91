"""The toolbox's ROC sweep: even thresholds in place of every distinct score."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError
from chemclass.measures.counts import ratio

MAX_STEPS = 1_000_000


def falling_thresholds(high: float, low: float, steps: int = 100) -> NDArray[np.float64]:
    """Subtract (high − low) / steps from `high` again and again, until `low` is reached.

    Rounding decides whether that takes `steps` thresholds or one more, as in the toolbox.

    >>> falling_thresholds(1.0, 0.0, steps=4).tolist()
    [0.75, 0.5, 0.25, 0.0]
    """
    if not isinstance(steps, Integral) or not 2 <= steps <= MAX_STEPS:
        limits = f" must be a whole number from 2 to {MAX_STEPS}; the toolbox uses 100."
        raise InputError(Argument("steps", steps), limits)
    terms = np.full(steps + 2, (high - low) / steps)
    terms[0] = high
    thresholds = np.subtract.accumulate(terms)[1:]
    # A step near the scores' rounding error would never arrive.
    thresholds[-1] = min(thresholds[-1], low)
    return thresholds[: np.argmax(thresholds <= low) + 1]


def sweep_rates(
    member: ArrayLike, scores: ArrayLike, thresholds: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give sensitivity and specificity at each threshold, when score ≥ threshold is positive."""
    member, scores = np.asarray(member, dtype=bool), np.asarray(scores, dtype=float)
    cuts = np.asarray(thresholds, dtype=float)
    members, others = np.sort(scores[member]), np.sort(scores[~member])
    return (
        ratio(len(members) - members.searchsorted(cuts), len(members)),
        ratio(others.searchsorted(cuts), len(others)),
    )


def sweep_auc(sensitivity: ArrayLike, specificity: ArrayLike) -> float:
    """Give the trapezoid area under a sweep that starts at (0, 0) and is closed at (1, 0)."""
    tpr = np.concatenate([[0.0], np.asarray(sensitivity), [0.0]])
    fpr = np.concatenate([[0.0], 1 - np.asarray(specificity), [1.0]])
    return float(np.trapezoid(tpr, fpr))


def balanced_threshold(
    cuts: NDArray[np.float64], sensitivity: NDArray[np.float64], specificity: NDArray[np.float64]
) -> float:
    """Give the middle cut at which both rates are equal, or else the first past their crossing."""
    equal = np.flatnonzero(sensitivity == specificity)
    chosen = equal[(len(equal) - 1) // 2] if len(equal) else np.argmax(sensitivity > specificity)
    return float(cuts[chosen])
