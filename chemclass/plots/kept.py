"""How often the folds kept each variable, and which ones the final model keeps."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.entries import described
from chemclass.plots.ranking import TOP, Ranking, name_values
from chemclass.plots.style import NEUTRAL, AxLike, class_color, label_text
from chemclass.plots.variable_axis import Floats, VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.validation.kept import KeptVariables


@described
def plot_kept(kept: "KeptVariables", ax: AxLike = None, X: ArrayLike | None = None) -> "Axes":
    """Draw how often each variable was selected: along a spectrum's axis, or else ranked.

    Parameters
    ----------
    kept : KeptVariables
        The `kept` of an evaluation or an analysis.
    {ax}
    X : array-like of shape (n_samples, n_variables), default=None
        Spectra, whose mean is drawn as a guide.

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_kept(cc.cross_validate(cc.PLSDA(row_treatment="vip"), X, y).kept)
    """
    from matplotlib.patches import Patch
    from matplotlib.ticker import PercentFormatter

    count, frequency = len(kept.variables), kept.frequency
    final = np.zeros(count, dtype=bool) if kept.final is None else kept.final
    colors = [NEUTRAL if kept.final is None else "0.7", class_color(0)]
    legend: list[Any] = []
    if kept.final is not None:
        legend = [Patch(color=colors[1], label="in the final model")]
        legend += [Patch(color=colors[0], label="not in it")] * bool(frequency[~final].any())

    axis: VariableAxis | Ranking = VariableAxis.of(kept.variables, count)
    if isinstance(axis, VariableAxis) and kept._on_axis and not axis.bars:
        panel: Axes = axis.panels(ax, 1)[0]
        for side, color in zip((~final, final), colors, strict=True):
            # The edge keeps a single variable among thousands in sight.
            x, heights = axis.trace(frequency * side)
            shown = np.convolve(heights > 0, [1, 1, 1], "same") > 0
            panel.fill_between(x, heights, where=shown.tolist(), step="mid", color=color, lw=0.4)
        # These marks show the final model's variables even where no fold kept them.
        panel.plot(axis.positions[final], np.full(final.sum(), -0.05), "|", color=colors[1], ms=6)
        if X is not None:
            mean = axis.trace(_mean_spectrum(X, count))
            legend += panel.plot(*mean, color="black", linewidth=0.8, label="mean spectrum")
        axis.label(panel)
        panel.set_ylim(-0.1 * final.any(), 1.03)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        order = np.lexsort((~final, -frequency))
        top = min(2 * TOP, int(np.count_nonzero((frequency > 0) | final)))
        axis = Ranking([label_text(kept.variables[j], 40, 1) for j in order], top)
        panel, bars = axis.panels(ax, 1)[0], np.take(colors, final[order[:top]])
        axis.draw(panel, frequency[order], bars.tolist())
        left_out = np.count_nonzero(frequency[order[top:]])
        panel.set(
            xlim=(0, 1), ylabel=f"Without {left_out} that were kept less often" * bool(left_out)
        )
        panel.xaxis.set_major_formatter(PercentFormatter(1))
    name_values(panel, axis, f"Kept in this share of {len(kept.by_fold)} folds")
    if legend:
        place: Any = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.2}
        panel.legend(handles=legend, ncols=3, frameon=False, fontsize="small", **place)
    return panel


def _mean_spectrum(X: ArrayLike, count: int) -> Floats:
    """Give the mean of the values that are there, stretched from 0 to 1."""
    table = np.atleast_2d(np.asarray(X, dtype=float))
    if table.shape[1] != count:
        raise ValueError(f"X has {table.shape[1]} variables, not the {count} that were validated.")
    mean = np.ma.masked_invalid(table).mean(axis=0)
    stretched: Floats = ((mean - mean.min()) / (np.ma.ptp(mean) or 1)).filled(np.nan)
    return stretched
