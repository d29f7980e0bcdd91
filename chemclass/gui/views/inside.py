"""What is inside a model: its components, and whichever figures and tables it offers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from htmltools import TagChild, tags
from matplotlib.figure import Figure

from chemclass.gui import samples
from chemclass.gui.cards import Cards, Draw, Marks, card, hint
from chemclass.gui.forms import button, notice
from chemclass.gui.views.fit import Fit
from chemclass.gui.wording import spelt
from chemclass.models.boundaries import class_boundaries
from chemclass.models.class_model import ClassModel
from chemclass.models.protocol import as_model
from chemclass.study.overview import has_components, ranked_variables
from chemclass.study.plan import Run

View = Callable[[Fit], TagChild]
_TITLES = {"vip": "VIP", "s": "S-plot"}
_LATENT: dict[str, Callable[[Cards, samples.Shown], TagChild]] = {
    "Scores": samples.scores_view,
    "Loadings": samples.loadings_view,
    "T² and Q": samples.distances_view,
    "Leverage": samples.leverage_view,
}


def views(fit: Fit) -> dict[str, View]:
    """Give the views that this model has."""
    found: dict[str, View] = {}
    if has_components(fit.model):
        found |= {name: partial(_latent, view) for name, view in _LATENT.items()}
    for name, drawing in fit.screen.remembered(_drawings, fit.run).items():
        found.setdefault(name, partial(_drawing, name, *drawing))
    if len(_modelled(fit)) > 1:
        found["Coomans plot"] = _coomans
    if fit.analysis.kept:
        found["Selected variables"] = _kept
    found["Table of variables"] = _variables
    found["Class boundaries"] = _boundaries
    if fit.screen.remembered(fit.model._summaries):
        found["Model tables"] = _tables
    return found


def _modelled(fit: Fit) -> list[Any]:
    """Give the classes that have a model of their own."""
    count = len(fit.model.class_models_) if isinstance(fit.model, ClassModel) else 0
    return list(fit.model.classes_[:count].tolist())


def _latent(view: Callable[[Cards, samples.Shown], TagChild], fit: Fit) -> TagChild:
    evaluation, cards, tools = fit.part(validation=False)
    if view is samples.loadings_view:
        evaluation, cards, tools.children = fit.analysis.training, fit.cards, tools.children[:0]
    of = None
    if modelled := _modelled(fit):
        of, field = fit.form.choice("of", modelled, label="Model of class")
        tools.append(field)
    return [tools if tools.children else None, view(cards, fit.shown(evaluation, of))]


def _drawings(run: Run) -> dict[str, tuple[str, Draw]]:
    model, train = as_model(run.result.analysis.model), run.result.data.train
    return {_title(draw): (text, draw) for text, draw in model._figures(train.table, train.y)}


def _title(draw: Draw) -> str:
    """Name a figure after the function that draws it."""
    name = getattr(getattr(draw, "func", draw), "__name__", "figure").removeprefix("plot_")
    return _TITLES.get(name, name.replace("_", " ").strip().capitalize())


def _drawing(name: str, caption: str, draw: Draw, fit: Fit) -> TagChild:
    return fit.cards.figure(name, draw, hint(caption))


def _draw_coomans(shown: samples.Shown, pair: tuple[Any, Any], figure: Figure) -> Marks:
    model, table = shown.model, shown.samples.table
    ax = model.plot_coomans(table, shown.samples.y, pair, figure)
    return shown.marks([(ax, model.distances(table)[:, [shown.classes.index(c) for c in pair]])])


def _coomans(fit: Fit) -> TagChild:
    (evaluation, cards, tools), modelled = fit.part(validation=False), _modelled(fit)
    first, across = fit.form.choice("first", modelled, label="Class")
    second, up = fit.form.choice("second", [c for c in modelled if c != first], label="against")
    tools.append(across, up)
    shown = fit.shown(evaluation)
    draw = partial(_draw_coomans, shown, (first, second))
    return [tools, samples.clickable(cards, shown, "Coomans plot", draw)]


def _draw_kept(run: Run, figure: Figure) -> None:
    run.result.analysis.kept.plot(figure, X=run.result.data.train.table)


def _kept(fit: Fit) -> TagChild:
    explained = hint("How often each variable was selected when the folds repeated the selection.")
    kept = fit.analysis.kept
    return [
        fit.cards.figure("Selected variables", partial(_draw_kept, fit.run), explained),
        fit.cards.table("Selection by fold", kept.summary(), kept.to_frame),
    ]


def _variables(fit: Fit) -> TagChild:
    screen, run, title = fit.screen, fit.run, "Table of variables"
    if (table := screen.choices.get(key := f"variables {run.number}")) is not None:
        return fit.cards.frame(title, table)
    start = partial(
        screen.bench.start,
        "variables",
        "Refitting for the intervals",
        lambda _: ranked_variables(run),
        lambda job: screen.choices.update({key: job.value}),
    )
    explained = tags.p(
        "For each variable: what it adds to the model, with jack-knife intervals where the method "
        "has them, and how it parts the classes by itself."
    )
    failed = screen.bench.problems.get("variables")
    make = tags.div(button(screen, "tabulate", "Make the table", start, "primary"))
    return card(title, explained, make, failed and notice(spelt(failed), level="error"))


def _draw_boundaries(run: Run, figure: Figure) -> None:
    train = run.result.data.train
    class_boundaries(run.result.analysis.model, train.table).plot(figure, y=train.y)


def _boundaries(fit: Fit) -> TagChild:
    explained = hint(
        "The class that is assigned at each point of the plane of two scores. A sample that lies "
        "off that plane may be assigned otherwise."
    )
    draw = partial(_draw_boundaries, fit.run)
    return fit.cards.figure("Class boundaries", draw, explained, size=(720, 470))


def _tables(fit: Fit) -> TagChild:
    return [fit.cards.titled(summary) for summary in fit.screen.remembered(fit.model._summaries)]
