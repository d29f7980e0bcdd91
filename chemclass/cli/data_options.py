"""The options that select data. Each is stored under the name of its field in `Files`."""

from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace
from glob import glob
from os.path import lexists
from typing import Any


class Paths(Action):
    """Stores one path as it is, and several as a tuple. An option is repeated for each."""

    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        super().__init__(option_strings, dest, nargs=1 if option_strings else "+", **options)

    def __call__(self, _: ArgumentParser, namespace: Namespace, words: Any, *__: Any) -> None:
        earlier = getattr(namespace, self.dest) or ()
        paths = [earlier] if isinstance(earlier, str) else list(earlier)
        for word in words:
            # Windows leaves *.spa for the program to expand.
            paths += ([] if lexists(word) else sorted(glob(word))) or [word]  # noqa: PTH207
        setattr(namespace, self.dest, tuple(paths) if len(paths) > 1 else paths[0])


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
    group.add_argument(
        "--metadata", metavar="FILE", help="a second file or sheet with classes, ids or groups"
    )
    group.add_argument(
        "--names",
        metavar="PATTERN",
        help='split sample or file names into columns, as in "{oil}_{sample}_{replicate}"',
    )
    group.add_argument("--id", metavar="COL", help="the sample names")
    group.add_argument("--ignore", metavar="COLS", action="append", help="columns to leave out")
    group.add_argument("--samples-in", choices=["rows", "columns"], type=str.lower)
    add_table(group)


def add_study_data(parser: ArgumentParser, fitting: bool = True) -> None:
    """Add the data and their roles and, if a model is fitted, gaps and a test set."""
    parser.add_argument(
        "path",
        metavar="DATA",
        action=Paths,
        help="a CSV, text, Excel or .mat file, or spectra: files or folders",
    )
    data = parser.add_argument_group("data")
    data.add_argument(
        "--y", metavar="NAME", help="the column or variable of classes; 'folder' for subfolders"
    )
    add_samples(data)
    data.add_argument(
        "--groups",
        metavar="COL",
        help="rows to keep in one fold (default: copies, and rows whose names show them to be "
        "replicates or pairs), or 'none'",
    )
    data.add_argument(
        "--exclude-class", metavar="NAME", action="append", help="a class to leave out, such as QC"
    )
    if not fitting:
        return
    data.add_argument(
        "--impute",
        dest="allow_missing",
        action="store_true",
        help="fill gaps with each training fold's median",
    )
    data.add_argument(
        "--test",
        metavar="FILE",
        action=Paths,
        help="a test set, read like DATA: a file or a folder",
    )
    data.add_argument(
        "--x-test", metavar="NAME", help="the test set's variables, as in a .mat file"
    )
    data.add_argument("--y-test", metavar="NAME", help="the test set's classes")
    data.add_argument("--sheet-test", metavar="NAME", help="the test set's Excel sheet")
    data.add_argument(
        "--metadata-test", metavar="FILE", help="the test set's own metadata, or 'none'"
    )
