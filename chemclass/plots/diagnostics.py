"""T² against Q, and the variables behind one sample's distances."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import axes_with_legend, draw_points, split_by_class
from chemclass.plots.style import LIMIT, NEUTRAL, AxesArray, AxesLike, AxLike
from chemclass.plots.variable_axis import VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.diagnostics import Diagnostics


def plot_diagnostics(
    diagnostics: "Diagnostics",
    ax: AxLike = None,
    *,
    y: ArrayLike | None = None,
    classes: Iterable[Any] = (),
) -> "Axes":
    """Draw each sample's T² and Q with their limits, coloured by the classes y.

    If y lacks some of the model's classes, `classes=model.classes_` keeps their colours in place.
    """
    points = np.column_stack([diagnostics.t2, diagnostics.q])
    members = split_by_class(y, len(points), classes)
    ax = axes_with_legend(ax, members, (4.8, 4.2))
    ax.update_datalim([(0, 0)])
    draw_points(ax, points, members)
    ax.axvline(diagnostics.t2_limit, **LIMIT)
    ax.axhline(diagnostics.q_limit, **LIMIT)
    ax.set(xlabel="Hotelling's T²", ylabel="Q residual")
    beyond = np.count_nonzero(diagnostics.beyond_t2 | diagnostics.beyond_q)
    ax.set_title(f"{beyond} of {len(points)} beyond a 95% limit (dashed)", fontsize="medium")
    return ax


def plot_contributions(
    diagnostics: "Diagnostics",
    row: int,
    axes: AxesLike = None,
    *,
    variables: Sequence[Any] | None = None,
) -> AxesArray:
    """Draw `t2_contributions[row]` and `q_contributions[row]`. Row 0 is titled sample 1."""
    n_rows, n_variables = diagnostics.scaled.shape
    if not isinstance(row, Integral) or not 0 <= int(row) < n_rows:
        raise ValueError(f"row={row!r} must be a position in X, from 0 to {n_rows - 1}.")
    axis = VariableAxis.of(diagnostics.variables if variables is None else variables, n_variables)
    panels = axis.panels(axes, 2)
    distances = (
        ("T²", diagnostics.t2_contributions, diagnostics.t2, diagnostics.t2_limit),
        ("Q", diagnostics.q_contributions, diagnostics.q, diagnostics.q_limit),
    )
    for ax, (name, contributions, values, limit) in zip(panels, distances, strict=True):
        axis.draw(ax, contributions[row], NEUTRAL)
        ax.set_ylabel(f"{name} contribution")
        title = f"Sample {row + 1}: {name} {values[row]:.3g}, 95% limit {limit:.3g}"
        ax.set_title(title, fontsize="medium")
    return panels
