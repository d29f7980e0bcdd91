"""The study that needs no file: scikit-learn's wine data."""

from typing import Any

from chemclass.io.dataset import Dataset
from chemclass.study.data import Data, Source
from chemclass.study.settings import Study

_SETUP = """\
from sklearn.datasets import load_wine

wines, cultivars = load_wine(return_X_y=True, as_frame=True)
wines.index += 1
tested, cultivars = wines.index % 4 == 0, cultivars.to_numpy() + 1
X, y, X_test, y_test = wines[~tested], cultivars[~tested], wines[tested], cultivars[tested]"""


class Wines(Source):
    """The wines, read by running the very lines that the report shows."""

    def read(self) -> Data:
        made: dict[str, Any] = {}
        exec(_SETUP, made)
        note = (
            f"scikit-learn's wine data: {len(made['wines'])} wines of {made['y'].max()} cultivars, "
            f"{made['X'].shape[1]} variables. Every fourth wine is kept for the test."
        )
        train, test = (
            Dataset(X.to_numpy(), y, None, X.index.to_numpy(str), list(X), True, (), note)
            for X, y in ((made["X"], made["y"]), (made["X_test"], made["y_test"]))
        )
        return Data(train, test, "Wine cultivars", [note], _SETUP)


DEMO = Study(Wines(), n_permutations=199)
