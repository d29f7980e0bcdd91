"""How a model was chosen, whether chance could have given it, its rivals, and how to repeat it."""

from functools import partial

import numpy as np
from htmltools import Tag, TagChild, tags

from chemclass.gui.cards import Cards, card, hint
from chemclass.gui.forms import button
from chemclass.gui.views.fit import Fit, settings, title
from chemclass.gui.wording import label
from chemclass.measures import format_number
from chemclass.study.overview import side_by_side

_PERMUTATIONS = 199
_FIGURES = {
    "ner": "NER",
    "not_assigned": "not assigned",
    "strict_ner": "strict NER",
    "mean_auc": "mean AUC",
    "test_strict_ner": "test, strict NER",
}


def selection_title(fit: Fit) -> str:
    """Name the view after what was chosen."""
    name = label(fit.analysis.selection.parameter)
    return f"Choice of {name[0].lower()}{name[1:]}"


def selection(fit: Fit) -> TagChild:
    chosen = fit.analysis.selection
    explained = hint(
        "The chosen value's own error rate flatters it. The Summary therefore comes from double "
        "cross-validation, which makes this choice again within each fold."
    )
    summary = chosen.summary()
    header = [label(name) if name in chosen.best_params else name for name in summary.header]
    return [
        fit.cards.figure(selection_title(fit), chosen.plot, explained, size=(800, 400)),
        fit.cards.table("Candidates", summary._replace(header=header), chosen.to_frame),
    ]


def r2_q2(fit: Fit) -> TagChild:
    found = fit.analysis.r2_q2
    return fit.cards.table("R² and Q²", found.summary(), found.to_frame)


def permutation(fit: Fit) -> TagChild:
    bench, test = fit.screen.bench, fit.analysis.permutation
    if test is not None:
        shares = fit.analysis.r2_q2
        return [
            fit.cards.table("Permutation test", test.summary(), test.to_frame),
            fit.cards.figure("Results by chance", test.plot),
            fit.cards.figure("R² and Q² by chance", shares.plot) if shares else None,
        ]

    def start() -> None:
        bench.restore(fit.run)
        bench.change(bench.plan.with_settings(n_permutations=_PERMUTATIONS))
        bench.fit()

    explained = tags.p(
        "Could chance have given this result? The test shuffles the classes, repeats the whole "
        "validation, and counts how often that does as well."
    )
    run = button(fit.screen, "permute", f"Run {_PERMUTATIONS} permutations", start, "primary")
    return card("Permutation test", explained, tags.div(run))


def all_models(fit: Fit) -> TagChild:
    screen, bench = fit.screen, fit.screen.bench
    frame = screen.remembered(side_by_side, tuple(bench.fits))
    rows: list[Tag] = []
    for run, line in zip(bench.fits, frame.to_dict("records"), strict=True):
        name, number = title(run), run.number
        show = button(screen, f"show-{number}", name, partial(bench.show, run), "quiet")
        forget = partial(bench.forget, run)
        about = f"{line['data']}, {line['samples']} rows · {line['validation'].partition(';')[0]}"
        rows.append(
            tags.tr(
                tags.th(show, hint(settings(run)), hint(about), hint(run.statement), scope="row"),
                [tags.td("–" if np.isnan(line[k]) else format_number(line[k])) for k in _FIGURES],
                tags.td(
                    button(
                        screen,
                        f"forget-{number}",
                        "×",
                        forget,
                        "cross",
                        aria_label=f"Remove model {name}",
                    )
                ),
                class_="current" if run is fit.run else None,
            )
        )
    names = ("model", *_FIGURES.values(), "")
    head = tags.thead(tags.tr([tags.th(name, scope="col") for name in names]))
    explained = hint(
        "The figures are those of validation; strict NER counts unassigned samples as errors. The "
        "best of many tries flatters itself. “Compare methods” on the Model page allows for that."
    )
    links = Cards(screen, "chemclass").table_links("All models", lambda: frame)
    table = tags.table(head, tags.tbody(rows), class_="numbers models")
    return card("All models", table, explained, tools=links)


def script(fit: Fit) -> TagChild:
    explained = hint("Run it in the folder of your data, and it gives exactly these results.")
    result = fit.run.result
    command = result.command()
    return [
        card("Python script", explained, tags.pre(result.script())),
        card("The same on the command line", tags.pre(command)) if command else None,
    ]
