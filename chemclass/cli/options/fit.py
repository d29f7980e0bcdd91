from argparse import ArgumentParser

from chemclass.cli.data_options import add_study_data
from chemclass.cli.options import add_results, add_settings

PLACE, HELP = 20, "fit and validate a model, and draw its ROC curves"


def add_options(parser: ArgumentParser) -> None:
    add_study_data(parser)
    add_settings(parser)
    output = parser.add_argument_group("output")
    add_results(output)
    output.add_argument("--save", metavar="FILE", help="save the model, for chemclass predict")
    output.add_argument(
        "--variables", metavar="FILE", help="write each variable's VIP, fold change, p and more"
    )
    output.add_argument("--out", metavar="FILE", help="write every prediction: .csv or .xlsx")
