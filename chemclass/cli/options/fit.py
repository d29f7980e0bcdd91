from argparse import ArgumentParser

from chemclass.cli.data_options import add_study_data
from chemclass.cli.options import add_results
from chemclass.study.settings import SETTINGS

PLACE, HELP = 20, "fit and validate a model, and draw its ROC curves"


def add_options(parser: ArgumentParser) -> None:
    add_study_data(parser)
    groups = {name: parser.add_argument_group(name) for name in ("model", "validation")}
    for setting in SETTINGS:
        about = setting.metadata
        groups[about["group"]].add_argument(about["flag"], dest=setting.name, **about["parsing"])
    output = parser.add_argument_group("output")
    add_results(output)
    output.add_argument("--save", metavar="FILE", help="save the model, for chemclass predict")
    output.add_argument("--out", metavar="FILE", help="write every prediction: .csv or .xlsx")
