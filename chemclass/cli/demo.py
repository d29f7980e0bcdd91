"""`chemclass demo`."""

from argparse import Namespace

from chemclass.cli.analysis import check_results_paths, present
from chemclass.cli.output import check_outputs
from chemclass.study.demo import DEMO
from chemclass.study.run import run_study


def run(arguments: Namespace) -> None:
    check_outputs([], [arguments.roc, arguments.report])
    check_results_paths(arguments)
    present(run_study(DEMO), arguments)
