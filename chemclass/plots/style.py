"""What all figures share: class colours, safe labels, and the making of axes."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

type AxesArray = NDArray[Any]
type AxLike = Axes | Figure | None
type AxesLike = AxLike | Sequence[Axes] | AxesArray

# Okabe and Ito's colour-blind-safe colours without their faint yellow, then Tol's muted ones.
CLASS_COLORS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#000000", "#882255", "#999933", "#332288", "#44AA99", "#777777"),
)
LINE_STYLES = ("-", "--", ":", "-.")
MARKERS = ("o", "s", "^", "D")
GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "zorder": 1}
LIMIT: dict[str, Any] = {"color": "black", "linewidth": 0.8, "linestyle": "--"}
#: For what belongs to no class.
NEUTRAL = "#44546A"
PANEL_SIZE = (3.3, 3.3)
LEGEND_ROWS = 24
MAX_PANELS = 200
# Marks the axes of a figure that was sized here.
_OURS = "chemclass"


def class_color(index: int) -> str:
    """Give the colour of the class at this position in a result's `classes`."""
    return CLASS_COLORS[index % len(CLASS_COLORS)]


def class_line(index: int) -> dict[str, Any]:
    """Give a class's line among other classes: once the colours run out, the dashes change."""
    dashes = LINE_STYLES[index // len(CLASS_COLORS) % len(LINE_STYLES)]
    return {"color": class_color(index), "linestyle": dashes}


def label_text(label: object, width: int = 30, max_lines: int = 3) -> str:
    """Wrap a user's text, and keep matplotlib from reading it as mathematics.

    >>> print(label_text("from $5 to $10 a litre", width=14))
    from \\$5 to \\$10
    a litre
    """
    lines = textwrap.wrap(str(label), width)
    if len(lines) > max_lines:
        # Long names tend to differ at their end, so the middle gives way.
        lines[max_lines - 1 :] = ["…" + " ".join(lines[max_lines - 1 :])[1 - width :]]
    text = "\n".join(lines).replace("$", r"\$")
    # A legend drops a label that starts with an underscore.
    return f" {text}" if text.startswith("_") else text


def class_title(label: object, width: int = 34) -> str:
    """Name a class above its panel; a bare number would read as the panel's own."""
    return label_text(label if isinstance(label, str) else f"Class {label}", width)


def panel_title(ax: "Axes", label: object, *lines: str) -> None:
    """Title a class's panel with its name and some lines of detail."""
    text = "\n".join([class_title(label), *(label_text(line, 44) for line in lines)])
    ax.set_title(text, fontsize="small")


def text_width(texts: Iterable[str]) -> float:
    """Estimate the longest line's width in inches, at the default font size."""
    return 0.085 * max((len(line) for text in texts for line in text.split("\n")), default=0)


def single_axes(ax: AxLike, size: tuple[float, float] = (4.8, 3.8)) -> "Axes":
    """Give `ax`, or the axes of a new figure of `size` inches."""
    panel: Axes = panel_axes(ax, 1, size=size)[0]
    return panel


def panel_axes(
    axes: AxesLike, count: int, size: tuple[float, float] = PANEL_SIZE, columns: int | None = None
) -> AxesArray:
    """Give `count` axes as a flat array: the first of `axes`, or a new grid of `size` panels.

    An empty `Figure` as `axes` is sized and given that grid, which keeps pyplot out of it.
    """
    from matplotlib.figure import Figure

    figure = axes if isinstance(axes, Figure) else None
    if figure is not None and figure.axes:
        raise ValueError("This Figure already has axes: pass those, or an empty Figure.")
    if axes is not None and figure is None:
        given = np.asarray(axes, dtype=object).ravel()
        if len(given) < count:
            raise ValueError(
                f"This figure has {count} panels, but axes holds {len(given)}. "
                f"Pass {count} axes, or none to get a new figure."
            )
        return given[:count]
    if count > MAX_PANELS:
        raise ValueError(
            f"This figure would have {count} panels, and the limit is {MAX_PANELS}. "
            "Draw the classes that matter from the result's to_frame()."
        )
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure()
    rows, columns = grid_shape(count) if columns is None else (math.ceil(count / columns), columns)
    figure.set_size_inches(columns * size[0], rows * size[1])
    figure.set_layout_engine("constrained")
    grid = figure.add_gridspec(rows, columns, hspace=0.06)
    return np.array(
        [figure.add_subplot(grid[index], label=_OURS) for index in range(count)], dtype=object
    )


def grid_shape(count: int) -> tuple[int, int]:
    """Give the rows and columns for `count` panels: one row up to three, then about a square.

    >>> grid_shape(3), grid_shape(4), grid_shape(11)
    ((1, 3), (2, 2), (3, 4))
    """
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def legend_beside(ax: "Axes", **options: Any) -> None:
    """Put the legend to the right, where it covers no data; in a user's own axes, inside them."""
    if ax.get_label() == _OURS:
        place: dict[str, Any] = {
            "loc": "center left",
            "bbox_to_anchor": (1.02, 0.5),
            "frameon": False,
        }
        ax.legend(**place, fontsize="small", **options)
    else:
        crowded = len(ax.get_legend_handles_labels()[1]) > 6
        size = "xx-small" if crowded else "x-small"
        ax.legend(loc="best", **options | {"fontsize": size, "title_fontsize": size})


def unmirrored(columns: NDArray[Any], mirrored: bool) -> range:
    """Give the columns to draw: unless `mirrored`, one of two that are each other's negative."""
    if mirrored or columns.shape[1] != 2 or not (np.ptp(columns, axis=0) > 0).all():
        return range(columns.shape[1])
    return range(1 if np.corrcoef(columns.T)[0, 1] < -0.999 else 2)
