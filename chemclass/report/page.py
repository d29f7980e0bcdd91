"""Putting the report of an analysis together."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from chemclass.io.writing import check_report_path
from chemclass.models.class_model import ClassModel
from chemclass.models.protocol import adapt
from chemclass.report import figures, methods, results, samples
from chemclass.report.writing import write_page
from chemclass.study.script import Script

if TYPE_CHECKING:
    from chemclass.study.analysis import Analysis


def write_report(
    analysis: "Analysis",
    path: str | PathLike[str],
    title: str | None,
    notes: Iterable[str],
    command: str | None,
    setup: str | Iterable[str] | None,
) -> None:
    check_report_path(path)
    X, X_test = analysis.arguments["X"], analysis.arguments["X_test"]
    data = dict(zip(analysis.evaluations, (X, X, X_test), strict=False))
    held_out = analysis.evaluations[1:]
    model = adapt(analysis.model)
    distances = {
        evaluation: found
        for evaluation, rows in data.items()
        # A class model's distances are its answer, and its own figure shows them.
        if not (evaluation is analysis.validation or isinstance(model.final, ClassModel))
        and (found := model.whole._screened(model.through_head(rows), evaluation.kind))
    }
    by_class = {
        "confusion": figures.confusion_pictures(held_out),
        "curves": figures.curve_pictures(analysis),
        "model": figures.model_pictures(analysis),
        "distances": figures.distance_pictures(distances),
    }
    crowded = len(held_out[-1].classes) > figures.MOST_CLASSES
    pictures = {name: [] if crowded else list(drawn) for name, drawn in by_class.items()}
    write_page(
        path,
        "report.html.jinja",
        title=title or f"Classification by {type(model.last).__name__}",
        subtitle=methods.model_line(analysis),
        headlines=[
            results.headline(e, analysis.copied_rows if e is analysis.test else 0) for e in held_out
        ],
        notes=_lines(notes),
        described=model.final._summaries(),
        analysis=analysis,
        tables={results.heading(e): results.class_table(e) for e in [*held_out, analysis.training]},
        pictures=pictures | {"checks": list(figures.check_pictures(analysis))},
        class_limit=figures.MOST_CLASSES if crowded else None,
        problems=[samples.problem_table(evaluation, data[evaluation]) for evaluation in held_out],
        outliers=[samples.outlier_table(e, found, data[e]) for e, found in distances.items()],
        methods=methods.methods_paragraph(analysis),
        references=methods.references(analysis),
        command=command,
        script=Script(analysis.arguments, "\n".join(_lines(setup or ()))),
    )


def _lines(text: str | Iterable[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)
