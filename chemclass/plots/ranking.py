"""Named variables, drawn as bars from the largest down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.plots.style import GUIDE, AxesArray, AxesLike, label_text, panel_axes, text_width
from chemclass.plots.variable_axis import Floats, VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOP = 25


@dataclass(frozen=True)
class Ranking:
    """Stands in for a `VariableAxis`; the values run along the horizontal axis."""

    names: list[str]
    top: int

    def panels(self, axes: AxesLike, count: int) -> AxesArray:
        size = 3.6 + 0.85 * text_width(self.names), 1.2 + 0.17 * min(self.top, len(self.names))
        return panel_axes(axes, count, size, min(count, 2))

    def draw(
        self, ax: "Axes", values: Floats, color: str, interval: Sequence[Floats] | None = None
    ) -> None:
        order = np.argsort(-np.abs(values), kind="stable")[: self.top]
        order = order[values[order] != 0] if values.any() else order  # As a sparse model has.
        places = np.arange(len(order))
        ax.axvline(0, **GUIDE)
        ax.barh(places, values[order], color=color, alpha=1 if interval is None else 0.6)
        if interval is not None:
            ax.hlines(places, interval[0][order], interval[1][order], color="black", linewidth=1)
        ax.set_yticks(places, [self.names[j] for j in order], fontsize="small")
        ax.set_ylim(len(order) - 0.3, -0.7)
        if len(order) < len(values):
            ax.set_ylabel(f"The largest {len(order)} of {len(values)} variables")


def axis_or_ranking(
    variables: Sequence[Any] | None, count: int, top: int | None = None
) -> VariableAxis | Ranking:
    """Rank variables that are named by text, if `top` asks for it or they are too many for bars."""
    if top is not None and not (isinstance(top, int | np.integer) and top > 0):
        raise ValueError(f"top={top!r} must be a number of variables, from 1.")
    axis = VariableAxis.of(variables, count)
    names = [] if variables is None else [str(name) for name in variables]
    on_a_scale = not np.array_equal(axis.positions, np.arange(1, count + 1))
    if on_a_scale or all(map(str.isdigit, names)) or (axis.bars and top is None):
        return axis
    return Ranking([label_text(name, 40, 1) for name in names], top or TOP)


def name_values(ax: "Axes", axis: VariableAxis | Ranking, name: str) -> None:
    (ax.set_xlabel if isinstance(axis, Ranking) else ax.set_ylabel)(name)
