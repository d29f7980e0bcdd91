from argparse import ArgumentParser

from chemclass.cli.data_options import add_table
from chemclass.cli.options import add_json

PLACE, HELP = 40, "measure predictions that were made elsewhere"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help="a table or .mat file of predictions")
    parser.add_argument("--true", metavar="COL", required=True, help="the true classes")
    parser.add_argument("--pred", metavar="COL", help="the assigned classes")
    parser.add_argument("--unassigned", metavar="VALUE", help="what means not assigned, such as 0")
    parser.add_argument("--scores", metavar="COLS", help="a column of scores for each class")
    parser.add_argument(
        "--classes", metavar="A,B", help="the classes, in the order of the score columns"
    )
    add_table(parser)
    parser.add_argument("--roc", metavar="FILE", help="draw the ROC curves: .png, .svg or .pdf")
    add_json(parser)
