"""Rows that look like replicates of the rows beside them, where no names say so."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints
from chemclass.errors import Argument, Message
from chemclass.replicates.closeness import MOST_VARIABLES, compare
from chemclass.replicates.grouping import as_numbers

# So many runs of so many rows stand for a larger table.
_RUNS, _RUN = 12, 12
_LEAST_PAIRS = 8


def neighbour_check(X: Any, codes: Ints, units: Ints) -> Callable[[], tuple[str, ...]]:
    """Keep a little of X, and give the function that looks at it, for when notes are wanted."""
    table, rows = as_numbers(X), np.arange(min(len(codes), _RUNS * _RUN))
    rows += rows // _RUN * ((len(codes) - len(rows)) // (_RUNS - 1))
    step = max(table.shape[1] // MOST_VARIABLES, 1)
    return partial(_notes, table[rows, ::step], codes[rows], units[rows])


def _notes(table: NDArray[Any], codes: Ints, units: Ints) -> tuple[str, ...]:
    rows = np.flatnonzero((codes[1:] == codes[:-1]) & (units[1:] != units[:-1]))
    # Of duplicates, every other pair of neighbours belongs together.
    if len(rows) < _LEAST_PAIRS or not any(
        ((closer == 0) & (ratios < 0.5)).mean() > 0.35
        for closer, ratios in compare(table, codes, units, rows, rows + 1)
    ):
        return ()
    return (
        Message(
            "Neighbouring rows are near-copies of each other. If they are replicates, this result "
            "is too good: give each row's sample with ",
            Argument("groups"),
            ", so that they share a fold.",
        ),
    )
