"""The commands. A file here declares one, and its namesake in `cli/` runs it.

It has `PLACE` in the list of commands, a line of `HELP`, and `add_options(parser)`.
All are loaded for `chemclass --help`, so they import no library.
"""

from typing import Any


def add_json(group: Any) -> None:
    group.add_argument("--json", action="store_true", help="print JSON in place of the tables")


def add_results(group: Any, roc: str | None = None, report: str | None = None) -> None:
    group.add_argument(
        "--roc", metavar="FILE", default=roc, help="draw the ROC curves: .png, .svg or .pdf"
    )
    group.add_argument("--report", metavar="FILE", default=report, help="write an HTML report")
    add_json(group)
