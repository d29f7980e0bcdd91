"""What the steps that take zeros but no negative values share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Floats
from chemclass.errors import Argument, UnsuitableError
from chemclass.steps.base import Step


class NonNegativeStep(Step):
    """A step that refuses negative values, and lets missing ones pass."""

    gaps = "passes"

    def _checked_least(self, X: Floats) -> float:
        """Give the least value, unless it is negative."""
        least = float(np.fmin.reduce(X, axis=None))
        if least < 0:
            raise UnsuitableError(
                f"Negative values in data, down to {least:g} in variable "
                f"{np.nanargmin(X) % X.shape[1] + 1}, do not allow ",
                Argument("row_treatment", self._short_name),
                ". Drop this step, or put it before the step that makes them negative.",
            )
        return least

    def _usable(self, table: NDArray[Any], names: list[str] | None) -> Floats:
        values = super()._usable(table, names)
        self._checked_least(values)
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
