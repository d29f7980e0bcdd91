"""T² against Q, and the variables behind one sample's distances."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import axes_with_legend, draw_points, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.naming import name_outliers
from chemclass.plots.ranking import axis_or_ranking, name_values
from chemclass.plots.style import LIMIT, NEUTRAL, AxesArray, AxesLike, AxLike, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.diagnostics import Diagnostics


@described
def plot_diagnostics(
    diagnostics: "Diagnostics",
    ax: AxLike = None,
    *,
    y: ArrayLike | None = None,
    classes: Iterable[Any] = (),
    samples: Sequence[Any] | None = None,
) -> "Axes":
    """Draw each sample's T² and Q with their limits, and name those farthest beyond.

    Parameters
    ----------
    {diagnostics}
    {ax}
    {y}
    {classes}
    {samples}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_diagnostics(cc.PLSDA(2).fit(X, y).diagnostics(X), y=y)
    """
    points = np.column_stack([diagnostics.t2, diagnostics.q])
    members = split_by_class(y, len(points), classes)
    ax = axes_with_legend(ax, members, (4.8, 4.2))
    ax.update_datalim([(0, 0)])
    draw_points(ax, points, members)
    name_outliers(ax, points, diagnostics._excess, _samples(diagnostics, samples))
    ax.axvline(diagnostics.t2_limit, **LIMIT)
    ax.axhline(diagnostics.q_limit, **LIMIT)
    ax.set(xlabel="Hotelling's T²", ylabel="Q residual")
    beyond = np.count_nonzero(diagnostics.beyond_t2 | diagnostics.beyond_q)
    ax.set_title(f"{beyond} of {len(points)} beyond a 95% limit (dashed)", fontsize="medium")
    return ax


@described
def plot_leverage(
    diagnostics: "Diagnostics",
    ax: AxLike = None,
    *,
    y: ArrayLike | None = None,
    classes: Iterable[Any] = (),
    samples: Sequence[Any] | None = None,
) -> "Axes":
    """Draw each sample's leverage, with a dashed line at three times the training mean.

    Parameters
    ----------
    {diagnostics}
    {ax}
    {y}
    {classes}
    {samples}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_leverage(cc.PLSDA(2).fit(X, y).diagnostics(X), y=y)
    """
    leverage = diagnostics.leverage
    points = np.column_stack([np.arange(1, len(leverage) + 1), leverage])
    members = split_by_class(y, len(points), classes)
    ax = axes_with_legend(ax, members, (5.4, 3.6))
    draw_points(ax, points, members)
    limit = 3 * len(diagnostics.variances) / diagnostics.n_training
    name_outliers(ax, points, leverage / limit, _samples(diagnostics, samples))
    ax.axhline(limit, **LIMIT)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Sample number", ylabel="Leverage", ylim=(0, None))
    ax.set_title("Leverage, with three times its training mean (dashed)", fontsize="medium")
    return ax


def _samples(diagnostics: "Diagnostics", given: Sequence[Any] | None) -> Sequence[Any] | None:
    return diagnostics.samples if given is None else given


@described
def plot_contributions(
    diagnostics: "Diagnostics",
    row: int,
    axes: AxesLike = None,
    *,
    variables: Sequence[Any] | None = None,
) -> AxesArray:
    """Draw what each variable adds to one sample's T² and to its Q.

    Parameters
    ----------
    {diagnostics}
    row : int
        The sample's position in X, from 0. Row 0 is titled sample 1, unless it has a name.
    {axes}
    {variables}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_contributions(cc.PLSDA(2).fit(X, y).diagnostics(X), 73)
    """
    n_rows, n_variables = diagnostics.scaled.shape
    if not isinstance(row, Integral) or not 0 <= int(row) < n_rows:
        raise ValueError(f"row={row!r} must be a position in X, from 0 to {n_rows - 1}.")
    names = _samples(diagnostics, None)
    sample = f"Sample {row + 1}" if names is None else label_text(names[row], 30, 1)
    axis = axis_or_ranking(diagnostics.variables if variables is None else variables, n_variables)
    panels = axis.panels(axes, 2)
    distances = (
        ("T²", diagnostics.t2_contributions, diagnostics.t2, diagnostics.t2_limit),
        ("Q", diagnostics.q_contributions, diagnostics.q, diagnostics.q_limit),
    )
    for ax, (name, contributions, values, limit) in zip(panels, distances, strict=True):
        axis.draw(ax, contributions[row], NEUTRAL)
        name_values(ax, axis, f"{name} contribution")
        title = f"{sample}: {name} {values[row]:.3g}, 95% limit {limit:.3g}"
        ax.set_title(title, fontsize="medium")
    return panels
