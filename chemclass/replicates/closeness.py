"""Whether pairs of rows are closer than other rows of the same class, judged on a sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Floats, Ints

# So many rivals for each pair, and so many variables, settle the question.
_RIVALS = 12
MOST_VARIABLES = 32
# With fewer variables than this, the rows are no spectra, and have no scatter to take out.
_LEAST_SPECTRUM = 20
# Multiples of this fall evenly between 0 and 1, and in step with no period of the rows.
_GOLDEN = (5**0.5 - 1) / 2


def scattered(count: int) -> Floats:
    """Give fractions that serve as random ones, and are the same at every call."""
    fractions: Floats = np.arange(1.0, count + 1) * _GOLDEN % 1
    return fractions


def compare(
    table: NDArray[Any], codes: Ints, groups: Ints, rows: Ints, mates: Ints
) -> Iterator[tuple[Floats, Floats]]:
    """Set each row's distance to its mate against that to rivals: others of the mate's class.

    Give, for each pair, the share of rivals that are as close, and the distance over the rivals'
    median. Spectra are judged twice: as they are, and without their offset and scale.
    """
    sizes, by_class = np.bincount(codes), np.argsort(codes.astype(np.int16), kind="stable")
    own = codes[mates, None]
    places = scattered(len(rows) * _RIVALS).reshape(len(rows), _RIVALS) * sizes[own]
    rivals = by_class[(sizes.cumsum() - sizes)[own] + places.astype(np.intp)]
    counted = (groups[rivals] != groups[rows, None]) & (groups[rivals] != groups[mates, None])
    usable = counted.any(axis=1)
    if not usable.any():
        return
    counted, n_rivals = counted[usable], counted[usable].sum(axis=1)
    needed, at = np.unique(np.column_stack([rows, mates, rivals])[usable], return_inverse=True)
    step = -(-table.shape[1] // MOST_VARIABLES)
    sampled = table[:, ::step]
    values = np.asarray(sampled[needed], dtype=float)
    for by_row in (False, True)[: 1 + (table.shape[1] >= _LEAST_SPECTRUM)]:
        scaled = _standardised(_standardised(values.T).T if by_row else values)
        differences = scaled[at[:, 1:]] - scaled[at[:, :1]]
        squares = np.vecdot(differences, differences)
        near, far = squares[:, 0], np.sort(np.where(counted, squares[:, 1:], np.inf))
        typical = far[np.arange(len(far)), n_rivals // 2]
        yield (far <= near[:, None]).sum(axis=1) / n_rivals, np.sqrt(near / (typical + 1e-300))


@np.errstate(all="ignore")
def _standardised(values: Floats) -> Floats:
    """Autoscale the columns; a gap becomes the column's mean."""
    known = np.isfinite(values)
    mean = values.sum(axis=0, where=known) / known.sum(axis=0)
    centred = np.where(known, values - mean, 0.0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred, centred) + 1e-300)
    return centred
