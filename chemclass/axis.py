"""The axis that the variables' names spell, such as wavelengths, and where it is broken."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

_NUMBERED = re.compile(r"\s*(\D*?)([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*", re.S)
_NEIGHBOURS = 8


class Axis(NamedTuple):
    """Each variable's position, and the text that all their names have before and after it."""

    positions: NDArray[np.float64]
    prefix: str
    unit: str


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
    turns = steps * np.median(steps) < 0
    if turns.mean() > 0.1:  # Numbers in no order are names, not an axis.
        return [0]
    lengths = np.abs(steps)
    padded = np.pad(lengths, _NEIGHBOURS, mode="reflect")
    windows = np.sort(sliding_window_view(padded, _NEIGHBOURS), axis=1)
    low, high = windows[:, 1], windows[:, -3]
    usual = 2.5 * high + 4 * (high - low)
    long = lengths > np.maximum(usual[: len(steps)], usual[_NEIGHBOURS + 1 :])
    return [0, *(np.flatnonzero(turns | long) + 1).tolist()]


def stretches(starts: Sequence[int], count: int) -> list[slice]:
    """Give the columns of each stretch."""
    return [slice(*span) for span in pairwise([*starts, count])]
