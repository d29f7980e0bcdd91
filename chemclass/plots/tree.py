"""A classification tree, drawn from its root down."""

from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.entries import described
from chemclass.plots.style import NEUTRAL, AxLike, class_color, label_text, single_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.cart import CART


@described
def plot_tree(model: "CART", ax: AxLike = None, *, max_depth: int = 4) -> "Axes":
    """Draw the splits and the leaves; samples that meet a split's condition go to the left.

    Parameters
    ----------
    model : fitted CART
        Its cuts are in the units of the preprocessed variables.
    {ax}
    max_depth : int, default=4
        The levels of splits to show.

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_tree(cc.CART().fit(X, y))
    """
    from matplotlib.colors import to_rgb
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model)
    tree, names = model.tree_, model.kept_variables_
    places: dict[int, tuple[float, int]] = {}
    ends: list[int] = []

    def place(node: int, depth: int) -> float:
        if tree.variable[node] < 0 or depth >= max_depth:
            ends.append(node)
            across = float(len(ends))
        else:
            across = (place(node + 1, depth + 1) + place(int(tree.right[node]), depth + 1)) / 2
        places[node] = across, depth
        return across

    place(0, 0)
    deepest = max(depth for _, depth in places.values())
    ax = single_axes(ax, (max(3.5, 1.15 * len(ends)), 1.2 + 0.85 * deepest))
    for node, point in places.items():
        counts, column = tree.counts[node], tree.variable[node]
        if node in ends:
            winner = int(tree.masses[node].argmax())
            color, label = class_color(winner), model.classes_[winner]
            text = label_text(label if isinstance(label, str) else f"class {label}", 13, 2)
            text += f"\n{counts[winner]:.0f} of {counts.sum():.0f}" + "\n(splits further)" * int(
                column >= 0
            )
            face = 0.8 + 0.2 * np.array(to_rgb(color))
        else:
            name = names[column] if names else f"variable {column + 1}"
            text, color, face = (
                f"{label_text(name, 18, 2)}\n< {tree.cut[node]:.4g}",
                NEUTRAL,
                np.ones(3),
            )
            for child in (node + 1, int(tree.right[node])):
                ax.plot(*zip(point, places[child], strict=True), color="0.6", linewidth=0.9)
        box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": color}
        ax.text(*point, text, ha="center", va="center", fontsize="x-small", bbox=box)
    ax.set(xlim=(0.4, len(ends) + 0.6), ylim=(deepest + 0.45, -0.45))
    ax.set_title("Samples that meet a condition go left", fontsize="medium")
    ax.set_axis_off()
    return ax
