"""The scores of a latent-variable model, with an ellipse around each class."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.plots.classes import axes_with_legend, draw_points, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.naming import name_outliers, sample_names
from chemclass.plots.style import GUIDE, AxLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.latent import Latent, LatentVariables


@described
def plot_scores(
    model: "LatentVariables",
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    ax: AxLike = None,
    *,
    components: int | Sequence[int] | None = None,
    ellipses: bool = True,
    of: Any = None,
    samples: Sequence[Any] | None = None,
) -> "Axes":
    """Draw the scores of the samples, with an ellipse around each class.

    A single component is drawn against the sample number. Up to eight samples that lie outside
    their class's 99% ellipse are named.

    Parameters
    ----------
    {model}
    X : array-like of shape (n_samples, n_variables), default=None
        The samples; by default the training rows, in their own classes.
    {y}
    {ax}
    {components}
    ellipses : bool, default=True
        Whether to draw each class's `class_ellipse`.
    {of}
    {samples}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_scores(cc.PLSDA(2).fit(X, y), X, y)
    """
    latent = model.latent(of)
    names = component_names(latent, components)
    if len(names) > 2:
        raise ValueError(f"components={components!r}: a figure of scores takes one or two.")
    scores = latent.scores if X is None else model.scores(X, of)
    if scores is None:
        raise ValueError("This model does not hold its training scores: give X.")
    points, y = scores[:, list(names)], latent.labels if X is None and y is None else y
    classes = split_by_class(y, len(points), vars(model).get("classes_", ()))
    ax = axes_with_legend(ax, classes, (4.8, 4.2))
    ax.axhline(0, **GUIDE)
    titles, title = list(names.values()), "Training scores" if X is None else "Scores"
    if len(names) == 1:
        points = np.column_stack([np.arange(1, len(points) + 1), points])
        titles.insert(0, "Sample number")
    else:
        ax.axvline(0, **GUIDE)
        outlined = [members for members in classes if ellipses and len(members.rows) > 2]
        for members in outlined:
            ax.plot(*class_ellipse(points[members.rows]).T, color=members.color, linewidth=0.9)
        title += ", with 95% ellipses" * bool(outlined)
    draw_points(ax, points, classes)
    excess = np.zeros(len(points))
    for members in classes:
        excess[members.rows] = _outlyingness(points[members.rows, -len(names) :])
    name_outliers(ax, points, excess, sample_names(X) if samples is None else samples)
    ax.set(xlabel=titles[0], ylabel=titles[1])
    ax.set_title(title, fontsize="medium")
    return ax


def _outlyingness(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each point's squared Mahalanobis distance, over that which 1 in 100 would exceed."""
    from scipy.special import betaincinv

    n, width = points.shape
    if n < width + 3:
        return np.zeros(n)
    centred = points - points.mean(axis=0)
    leverage = np.vecdot(centred, np.linalg.pinv(centred).T)
    # The points shaped their own ellipse, so the distribution is a beta, not χ².
    return np.asarray(leverage * n / (n - 1) / betaincinv(width / 2, (n - width - 1) / 2, 0.99))


@described
def class_ellipse(points: ArrayLike) -> NDArray[np.float64]:
    """Give the outline that holds 95% of a normal distribution fitted to some points.

    It describes the spread of the samples, and is no confidence region for their mean.

    Parameters
    ----------
    points : array-like of shape (n_samples, 2)
        Three points or more.

    Returns
    -------
    ndarray of shape (121, 2)
        Points along the outline.

    Examples
    --------
    {wines}
    >>> cc.plots.class_ellipse(X[["ash", "hue"]]).shape
    (121, 2)
    """
    table = np.asarray(points, dtype=float)
    if table.shape[1:] != (2,) or len(table) < 3:
        raise ValueError(f"points has shape {table.shape}: give two columns and 3 rows or more.")
    variances, directions = np.linalg.eigh(np.cov(table.T))
    # The 95% point of χ² with two degrees of freedom is −2 ln 0.05.
    radii = np.sqrt(-2 * np.log(0.05) * np.maximum(variances, 0))
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline: NDArray[np.float64] = table.mean(axis=0) + circle * radii @ directions.T
    return outline


def component_names(latent: "Latent", components: int | Sequence[int] | None) -> dict[int, str]:
    """Give each chosen component's column, and its name with the variance that it explains."""
    shares = latent.explained
    numbers = np.arange(1, len(shares) + 1)
    chosen = numbers[:2] if components is None else np.ravel(components)
    if chosen.dtype.kind not in "iu" or not np.isin(chosen, numbers).all():
        raise ValueError(f"components={components!r} must be numbers from 1 to {len(shares)}.")
    names = latent.names or [f"Component {number}" for number in numbers]
    return {a: f"{names[a]} ({shares[a]:.1%} of X variance)" for a in (chosen - 1).tolist()}
