"""The toolbox's four ways to validate, as scikit-learn splitters that keep replicates together."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from chemclass.algebra.arrays import Bools, Ints
from chemclass.algebra.folds import Fold, class_table, folds_from_numbers
from chemclass.docstrings import documented
from chemclass.inputs import generator, group_codes, whole_number
from chemclass.measures import encode_labels
from chemclass.measures.checks import check_positive
from chemclass.storage import stored


class Splitter(BaseCrossValidator):  # type: ignore[misc]
    """Splits units: the rows, or their groups in order of first appearance."""

    # scikit-learn reads this to route `groups` here.
    __metadata_request__split: ClassVar = {"groups": True}
    n_splits: int

    def _folds(self, units: Ints, codes: Ints | None) -> Iterator[Fold]:
        """Give the folds for each row's unit number and class code."""
        raise NotImplementedError

    def _describe(self) -> str:
        """Name the folds within a sentence."""
        raise NotImplementedError

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of splits.

        Parameters
        ----------
        X, y, groups : default=None
            Ignored; scikit-learn passes them.

        Returns
        -------
        int
        """
        return self.n_splits

    def split(
        self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Give the training and the held-out row numbers of each split.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_variables)
            Only its length is used.
        y : array-like of shape (n_samples,), default=None
            The classes, so that every random draw trains on all of them.
        groups : array-like of shape (n_samples,), default=None
            Rows with the same value are held out together.

        Yields
        ------
        train, test : ndarray
            Row numbers from 0. In a bootstrap, `train` repeats some.
        """
        n = X.shape[0] if hasattr(X, "shape") else len(X)
        units = group_codes(groups, n)
        # scikit-learn also passes the continuous or many-column targets of regressions.
        has_classes = y is not None and np.ndim(y) == 1 and len(set(np.asarray(y))) <= n // 2
        codes = encode_labels(y)[1] if y is not None and has_classes else None
        for fold in self._folds(np.arange(n) if units is None else units, codes):
            yield fold.train(n), fold.test


class _Partition(Splitter):
    def __init__(self, n_splits: int = 5) -> None:
        self.n_splits = whole_number("n_splits", n_splits, least=2)

    def _fold_numbers(self, n_units: int) -> Ints:
        raise NotImplementedError

    def _folds(self, units: Ints, codes: Ints | None) -> Iterator[Fold]:
        n_units = int(units.max()) + 1
        if self.n_splits > n_units:
            raise ValueError(
                f"{self.n_splits} folds are too many for {n_units} samples. "
                f"Use at most {n_units}, which leaves one out at a time."
            )
        return iter(folds_from_numbers(self._fold_numbers(n_units)[units]))


@stored("vene")
class VenetianBlinds(_Partition):
    """Fold i holds samples i, i + k, i + 2k, …: the toolbox's 'vene'.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds; as many as there are samples leaves one out at a time.

    Examples
    --------
    >>> from chemclass import VenetianBlinds
    >>> [test.tolist() for _, test in VenetianBlinds(3).split(range(7))]
    [[0, 3, 6], [1, 4], [2, 5]]
    """

    def _fold_numbers(self, n_units: int) -> Ints:
        return np.arange(n_units) % self.n_splits

    def _describe(self) -> str:
        return f"{self.n_splits} venetian blinds"


@stored("cont")
class ContiguousBlocks(_Partition):
    """Blocks of neighbouring samples, the spare ones going just before the last: 'cont'.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds; as many as there are samples leaves one out at a time.

    Examples
    --------
    >>> from chemclass import ContiguousBlocks
    >>> [test.tolist() for _, test in ContiguousBlocks(3).split(range(7))]
    [[0, 1], [2, 3, 4], [5, 6]]
    """

    def _fold_numbers(self, n_units: int) -> Ints:
        size, spare = divmod(n_units, self.n_splits)
        sizes = np.full(self.n_splits, size)
        sizes[self.n_splits - 1 - spare : -1] += 1
        return np.repeat(np.arange(self.n_splits), sizes)

    def _describe(self) -> str:
        return f"{self.n_splits} contiguous blocks"


class _Draws(Splitter):
    random_state: int | None

    def _draw(self, n_units: int, rng: np.random.Generator) -> Ints:
        """Give how often each unit trains."""
        raise NotImplementedError

    def _folds(self, units: Ints, codes: Ints | None) -> Iterator[Fold]:
        rng = generator(self.random_state)
        holds: Bools = class_table(units, np.zeros_like(units) if codes is None else codes) > 0
        for _ in range(self.n_splits):
            # A draw that lacks a class cannot be fitted, so it is made again.
            for _attempt in range(100):
                counts = self._draw(len(holds), rng)
                if not counts.all() and (counts @ holds).all(where=holds.any(axis=0)):
                    break
            if counts.all():
                raise ValueError(
                    f"{self!r} holds out none of the {len(holds)} samples. "
                    "Add samples, or use VenetianBlinds."
                )
            yield Fold(np.flatnonzero(counts[units] == 0), counts[units].astype(np.uint8))


@stored("boot")
@documented()
class Bootstrap(_Draws):
    """Train on n samples drawn with replacement and predict the rest: the toolbox's 'boot'.

    Parameters
    ----------
    n_splits : int, default=100
        The number of draws. One that lacks a class is made again.
    {random_state}

    Examples
    --------
    >>> from chemclass import Bootstrap
    >>> [len(train) for train, _ in Bootstrap(3).split(range(10))]
    [10, 10, 10]
    """

    def __init__(self, n_splits: int = 100, random_state: int | None = 0) -> None:
        self.n_splits = whole_number("n_splits", n_splits)
        self.random_state = random_state

    def _draw(self, n_units: int, rng: np.random.Generator) -> Ints:
        return np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)

    def _describe(self) -> str:
        return f"{self.n_splits} bootstrap draws"


@stored("rand")
@documented()
class MonteCarlo(_Draws):
    """Train on a random share of the samples and predict the rest: the toolbox's 'rand'.

    Parameters
    ----------
    n_splits : int, default=100
        The number of draws. One that lacks a class is made again.
    train_size : float, default=0.8
        The share of the samples that trains.
    {random_state}

    Examples
    --------
    >>> from chemclass import MonteCarlo
    >>> [len(test) for _, test in MonteCarlo(3).split(range(10))]
    [2, 2, 2]
    """

    def __init__(
        self, n_splits: int = 100, train_size: float = 0.8, random_state: int | None = 0
    ) -> None:
        check_positive("train_size", train_size, below=1)
        self.n_splits = whole_number("n_splits", n_splits)
        self.train_size = train_size
        self.random_state = random_state

    def _draw(self, n_units: int, rng: np.random.Generator) -> Ints:
        return (rng.permutation(n_units) < int(self.train_size * n_units + 0.5)).astype(np.intp)

    def _describe(self) -> str:
        return f"{self.n_splits} random splits with {self.train_size:.0%} for training"


#: The splitters under the toolbox's names.
SPLITTERS = {
    "vene": VenetianBlinds,
    "cont": ContiguousBlocks,
    "boot": Bootstrap,
    "rand": MonteCarlo,
}
