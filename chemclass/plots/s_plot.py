"""The S-plot of an OPLS-DA model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.docstrings import documented
from chemclass.plots.classes import dots
from chemclass.plots.style import GUIDE, NEUTRAL, AxLike, label_text, single_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.oplsda import OPLSDA

_MOST_NAMED = 10


@documented()
def plot_s(
    model: "OPLSDA", ax: AxLike = None, *, top: int = 6, variables: Sequence[Any] | None = None
) -> "Axes":
    """Draw each variable's correlation with the predictive scores against its covariance.

    The variables at the two ends are both large and reliable markers. Autoscaling makes the
    two axes proportional, so the S shows only with Pareto scaling or centring.

    Parameters
    ----------
    model : OPLSDA
        Fitted.
    {ax}
    top : int, default=6
        The variables to name at each end, from 0 to 10.
    variables : sequence, default=None
        Names in place of the columns that the model was fitted on.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> ax = cc.OPLSDA(scaling="pareto").fit(X, y).plot_s(top=3)
    """
    known = model.latent().variables
    x, y = model.covariances_, model.correlations_
    names = list((known or range(1, len(x) + 1)) if variables is None else variables)
    if len(names) != len(x):
        raise ValueError(f"variables has {len(names)} names for {len(x)} variables.")
    if top not in range(_MOST_NAMED + 1):
        raise ValueError(f"top={top!r} must be a number of variables, from 0 to {_MOST_NAMED}.")
    ax = single_axes(ax, (6.2, 4.8))
    ax.axhline(0, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.plot(x, y, marker="o", color=NEUTRAL, alpha=0.7, **dots(len(x)))
    # Covariance and correlation share their sign, so two quadrants are free for the names.
    for side, label in zip((-1, 1), model.classes_.tolist(), strict=True):
        own = np.flatnonzero(side * x > 0)
        own = own[np.argsort(-(x * y)[own], kind="stable")[:top]]
        place: dict[str, Any] = {"va": "center", "in_layout": False}
        place["ha"] = "right" if side > 0 else "left"
        across, heights = 0.5 - 0.03 * side, 0.042 * np.arange(len(own), -1, -1)
        heights += 0.96 - heights[0] if side > 0 else 0.04
        heading = f"Higher in {label_text(label, 22, 1)}"
        ax.text(across, heights[0], heading, transform=ax.transAxes, weight="bold", **place)
        for j, height in zip(own[np.argsort(-y[own])], heights[1:], strict=False):
            line = {"arrowstyle": "-", "color": "0.7", "lw": 0.5, "relpos": (side > 0, 0.5)}
            ax.annotate(
                label_text(names[j], 36, 1),
                (x[j], y[j]),
                (across, height),
                textcoords="axes fraction",
                arrowprops=line,
                fontsize="x-small",
                **place,
            )
    reach = 1.1 * np.abs(x).max() or 1
    ax.set(xlim=(-reach, reach), ylim=(-1.05, 1.05))
    ax.set(xlabel="Covariance with the predictive scores, p", ylabel="Correlation, p(corr)")
    ax.set_title("S-plot", fontsize="medium")
    return ax
