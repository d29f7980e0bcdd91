"""The share of the variance that each component explains."""

from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.plots.entries import described
from chemclass.plots.style import NEUTRAL, AxLike, single_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.latent import LatentVariables


@described
def plot_explained_variance(
    model: "LatentVariables", ax: AxLike = None, *, of: Any = None
) -> "Axes":
    """Draw each component's share of the variance of X, and for PLS of Y, with the running sum.

    Parameters
    ----------
    {model}
    {ax}
    {of}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_explained_variance(cc.PLSDA(2).fit(X, y))
    """
    shares = {"X": model.latent(of).explained}
    if (of_y := getattr(model, "explained_y_variance_", None)) is not None:
        shares["Y"] = of_y
    ax, width = single_axes(ax, (5.4, 3.8)), 0.8 / len(shares)
    for turn, ((name, share), color) in enumerate(
        zip(shares.items(), (NEUTRAL, "0.65"), strict=False)
    ):
        numbers = np.arange(1, len(share) + 1)
        middles = numbers + width * (turn - (len(shares) - 1) / 2)
        ax.bar(middles, 100 * share, width, color=color, label=name)
        ax.plot(
            numbers,
            100 * share.cumsum(),
            "os"[turn] + "-",
            color=color,
            ms=4,
            label=f"{name}, summed",
        )
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    # The legend gets a strip of its own above the curves.
    ax.set(
        xlabel="Component", ylabel="Explained variance (%)", ylim=(0, 116), yticks=range(0, 101, 20)
    )
    ax.legend(loc="upper center", ncols=4, fontsize="x-small", frameon=False, columnspacing=1)
    return ax
