"""The Model page's comparison of methods."""

from functools import partial

from htmltools import TagChild, tags

from chemclass.gui.cards import Cards, hint, tiles
from chemclass.gui.forms import Form, button, notice
from chemclass.gui.screen import Screen
from chemclass.gui.views.fit import stale_notice
from chemclass.gui.wording import in_order, spelt
from chemclass.measures import format_number
from chemclass.measures.display import format_interval
from chemclass.models.catalog import estimators
from chemclass.study.plan import Run


def method_choice(form: Form) -> list[TagChild]:
    """Make the controls that say what is compared."""
    screen = form.screen
    explained = hint(
        "Methods and treatments meet on the same folds, and each is tuned inside them. By default "
        "they are those that suit the data: spectra or a table. Steps that you add under "
        "“Treatment” run before each candidate's own."
    )
    chosen, setter = screen.choices.get("methods") or (), screen.chooser("methods")
    methods = in_order("method", estimators())
    only = form.several("method", methods, chosen, setter, "The usual ones", label="Methods")
    return [only, explained]


def outcome(screen: Screen, run: Run) -> TagChild:
    """Show a comparison's ranking, each row with a button that fits it."""
    ranking, bench = run.result, screen.bench
    comparison, cards = ranking.comparison, Cards(screen, "comparison", run.statement)
    files = [
        cards.script_button(ranking.script),
        cards.file_button("Report", "-report.html", partial(ranking.save_report, spelt=spelt)),
    ]
    whole = comparison.choice_score
    figures = [
        ("Best", comparison.best, "by NER, with unassigned samples as errors"),
        (
            "NER of the whole choice",
            format_number(whole.ner),
            f"{format_interval(whole.low, whole.high)}; the figure to quote",
        ),
    ]
    summary = screen.remembered(comparison.summary)
    fits = [
        button(
            screen,
            f"fit-{place}",
            "Fit",
            partial(bench.fit_candidate, name),
            "quiet",
            aria_label=f"Fit {name}",
        )
        for place, name in enumerate(comparison.evaluations)
    ]
    rows = [[*line, fit] for line, fit in zip(summary.rows, fits, strict=True)]
    summary = summary._replace(header=[*summary.header, ""], rows=rows)
    return [
        tags.div(
            tags.h1("Comparison"),
            tags.div(files, class_="buttons"),
            class_="tools",
            data_news=str(id(run)),
        ),
        stale_notice(screen, run, bench.plan.differences(run.plan, comparing=True)),
        notice(run.statement) if run.statement else None,
        tiles(figures),
        cards.table("Ranking", summary, comparison.to_frame),
        cards.figure("Ranking with intervals", comparison.plot),
    ]
