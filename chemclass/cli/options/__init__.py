"""The commands. A file here declares one, and its namesake in `cli/` runs it.

It has `PLACE` in the list of commands, a line of `HELP`, and `add_options(parser)`.
All are loaded for `chemclass --help`, so they import no library.
"""

from collections.abc import Collection
from typing import Any

from chemclass.study.settings import SETTINGS


def add_settings(parser: Any, names: Collection[str] | None = None) -> None:
    """Add the options of a study's settings, or of those that are named."""
    groups = {name: parser.add_argument_group(name) for name in ("model", "validation")}
    for setting in SETTINGS:
        if names is None or setting.name in names:
            about = setting.metadata
            groups[about["group"]].add_argument(
                about["flag"], dest=setting.name, **about["parsing"]
            )


def add_json(group: Any) -> None:
    group.add_argument("--json", action="store_true", help="print JSON in place of the tables")


def add_results(group: Any, roc: str | None = None, report: str | None = None) -> None:
    group.add_argument(
        "--roc", metavar="FILE", default=roc, help="draw the ROC curves: .png, .svg or .pdf"
    )
    group.add_argument("--report", metavar="FILE", default=report, help="write an HTML report")
    add_json(group)
