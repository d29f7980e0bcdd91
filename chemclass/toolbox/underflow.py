"""The toolbox's PLS-DA works with plain densities, which underflow where classes lie far apart."""

import numpy as np

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.thresholds import GRID_STEPS, NormalCurves, bayes_thresholds
from chemclass.toolbox.chance import NO_SPREAD, report

_SDS = ("member_sd", "other_sd")
# Responses are of order 1, so a smaller sd is a rounding error.
LEAST_SD = 1e-12
# What the toolbox may find in its place: 0, or so little that a copy of a row is missed, or more.
_ROUNDED_SDS = (0.0, 1e-20, 1e-10)


def with_spread(curves: NormalCurves) -> NormalCurves:
    """Give every curve some width, so that a class of identical rows has a density."""
    return curves._replace(**{sd: np.maximum(getattr(curves, sd), LEAST_SD) for sd in _SDS})


def _as_rounded(curves: NormalCurves, least: float) -> NormalCurves:
    """Raise each sd above 0 to `least`; in a parity check, draw those that are rounding errors."""
    changed = {}
    for name in _SDS:
        sd = getattr(curves, name)
        changed[name] = np.where(sd > 0, np.maximum(sd, least), sd)
        # Data that are moved in their last digits have a little more spread.
        if (vanishes := sd < 100 * LEAST_SD).any() and (rng := report(NO_SPREAD)):
            changed[name] = np.where(vanishes, rng.choice(_ROUNDED_SDS, sd.shape), sd)
    return curves._replace(**changed)


def _densities(x: Floats, curves: NormalCurves) -> list[Floats]:
    with np.errstate(all="ignore"):
        return [
            np.exp(-0.5 * ((x - mean) / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)
            for mean, sd in (curves[:2], curves[2:])
        ]


def plain_probabilities(responses: Floats, curves: NormalCurves) -> Floats:
    """Give f_member / (f_member + f_other), which is NaN where both are 0."""
    member, other = _densities(responses, _as_rounded(curves, LEAST_SD))
    with np.errstate(all="ignore"):
        return member / (member + other)


def underflows(thresholds: Floats, curves: NormalCurves) -> Bools:
    """Tell at which thresholds a density is about to vanish, or has."""
    rises = curves.member_mean > curves.other_mean
    faint: Bools = (np.minimum(*_densities(thresholds, curves)) < 1e-280) & rises
    return faint


def plain_thresholds(curves: NormalCurves) -> Floats:
    """Give the native thresholds, or the first grid point at which both densities have vanished."""
    # An exact fit leaves the toolbox two tiny sds, which are hardly ever 0.
    is_exact = np.maximum(curves.member_sd, curves.other_sd) < LEAST_SD
    curves = _as_rounded(NormalCurves(*np.where(is_exact, with_spread(curves), curves)), 0.0)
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
