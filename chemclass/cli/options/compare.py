from argparse import ArgumentParser

from chemclass.cli.data_options import add_study_data
from chemclass.cli.options import add_json, add_settings
from chemclass.study.settings import SHARED

PLACE, HELP = 18, "rank methods and treatments on the same folds"


def add_options(parser: ArgumentParser) -> None:
    add_study_data(parser)
    tried = parser.add_argument_group("candidates (default: those that suit spectra, or a table)")
    tried.add_argument(
        "--method",
        dest="methods",
        metavar="NAME",
        action="append",
        type=str.lower,
        help="a method to try, as in chemclass fit; give it several times",
    )
    tried.add_argument(
        "--rows",
        dest="treatments",
        metavar="STEPS",
        action="append",
        help="a row treatment to try with each method, or none; give it several times",
    )
    tried.add_argument(
        "--before", metavar="STEPS", help="steps that go before all, such as range:900:1700"
    )
    tried.add_argument(
        "--repeats",
        dest="n_repeats",
        metavar="N",
        type=int,
        default=1,
        help="draw the folds so many times (1)",
    )
    add_settings(parser, SHARED)
    output = parser.add_argument_group("output")
    output.add_argument("--figure", metavar="FILE", help="draw the ranking: .png, .svg or .pdf")
    output.add_argument("--report", metavar="FILE", help="write an HTML report")
    add_json(output)
