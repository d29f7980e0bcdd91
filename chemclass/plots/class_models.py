"""Acceptance and Coomans plots of class models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chemclass.plots.style import (
    CLASS_COLORS,
    MARKERS,
    AxesArray,
    AxesLike,
    class_color,
    class_title,
    label_text,
    legend_beside,
    panel_axes,
    single_axes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Floats: TypeAlias = NDArray[np.float64]
#: Each true class, or None if unknown, with the rows that belong to it.
Samples: TypeAlias = Sequence[tuple[Any, NDArray[np.bool_]]]

_LIMIT: dict[str, Any] = {"color": "0.2", "linewidth": 1.0, "linestyle": "--"}
_AREA: dict[str, Any] = {"color": "0.92", "linewidth": 0, "zorder": 0}
_MOST_TICKS = 8


def plot_acceptance(
    classes: NDArray[Any],
    parts: Floats,
    limits: Floats,
    summed: bool,
    samples: Samples,
    axes: AxesLike = None,
) -> AxesArray:
    """Draw SIMCA's weighted T² and Q (samples, models, 2), over the area that each model accepts.

    The area holds the points whose sum, or else hypotenuse, is within the limit.
    """
    panels = _model_panels(classes[: parts.shape[1]], axes)
    angles = np.linspace(0, np.pi / 2, 200)
    edge = np.array([np.cos(angles), np.sin(angles)]) ** (2 if summed else 1)
    for ax, (t2, q), limit in zip(panels, parts.transpose(1, 2, 0), limits, strict=False):
        _scatter(ax, t2, q, samples)
        ax.fill_between(*limit * edge, **_AREA)
        ax.plot(*limit * edge, **_LIMIT)
        _compress(ax, "x", t2, limit)
        _compress(ax, "y", q, limit)
        ax.set_xlabel("Score distance, Nh·h/h₀" if summed else "T² / its 95% limit")
        ax.set_ylabel("Orthogonal distance, Nq·q/q₀" if summed else "Q / its 95% limit")
    _legend(panels[-1], samples)
    return panels


def plot_distances(
    classes: NDArray[Any],
    distances: Floats,
    limits: Floats,
    samples: Samples,
    name: str = "distance",
    axes: AxesLike = None,
) -> AxesArray:
    """Draw distances (samples, models) in row order; a model accepts those below its limit."""
    panels = _model_panels(classes[: distances.shape[1]], axes)
    for ax, values, limit in zip(panels, distances.T, limits, strict=False):
        _scatter(ax, np.arange(1.0, len(values) + 1), values, samples)
        ax.axhspan(_compress(ax, "y", values, limit), limit, **_AREA)
        ax.axhline(limit, **_LIMIT)
        ax.locator_params(axis="x", integer=True, nbins=5)
        ax.set(xlabel="Sample", ylabel=name.capitalize())
    _legend(panels[-1], samples)
    return panels


def plot_coomans(
    pair: NDArray[Any],
    distances: Floats,
    limits: Floats,
    samples: Samples,
    name: str = "distance",
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the distances (samples, 2) from two class models. Both accept the lower left corner."""
    ax = single_axes(ax, (5.4, 4.2))
    x, y = distances.T
    _scatter(ax, x, y, samples)
    ax.axvspan(_compress(ax, "x", x, limits[0]), limits[0], **_AREA)
    ax.axhspan(_compress(ax, "y", y, limits[1]), limits[1], **_AREA)
    ax.axvline(limits[0], **_LIMIT)
    ax.axhline(limits[1], **_LIMIT)
    first, second = (f"{class_title(label)}: {name}" for label in pair.tolist())
    ax.set(xlabel=first, ylabel=second, title="Coomans plot")
    _legend(ax, samples)
    return ax


def _model_panels(classes: NDArray[Any], axes: AxesLike) -> AxesArray:
    panels = panel_axes(axes, len(classes), (5.2, 3.8) if len(classes) == 1 else (3.8, 3.4))
    for ax, label in zip(panels, classes.tolist(), strict=True):
        ax.set_title(f"{class_title(label)}: acceptance")
    return panels


def _scatter(ax: "Axes", x: Floats, y: Floats, samples: Samples) -> None:
    for index, (label, rows) in enumerate(samples):
        if rows.any():
            ax.plot(
                x[rows],
                y[rows],
                MARKERS[index // len(CLASS_COLORS) % len(MARKERS)],
                color="0.35" if label is None else class_color(index),
                markersize=4,
                markeredgewidth=0,
                alpha=0.8,
                label=label_text(label, width=20),
            )


def _legend(ax: "Axes", samples: Samples) -> None:
    if samples[0][0] is not None:
        legend_beside(ax, title="True class")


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
    near = np.asarray(MaxNLocator(2, steps=[1, 2, 5, 10]).tick_values(origin, origin + width))
    far = np.outer(10.0 ** np.arange(-3, 130), [1, 2, 5]).ravel()
    ticks: list[float] = []
    for tick in [*near[near >= origin], *far[far > near.max()]]:
        if not ticks or forward(tick) - forward(ticks[-1]) > span / _MOST_TICKS:
            ticks.append(tick)
    getattr(ax, f"set_{which}scale")("function", functions=(forward, inverse))
    axis: Axis = getattr(ax, f"{which}axis")
    axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    getattr(ax, f"set_{which}lim")(origin, inverse(span))
    return float(origin)
