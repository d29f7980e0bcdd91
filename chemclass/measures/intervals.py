"""Wilson's intervals for the proportions of a confusion matrix, and for a cross-validated AUC."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.measures.checks import check_positive
from chemclass.measures.counts import ratio
from chemclass.measures.display import Printed, Summary, class_frame, format_interval

if TYPE_CHECKING:
    import pandas as pd

    from chemclass.measures.class_param import ClassParam

#: The folds' models share most of their training rows, which makes their errors alike. In
#: simulations, a cross-validated figure varies up to this many times as much as a test set's.
SHARED_TRAINING = 2.0
_PER_CLASS = ("sensitivity", "specificity", "precision", "npv")
_OVERALL = ("ner", "accuracy", "not_ass")


class Interval(NamedTuple):
    """Confidence limits: two numbers, or two arrays with a value per class."""

    low: Any
    high: Any


class Widening(NamedTuple):
    """Factors on the variance, for the lower and the upper limit."""

    low: float = 1.0
    high: float = 1.0


INDEPENDENT = Widening()


def cross_validation_widening(training_share: float) -> Widening:
    """Models that train on few of the rows, as in a bootstrap, also understate the final one."""
    return Widening(SHARED_TRAINING, SHARED_TRAINING * (2 if training_share < 0.7 else 1))


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(Printed):
    """Confidence limits for the proportions of a `ClassParam`, each under the same name.

    Attributes
    ----------
    sensitivity, specificity, precision, npv : Interval
        `low` and `high`, each of shape (n_classes,).
    ner, accuracy, not_ass : Interval
        `low` and `high`, each a number.
    n_samples : int
        The number of independent samples or groups, which `basis` puts in words.
    """

    classes: NDArray[Any]
    confidence: float
    n_samples: int
    sensitivity: Interval
    specificity: Interval
    precision: Interval
    npv: Interval
    ner: Interval
    accuracy: Interval
    not_ass: Interval
    basis: str

    def to_frame(self) -> "pd.DataFrame":
        """Give the limits of the per-class proportions, one row per class."""
        columns = {
            f"{name}_{side}": limits
            for name in _PER_CLASS
            for side, limits in getattr(self, name)._asdict().items()
        }
        return class_frame(self.classes, columns)

    def summary(self) -> Summary:
        columns = [map(format_interval, *getattr(self, name)) for name in _PER_CLASS]
        overall = zip(("NER", "accuracy", "not assigned"), _OVERALL, strict=True)
        return Summary(
            f"{100 * self.confidence:g}% Wilson intervals, {self.basis}",
            ["", *_PER_CLASS],
            list(zip(map(str, self.classes), *columns, strict=True)),
            [", ".join(f"{text} {format_interval(*getattr(self, key))}" for text, key in overall)],
        )


def normal_quantile(confidence: float) -> float:
    """Give the z of a two-sided interval."""
    check_positive("confidence", confidence, below=1)
    return -NormalDist().inv_cdf((1 - confidence) / 2)


def _wilson(share: Any, n: Any, confidence: float, widening: Widening) -> Interval:
    def limit(z: float) -> Any:
        return (n * share + z**2 / 2 + z * np.sqrt(n * share * (1 - share) + z**2 / 4)) / (n + z**2)

    below, above = normal_quantile(confidence) * np.sqrt(widening)
    # Rounding must not push a limit past 0, 1 or the estimate.
    return Interval(np.clip(limit(-below), 0, share), np.clip(limit(above), share, 1))


def pairing_factor(values: NDArray[Any], sides: NDArray[Any], samples: NDArray[Any]) -> float:
    """Give the factor by which groups that span sides change the variance of the sides' means.

    It is 1 without such groups. Pairs lower it where they err on one side and not on the other.
    """
    sizes = np.maximum(np.bincount(sides), 1)
    deviations = (values - (np.bincount(sides, values) / sizes)[sides]) / sizes[sides]
    cells = np.bincount(samples * len(sizes) + sides, deviations)
    groups = np.bincount(samples, deviations)
    if not cells @ cells > 0:
        return 1.0
    # Few groups can give a low factor by chance.
    return max(float(groups @ groups / (cells @ cells)), min(1, 3 / len(groups)), 0.1)


def cross_validated_auc_interval(
    auc: Any, standard_error: Any, sides: NDArray[Any], confidence: float, widening: Widening
) -> Interval:
    """Give Wilson's limits for a proportion that varies as much as this cross-validated AUC.

    Near 1, DeLong's `standard_error` rests on a few misplaced samples, and is often far too small.
    Newcombe's, from the AUC and the numbers of samples alone, is then the floor. `sides` holds
    each class's members, other samples and `pairing_factor`.
    """
    members, others, pairing = sides.T
    spread = ((members + others) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    newcombe = members * others / (1 + spread) / pairing
    size = np.fmin(newcombe, ratio(auc * (1 - auc), standard_error**2))
    estimable = np.where(np.isnan(standard_error), np.nan, auc)
    return _wilson(estimable, size, confidence, widening)


def proportion_intervals(
    measures: "ClassParam",
    sizes: Mapping[str, Any],
    n_samples: int,
    confidence: float,
    basis: str,
    widening: Widening = INDEPENDENT,
    pairing: float = 1.0,
) -> Intervals:
    """Give Wilson's limits, when each proportion rests on `sizes[name]` independent samples."""
    limits = {
        name: _wilson(np.where(n > 0, getattr(measures, name), np.nan)[()], n, confidence, widening)
        for name, n in sizes.items()
    }
    # NER is a mean of independent proportions, whose margins add in squares (Newcombe's method).
    averaged = measures.averaged_classes
    below, above = (
        ratio(
            np.linalg.norm((limit - measures.sensitivity)[averaged]) * pairing**0.5, averaged.sum()
        )
        for limit in limits["sensitivity"]
    )
    ner = Interval(np.maximum(measures.ner - below, 0), np.minimum(measures.ner + above, 1))
    return Intervals(measures.classes, confidence, n_samples, ner=ner, basis=basis, **limits)


def denominators(
    support: NDArray[Any], predicted: NDArray[Any], rows: ArrayLike
) -> dict[str, NDArray[Any]]:
    """Give each proportion's denominator, from (..., G) counts by true and by assigned class."""
    judged = support.sum(axis=-1)
    return {
        "sensitivity": support,
        "specificity": judged[..., None] - support,
        "precision": predicted,
        "npv": judged[..., None] - predicted,
        "accuracy": judged,
        "not_ass": np.asarray(rows),
    }
