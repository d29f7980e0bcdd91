"""What is inside a model: its components, and whichever figures and tables it offers."""

from collections.abc import Callable
from functools import partial

from htmltools import TagChild, tags
from matplotlib.figure import Figure

from chemclass.gui import samples
from chemclass.gui.cards import Cards, Draw, card, hint
from chemclass.gui.forms import button, notice
from chemclass.gui.views.fit import Fit
from chemclass.gui.wording import spelt
from chemclass.models.boundaries import class_boundaries
from chemclass.models.latent import LatentVariables
from chemclass.models.protocol import as_model
from chemclass.study.plan import Run
from chemclass.validation.variables import variable_table

View = Callable[[Fit], TagChild]
_LATENT: dict[str, Callable[[Cards, samples.Shown], TagChild]] = {
    "Scores": samples.scores_view,
    "Loadings": samples.loadings_view,
    "T² and Q": samples.distances_view,
    "Leverage": samples.leverage_view,
}


def views(fit: Fit) -> dict[str, View]:
    """Give the views that this model has."""
    found: dict[str, View] = {}
    if isinstance(fit.model, LatentVariables):
        found |= {name: partial(_latent, view) for name, view in _LATENT.items()}
    for name, drawing in fit.screen.remembered(_drawings, fit.run).items():
        found.setdefault(name, partial(_drawing, name, *drawing))
    if fit.analysis.kept:
        found["Selected variables"] = _kept
    found["Table of variables"] = _variables
    found["Class boundaries"] = _boundaries
    if fit.screen.remembered(fit.model.summaries):
        found["Model tables"] = _tables
    return found


def _latent(view: Callable[[Cards, samples.Shown], TagChild], fit: Fit) -> TagChild:
    evaluation, cards, tools = fit.part(validation=False)
    if view is samples.loadings_view:
        evaluation, cards, tools.children = fit.analysis.training, fit.cards, tools.children[:0]
    of = None
    if spaces := vars(fit.model).get("class_models_"):
        modelled = fit.model.classes_[: len(spaces)].tolist()
        of, field = fit.form.choice("of", modelled, label="Model of class")
        tools.append(field)
    return [tools if tools.children else None, view(cards, fit.shown(evaluation, of))]


def _drawings(run: Run) -> dict[str, tuple[str, Draw]]:
    """Give the model's figures under their first words, but for those that have a view."""
    model, train = as_model(run.result.analysis.model), run.result.data.train
    return {
        _short(caption): (caption, draw)
        for caption, draw in model.figures(train.table, train.y)
        if not caption.startswith(("Scores of the", "Loadings of the"))
    }


def _short(caption: str) -> str:
    """Give a caption's abbreviation, or else its subject.

    >>> _short("Variable importance in projection (VIP)."), _short("The tree, with its cuts.")
    ('VIP', 'Tree')
    """
    for mark in (". ", ":", ",", " of the "):
        caption = caption.partition(mark)[0]
    name = caption.rstrip(".").removeprefix("The ")
    abbreviation = name.partition("(")[2].rstrip(")")
    return abbreviation if abbreviation.isupper() else name[:1].upper() + name[1:]


def _drawing(name: str, caption: str, draw: Draw, fit: Fit) -> TagChild:
    return fit.cards.figure(name, draw, hint(caption))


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
    train, groups = run.result.data.train, fit.analysis.arguments["groups"]
    start = partial(
        screen.bench.start,
        "variables",
        "Refitting for the intervals",
        lambda _: variable_table(fit.analysis.model, train.table, train.y, groups),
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
    return [fit.cards.titled(summary) for summary in fit.screen.remembered(fit.model.summaries)]
