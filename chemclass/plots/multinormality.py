"""The χ² plot, which shows whether samples follow a multivariate normal distribution."""

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from chemclass.plots.entries import described
from chemclass.plots.style import GUIDE, class_color, single_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@described
def plot_multinormality(
    quantiles: ArrayLike, distances: ArrayLike, ax: "Axes | None" = None
) -> "Axes":
    """Draw sorted squared Mahalanobis distances against χ² quantiles, with the line of equality.

    Parameters
    ----------
    quantiles : array-like of shape (n_samples,)
        The χ² quantiles, rising.
    distances : array-like of shape (n_samples,)
        The squared distances, rising.
    {ax}

    {panel}

    Examples
    --------
    >>> import chemclass as cc
    >>> ax = cc.plots.plot_multinormality([0.4, 1.4, 3.6], [0.5, 1.2, 3.9])
    """
    ax = single_axes(ax)
    ax.plot(quantiles, distances, "o", color=class_color(0), markersize=3.5, label="samples")
    ax.axline((0, 0), slope=1, label="multivariate normal", **GUIDE)
    ax.set(xlabel="χ² quantile", ylabel="Squared Mahalanobis distance")
    ax.legend(loc="upper left", frameon=False, fontsize="small")
    return ax
