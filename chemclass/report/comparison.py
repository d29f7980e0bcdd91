"""The report of a comparison."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from chemclass import plots
from chemclass.report.figures import MOST_CLASSES, picture
from chemclass.report.writing import write_page
from chemclass.study.script import Script

if TYPE_CHECKING:
    from chemclass.study.comparing import Ranking


def write_comparison(
    ranking: "Ranking",
    path: str | PathLike[str],
    spelt: Callable[[str], str],
    script: Script,
) -> None:
    comparison, choice = ranking.comparison, ranking.comparison.choice
    table = comparison.summary()
    pictures = [picture(comparison.plot, "Each model's NER, with its 95% interval.")]
    if len(choice.classes) <= MOST_CLASSES:
        confusion = partial(plots.plot_confusion, choice.class_param, source=choice.source)
        pictures.append(picture(confusion, "Confusion matrix of the whole choice."))
    write_page(
        path,
        "comparison.html.jinja",
        title=f"{ranking.data.title}: comparison of models",
        comparison=comparison,
        ranking=table._replace(notes=list(map(spelt, table.notes))),
        pictures=pictures,
        notes=ranking.data.notes,
        fit_command=ranking.fit_command(),
        command=ranking.command(),
        script=script,
    )
