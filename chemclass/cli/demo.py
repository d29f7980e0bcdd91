"""`chemclass demo`."""

from argparse import Namespace

from sklearn.datasets import load_wine

from chemclass.cli.analysis import check_results_paths, present
from chemclass.cli.output import check_outputs
from chemclass.models.plsda import PLSDA
from chemclass.study.analysis import analyse

_SETUP = """\
from sklearn.datasets import load_wine

wines, cultivars = load_wine(return_X_y=True, as_frame=True)
wines.index += 1
tested, cultivars = wines.index % 4 == 0, cultivars.to_numpy() + 1
X, y, X_test, y_test = wines[~tested], cultivars[~tested], wines[tested], cultivars[tested]"""


def run(arguments: Namespace) -> None:
    check_outputs([], [arguments.roc, arguments.report])
    check_results_paths(arguments)
    wines, cultivars = load_wine(return_X_y=True, as_frame=True)
    wines.index += 1
    tested, y = wines.index % 4 == 0, cultivars.to_numpy() + 1
    analysis = analyse(
        PLSDA(),
        wines[~tested],
        y[~tested],
        select=True,
        X_test=wines[tested],
        y_test=y[tested],
        n_permutations=199,
    )
    note = (
        f"scikit-learn's wine data: {len(wines)} wines of {y.max()} cultivars, "
        f"{wines.shape[1]} variables. Every fourth wine is kept for the test."
    )
    present(analysis, arguments, "Wine cultivars", [note], _SETUP)
