"""Each class's mean spectrum, or mean of each variable."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.plots.classes import axes_with_legend, class_legend, split_by_class
from chemclass.plots.entries import described
from chemclass.plots.ranking import TOP, Ranking, axis_or_ranking
from chemclass.plots.style import MARKERS, AxLike, class_line
from chemclass.plots.variable_axis import Floats, VariableAxis, checked_table, column_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@described
def class_means(X: ArrayLike, y: ArrayLike, *, scaled: bool = False) -> dict[Any, Floats]:
    """Give each class's mean of each variable, skipping missing values.

    Parameters
    ----------
    {X}
    y : array-like of shape (n_samples,)
        Each sample's class.
    scaled : bool, default=False
        Autoscale X first.

    Returns
    -------
    dict of ndarray of shape (n_variables,)
        The means, by class.

    Examples
    --------
    >>> import chemclass as cc
    >>> cc.plots.class_means([[1, 2], [3, 6], [5, 5]], ["a", "a", "b"])
    {'a': array([2., 4.]), 'b': array([5., 5.])}
    """
    table = checked_table(X)
    if scaled:
        # Measuring from a value of the column makes a constant column exactly 0.
        table = table - np.fmin.reduce(table)
        table -= _mean(table)
        spread = np.sqrt(_mean(table**2, ddof=1))
        table /= np.where(spread > 0, spread, 1)
    return {members.label: _mean(table[members.rows]) for members in split_by_class(y, len(table))}


def _mean(table: Floats, ddof: int = 0) -> Floats:
    counts = np.count_nonzero(~np.isnan(table), axis=0) - ddof
    means: Floats = np.nansum(table, axis=0) / np.where(counts > 0, counts, np.nan)
    return means


@described
def plot_profiles(
    X: Any,
    y: ArrayLike,
    ax: AxLike = None,
    *,
    scaled: bool = False,
    variables: Sequence[Any] | None = None,
    classes: Iterable[Any] = (),
) -> "Axes":
    """Draw each class's mean spectrum, or its mean of each variable.

    Parameters
    ----------
    {X}
    y : array-like of shape (n_samples,)
        Each sample's class.
    {ax}
    scaled : bool, default=False
        Autoscale X first, which suits variables of different units.
    {variables}
    {classes}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_profiles(X, y, scaled=True)
    """
    means = class_means(X, y, scaled=scaled)
    n_rows, n_variables = np.shape(X)
    if variables is None:
        variables = column_names(X, n_variables)
    axis, found = VariableAxis.of(variables, n_variables), split_by_class(y, n_rows, classes)
    if variables is not None and isinstance(axis_or_ranking(variables, n_variables), Ranking):
        apart = np.ptp(list(class_means(X, y, scaled=True).values()), axis=0)
        shown = np.argsort(-np.nan_to_num(apart), kind="stable")[:TOP]
        means = {label: values[shown] for label, values in means.items()}
        title = f"The {TOP} of {n_variables} variables in which the classes differ most"
        axis = replace(VariableAxis.of([list(variables)[j] for j in shown], TOP), title=title)
    ax = axes_with_legend(ax, found, (axis.width, 3.2), axis.depth)
    for members in found:
        ax.plot(
            *axis.trace(means[members.label]),
            marker=MARKERS[members.position % len(MARKERS)] if axis.bars else "",
            markersize=4,
            linewidth=0.9,
            label=members.name,
            **class_line(members.position),
        )
    axis.label(ax)
    ax.set_ylabel("Class mean, autoscaled" if scaled else "Class mean")
    class_legend(ax, found)
    return ax
