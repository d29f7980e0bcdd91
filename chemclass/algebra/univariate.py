"""Each variable by itself: how well it parts the classes."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betainc
from scipy.stats import false_discovery_control

from chemclass.algebra.arrays import Floats, Ints


def group_means(X: Floats, codes: Ints) -> Floats:
    """Give the mean of the rows with each code, as codes × variables; every code must occur."""
    sums = csr_array((np.ones(len(X)), (codes, np.arange(len(X))))) @ X
    means: Floats = np.asarray(sums) / np.bincount(codes)[:, None]
    return means


def wilks_lambda(X: Floats, codes: Ints) -> Floats:
    """Give each variable's sum of squares within the classes over its total; NaN if constant."""
    # Measuring from the first row leaves a constant column at exactly 0.
    X = X - X[0]
    within, total = X - group_means(X, codes)[codes], X - X.mean(axis=0)
    squares, total = (np.einsum("ij,ij->j", part, part) for part in (within, total))
    lambdas: Floats = np.minimum(squares / np.where(total > 0, total, np.nan), 1.0)
    return lambdas


def _within_blocks(X: Floats, codes: Ints, blocks: Ints) -> tuple[Floats, int, int]:
    """Give lambda once each block's mean is removed, and its degrees of freedom."""
    blocks, classes = np.unique(blocks, return_inverse=True)[1], np.eye(codes.max() + 1)[codes]
    X, classes = (table - group_means(table, blocks)[blocks] for table in (X, classes))
    slopes, _, rank, _ = np.linalg.lstsq(classes, X, rcond=1e-9)
    left, total = (np.einsum("ij,ij->j", part, part) for part in (X - classes @ slopes, X))
    lambdas = np.minimum(left / np.where(total > 0, total, np.nan), 1.0)
    return lambdas, int(rank), int(len(X) - blocks.max() - 1 - rank)


class Univariate(NamedTuple):
    """Wilks' lambda, the p of a one-way analysis of variance, and its false discovery rate."""

    wilks_lambda: Floats
    p: Floats
    fdr: Floats

    @classmethod
    def of(cls, X: Floats, codes: Ints, groups: Ints | None = None) -> Self:
        """Test each variable. Replicates are no independent evidence, so p takes their mean."""
        lambdas = tested = wilks_lambda(X, codes)
        n_classes = int(codes.max()) + 1
        effects, spare = n_classes - 1, len(codes) - n_classes
        if groups is not None:
            cells, cell_of_row = np.unique(groups * n_classes + codes, return_inverse=True)
            (blocks, codes), means = np.divmod(cells, n_classes), group_means(X - X[0], cell_of_row)
            if np.median(np.bincount(blocks)[blocks]) > 1:
                tested, effects, spare = _within_blocks(means, codes, blocks)
            else:
                tested, spare = wilks_lambda(means, codes), len(codes) - n_classes
        # Without an effect, lambda has a beta distribution; this is the p of the F test.
        p = betainc(spare / 2 or np.nan, effects / 2, tested)
        fdr, known = p.copy(), ~np.isnan(p)
        if known.any():
            fdr[known] = false_discovery_control(p[known])
        return cls(lambdas, p, fdr)
