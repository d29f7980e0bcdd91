"""Results: one fitted model from every side, and all of them side by side."""

from functools import partial

from htmltools import Tag, TagChild, tags

from chemclass.gui.cards import empty, hint
from chemclass.gui.forms import Form, button, contained, link, notice, tabs
from chemclass.gui.screen import Screen
from chemclass.gui.views import checks, inside, performance
from chemclass.gui.views.fit import Fit, settings, stale_notice, title
from chemclass.gui.wording import spelt, value_label


def page(screen: Screen) -> Tag:
    bench = screen.bench
    if (run := bench.shown) is None:
        way = link(screen, "to-model", "Go to Model", "Model")
        return empty("No results yet", "Fit a model, and its results appear here.", way)
    fit = Fit(screen, run)
    groups = _views(fit)
    views = {name: view for group in groups.values() for name, view in group.items()}
    headings = {next(iter(group)): heading for heading, group in groups.items()}
    name, menu = tabs(screen, "results", views, "list", headings)
    runs = {each.number: each for each in bench.fits}
    names = {number: title(each) for number, each in runs.items()}
    choice = Form(screen, "shown").select("model", names, run.number, lambda n: bench.show(runs[n]))
    content = tags.div(
        _head(fit), _cautions(fit), contained(screen, partial(views[name], fit)), class_="stack"
    )
    # With another id, each view starts at its top.
    work = tags.div(content, class_="work", id=f"view-{list(views).index(name)}")
    return tags.div(tags.aside(choice, menu), work, class_="columns narrow")


def _views(fit: Fit) -> dict[str, dict[str, inside.View]]:
    chosen = {checks.selection_title(fit): checks.selection} if fit.analysis.selection else {}
    chosen |= {"R² and Q²": checks.r2_q2} if fit.analysis.r2_q2 else {}
    return {
        "Performance": {
            "Summary": performance.summary,
            "ROC curves": performance.roc,
            "Thresholds": performance.thresholds,
            "Responses": performance.responses,
            "Misclassified": performance.misclassified,
            "All models": checks.all_models,
        },
        "Checks": {
            **chosen,
            "Permutation test": checks.permutation,
            "Python script": checks.script,
        },
        "Inside the model": inside.views(fit),
    }


def _head(fit: Fit) -> Tag:
    run, cards = fit.run, fit.cards
    files = [
        cards.script_button(run.result.script),
        cards.file_button("Model", ".chemclass", run.result.save_model),
        cards.file_button(
            "Report", "-report.html", partial(run.result.save_report, spelt=spelt), "primary"
        ),
    ]
    name = tags.h1(f"{value_label('method', run.plan.study.method)} of {run.data.title}")
    named = tags.div(name, hint(settings(run)), class_="grow")
    return tags.div(named, tags.div(files, class_="buttons"), class_="tools")


def _cautions(fit: Fit) -> Tag:
    screen, bench, run = fit.screen, fit.screen.bench, fit.run
    again = button(screen, "fit", "Fit again", bench.fit, "quiet") if bench.settled else None
    failed = bench.problems.get("model")
    cautions: list[TagChild] = [
        stale_notice(screen, run, bench.plan.differences(run.plan), again),
        notice(spelt(failed), level="error") if failed else None,
        notice(run.statement) if run.statement else None,
    ]
    return tags.div(cautions, class_="notices")
