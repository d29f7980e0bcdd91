"""One sample beside its class, and one class's curves at a threshold of the user's choosing."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.curves import plot_roc, plot_thresholds
from chemclass.plots.profiles import class_means
from chemclass.plots.ranking import Ranking, axis_or_ranking
from chemclass.plots.style import NEUTRAL, AxesArray, AxesLike, class_color, panel_axes
from chemclass.plots.variable_axis import VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from chemclass.io.dataset import Dataset
    from chemclass.measures import Roc
    from chemclass.models.diagnostics import Diagnostics

_MOST_BARS = 20
_RANKED = 7


def draw_sample(
    samples: "Dataset", row: int, diagnostics: "Diagnostics | None", figure: "Figure"
) -> None:
    """Draw a row over its class's mean and, with `diagnostics`, what adds to its T² and Q."""
    axis = VariableAxis.of(samples.variables, samples.X.shape[1])
    figure.set_size_inches(6, (6 if diagnostics else 2.4) + axis.depth)
    figure.set_layout_engine("constrained")
    if diagnostics is None:
        return _draw_profile(figure.add_subplot(), axis, samples, row)
    count = diagnostics.scaled.shape[1]
    treated = axis_or_ranking(diagnostics.variables, count, _RANKED if count > _MOST_BARS else None)
    if ranked := isinstance(treated, Ranking):
        # Each part has its own margins, so the ranked names do not squeeze the profile.
        grid = figure.add_gridspec(2, height_ratios=[1, 2.6])
        top, rest = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
        panels = [top.add_subplot(), *rest.subplots(2)]
    else:
        panels = list(figure.subplots(3))
    _draw_profile(panels[0], axis, samples, row)
    distances = (
        ("T²", diagnostics.t2_contributions, diagnostics.t2, diagnostics.t2_limit),
        ("Q", diagnostics.q_contributions, diagnostics.q, diagnostics.q_limit),
    )
    for ax, (name, contributions, values, limit) in zip(panels[1:], distances, strict=True):
        treated.draw(ax, contributions[row], NEUTRAL)
        title = f"What adds to {name} = {values[row]:.3g} (95% limit {limit:.3g})"
        ax.set_title(title, fontsize="small", loc="right" if ranked else "center")
        ax.set_ylabel("")
        ax.tick_params(labelsize="x-small")
    for ax in panels[:-1]:
        ax.set_xlabel("")
        ax.tick_params(labelbottom=not axis.bars or (ranked and ax is panels[1]))
    return None


def _draw_profile(ax: "Axes", axis: VariableAxis, samples: "Dataset", row: int) -> None:
    kin, color, mean = np.ones(len(samples.X), bool), NEUTRAL, "the mean of all"
    if samples.y is not None:
        kin, mean = samples.y == samples.y[row], "its class's mean"
        color = class_color(np.unique(samples.y).tolist().index(samples.y[row]))
    scaled = bool(axis.bars)  # A few named variables tend to have different units.
    own, usual = (
        class_means(samples.X, members.astype(int), scaled=scaled)[1]
        for members in (np.arange(len(kin)) == row, kin)
    )
    ax.plot(*axis.trace(usual), color="0.78", linewidth=2.2)
    ax.plot(*axis.trace(own), color=color, linewidth=0.9, marker="o" * scaled, markersize=3)
    axis.label(ax)
    ax.set_title(f"{'Autoscaled' if scaled else 'Measured'}, over {mean} (grey)", fontsize="small")
    ax.tick_params(labelsize="x-small")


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
