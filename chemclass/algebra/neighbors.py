"""The nearest rows, with equal distances in row order, and their votes.

A fast search that rounds only shortlists pairs. These are then measured directly, and sorted.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chemclass.algebra.arrays import Floats, Ints, pieces
from chemclass.algebra.distances import Metric

# Floats of a distance table held at a time, and the fewest queries that keep BLAS busy.
_BLOCK, _LEAST_QUERIES = 500_000, 64
# Far above the relative rounding error of the fast searches.
_SLACK = 1e-7
# A k-d tree pays for itself with few variables and many rows.
_TREE_VARIABLES, _TREE_ROWS = 7, 500


class Neighbors(NamedTuple):
    """Row numbers and distances, each as queries × neighbours, the nearest first."""

    rows: Ints
    distances: Floats

    def without(self, own: Ints) -> "Neighbors":
        """Drop each query's own row, or its last neighbour if copies crowded that row out."""
        dropped = self.rows == own[:, None]
        dropped[:, -1] |= ~dropped.any(axis=1)
        kept, shape = ~dropped, (len(own), -1)
        return Neighbors(self.rows[kept].reshape(shape), self.distances[kept].reshape(shape))


def nearest(queries: Floats, rows: Floats, metric: Metric, k: int) -> Neighbors:
    """Find each query's k nearest rows, in memory that grows with queries + rows."""
    found = Neighbors(np.empty((len(queries), k), np.intp), np.empty((len(queries), k)))
    for query, row, distance in _shortlists(queries, rows, metric, k):
        # The pairs come in row order, which a stable sort keeps among equals.
        order = np.lexsort((distance, query))
        starts = np.flatnonzero(np.diff(query, prepend=-1))
        best = order[starts[:, None] + np.arange(k)]
        found.rows[query[starts]], found.distances[query[starts]] = row[best], distance[best]
    return found


def _shortlists(
    queries: Floats, rows: Floats, metric: Metric, k: int
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Give runs of pairs (query, row, distance), which hold all that may be among the k nearest."""

    def measured(query: Ints, row: Ints) -> tuple[Ints, Ints, Floats]:
        distance = np.empty(len(query))
        for part in pieces(len(query), rows.shape[1], _BLOCK // 10):
            distance[part] = metric.lengths(queries[query[part]] - rows[row[part]])
        return query, row, distance

    pending: Ints = np.arange(len(queries))
    if not metric.is_binary:
        targets, points = metric.coordinates(queries), metric.coordinates(rows)
        target_squares, point_squares = np.vecdot(targets, targets), np.vecdot(points, points)
        few_variables = points.shape[1] <= _TREE_VARIABLES
        if few_variables and min(len(queries), len(rows) // k) >= _TREE_ROWS:
            query, row, pending = _tree_pairs(targets, points, k, 1 + metric.is_euclidean)
            yield measured(query, row)

    for part in pieces(len(pending), len(rows), max(_BLOCK, _LEAST_QUERIES * len(rows))):
        block = pending[part]
        if metric.is_euclidean:
            # |q − r|² − |q|², on BLAS.
            table = -2 * targets[block] @ points.T
            table += point_squares
            bound = _kth_or_more(table, k)
            bound += _SLACK * (np.abs(bound) + target_squares[block])
        else:
            table = metric.table(queries[block], rows)
            bound = _kth_or_more(table, k)
        query, row = np.divmod(np.flatnonzero(table <= bound[:, None]), len(rows))
        if metric.is_euclidean:
            yield measured(block[query], row)
        else:
            yield block[query], row, table[query, row]


def _kth_or_more(table: Floats, k: int) -> Floats:
    """Bound each row's k-th least value by that among the minima of groups of columns."""
    n_groups = max(256, 16 * k)
    if depth := table.shape[1] // n_groups:
        table = table[:, : depth * n_groups].reshape(len(table), depth, n_groups).min(axis=1)
    return np.partition(table, k - 1, axis=1)[:, k - 1]


def _tree_pairs(targets: Floats, points: Floats, k: int, norm: int) -> tuple[Ints, Ints, Ints]:
    """Give the shortlisted queries and rows, and the queries with too many ties for the tree."""
    distances, rows = map(np.asarray, KDTree(points).query(targets, k + 4, p=norm))
    bound = distances[:, k - 1] * (1 + _SLACK) + _SLACK * np.abs(targets).sum(axis=1)
    clear = distances[:, -1] > bound
    query = np.repeat(np.flatnonzero(clear), rows.shape[1])
    return query, np.sort(rows[clear], axis=1).ravel(), np.flatnonzero(~clear)


class Votes(NamedTuple):
    """Each class's number of neighbours and their summed distance, as classes × queries."""

    counts: Floats
    sums: Floats
    farthest: Floats


def count_votes(found: Neighbors, codes: Ints, n_classes: int, ks: Sequence[int]) -> list[Votes]:
    """Give the votes of the first k neighbours, for each k."""
    queries = np.arange(len(found.rows))
    counts, sums = np.zeros((2, n_classes, len(queries)))
    votes = {}
    for k, (row, distance) in enumerate(zip(found.rows.T, found.distances.T, strict=True), 1):
        cells = codes[row], queries
        counts[cells] += 1
        sums[cells] += distance
        if k in ks:
            votes[k] = Votes(counts.copy(), sums.copy(), distance)
    return [votes[k] for k in ks]
