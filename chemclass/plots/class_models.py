"""Acceptance and Coomans plots of class models. Samples are coloured by their true class, y."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import axes_with_legend, draw_points, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.style import (
    LIMIT,
    AxesArray,
    AxesLike,
    AxLike,
    class_title,
    panel_axes,
    panel_title,
)
from chemclass.plots.variable_axis import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AREA: dict[str, Any] = {"color": "black", "alpha": 0.08, "linewidth": 0, "zorder": 0}
_MOST_TICKS = 8


@described
def plot_acceptance(
    classes: Sequence[Any],
    parts: Floats,
    limits: Floats,
    summed: bool,
    axes: AxesLike = None,
    *,
    y: ArrayLike | None = None,
) -> AxesArray:
    """Draw SIMCA's weighted T² and Q, over the area that each class accepts.

    `SIMCA.plot_acceptance` supplies these arguments.

    Parameters
    ----------
    {modelled}
    parts : ndarray of shape (n_samples, n_classes, 2)
        From `model.distance_parts(X)`.
    {limits}
    summed : bool
        Whether the distance is the sum of the two parts, or else their hypotenuse.
    {axes}
    {y}

    {panels}

    Examples
    --------
    {wines}
    >>> model = cc.SIMCA().fit(X, y)
    >>> parts, limits = model.distance_parts(X), -model.thresholds_
    >>> axes = cc.plots.plot_acceptance(model.classes_, parts, limits, False, y=y)
    """
    panels = _panels(classes, parts, y, axes)
    angles = np.linspace(0, np.pi / 2, 200)
    edge = np.array([np.cos(angles), np.sin(angles)]) ** (2 if summed else 1)
    for g, ax in enumerate(panels):
        t2, q = limits[g] * edge
        ax.fill_between(t2, q, **_AREA)
        ax.plot(t2, q, **LIMIT)
        _compress(ax, "x", parts[:, g, 0], limits[g])
        _compress(ax, "y", parts[:, g, 1], limits[g])
        ax.set_xlabel("Score distance, Nh·h/h₀" if summed else "T² / its 95% limit")
        ax.set_ylabel("Orthogonal distance, Nq·q/q₀" if summed else "Q / its 95% limit")
    return panels


@described
def plot_distances(
    classes: Sequence[Any],
    distances: Floats,
    limits: Floats,
    axes: AxesLike = None,
    *,
    y: ArrayLike | None = None,
    name: str = "distance",
) -> AxesArray:
    """Draw the distances from each class in the samples' order, with the class's limit.

    Parameters
    ----------
    {modelled}
    {distances}
    {limits}
    {axes}
    {y}
    {name}

    {panels}

    Examples
    --------
    {wines}
    >>> model = cc.UNEQ().fit(X, y)
    >>> axes = cc.plots.plot_distances(model.classes_, model.distances(X), -model.thresholds_)
    """
    numbers = np.indices(distances.shape)[0] + 1.0
    panels = _panels(classes, np.dstack([numbers, distances]), y, axes)
    for g, ax in enumerate(panels):
        ax.axhspan(_compress(ax, "y", distances[:, g], limits[g]), limits[g], **_AREA)
        ax.axhline(limits[g], **LIMIT)
        ax.locator_params(axis="x", integer=True, nbins=4)
        ax.set(xlabel="Sample number", ylabel=name.capitalize())
    return panels


@described
def plot_coomans(
    classes: Sequence[Any],
    distances: Floats,
    limits: Floats,
    pair: Sequence[int] = (0, 1),
    ax: AxLike = None,
    *,
    y: ArrayLike | None = None,
    name: str = "distance",
) -> "Axes":
    """Draw the distances from two classes against each other.

    Parameters
    ----------
    {modelled}
    {distances}
    {limits}
    pair : two ints, default=(0, 1)
        The positions of the two classes.
    {ax}
    {y}
    {name}

    {panel}

    Examples
    --------
    {wines}
    >>> model = cc.SIMCA().fit(X, y)
    >>> ax = cc.plots.plot_coomans(model.classes_, model.distances(X), -model.thresholds_, y=y)
    """
    members = split_by_class(y, len(distances), classes)
    ax = axes_with_legend(ax, members, (4.6, 4.2))
    draw_points(ax, distances[:, pair], members)
    first, second = pair
    ax.axvspan(_compress(ax, "x", distances[:, first], limits[first]), limits[first], **_AREA)
    ax.axhspan(_compress(ax, "y", distances[:, second], limits[second]), limits[second], **_AREA)
    ax.axvline(limits[first], **LIMIT)
    ax.axhline(limits[second], **LIMIT)
    ax.set_xlabel(f"{class_title(classes[first])}: {name}")
    ax.set_ylabel(f"{class_title(classes[second])}: {name}")
    ax.set_title("Coomans plot: each class accepts its shaded band", fontsize="medium")
    return ax


def _panels(
    classes: Sequence[Any], points: Floats, y: ArrayLike | None, axes: AxesLike
) -> AxesArray:
    """Draw points (samples, classes, 2) in a panel per class, with one legend for all."""
    members = split_by_class(y, len(points), classes)
    panels = panel_axes(axes, len(classes), (5.4, 4.0) if len(classes) == 1 else (3.9, 3.4))
    # Beside the last column, the legend opens no gap between panels.
    rightmost = max(panels, key=lambda ax: round(ax.get_position().x1, 2))
    for g, ax in enumerate(panels):
        draw_points(ax, points[:, g], members)
        panel_title(ax, classes[g], "accepts the shaded area")
        if ax is not rightmost and (legend := ax.get_legend()):
            legend.remove()
    return panels


def _compress(ax: "Axes", which: str, values: Floats, limit: float) -> float:
    """Make an axis linear up to the limit and logarithmic beyond; give its lower end.

    Strangers can lie thousands of limits away, and would squeeze the members into a corner.
    """
    from matplotlib.ticker import MaxNLocator

    origin = 0.0 if min(values.min(), limit) >= 0 else min(values.min(), limit) - 1.0
    width = (limit - origin) or 1.0

    def forward(distance: Any) -> Any:
        return np.arcsinh((distance - origin) / width)

    def inverse(position: Any) -> Any:
        return origin + width * np.sinh(np.clip(position, -700, 700))

    span = 1.05 * forward(max(values.max(), limit + 0.3 * width))
    near = np.asarray(MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(origin, origin + width))
    near = near[(origin <= near) & (near <= origin + width)]
    far = np.outer(10.0 ** np.arange(-3, 130), [1, 2, 3, 5]).ravel()
    far = np.append(0.0, far[far > -origin])
    ticks: list[float] = []
    # Matplotlib builds every tick, shown or not, which is slow.
    for tick in [*near, *far[(far > origin + width) & (forward(far) < 2 * span)]]:
        if not ticks or forward(tick) - forward(ticks[-1]) > span / _MOST_TICKS:
            ticks.append(tick)
    getattr(ax, f"set_{which}scale")("function", functions=(forward, inverse))
    getattr(ax, f"set_{which}ticks")(ticks, [f"{tick:g}" for tick in ticks])
    getattr(ax, f"set_{which}lim")(origin, inverse(span))
    return float(origin)
