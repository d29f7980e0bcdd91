"""ROC, threshold and precision-recall figures."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.plots.entries import described
from chemclass.plots.style import (
    GUIDE,
    LEGEND_ROWS,
    LINE_STYLES,
    MARKERS,
    PANEL_SIZE,
    AxesArray,
    AxesLike,
    AxLike,
    class_color,
    class_line,
    label_text,
    legend_beside,
    panel_axes,
    panel_title,
    single_axes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    from chemclass.measures import Curve, PrecisionRecall, Roc

# A little room, so that the frame does not hide a curve that runs along 0 or 1.
_UNIT = (-0.03, 1.03)
_LINE_HEIGHT = 0.17


@described
def plot_roc(*rocs: "Roc", axes: AxesLike = None, labels: Sequence[str] | None = None) -> AxesArray:
    """Draw one ROC panel per class, overlaying results such as training, validation and test.

    Titles give each AUC with its 95% interval. A marker is the model's operating point: its own
    decisions for that class, over all samples.

    Parameters
    ----------
    *rocs : Roc
        One or more results of `evaluation.roc()` or `chemclass.roc`.
    {axes}
    labels : list of str, default=None
        A name for each result; by default its kind, such as "test".

    {panels}

    Examples
    --------
    {wines}
    >>> rocs = [cc.cross_validate(model, X, y).roc() for model in (cc.PLSDA(), cc.KNN())]
    >>> axes = cc.plots.plot_roc(*rocs, labels=["PLS-DA", "kNN"])
    """
    if not rocs or not all(hasattr(roc, "curves") for roc in rocs):
        raise TypeError("plot_roc takes one or more results of roc(); pass axes by keyword.")
    if labels is not None and (isinstance(labels, str) or len(labels) != len(rocs)):
        raise ValueError(f"labels={labels!r} must list one name for each of {len(rocs)} results.")
    classes = list(dict.fromkeys(curve.label for roc in rocs for curve in roc.curves))
    # In full, this name would push its interval on to another line.
    names = [roc.source.replace("double cross-validated", "double CV") for roc in rocs]
    if labels is not None:
        names = list(map(str, labels))
    if len(rocs) > 1 and (len(set(names)) < len(names) or "" in names):
        names = [f"{name or 'curve'} {number}" for number, name in enumerate(names, 1)]
    size = PANEL_SIZE[0], PANEL_SIZE[1] + _LINE_HEIGHT * len(rocs)
    panels = panel_axes(axes, len(classes), size)
    titles: list[list[str]] = [[] for _ in classes]
    legends: list[dict[str, Any]] = [{} for _ in classes]
    for turn, (roc, name) in enumerate(zip(rocs, names, strict=True)):
        marker, dashes = MARKERS[turn % len(MARKERS)], LINE_STYLES[turn % len(LINE_STYLES)]
        for curve, area in zip(roc.curves, _areas(roc), strict=True):
            g = classes.index(curve.label)
            titles[g].append(_with_source(name, area))
            drawn = _draw_roc(panels[g], curve, marker, color=class_color(g), linestyle=dashes)
            if drawn and len(rocs) > 1:
                legends[g][name] = drawn
            elif len(drawn) == 2:
                legends[g]["operating point"] = drawn[1]
    for ax, label, lines, legend in zip(panels, classes, titles, legends, strict=True):
        if legend:
            texts = [label_text(name, 18) for name in legend]
            # The frame keeps the legend's marker from passing for a point of the plot.
            ax.legend(
                legend.values(),
                texts,
                loc="lower right",
                fontsize="small",
                handlelength=3,
            )
        _roc_frame(ax)
        panel_title(ax, label, *lines)
    return panels


@described
def plot_roc_together(roc: "Roc", ax: AxLike = None) -> "Axes":
    """Draw every class's ROC curve in one panel, with the AUCs in the legend.

    Parameters
    ----------
    {roc}
    {ax}

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_roc_together(cc.cross_validate(cc.PLSDA(2), X, y).roc())
    """
    areas = _areas(roc)
    names = [
        f"{label_text(curve.label, 36, 2)}{': ' if len(str(curve.label)) < 14 else chr(10)}{area}"
        for curve, area in zip(roc.curves, areas, strict=True)
    ]
    columns = math.ceil(len(names) / LEGEND_ROWS)
    lines = sum(name.count("\n") + 1.4 for name in names) / columns
    ax = single_axes(ax, (4.4 + 3 * columns, max(4.2, 0.15 * lines + 0.9)))
    for g, (curve, name) in enumerate(zip(roc.curves, names, strict=True)):
        style: dict[str, Any] = class_line(g) | {"label": name}
        if curve.reason:
            ax.plot([], [], **style)
        _draw_roc(ax, curve, MARKERS[0], **style)
    _roc_frame(ax)
    ax.set_title(label_text(f"ROC curves of {_scores_name(roc)}s", 45), fontsize="medium")
    legend_beside(ax, ncols=columns)
    return ax


@described
def plot_thresholds(roc: "Roc", axes: AxesLike = None) -> AxesArray:
    """Draw each class's sensitivity and specificity against the threshold.

    Parameters
    ----------
    {roc}
    {axes}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_thresholds(cc.cross_validate(cc.PLSDA(2), X, y).roc())
    """
    panels = panel_axes(axes, len(roc.curves), (3.6, 3.2))
    for g, ax in enumerate(panels):
        _draw_thresholds(ax, roc, g)
    return panels


@described
def plot_sweep(roc: "Roc", axes: AxesLike = None) -> AxesArray:
    """Draw the toolbox's ROC window: each class's curve beside its rates against the threshold.

    Parameters
    ----------
    {roc}
    {axes}

    Returns
    -------
    ndarray of matplotlib Axes, of shape (n_classes, 2)
        A row for each class.

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_sweep(cc.cross_validate(cc.PLSDA(2), X, y).roc())
    """
    rows = panel_axes(axes, 2 * len(roc.curves), (3.6, 3.2), columns=2).reshape(-1, 2)
    plot_roc(roc, axes=rows[:, 0])
    plot_thresholds(roc, axes=rows[:, 1])
    return rows


@described
def plot_precision_recall(result: "PrecisionRecall", axes: AxesLike = None) -> AxesArray:
    """Draw each class's precision against recall, with its prevalence as a dashed line.

    Parameters
    ----------
    result : PrecisionRecall
        From `evaluation.precision_recall()` or `chemclass.precision_recall`.
    {axes}

    {panels}

    Examples
    --------
    {wines}
    >>> result = cc.cross_validate(cc.PLSDA(2), X, y).precision_recall()
    >>> axes = cc.plots.plot_precision_recall(result)
    """
    panels = panel_axes(axes, len(result.classes), (PANEL_SIZE[0], PANEL_SIZE[1] + _LINE_HEIGHT))
    for g, ax in enumerate(panels):
        precision, area = result.precision[g], "no average precision"
        if not np.isnan(result.average_precision[g]):
            area = f"average precision {result.average_precision[g]:.3f}"
            # The area under these steps is the average precision.
            recall, precision = np.append(0, result.recall[g]), np.append(precision[0], precision)
            ax.plot(recall, precision, drawstyle="steps-pre", color=class_color(g))
        ax.axhline(result.prevalence[g], linestyle="--", **GUIDE)
        _unit_square(ax, "Recall (sensitivity)", "Precision")
        baseline = f"prevalence {result.prevalence[g]:.3f} (dashed)"
        panel_title(ax, result.classes[g], _with_source(result.source, area), baseline)
    return panels


def _scores_name(roc: "Roc") -> str:
    return f"{roc.source} {roc.score_name}".strip()


def _with_source(source: str, text: str) -> str:
    return f"{source}: {text}" if source else text


def _areas(roc: "Roc") -> list[str]:
    """Write each class's AUC with its interval, or with its number of steps."""
    if roc.steps is None:
        details = [
            "no interval" if np.isnan(low) else f"{low:.3f}–{high:.3f}"
            for low, high in zip(*roc.auc_interval(warn=False), strict=True)
        ]
    else:
        details = [f"{roc.steps} steps"] * len(roc.curves)
    return [
        f"no AUC, {curve.reason}" if curve.reason else f"AUC {curve.auc:.3f} ({detail})"
        for curve, detail in zip(roc.curves, details, strict=True)
    ]


