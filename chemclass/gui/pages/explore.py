"""Explore: the samples before and after a treatment, their PCA, and single variables."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from htmltools import Tag, TagChild, tags
from matplotlib.figure import Figure

from chemclass.gui import samples
from chemclass.gui.cards import Cards, hint, row
from chemclass.gui.forms import Form, button, contained, notice, tabs
from chemclass.gui.pages.data import missing_data
from chemclass.gui.screen import Screen
from chemclass.gui.treatment import left_out_chips, treatment_fields
from chemclass.gui.wording import spelt
from chemclass.plots import plot_boxes
from chemclass.plots.overview import plot_missing, plot_spectra, plot_wilks
from chemclass.study.data import Data
from chemclass.study.left_out import LeftOut
from chemclass.study.looking import Look, colourings, has_axis, look_at

#: With so few named variables, two figures of them fit side by side.
_FEW = 20


class _Seen(NamedTuple):
    look: Look
    cards: Cards
    shown: samples.Shown


def page(screen: Screen) -> Tag:
    if missing := missing_data(screen):
        return missing
    bench, form = screen.bench, Form(screen, "explore")
    assert bench.data is not None
    plan, count = bench.plan, screen.choices.get("components")
    side = [
        *treatment_fields(form),
        form.number(
            "n_components",
            count,
            screen.chooser("components"),
            "Found automatically",
            label="Principal components",
        ),
        tags.hr(),
        left_out_chips(screen),
        _range_fields(screen) if has_axis(bench.data.train) else None,
    ]
    try:
        settings = plan.study.data, plan.left_out, plan.steps, plan.study.scaling, count
        look = screen.remembered(look_at, bench.data, *settings)
    except (ValueError, TypeError) as error:
        content: TagChild = form.failure(bench.message(error))
    else:
        cards = Cards(screen, "explore", plan.left_out.statement(bench.data))
        content = _content(_Seen(look, cards, screen.remembered(_shown, look)))
    work = tags.div(tags.div(content, class_="stack"), class_="work")
    return tags.div(tags.aside(side), work, class_="columns")


def _shown(look: Look, column: str | None = None) -> samples.Shown:
    train = look.kept.train
    train = replace(train, y=train.columns[column]) if column else train
    return samples.Shown(train, look.found.pca, look.data, look.left_out)


def _content(seen: _Seen) -> TagChild:
    look, cards, _ = seen
    views = {
        "Spectra" if has_axis(look.kept.train) else "Profiles": _spectra,
        "PCA scores": _scores,
        "Loadings": _loadings,
        "Outliers": _outliers,
        "Variables": _variables,
    }
    views |= {"Missing values": _gaps} if look.found.samples["missing"].any() else {}
    name, menu = tabs(cards.screen, "explore", views, "switch")
    report = cards.file_button("Report", "-report.html", partial(look.save_report, spelt=spelt))
    return [
        tags.div(menu, tags.span(class_="grow"), report, class_="tools"),
        tags.div([notice(note) for note in look.notes], class_="notices"),
        contained(cards.screen, partial(views[name], seen)),
    ]


def _leave_out(screen: Screen, ends: Any) -> None:
    bench = screen.bench
    assert bench.data is not None
    bench.leave_out(bench.plan.left_out.with_range(bench.data.train, *ends))


def _range_fields(screen: Screen) -> TagChild:
    form, keys = Form(screen, "range"), ("range from", "range to")

    def leave_out() -> None:
        _leave_out(screen, map(screen.choices.get, keys))
        screen.choices.update(dict.fromkeys(keys))

    ends = [form.number(key[6:], screen.choices.get(key), screen.chooser(key)) for key in keys]
    return [
        row(*ends, look="pair"),
        button(screen, "leave-out-range", "Leave out this range", leave_out),
    ]


def _draw_given(data: Data, left_out: LeftOut, figure: Figure) -> None:
    train = left_out.applied(data).train
    ax = plot_spectra(train.table, train.y, figure)
    for low, high in left_out.ranges:
        ax.axvspan(low, high, color="0.5", alpha=0.25, linewidth=0.8, zorder=3)


def _spectra(seen: _Seen) -> TagChild:
    look, cards, _ = seen
    screen, on_axis = cards.screen, has_axis(look.kept.train)
    abreast = not on_axis and len(look.kept.train.variables) <= _FEW
    size = (440, 470) if abreast else (900, 222 if on_axis else 330)
    given = cards.figure(
        "As measured",
        partial(_draw_given, look.data, look.left_out),
        size=size,
        brush=partial(_leave_out, screen) if on_axis else None,
        aside="Drag over a range to leave it out." if on_axis else None,
    )
    title, table, switch = "After scaling", look.scaled, None
    if screen.bench.plan.steps:
        stage, switch = tabs(screen, "stage", ["Treated", "Also scaled"], "switch")
        title = "After the treatment" + " and scaling" * (stage != "Treated")
        table = look.found.treated if stage == "Treated" else table
    draw = partial(plot_spectra, table, look.found.labels)
    both = [given, cards.figure(title, draw, size=size, aside=switch)]
    return row(both) if abreast else both


def _scores(seen: _Seen) -> TagChild:
    look, cards, shown = seen
    if not (columns := cards.screen.remembered(colourings, look.kept.train)):
        return samples.scores_view(cards, shown)
    options = {None: "Class" if shown.samples.y is not None else "Nothing"} | {
        c: c for c in columns
    }
    column, field = Form(cards.screen, "scores").choice("colour", options, label="Colour by")
    if column:
        shown = cards.screen.remembered(_shown, look, column)
    return [tags.div(field, class_="tools"), samples.scores_view(cards, shown)]


def _loadings(seen: _Seen) -> TagChild:
    look, cards, shown = seen
    pca = look.found.pca
    variance = cards.figure("Explained variance", pca.plot_explained_variance, size=(500, 320))
    tables = [cards.table("Components", summary) for summary in pca._summaries()[:1]]
    return [samples.loadings_view(cards, shown), row(variance, tables, look="wide-first")]


def _outliers(seen: _Seen) -> TagChild:
    look, cards, shown = seen
    clear = cards.titled(cards.screen.remembered(look.found.tables, 50)["Outliers"][0])
    return samples.distances_view(cards, shown, clear)


def _draw_wilks(look: Look, figure: Figure) -> None:
    plot_wilks(look.found.variables["wilks_lambda"], figure)


def _draw_boxes(look: Look, variable: str, figure: Figure) -> None:
    plot_boxes(look.found.treated, look.found.labels, variable, figure)


def _variables(seen: _Seen) -> TagChild:
    look, cards, _ = seen
    ranked = look.ranked_variables
    name, field = Form(cards.screen, "boxes").choice("variable", list(ranked.index))
    draw, tools = partial(_draw_boxes, look, name), tags.div(field, class_="tools")
    boxes = cards.figure("One variable by class", draw, size=(365, 370), above=tools)
    if "wilks_lambda" not in ranked:
        return [boxes, hint("With classes, Wilks' lambda shows which variables part them.")]
    wilks = cards.figure("Wilks' lambda", partial(_draw_wilks, look), size=(540, 410))
    explained = (
        "Wilks' lambda is the share of a variable's variance that lies within the classes: the "
        "lower, the better it parts them. FDR is the false discovery rate of its p."
    )
    return [row(wilks, boxes, look="wide-first"), cards.frame("All variables", ranked, explained)]


def _gaps(seen: _Seen) -> TagChild:
    look, cards, _ = seen
    summary = cards.screen.remembered(look.found.tables)["Missing values"][0]
    notes = [hint(text) for text in (summary.title, *summary.notes)]
    return cards.figure("Missing values", partial(plot_missing, look.found.given), *notes)
