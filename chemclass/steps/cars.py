"""Competitive adaptive reweighted sampling."""

import numpy as np

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.folds import Fold
from chemclass.algebra.pls.subsets import first_least
from chemclass.docstrings import documented
from chemclass.steps.selector import ENTRIES, Selector
from chemclass.storage import stored


@stored("cars", "sizes errors")
@documented(**ENTRIES)
class CARS(Selector):
    """Keep the variables that survive competitive adaptive reweighted sampling (CARS).

    Each run fits PLS to a random four fifths of the samples, and weighs the variables by the size
    of their coefficients. The weakest are dropped, along an exponential curve from all variables
    to two; of the others, those remain that turn up in a draw by weight. The subset with the least
    error in the inner folds is kept.

    Parameters
    ----------
    n_runs : int, default=50
        The number of runs, each with a smaller subset.
    {shared}

    Attributes
    ----------
    {kept}
    sizes_ : ndarray of shape (n_runs,)
        The number of variables in each run.
    errors_ : ndarray of shape (n_runs,)
        The inner folds' root mean squared error (RMSECV) in each run. It guided the choice, so it
        is no estimate of the error on new samples.

    References
    ----------
    Li, Liang, Xu and Cao, Anal. Chim. Acta 648, 77 (2009).

    Examples
    --------
    >>> import numpy as np
    >>> from chemclass.steps import CARS
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> X[:, [30, 70]] += 4 * y[:, None]
    >>> CARS().fit(X, y).get_support()[[30, 70]].tolist()
    [True, True]
    """

    usage = "cars"

    def __init__(
        self,
        *,
        n_runs: int = 50,
        scaling: str | None = None,
        max_components: int | None = None,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.n_runs = n_runs
        self.scaling = scaling
        self.max_components = max_components
        self.cv = cv
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        inputs.whole_number("n_runs", self.n_runs, least=2, most=1000)

    def _select(self, X: Floats, codes: Ints, groups: Ints | None) -> Ints:
        rng, p = inputs.generator(self.random_state), X.shape[1]
        # The training rows of a fresh fold are a sample that keeps classes and replicates whole.
        samples: list[Fold] = []
        while len(samples) < self.n_runs:
            samples += self._folds(codes, groups, 5, rng)
        subsets = self._subsets(X, codes, groups, rng, samples[: self.n_runs])
        allowed = np.rint(np.geomspace(p, 2, self.n_runs)).astype(int)
        runs: list[Ints] = [np.arange(p)]
        self.errors_ = np.empty(self.n_runs)
        for run in range(self.n_runs):
            self.errors_[run], coefficients = subsets.with_sample(runs[run], run)
            if run + 1 < self.n_runs:
                weights = np.linalg.norm(coefficients, axis=0)
                runs.append(runs[run][_survivors(weights, allowed[run + 1], p, rng)])
        self.sizes_ = np.array([len(subset) for subset in runs])
        return runs[first_least(self.errors_)]


def _survivors(weights: Floats, allowed: int, n_draws: int, rng: np.random.Generator) -> Ints:
    """Of the `allowed` heaviest, give those that turn up in draws by weight, and at least two."""
    heaviest = np.argsort(-weights, kind="stable")[:allowed]
    chances = weights[heaviest] + np.finfo(float).tiny
    drawn = rng.multinomial(n_draws, chances / chances.sum()) > 0
    drawn[:2] = True
    survivors: Ints = np.sort(heaviest[drawn])
    return survivors
