"""What is read from an ROC: one class's curve, precision-recall curves and best thresholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from chemclass.measures.counts import ratio
from chemclass.measures.display import Printed, Summary, class_frame, class_rows, format_number
from chemclass.measures.entries import with_entries
from chemclass.measures.ranking import Ranking

if TYPE_CHECKING:
    import pandas as pd

    from chemclass.plots.style import AxesArray, AxesLike

Floats = NDArray[np.float64]


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Printed):
    """One class's ROC curve: `fpr` and `tpr` when score ≥ `thresholds` is accepted.

    `operating_point` is the (fpr, tpr) of the model's own decisions for this class and `cut` its
    threshold, where those are known. `reason` says why `auc` is NaN, and is otherwise empty.
    """

    label: Any
    fpr: Floats
    tpr: Floats
    thresholds: Floats
    auc: float
    reason: str
    operating_point: tuple[float, float] | None
    cut: float | None

    def to_frame(self) -> "pd.DataFrame":
        """Give the curve, one row per threshold."""
        import pandas as pd

        return pd.DataFrame({"threshold": self.thresholds, "fpr": self.fpr, "tpr": self.tpr})

    def summary(self) -> Summary:
        title = f"ROC curve of {self.label}: AUC {format_number(self.auc)}"
        return Summary(f"{title}, {self.reason or f'{len(self.fpr)} points'}", [], [])


@dataclass(frozen=True, repr=False, eq=False)
class PrecisionRecall(Printed):
    """Each class's precision and recall at every distinct score, falling.

    `average_precision` sums precision times the step in recall, without interpolation. Scores
    that know nothing reach the `prevalence`, the class's share of the rows.
    """

    classes: NDArray[Any]
    precision: tuple[Floats, ...]
    recall: tuple[Floats, ...]
    thresholds: tuple[Floats, ...]
    average_precision: Floats
    prevalence: Floats
    source: str
    notes: Sequence[str]

    @classmethod
    def of(
        cls,
        classes: NDArray[Any],
        rankings: Sequence[Ranking],
        prevalence: Floats,
        source: str,
        notes: Sequence[str],
    ) -> Self:
        """Read the curves from the counts that the ROC has made."""
        precision = tuple(r.tp[1:] / (r.tp[1:] + r.fp[1:]) for r in rankings)
        recall = tuple(ratio(r.tp[1:], r.tp[-1]) for r in rankings)
        areas = [
            ratio(np.diff(r.tp) @ p, r.tp[-1]) for r, p in zip(rankings, precision, strict=True)
        ]
        thresholds = tuple(r.thresholds[1:] for r in rankings)
        return cls(
            classes, precision, recall, thresholds, np.array(areas), prevalence, source, notes
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the curves, one row per class and threshold."""
        columns = {"threshold": self.thresholds, "recall": self.recall, "precision": self.precision}
        return curves_frame(self.classes, columns)

    def summary(self) -> Summary:
        return Summary(
            f"Precision-recall curves ({self.source})"
            if self.source
            else "Precision-recall curves",
            ["", "average precision", "prevalence"],
            class_rows(self.classes, self.average_precision, self.prevalence),
            self.notes,
        )

    @with_entries
    def plot(self, axes: "AxesLike" = None) -> "AxesArray":
        """Draw one panel per class, with the prevalence as a baseline.

        Parameters
        ----------
        {axes}

        {returns_axes}
        """
        from chemclass.plots import plot_precision_recall

        return plot_precision_recall(self, axes=axes)


@dataclass(frozen=True, repr=False, eq=False)
class BestThresholds(Printed):
    """Each class's best cut for `score > threshold`, and what it reaches on the same scores."""

    classes: NDArray[Any]
    criterion: str
    threshold: Floats
    sensitivity: Floats
    specificity: Floats
    notes: Sequence[str]

    def _columns(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("threshold", "sensitivity", "specificity")}

    def to_frame(self) -> "pd.DataFrame":
        """Give the thresholds, one row per class."""
        return class_frame(self.classes, self._columns())

    def summary(self) -> Summary:
        rows = class_rows(self.classes, *self._columns().values())
        for row, threshold in zip(rows, self.threshold, strict=True):
            if np.isfinite(threshold):
                row[1] = f"{threshold:.5g}"
        note = "The thresholds were chosen on these scores, so the figures are optimistic."
        title = f"Best thresholds for {self.criterion}"
        return Summary(title, ["", *self._columns()], rows, [note, *self.notes])


def curves_frame(classes: NDArray[Any], columns: Mapping[str, Sequence[Floats]]) -> "pd.DataFrame":
    """Stack each class's arrays into a long table with a "class" column."""
    import pandas as pd

    labels = np.repeat(classes, [len(values) for values in columns["threshold"]])
    stacked = {name: np.concatenate(arrays) for name, arrays in columns.items()}
    return pd.DataFrame({"class": labels, **stacked})
