"""Figures that show several classes in one panel: who belongs where, markers and the legend."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.plots.style import (
    LEGEND_ROWS,
    MARKERS,
    NEUTRAL,
    AxLike,
    class_color,
    label_text,
    legend_beside,
    single_axes,
    text_width,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CLASSES = 100


class Members(NamedTuple):
    """A class's position among the colours, its label and its rows. No label: all the samples."""

    position: int
    label: Any
    rows: NDArray[np.intp]

    @property
    def name(self) -> str:
        return "" if self.label is None else label_text(self.label, 30, 2)

    @property
    def color(self) -> str:
        return NEUTRAL if self.label is None else class_color(self.position)


def split_by_class(y: ArrayLike | None, n_rows: int, known: Iterable[Any] = ()) -> list[Members]:
    """Give the classes that occur in y, placed as in `known`; others follow in sorted order."""
    if y is None:
        return [Members(0, None, np.arange(n_rows))]
    labels = np.asarray(y, dtype=object).ravel().tolist()
    if len(labels) != n_rows:
        raise ValueError(f"y has {len(labels)} values for {n_rows} samples. Give one per sample.")
    try:
        found = sorted(set(labels), key=_in_order)
        if any(label is None or label != label for label in found):
            raise TypeError
    except TypeError:
        raise ValueError("y must give every sample a class, as text or as a number.") from None
    if len(found) > MAX_CLASSES:
        raise ValueError(f"y has {len(found)} classes, and a figure holds up to {MAX_CLASSES}.")
    known = list(known)
    if known and known[1:] in ([], [f"not {known[0]}"]) and f"not {known[0]}" not in found:
        # A model of one class knows no others, but its class keeps its colour among them.
        known = sorted({known[0], *found}, key=_in_order)
    positions = {label: g for g, label in enumerate(dict.fromkeys([*known, *found]))}
    codes = np.array([positions[label] for label in labels])
    return sorted(
        Members(positions[label], label, np.flatnonzero(codes == positions[label]))
        for label in found
    )


def _in_order(label: Any) -> tuple[bool, Any]:
    # A class model's labels may mix numbers and text, as in 1 and "not 1".
    return isinstance(label, str), label


def axes_with_legend(
    ax: AxLike, classes: Sequence[Members], size: tuple[float, float], below: float = 0
) -> "Axes":
    """Give `ax`, or new axes of `size` inches with room for `class_legend` and `below` them."""
    names, columns = [members.name for members in classes], _columns(classes)
    width = columns * (0.85 * text_width(names) + 0.7)
    height = 0.15 * (max(name.count("\n") for name in names) + 1.5) * min(len(names), LEGEND_ROWS)
    return single_axes(ax, (size[0] + width, max(size[1], height + 0.8) + below))


def class_legend(ax: "Axes", classes: Sequence[Members]) -> None:
    if classes[0].label is not None:
        title = None if isinstance(classes[0].label, str) else "Class"
        legend_beside(ax, ncols=_columns(classes), title=title, title_fontsize="small")


def _columns(classes: Sequence[Members]) -> int:
    return math.ceil(len(classes) / LEGEND_ROWS)


def dots(n_points: int) -> dict[str, Any]:
    """Give the style of unjoined points, which shrink as they crowd."""
    size = float(np.clip(70 / math.sqrt(n_points), 1.5, 4.5))
    # Thousands of vector markers make a PDF slow to open.
    return {"linestyle": "", "ms": size, "mew": size / 6, "rasterized": n_points > 5000}


def draw_points(ax: "Axes", points: NDArray[Any], classes: Sequence[Members]) -> None:
    """Draw (samples, 2) points; a class has its colour and, for print in grey, its marker."""
    for members in classes:
        ax.plot(
            *points[members.rows].T,
            marker=MARKERS[members.position % len(MARKERS)],
            color=members.color,
            label=members.name,
            alpha=0.8,
            **dots(len(points)),
        )
    class_legend(ax, classes)
    if legend := ax.get_legend():
        for handle in legend.get_lines():
            handle.set(markersize=5, rasterized=False)
