"""Compared models, one above the other."""

from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.docstrings import documented
from chemclass.plots.style import GUIDE, AxLike, class_color, label_text, single_axes, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.validation.comparison import Comparison


@documented()
def plot_comparison(comparison: "Comparison", ax: AxLike = None) -> "Axes":
    """Draw each model's NER with its 95% interval, and below them that of the whole choice.

    Parameters
    ----------
    comparison : Comparison
        From `compare_models`. Its `to_frame()` and `choice_score` hold the numbers.
    {ax}

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> models = {"PLS-DA": cc.PLSDA(), "kNN": cc.KNN()}
    >>> ax = cc.compare_models(models, *load_wine(return_X_y=True)).plot()
    """
    table, whole = comparison.to_frame().reset_index(), comparison.choice_score
    names = [*(label_text(name, 44, 1) for name in table["model"]), "The whole choice"]
    ax = single_axes(ax, (4.6 + text_width(names), 1.5 + 0.27 * len(names)))
    bottom = len(table) + 0.5

    def draw(places: Any, score: Any, label: str, **style: Any) -> None:
        margins = [score.ner - score.low, score.high - score.ner]
        ax.errorbar(score.ner, places, xerr=np.reshape(margins, (2, -1)), label=label, **style)

    for alike, label, style in (
        (True, "cannot be told from the best", {"color": class_color(0)}),
        (False, "worse than the best", {"color": "0.45", "markerfacecolor": "white"}),
    ):
        if len(rows := table[table["like_best"] == alike]):
            draw(rows.index, rows, label, fmt="o", **style)
    draw(bottom, whole, "judged on outer folds", fmt="D", color=class_color(1))
    ax.axhline(bottom - 0.75, **GUIDE)
    ax.set_yticks([*table.index, bottom], names)
    ax.set(xlabel="NER, with unassigned samples as errors", ylim=(bottom + 0.75, -0.75))
    ax.set_xticks([tick for tick in ax.get_xticks() if ax.get_xlim()[0] <= tick <= 1.0001])
    ax.grid(axis="x", color="0.9")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize="x-small")
    return ax
