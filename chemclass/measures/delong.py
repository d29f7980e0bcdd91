"""DeLong's variance of an AUC, and the paired test of two AUCs.

References
----------
DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837 (1988).
Obuchowski, Biometrics 53, 567 (1997), for several rows per sample.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.measures.counts import ratio
from chemclass.measures.display import Printed, Summary, class_frame, format_number, name_classes

if TYPE_CHECKING:
    import pandas as pd

# Placements lie between 0 and 1, so a standard error below this is their rounding error.
_ROUNDING = 1e-14


def standard_error(
    placements: NDArray[np.float64], member: NDArray[np.bool_], samples: NDArray[np.intp] | None
) -> float:
    """Give the standard error of an AUC from its rows' placements.

    Differences of placements give that of a difference of AUCs. It is NaN unless there are two
    samples on each side.
    """
    variance, sums = 0.0, []
    for side in (member, ~member):
        values = placements.compress(side)
        ids = None if samples is None else samples.compress(side)
        count = len(values) if ids is None else np.count_nonzero(np.bincount(ids))
        if count < 2:
            return np.nan
        deviations = (values - values.mean()) / len(values)
        if ids is not None:
            deviations = np.bincount(ids, deviations, minlength=len(member))
            sums.append(deviations)
        variance += count / (count - 1) * float(deviations @ deviations)
    if samples is not None:
        # A sample with rows on both sides ties the two sums together.
        n_samples = int(samples.max()) + 1
        variance += 2 * n_samples / (n_samples - 1) * float(sums[0] @ sums[1])
    return 0.0 if variance < _ROUNDING**2 else math.sqrt(variance)


@dataclass(frozen=True, repr=False, eq=False)
class AucComparison(Printed):
    """DeLong's paired test of two models' exact AUCs; every field has one value per class."""

    classes: NDArray[Any]
    auc: NDArray[np.float64]
    other_auc: NDArray[np.float64]
    standard_error: NDArray[np.float64]

    @property
    def difference(self) -> NDArray[np.float64]:
        """The first AUC less the other."""
        return self.auc - self.other_auc

    @property
    def statistic(self) -> NDArray[np.float64]:
        """The difference over its standard error: 0 for equal rankings, NaN if not estimable."""
        without_spread = np.where(self.difference == 0, 0, np.nan)
        z = ratio(self.difference, self.standard_error)
        return np.where(self.standard_error == 0, without_spread, z)

    @property
    def pvalue(self) -> NDArray[np.float64]:
        """Two-sided, and not corrected for the number of classes."""
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in self.statistic])

    def to_frame(self) -> "pd.DataFrame":
        """Give the test, one row per class."""
        names = ("auc", "other_auc", "difference", "standard_error", "statistic", "pvalue")
        return class_frame(self.classes, {name: getattr(self, name) for name in names})

    def summary(self) -> Summary:
        numbers = self.auc, self.other_auc, self.difference, self.statistic
        rows = [
            [str(label), *map(format_number, values), "NaN" if np.isnan(p) else f"{p:.3g}"]
            for label, p, *values in zip(self.classes, self.pvalue, *numbers, strict=True)
        ]
        untested = self.classes[np.isnan(self.pvalue)]
        note = f"No test for {name_classes(untested)}: the variance cannot be estimated."
        header = ["", "AUC", "other AUC", "difference", "z", "p"]
        return Summary("DeLong's paired test", header, rows, [note] if len(untested) else [])
