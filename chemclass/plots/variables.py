"""What each variable does in a latent-variable model: loadings, coefficients and VIP."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from chemclass.plots.entries import described
from chemclass.plots.ranking import TOP, Ranking, axis_or_ranking, name_values
from chemclass.plots.scores import component_names
from chemclass.plots.style import (
    LIMIT,
    NEUTRAL,
    AxesArray,
    AxesLike,
    AxLike,
    class_color,
    class_title,
    label_text,
    unmirrored,
)
from chemclass.plots.variable_axis import Floats, VariableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.models.latent import Latent, LatentVariables
    from chemclass.models.plsda import PLSDA
    from chemclass.validation.jackknife import Jackknife


@described
def plot_loadings(
    model: "LatentVariables",
    axes: AxesLike = None,
    *,
    components: int | Sequence[int] | None = None,
    variables: Sequence[Any] | None = None,
    of: Any = None,
) -> AxesArray:
    """Draw the loadings, a panel for each component.

    Parameters
    ----------
    {model}
    {axes}
    {components}
    {variables}
    {of}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_loadings(cc.PLSDA(2).fit(X, y))
    """
    latent = model.latent(of)
    return _by_component(latent, latent.loadings, "Loading", axes, components, variables)


@described
def plot_weights(
    model: "PLSDA",
    axes: AxesLike = None,
    *,
    components: int | Sequence[int] | None = None,
    variables: Sequence[Any] | None = None,
) -> AxesArray:
    """Draw the PLS weights, a panel for each component.

    Parameters
    ----------
    {pls}
    {axes}
    {components}
    {variables}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_weights(cc.PLSDA(2).fit(X, y))
    """
    return _by_component(model.latent(), model.x_weights_, "Weight", axes, components, variables)


def _by_component(
    latent: "Latent",
    values: Floats,
    name: str,
    axes: AxesLike,
    components: int | Sequence[int] | None,
    variables: Sequence[Any] | None,
) -> AxesArray:
    titles, axis = component_names(latent, components), _axis(latent, variables)
    panels = axis.panels(axes, len(titles))
    for ax, (column, title) in zip(panels, titles.items(), strict=True):
        axis.draw(ax, values[:, column], NEUTRAL)
        name_values(ax, axis, name)
        ax.set_title(title, fontsize="medium")
    return panels


@described
def plot_coefficients(
    model: "PLSDA",
    axes: AxesLike = None,
    *,
    variables: Sequence[Any] | None = None,
    mirrored: bool = True,
) -> AxesArray:
    """Draw the coefficients of the preprocessed variables, a panel for each class.

    Parameters
    ----------
    {pls}
    {axes}
    {variables}
    {mirrored}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_coefficients(cc.PLSDA(2).fit(X, y))
    """
    axis = _axis(model.latent(), variables)
    panels = axis.panels(axes, len(unmirrored(model.coefficients_, mirrored)))
    for g, ax in enumerate(panels):
        _draw_coefficients(ax, axis, model.classes_, g, model.coefficients_)
    return panels


@described
def plot_vip(
    model: "PLSDA", ax: AxLike = None, *, variables: Sequence[Any] | None = None, top: int = TOP
) -> "Axes":
    """Draw each variable's VIP: along a spectrum's axis, or ranked if the variables have names.

    The dashed line is at 1, the root mean square of any model's VIP.

    Parameters
    ----------
    {pls}
    {ax}
    {variables}
    top : int, default=25
        How many named variables are shown.

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_vip(cc.PLSDA(2).fit(X, y), top=5)
    """
    axis = _axis(model.latent(), variables, top)
    panel: Axes = axis.panels(ax, 1)[0]
    _draw_vip(panel, axis, model.vip_)
    return panel


@described
def plot_jackknife(
    result: "Jackknife", axes: AxesLike = None, *, variables: Sequence[Any] | None = None
) -> AxesArray:
    """Draw the VIP and then each class's coefficients, all with their intervals.

    Parameters
    ----------
    result : Jackknife
        From `chemclass.jackknife`.
    {axes}
    {variables}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_jackknife(cc.jackknife(cc.PLSDA(2), X, y))
    """
    axis = axis_or_ranking(result.variables if variables is None else variables, len(result.vip))
    panels = axis.panels(axes, 1 + len(result.classes))
    _draw_vip(panels[0], axis, result.vip, result.vip_interval)
    title = f"{100 * result.confidence:g}% jack-knife intervals from {result.method}"
    panels[0].set_title(label_text(title, 56), fontsize="medium")
    for g, ax in enumerate(panels[1:]):
        interval = [limit[:, g] for limit in result.coefficient_interval]
        _draw_coefficients(ax, axis, result.classes, g, result.coefficients, interval)
    return panels


def _axis(
    latent: "Latent", variables: Sequence[Any] | None, top: int | None = None
) -> VariableAxis | Ranking:
    names = latent.variables if variables is None else variables
    return axis_or_ranking(names, len(latent.loadings), top)


def _draw_vip(
    ax: "Axes", axis: VariableAxis | Ranking, vip: Floats, interval: Sequence[Floats] | None = None
) -> None:
    axis.draw(ax, vip, NEUTRAL, interval)
    if isinstance(axis, Ranking):
        ax.axvline(1, **LIMIT)
        ax.set(xlabel="VIP", xlim=(0, None))
    else:
        ax.axhline(1, **LIMIT)
        ax.set(ylabel="VIP", ylim=(0, None))


def _draw_coefficients(
    ax: "Axes",
    axis: VariableAxis | Ranking,
    classes: Any,
    g: int,
    coefficients: Floats,
    interval: Sequence[Floats] | None = None,
) -> None:
    axis.draw(ax, coefficients[:, g], class_color(g), interval)
    name_values(ax, axis, "Coefficient")
    ax.set_title(class_title(classes[g], 50), fontsize="medium")
