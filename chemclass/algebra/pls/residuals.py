"""Cross-validated residuals of X, which are what new samples' residuals look like."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, RankError
from chemclass.algebra.folds import stratified_folds
from chemclass.algebra.pls.fit import Pls, rotations
from chemclass.algebra.scaling import Scaling


def held_out_q(
    X: Floats,
    codes: Ints,
    groups: Ints | None,
    kind: str,
    fit: Callable[[Floats, Scaling, Ints, int], Pls],
) -> Floats:
    """Give Q of the held-out rows of ten folds, skipping a fold that cannot be fitted."""
    found = [np.empty(0)]
    for fold in stratified_folds(codes, groups, 10, np.random.default_rng(0)):
        train = fold.train(len(X))
        present, fold_codes = np.unique(codes[train], return_inverse=True)
        if len(present) < 2:
            continue
        scaling = Scaling.learn(X[train], kind)
        with suppress(RankError):
            pls = fit(X[train], scaling, fold_codes, len(present))
            residuals = scaling.apply(X[fold.test])
            residuals -= residuals @ rotations(pls.W, pls.P) @ pls.P.T
            found.append(np.vecdot(residuals, residuals))
    return np.concatenate(found)
