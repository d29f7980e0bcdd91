"""Random labellings that are as likely as the true one, if X says nothing about the class."""

import numpy as np
from scipy.special import gammaln

from chemclass.algebra.arrays import Ints
from chemclass.algebra.folds import class_table


class Shuffler:
    """Moves labels between whole samples, or among the rows of a sample that spans classes.

    Labels stay within their block, which is a fold, so that every labelling is as well stratified
    as the true one. Blocks of as many samples also swap all their labels; that is what lets
    anything move when each fold holds a single sample.
    """

    def __init__(self, codes: Ints, units: Ints, blocks: Ints | None = None) -> None:
        self.codes, self.units = codes, units
        self.table = class_table(units, codes)
        unit_blocks = np.zeros(len(self.table), dtype=np.intp)
        if blocks is not None:
            unit_blocks[units] = blocks
        self.is_pure = np.count_nonzero(self.table, axis=1) == 1
        self.pure_blocks = unit_blocks[self.is_pure]
        self.pure_codes = self.table[self.is_pure].argmax(axis=1)
        # Blocks of the same kind may swap: one that holds a mixed sample is of a kind of its own.
        self.kinds = np.bincount(self.pure_blocks, minlength=unit_blocks.max() + 1)
        mixed_blocks = unit_blocks[~self.is_pure]
        self.kinds[mixed_blocks] = -1 - mixed_blocks

    def log_count(self) -> float:
        """Give the logarithm of the number of labellings within the blocks."""
        tables = [self.table[~self.is_pure]]
        if self.is_pure.any():
            tables.append(class_table(self.pure_blocks, self.pure_codes))
        return float(sum(gammaln(t.sum(axis=1) + 1).sum() - gammaln(t + 1).sum() for t in tables))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Give `count` labellings, as count × rows."""

        def random_order(keys: Ints) -> Ints:
            order: Ints = np.argsort(keys + rng.random((count, keys.shape[-1])), axis=1)
            return order

        block_places = random_order(self.kinds).argsort(axis=1)
        targets = np.lexsort((self.pure_blocks, self.kinds[self.pure_blocks]))
        unit_codes = np.zeros((count, len(self.table)), dtype=np.int16)
        sources = random_order(block_places[:, self.pure_blocks])
        unit_codes[:, np.flatnonzero(self.is_pure)[targets]] = self.pure_codes[sources]
        labellings = unit_codes[:, self.units]

        mixed = np.flatnonzero(~self.is_pure[self.units])
        mixed = mixed[np.argsort(self.units[mixed])]
        labellings[:, mixed] = self.codes[mixed][random_order(self.units[mixed])]
        return labellings
