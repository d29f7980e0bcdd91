"""The confusion matrix and every measure that derives from it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import InputError, named
from chemclass.measures import tables
from chemclass.measures.checks import check_option, column_order, whole_counts
from chemclass.measures.counts import (
    misclassifications,
    non_error_rate,
    ratio,
)
from chemclass.measures.display import Printed, Summary, class_frame
from chemclass.measures.entries import with_entries
from chemclass.measures.intervals import Intervals, denominators, proportion_intervals
from chemclass.measures.labels import class_list, class_position, label_array, positions
from chemclass.measures.rates import ClassRates, Counts, Floats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, init=False)
@with_entries
class ClassParam(ClassRates, Printed):
    """Classification measures, under the names of the toolbox's `class_param`.

    Unassigned samples enter `not_ass` and no other measure, except in the `strict()` view.

    Parameters
    ----------
    classes : array-like of shape (n_classes,)
        The labels, in the order of the rows.
    conf_mat : array-like of shape (n_classes, n_classes + 1)
        Counts. Rows are true classes and columns assigned ones; the last column is not assigned.
    {zero_division}
    unassigned_as_errors : bool, default=False
        Count an unassigned sample as a false negative of its own class, as `strict()` does.

    Attributes
    ----------
    sensitivity, specificity, precision, npv, fpr, fnr, f1, youden, markedness : ndarray
        Each class against all others, of shape (n_classes,).
    tp, fp, fn, tn, support : ndarray of shape (n_classes,)
        The counts behind those.
    ner, er, accuracy, not_ass, mcc, kappa : float
        The measures over all classes.
    nmc, n_samples : int
        The numbers of misclassified and of all predictions.

    References
    ----------
    Ballabio and Consonni, Anal. Methods 5, 3790 (2013).

    Examples
    --------
    >>> from chemclass import ClassParam
    >>> ClassParam(["ill", "well"], [[6, 4, 0], [2, 8, 5]])
    25 samples, 5 not assigned (measures of assigned samples only)
    true/assigned  ill  well  not assigned  sensitivity  specificity  precision
    ill              6     4             0        0.600        0.800      0.750
    well             2     8             5        0.800        0.600      0.667
    NER 0.700, not assigned 0.200, error rate 0.300, accuracy 0.700
    With unassigned samples counted as errors: NER 0.567, accuracy 0.560
    """

    classes: NDArray[Any]
    conf_mat: Counts
    zero_division: str
    unassigned_as_errors: bool

    def __init__(
        self,
        classes: ArrayLike,
        conf_mat: ArrayLike,
        zero_division: str = "nan",
        unassigned_as_errors: bool = False,
    ) -> None:
        check_option("zero_division", zero_division, ("nan", "toolbox"))
        labels, counts = class_list(classes), whole_counts(conf_mat)
        if counts.shape != (len(labels), len(labels) + 1):
            raise InputError(
                named("conf_mat"),
                f" has shape {counts.shape}, but {len(labels)} classes need a row and a "
                "column each, and a last column for the samples that are not assigned.",
            )
        labels.flags.writeable = counts.flags.writeable = False
        vars(self).update(
            classes=labels,
            conf_mat=counts,
            zero_division=zero_division,
            unassigned_as_errors=unassigned_as_errors,
        )

    @classmethod
    @with_entries
    def from_conf_mat(
        cls, conf_mat: ArrayLike, classes: ArrayLike | None = None, zero_division: str = "nan"
    ) -> Self:
        """Give the measures of a printed confusion matrix.

        Parameters
        ----------
        conf_mat : array-like of shape (n_classes, n_classes) or (n_classes, n_classes + 1)
            Counts, with true classes in the rows and any unassigned samples in a last column.
        classes : array-like of shape (n_classes,), default=None
            The labels; by default a DataFrame's index, or else 1, 2, 3, …
        {zero_division}

        Returns
        -------
        ClassParam

        Examples
        --------
        >>> from chemclass import ClassParam
        >>> ClassParam.from_conf_mat([[6, 4], [2, 8]]).accuracy
        0.7
        """
        counts = whole_counts(conf_mat)
        if counts.shape[0] == counts.shape[1]:
            counts = np.pad(counts, ((0, 0), (0, 1)))
        names = list(range(1, len(counts) + 1))
        frame: Any = conf_mat
        if hasattr(frame, "columns") and counts.shape[1] == len(counts) + 1:
            names = frame.index.tolist()
            counts = counts[:, column_order(names, frame.columns.tolist())]
        return cls(names if classes is None else classes, counts, zero_division)

    def strict(self) -> Self:
        """Count each unassigned sample as a false negative of its own class.

        Returns
        -------
        ClassParam
            The same counts, under that rule.
        """
        view = copy.copy(self)
        vars(view)["unassigned_as_errors"] = True
        return view

    @property
    def n_samples(self) -> int:
        """All samples, assigned or not."""
        return int(self.conf_mat.sum())

    @property
    def _class_rows(self) -> NDArray[Any]:
        """Each class's rows of X, however often they were predicted."""
        return np.asarray(self.conf_mat.sum(axis=1))

    @property
    def size(self) -> str:
        """What was counted, in words, such as "40 samples" or "80 rows of 40 samples"."""
        return f"{self.n_samples} samples"

    @property
    def is_repeated(self) -> bool:
        """Whether `conf_mat` holds several predictions of some row, as after repeats or draws."""
        return bool(self._class_rows.sum() < self.n_samples)

    @property
    def mean_conf_mat(self) -> Floats:
        """`conf_mat` per repeat, (G, G + 1): each class's row sums to its number of rows in X."""
        predictions = np.maximum(self.conf_mat.sum(axis=1, keepdims=True), 1)
        return ratio(self.conf_mat * self._class_rows[:, None], predictions)

    @property
    def accuracy(self) -> float:
        """The share of correct assignments."""
        return float(ratio(self.tp.sum(), self.support.sum()))

    @property
    def ner(self) -> float:
        """Non-error rate, or balanced accuracy: the mean sensitivity."""
        if self.zero_division == "toolbox":
            return float(self.sensitivity.mean())
        return float(non_error_rate(self.conf_mat, self.unassigned_as_errors))

    @property
    def er(self) -> float:
        """Error rate, 1 − `ner`. The misclassified fraction is 1 − `accuracy`."""
        return 1 - self.ner

    @property
    def not_ass(self) -> float:
        """The share of all samples that is not assigned."""
        return float(ratio(self.conf_mat[:, -1].sum(), self.n_samples))

    @property
    def nmc(self) -> int:
        """The number of misclassifications."""
        return int(misclassifications(self.conf_mat, self.unassigned_as_errors))

    def _agreement(self) -> tuple[int, int, int, int]:
        """Give n² times the chance agreement, the excess over it, and each side's variance."""
        # Python's integers keep differences of squared counts exact.
        true, predicted = self.support.astype(object), self._predicted.astype(object)
        n, chance = true.sum(), true @ predicted
        refused = n - predicted.sum()
        return (
            chance,
            n * int(self.tp.sum()) - chance,
            n**2 - true @ true,
            n**2 - predicted @ predicted - refused**2,
        )

    @property
    def mcc(self) -> float:
        """Matthews' correlation coefficient, in Gorodkin's form for any number of classes."""
        _, excess, true_spread, predicted_spread = self._agreement()
        return float(ratio(float(excess), (true_spread * predicted_spread) ** 0.5))

    @property
    def kappa(self) -> float:
        """Cohen's kappa."""
        chance, excess, _, _ = self._agreement()
        return float(ratio(float(excess), float(int(self.support.sum()) ** 2 - chance)))

    def baseline(self) -> dict[str, float]:
        """Give each global measure's expected value if the same assignments were shuffled.

        Returns
        -------
        dict of float
            Under "ner", "er", "accuracy", "nmc", "mcc" and "kappa".
        """
        n = self.support.sum()
        accuracy = float(ratio(float(self._agreement()[0]), float(n) ** 2))
        # A shuffled sample lands in a class as often as that class is assigned.
        ner = float(ratio(self._predicted[self.support > 0].sum(), n * self.averaged_classes.sum()))
        chance = {"ner": ner, "er": 1 - ner, "accuracy": accuracy, "nmc": float(n) * (1 - accuracy)}
        return {
            name: np.nan if np.isnan(getattr(self, name)) else value
            for name, value in (chance | {"mcc": 0.0, "kappa": 0.0}).items()
        }

    @property
    def averaged_classes(self) -> NDArray[np.bool_]:
        """Which classes NER averages: those in the truth, or all by the toolbox's rule."""
        return np.asarray(self.conf_mat.any(axis=1) | (self.zero_division == "toolbox"))

    def average(
        self, measure: str, how: str = "macro", *, undefined: str = "skip", beta: float = 1
    ) -> float:
        """Average a per-class measure over the classes.

        Parameters
        ----------
        measure : str
            The name of a per-class measure, such as "precision", "f1" or "fbeta".
        how : {"macro", "weighted", "micro"}, default="macro"
            Classes count alike, count by their support, or pool their TP, FP, FN and TN.
        undefined : {"skip", "zero", "nan"}, default="skip"
            A class whose measure is NaN is left out, counts as 0, or makes the average NaN.
            A wholly unassigned class is never left out: refusing it must not raise a score.
        beta : float, default=1
            The weight of sensitivity in "fbeta".

        Returns
        -------
        float
        """
        check_option("measure", measure, (*tables.RATES, "fbeta"))
        check_option("how", how, tables.AVERAGES)
        check_option("undefined", undefined, ("skip", "zero", "nan"))
        source = self._against_rest(np.s_[:], "pooled") if how == "micro" else self
        values = source.fbeta(beta) if measure == "fbeta" else getattr(source, measure)
        if how == "micro":
            return float(values[0])
        weights = self.support if how == "weighted" else np.ones(len(values))
        if undefined == "skip":
            refused = self.conf_mat.any(axis=1) & (self.support == 0)
            weights = np.where(np.isnan(values), np.where(refused, np.nan, 0), weights)
        if undefined != "nan":
            values = np.nan_to_num(values)
        return float(ratio(values @ weights, weights.sum()))

    def _against_rest(self, chosen: slice, label: object) -> "ClassParam":
        tp, fn, fp, tn = (counts[chosen].sum() for counts in (self.tp, self.fn, self.fp, self.tn))
        return ClassParam(
            label_array([label, f"not {label}"]), np.array([[tp, fn, 0], [fp, tn, 0]])
        )

    def binary(self, positive: object) -> tables.TwoClassSummary:
        """Give the measures of one class against all the others.

        Parameters
        ----------
        positive : label
            That class.

        Returns
        -------
        TwoClassSummary
            Each measure as a single number.
        """
        g = class_position(self.classes, positive)
        pair = self._against_rest(np.s_[g : g + 1], self.classes[g])
        return tables.TwoClassSummary(
            positive=self.classes.tolist()[g],
            heading=tables.heading(self),
            not_ass=self.not_ass,
            notes=tables.strict_notes(
                self, self.strict()._against_rest(np.s_[g : g + 1], positive)
            ),
            **{name: getattr(pair, name)[0].item() for name in (*tables.COUNTS, *tables.RATES)},
            **{name: getattr(pair, name) for name in ("accuracy", "ner", "mcc", "kappa")},
        )

    def normalized(self, by: str = "row") -> Floats:
        """Give the confusion matrix as shares.

        Parameters
        ----------
        by : {"row", "column", "total"}, default="row"
            What sums to 1.

        Returns
        -------
        ndarray of shape (n_classes, n_classes + 1)
        """
        axes = {"row": 1, "column": 0, "total": None}
        check_option("by", by, axes)
        return ratio(self.conf_mat, self.conf_mat.sum(axis=axes[by], keepdims=True))

    @with_entries
    def intervals(self, confidence: float = 0.95) -> Intervals:
        """Give Wilson's intervals, taking every count as an independent sample.

        Parameters
        ----------
        {confidence}

        Returns
        -------
        Intervals
            A `low` and a `high` for each proportion.
        """
        sizes = self._denominators()
        return proportion_intervals(self, sizes, self.n_samples, confidence, self.size)

    def _denominators(self) -> Mapping[str, Any]:
        return denominators(self.support, self._predicted, self.n_samples)

    def __add__(self, other: "ClassParam") -> "ClassParam":
        """Pool two batches, matching their classes by label."""
        if not isinstance(other, ClassParam):
            return NotImplemented
        if self._rules != other._rules:
            raise InputError(
                "These results differ in ",
                named("zero_division"),
                " or in strict(): add them as they were "
                "made with the same settings, and take the strict view of the sum.",
            )
        ours, theirs = self.classes.tolist(), other.classes.tolist()
        labels = list(dict.fromkeys(ours + theirs))
        one_kind = len({isinstance(label, str) for label in labels}) == 1
        if one_kind and ours == sorted(ours) and theirs == sorted(theirs):
            labels.sort()
        total = np.zeros((len(labels), len(labels) + 1), np.int64)
        for classes, counts in ((ours, self.conf_mat), (theirs, other.conf_mat)):
            rows = positions(labels, classes)
            total[np.ix_(rows, np.append(rows, -1))] += counts
        return ClassParam(label_array(labels), total, *self._rules)

    def __radd__(self, other: int) -> Self:
        """Let the built-in `sum` start from 0."""
        return self if other == 0 else NotImplemented

    @property
    def _rules(self) -> tuple[str, bool]:
        return self.zero_division, self.unassigned_as_errors

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ClassParam)
            and self._rules == other._rules
            and self.classes.tolist() == other.classes.tolist()
            and np.array_equal(self.conf_mat, other.conf_mat)
        )

    def summary(self) -> Summary:
        return tables.short_table(self)

    def full_table(self) -> Summary:
        """Give every measure, with its averages and the baseline of random assignment.

        Returns
        -------
        Summary
            A table that prints itself.
        """
        return tables.full_table(self)

    def to_frame(self) -> "pd.DataFrame":
        """Give every per-class measure.

        Returns
        -------
        DataFrame
            One row per class.
        """
        columns = {name: getattr(self, name) for name in ("support", *tables.COUNTS, *tables.RATES)}
        columns["unassigned"] = self.conf_mat[:, -1]
        return class_frame(self.classes, columns)

    @with_entries
    def plot(self, ax: "Axes | None" = None, *, source: str = "") -> "Axes":
        """Draw the confusion matrix.

        Parameters
        ----------
        {ax}
        {source}

        {returns_ax}
        """
        from chemclass.plots import plot_confusion

        return plot_confusion(self, ax=ax, source=source)
