"""Filling gaps from the nearest training rows."""

from numbers import Integral

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero
from chemclass.errors import InputError
from chemclass.steps.base import Context
from chemclass.steps.impute import Impute
from chemclass.storage import stored


@stored("knn-impute", "spread rows")
class KNNImpute(Impute):
    """Fill each missing value with its mean among the nearest training rows that have it.

    Distances are Euclidean, over the variables that both rows have. Each variable is divided by
    its standard deviation first, so that its unit does not matter.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of training rows to average.

    Attributes
    ----------
    rows_ : ndarray of shape (n_samples, n_variables)
        The training rows, less their medians `reference_` and divided by `spread_`.

    References
    ----------
    Troyanskaya et al., Bioinformatics 17, 520 (2001).

    Examples
    --------
    >>> from chemclass.steps import KNNImpute
    >>> step = KNNImpute(2).fit([[1, 10], [2, 20], [8, 80], [9, 90]])
    >>> step.transform([[8.5, float("nan")]]).round(6).tolist()
    [[8.5, 85.0]]
    """

    usage = "knn[:NEIGHBOURS]"

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def _check_settings(self) -> None:
        if not (isinstance(self.n_neighbors, Integral) and self.n_neighbors > 0):
            raise self._error("needs a whole number of neighbours, as in 'knn:5'.", InputError)

    def _learn(self, X: Floats, context: Context) -> None:
        super()._learn(X, context)
        present = (~np.isnan(X)).sum(axis=0, dtype=float)
        deviations = super()._apply(X) - self.reference_
        mean = ratio_or_zero(deviations.sum(axis=0), present)
        variances = ratio_or_zero(np.square(deviations).sum(axis=0), present) - mean**2
        self.spread_: Floats = np.sqrt(variances)
        self.rows_ = self._scaled(X)

    def _scaled(self, X: Floats) -> Floats:
        return ratio_or_zero(X - self.reference_, self.spread_)

    def _apply(self, X: Floats) -> Floats:
        if not (gaps := np.isnan(X)).any():
            return X

        from sklearn.impute import KNNImputer

        imputer = KNNImputer(n_neighbors=self.n_neighbors, keep_empty_features=True)
        filled = imputer.set_output(transform="default").fit(self.rows_).transform(self._scaled(X))
        return np.where(gaps, self.reference_ + filled * self.spread_, X)
