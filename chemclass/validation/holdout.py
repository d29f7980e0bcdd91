"""Setting a test set aside, class by class: at random, by Kennard-Stone or by duplex."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.folds import class_table
from chemclass.algebra.pca import Pca
from chemclass.algebra.scaling import SCALINGS, Scaling
from chemclass.algebra.spreading import spread_sets
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.measures.checks import check_option, check_positive
from chemclass.replicates import find_replicates

# With fewer, a class could no longer be cross-validated.
_FEWEST_TO_TRAIN = 2
_TEST_SIZE = """
test_size : float, default=0.25
    The share of each class's samples to hold out. A class gives at least one sample, and keeps
    at least two for training; one of two samples or fewer gives none.
"""
_DISTANCE = """
scaling : {"cent", "auto", "pareto", "rang"}, default="cent"
    How the columns are scaled before Euclidean distances are taken. "cent" leaves the distances
    as they are, which suits spectra; "auto" suits variables in different units.
n_components : int, optional
    Take Mahalanobis distances on so many principal components of the scaled X instead.
"""
_DATA = """
X : array-like of shape (n_samples, n_variables)
    A missing value counts as its column's mean.
y : array-like of shape (n_samples,), optional
    The classes, each of which is split on its own.
groups : array-like of shape (n_samples,), optional
    Rows with the same value are replicates. They, and exact copies of a row, go to one side
    together and count as one sample.
"""
_SPLIT = """
train, test : ndarray of shape (n_train,) and (n_test,)
    Row numbers from 0, in rising order.
"""


class _Spread(BaseCrossValidator):  # type: ignore[misc]
    """One split by the distances between samples, each of which is the mean of its replicates."""

    # scikit-learn reads this to route `groups` here.
    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(
        self, test_size: float = 0.25, *, scaling: str = "cent", n_components: int | None = None
    ) -> None:
        check_positive("test_size", test_size, below=1)
        check_option("scaling", scaling, SCALINGS)
        if n_components is not None:
            inputs.whole_number("n_components", n_components)
        self.test_size = test_size
        self.scaling = scaling
        self.n_components = n_components

    def _tested(self, points: Floats, count: int) -> Sequence[int]:
        """Pick `count` of one class's points for the test."""
        raise NotImplementedError

    def _coordinates(self, X: Floats) -> Floats:
        gaps = np.isnan(X)
        if gaps.any():
            X = np.where(gaps, np.nansum(X, axis=0) / np.maximum((~gaps).sum(axis=0), 1), X)
        X = Scaling.learn(X, self.scaling).apply(X)
        if self.n_components is None:
            return X
        X -= X.mean(axis=0)
        scores = X @ Pca.reduce(X, self.n_components).loadings
        whitened: Floats = scores / scores.std(axis=0)
        return whitened

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of splits.

        Parameters
        ----------
        X, y, groups : any, default=None
            Ignored.

        Returns
        -------
        int
            Always 1.
        """
        return 1

    @documented(data=_DATA, split=_SPLIT)
    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Give the one split.

        Parameters
        ----------
        {data}

        Yields
        ------
        {split}
        """
        values, codes, units = _checked(X, y, groups)
        rows = self._coordinates(values)
        points = np.zeros((units.max() + 1, rows.shape[1]))
        np.add.at(points, units, rows)
        points /= np.bincount(units)[:, None]
        yield _split(
            codes, units, self.test_size, lambda own, count: self._tested(points[own], count)
        )


@documented(test_size=_TEST_SIZE, distance=_DISTANCE)
class KennardStone(_Spread):
    """Train on the samples that span each class, and test on the rest.

    Training starts with the two samples farthest apart, and adds the one farthest from its
    nearest training sample until it is full. The easy, inner samples are left for the test, so
    the test result is optimistic.

    Parameters
    ----------
    {test_size}
    {distance}

    References
    ----------
    Kennard and Stone, Technometrics 11, 137 (1969).

    Examples
    --------
    >>> import chemclass as cc
    >>> train, test = next(cc.KennardStone(0.4).split([[0], [1], [5], [8], [10]]))
    >>> train.tolist(), test.tolist()
    ([0, 2, 4], [1, 3])
    """

    def _tested(self, points: Floats, count: int) -> Sequence[int]:
        [trained] = spread_sets(points, [len(points) - count])
        return sorted(set(range(len(points))) - set(trained))


