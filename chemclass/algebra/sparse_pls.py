"""Sparse PLS on class membership (Lê Cao et al., 2011), for a batch of models on one scaled X."""

from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, ratio_or_zero, with_defined_signs
from chemclass.algebra.pls import Pls

# The passes end when the squared change of the weights falls below this.
_STOP = 1e-18
# Below this one, the passes only creep towards their end.
_SETTLED = 1e-7
_MOST_PASSES = 500


class Sparse(NamedTuple):
    """Arrays of (label sets, candidates, components, …). A spent model has zeros from there on.

    The `scores` have length 1 over the training rows. `y_loadings` are for the 0/1 table.
    """

    weights: Floats
    scores: Floats
    y_loadings: Floats

    @property
    def fewest(self) -> int:
        """The components that every model found."""
        return int(self.weights.any(axis=-1).sum(axis=-1).min())


def sparse_components(X: Floats, member: Bools, keep: Ints) -> Sparse:
    """Fit each class table (label sets, classes, rows) with each `keep` (candidates, components).

    The tables cover the first rows of X, on which X is centred. Further rows are only projected.
    """
    n, shape = member.shape[-1], (len(member), *keep.shape)
    train, Y = X[:n], (member - member.mean(axis=-1, keepdims=True))[:, None]
    # Each class is scaled to one spread. Of two, the first only mirrors the second.
    left = _unit(Y[..., 1:, :] if member.shape[1] == 2 else Y)
    rounding = 1e-22 * np.einsum("ij,ij->j", train, train)
    weights, scores = np.empty((*shape, X.shape[1])), np.empty((*shape, len(X)))
    for a in range(shape[-1]):
        # Y is deflated, which spares deflating X.
        M = (left.reshape(-1, n) @ train).reshape(*left.shape[:-1], -1)
        M *= (np.einsum("...gj,...gj->...j", M, M) > rounding)[..., None, :]
        M = np.broadcast_to(M, (*shape[:2], *M.shape[2:])).reshape(-1, *M.shape[2:])
        w = _weights(M, np.tile(keep[:, a], len(member)))
        t, earlier = (w @ X.T).reshape(*shape[:2], 1, -1), scores[:, :, :a]
        # The second round takes out what rounding left of the earlier scores.
        for _ in range(2 if a else 0):
            t -= t[..., :n] @ earlier[..., :n].mT @ earlier
        t = ratio_or_zero(t, np.linalg.norm(t[..., :n], axis=-1, keepdims=True))
        weights[:, :, a], scores[:, :, a] = w.reshape(*shape[:2], -1), t[:, :, 0]
        left = left - (left @ t[..., :n].mT) * t[..., :n]
    return Sparse(weights, scores, scores[..., :n] @ Y.mT)


def _weights(M: Floats, keep: Ints) -> Floats:
    """Alternate between the weights of X and Y, from covariances (models, classes, variables)."""
    if M.shape[1] == 1:
        return _shrunk(M[:, 0], keep)
    w = _shrunk(np.vecmat(np.linalg.eigh(M @ M.mT)[1][..., -1], M), keep)
    found, moving, step = w.copy(), np.arange(len(M)), np.zeros_like(w)
    for turn in range(_MOST_PASSES):
        before, w = w, _shrunk((w[:, None] @ M.mT @ M)[:, 0], keep)
        last, step = step, w - before
        found[moving], change = w, np.vecdot(step, step)
        if turn % 4 == 3:
            # Near the end each step is a steady share of the last, so their sum is known (Aitken).
            share = ratio_or_zero(np.vecdot(step, last), np.vecdot(last, last))
            share *= (change < _SETTLED) & (share < 0.999)
            w += step * (share / (1 - share))[:, None]
        if not (goes_on := change > _STOP).all():
            moving, M, w, keep, step = (part[goes_on] for part in (moving, M, w, keep, step))
            if not len(moving):
                break
    return found


def _shrunk(z: Floats, keep: Ints) -> Floats:
    """Soft-threshold each row by the largest value that is not kept, and give it length 1."""
    rising, rows = np.abs(z), np.arange(len(z))
    rising.sort(axis=1)
    # Copies of a variable are kept or dropped together.
    dropped = (rising >= (1 - 1e-12) * rising[rows, -keep, None]).argmax(axis=1)
    cut = (rising[rows, dropped - 1] * (dropped > 0))[:, None]
    return _unit(z - z.clip(-cut, cut))


def _unit(vectors: Floats) -> Floats:
    return vectors * ratio_or_zero(1.0, np.sqrt(np.vecdot(vectors, vectors)))[..., None]


def completed(found: Sparse, X: Floats, member: Bools) -> Pls:
    """Give all vectors of the one model that was fitted, each largest weight positive."""
    W, unit, unit_q = (part[0, 0, : found.fewest].T for part in found)
    W = with_defined_signs(W)
    unit_p = X.T @ unit
    lengths = np.vecdot(unit_p.T, W.T)
    T, Q, Y = unit * lengths, unit_q / lengths, member.T - member.mean(axis=1)
    # u is the scaled Y, deflated by the earlier components, times its weights of length 1.
    spread = Y.std(axis=0, ddof=1)[:, None]
    V = _unit((Q / spread).T).T / spread
    return Pls(T, unit_p / lengths, W, Y @ V - T @ np.triu(Q.T @ V, 1), Q)
