"""Each class's ROC curve against all other classes."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import InputError, Message, named
from chemclass.measures.checks import check_option
from chemclass.measures.counts import ratio
from chemclass.measures.curves import BestThresholds, Curve, PrecisionRecall, curves_frame
from chemclass.measures.delong import AucComparison, standard_error
from chemclass.measures.display import (
    Printed,
    Summary,
    format_interval,
    format_number,
    name_classes,
    unit_name,
)
from chemclass.measures.entries import with_entries
from chemclass.measures.intervals import (
    INDEPENDENT,
    Interval,
    Widening,
    cross_validated_auc_interval,
    normal_quantile,
    pairing_factor,
)
from chemclass.measures.labels import class_position, positions
from chemclass.measures.ranking import Ranking

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike

Floats = NDArray[np.float64]


@dataclass(frozen=True, repr=False, eq=False)
class Roc(Printed):
    """One-against-the-rest ROC curves, as made by `roc`; `result[label]` is one class's `Curve`.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The labels.
    auc : ndarray of shape (n_classes,)
        The area under each curve.
    fpr, tpr, thresholds : tuple of ndarray
        The points of each class's curve. It starts at (0, 0), with an infinite threshold.
    steps : int or None
        The steps of the toolbox's sweep, or None for exact curves. All that the methods compute
        from the scores is exact either way.
    source, score_name : str
        What the scores are, such as "cross-validated" and "response".

    Examples
    --------
    >>> from chemclass import roc
    >>> curves = roc(["ill", "ill", "well", "well"], [0.1, 0.4, 0.3, 0.9])
    >>> curves["well"].auc, curves["well"].tpr.tolist()
    (0.75, [0.0, 0.5, 0.5, 1.0, 1.0])
    """

    classes: NDArray[Any]
    curves: tuple[Curve, ...]
    steps: int | None
    source: str
    score_name: str
    _true_codes: NDArray[np.intp]
    _scores: Floats
    _samples: NDArray[np.intp] | None
    _rankings: tuple[Ranking, ...]
    _widening: Widening = INDEPENDENT

    @property
    def auc(self) -> Floats:
        """The area under each class's curve."""
        return np.array([curve.auc for curve in self.curves])

    @property
    def fpr(self) -> tuple[Floats, ...]:
        """Each class's false positive rates, 1 − specificity."""
        return tuple(curve.fpr for curve in self.curves)

    @property
    def tpr(self) -> tuple[Floats, ...]:
        """Each class's true positive rates, or sensitivities."""
        return tuple(curve.tpr for curve in self.curves)

    @property
    def thresholds(self) -> tuple[Floats, ...]:
        """Each class's thresholds, falling; a score at or above one is accepted."""
        return tuple(curve.thresholds for curve in self.curves)

    def __getitem__(self, label: object) -> Curve:
        return self.curves[class_position(self.classes, label)]

    # Without this, a loop would ask for the classes 0, 1, 2, ...
    __iter__ = None

    @property
    def _class_rows(self) -> NDArray[np.intp]:
        return np.bincount(self._true_codes, minlength=len(self.classes))

    @property
    def _exact_auc(self) -> Floats:
        return np.array([ranking.auc for ranking in self._rankings])

    def _placements(self, g: int) -> Floats:
        return self._rankings[g].placements(self._true_codes == g, self._scores[g])

    @cached_property
    def _standard_errors(self) -> Floats:
        return np.array(
            [
                standard_error(self._placements(g), self._true_codes == g, self._samples)
                for g in range(len(self.classes))
            ]
        )

    @with_entries
    def auc_interval(self, confidence: float = 0.95, *, warn: bool = True) -> Interval:
        """Give a confidence interval for each class's exact AUC.

        It is DeLong's, in which rows of one sample count as one. The curves of a cross-validation
        get a wider one, which `Evaluation.interval_method` describes.

        Parameters
        ----------
        {confidence}
        warn : bool, default=True
            Say why, where the variance cannot be estimated and the limits are NaN.

        Returns
        -------
        low, high : ndarray of shape (n_classes,)
        """
        z, auc, errors = normal_quantile(confidence), self._exact_auc, self._standard_errors
        if warn and (notes := self._interval_notes()):
            warnings.warn(" ".join(notes), stacklevel=2)
        if self._widening != INDEPENDENT:
            sides = np.array([self._sides(g) for g in range(len(auc))])
            return cross_validated_auc_interval(auc, errors, sides, confidence, self._widening)
        margin = z * np.where(errors > 0, errors, np.nan)
        return Interval(np.maximum(auc - margin, 0), np.minimum(auc + margin, 1))

    def _sides(self, g: int) -> tuple[int, int, float]:
        """Give the samples in a class and outside it, and the effect of those that are both."""
        member, ids = self._true_codes == g, self._samples
        if ids is None:
            return int(member.sum()), int((~member).sum()), 1.0
        pairing = pairing_factor(self._placements(g), member.astype(np.intp), ids)
        return len(np.unique(ids[member])), len(np.unique(ids[~member])), pairing

    def _interval_notes(self) -> list[str]:
        errors = self._standard_errors
        causes = {
            "DeLong's variance is 0, as it always is at AUC 1": (errors == 0)
            & (self._widening == INDEPENDENT),
            "it takes two members and two other samples": np.isnan(errors) & ~np.isnan(self.auc),
        }
        return [
            f"The interval of {name_classes(self.classes[where])} cannot be estimated: {cause}."
            for cause, where in causes.items()
            if where.any()
        ]

    def _reasons(self, measure: str, values: Floats) -> list[str]:
        return [
            f"Class {curve.label} has no {measure}: {curve.reason}."
            for curve, value in zip(self.curves, values, strict=True)
            if np.isnan(value)
        ]

    def compare(self, other: "Roc") -> AucComparison:
        """Test each class's AUC against another model's, by DeLong's paired test.

        For cross-validated curves the variance is doubled.

        Parameters
        ----------
        other : Roc
            The other model's curves, for the same rows in the same order.

        Returns
        -------
        AucComparison
            With a `difference` and a `pvalue` for each class.
        """
        if not isinstance(other, Roc):
            raise TypeError(
                Message(named("other"), f" must be a result of roc(), not {type(other).__name__}.")
            )
        theirs = positions(other.classes.tolist(), self.classes.tolist())
        if theirs.min() < 0 or not np.array_equal(theirs[self._true_codes], other._true_codes):
            raise InputError(
                "The paired test needs the same classes and the same rows in the same order: "
                "validate both models on the same samples with the same splits."
            )
        given = [samples for samples in (self._samples, other._samples) if samples is not None]
        samples = given[0] if given else None
        if len(given) == 2 and not _same_partition(*given):
            raise InputError(
                "The two results group their rows differently: use the same ", named("groups"), "."
            )
        errors = [
            standard_error(
                self._placements(g) - other._placements(h), self._true_codes == g, samples
            )
            for g, h in enumerate(theirs.tolist())
        ]
        widened = np.array(errors) * np.sqrt(max(self._widening.low, other._widening.low))
        return AucComparison(self.classes, self._exact_auc, other._exact_auc[theirs], widened)

    def pairwise_auc(self) -> Floats:
        """Give the AUC between each two classes.

        Returns
        -------
        ndarray of shape (n_classes, n_classes)
            At [g, h], the AUC of class g's scores on the members of g and of h.
        """
        n_classes = len(self.classes)
        sums = [
            np.bincount(self._true_codes, self._placements(g), n_classes) for g in range(n_classes)
        ]
        table = ratio(sums, self._class_rows)
        np.fill_diagonal(table, np.nan)
        return table

    def average_auc(self, how: str = "macro", scheme: str = "ovr") -> float:
        """Average the AUC over the classes that occur in the truth; NaN if one has no scores.

        Parameters
        ----------
        how : {"macro", "weighted"}, default="macro"
            Classes, or pairs of classes, count alike or by their number of rows.
        scheme : {"ovr", "ovo"}, default="ovr"
            One class against the rest, or every pair of classes (Hand and Till's measure).

        Returns
        -------
        float
        """
        check_option("how", how, ("macro", "weighted"))
        check_option("scheme", scheme, ("ovr", "ovo"))
        rows = self._class_rows
        if scheme == "ovr":
            values, weights = self.auc[rows > 0], rows[rows > 0]
        else:
            pairs = np.outer(rows > 0, rows > 0) & ~np.eye(len(rows), dtype=bool)
            values, weights = self.pairwise_auc()[pairs], np.add.outer(rows, rows)[pairs]
        if how == "macro":
            weights = np.ones_like(weights)
        return float(ratio(values @ weights, weights.sum()))

    def best_thresholds(
        self, criterion: str = "youden", *, beta: float = 1, target: float | None = None
    ) -> BestThresholds:
        """Choose each class's cut for `score > threshold`, midway between neighbouring scores.

        Parameters
        ----------
        criterion : {"youden", "fbeta", "sensitivity", "specificity"}, default="youden"
            Maximise Youden's J or the F score; or reach `target` in the measure named, at the
            least cost to the other one.
        beta : float, default=1
            The weight of sensitivity in the F score.
        target : float, default=None
            The sensitivity or specificity to reach, from 0 to 1.

        Returns
        -------
        BestThresholds
            Each class's `threshold`, `sensitivity` and `specificity`.
        """
        cuts, sensitivity, specificity = np.transpose(
            [ranking.best_split(criterion, beta, target) for ranking in self._rankings]
        )
        names = {"youden": "Youden's J", "fbeta": f"F{beta:g}"}
        goal = names.get(criterion, f"{criterion} of at least {target}")
        notes = self._reasons("threshold", cuts)
        return BestThresholds(self.classes, goal, cuts, sensitivity, specificity, notes)

    def precision_recall(self) -> PrecisionRecall:
        """Give each class's precision-recall curve and average precision.

        Returns
        -------
        PrecisionRecall
        """
        recall = np.array([curve.tpr[-1] for curve in self.curves])
        return PrecisionRecall.of(
            self.classes,
            self._rankings,
            self._class_rows / len(self._true_codes),
            self.source,
            self._reasons("average precision", recall),
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the points of the curves.

        Returns
        -------
        DataFrame
            One row per class and threshold.
        """
        columns = {"threshold": self.thresholds, "fpr": self.fpr, "tpr": self.tpr}
        return curves_frame(self.classes, columns)

    def summary(self) -> Summary:
        n_rows = len(self._true_codes)
        size = f"{n_rows} samples"
        if self._samples is not None and (count := self._samples.max() + 1) < n_rows:
            size = f"{count} {unit_name(self._true_codes, self._samples)} in {n_rows} rows"
        what = f"{self.source} {self.score_name}s".strip()
        method = "exact" if self.steps is None else f"{self.steps} steps"
        intervals = map(format_interval, *self.auc_interval(warn=False))
        areas = map(format_number, self.auc)
        return Summary(
            f"ROC curves of {what}: {size}, {method}",
            ["", "AUC", "95% interval" + ("" if self.steps is None else " of the exact AUC")],
            list(zip(map(str, self.classes), areas, intervals, strict=True)),
            self._reasons("AUC", self.auc) + self._interval_notes(),
        )

    @with_entries
    def plot(self, axes: "AxesLike" = None) -> "AxesArray":
        """Draw one panel per class, with its AUC and the model's operating point.

        Parameters
        ----------
        {axes}

        {returns_axes}
        """
        from chemclass.plots import plot_roc

        return plot_roc(self, axes=axes)

    @with_entries
    def plot_together(self, ax: "Axes | None" = None) -> "Axes":
        """Draw all classes in one panel.

        Parameters
        ----------
        {ax}

        {returns_ax}
        """
        from chemclass.plots import plot_roc_together

        return plot_roc_together(self, ax=ax)

    @with_entries
    def plot_thresholds(self, axes: "AxesLike" = None) -> "AxesArray":
        """Draw sensitivity and specificity against the threshold, one panel per class.

        Parameters
        ----------
        {axes}

        {returns_axes}
        """
        from chemclass.plots import plot_thresholds

        return plot_thresholds(self, axes=axes)


def _same_partition(first: NDArray[np.intp], second: NDArray[np.intp]) -> bool:
    renamed = np.empty_like(first)
    renamed[first] = second
    return bool(first.max() == second.max()) and np.array_equal(renamed[first], second)
