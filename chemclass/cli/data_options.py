"""The options that select data. Each is stored under the name of its field in `Files`."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any


def add_table(group: Any) -> None:
    group.add_argument("--sheet", metavar="NAME", help="the Excel sheet, by name or number")
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the table starts with names"
    )


def add_samples(group: Any) -> None:
    group.add_argument(
        "--x",
        metavar="COLS",
        action="append",
        help="the variables: names, FIRST:LAST ranges or a .mat variable",
    )
    group.add_argument("--id", metavar="COL", help="the sample names")
    group.add_argument("--ignore", metavar="COLS", action="append", help="columns to leave out")
    group.add_argument("--samples-in", choices=["rows", "columns"], type=str.lower)
    add_table(group)


def add_study_data(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="DATA", help="a CSV, TSV, text, Excel or .mat file")
    data = parser.add_argument_group("data")
    data.add_argument(
        "--y", metavar="NAME", required=True, help="the column or variable of classes"
    )
    add_samples(data)
    data.add_argument(
        "--groups",
        metavar="COL",
        help="rows to keep in one fold (default: those that share id and class), or 'none'",
    )
    data.add_argument(
        "--exclude-class", metavar="NAME", action="append", help="a class to leave out, such as QC"
    )
    data.add_argument(
        "--impute",
        dest="allow_missing",
        action="store_true",
        help="fill gaps with each training fold's median",
    )
    data.add_argument("--test", metavar="FILE", help="a test set, read like DATA")
    data.add_argument(
        "--x-test", metavar="NAME", help="the test set's variables, as in a .mat file"
    )
    data.add_argument("--y-test", metavar="NAME", help="the test set's classes")
    data.add_argument("--sheet-test", metavar="NAME", help="the test set's Excel sheet")
