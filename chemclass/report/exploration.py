"""The page of a first look at the data."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from chemclass.io.writing import check_report_path
from chemclass.report.figures import picture
from chemclass.report.writing import write_page
from chemclass.study.script import Script

if TYPE_CHECKING:
    from chemclass.study.explore import Exploration

_MOST_LISTED = 25


def write_exploration(
    exploration: "Exploration",
    path: str | PathLike[str],
    title: str,
    notes: Iterable[str],
    command: str | None,
    setup: str | None,
) -> None:
    check_report_path(path)
    pictures = {
        heading: [picture(draw, caption) for caption, draw in drawings]
        for heading, drawings in exploration.figures().items()
    }
    # Nothing here is drawn at random.
    arguments = exploration.arguments | {"random_state": 0}
    write_page(
        path,
        "exploration.html.jinja",
        title=title,
        notes=[notes] if isinstance(notes, str) else list(notes),
        tables=exploration.tables(_MOST_LISTED),
        pictures=pictures,
        references=exploration.pca.references,
        command=command,
        script=Script(arguments, setup, "explore", "exploration"),
    )
