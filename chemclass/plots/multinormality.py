"""The χ² plot, which shows whether samples follow a multivariate normal distribution."""

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from chemclass.plots.style import GUIDE, class_color, single_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_multinormality(
    quantiles: ArrayLike, distances: ArrayLike, ax: "Axes | None" = None
) -> "Axes":
    """Draw sorted squared Mahalanobis distances against χ² quantiles, with the line of equality."""
    ax = single_axes(ax)
    ax.plot(quantiles, distances, "o", color=class_color(0), markersize=3.5, label="samples")
    ax.axline((0, 0), slope=1, label="multivariate normal", **GUIDE)
    ax.set(xlabel="χ² quantile", ylabel="Squared Mahalanobis distance")
    ax.legend(loc="upper left", frameon=False, fontsize="small")
    return ax
