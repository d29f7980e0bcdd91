"""The one result type for training, cross-validated and test predictions."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Bools, Floats, Ints, one_hot, sole_class
from chemclass.measures import (
    ClassParam,
    Intervals,
    PrecisionRecall,
    Printed,
    Roc,
    Summary,
    decode_labels,
    format_number,
    rank_auc,
    roc_from_codes,
)
from chemclass.measures.counts import ratio
from chemclass.measures.design import Design, DesignedClassParam
from chemclass.measures.intervals import INDEPENDENT, Widening, cross_validation_widening
from chemclass.measures.statements import chance_verdict, interval_method
from chemclass.models.predictions import Predictions
from chemclass.validation.grid import shown
from chemclass.validation.kept import KeptVariables
from chemclass.validation.statistics import STATISTICS, Tally, squared_errors, total_squares

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike

_SOURCES = {
    "training": "training",
    "cross-validation": "cross-validated",
    "double cross-validation": "double cross-validated",
    "test": "test",
}


class _Notes:
    """A field of sentences. Functions among them give more, and run at the first reading."""

    def __set__(self, result: Any, notes: Iterable[str | Callable[[], Iterable[str]]]) -> None:
        vars(result)["notes"] = tuple(notes)

    def __get__(self, result: Any, owner: Any = None) -> tuple[str, ...]:
        if result is None:
            return ()
        parts = (note() if callable(note) else [note] for note in vars(result)["notes"])
        vars(result)["notes"] = notes = tuple(note for part in parts for note in part)
        return notes


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Printed):
    """A model's predictions beside the truth, and what follows from them.

    There is one prediction per row of X, in row order, unless rows are held out more than once:
    then they are joined draw after draw, or repeat after repeat.

    Attributes
    ----------
    kind : {"training", "cross-validation", "double cross-validation", "test"}
    method : str
        How the rows were held out.
    responses, accepted : (predictions, classes)
    rows : (predictions,)
        The row of X behind each prediction.
    samples : (predictions,) or None
        Its sample, where a sample has several predictions. Intervals count samples.
    folds, repeats : (predictions,) or None
    unit_responses : (predictions, classes) or None
        The responses on the 0/1 scale, if they estimate membership.
    thresholds : (classes,) or None
        Those of a single fitted model.
    chosen : (repeats, outer folds) or None
        The values of `parameter` that the inner folds chose; dicts, if a grid has several.
    chosen_params : tuple of dict
        All chosen settings, fold after fold.
    """

    kind: str
    method: str
    classes: NDArray[Any]
    true_codes: Ints
    responses: Floats
    accepted: Bools
    rows: Ints
    samples: Ints | None = None
    folds: Ints | None = None
    repeats: Ints | None = None
    unit_responses: Floats | None = None
    thresholds: Floats | None = None
    response_name: str = "response"
    parameter: str | None = None
    chosen: NDArray[Any] | None = None
    chosen_params: tuple[dict[str, Any], ...] = ()
    notes: _Notes = _Notes()
    kept: KeptVariables | None = None
    training_share: float = 1.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                vars(self)[name] = frozen = value.view()
                frozen.flags.writeable = False

    @property
    def source(self) -> str:
        """The kind as an adjective, for the titles of figures."""
        return _SOURCES[self.kind]

    @cached_property
    def assigned_codes(self) -> Ints:
        """Positions in `classes`, with −1 for an unassigned sample."""
        return sole_class(self.accepted.T)

    @property
    def assigned(self) -> NDArray[np.object_]:
        """The assigned labels, with None for an unassigned sample."""
        return decode_labels(self.classes, self.assigned_codes)

    @property
    def y_true(self) -> NDArray[Any]:
        return self.classes[self.true_codes]

    @cached_property
    def class_param(self) -> ClassParam:
        predictions = self.true_codes, self.assigned_codes, self.rows, self.samples
        return DesignedClassParam(self.classes, Design(*predictions, self._widening))

    @property
    def _widening(self) -> Widening:
        one_model = self.kind in ("training", "test")
        return INDEPENDENT if one_model else cross_validation_widening(self.training_share)

    @property
    def _member(self) -> Bools:
        return one_hot(self.true_codes, len(self.classes))

    @cached_property
    def auc(self) -> Floats:
        """Each class's exact AUC."""
        return rank_auc(self._member, self.responses.T)

    def roc(self, steps: int | None = None) -> Roc:
        """Give each class's ROC curve: exact, or with `steps=100` the toolbox's sweep."""
        return roc_from_codes(
            self.classes,
            self.true_codes,
            self.responses,
            steps=steps,
            samples=self.samples,
            source=self.source,
            accepted=self.accepted,
            cuts=self.thresholds,
            score_name=self.response_name,
            widening=self._widening,
        )

    def precision_recall(self) -> PrecisionRecall:
        return self.roc().precision_recall()

    def intervals(self, confidence: float = 0.95) -> Intervals:
        """Give Wilson's intervals, which replicates and repeats do not narrow."""
        return self.class_param.intervals(confidence)

    @property
    def interval_method(self) -> str:
        """How the intervals of this result are made, as a sentence for a paper."""
        return interval_method(self._widening, self.samples is not None)[0]

    @property
    def interval_references(self) -> tuple[str, ...]:
        """The works to cite for `interval_method`."""
        return interval_method(self._widening, self.samples is not None)[1]

    @property
    def verdict(self) -> str:
        """A sentence if this held-out result is no better than chance, and otherwise ""."""
        return "" if self.kind == "training" else chance_verdict(self.class_param, self.roc)

    def _squared_errors(self, discriminant: bool = False) -> Floats:
        if self.unit_responses is None:
            return np.full(len(self.classes), np.nan)
        return squared_errors(self._member, self.unit_responses.T, discriminant)

    def _explained(self, discriminant: bool) -> Floats:
        if self.kind == "training":
            raise ValueError("Q² judges held-out rows: use cross_validate, or a test set.")
        total = total_squares(self.class_param.conf_mat.sum(axis=1))
        return 1 - ratio(self._squared_errors(discriminant), np.where(total > 0, total, np.nan))

    @property
    def rmse(self) -> Floats:
        """Each class's root mean squared error on the 0/1 scale; NaN for other responses."""
        return np.sqrt(self._squared_errors() / len(self.rows))

    @property
    def q2(self) -> Floats:
        """Each class's 1 − PRESS / TSS on the 0/1 scale; NaN for other responses."""
        return self._explained(discriminant=False)

    @property
    def dq2(self) -> Floats:
        """Q² without the residuals that lie beyond a sample's own 0 or 1."""
        return self._explained(discriminant=True)

    def by_repeat(self) -> dict[str, Floats]:
        """Give each repeat's statistics, with unassigned samples counted as errors."""
        shape = (1 if self.chosen is None else len(self.chosen), 1, -1, len(self.classes))
        responses, accepted = self.responses.reshape(shape).mT, self.accepted.reshape(shape).mT
        unit = self.unit_responses
        shift = None if unit is None else unit.reshape(shape).mT - responses
        truth = self.true_codes.reshape(len(responses), -1)
        tally = Tally.of(Predictions(responses, accepted, shift, 1), truth, STATISTICS)
        return {name: values[:, 0] for name, values in tally.statistics().items()}

    def summary(self) -> Summary:
        heading, header, rows, notes = self.class_param.summary()
        title = self.kind.capitalize() + (f": {self.method}" if self.method else "")
        rows = [[*row, format_number(auc)] for row, auc in zip(rows, self.auc, strict=True)]
        notes = [*notes, *filter(None, [self.verdict]), *self._choices(), *self.notes]
        return Summary(f"{title}\n{heading}", [*header, "AUC"], rows, notes)

    def _choices(self) -> list[str]:
        if self.chosen is None:
            return []
        lines = []
        for name in dict.fromkeys(name for each in self.chosen_params for name in each):
            counts = Counter(shown(each[name]) for each in self.chosen_params if name in each)
            lines.append(
                f"Chosen {name}: " + ", ".join(f"{v} ({n}×)" for v, n in counts.most_common())
            )
        if len(self.chosen) > 1:
            spreads = ", ".join(
                f"{STATISTICS[name]} {values.mean():.3f} ± {values.std(ddof=1):.3f}"
                for name, values in self.by_repeat().items()
                if name in ("error_rate", "auc")
            )
            lines.append(f"Mean ± sd over repeats, unassigned counted as errors: {spreads}")
        return lines

    def to_frame(self) -> "pd.DataFrame":
        """Give one row per prediction; `class_param.to_frame()` gives one per class."""
        import pandas as pd

        origins = {"repeat": self.repeats, "fold": self.folds}
        columns: dict[str, Any] = {name: v for name, v in origins.items() if v is not None}
        columns |= {"true": self.y_true, "assigned": self.assigned}
        for label, responses in zip(self.classes, self.responses.T, strict=True):
            columns[f"{self.response_name} {label}"] = responses
        return pd.DataFrame(columns, index=pd.Index(self.rows, name="row"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the confusion matrix."""
        return self.class_param.plot(ax, source=self.source)

    def plot_responses(self, axes: "AxesLike" = None) -> "AxesArray":
        """Draw each sample's response, a panel per class."""
        from chemclass.plots import plot_responses

        return plot_responses(self, axes)
