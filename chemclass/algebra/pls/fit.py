"""One PLS model with all its vectors: a batch of one, completed."""

from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, RankError, one_hot, ratio_or_zero
from chemclass.algebra.pls.batch import Batch
from chemclass.algebra.pls.nipals import nipals
from chemclass.algebra.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Pls:
    """Components as columns. The scores T are orthogonal, and the responses are TQᵀ."""

    T: Floats
    P: Floats
    W: Floats
    U: Floats
    Q: Floats


def fit_pls(
    X: Floats,
    scaling: Scaling,
    codes: Ints,
    n_classes: int,
    n_components: int,
    at_most: bool = False,
) -> Pls:
    """Fit to X as `scaling` scales it. With `at_most`, the rank may cut the components short."""
    X, n = scaling.apply(X), len(X)
    squares = scaling.squares(n)[None]
    raw_squares = squares + n * (scaling.offset / scaling.divisor) ** 2
    ones = np.ones((1, n))
    batch = Batch(X, ones, ones, scaling.centred, squares, raw_squares)
    Y = one_hot(codes, n_classes)
    found = nipals(batch, Y[None], min(n_components, *X.shape), directions=True)
    rank, a = int(found.rank[0]), int(found.n_found[0])
    n_components = _within(n_components, rank, at_most)

    assert found.directions is not None
    a = min(a, n_components)
    unit_scores, unit_q = found.scores[0, :n_components], found.y_loadings[0, :n_components]
    unit_p, W = np.vsplit(np.vstack([unit_scores, found.directions[0, :n_components]]) @ X, 2)
    # The weights are orthogonal in theory; making them so removes what X's first components leak.
    orthogonal, triangle = np.linalg.qr(W[:a].T)
    W[:a] = (orthogonal * np.sign(triangle.diagonal())).T
    if a < n_components:
        # Y has nothing left to gain, so the other components describe what is left of X.
        left, values, right = np.linalg.svd(X - unit_scores.T @ unit_p, full_matrices=False)
        rank = a + int(np.count_nonzero(values**2 > 1e-22 * squares.sum()))
        n_components = _within(n_components, rank, at_most)
        unit_scores, unit_q, unit_p, W = (
            m[:n_components] for m in (unit_scores, unit_q, unit_p, W)
        )
        unit_scores[a:], W[a:] = left.T[: n_components - a], right[: n_components - a]
        unit_p[a:] = unit_scores[a:] @ X

    lengths = np.vecdot(unit_p, W)
    T, Q = unit_scores.T * lengths, unit_q.T / lengths
    # u = Yq / qᵀq, with Y deflated by the earlier components.
    U = (Y.T @ Q - T @ np.triu(Q.T @ Q, 1)) * ratio_or_zero(1.0, np.vecdot(Q.T, Q.T))
    return Pls(T, unit_p.T / lengths, W.T, U, Q)


def _within(n_components: int, rank: int, at_most: bool) -> int:
    if rank < (1 if at_most else n_components):
        raise RankError.for_components(n_components, rank)
    return min(n_components, rank)


def rotations(W: Floats, P: Floats) -> Floats:
    """Give R = W(PᵀW)⁻¹, which turns scaled rows into scores."""
    return np.asarray(np.linalg.solve(W.T @ P, W.T).T, dtype=float)


def vip(W: Floats, explained_y: Floats) -> Floats:
    """Give each variable's importance in projection; the squares average 1."""
    return np.sqrt(len(W) * W**2 @ ratio_or_zero(explained_y, explained_y.sum(keepdims=True)))


def selectivity_ratio(P: Floats, Q: Floats, score_squares: Floats, squares: Floats) -> Floats:
    """Give explained over residual variance of each variable, on each class's fitted response."""
    explained = ratio_or_zero((P * score_squares @ Q.T) ** 2, Q**2 @ score_squares)
    residual = np.maximum(squares[:, None] - explained, 1e-15 * explained)
    return ratio_or_zero(explained, residual)
