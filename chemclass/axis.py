"""The axis that the variables' names spell, such as wavelengths, and where it is broken."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# After a letter, a hyphen or a point only sets the number apart, as in nm-500 and nm.938.85.
_NO_LETTER = r"(?<![^\W\d_])"
_NUMBER = rf"(?:(?:{_NO_LETTER}[-+])?\d+[.,]?\d*|{_NO_LETTER}[-+]?[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBERED = re.compile(rf"\s*((?:\D*?cm[-^.]*1(?=[^\d.,]))?\D*?)({_NUMBER})\s*(.*?)\s*", re.S)
_UNIT = re.compile(
    r"(?<![a-z])(?:nm|[uµμ]m|1/cm|cm(?:[-^._ ]*1|⁻¹)?|ppm|m[/_.]?z|k?ev|[kmgt]?hz|min"
    r"|wl|wn|wave ?(?:length|number)s?|lambda|λ|shift)(?![a-z])",
    re.I,
)
_NEIGHBOURS = 8
_FEWEST = 3
# Numbers that turn back more often than this are names, not an axis.
_DISORDER = 0.1
# Whole numbers below this may just as well count variables (v1, v2) or carbon atoms (C16, C18).
_SMALL = 100
_MANY = 20


class Axis(NamedTuple):
    """Each variable's position, and the text that all their names have before and after it."""

    positions: NDArray[np.float64]
    prefix: str
    unit: str

    @property
    def named_unit(self) -> str:
        """The text after the numbers or else a known unit before them, as in nm_500."""
        known = _UNIT.search(self.prefix)
        return self.unit or (known[0] if known else "")


def numbered(names: Sequence[str]) -> Axis | None:
    """Read the one number in which the names differ, if they are all alike but for that.

    >>> numbered(["X500", "X502.5"]).positions.tolist(), numbered(["Fe", "Cu"])
    ([500.0, 502.5], None)
    """
    return _numbered(tuple(names))


# Every fold asks again about the same names.
@lru_cache(maxsize=16)
def _numbered(names: tuple[str, ...]) -> Axis | None:
    parts = [match.groups() for match in map(_NUMBERED.fullmatch, names) if match]
    if len(parts) != len(names) or len({(prefix, unit) for prefix, _, unit in parts}) != 1:
        return None
    positions = np.array([float(number.replace(",", ".")) for _, number, _ in parts])
    positions.flags.writeable = False
    return Axis(positions, parts[0][0], parts[0][2]) if np.isfinite(positions).all() else None


def spectral(names: Sequence[str]) -> Axis | None:
    """Read the axis of a spectrum, unless the numbers in the names only count or tell apart.

    The numbers must be in order. Under text that is no known unit, they must also advance
    steadily, or be many and have decimals.

    >>> spectral(["X500", "X502", "X504"]).positions.tolist()
    [500.0, 502.0, 504.0]
    >>> spectral(["v1", "v2", "v3"]), spectral(["PCB101", "PCB118", "PCB138", "PCB153"])
    (None, None)
    """
    axis = numbered(names) if len(names) >= _FEWEST else None
    if axis is None:
        return None
    positions, steps = axis.positions, np.diff(axis.positions)
    if _turns(steps).mean() > _DISORDER or (steps == 0).mean() > _DISORDER:
        return None
    has_unit = bool(_UNIT.search(f"{axis.prefix} {axis.unit}"))
    whole = not (positions % 1).any()
    if whole and np.median(np.abs(steps)) == 1 and 0 <= positions.min() <= 1:
        return axis if has_unit and not axis.prefix else None
    if has_unit or not (axis.prefix or axis.unit):
        return axis
    many = len(names) >= _MANY
    if whole and positions.min() < _SMALL and (not many or np.median(np.abs(steps)) == 1):
        return None
    # Rounding makes a step of 6.2 read as 6 or 7.
    slack = np.maximum(0.1 * np.abs(steps[1:]), whole)
    steady = (np.abs(np.diff(steps)) <= slack).mean() >= 0.7
    return axis if steady or (many and not whole) else None


def axis_among(names: Sequence[str]) -> dict[int, float]:
    """Find the names that lie on an axis among others, and give each one's index and position.

    These are the largest set that is `spectral`, or that consists of plain numbers.

    >>> axis_among(["price", "X500", "X502", "X504", "batch 2"])
    {1: 500.0, 2: 502.0, 3: 504.0}
    """
    families = defaultdict(list)
    for index, match in enumerate(map(_NUMBERED.fullmatch, names)):
        if match:
            families[match[1], match[3]].append(index)
    for text, indices in sorted(families.items(), key=lambda family: -len(family[1])):
        read = spectral if any(text) else numbered
        if axis := read([names[index] for index in indices]):
            return dict(zip(indices, axis.positions.tolist(), strict=True))
    return {}


def _turns(steps: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(np.sign(steps) * np.sign(np.median(steps)) < 0)


def stretch_starts(positions: NDArray[np.float64]) -> list[int]:
    """Give the first variable of each unbroken stretch of an axis.

    It breaks where it turns back, or where a step is far longer than those on both sides of it.
    The more uneven those are, the longer it must be.

    >>> stretch_starts(np.r_[900:920:2.0, 1500:1520:2.0]), stretch_starts(1e7 / np.r_[400:2500:9.0])
    ([0, 10], [0])
    """
    steps = np.diff(positions)
    if len(steps) < 2:
        return [0]
    turns = _turns(steps)
    if turns.mean() > _DISORDER:
        return [0]
    lengths = np.abs(steps)
    padded = np.pad(lengths, _NEIGHBOURS, mode="reflect")
    windows = np.sort(sliding_window_view(padded, _NEIGHBOURS), axis=1)
    low, high = windows[:, 1], windows[:, -3]
    usual = 2.5 * high + 4 * (high - low)
    long = lengths > np.maximum(usual[: len(steps)], usual[_NEIGHBOURS + 1 :])
    if len(steps) <= _NEIGHBOURS:  # The mirrored neighbours then include the step itself.
        long |= lengths > 10 * np.median(lengths)
    return [0, *(np.flatnonzero(turns | long) + 1).tolist()]


def stretches(starts: Sequence[int], count: int) -> list[slice]:
    """Give the columns of each stretch."""
    return [slice(*span) for span in pairwise([*starts, count])]
