"""Classification trees."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, first_largest
from chemclass.algebra.folds import stratified_folds
from chemclass.algebra.priors import PRIORS
from chemclass.algebra.trees import Tree, validated_tree
from chemclass.docstrings import documented
from chemclass.measures.checks import check_option
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.model import Drawing
from chemclass.models.predictions import Decision
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike

_PRUNING_FOLDS = 10


@stored("cart", "tree")
@documented()
class CART(ProbabilisticClassifier):
    """Classification tree (CART), split by Gini's index and pruned by cross-validation.

    A class's response is its share of the sample's leaf, weighted by `priors`. The first of the
    largest is assigned.

    Parameters
    ----------
    min_samples_split : int, default=10
        A node with fewer samples is not split.
    pruning : {"1se", "none"}, default="1se"
        "1se" keeps the smallest tree whose 10-fold error rate is within one standard error of the
        best. "none" keeps the whole tree.
    scaling : {"none", "auto", "cent", "pareto", "scal", "rang"}, default="none"
        As for `PLSDA`. It changes only the units of the cuts.
    {row_treatment}
    random_state : int or None, default=0
        The seed of the pruning folds, and of the choice among equally good splits.
    priors : {"equal", "proportional"}, default="equal"
        "equal" gives every class the same weight in splitting, pruning and assigning.
        "proportional" gives every sample the same, which favours the large classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    tree_ : object
        Holds each node's `variable`, `cut` and class `counts`. See `rules` and `plot_tree`.

    References
    ----------
    Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (Wadsworth, 1984).

    Examples
    --------
    >>> from chemclass import CART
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
    slow_to_tune = True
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
        *,
        priors: str = "equal",
    ) -> None:
        self.min_samples_split = min_samples_split
        self.pruning = pruning
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.random_state = random_state
        self.priors = priors

    def _check_settings(self) -> None:
        super()._check_settings()
        inputs.whole_number("min_samples_split", self.min_samples_split, least=2)
        check_option("pruning", self.pruning, ("1se", "none"))
        check_option("priors", self.priors, PRIORS)

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        scaled, rng = self._learn_scaling(X), inputs.generator(self.random_state)
        growth = len(self.classes_), self.min_samples_split, int(rng.integers(2**31))
        balanced = self.priors == "equal"
        if self.pruning == "none":
            self.tree_ = Tree.grow(scaled, codes, *growth, balanced)
        else:
            folds = stratified_folds(codes, groups, _PRUNING_FOLDS, rng)
            self.tree_ = validated_tree(scaled, codes, *growth, folds, balanced)

    def _decide(self, X: Floats) -> Decision:
        shares = self.tree_.shares(self.scaling_.apply(X))
        return Decision(shares, first_largest(shares), np.zeros(len(shares)))

    def _importances(self) -> Floats:
        """Give the fall in Gini's impurity at each variable's splits."""
        tree, sizes = self.tree_, self.tree_.masses.sum(axis=1)
        purity, nodes = (
            np.square(tree.masses).sum(axis=1) / sizes,
            np.flatnonzero(tree.variable >= 0),
        )
        gains = purity[nodes + 1] + purity[tree.right[nodes]] - purity[nodes]
        totals = np.bincount(tree.variable[nodes], gains, len(self.scaling_.mean))
        return np.asarray(totals / sizes[0], dtype=float)

    def rules(self) -> str:
        """Give the tree as text.

        Returns
        -------
        str
            A line for each branch, indented by its depth, with the cut in the units of the treated
            and scaled X. Each leaf names its class, and how many of its training samples have it.
        """
        self._require_fitted()
        tree, lines, pending = self.tree_, [], [(0, -1, "")]
        names, winners = self.kept_variables_, tree.masses.argmax(axis=1)
        while pending:
            node, depth, condition = pending.pop()
            lines.append("  " * depth + condition)
            column, counts = tree.variable[node], tree.counts[node]
            if column < 0:
                leaf = f"class {self.classes_[winners[node]]}"
                right = f"{counts[winners[node]]:.0f} of {counts.sum():.0f}"
                lines.append(f"{'  ' * (depth + 1)}{leaf} ({right})")
                continue
            name = names[column] if names else f"variable {column + 1}"
            for child, sign in ((tree.right[node], ">="), (node + 1, "<")):
                pending.append((child, depth + 1, f"{name} {sign} {tree.cut[node]:.6g}"))
        return "\n".join(lines[1:])

    @documented()
    def plot_tree(self, ax: "AxLike" = None, *, max_depth: int = 4) -> "Axes":
        """Draw the tree. Samples that meet a split's condition go to the left.

        Parameters
        ----------
        {ax}
        max_depth : int, default=4
            The number of levels of splits to draw.

        Returns
        -------
        matplotlib Axes
            The panel with the tree.
        """
        from chemclass.plots import plot_tree

        return plot_tree(self, ax, max_depth=max_depth)

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield "The tree. Samples that meet a split's condition go to the left.", self.plot_tree
