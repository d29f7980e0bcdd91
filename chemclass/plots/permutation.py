"""What shuffled labels give: histograms of a test, and the R²/Q² plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.docstrings import documented
from chemclass.plots.classes import dots
from chemclass.plots.style import (
    GUIDE,
    LIMIT,
    NEUTRAL,
    AxesArray,
    AxesLike,
    AxLike,
    panel_axes,
    single_axes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.validation.permutation import PermutationTest
    from chemclass.validation.r2_q2 import R2Q2

_BINS = 20


@documented()
def plot_permutation(
    test: "PermutationTest", axes: AxesLike = None, *, statistics: str | Sequence[str] | None = None
) -> AxesArray:
    """Draw each statistic's histogram over the permutations, with the observed value.

    Parameters
    ----------
    test : PermutationTest
        From `permutation_test`.
    {axes}
    statistics : str or list of str, default=None
        Which of `test.observed` to draw; by default all.

    Returns
    -------
    ndarray of matplotlib Axes

    Examples
    --------
    {wines}
    >>> test = cc.permutation_test(cc.PLSDA(2), X, y, n_permutations=99)
    >>> axes = cc.plots.plot_permutation(test, statistics="auc")
    """
    names = list(test.observed) if statistics is None else np.ravel(statistics).tolist()
    if not names or not set(names) <= set(test.observed):
        raise ValueError(f"statistics={statistics!r}: choose from {', '.join(test.observed)}.")
    panels, pvalues = panel_axes(axes, len(names), (3.2, 2.7)), test.pvalue
    for ax, name in zip(panels, names, strict=True):
        # Values that differ only by rounding would leave no room for the bins.
        null = test.null[name][np.isfinite(test.null[name])].round(10)
        if name == "nmc":
            # Bins of whole numbers, or some would span more counts than their neighbours.
            width = np.ptp(null) // _BINS + 1
            edges = np.arange(null.min() - 0.5, null.max() + width, width)
        elif len(set(null)) == 1:
            edges = null[0] + np.array([-0.01, 0.01])
        else:
            edges = np.histogram_bin_edges(null, _BINS)
        # The outline keeps bins in sight that are narrow beside the way to the observed value.
        ax.stairs(*np.histogram(null, edges), fill=True, fc="0.7", ec="0.45", linewidth=0.6)
        ax.axvline(test.observed[name], **LIMIT | {"linewidth": 1.5})
        ax.use_sticky_edges = False
        ax.margins(x=0.1)
        label = test.labels[name]
        ax.set(xlabel=label[0].upper() + label[1:], ylabel="Permutations", ylim=(0, None))
        ax.locator_params(axis="x", nbins=4)
        ax.locator_params(axis="y", nbins=5, integer=True)
        observed = f"{test.observed[name]:.{0 if name == 'nmc' else 3}f}"
        ax.set_title(f"observed {observed} (dashed), p = {pvalues[name]:.3g}", fontsize="small")
    return panels


@documented()
def plot_r2_q2(result: "R2Q2", ax: AxLike = None) -> "Axes":
    """Draw R²Y and Q² of permuted labels against their correlation with the true ones.

    The model itself stands at correlation 1. Each line runs through it, and fits the permutations
    by least squares.

    Parameters
    ----------
    result : R2Q2
        From `r2_q2`, with `n_permutations`.
    {ax}

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_r2_q2(cc.r2_q2(cc.PLSDA(2), X, y, n_permutations=50))
    """
    x = result.correlations
    if not len(x):
        raise ValueError("This result has no permutations: call r2_q2 with n_permutations=200.")
    ax = single_axes(ax, (5.4, 4.2))
    ax.axhline(0, **GUIDE)
    for name, label, color, marker in (("r2y", "R²Y", "0.6", "o"), ("q2", "Q²", NEUTRAL, "s")):
        observed, intercept = getattr(result, name)[-1], result.intercepts[name]
        style: dict[str, Any] = {"marker": marker, "color": color}
        ax.plot(x, getattr(result, f"permuted_{name}"), alpha=0.7, **style, **dots(len(x)))
        ax.plot([0, 1], [intercept, observed], color=color, linestyle="--", linewidth=0.9)
        label += f" {observed:.3f}, intercept {intercept:.3f}"
        ax.plot(1, observed, linestyle="", markersize=7, label=label, **style)
    ax.set(xlabel="Correlation of the permuted labels with the true ones", ylabel="R²Y and Q²")
    ax.legend(loc="lower right", fontsize="small", frameon=False)
    ax.set_title(f"{len(x)} permutations; the model is at 1", fontsize="medium")
    return ax
