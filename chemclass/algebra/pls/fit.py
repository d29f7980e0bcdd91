"""One PLS model with all its vectors: a batch of one, completed."""

from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot, ratio_or_zero
from chemclass.algebra.pls.batch import Batch
from chemclass.algebra.pls.nipals import Components, nipals
from chemclass.algebra.pls.tall import is_tall, tall_components, tall_scores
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
    Y, depth = one_hot(codes, n_classes), min(n_components, *X.shape)
    batch, found, unit_scores = _tall(X, scaling, codes, depth) or _plain(X, scaling, Y, depth)
    n_components = _within(n_components, int(found.rank[0]), at_most)
    a = min(int(found.n_found[0]), n_components)

    assert found.directions is not None
    vectors = np.concatenate([found.scores * batch.weights, found.directions], axis=1)
    unit_p, W = batch.to_columns(vectors).reshape(2, depth, -1)
    # The weights are orthogonal in theory; making them so removes what X's first components leak.
    orthogonal, triangle = np.linalg.qr(W[:a].T)
    W[:a] = (orthogonal * np.sign(triangle.diagonal())).T
    if a < n_components:
        # Y has nothing left to gain, so the other components describe what is left of X.
        scaled = scaling.apply(X)
        left, values, right = np.linalg.svd(scaled - unit_scores.T @ unit_p, full_matrices=False)
        rank = a + int(np.count_nonzero(values**2 > 1e-22 * batch.squares.sum()))
        n_components = _within(n_components, rank, at_most)
        unit_scores[a:], W[a:] = left.T[: depth - a], right[: depth - a]
        unit_p[a:] = unit_scores[a:] @ scaled

    lengths = np.vecdot(unit_p, W)[:n_components, None]
    T, Q = unit_scores[:n_components] * lengths, found.y_loadings[0, :n_components] / lengths
    # u = Yq / qᵀq, with Y deflated by the earlier components.
    inverse = ratio_or_zero(1.0, np.vecdot(Q, Q))[:, None]
    U = (Q * inverse).take(codes, axis=1)
    U -= (np.tril(Q @ Q.T, -1) * inverse) @ T
    return Pls(T.T, (unit_p[:n_components] / lengths).T, W[:n_components].T, U.T, Q.T)


def _plain(X: Floats, scaling: Scaling, Y: Bools, depth: int) -> tuple[Batch, Components, Floats]:
    """Run the recursion on X itself, and give the scores of length 1 as well."""
    squares, ones = scaling.squares(len(X))[None], np.ones((1, len(X)))
    raw_squares = squares + len(X) * (scaling.offset / scaling.divisor) ** 2
    # Scaling the few vectors that meet X spares a division of all of it.
    shifted, factor = X - scaling.offset, 1 / scaling.divisor[None]
    batch = Batch(shifted, ones, ones, scaling.centred, squares, raw_squares, factor=factor)
    found = nipals(batch, Y[None], depth, directions=True)
    return batch, found, found.scores[0]


def _tall(
    X: Floats, scaling: Scaling, codes: Ints, depth: int
) -> tuple[Batch, Components, Floats] | None:
    """Do the same through cross-products, if that is quicker, safe, and finds every component."""
    if not (is_tall(X) and len(X) >= 2000 and X.shape[1] <= 15 * depth):
        return None
    weights, n_classes = np.ones((1, len(X)), dtype=np.uint8), int(codes.max()) + 1
    tall = tall_components(X, scaling.mean, weights, codes, n_classes, scaling.kind, depth)
    if tall is None or tall.found.n_found[0] < depth:
        return None
    return tall.batch, tall.found, tall_scores(tall.coefficients[0], X, scaling.mean, None)


def _within(n_components: int, rank: int, at_most: bool) -> int:
    if rank < (1 if at_most else n_components):
        raise RankError.for_components(n_components, rank)
    return min(n_components, rank)


def rotations(W: Floats, P: Floats) -> Floats:
    """Give R = W(PᵀW)⁻¹, which turns scaled rows into scores."""
    return np.asarray(W @ np.linalg.inv(P.T @ W), dtype=float)


def vip(W: Floats, explained_y: Floats) -> Floats:
    """Give each variable's importance in projection; the squares average 1."""
    importance: Floats = np.sqrt(
        len(W) * W**2 @ ratio_or_zero(explained_y, explained_y.sum(keepdims=True))
    )
    return importance


def selectivity_ratio(P: Floats, Q: Floats, score_squares: Floats, squares: Floats) -> Floats:
    """Give explained over residual variance of each variable, on each class's fitted response."""
    explained = ratio_or_zero((P * score_squares @ Q.T) ** 2, Q**2 @ score_squares)
    residual = np.maximum(squares[:, None] - explained, 1e-15 * explained)
    return ratio_or_zero(explained, residual)
