"""The error rate and the not-assigned ratio against the number of components."""

import math
from numbers import Integral
from typing import TYPE_CHECKING

from chemclass.plots.entries import described
from chemclass.plots.style import LIMIT, NEUTRAL, AxLike, label_text, single_axes, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.validation.selection import Selection

_MOST_TICKS = 20


@described
def plot_selection(selection: "Selection", ax: AxLike = None) -> "Axes":
    """Draw each candidate's error rates and share of unassigned samples, and mark the chosen one.

    Parameters
    ----------
    selection : Selection
        From `select_components`, `select_parameter` or `search.selection_`.
    {ax}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_selection(cc.select_components(cc.PLSDA(), X, y))
    """
    values = selection.values
    names = [label_text(f"{v:g}" if isinstance(v, float) else v, 24, 1) for v in values]
    counts = all(isinstance(value, Integral) for value in values) and list(values) == sorted(values)
    # Other candidates, such as powers of ten or names, are spaced evenly.
    positions = values if counts else range(len(values))
    stride = math.ceil(len(values) / _MOST_TICKS)
    upright = counts or len(values) / stride * (text_width(names) + 0.1) < 4.6
    ax = single_axes(ax, (5.6, 4.2 + (0 if upright else text_width(names))))
    curves = (
        ("error rate, unassigned counted as errors", selection.error_rate, "o-", "black"),
        ("error rate of assigned samples", selection.er, "s--", NEUTRAL),
        ("not assigned", selection.not_ass, "^:", "0.55"),
    )
    for label, rates, style, color in curves:
        ax.plot(positions, rates, style, color=color, label=label, ms=4, lw=1.1, clip_on=False)
    chosen = selection.chosen
    ax.axvline(positions[chosen], **LIMIT, label=f"chosen: {names[chosen]}")
    if counts:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    else:
        ax.set_xticks(positions[::stride], names[::stride], rotation=0 if upright else 90)
    components = counts and selection.parameter.endswith("n_components")
    xlabel = "Components" if components else label_text(selection.parameter, 50)
    # The legend gets a strip of its own above the curves.
    top = 1.4 * max(selection.error_rate.max(), selection.not_ass.max(), *selection.er, 0.01)
    ax.set(xlabel=xlabel, ylabel="Rate", ylim=(0, top))
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(top, 1.001)])
    ax.legend(loc="upper right", fontsize="small", framealpha=1)
    ax.set_title(label_text(selection.method, 56), fontsize="medium")
    return ax
