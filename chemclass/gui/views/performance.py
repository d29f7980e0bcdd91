"""How well a model classifies: its matrix and measures, ROC curves, thresholds and mistakes."""

from functools import partial
from typing import Any

import numpy as np
from htmltools import TagChild, tags
from matplotlib.figure import Figure

from chemclass.gui.cards import Marks, card, hint, tiles
from chemclass.gui.forms import notice, typed_number
from chemclass.gui.samples import Shown, clickable
from chemclass.gui.views.fit import Fit
from chemclass.gui.wording import label, spelt
from chemclass.measures import format_number
from chemclass.measures.display import format_count
from chemclass.plots import plot_roc
from chemclass.plots.one_sample import draw_threshold, only_panel
from chemclass.plots.style import panel_axes, single_axes
from chemclass.report.results import class_table, headline
from chemclass.report.samples import problem_table
from chemclass.study import overview
from chemclass.study.exports import frame_summary
from chemclass.validation.evaluation import Evaluation

_SLIDER_STEPS = 200


def summary(fit: Fit) -> TagChild:
    evaluation, cards, tools = fit.part()
    copied = fit.analysis.copied_rows if evaluation is fit.analysis.test else None
    head = fit.screen.remembered(headline, evaluation, copied)
    how = f"{head.title}: {head.method}."
    if evaluation is fit.analysis.validation and (selection := fit.analysis.selection):
        # The rules of the choice are in the report, under the parameters' Python names.
        chosen = ", ".join(map(label, dict.fromkeys([selection.parameter, *selection.best_params])))
        how = f"{head.title}: {overview.folds(evaluation)}. Chosen anew in each fold: {chosen}."
    elif evaluation.kind == "training":
        how = "The model has seen these samples, so the figures flatter it."
    tools.append(tags.p(how, class_="hint grow"))
    counts = overview.confusion_frame(evaluation)
    looks = [
        [_cell_look(count, g, h, len(counts)) for h, count in enumerate(line)]
        for g, line in enumerate(counts.to_numpy().tolist())
    ]
    explained = "Rows are the true classes, and columns the assigned ones."
    explained += " The counts are the mean of the repeats." * evaluation.class_param.is_repeated
    texts = frame_summary(counts.map(format_count), [explained])
    measures = fit.screen.remembered(class_table, evaluation)
    return [
        tools,
        tiles((name, value, spelt(remark)) for name, value, remark in head.figures),
        [notice(spelt(note), level="caution") for note in (*head.notes, *fit.run.warnings)],
        cards.table("Confusion matrix", texts, lambda: counts, look="matrix", cells=looks),
        cards.table("Measures", measures, partial(overview.measures_frame, evaluation)),
    ]


def _cell_look(count: float, g: int, h: int, n_classes: int) -> str:
    if not count:
        return "nothing"
    return "right" if g == h else "unassigned" if h == n_classes else "wrong"


def _draw_rocs(evaluations: tuple[Evaluation, ...], steps: int | None, figure: Figure) -> None:
    count = len(evaluations[-1].classes)
    axes: Any = figure
    if count == 4:  # In one row, all four are in sight.
        axes = panel_axes(figure, count, (3.0, 3.1 + 0.17 * len(evaluations)), count)
    plot_roc(*(evaluation.roc(steps) for evaluation in evaluations), axes=axes)


def roc(fit: Fit) -> TagChild:
    kinds = {None: "Exact", 100: "The toolbox's 100 steps"}
    steps, field = fit.form.choice("steps", kinds, label="Curves")
    evaluations = tuple(fit.analysis.evaluations)
    figure = fit.cards.figure(
        "ROC curves",
        partial(_draw_rocs, evaluations, steps),
        hint("Each class against the rest, with its AUC. A marker is the model's own decision."),
        above=tags.div(field, class_="tools"),
    )
    training, *held_out = (
        fit.cards.table(f"AUC, {found.source}", found.summary()._replace(title=""), found.to_frame)
        for found in (fit.screen.remembered(each.roc, steps) for each in evaluations)
    )
    return [figure, held_out, training]


def _draw_threshold(evaluation: Evaluation, g: int, threshold: float, figure: Figure) -> None:
    rates = overview.Rates.at(evaluation, g, threshold)
    point = 1 - rates.specificity, rates.sensitivity
    draw_threshold(evaluation.roc(), g, threshold, point, figure)


def thresholds(fit: Fit) -> TagChild:
    evaluation, cards, tools = part = fit.part()
    screen, g = fit.screen, fit.chosen_class(part)
    curve = screen.remembered(evaluation.roc, None).curves[g]
    if curve.reason:
        return [tools, notice(f"This class has no curve: {curve.reason}.")]
    key = f"threshold {fit.run.number} {curve.label}"
    threshold = screen.choices.get(key)
    if threshold is None:
        threshold = overview.first_threshold(fit.analysis.training, curve.label)

    def move(value: Any) -> None:
        screen.choices[key] = overview.as_threshold(value)

    scores = curve.thresholds[np.isfinite(curve.thresholds)]
    low, high = float(scores.min()), float(scores.max())
    slider = tags.input(
        screen.on("view-slider", lambda text: move(float(f"{float(text):.5g}"))),
        {"type": "range", "min": low, "max": high, "step": (high - low) / _SLIDER_STEPS or 1},
        value=threshold,
        aria_label="Threshold",
    )
    tools.append(slider, fit.form.text("threshold", f"{threshold:.5g}", move, read=typed_number))
    rates = overview.Rates.at(evaluation, g, threshold)
    found = f"{rates.members_above} of {rates.members} members lie above"
    refused = f"{rates.others - rates.others_above} of {rates.others} others do not"
    if len(np.unique(evaluation.rows)) < len(evaluation.rows):
        found, refused = (f"{text}, summed over the repeats" for text in (found, refused))
    figures = [
        ("Sensitivity", format_number(rates.sensitivity), found),
        ("Specificity", format_number(rates.specificity), refused),
        ("AUC", format_number(curve.auc), "over all thresholds"),
    ]
    explained = hint(
        "Moving the threshold shows what it would give; the model keeps its own rule. "
        "A threshold that is picked on these samples will do less well on new ones."
    )
    draw = partial(_draw_threshold, evaluation, g, threshold)
    figure = cards.figure(f"Threshold of class {curve.label}", draw, explained, size=(900, 335))
    return [tools, tiles(figures), figure]


def _draw_responses(evaluation: Evaluation, g: int, shown: Shown, figure: Figure) -> Marks:
    ax = single_axes(figure)
    evaluation.plot_responses(only_panel(ax, g, len(evaluation.classes)))
    points = np.column_stack([evaluation.rows + 1, evaluation.responses[:, g]])
    return Marks([(ax, points)], evaluation.rows, shown.names)


def responses(fit: Fit) -> TagChild:
    evaluation, cards, tools = part = fit.part()
    g, shown = fit.chosen_class(part), fit.shown(evaluation)
    draw = partial(_draw_responses, evaluation, g, shown)
    return [tools, clickable(cards, shown, "Responses", draw)]


def misclassified(fit: Fit) -> TagChild:
    evaluation, cards, tools = fit.part()
    table = problem_table(evaluation, fit.shown(evaluation).named_rows)
    every = fit.cards.table_links("Predictions", fit.run.result.predictions)
    explained = hint("Each sample's assigned class and responses, in every set.")
    return [
        tools,
        card("All predictions", explained, tools=every),
        cards.table("Misclassified and unassigned samples", table, look="words"),
    ]
