"""How often the folds kept each variable, and which ones the final model keeps."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.style import NEUTRAL, AxLike, class_color, single_axes
from chemclass.plots.variable_axis import MAX_BARS, VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.validation.kept import KeptVariables

_MOST_RANKED = 40


def plot_kept(kept: "KeptVariables", ax: AxLike = None, X: ArrayLike | None = None) -> "Axes":
    """Draw the figure of `KeptVariables.plot`."""
    from matplotlib.ticker import PercentFormatter

    count, frequency, title = len(kept.variables), kept.frequency, ""
    final = np.zeros(count, dtype=bool) if kept.final is None else kept.final
    axis, shown = VariableAxis.of(kept.variables, count), np.arange(count)
    if not kept._on_axis or (axis.bars and count <= MAX_BARS):
        ever = np.count_nonzero((frequency > 0) | final)
        shown = np.lexsort((~final, -frequency))[: min(ever, _MOST_RANKED)]
        axis = VariableAxis(np.arange(1.0, len(shown) + 1), "", _names(kept, shown))
        title = f", for the {len(shown)} most often kept" * int(ever > len(shown))
    panel = single_axes(ax, (axis.width, 3.4 + axis.depth))
    chosen, frequency = final[shown], frequency[shown]
    others = "all variables" if kept.final is None else "not in the final model"
    for side, color, label in ((~chosen, "0.7", others), (chosen, class_color(0), "final model")):
        if side.any():
            _bars(panel, axis, frequency, side, NEUTRAL if kept.final is None else color, label)
    if chosen.any():
        below = np.full(chosen.sum(), -0.04)
        panel.plot(axis.positions[chosen], below, "|", color=class_color(0), markersize=6)
    if X is not None and not axis.bars:
        mean = _mean_spectrum(X, count)
        panel.plot(*axis.trace(mean), color="black", linewidth=0.8, label="mean spectrum")
    axis.label(panel)
    panel.set(ylabel="Share of folds", ylim=(-0.08 * chosen.any(), 1.2))
    panel.set_yticks(np.linspace(0, 1, 6))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.set_title(f"Variables kept in {len(kept.by_fold)} folds{title}", fontsize="medium")
    if len(panel.get_legend_handles_labels()[1]) > 1 or chosen.any():
        panel.legend(loc="upper center", ncols=3, frameon=False, fontsize="small")
    return panel


def _names(kept: "KeptVariables", shown: Any) -> tuple[str, ...]:
    return tuple(VariableAxis.of([kept.variables[j]], 1).bars[0] for j in shown)


def _bars(ax: "Axes", axis: VariableAxis, values: Any, side: Any, color: str, label: str) -> None:
    if axis.bars:
        ax.bar(axis.positions[side], values[side], color=color, label=label)
    else:
        # The edge keeps a single variable among thousands in sight.
        x, heights = axis.trace(values * side)
        ax.fill_between(x, heights, step="mid", color=color, linewidth=0.4, label=label)


def _mean_spectrum(X: ArrayLike, count: int) -> Any:
    """Give the mean of the values that are there, stretched from 0 to 1."""
    table = np.atleast_2d(np.asarray(X, dtype=float))
    if table.shape[1] != count:
        raise ValueError(f"X has {table.shape[1]} variables, not the {count} that were validated.")
    mean = np.ma.masked_invalid(table).mean(axis=0)
    return ((mean - mean.min()) / (np.ma.ptp(mean) or 1)).filled(np.nan)
