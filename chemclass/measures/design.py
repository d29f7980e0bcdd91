"""Measures of predictions that are not independent: replicates, repeats and shared training."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemclass.measures.class_param import ClassParam
from chemclass.measures.counts import confusion_counts, cross_tabulate, ratio
from chemclass.measures.display import unit_name
from chemclass.measures.intervals import (
    INDEPENDENT,
    Intervals,
    Widening,
    denominators,
    pairing_factor,
    proportion_intervals,
)
from chemclass.measures.labels import UNASSIGNED

Codes = NDArray[np.integer[Any]]


class Design(NamedTuple):
    """Each prediction's true and assigned class, its row and, if it has others, its sample."""

    true_codes: Codes
    assigned_codes: Codes
    rows: Codes
    samples: Codes | None = None
    widening: Widening = INDEPENDENT


class DesignedClassParam(ClassParam):
    """A `ClassParam` that knows how its predictions came about, and counts samples accordingly."""

    design: Design

    def __init__(self, classes: NDArray[Any], design: Design) -> None:
        counts = confusion_counts(design.true_codes, design.assigned_codes, len(classes))
        super().__init__(classes, counts)
        vars(self)["design"] = design

    @property
    def _class_rows(self) -> Codes:
        first = np.unique(self.design.rows, return_index=True)[1]
        return np.bincount(self.design.true_codes[first], minlength=len(self.classes))

    @property
    def size(self) -> str:
        true, _, _, samples, _ = self.design
        n_rows = self._class_rows.sum()
        if samples is None or (count := len(np.unique(samples))) == n_rows:
            return f"{n_rows} samples"
        unit = unit_name(true, samples)
        return f"{n_rows} rows {'in' if unit == 'groups' else 'of'} {count} {unit}"

    def intervals(self, confidence: float = 0.95) -> Intervals:
        """Give Wilson's intervals, which replicates and repeats do not narrow.

        A proportion to which sample i gives mᵢ rows rests on (Σmᵢ)² / Σmᵢ² samples: Kish's
        effective size if the rows of a sample always agree.
        """
        samples, widening = self.design[3:]
        sizes = self._denominators() if samples is None else self._effective_sizes(samples)
        count = self.n_samples if samples is None else len(np.unique(samples))
        basis = self.size + ", widened for cross-validation" * (widening != INDEPENDENT)
        pairing = 1.0 if samples is None else self._pairing(samples)
        return proportion_intervals(self, sizes, count, confidence, basis, widening, pairing)

    def _pairing(self, samples: Codes) -> float:
        true, assigned = self.design[:2]
        judged = (assigned != UNASSIGNED) | self.unassigned_as_errors
        return pairing_factor((assigned == true)[judged], true[judged], samples[judged])

    def _effective_sizes(self, samples: Codes) -> Mapping[str, Any]:
        true, assigned = self.design[:2]
        given = assigned != UNASSIGNED
        support, predicted = (
            cross_tabulate(samples[kept], codes[kept], samples.max() + 1, len(self.classes))
            for codes, kept in ((true, given | self.unassigned_as_errors), (assigned, given))
        )
        return {
            name: ratio(rows.sum(axis=0) ** 2, (rows**2).sum(axis=0))
            for name, rows in denominators(support, predicted, np.bincount(samples)).items()
        }
