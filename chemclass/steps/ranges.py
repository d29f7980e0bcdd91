"""Keeping parts of the axis."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from chemclass import axis
from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import Step, kept_names
from chemclass.storage import stored


@stored("range")
class Range(Step):
    """Keep the variables that lie in some parts of the axis.

    Parameters
    ----------
    limits : sequence of (low, high), default=the whole axis
        The parts, ends included, in the units of the column names. Columns without names count
        from 1.

    Examples
    --------
    >>> from chemclass.steps import Range
    >>> Range([(2, 3)]).fit_transform([[5, 6, 7, 8]]).tolist()
    [[6.0, 7.0]]
    """

    usage = "range:LOW:HIGH[:LOW:HIGH...]"
    gaps = "passes"

    def __init__(self, limits: Any = ((-np.inf, np.inf),)) -> None:
        self.limits = limits

    @classmethod
    def _from_numbers(cls, numbers: Sequence[float]) -> Self:
        return cls(list(zip(numbers[::2], numbers[1::2], strict=True)))

    def _check_settings(self) -> None:
        ends = np.ravel(self.limits)
        if ends.dtype.kind not in "iuf" or not len(ends) or len(ends) % 2 or np.isnan(ends).any():
            raise self._error(f"needs pairs of numbers: write it as {self.usage}.", InputError)

    def _locate(self, names: list[str] | None, count: int) -> None:
        found = axis.numbered(names) if names else axis.Axis(np.arange(1.0, count + 1), "", "")
        if found is None:
            raise self._error("needs variables that are named by numbers, such as wavelengths.")
        limits, at = np.sort(np.reshape(self.limits, (-1, 2))), found.positions
        within = (limits[:, :1] <= at) & (at <= limits[:, 1:])
        for low, high in limits[~within.any(axis=1)]:
            raise self._error(
                f"finds no variable from {low:g} to {high:g}. "
                f"Choose within the axis, which runs from {at.min():g} to {at.max():g}."
            )
        self.kept_ = np.flatnonzero(within.any(axis=0))

    def _apply(self, X: Floats) -> Floats:
        return X[:, self.kept_]

    def _output_names(self) -> list[str] | None:
        # Without numbers as names, the next step would not see the break between two parts.
        named = self.variables_ or np.size(self.limits) > 2
        return kept_names(self.variables_, self.kept_) if named else None
