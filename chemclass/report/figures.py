"""The figures of the report, as far as the model has them."""

import base64
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from chemclass import plots
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.foreign import Foreign
from chemclass.models.protocol import adapt
from chemclass.plots.variable_axis import MAX_BARS
from chemclass.validation.evaluation import Evaluation

if TYPE_CHECKING:
    from chemclass.study.analysis import Analysis

#: Beyond this, figures with a panel or a colour per class cannot be read on a page.
MOST_CLASSES = 20
# The size of a drawing grows with its points; that of a bitmap does not.
_MOST_VECTOR_POINTS = 15_000


class Picture(NamedTuple):
    """An image as a data URL, with its natural width in inches."""

    url: str
    width: float
    caption: str


def picture(draw: Callable[[Figure], Any], caption: str) -> Picture:
    figure, file = Figure(), io.BytesIO()
    draw(figure)
    points = sum(np.size(line.get_xdata()) for ax in figure.axes for line in ax.lines)
    kind, mime = ("png", "png") if points > _MOST_VECTOR_POINTS else ("svg", "svg+xml")
    figure.savefig(file, format=kind, dpi=130, facecolor="white")
    data = base64.b64encode(file.getvalue()).decode()
    return Picture(f"data:image/{mime};base64,{data}", figure.get_figwidth(), caption)


def confusion_pictures(evaluations: list[Evaluation]) -> Iterator[Picture]:
    for evaluation in evaluations:
        caption = f"Confusion matrix of the {evaluation.source} predictions."
        yield picture(
            partial(plots.plot_confusion, evaluation.class_param, source=evaluation.source), caption
        )


def curve_pictures(analysis: "Analysis") -> Iterator[Picture]:
    yield picture(
        analysis.plot_roc,
        "ROC curves of each class against the rest, with the AUC and its 95% interval. A marker "
        "is the model's own operating point. Training curves flatter the model.",
    )
    shown = analysis.test or analysis.validation
    yield picture(
        partial(plots.plot_responses, shown, mirrored=False),
        f"Each sample's {shown.source} {shown.response_name}.",
    )


def check_pictures(analysis: "Analysis") -> Iterator[Picture]:
    if analysis.selection is not None:
        yield picture(
            analysis.selection.plot,
            "The choice of the final model. The chosen value's own error rate flatters it, so "
            "the results above come from double cross-validation.",
        )
    if kept := analysis.kept:
        yield picture(
            partial(kept.plot, X=analysis.arguments["X"]),
            "How often each variable was selected when the folds repeated the selection.",
        )
    if (test := analysis.permutation) is not None:
        shown = [name for name in ("error_rate", "auc", "q2") if name in test.observed]
        yield picture(
            partial(test.plot, statistics=shown),
            "What the same validation gives when the class labels are shuffled.",
        )
    if analysis.r2_q2 is not None and len(analysis.r2_q2.correlations):
        yield picture(
            analysis.r2_q2.plot,
            "R²Y and Q² with shuffled labels and the final model's settings. A sound model stands "
            "above them all, and the line of Q² starts below 0.",
        )


def model_pictures(analysis: "Analysis") -> Iterator[Picture]:
    X, y = analysis.arguments["X"], analysis.training.y_true
    model, classes = adapt(analysis.model), analysis.training.classes.tolist()
    # Many variables tend to be a spectrum; few tend to have different units.
    if np.shape(X)[1] > MAX_BARS:
        given = partial(plots.plot_profiles, X, y, classes=classes)
        yield picture(given, "Class means of the training data, as given.")
    entering = model.through_head(X)
    if not isinstance(model.final, Foreign):
        rows, names = model.whole._as_seen(entering)
        means = partial(plots.plot_profiles, rows, y, variables=names, classes=classes)
        yield picture(means, "Class means as the model saw them, after treatment and scaling.")
    seen = " The variables are those that reach the last step." * bool(model.head)
    for caption, draw in model.whole._figures(entering, y):
        yield picture(draw, caption + seen)


def distance_pictures(distances: dict[Evaluation, Diagnostics]) -> Iterator[Picture]:
    for evaluation, diagnostics in distances.items():
        yield picture(
            partial(diagnostics.plot, y=evaluation.y_true, classes=evaluation.classes.tolist()),
            f"Distances of the {evaluation.source} rows within the model (T²) and from it (Q).",
        )
