from argparse import ArgumentParser

from chemclass.cli.data_options import Paths, add_samples
from chemclass.cli.options import add_json

PLACE, HELP = 30, "assign new samples with a saved model"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from chemclass fit --save")
    parser.add_argument(
        "data", metavar="DATA", action=Paths, help="the new samples: files or folders"
    )
    add_samples(parser)
    parser.add_argument(
        "--keep-far",
        action="store_true",
        help="assign even the samples that lie far outside the training data",
    )
    parser.add_argument("--out", metavar="FILE", help="write the table: .csv or .xlsx")
    add_json(parser)
