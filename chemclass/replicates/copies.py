"""Rows that are exact copies of each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints
from chemclass.inputs import row_hashes

# Above this chance that a new sample equals an old one, equal rows are no sign of copying.
_COINCIDENCE = 0.1
_GLANCED_COLUMNS = 4


def copy_codes(table: NDArray[Any]) -> Ints | None:
    """Give equal rows the same number, or None if all rows differ."""
    # One column, or a few, tell nearly all measurements apart, so X is rarely read whole.
    column = np.sort(table[:, table.shape[1] // 2])
    if (column[1:] > column[:-1]).all():
        return None
    glance = _hashes(table[:, :: -(-table.shape[1] // _GLANCED_COLUMNS)])
    ordered = np.sort(glance)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return None
    rows = np.flatnonzero(np.isin(glance, repeated))
    _, first, inverse = np.unique(_hashes(table[rows]), return_index=True, return_inverse=True)
    if len(first) == len(rows):
        return None
    codes = np.arange(len(table))
    codes[rows] = rows[first][inverse]
    return codes


def _hashes(table: NDArray[Any]) -> NDArray[np.uint64]:
    # Equal numbers must have equal bits: adding 0 turns -0 into 0, and NaN has many patterns.
    values = np.add(table, 0.0, dtype=float, order="C")
    values[np.isnan(values)] = np.nan
    return row_hashes(values)


def equal_by_chance(table: NDArray[Any], codes: Ints) -> bool:
    """Tell whether the variables take so few values that different samples must often agree.

    Keeping those together would test the model only on combinations that it has never seen.
    """
    distinct = np.flatnonzero(codes == np.arange(len(codes)))
    chance = float(len(distinct))
    for column in table.T:
        shares = np.unique(column[distinct], return_counts=True)[1] / len(distinct)
        chance *= float(shares @ shares)
        if chance < _COINCIDENCE:
            return False
    return True
