"""Each sample's response for each class, against the class's threshold."""

from typing import TYPE_CHECKING

import numpy as np

from chemclass.plots.classes import dots
from chemclass.plots.entries import described
from chemclass.plots.style import (
    LIMIT,
    AxesArray,
    AxesLike,
    class_color,
    label_text,
    panel_axes,
    panel_title,
    unmirrored,
)

if TYPE_CHECKING:
    from chemclass.validation.evaluation import Evaluation


@described
def plot_responses(
    evaluation: "Evaluation", axes: AxesLike = None, *, mirrored: bool = True
) -> AxesArray:
    """Draw each sample's response, a panel per class: members in colour, filled if accepted.

    A single fitted model's threshold is dashed. In validation each fold has its own, so there the
    filling alone shows the decisions.

    Parameters
    ----------
    evaluation : Evaluation
        From `evaluate`, `cross_validate` or `double_cross_validate`.
    {axes}
    {mirrored}

    {panels}

    Examples
    --------
    {wines}
    >>> axes = cc.plots.plot_responses(cc.cross_validate(cc.PLSDA(2), X, y))
    """
    panels = panel_axes(axes, len(unmirrored(evaluation.responses, mirrored)), (3.6, 3.1))
    numbers, style = evaluation.rows + 1, dots(len(evaluation.rows))
    for g, ax in enumerate(panels):
        responses, member = evaluation.responses[:, g], evaluation.true_codes == g
        ax.set(xlabel="Sample number", ylabel=label_text(_capital(evaluation.response_name), 24))
        if np.isnan(responses).all():
            ax.set(xticks=[], yticks=[])
            panel_title(ax, evaluation.classes[g], "no responses: the model lacks this class")
            continue
        accepted = evaluation.accepted[:, g]
        for side, color in ((~member, "0.6"), (member, class_color(g))):
            for rows, face in ((side & ~accepted, "none"), (side & accepted, color)):
                ax.plot(numbers[rows], responses[rows], marker="o", color=color, mfc=face, **style)
        ax.locator_params(axis="x", nbins=4, integer=True)
        detail = evaluation.source
        if evaluation.thresholds is not None:
            ax.axhline(evaluation.thresholds[g], **LIMIT)
            detail += f", threshold {evaluation.thresholds[g]:.3g} (dashed)"
        panel_title(ax, evaluation.classes[g], detail, "members in colour; filled if accepted")
    return panels


def _capital(text: str) -> str:
    # A name such as "p-value" or "log Q" keeps its other letters.
    return text if text[1:2] == "-" else text[:1].upper() + text[1:]
