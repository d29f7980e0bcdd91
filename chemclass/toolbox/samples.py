"""Splitting off a test set, and ranking variables."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra import univariate
from chemclass.algebra.arrays import Floats, Ints
from chemclass.measures.checks import check_positive
from chemclass.toolbox.arguments import Classes, matrix


def make_test(
    X: ArrayLike, class_: ArrayLike, fraction: float, *, random_state: int | None = None
) -> tuple[Floats, Floats, NDArray[Any], NDArray[Any], Ints]:
    """Draw a test set with the same class shares; give `X_train, X_test, class_train, class_test`
    and `in`, which is 1 for the training rows.

    >>> make_test([[1], [2], [3], [4]], [1, 1, 2, 2], 0.5)[3].tolist()
    [1, 2]
    """
    check_positive("fraction", fraction, below=1)
    values = matrix(X)
    classes, n = Classes.read(class_, len(values)), len(values)
    rng, trains = np.random.default_rng(random_state), np.ones(n, dtype=bool)
    # MATLAB rounds halves up.
    n_test = int(n * fraction + 0.5)
    for number in classes.used:
        rows = np.flatnonzero(classes.numbers == number)
        trains[rng.choice(rows, int(n_test * len(rows) / n + 0.5), replace=False)] = False
    labels = classes.text if len(classes.text) else classes.numbers
    return values[trains], values[~trains], labels[trains], labels[~trains], trains.astype(np.intp)


def wilks_lambda(X: ArrayLike, class_: ArrayLike) -> tuple[Floats, Ints]:
    """Give within-class over total sum of squares, rising, and the variables' numbers from 1.

    A constant variable has NaN, and comes last.
    """
    values = matrix(X)
    codes = np.unique(Classes.read(class_, len(values)).numbers, return_inverse=True)[1]
    lambdas = univariate.wilks_lambda(values, codes)
    order = np.argsort(lambdas, kind="stable")
    return lambdas[order], order + 1