def _unit_square(ax: "Axes", xlabel: str, ylabel: str) -> None:
    ax.set(xlim=_UNIT, ylim=_UNIT, xlabel=xlabel, ylabel=ylabel)


def _roc_frame(ax: "Axes") -> None:
    ax.plot([0, 1], [0, 1], **GUIDE)
    _unit_square(ax, "1 − specificity", "Sensitivity")


def _draw_roc(ax: "Axes", curve: "Curve", marker: str, **style: Any) -> tuple["Line2D", ...]:
    """Draw and return the curve and its operating point, as far as they exist."""
    if curve.reason:
        return ()
    drawn = ax.plot(curve.fpr, curve.tpr, **style)
    if point := curve.operating_point:
        drawn += ax.plot(*point, marker, color=style["color"], mec="white", ms=7, zorder=3)
    return tuple(drawn)


def _draw_thresholds(ax: "Axes", roc: "Roc", g: int) -> None:
    curve = roc.curves[g]
    ax.set(ylim=_UNIT, xlabel=label_text(f"Threshold on the {roc.score_name}"), ylabel="Rate")
    if curve.reason:
        panel_title(ax, curve.label, _with_source(roc.source, f"no curve, {curve.reason}"))
        return
    # Exact rates hold from one score down to the next; a sweep knows them only at its thresholds.
    steps = "default" if roc.steps else "steps-post"
    rates = {"sensitivity": curve.tpr[1:], "specificity": 1 - curve.fpr[1:]}
    for (name, rate), dashes in zip(rates.items(), LINE_STYLES, strict=False):
        ax.plot(
            curve.thresholds[1:],
            rate,
            linestyle=dashes,
            label=name,
            color=class_color(g),
            drawstyle=steps,
        )
    detail = f"{_scores_name(roc)}s"
    if curve.cut is not None:
        ax.axvline(curve.cut, **GUIDE)
        detail += f", threshold {curve.cut:.3g}"
    ax.locator_params(axis="x", nbins=5)
    # The curves cross the whole panel, so the legend gets a strip of its own above them.
    ax.set(ylim=(_UNIT[0], 1.18), yticks=np.linspace(0, 1, 6))
    ax.legend(
        loc="upper center",
        ncols=2,
        fontsize="small",
        edgecolor="none",
        framealpha=1,
        borderaxespad=0.2,
    )
    panel_title(ax, curve.label, detail)
