"""Folds as row weights, and random stratified folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Ints


class Fold(NamedTuple):
    """The held-out rows, and how often each row trains; None means all the others, once."""

    test: Ints
    counts: Ints | None = None

    def train(self, n_rows: int) -> Ints:
        return np.repeat(np.arange(n_rows), fold_weights([self], n_rows)[0])


def fold_weights(folds: Sequence[Fold], n_rows: int) -> Ints:
    """Give the training weight of each row in each fold, as folds × rows."""
    kinds = {np.dtype(np.uint8), *(fold.counts.dtype for fold in folds if fold.counts is not None)}
    weights = np.ones((len(folds), n_rows), dtype=np.result_type(*kinds))
    for row, fold in zip(weights, folds, strict=True):
        if fold.counts is None:
            row[fold.test] = 0
        else:
            row[:] = fold.counts
    return weights


def folds_from_numbers(fold_of_row: Ints) -> list[Fold]:
    """Hold out in turn the rows that share a number."""
    order = np.argsort(fold_of_row.astype(np.min_scalar_type(fold_of_row.max())), kind="stable")
    ends = np.cumsum(np.bincount(fold_of_row)).tolist()
    return [Fold(order[a:b]) for a, b in zip([0, *ends], ends, strict=False) if b > a]


def class_table(units: Ints, codes: Ints) -> Ints:
    """Count the rows of each class in each unit, as units × classes."""
    n_classes = int(codes.max()) + 1
    cells = np.bincount(units * n_classes + codes, minlength=(int(units.max()) + 1) * n_classes)
    return cells.reshape(-1, n_classes)


def stratified_folds(
    codes: Ints, groups: Ints | None, n_folds: int, rng: np.random.Generator
) -> list[Fold]:
    """Spread the rows of each class, or whole groups of rows, evenly over folds at random.

    Every class starts at the first fold. The spare rows then meet in the same folds, which keeps
    the class shares as equal as they can be; unequal shares bias the AUC of uncentred models.
    """
    if groups is None:
        order = rng.permutation(len(codes))
        order = order[np.argsort(codes[order].astype(np.int16), kind="stable")]
        sizes = np.bincount(codes)
        fold_of_row = np.empty(len(codes), dtype=np.min_scalar_type(n_folds))
        fold_of_row[order] = (np.arange(len(codes)) - np.repeat(sizes.cumsum() - sizes, sizes)) % (
            n_folds
        )
        return folds_from_numbers(fold_of_row)

    table = class_table(groups, codes)
    shares = table / np.maximum(table.sum(axis=0), 1)
    order = rng.permutation(len(table))
    # One number for each make-up of a group. Make-ups follow in the order of their first group.
    keys = table[order] @ np.random.default_rng(0).integers(2**63, size=table.shape[1])
    _, firsts, kind_of = np.unique(keys, return_index=True, return_inverse=True)
    places = np.lexsort((firsts[kind_of], -table.sum(axis=1)[order]))
    order, kinds = order[places], kind_of[places]
    held = np.zeros((n_folds, table.shape[1]))
    fold_of_group = np.empty(len(table), dtype=np.intp)
    # Each group, the largest first, goes to the fold that holds least of its classes. Groups that
    # are made up alike are placed in one go.
    for run in np.split(order, np.flatnonzero(np.diff(kinds)) + 1):
        share = shares[run[0]]
        loads = (held @ share / (share @ share)).round(6)
        depth = min(len(run), len(run) // n_folds + int(np.ptp(loads)) + 2)
        turns = (loads + np.arange(depth)[:, None]).ravel().argsort(kind="stable")[: len(run)]
        fold_of_group[run] = turns % n_folds
        held += np.bincount(turns % n_folds, minlength=n_folds)[:, None] * share
    return folds_from_numbers(fold_of_group[groups])
