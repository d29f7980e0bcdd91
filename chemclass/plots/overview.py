"""A first look at a table: all its rows, its gaps, and the variables that part the classes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.docstrings import documented
from chemclass.plots.classes import axes_with_legend, class_legend, split_by_class
from chemclass.plots.ranking import axis_or_ranking, name_values
from chemclass.plots.style import NEUTRAL, AxLike, single_axes
from chemclass.plots.variable_axis import Floats, VariableAxis, checked_table, column_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 150
_EXTREME_LINES = 10
_MOST_CELLS = 250
_MOST_STRIPS = 600
_VARIABLES = """
    variables : sequence, default=None
        The variables' names or wavelengths; by default the labels of a DataFrame or Series."""


@documented(variables=_VARIABLES)
def plot_spectra(
    X: Any,
    y: ArrayLike | None = None,
    ax: AxLike = None,
    *,
    variables: Sequence[Any] | None = None,
    classes: Iterable[Any] = (),
) -> "Axes":
    """Draw each sample as a line over the variables, in the colour of its class.

    Of more than 150 samples, some of each class are drawn, and the ten farthest from the mean.

    Parameters
    ----------
    {X}
    y : array-like of shape (n_samples,), default=None
        Each sample's class.
    {ax}
    {variables}
    classes : sequence, default=()
        The order of the colours.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from chemclass.plots import plot_spectra
    >>> ax = plot_spectra([[1, 3, 2], [2, 5, 2]], ["a", "b"], variables=[900, 902, 904])
    """
    table = checked_table(X)
    if variables is None:
        variables = column_names(X, table.shape[1])
    axis, found = VariableAxis.of(variables, table.shape[1]), split_by_class(y, len(table), classes)
    ax = axes_with_legend(ax, found, (axis.width, 3.4), axis.depth)
    owners = np.empty(len(table), int)
    for number, members in enumerate(found):
        owners[members.rows] = number
        ax.plot([], [], color=members.color, label=members.name)
    rows = _thinned(table, [members.rows for members in found])
    positions, *lines = _outlines(np.array(axis.trace(*table[rows])))
    alpha = float(np.clip(5 / np.sqrt(len(rows)), 0.4, 0.9))
    for row, line in zip(rows, lines, strict=True):
        ax.plot(positions, line, color=found[owners[row]].color, linewidth=0.6, alpha=alpha)
    axis.label(ax)
    some = f"{len(rows)} of " * (len(rows) < len(table))
    ax.set_title(f"{some}{len(table)} samples", fontsize="medium")
    class_legend(ax, found)
    return ax


def _outlines(lines: Floats) -> Floats:
    """Keep each narrow strip's lowest and highest point, which look the same and draw sooner."""
    if lines.shape[1] <= 4 * _MOST_STRIPS:
        return lines
    starts = np.linspace(0, lines.shape[1], _MOST_STRIPS, endpoint=False).astype(int)
    ends = [extreme.reduceat(lines, starts, axis=1) for extreme in (np.fmin, np.fmax)]
    # The first line holds the positions, which are NaN where the axis breaks.
    ends[1][0, np.isnan(np.add.reduceat(lines[0], starts))] = np.nan
    return np.stack(ends, axis=-1).reshape(len(lines), -1)


def _thinned(table: Floats, classes: Sequence[NDArray[np.intp]]) -> NDArray[np.intp]:
    """Give the rows to draw, shuffled so that no class covers the others."""
    rng = np.random.default_rng(0)
    if len(table) <= _MOST_LINES:
        return rng.permutation(len(table))
    known = ~np.isnan(table)
    mean = table.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    farthest = np.argsort(np.square(table - mean).sum(axis=1, where=known))[-_EXTREME_LINES:]
    each = (_MOST_LINES - _EXTREME_LINES) // len(classes)
    drawn = np.concatenate([farthest, *(rng.permutation(rows)[:each] for rows in classes)])
    return rng.permutation(np.unique(drawn))


@documented()
def plot_missing(X: Any, ax: AxLike = None) -> "Axes":
    """Draw where values are missing, as a map of samples and variables.

    Parameters
    ----------
    {X}
    {ax}

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from chemclass.plots import plot_missing
    >>> plot_missing([[1, float("nan")], [2, 5]]).get_title()
    '1 of 4 values missing (dark)'
    """
    cells = gaps = np.isnan(checked_table(X))
    # A cell smaller than a pixel would vanish, so neighbours are joined.
    for side, length in enumerate(gaps.shape):
        starts = np.linspace(0, length, min(length, _MOST_CELLS), endpoint=False).astype(int)
        cells = np.logical_or.reduceat(cells, starts, axis=side)
    ax, (n, p) = single_axes(ax, (6.0, 3.8)), gaps.shape
    extent = 0.5, p + 0.5, n + 0.5, 0.5
    ax.imshow(cells, "Greys", aspect="auto", interpolation="nearest", vmin=0, vmax=1, extent=extent)
    ax.locator_params(integer=True)
    ax.set(xlabel="Variable number", ylabel="Sample number")
    ax.set_title(f"{gaps.sum()} of {gaps.size} values missing (dark)", fontsize="medium")
    return ax


@documented(variables=_VARIABLES)
def plot_wilks(
    lambdas: Any,
    ax: AxLike = None,
    *,
    variables: Sequence[Any] | None = None,
    top: int | None = None,
) -> "Axes":
    """Draw 1 − Wilks' lambda, the share of each variable's variance that lies between classes.

    Parameters
    ----------
    lambdas : array-like of shape (n_variables,)
        Such as the column `wilks_lambda` of `variable_table`.
    {ax}
    {variables}
    top : int, default=None
        Rank so many named variables. By default 25 are ranked if there are more than 50.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from chemclass.plots import plot_wilks
    >>> ax = plot_wilks([0.9, 0.3], variables=["Fe", "Cu"])
    """
    if variables is None and hasattr(lambdas, "iloc"):
        variables = list(lambdas.index)
    shares = np.nan_to_num(1 - np.asarray(lambdas, dtype=float))
    axis = axis_or_ranking(variables, len(shares), top)
    panel: Axes = axis.panels(ax, 1)[0]
    axis.draw(panel, shares, NEUTRAL)
    name_values(panel, axis, "1 − Wilks' lambda")
    return panel
