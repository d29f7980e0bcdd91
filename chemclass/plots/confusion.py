"""The confusion matrix as a figure."""

from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.classes import MAX_CLASSES
from chemclass.plots.entries import described
from chemclass.plots.style import AxLike, label_text, single_axes, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.measures import ClassParam


@described
def plot_confusion(measures: "ClassParam", ax: AxLike = None, *, source: str = "") -> "Axes":
    """Draw the counts with their unassigned column, shaded by their share of the true class.

    Parameters
    ----------
    measures : ClassParam
        Such as `evaluation.class_param`.
    {ax}
    source : str, default=""
        A first line for the title, such as "test".

    {panel}

    Examples
    --------
    {wines}
    >>> ax = cc.plots.plot_confusion(cc.cross_validate(cc.PLSDA(2), X, y).class_param)
    """
    counts, n_classes = measures.mean_conf_mat, len(measures.classes)
    if n_classes > MAX_CLASSES:
        raise ValueError(
            f"A figure holds up to {MAX_CLASSES} classes, not {n_classes}: use to_frame()."
        )
    names = [label_text(label, 22) for label in measures.classes]
    longest = text_width(names)
    depth = 0.18 * max(name.count("\n") + 1 for name in names)
    cell = max(
        0.5, 2.6 / (n_classes + 1), text_width(f" {_count(count)} " for count in counts.flat), depth
    )
    upright = longest < cell - 0.1
    size = cell * (n_classes + 1) + longest + 1.2, cell * n_classes + 1.8 + longest * (not upright)
    ax = single_axes(ax, size)

    shares = np.nan_to_num(measures.normalized("row"))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        color = "white" if shares[row, column] > 0.6 else "black" if count else "0.55"
        ax.text(column, row, _count(count), ha="center", va="center", color=color, in_layout=False)
    ax.axvline(n_classes - 0.5, color="black", linewidth=0.8)
    ax.set_xticks(range(n_classes + 1), [*names, "not\nassigned"], rotation=0 if upright else 90)
    if cell < 0.7:
        ax.get_xticklabels()[-1].set_rotation(90)
    ax.set_yticks(range(n_classes), names)
    ax.set(xlabel="Assigned class", ylabel="True class")
    ner = "undefined" if np.isnan(measures.ner) else f"{measures.ner:.3f}"
    lines = [
        label_text(source, 36),
        f"NER {ner}, not assigned {measures.not_ass:.3f}",
        "(unassigned samples count as errors)" * measures.unassigned_as_errors,
    ]
    if measures.not_ass > 0 and not measures.unassigned_as_errors:
        lines.append(f"NER {measures.strict().ner:.3f} with those as errors")
    lines.append("(mean of the repeats)" * measures.is_repeated)
    ax.set_title("\n".join(filter(None, lines)), fontsize="medium")
    return ax


def _count(count: float) -> str:
    return f"{count:.0f}" if round(count, 9) == round(count) else f"{count:.1f}"
