"""Single variables by class, as box plots."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import dots, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.style import AxesArray, AxesLike, label_text, panel_axes, text_width


@described
def plot_boxes(
    X: Any,
    y: ArrayLike | None,
    variables: Any,
    axes: AxesLike = None,
    *,
    classes: Iterable[Any] = (),
) -> AxesArray:
    """Draw a panel per variable, with each class's box and its samples.

    A box spans the quartiles, and its whiskers the samples within 1.5 times its height.

    Parameters
    ----------
    {X}
    y : array-like of shape (n_samples,), or None
        Each sample's class.
    variables : str, int or a list of these
        The columns, by name or by position from 0.
    {axes}
    {classes}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_boxes(X, y, ["alcohol", "proline"])
    """
    chosen = [variables] if np.ndim(variables) == 0 else list(variables)
    columns = [_column(X, variable) for variable in chosen]
    found = split_by_class(y, len(X), classes)
    names = [members.name for members in found]
    width = max(3.0, 0.45 * len(found) + 1)
    upright = len(found) * (text_width(names) + 0.05) < width - 0.6
    panels = panel_axes(axes, len(chosen), (width, 3.0 + 0.85 * text_width(names) * (not upright)))
    for ax, (name, values) in zip(panels, columns, strict=True):
        for place, members in enumerate(found):
            own = values[members.rows][np.isfinite(values[members.rows])]
            # Steps of the golden ratio spread the points evenly, and alike each time.
            across = place + 0.4 * (np.arange(len(own)) * 0.618034 % 1 - 0.5)
            ax.plot(
                across, own, marker="o", color=members.color, alpha=0.5, **dots(2 * len(values))
            )
            ax.boxplot(
                own,
                positions=[place],
                widths=0.6,
                showfliers=False,
                manage_ticks=False,
                medianprops={"color": "black", "linewidth": 1.6},
                zorder=3,
            )
        ax.set_xticks(range(len(found)), names, rotation=0 if upright else 90, fontsize="small")
        ax.set_xlim(-0.6, len(found) - 0.4)
        ax.set_title(label_text(name), fontsize="medium")
    return panels


def _column(X: Any, variable: Any) -> tuple[str, Any]:
    names, table = [str(name) for name in getattr(X, "columns", ())], np.asarray(X)
    if str(variable) in names:
        return str(variable), table[:, names.index(str(variable))].astype(float)
    if isinstance(variable, int | np.integer) and 0 <= variable < table.shape[1]:
        name = names[variable] if names else f"Variable {variable + 1}"
        return name, table[:, variable].astype(float)
    raise ValueError(
        f"variables has {variable!r}, which X lacks. "
        f"Give a column's name, or its position from 0 to {table.shape[1] - 1}."
    )
