"""Classification trees: grown by scikit-learn, pruned on their errors, kept as plain arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, ratio_or_zero
from chemclass.algebra.folds import Fold
from chemclass.algebra.priors import equal_class_weights
from chemclass.storage import stored

_ROUNDING = 1e-9


@stored("tree", "variable cut right counts balanced")
@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in depth-first order, with their training `counts` (nodes, classes).

    A row whose `variable` is below the `cut` goes to the next node, any other to `right`. A leaf
    has the variable −1. In a `balanced` tree, all classes weigh alike, whatever their sizes.
    """

    variable: Ints
    cut: Floats
    right: Ints
    counts: Floats
    balanced: bool = False

    @classmethod
    def grow(
        cls,
        X: Floats,
        codes: Ints,
        n_classes: int,
        min_split: int,
        seed: int,
        balanced: bool = False,
        ranks: Floats | None = None,
    ) -> Self:
        """Split by Gini's index, midway between neighbouring values; `ranks` are those of X."""
        from sklearn.tree import DecisionTreeClassifier

        ranks = _ranks(X) if ranks is None else ranks
        weights = equal_class_weights(codes)[codes] if balanced else None
        grower = DecisionTreeClassifier(min_samples_split=min_split, random_state=seed)
        grown = grower.fit(np.asfortranarray(ranks, np.float32), codes, weights).tree_
        size, variable = grown.node_count, np.maximum(grown.feature, -1)
        tree = cls(variable, grown.threshold + 0.25, grown.children_right, np.empty(0), balanced)
        counts, below, above = np.zeros((size, n_classes)), *np.full((2, size), -np.inf)
        for rows, nodes in tree.descend(ranks):
            np.add.at(counts, (nodes, codes[rows]), 1)
            values, left = X[rows, variable[nodes]], ranks[rows, variable[nodes]] < tree.cut[nodes]
            np.maximum.at(below, nodes[left], values[left])
            np.maximum.at(above, nodes[~left], -values[~left])
        cut, splits = np.full(size, np.nan), variable >= 0
        middle = (below[splits] - above[splits]) / 2
        least = np.nextafter(below[splits], np.inf)
        cut[splits] = np.maximum(middle, least)
        return replace(tree, cut=cut, counts=counts)

    @property
    def masses(self) -> Floats:
        """The weight of each class in each node. The root's sum to the number of rows."""
        if not self.balanced:
            return self.counts
        sizes = self.counts[0]
        # Dividing first makes the root's masses exactly equal.
        masses: Floats = ratio_or_zero(self.counts, sizes) * (sizes.sum() / len(sizes))
        return masses

    def descend(self, X: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Give, depth by depth, the rows that get so far and their nodes."""
        rows, nodes = np.arange(len(X)), np.zeros(len(X), np.intp)
        while len(rows):
            yield rows, nodes
            splits = self.variable[nodes] >= 0
            rows, nodes = rows[splits], nodes[splits]
            left = X[rows, self.variable[nodes]] < self.cut[nodes]
            nodes = np.where(left, nodes + 1, self.right[nodes])

    def shares(self, X: Floats) -> Floats:
        """Give the class shares of each row's leaf, as classes × rows."""
        leaves = np.empty(len(X), np.intp)
        for rows, nodes in self.descend(X):
            leaves[rows] = nodes
        shares: Floats = _shares(self.masses)[leaves].T
        return shares

    def _ends(self) -> Ints:
        """Give the node after each node's last descendant."""
        ends = np.arange(1, len(self.right) + 1)
        for node in np.flatnonzero(self.variable >= 0)[::-1]:
            ends[node] = ends[self.right[node]]
        return ends

    def collapse_prices(self) -> Floats:
        """Give the price of a leaf, as an error rate, from which on each node splits no more."""
        ends, splits = self._ends(), self.variable >= 0
        errors = self.masses.sum(axis=1) - self.masses.max(axis=1)
        gains, prices = np.zeros((2, len(errors)))
        nodes = np.flatnonzero(splits)
        left, right = errors[nodes + 1], errors[self.right[nodes]]
        gains[nodes] = errors[nodes] - left - right
        # Breiman's weakest link: the branch that saves the fewest errors for each of its splits.
        while len(nodes := np.flatnonzero(splits)):
            last = np.searchsorted(nodes, ends[nodes])
            saved = np.concatenate([[0], gains[nodes].cumsum()])
            links = (saved[last] - saved[:-1]) / (last - np.arange(len(nodes)))
            # Rounding errors must neither part equal links nor make a useless one worth keeping.
            links[links < _ROUNDING] = 0
            weakest = links.min()
            for node in nodes[links <= weakest + _ROUNDING]:
                branch = np.s_[node : ends[node]]
                prices[branch][splits[branch]] = weakest
                splits[branch] = False
        rates: Floats = prices / self.counts[0].sum()
        return rates

    def pruned(self, price: float) -> Self:
        """Give the smallest tree with the least error rate + price × leaves."""
        splits = self.collapse_prices() > price
        kept = np.zeros(len(splits), bool)
        kept[np.concatenate([[0], np.flatnonzero(splits) + 1, self.right[splits]])] = True
        return type(self)(
            np.where(splits, self.variable, -1)[kept],
            np.where(splits, self.cut, np.nan)[kept],
            np.where(splits, kept.cumsum()[self.right] - 1, -1)[kept],
            self.counts[kept],
            self.balanced,
        )

    def errors_by_price(self, X: Floats, codes: Ints, prices: Floats, weights: Floats) -> Floats:
        """Sum the `weights` (classes,) of the wrong rows, for the tree pruned at each price."""
        errors, winners = np.zeros(len(self.right)), self.masses.argmax(axis=1)
        for rows, nodes in self.descend(X):
            np.add.at(errors, nodes, (winners[nodes] != codes[rows]) * weights[codes[rows]])
        collapse = self.collapse_prices()
        nodes = np.argsort(-collapse)[: np.count_nonzero(collapse)]
        saved = np.cumsum([0, *(errors[nodes] - errors[nodes + 1] - errors[self.right[nodes]])])
        left: Floats = errors[0] - saved[np.searchsorted(-collapse[nodes], -prices)]
        return left


def _shares(masses: Floats) -> Floats:
    # Scaled to a largest of 1, equal masses give the same share in every tree.
    relative = masses / masses.max(axis=1, keepdims=True)
    shares: Floats = relative / relative.sum(axis=1, keepdims=True)
    return shares


def _ranks(X: Floats) -> Floats:
    """Number each column's distinct values from 0.

    scikit-learn works in single precision, and takes values within 1e-7 as equal. Ranks give the
    same splits in any unit.
    """
    order, ranks = np.argsort(X, axis=0), np.empty(X.shape)
    rising = np.take_along_axis(X, order, axis=0)
    np.put_along_axis(ranks, order, (np.diff(rising, axis=0, prepend=rising[:1]) > 0).cumsum(0), 0)
    return ranks


def validated_tree(
    X: Floats,
    codes: Ints,
    n_classes: int,
    min_split: int,
    seed: int,
    folds: Sequence[Fold],
    balanced: bool = False,
) -> Tree:
    """Grow a tree, and keep its smallest part within one standard error of the best on `folds`."""
    ranks, settings = _ranks(X), (n_classes, min_split, seed, balanced)
    weights = equal_class_weights(codes) if balanced else np.ones(n_classes)
    tree = Tree.grow(X, codes, *settings, ranks)
    steps = np.unique(tree.collapse_prices())
    # Each subtree is best over a range of prices, and is tried at that range's geometric middle.
    prices = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
    rates = np.zeros(len(prices))
    for fold in folds:
        train = fold.train(len(X))
        if not len(train):
            return tree.pruned(0.0)
        inner = Tree.grow(X[train], codes[train], *settings, ranks[train])
        rates += inner.errors_by_price(X[fold.test], codes[fold.test], prices, weights)
    rates /= len(X)
    best = min(rates.min(), 1.0)
    # Unequal weights count for fewer rows (Kish).
    error = np.sqrt(best * (1 - best) * np.square(weights[codes]).sum()) / len(X)
    return tree.pruned(prices[rates <= best + error + _ROUNDING][-1])
