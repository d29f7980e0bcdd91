"""Splitting off a test set, and ranking variables."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra import univariate
from chemclass.algebra.arrays import Floats, Ints
from chemclass.measures.checks import check_positive
from chemclass.toolbox.arguments import Classes, matrix
from chemclass.toolbox.entries import described


@described
def make_test(
    X: ArrayLike, class_: ArrayLike, fraction: float, *, random_state: int | None = None
) -> tuple[Floats, Floats, NDArray[Any], NDArray[Any], Ints]:
    """Draw a random test set with the class shares of the whole.

    Parameters
    ----------
    {X}
    {class_}
    fraction : float
        The share of the samples for the test set, between 0 and 1.
    random_state : int, default=None
        The seed. By default the split differs each time.

    Returns
    -------
    X_train, X_test : ndarray of shape (samples, p)
        The two sets, in the order of X.
    class_train, class_test : ndarray of shape (samples,)
        Their classes.
    in_ : ndarray of shape (n,)
        1 for a training sample, and 0 for a test sample.

    Examples
    --------
    {wines}
    >>> X_train, X_test, class_train, class_test, in_ = make_test(X, y + 1, 0.25)
    >>> len(X_train), len(X_test)
    (133, 45)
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


@described
def wilks_lambda(X: ArrayLike, class_: ArrayLike) -> tuple[Floats, Ints]:
    """Rank the variables by Wilks' lambda: the within-class over the total sum of squares.

    Parameters
    ----------
    {X}
    {class_}

    Returns
    -------
    lambda_ : ndarray of shape (p,)
        The values, rising: the best variable is first. A constant one has NaN, and is last.
    rank : ndarray of shape (p,)
        The variables' numbers, from 1, in that order.

    Examples
    --------
    {wines}
    >>> lambda_, rank = wilks_lambda(X, y + 1)
    >>> rank[:3].tolist()
    [7, 13, 12]
    """
    values = matrix(X)
    codes = np.unique(Classes.read(class_, len(values)).numbers, return_inverse=True)[1]
    lambdas = univariate.wilks_lambda(values, codes)
    order = np.argsort(lambdas, kind="stable")
    return lambdas[order], order + 1
