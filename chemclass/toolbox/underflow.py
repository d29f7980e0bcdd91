"""The toolbox's PLS-DA works with plain densities, which underflow where classes lie far apart."""

import numpy as np

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.thresholds import GRID_STEPS, NormalCurves, bayes_thresholds


def _densities(x: Floats, curves: NormalCurves) -> list[Floats]:
    with np.errstate(all="ignore"):
        return [
            np.exp(-0.5 * ((x - mean) / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)
            for mean, sd in (curves[:2], curves[2:])
        ]


def plain_probabilities(responses: Floats, curves: NormalCurves) -> Floats:
    """Give f_member / (f_member + f_other), which is NaN where both are 0."""
    member, other = _densities(responses, curves)
    with np.errstate(all="ignore"):
        return member / (member + other)


def underflows(thresholds: Floats, curves: NormalCurves) -> Bools:
    """Tell at which thresholds a density is about to vanish, or has."""
    rises = curves.member_mean > curves.other_mean
    faint: Bools = (np.minimum(*_densities(thresholds, curves)) < 1e-280) & rises
    return faint


def plain_thresholds(curves: NormalCurves) -> Floats:
    """Give the native thresholds, or the first grid point at which both densities have vanished."""
    thresholds = bayes_thresholds(curves)
    gap = curves.member_mean - curves.other_mean
    faint = underflows(thresholds, curves)
    if not faint.any():
        return thresholds
    affected = NormalCurves(*(moment[faint] for moment in curves))

    def point(step: Floats) -> Floats:
        return affected.other_mean + step * gap[faint] / GRID_STEPS

    def difference(step: Floats) -> Floats:
        member, other = _densities(point(step), affected)
        return member - other

    low = np.zeros(faint.sum())
    high = low + GRID_STEPS
    for _ in range(GRID_STEPS.bit_length()):
        middle = (low + high) // 2
        risen = difference(middle) >= 0
        low, high = np.where(risen, low, middle), np.where(risen, middle, high)
    thresholds[faint] = point(
        np.where(np.abs(difference(high)) < np.abs(difference(low)), high, low)
    )
    return thresholds
