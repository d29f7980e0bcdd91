"""Bringing spectra onto another axis: as they are if it differs by rounding, else interpolated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chemclass.axis import SPECTRUM, axis_among, spectral
from chemclass.errors import InputError

Floats = NDArray[np.float64]

# Positions this close, as a share of a step, are the same in single precision.
_SAME = 0.01
# A step this much longer than its neighbours is a cut-out region or a missing variable.
_GAP = 1.75
_NEIGHBOURS = 2


class Regridding(NamedTuple):
    """For each new variable, the two old ones around it, and the weight of the second."""

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    weights: Floats
    note: str = ""

    def apply(self, X: Floats) -> Floats:
        """Give the rows of X on the new axis."""
        result = X.take(self.left, axis=1)
        if (moved := np.flatnonzero(self.weights)).size:
            weights = self.weights[moved]
            result[:, moved] = result[:, moved] * (1 - weights) + X[:, self.right[moved]] * weights
        return result

    def compact(self) -> tuple[list[int], Regridding]:
        """Give the old variables that are needed, and the plan for a table of those alone."""
        used, places = np.unique([self.left, self.right], return_inverse=True)
        left, right = places.reshape(2, -1)
        return used.tolist(), self._replace(left=left, right=right)


def plan(old: Floats, new: Floats) -> tuple[Regridding, NDArray[np.bool_]]:
    """Plan the move from one axis to another, and tell which new positions the old one covers."""
    order = np.argsort(old, kind="stable")
    ordered = old[order]
    steps = np.diff(ordered)
    below = np.clip(np.searchsorted(ordered, new) - 1, 0, len(old) - 2)
    step, offset = steps[below], new - ordered[below]
    nearest = below + (2 * offset > step)
    around = sliding_window_view(np.pad(steps, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)
    usual = np.median(around, axis=1)[below]
    distance = np.abs(ordered[nearest] - new)
    same = distance <= _SAME * usual
    rounding = 0.5000001 * max(_last_digit(old), _last_digit(new))
    rounded = same | ((distance <= rounding) & (distance < usual / 2))
    between = (offset >= 0) & (offset <= step) & (step <= _GAP * usual)
    # On another grid, lying within a rounding error of a position is chance.
    alike = rounded.all() and len(set(nearest.tolist())) == len(new)
    if alike and min(len(old), len(new)) > 2 and _is_steady(old):
        # A finer grid has a point near every position, but others between those.
        strides = np.abs(np.diff(new))
        alike = (np.abs(np.diff(nearest)) == 1)[strides <= _GAP * np.median(strides)].all()
    taken = rounded if alike else same
    taken = taken | (rounded & ~between)
    weights = np.divide(offset, step, out=np.zeros(len(new)), where=~taken & between)
    left, right = (order[np.where(taken, nearest, below + k)] for k in (0, 1))
    return Regridding(left, right, weights), taken | between


def _last_digit(positions: Floats) -> float:
    """Give the place to which numbers were rounded, such as 0.01."""
    fits = (d for d in range(7) if np.allclose(positions, positions.round(d), rtol=0, atol=1e-9))
    return 10.0 ** -next(fits, 7)


def _is_steady(positions: Floats) -> bool:
    """Tell a spectrum's axis from a list of peaks, between which nothing was measured."""
    steps = np.abs(np.diff(positions))
    later = steps[1:]
    rounding = np.minimum(1.01 * _last_digit(positions), later / 2)
    slack = np.maximum(0.1 * later, rounding)
    return bool((np.abs(np.diff(steps)) <= slack).mean() >= 0.9)


def spans(cells: Sequence[str], variables: Sequence[str]) -> bool:
    """Tell whether cells spell a steady axis that reaches over that of the training variables."""
    wanted = spectral(variables)
    own = np.array(list(axis_among(cells).values())) if wanted else np.empty(0)
    if wanted is None or len(own) < max(5, len(cells) / 2) or not _is_steady(own):
        return False
    return bool(plan(own, wanted.positions)[1].mean() > 0.5)


def regridding(
    source: str, names: Sequence[str], variables: Sequence[str], exact: Mapping[int, int]
) -> Regridding | None:
    """Plan the move to the training variables, if both sets of names spell an axis.

    `exact` gives the place in `names` of the variables that were found by name.
    """
    own, wanted = axis_among(names), axis_among(variables)
    old, new = spectral([names[j] for j in own]), spectral([variables[k] for k in wanted])
    if not (old and new) or len({*exact, *wanted}) < len(variables):
        return None
    if old.named_unit and new.named_unit and old.named_unit.lower() != new.named_unit.lower():
        return None
    moved, covered = plan(old.positions, new.positions)
    steady = _is_steady(old.positions)
    if moved.weights.any() and not steady:
        return None
    if not covered.all():
        lacking = new.positions[~covered]
        beyond = (lacking < old.positions.min()) | (lacking > old.positions.max())
        is_cut = beyond.all() and len(own) >= SPECTRUM
        if steady and (is_cut or len(exact) < covered.sum() + len(variables) - len(wanted)):
            raise uncovered(source, old.positions, lacking)
        return None
    left = np.array([exact.get(k, 0) for k in range(len(variables))])
    right, weights, places = left.copy(), np.zeros(len(variables)), np.array(list(own))
    on_axis = list(wanted)
    left[on_axis], right[on_axis] = places[moved.left], places[moved.right]
    weights[on_axis] = moved.weights
    note = "the axis differs from that of training only in rounding or spelling."
    if weights.any():
        note = (
            f"the spectra were interpolated from their axis ({extent(old.positions)}) onto that "
            f"of training ({extent(new.positions)})."
        )
    return Regridding(left, right, weights, note)


def extent(positions: Floats) -> str:
    """Describe an axis in a message."""
    return f"{positions[0]:g} to {positions[-1]:g}, {len(positions)} points"


def uncovered(source: str, positions: Floats, lacking: Floats) -> InputError:
    """Word the refusal to extrapolate."""
    return InputError(
        f"{source}: the axis ({extent(positions)}) does not cover {len(lacking)} of the training "
        f"variables, from {lacking[0]:g} to {lacking[-1]:g}, and spectra are not extrapolated. "
        "Measure that range, or train on the range that both have."
    )
