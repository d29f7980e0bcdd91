"""The counts and rates of each class against all others."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.measures.checks import check_positive
from chemclass.measures.counts import correct_counts, judged_counts, ratio

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]


class ClassRates:
    """The part of `ClassParam` that has one value per class."""

    conf_mat: Counts
    zero_division: str
    unassigned_as_errors: bool

    @property
    def support(self) -> Counts:
        """Each class's samples that enter the measures: TP + FN."""
        return judged_counts(self.conf_mat, self.unassigned_as_errors)

    @property
    def _predicted(self) -> Counts:
        counts: Counts = self.conf_mat[:, :-1].sum(axis=0)
        return counts

    @property
    def tp(self) -> Counts:
        """True positives: members assigned to the class."""
        return correct_counts(self.conf_mat)

    @property
    def fp(self) -> Counts:
        """False positives: other samples assigned to the class."""
        return self._predicted - self.tp

    @property
    def fn(self) -> Counts:
        """False negatives: members assigned to another class."""
        return self.support - self.tp

    @property
    def tn(self) -> Counts:
        """True negatives: other samples assigned to other classes."""
        return int(self.support.sum()) - self.support - self.fp

    def _share(self, part: Counts, rest: Counts, zero_if: ArrayLike = False) -> Floats:
        share = ratio(part, part + rest)
        if self.zero_division == "toolbox":
            return np.where(np.isnan(share) & np.asarray(zero_if), 0.0, share)
        return share

    @property
    def sensitivity(self) -> Floats:
        """TP / (TP + FN), also called recall."""
        return self._share(self.tp, self.fn, zero_if=self._predicted == 0)

    @property
    def specificity(self) -> Floats:
        """TN / (TN + FP)."""
        return self._share(self.tn, self.fp, zero_if=True)

    @property
    def precision(self) -> Floats:
        """TP / (TP + FP), also called positive predictive value."""
        return self._share(self.tp, self.fp, zero_if=True)

    @property
    def npv(self) -> Floats:
        """Negative predictive value, TN / (TN + FN)."""
        return self._share(self.tn, self.fn)

    @property
    def fpr(self) -> Floats:
        """False positive rate, FP / (FP + TN)."""
        return self._share(self.fp, self.tn)

    @property
    def fnr(self) -> Floats:
        """False negative rate, FN / (FN + TP)."""
        return self._share(self.fn, self.tp)

    @property
    def f1(self) -> Floats:
        """2 TP / (2 TP + FN + FP)."""
        return self.fbeta(1)

    def fbeta(self, beta: float) -> Floats:
        """Give the F score, (1 + β²) TP / ((1 + β²) TP + β² FN + FP).

        Parameters
        ----------
        beta : float
            How many times as much sensitivity matters as precision.

        Returns
        -------
        ndarray of shape (n_classes,)
        """
        check_positive("beta", beta)
        return ratio((1 + beta**2) * self.tp, beta**2 * self.support + self._predicted)

    @property
    def youden(self) -> Floats:
        """Youden's J, or informedness: sensitivity + specificity − 1."""
        return self._share(self.tp, self.fn) - self.fpr

    @property
    def markedness(self) -> Floats:
        """Precision + negative predictive value − 1."""
        return self._share(self.tp, self.fp) + self.npv - 1
