"""`chemclass demo`."""

from argparse import Namespace

from sklearn.datasets import load_wine

from chemclass.cli.analysis import present
from chemclass.cli.output import check_outputs
from chemclass.models.plsda import PLSDA
from chemclass.report.analysis import analyse

_SETUP = """\
from sklearn.datasets import load_wine

wines, cultivars = load_wine(return_X_y=True, as_frame=True)
tested = wines.index % 4 == 3
X, y = wines[~tested], cultivars[~tested] + 1
X_test, y_test = wines[tested], cultivars[tested] + 1"""


def run(arguments: Namespace) -> None:
    check_outputs([], [arguments.roc, arguments.report])
    wines, cultivars = load_wine(return_X_y=True, as_frame=True)
    tested, y = wines.index % 4 == 3, cultivars + 1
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
        f"scikit-learn's wine data: {len(wines)} wines of {y.nunique()} cultivars, "
        f"{wines.shape[1]} variables. Every fourth wine is kept for the test."
    )
    present(analysis, arguments, "Wine cultivars", [note], _SETUP)
