"""Histograms of a permutation test."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.style import LIMIT, AxesArray, AxesLike, panel_axes

if TYPE_CHECKING:
    from chemclass.validation.permutation import PermutationTest

_BINS = 20


def plot_permutation(
    test: "PermutationTest", axes: AxesLike = None, *, statistics: str | Sequence[str] | None = None
) -> AxesArray:
    """Draw the `null` distribution of each of `statistics`, by default all, with `observed`."""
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
