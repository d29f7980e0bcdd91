"""The region that the training rows fill, to recognise a sample far outside it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.algebra.folds import folds_from_numbers
from chemclass.algebra.projection import Projection
from chemclass.algebra.scaling import Scaling
from chemclass.storage import stored

_COMPONENTS = 5
_FOLDS = 10
_QUANTILE = 0.99
_MARGIN = 3
# The limit of fewer samples is less certain. With so many, its margin is doubled.
_FEW_SAMPLES = 10
# Fewer variables than this can all be alike by chance.
_PROFILE = 10


@stored("domain", "scaling loadings variances limits")
@dataclass(frozen=True, eq=False)
class Domain:
    """A small PCA of the autoscaled training rows, with generous `limits` on three distances."""

    scaling: Scaling
    loadings: Floats
    variances: Floats
    limits: Floats

    @classmethod
    def learn(cls, X: Floats, codes: Ints, groups: Ints | None) -> Self:
        """Take the limits from held-out rows, as the rows that a PCA has seen have a lower Q."""
        units = np.arange(len(X)) if groups is None else np.unique(groups, return_inverse=True)[1]
        n_samples = int(units.max()) + 1
        # A component of too few samples has a variance that means nothing.
        count = min(_COMPONENTS, n_samples // 4)
        whole = cls._unlimited(X, count)
        if n_samples < 3:
            return whole
        distances = np.empty((3, len(X)))
        for fold in folds_from_numbers(units % _FOLDS):
            inner = cls._unlimited(X[fold.train(len(X))], count)
            distances[:, fold.test] = inner.distances(X[fold.test])
        # A class too rare to move the quantile belongs to the training data all the same.
        typical = [np.median(distances[:, codes == code], axis=1) for code in np.unique(codes)]
        # In wide data, the T² of the training rows themselves is far above that of new rows.
        high = np.quantile([distances, whole.distances(X)], _QUANTILE, axis=2)
        usual = np.max([*high, *typical], axis=0)
        return replace(whole, limits=_MARGIN * (1 + _FEW_SAMPLES / n_samples) * usual)

    @classmethod
    def _unlimited(cls, X: Floats, count: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        scaling = Scaling.learn(X, "auto")
        scaled = scaling.apply(X)
        _, lengths, axes = randomized_svd(scaled, count + 1, n_iter=3, random_state=0)
        # The last direction that varies is left to Q, which would otherwise be rounding error.
        kept = max(0, np.count_nonzero(lengths > 1e-8 * lengths[0]) - 1)
        variances = lengths[:kept] ** 2 / max(len(X) - 1, 1)
        return cls(scaling, axes[:kept].T.copy(), variances, np.full(3, np.inf))

    def distances(self, X: Floats) -> Floats:
        """Give T², Q and flatness, which is 1 over the row's standard deviation, as 3 × rows.

        Where the samples differ widely, a blank lies among them by T² and Q, but it is far flatter.
        """
        scaled = self.scaling.apply(X)
        found = Projection(scaled, scaled @ self.loadings, self.loadings, self.variances)
        flatness = (X.shape[1] >= _PROFILE) / np.maximum(X.std(axis=1), 1e-100)
        return np.stack([found.t2, found.q, flatness])

    def excludes(self, X: Floats) -> Bools:
        return np.asarray((self.distances(X) > self.limits[:, None]).any(axis=0))
