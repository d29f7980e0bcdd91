"""Writing the names of outlying samples beside their points."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.plots.style import label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMED = 8


def sample_names(X: Any) -> list[str] | None:
    """Give a DataFrame's index as text, unless it only counts the rows."""
    if not (hasattr(X, "columns") and hasattr(X, "index")):
        return None
    counts = np.array_equal(X.index, np.arange(len(X.index)))
    return None if counts else list(map(str, X.index))


def distinct_names(names: Iterable[Any]) -> list[str]:
    """Give the names as text; one that recurs gets its row's number too."""
    texts = list(map(str, names))
    times = Counter(texts)
    return [text + f" (row {row})" * (times[text] > 1) for row, text in enumerate(texts, 1)]


def name_outliers(
    ax: "Axes", points: NDArray[Any], excess: NDArray[Any], samples: Sequence[Any] | None
) -> None:
    """Name the points whose `excess` is above 1, the farthest first; unnamed ones count from 1."""
    if samples is not None and len(samples) != len(points):
        raise ValueError(f"samples has {len(samples)} names for {len(points)} samples.")
    spans = np.ptp(points, axis=0)
    places = (points - points.min(axis=0)) / np.where(spans > 0, spans, 1)
    named: list[int] = []
    for row in np.argsort(-excess)[: min(np.count_nonzero(excess > 1), 4 * MOST_NAMED)]:
        covers = (np.abs(places[named] - places[row]) < (0.12, 0.04)).all(axis=1).any()
        if covers or len(named) == MOST_NAMED:
            continue
        named.append(row)
        # Text runs towards the middle, and so stays within the frame.
        leftward = places[row, 0] > 0.6
        ax.annotate(
            label_text(row + 1 if samples is None else list(samples)[row], 20, 1),
            points[row],
            (-4 if leftward else 4, 2),
            textcoords="offset points",
            ha="right" if leftward else "left",
            fontsize="x-small",
            in_layout=False,
        )
