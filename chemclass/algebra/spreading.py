"""Picking points that spread over the data, each as far as can be from those picked before."""

from collections.abc import Sequence

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, pieces

# Floats of a table of distances held at a time.
_BUDGET = 25_000_000


def squared_distances(queries: Floats, rows: Floats) -> Floats:
    """Give the table (queries, rows). Both must be centred alike, or rounding swamps it."""
    table: Floats = (-2 * queries) @ rows.T
    table += np.vecdot(queries, queries)[:, None]
    table += np.vecdot(rows, rows)
    return np.maximum(table, 0, out=table)


def spread_sets(points: Floats, sizes: Sequence[int]) -> list[list[int]]:
    """Grow sets of these sizes in turn: one set is Kennard and Stone's, two are Snee's duplex.

    Each starts with the farthest pair that is still free, the later point first.
    """
    points = points - points.mean(axis=0)
    free, starts = np.ones(len(points), dtype=bool), []
    for size in sizes:
        starts.append(_farthest_pair(points, free)[:size])
        free[starts[-1]] = False
    return grown_sets(points, starts, sizes)


def grown_sets(
    points: Floats, starts: Sequence[Sequence[int]], sizes: Sequence[int]
) -> list[list[int]]:
    """Add to each set in turn the free point that is farthest from its nearest member."""
    n, sets = len(points), [list(start) for start in starts]
    table = squared_distances(points, points) if n * n <= _BUDGET else None
    squares, nearest = np.vecdot(points, points), np.full((len(sets), n), np.inf)

    def take(number: int, point: int) -> None:
        far = (
            squares + squares[point] - points @ (2 * points[point])
            if table is None
            else table[point]
        )
        np.minimum(nearest[number], far, out=nearest[number])
        nearest[:, point] = -np.inf

    for number, start in enumerate(starts):
        for point in start:
            take(number, point)
    for _ in range(max(sizes)):
        for number, (members, size) in enumerate(zip(sets, sizes, strict=True)):
            if len(members) < size:
                members.append(int(nearest[number].argmax()))
                take(number, members[-1])
    return sets


def _farthest_pair(points: Floats, free: Bools) -> list[int]:
    places: Ints = np.flatnonzero(free)
    rows, widest, pair = points[places], 0.0, places[:2]
    for part in pieces(len(rows), len(rows), _BUDGET // 10):
        table = squared_distances(rows[part], rows[part.start :])
        np.fill_diagonal(table, 0)
        i, j = divmod(int(table.argmax()), table.shape[1])
        if table[i, j] > widest:
            widest, pair = table[i, j], places[[part.start + i, part.start + j]]
    return sorted(pair.tolist(), reverse=True)