@documented(test_size=_TEST_SIZE, distance=_DISTANCE)
class Duplex(_Spread):
    """Split each class into a training and a test set that both span it.

    Training takes the two samples farthest apart, and the test the farthest two of the rest. In
    turn, each then adds the sample farthest from its own nearest one, until it is full.

    Parameters
    ----------
    {test_size}
    {distance}

    References
    ----------
    Snee, Technometrics 19, 415 (1977).

    Examples
    --------
    >>> import chemclass as cc
    >>> train, test = next(cc.Duplex(0.4).split([[0], [1], [5], [8], [10]]))
    >>> train.tolist(), test.tolist()
    ([0, 2, 4], [1, 3])
    """

    def _tested(self, points: Floats, count: int) -> Sequence[int]:
        return spread_sets(points, [len(points) - count, count])[1]


_BY_DISTANCE = {"kennard-stone": KennardStone, "duplex": Duplex}
SPLITS = ("random", *_BY_DISTANCE)


@documented(data=_DATA, test_size=_TEST_SIZE, split=_SPLIT)
def hold_out(
    X: ArrayLike,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    test_size: float = 0.25,
    split: str = "random",
    random_state: int | None = 0,
) -> tuple[Ints, Ints]:
    """Set a share of each class aside as a test set.

    Parameters
    ----------
    {data}
    {test_size}
    split : {"random", "kennard-stone", "duplex"}, default="random"
        How the samples are picked: at random, or as by `KennardStone` or `Duplex`.
    random_state : int or None, default=0
        The seed of a random split.

    Returns
    -------
    {split}

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> train, test = cc.hold_out(X, y, test_size=0.25)
    >>> len(train), len(test)
    (133, 45)
    """
    check_option("split", split, SPLITS)
    check_positive("test_size", test_size, below=1)
    if split in _BY_DISTANCE:
        return next(_BY_DISTANCE[split](test_size).split(X, y, groups))
    rng = inputs.generator(random_state)
    _, codes, units = _checked(X, y, groups)
    return _split(codes, units, test_size, lambda own, count: rng.permutation(len(own))[:count])


def _checked(
    X: ArrayLike, y: ArrayLike | None, groups: ArrayLike | None
) -> tuple[Floats, Ints, Ints]:
    """Give the values, and each row's class and sample."""
    values = inputs.finite_values(inputs.numeric_table(X), inputs.variable_names(X), gaps=True)
    n = len(values)
    codes = np.zeros(n, np.intp) if y is None else inputs.class_codes(y, n)[1]
    units = find_replicates(X, groups, codes, values).groups
    return values, codes, np.arange(n) if units is None else units


def _split(
    codes: Ints, units: Ints, test_size: float, pick: Callable[[Ints, int], ArrayLike]
) -> tuple[Ints, Ints]:
    """Hold out what `pick(samples, count)` takes from each class, as places among its samples."""
    holds = class_table(units, codes) > 0
    # A sample with rows of several classes goes with the rarest, which is the easiest to lose.
    strata = np.where(holds, holds.sum(axis=0), len(holds) + 1).argmin(axis=1)
    tested = np.zeros(len(holds), dtype=bool)
    for stratum in np.unique(strata):
        own = np.flatnonzero(strata == stratum)
        count = min(max(1, int(test_size * len(own) + 0.5)), len(own) - _FEWEST_TO_TRAIN)
        if count > 0:
            tested[own[np.asarray(pick(own, count))]] = True
    if not tested.any():
        raise InputError(
            Argument("test_size", test_size),
            " holds out nothing, as no class has more than two samples (replicates and copies "
            "count as one). Add samples, or do without a test set.",
        )
    return np.flatnonzero(~tested[units]), np.flatnonzero(tested[units])
