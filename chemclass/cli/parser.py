"""The commands and their options."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any, NoReturn

from chemclass import __version__


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when an option is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"chemclass: error: {message}. See {self.prog} --help.\n")


def make_parser() -> ArgumentParser:
    parser = _Parser(prog="chemclass", description="Classification for chemometrics.")
    parser.add_argument("--version", action="version", version=f"chemclass {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, text, add_options in (
        ("demo", "run the whole job on scikit-learn's wine data", _demo),
        ("fit", "fit and validate a model, and draw its ROC curves", _fit),
        ("predict", "assign new samples with a saved model", _predict),
        ("measures", "measure predictions that were made elsewhere", _measures),
        ("parity", "check that the toolbox's results in .mat files come out the same", _parity),
    ):
        add_options(
            commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        )
    return parser


def _json(group: Any) -> None:
    group.add_argument("--json", action="store_true", help="print JSON in place of the tables")


def _table(group: Any) -> None:
    group.add_argument("--sheet", metavar="NAME", help="the Excel sheet, by name or number")
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the table starts with names"
    )


def _samples(group: Any) -> None:
    group.add_argument(
        "--x",
        metavar="COLS",
        action="append",
        help="the variables: names, FIRST:LAST ranges or a .mat variable",
    )
    group.add_argument("--id", metavar="COL", help="the sample names")
    group.add_argument("--ignore", metavar="COLS", action="append", help="columns to leave out")
    group.add_argument("--samples-in", choices=["rows", "columns"], type=str.lower)
    _table(group)


def _results(group: Any, roc: str | None = None, report: str | None = None) -> None:
    group.add_argument(
        "--roc", metavar="FILE", default=roc, help="draw the ROC curves: .png, .svg or .pdf"
    )
    group.add_argument("--report", metavar="FILE", default=report, help="write an HTML report")
    _json(group)


def _demo(parser: ArgumentParser) -> None:
    _results(parser, "chemclass-demo-roc.png", "chemclass-demo.html")


def _fit(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV, TSV, text, Excel or .mat file")
    data = parser.add_argument_group("data")
    data.add_argument(
        "--y", metavar="NAME", required=True, help="the column or variable of classes"
    )
    _samples(data)
    data.add_argument(
        "--groups",
        metavar="COL",
        help="rows to keep in one fold (default: those that share id and class), or 'none'",
    )
    data.add_argument(
        "--exclude-class", metavar="NAME", action="append", help="a class to leave out, such as QC"
    )
    data.add_argument(
        "--impute", action="store_true", help="fill gaps with each training fold's median"
    )
    data.add_argument("--test", metavar="FILE", help="a test set, read like DATA")
    data.add_argument(
        "--x-test", metavar="NAME", help="the test set's variables, as in a .mat file"
    )
    data.add_argument("--y-test", metavar="NAME", help="the test set's classes")
    data.add_argument("--sheet-test", metavar="NAME", help="the test set's Excel sheet")

    model = parser.add_argument_group("model")
    model.add_argument(
        "--method",
        metavar="NAME",
        type=str.lower,
        default="plsda",
        help="plsda (default), simca, uneq, potential, knn, da, svm, cart or backprop",
    )
    model.add_argument(
        "--components",
        metavar="N",
        type=int,
        help="default: chosen from the data, and judged by double cross-validation",
    )
    model.add_argument("--max-components", metavar="N", type=int, help="the most to try (20)")
    model.add_argument(
        "--scaling", metavar="NAME", type=str.lower, help="auto, cent, pareto, scal, rang or none"
    )
    model.add_argument(
        "--rows",
        metavar="STEPS",
        help="snv, msc, der1, der2, log10 or savgol:WINDOW:ORDER[:DERIVATIVE], joined by +",
    )
    model.add_argument(
        "--assign", metavar="RULE", type=str.lower, help="bayes (default), max or argmax"
    )
    model.add_argument("--target", metavar="CLASS", help="the one class that a class model models")
    model.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="any other parameter of the estimator, such as n_neighbors=3",
    )

    validation = parser.add_argument_group("validation")
    validation.add_argument(
        "--cv",
        choices=["vene", "cont", "boot", "rand"],
        type=str.lower,
        help="the toolbox's kinds of fold (default: stratified folds)",
    )
    validation.add_argument("--folds", metavar="N", type=int, help="folds (5), or draws (100)")
    validation.add_argument(
        "--permutations", metavar="N", type=int, default=0, help="add a permutation test"
    )
    validation.add_argument("--seed", metavar="N", type=int, default=0, help="for random folds (0)")
    validation.add_argument("--jobs", metavar="N", type=int, help="processes; -1 for all cores")

    output = parser.add_argument_group("output")
    _results(output)
    output.add_argument("--save", metavar="FILE", help="save the model, for chemclass predict")
    output.add_argument("--out", metavar="FILE", help="write every prediction: .csv or .xlsx")


def _predict(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from chemclass fit --save")
    parser.add_argument("data", metavar="DATA", help="the new samples")
    _samples(parser)
    parser.add_argument("--out", metavar="FILE", help="write the table: .csv or .xlsx")
    _json(parser)


def _measures(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help="a table or .mat file of predictions")
    parser.add_argument("--true", metavar="COL", required=True, help="the true classes")
    parser.add_argument("--pred", metavar="COL", help="the assigned classes")
    parser.add_argument("--unassigned", metavar="VALUE", help="what means not assigned, such as 0")
    parser.add_argument("--scores", metavar="COLS", help="a column of scores for each class")
    parser.add_argument(
        "--classes", metavar="A,B", help="the classes, in the order of the score columns"
    )
    _table(parser)
    parser.add_argument("--roc", metavar="FILE", help="draw the ROC curves: .png, .svg or .pdf")
    _json(parser)


def _parity(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a workspace saved in MATLAB")
    omitted = parser.add_argument_group("what a cv struct omits (default: found in the file)")
    omitted.add_argument("--x", metavar="NAME", help="the variable that holds X")
    omitted.add_argument("--y", metavar="NAME", help="the variable that holds the classes")
    omitted.add_argument(
        "--assign", choices=["bayes", "max", "largest"], type=str.lower, help="PLS-DA's rule"
    )
    _json(parser)
