"""PLS-DA's two normal curves per class, and the probabilities and thresholds that follow."""

from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints

GRID_STEPS = 1000
# Responses are of order 1, so a smaller spread is rounding error.
_LEAST_SD = 1e-10
#: Identical rows get responses that differ by less than this, and have no spread at all.
ROUNDING_SD = 1e-13


class NormalCurves(NamedTuple):
    """Mean and sd of a class's training responses, among its members and among the others."""

    member_mean: Floats
    member_sd: Floats
    other_mean: Floats
    other_sd: Floats

    @classmethod
    def of(cls, responses: Floats, member: Bools) -> "NormalCurves":
        """Measure responses (..., classes, rows); each moment is (..., classes, 1)."""
        moments = []
        for side in (member.astype(float), (~member).astype(float)):
            size = side.sum(axis=-1)
            mean = (np.vecdot(responses, side) / size)[..., None]
            deviations = responses - mean
            deviations *= side
            sd = np.sqrt(np.vecdot(deviations, deviations) / np.maximum(size - 1, 1))[..., None]
            moments += [mean, sd * (sd > ROUNDING_SD)]
        return cls(*moments)


def mean_and_sd(sums: Floats, squares: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Give both from sums of values of order 1; an sd that their rounding would spoil is 0."""
    mean = sums / size
    scatter = squares - sums * mean
    scatter *= (scatter > 1e-9 * (np.abs(squares) + np.abs(sums))) & (size > 1)
    return mean, np.sqrt(scatter / np.maximum(size - 1, 1))


def unit_shift(class_sizes: Floats | Ints, curves: NormalCurves) -> Floats:
    """Give what brings responses to the 0/1 scale; classes are on the last axis but one.

    There is no intercept, so responses to a centred X average 0 instead of their class's share.
    That is read off the responses, because X may have been centred before the model saw it.
    """
    shares: Floats = class_sizes / class_sizes.sum(axis=-2, keepdims=True)
    mean = shares * curves.member_mean + (1 - shares) * curves.other_mean
    return shares * (np.abs(mean) < 1e-6).all(axis=-2, keepdims=True)


def log_odds(responses: Floats, curves: NormalCurves) -> Floats:
    """Give log(f_member / f_other), which stays finite where both densities underflow."""
    member_sd = np.maximum(curves.member_sd, _LEAST_SD)
    other_sd = np.maximum(curves.other_sd, _LEAST_SD)
    member = (responses - curves.member_mean) / member_sd
    other = (responses - curves.other_mean) / other_sd
    odds: Floats = 0.5 * (other - member) * (other + member) + np.log(other_sd / member_sd)
    return odds


def bayes_thresholds(curves: NormalCurves) -> Floats:
    """Of 1001 even points between the two means, give the one where the densities differ least.

    The difference rises along the grid, so the point is a neighbour of the crossing, and the
    crossing is the root of a quadratic.
    """
    gap = curves.member_mean - curves.other_mean
    regular = (gap > 0) & (np.minimum(curves.member_sd, curves.other_sd) > _LEAST_SD)
    # On this scale the other classes' mean is 0 and the members' is 1.
    unit = np.where(regular, gap, 1.0)
    member_sd = np.where(regular, curves.member_sd / unit, 1.0)
    other_sd = np.where(regular, curves.other_sd / unit, 1.0)
    ratio = member_sd / other_sd
    log_ratio = np.log(ratio)
    excess = 2 * member_sd**2 * log_ratio
    crossing = (1 + excess) / (1 + np.sqrt(ratio**2 + (ratio**2 - 1) * excess))
    below = np.floor(np.clip(crossing * GRID_STEPS, 0, GRID_STEPS - 1))

    neighbours = np.stack([below, below + 1]) / GRID_STEPS
    member = -0.5 * ((neighbours - 1) / member_sd) ** 2 - log_ratio
    other = -0.5 * (neighbours / other_sd) ** 2
    peak = np.maximum(member, other).max(axis=0)
    difference = np.abs(np.exp(member - peak) - np.exp(other - peak))
    position = np.where(regular, (below + (difference[1] < difference[0])) / GRID_STEPS, 0.5)
    crossings: Floats = curves.other_mean + position * gap
    return crossings


def youden_thresholds(responses: Floats, member: Bools) -> Floats:
    """Give the cut, midway between two responses along the last axis, of largest Youden's J.

    The highest of equally good cuts wins. Equal responses are never parted.
    """
    # With the membership in the last bit, a plain sort does the work of a far slower argsort.
    bits = responses.view(np.int64) & ~1
    bits |= member
    bits.view(float).sort(axis=-1)
    n, members_below = bits.shape[-1], (bits & 1).cumsum(axis=-1)
    bits &= ~1
    rising = bits.view(float)
    merit = members_below[..., -1:] * np.arange(1, n) - n * members_below[..., :-1]
    merit[rising[..., 1:] == rising[..., :-1]] = -n * n
    below = n - 2 - merit[..., ::-1].argmax(axis=-1, keepdims=True)
    cuts: Floats = np.take_along_axis(rising, below + np.arange(2), axis=-1).mean(axis=-1)
    return cuts
