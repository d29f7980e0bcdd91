from argparse import ArgumentParser

from chemclass.cli.options import add_results

PLACE, HELP = 10, "run the whole job on scikit-learn's wine data"


def add_options(parser: ArgumentParser) -> None:
    add_results(parser, "chemclass-demo-roc.png", "chemclass-demo.html")
