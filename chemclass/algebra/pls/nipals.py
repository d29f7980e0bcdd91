"""NIPALS PLS2 on class membership, for a batch of models, with the toolbox's early stop.

X is never deflated. The recursion carries E, the residual of Y, and Z = XXᵀE with the scores so
far projected off. A pass with u = Ec then gives t ∝ Zc and the next c ∝ Sc, where S = EᵀZ, so all
passes happen in a space as small as the number of classes.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, ratio_or_zero
from chemclass.algebra.pls.batch import Batch

_STOP = 1e-8
_MOST_PASSES = 2000
# Z keeps the rounding errors of its last computation, so it is renewed after a 1e4-fold fall.
_STALE = 1e-8
_Y_FITTED = 1e-24
_PASS_NUMBERS = np.arange(float(_MOST_PASSES))
_OWN_AND_OTHER = np.array([[0, 1], [1, 0]])
#: Each model's c, and the sum of squares of its scores Zc.
_Pass = tuple[Floats, Floats]


@dataclass(eq=False)
class Components:
    """What the recursion found. A model that ran out of covariance has zeros from there on.

    Attributes
    ----------
    scores : (models, components, rows)
        Of length 1 under the weights.
    y_loadings : (models, components, classes)
    residual_squares : (models, components, 2, classes)
        What is left of each class's column of Y, over its members and over the others.
    class_sizes : (models, classes)
    n_found, rank : (models,)
        The rank is exact where it ended the recursion, and otherwise an upper bound.
    directions : (models, components, rows), or None
        The vectors u from which the weights follow as Xᵀu.
    """

    scores: Floats
    y_loadings: Floats
    residual_squares: Floats
    class_sizes: Floats
    n_found: Ints
    rank: Ints
    directions: Floats | None


def nipals(batch: Batch, member: Bools, n_components: int, directions: bool = False) -> Components:
    """Extract components for the class tables `member` (models or 1, classes, rows)."""
    state = _Recursion(batch, member, n_components)
    n_models, n_classes = state.sizes.shape
    y_loadings = np.empty((n_models, n_components, state.width))
    squares = np.empty((n_models, n_components, 2, n_classes))
    u = np.empty((n_models, n_components, member.shape[2])) if directions else None

    state.renew()
    for a in range(n_components):
        c = state.direction()
        if u is not None:
            u[:, a] = np.vecmat(c, state.residual)
        y_loadings[:, a] = state.deflate(c, last=a + 1 == n_components)
        squares[:, a] = state.residual_squares

    scores, y_loadings = state.scores[:, 1:-1], y_loadings @ state.basis.T
    return Components(scores, y_loadings, squares, state.sizes, state.n_found, state.rank(), u)


@cache
def class_basis(n_classes: int, centred: bool) -> Floats:
    """Give orthonormal columns that span Y's rows; centred, these sum to 0 and lose a dimension."""
    if not centred:
        return np.eye(n_classes)
    contrasts = np.eye(n_classes)[:, 1:] - 1 / n_classes
    return np.linalg.qr(contrasts)[0]


