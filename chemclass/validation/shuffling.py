"""Random label sets that are as likely as the true one, if X says nothing about the class."""

import numpy as np
from scipy.special import gammaln

from chemclass.algebra.arrays import Ints
from chemclass.algebra.folds import class_table


class Shuffler:
    """Moves labels between whole samples, or among the rows of a sample that spans classes.

    Given each row's fold, every label set is exactly as well stratified as the true one: labels
    move only between samples of the same fold that have as many rows, and folds that are made up
    alike swap all their labels.
    """

    def __init__(self, codes: Ints, units: Ints, folds: Ints | None = None) -> None:
        self.codes, self.units = codes, units
        self.table = class_table(units, codes)
        self.is_pure = np.count_nonzero(self.table, axis=1) == 1
        self.pure_codes = self.table[self.is_pure].argmax(axis=1)
        unit_folds, sizes = np.zeros((2, len(self.table)), dtype=np.intp)
        if folds is not None:
            unit_folds[units] = folds
            sizes = np.unique(self.table.sum(axis=1), return_inverse=True)[1]
        self.folds, self.sizes = unit_folds[self.is_pure], sizes[self.is_pure]
        self.n_sizes = int(sizes.max()) + 1
        self.kinds = np.unique(class_table(unit_folds, sizes), axis=0, return_inverse=True)[1]
        # A fold with a mixed sample is like no other.
        self.kinds[unit_folds[~self.is_pure]] = -1 - unit_folds[~self.is_pure]

    def log_count(self) -> float:
        """Give the logarithm of the number of label sets, not counting swaps of folds."""
        tables = [self.table[~self.is_pure]]
        if self.is_pure.any():
            tables.append(class_table(self.folds * self.n_sizes + self.sizes, self.pure_codes))
        return float(sum(gammaln(t.sum(axis=1) + 1).sum() - gammaln(t + 1).sum() for t in tables))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Give `count` label sets, as count × rows."""

        def random_order(keys: Ints) -> Ints:
            order: Ints = np.argsort(keys + rng.random((count, keys.shape[-1])), axis=1)
            return order

        fold_places = random_order(self.kinds).argsort(axis=1)
        sources = random_order(fold_places[:, self.folds] * self.n_sizes + self.sizes)
        targets = np.lexsort((self.sizes, self.folds, self.kinds[self.folds]))
        unit_codes = np.zeros((count, len(self.table)), dtype=np.int16)
        unit_codes[:, np.flatnonzero(self.is_pure)[targets]] = self.pure_codes[sources]
        label_sets = unit_codes[:, self.units]

        mixed = np.flatnonzero(~self.is_pure[self.units])
        mixed = mixed[np.argsort(self.units[mixed])]
        label_sets[:, mixed] = self.codes[mixed][random_order(self.units[mixed])]
        return label_sets
