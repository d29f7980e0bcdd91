from argparse import ArgumentParser

from chemclass.cli.options import add_json

PLACE, HELP = 50, "check that the toolbox's results in .mat files come out the same"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a workspace saved in MATLAB")
    omitted = parser.add_argument_group("what a cv struct omits (default: found in the file)")
    omitted.add_argument("--x", metavar="NAME", help="the variable that holds X")
    omitted.add_argument("--y", metavar="NAME", help="the variable that holds the classes")
    omitted.add_argument(
        "--assign", choices=["bayes", "max", "largest"], type=str.lower, help="PLS-DA's rule"
    )
    add_json(parser)
