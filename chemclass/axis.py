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
#: Fewer points than this are single readings, such as the absorbances that give a wine's colour.
SPECTRUM = 8
_BIN = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?) ?(?:[-–]|to|\.\.) ?-?\d+(?:\.\d+)?(\D*)")
_OFFSET = re.compile(r"(\D*)(\d{1,9}) ?\+ ?(\d{1,9})")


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
    for text, indices in _families(names):
        read = spectral if any(text) else numbered
        if axis := read([names[index] for index in indices]):
            return dict(zip(indices, axis.positions.tolist(), strict=True))
    return {}


def _families(names: Sequence[str]) -> list[tuple[tuple[str, str], list[int]]]:
    """Group the names by the text before and after their number, the largest group first."""
    families = defaultdict(list)
    for index, match in enumerate(map(_NUMBERED.fullmatch, names)):
        if match:
            families[match[1], match[3]].append(index)
    return sorted(families.items(), key=lambda family: -len(family[1]))


def _one_number(name: str) -> str:
    """Spell a bin (9.98-9.94) by its start, and a channel with an offset (3 + 740) by the sum."""
    if match := _OFFSET.fullmatch(name):
        return f"{match[1]}{int(match[2]) + int(match[3])}"
    match = _BIN.fullmatch(name)
    return f"{match[1]} bin {match[2]}{match[3]}" if match else name


def spectrum_blocks(names: Sequence[str]) -> list[range]:
    """Give the blocks of variables in a table that is mostly spectra, and else none.

    >>> spectrum_blocks(["fat", *(f"{b}_{900 + 2 * i}" for b in ("NIR", "MIR") for i in range(10))])
    [range(1, 11), range(11, 21)]
    >>> spectrum_blocks(["pH", "A420", "A520", "A620"])
    []
    """
    names = list(map(_one_number, names))
    blocks, points = set(), 0
    for text, indices in _families(names):
        own = [names[index] for index in indices]
        plain = None if any(text) else numbered(own)
        if plain and len(own) >= _FEWEST and 2 * len(own) > len(names):
            return [_without_strays(indices, plain.positions)]
        is_axis = bool(plain or spectral(own))
        points += len(own) if is_axis and len(own) >= SPECTRUM else 0
        if len(own) >= (_FEWEST if is_axis else SPECTRUM):
            blocks.add(_widened(names, indices[0], indices[-1] + 1, text[0].rstrip(".")))
    return sorted(blocks, key=lambda block: block.start) if 2 * points > len(names) else []


def _widened(names: Sequence[str], start: int, stop: int, prefix: str) -> range:
    """Add the neighbours that R spells otherwise: -0.02 as X.0.02, and 0.0005 as X5e.04."""
    alike = re.compile(rf"{re.escape(prefix)}[\d.]+(?:e\.\d+)?").fullmatch
    while prefix and start and alike(names[start - 1]):
        start -= 1
    while prefix and stop < len(names) and alike(names[stop]):
        stop += 1
    return range(start, stop)


def _without_strays(indices: list[int], positions: NDArray[np.float64]) -> range:
    """Span an axis, but for a lone number at an end, such as a year, that stands apart from it."""
    starts = stretch_starts(positions) if len(indices) > SPECTRUM else []
    first = 1 in starts and indices[1] - indices[0] > 1
    last = len(indices) - 1 in starts and indices[-1] - indices[-2] > 1
    return range(indices[first], indices[-1 - last] + 1)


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
    before, after = usual[: len(steps)], usual[_NEIGHBOURS + 1 :]
    long = lengths > np.maximum(before, after)
    if len(steps) <= _NEIGHBOURS:  # The mirrored neighbours then include the step itself.
        long |= lengths > 10 * np.median(lengths)
    return [0, *(np.flatnonzero(turns | long) + 1).tolist()]


def stretches(starts: Sequence[int], count: int) -> list[slice]:
    """Give the columns of each stretch."""
    return [slice(*span) for span in pairwise([*starts, count])]


def position_names(positions: NDArray[np.float64]) -> list[str]:
    """Name variables by their positions, alike for every kind of file."""
    return [f"{position:.10g}" for position in positions.tolist()]