class _Recursion:
    """The state between components. `residual` holds E times the row weights."""

    def __init__(self, batch: Batch, member: Bools, n_components: int) -> None:
        self.batch = batch
        self.weights = batch.weights[:, None]
        self.basis = class_basis(member.shape[1], batch.centred)
        self.width = self.basis.shape[1]
        dummy = member * batch.intercept[:, None]
        self.sizes = np.vecdot(dummy, self.weights * batch.intercept[:, None])
        total = self.sizes.sum(axis=1, keepdims=True)
        # The starting column is chosen on the toolbox's Y, which is not centred.
        self.uncentred_excess = self.sizes**2 / total * batch.centred
        # With two centred classes, one's members are the other's others, and one column is all.
        sides = member[:, :, None] if self.width == 1 else np.stack([member, ~member], axis=1)
        self.sides = sides * ratio_or_zero(0.5 if self.width == 1 else 1.0, self.weights)[:, None]
        self.sole_start = self._start(self.uncentred_excess) if self.width == 1 else None

        self.residual = (self.basis.T @ dummy) * self.weights
        self.fitted_below = _Y_FITTED * total[:, 0]
        n_models, _, n_rows = self.residual.shape
        # The constant comes first, and the row after the latest score serves as a workspace.
        self.scores = np.empty((n_models, n_components + 2, n_rows))
        self.scores[:, 0] = batch.intercept / np.sqrt(total) * batch.centred
        self.n_scores = 1
        self.n_found = np.zeros(n_models, dtype=np.intp)
        self.alive = np.ones(n_models, dtype=bool)
        self.unexplained = np.tile(batch.squares, (n_models // len(batch.squares), 1))
        # A covariance this small, for a unit of Y, is rounding in the recursion or in the data.
        self.noise = 1e-22 * batch.squares + 1e-30 * batch.raw_squares

    def renew(self) -> None:
        """Compute Z afresh, and freeze the models that have nothing left to fit."""
        scores = self.scores[:, : self.n_scores]
        self.residual -= _combine(self.residual @ scores.mT, scores) * self.weights
        self._measure_residual()
        covariance = self.batch.to_columns(self.residual)
        strength = np.einsum("mkc,mkc->mc", covariance, covariance)
        self.alive &= (strength > self.noise * self.left[:, None]).any(axis=1)
        self.alive &= self.left > self.fitted_below
        self.Z = self._off_scores(self.batch.to_rows(covariance))
        self.Z *= self.alive[:, None, None]
        self._measure_z()
        self.stale_below = _STALE * self.z_squares

    def direction(self) -> Floats:
        """Give the c of the pass at which each model stops, scaled for scores of length 1."""
        if np.count_nonzero(self.z_squares < self.stale_below):
            self.renew()
        if self.sole_start is not None:
            c = self.sole_start
            squares = 0.5 * self.z_squares
        else:
            start = self._start(self.class_squares + self.uncentred_excess)
            S = self.residual @ self.Z.mT
            passes = _passes(S, self.M, start, max(24, min(96, 2400 // start.size)))
            c, squares = self._stop_at_first_pass(*passes)
        return ratio_or_zero(c, np.sqrt(np.abs(squares))[:, None])

    def deflate(self, c: Floats, last: bool) -> Floats:
        """Take out the component with scores Zc, and give its Y loadings."""
        taken = self.scores[:, self.n_scores : self.n_scores + 2]
        # What is left of earlier scores in t would be magnified by X's largest singular value.
        t = self._off_scores(_combine(c[:, None], self.Z), out=taken[:, :1])
        self.n_scores += 1
        self.n_found += self.alive
        weighted = t * self.weights
        q: Floats = self.residual @ t.mT
        self.residual -= q * weighted
        self._measure_residual()
        p = self.batch.to_columns(weighted)
        self.unexplained -= np.square(p[:, 0])
        # Near the least-squares fit, each update magnifies the part of Z's error that lies
        # outside X's columns, and the scores would start to fit Y with it.
        gains = np.vecdot(q[..., 0], q[..., 0])
        if np.count_nonzero((gains < _STALE * self.left) & self.alive):
            self.renew()
        elif not last:
            self._off_scores(self.batch.to_rows(p), out=taken[:, 1:])
            self.Z -= np.concatenate([self.M @ c[..., None], q], axis=2) @ taken
            self._measure_z()
        return q[..., 0]

    def rank(self) -> Ints:
        batch = self.batch
        bound: Ints = np.minimum(
            np.count_nonzero(batch.weights, axis=1) - batch.centred,
            np.count_nonzero(batch.squares, axis=1),
        )
        spent = (self.unexplained <= 1e-10 * batch.squares + 1e4 * self.noise).all(axis=1)
        if not spent.any():
            return np.broadcast_to(bound, spent.shape)
        # That subtraction cannot tell a faint remainder from none; the covariance can.
        if (spent & self.alive).any():
            self.renew()
        return np.where(spent & ~self.alive, np.minimum(self.n_found, bound), bound)

    def _start(self, squares: Floats) -> Floats:
        """Give the c of the first of Y's largest columns."""
        largest = squares >= (1 - 1e-10) * np.maximum.reduce(squares, axis=1, keepdims=True)
        start: Floats = self.basis.take(largest.argmax(axis=1), axis=0)
        return start

    def _measure_z(self) -> None:
        self.M = (self.Z * self.weights) @ self.Z.mT
        self.z_squares = self.M[:, 0, 0] if self.width == 1 else np.einsum("mkk->m", self.M)

    def _measure_residual(self) -> None:
        """Sum each class's squared residuals, over its members and over the others."""
        if self.width == 1:
            sides, squares = self.sides[:, :, 0], np.square(self.residual)
            by_class = np.vecdot(sides, squares)
            self.residual_squares: Floats = by_class.take(_OWN_AND_OTHER, axis=1)
            self.left = 2 * (by_class[:, 0] + by_class[:, 1])
            return
        squares = self.basis @ self.residual
        squares *= squares
        self.residual_squares = np.vecdot(self.sides, squares[:, None])
        self.class_squares = self.residual_squares[:, 0] + self.residual_squares[:, 1]
        self.left = np.add.reduce(self.class_squares, axis=1)

    def _off_scores(self, vectors: Floats, out: Floats | None = None) -> Floats:
        scores = self.scores[:, : self.n_scores]
        along = _combine((vectors * self.weights) @ scores.mT, scores)
        return np.subtract(vectors, along, out=vectors if out is None else out)

    def _stop_at_first_pass(self, first: _Pass, later: _Pass) -> _Pass:
        """Keep the first pass where it reproduces the deflated X's largest column."""
        unexplained = self.unexplained[:, : self.batch.n_variables]
        largest = np.maximum.reduce(unexplained, axis=1)
        if not np.count_nonzero(np.abs(first[1] - largest) < 3 * _STOP**0.5 * largest):
            return later
        pick = np.arange(self.unexplained.shape[1]) == unexplained.argmax(axis=1)[:, None, None]
        column = self._off_scores(self.batch.to_rows(pick.astype(float)))
        moved = first[0][:, None] @ self.Z - column
        stops = np.vecdot(moved * self.weights, moved)[:, 0] <= _STOP * largest
        return np.where(stops[:, None], first[0], later[0]), np.where(stops, first[1], later[1])


def _combine(coefficients: Floats, vectors: Floats) -> Floats:
    # NumPy does not hand a product over a single term to BLAS, and is slow at it.
    return coefficients * vectors if vectors.shape[1] == 1 else coefficients @ vectors


def _passes(S: Floats, M: Floats, start: Floats, n_passes: int) -> tuple[_Pass, _Pass]:
    """Give the first pass and the stopping one, each scaled for weights of length 1.

    In the eigenvectors of S a pass only multiplies by the eigenvalues, so many are made at once.
    """
    values, vectors = np.linalg.eigh(S)
    # The floor keeps a frozen model, whose S is 0, from dividing by it.
    values = np.maximum(values, 1e-200)[..., None]
    c = np.log(values / values[:, -1:]) * _PASS_NUMBERS[:n_passes]
    np.exp(np.maximum(c, -200.0, out=c), out=c)
    # The nudge lets a starting column that has no covariance at all find the leading direction.
    c *= vectors.mT @ start[..., None] + 1e-30
    c /= np.sqrt(values.mT @ np.square(c))
    c = vectors @ c
    Mc = M @ c
    squares = np.einsum("mkp,mkp->mp", c, Mc)
    moved = np.einsum("mkp,mkp->mp", c[..., 1:] - c[..., :-1], Mc[..., 1:] - Mc[..., :-1])
    stops = moved <= _STOP * squares[:, :-1]
    models, stop = np.arange(len(c)), stops.argmax(axis=1)
    found = stops[models, stop]
    stop = np.where(found, stop + 1, n_passes - 1)
    last = c[models, :, stop], squares[models, stop]
    if n_passes < _MOST_PASSES and np.count_nonzero(found) < len(c):
        more, slow = min(8 * n_passes, _MOST_PASSES), ~found
        last[0][slow], last[1][slow] = _passes(S[slow], M[slow], start[slow], more)[1]
    return (c[..., 0], squares[:, 0]), last
