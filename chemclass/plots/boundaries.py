"""The regions that a model gives to each class, in the plane of two scores."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import axes_with_legend, draw_points, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.style import AxLike, class_color

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.boundaries import Boundaries


@described
def plot_boundaries(
    boundaries: "Boundaries", ax: AxLike = None, *, y: ArrayLike | None = None
) -> "Axes":
    """Shade the region of each class, and draw the samples over it.

    Parameters
    ----------
    boundaries : Boundaries
        From `chemclass.class_boundaries`.
    {ax}
    {y}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_boundaries(cc.class_boundaries(cc.PLSDA(2).fit(X, y), X), y=y)
    """
    found = split_by_class(y, len(boundaries.scores), boundaries.classes.tolist())
    ax, places = axes_with_legend(ax, found, (4.8, 4.4)), {m.label: m.position for m in found}
    for code, label in enumerate(boundaries.classes.tolist()):
        inside = boundaries.codes == code
        if inside.any() and (label in places or label != f"not {boundaries.classes[0]}"):
            mesh, color = (
                (*boundaries.axes, inside.astype(float)),
                class_color(places.get(label, code)),
            )
            ax.contourf(*mesh, [0.5, 1.5], colors=[color], alpha=0.15)
            if not np.all(inside):
                ax.contour(*mesh, [0.5], colors=[color], linewidths=0.7)
    draw_points(ax, boundaries.scores, found)
    ax.set(xlabel=boundaries.names[0], ylabel=boundaries.names[1])
    ax.set_title(
        "Each class's region; white is unassigned\n(all else held at its mean)", fontsize="medium"
    )
    return ax
