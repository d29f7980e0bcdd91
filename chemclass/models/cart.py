"""Classification trees."""

import numpy as np

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, first_largest
from chemclass.algebra.folds import deal
from chemclass.algebra.trees import Tree, validated_tree
from chemclass.measures.checks import check_option
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.predictions import Decision
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

_PRUNING_FOLDS = 10


@stored("cart", "tree")
class CART(ProbabilisticClassifier):
    """Classification tree (CART), split by Gini's index and pruned by cross-validation.

    Responses are the class shares in a sample's leaf, and the first largest wins.

    Parameters
    ----------
    min_samples_split : int
        Smaller nodes are not split.
    pruning : {"1se", "none"}
        "1se" keeps the smallest tree within one standard error of the best 10-fold error rate.
    scaling, row_treatment
        As for `PLSDA`. Scaling changes only the units of the cuts.
    random_state : int or None
        Deals the folds, and chooses among equally good splits.

    Attributes
    ----------
    tree_
        Each node's `variable`, `cut` and class `counts`; `rules()` gives them as text.

    References
    ----------
    Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (Wadsworth, 1984).

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> print(CART().fit(X[:100, [2]], y[:100]).rules())
    variable 1 < 2.45
      class 0 (50 of 50)
    variable 1 >= 2.45
      class 1 (50 of 50)
    """

    tuned_parameter = "min_samples_split"
    tuned_values = (40, 20, 10, 5, 2)
    fast_folds = True
    description = "a classification tree (CART)"
    references = (
        "Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).",
    )
    response_name = "share of leaf"

    def __init__(
        self,
        min_samples_split: int = 10,
        pruning: str = "1se",
        scaling: str = "none",
        row_treatment: RowTreatment = "none",
        random_state: int | None = 0,
    ) -> None:
        self.min_samples_split = min_samples_split
        self.pruning = pruning
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        inputs.whole_number("min_samples_split", self.min_samples_split, least=2)
        check_option("pruning", self.pruning, ("1se", "none"))

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        scaled, rng = self._learn_scaling(X), inputs.generator(self.random_state)
        growth = len(self.classes_), self.min_samples_split, int(rng.integers(2**31))
        if self.pruning == "none":
            self.tree_ = Tree.grow(scaled, codes, *growth)
        else:
            folds = deal(codes, groups, _PRUNING_FOLDS, rng)
            self.tree_ = validated_tree(scaled, codes, *growth, folds)

    def _decide(self, X: Floats) -> Decision:
        shares = self.tree_.shares(self.scaling_.apply(X))
        return Decision(shares, first_largest(shares), np.zeros(len(shares)))

    def _importances(self) -> Floats:
        """Give the fall in Gini's impurity at each variable's splits."""
        tree, sizes = self.tree_, self.tree_.counts.sum(axis=1)
        purity, nodes = (
            np.square(tree.counts).sum(axis=1) / sizes,
            np.flatnonzero(tree.variable >= 0),
        )
        gains = purity[nodes + 1] + purity[tree.right[nodes]] - purity[nodes]
        totals = np.bincount(tree.variable[nodes], gains, len(self.scaling_.mean))
        return np.asarray(totals / sizes[0], dtype=float)

    def rules(self) -> str:
        """Give the tree as indented text, with cuts in the units of the preprocessed X."""
        self.require_fitted()
        tree, lines, pending = self.tree_, [], [(0, -1, "")]
        names = self.kept_variables_
        while pending:
            node, depth, condition = pending.pop()
            lines.append("  " * depth + condition)
            column, counts = tree.variable[node], tree.counts[node]
            if column < 0:
                leaf = f"class {self.classes_[counts.argmax()]}"
                lines.append(
                    f"{'  ' * (depth + 1)}{leaf} ({counts.max():.0f} of {counts.sum():.0f})"
                )
                continue
            name = names[column] if names else f"variable {column + 1}"
            for child, sign in ((tree.right[node], ">="), (node + 1, "<")):
                pending.append((child, depth + 1, f"{name} {sign} {tree.cut[node]:.6g}"))
        return "\n".join(lines[1:])
