"""One sample beside its class, and one class's curves at a threshold of the user's choosing."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.curves import plot_roc, plot_thresholds
from chemclass.plots.diagnostics import plot_contributions
from chemclass.plots.profiles import class_means
from chemclass.plots.style import GUIDE, NEUTRAL, AxesArray, AxesLike, class_color, panel_axes
from chemclass.plots.variable_axis import VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.io.dataset import Dataset
    from chemclass.measures import Roc
    from chemclass.models.diagnostics import Diagnostics


def draw_sample(
    samples: "Dataset", row: int, diagnostics: "Diagnostics | None", axes: AxesLike
) -> AxesArray:
    """Draw a row over its class's mean and, with `diagnostics`, what adds to its T² and Q."""
    axis = VariableAxis.of(samples.variables, samples.X.shape[1])
    panels = axis.panels(axes, 3 if diagnostics else 1)
    # Group 0 is the sample alone, and group 1 its class.
    kin = np.ones(len(samples.X), bool) if samples.y is None else samples.y == samples.y[row]
    scaled = bool(axis.bars)  # Named variables tend to have different units.
    own, usual = (
        class_means(samples.X, members.astype(int), scaled=scaled)[1]
        for members in (np.arange(len(kin)) == row, kin)
    )
    color, name = NEUTRAL, "the mean of all"
    if samples.y is not None:
        color = class_color(np.unique(samples.y).tolist().index(samples.y[row]))
        name = "its class's mean"
    ax = panels[0]
    ax.plot(*axis.trace(usual), **GUIDE | {"linewidth": 2.2, "color": "0.78"})
    ax.plot(*axis.trace(own), color=color, linewidth=0.9, marker="o" * scaled, markersize=3)
    axis.label(ax)
    ax.set_title(f"{'Autoscaled' if scaled else 'As measured'}, over {name} (grey)")
    if diagnostics:
        plot_contributions(diagnostics, row, panels[1:])
        limits = {"T²": (diagnostics.t2, diagnostics.t2_limit)}
        limits["Q"] = diagnostics.q, diagnostics.q_limit
        for ax, (name, (values, limit)) in zip(panels[1:], limits.items(), strict=True):
            ax.set_title(f"Contributions to {name} = {values[row]:.3g} (95% limit {limit:.3g})")
    for ax in panels:
        ax.set(ylabel="", xlabel=ax.get_xlabel() * (ax is panels[-1]))
        ax.tick_params(labelsize="x-small", labelbottom=not scaled or ax is panels[-1])
        ax.title.set_fontsize("small")
    return panels


def draw_threshold(
    roc: "Roc", g: int, threshold: float, point: tuple[float, float], axes: AxesLike
) -> AxesArray:
    """Draw class g's ROC curve with the `point` that a threshold gives, beside its two rates."""
    curves = list(roc.curves)
    curves[g] = replace(curves[g], cut=threshold, operating_point=point)
    roc, panels = replace(roc, curves=tuple(curves)), panel_axes(axes, 2, (3.9, 3.6))
    plot_roc(roc, axes=only_panel(panels[0], g, len(curves)))
    plot_thresholds(roc, only_panel(panels[1], g, len(curves)))
    return panels


def only_panel(ax: "Axes", g: int, count: int) -> list["Axes"]:
    """Give axes for a figure with a panel per class, of which only class g's is seen."""
    from matplotlib.figure import Figure

    unseen = Figure().add_subplot()
    return [ax if other == g else unseen for other in range(count)]
