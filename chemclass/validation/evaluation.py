"""The one result type for training, cross-validated and test predictions."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Bools, Floats, Ints, one_hot, sole_class
from chemclass.errors import Message, named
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
from chemclass.measures.display import name_classes
from chemclass.measures.entries import with_entries
from chemclass.measures.intervals import INDEPENDENT, Widening, cross_validation_widening
from chemclass.measures.statements import chance_verdict, interval_method
from chemclass.measures.tables import one_class_table
from chemclass.models.predictions import Predictions
from chemclass.validation.cautions import Notes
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


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Printed):
    """A model's predictions beside the truth, and the measures that follow from them.

    `evaluate`, `cross_validate` and `double_cross_validate` return one. It has one prediction per
    row of X, in row order. Where rows are held out more than once, the predictions are joined draw
    after draw, or repeat after repeat.

    Attributes
    ----------
    kind : {"training", "cross-validation", "double cross-validation", "test"}
        Which rows were judged.
    method : str
        How they were held out.
    class_param : ClassParam
        The confusion matrix and its measures.
    auc, q2, dq2, rmse : ndarray of shape (n_classes,)
        Each class's measures of the responses.
    y_true, assigned : ndarray of shape (n_predictions,)
        The true and the assigned class; None means not assigned.
    responses, accepted : ndarray of shape (n_predictions, n_classes)
        Each class's response, and whether it accepts the row.
    rows : ndarray of shape (n_predictions,)
        The row of X behind each prediction.
    samples : ndarray of shape (n_predictions,) or None
        Its sample or group, if those have several predictions.
    folds, repeats : ndarray of shape (n_predictions,) or None
        The fold and the repeat that held it out, from 0.
    unit_responses : ndarray of shape (n_predictions, n_classes) or None
        The responses on the 0/1 scale, if they estimate membership.
    thresholds : ndarray of shape (n_classes,) or None
        Those of a single fitted model.
    chosen : ndarray of shape (n_repeats, n_folds) or None
        The values of `parameter` that the inner folds chose; dicts, if a grid has several.
    chosen_params : tuple of dict
        All chosen settings, fold after fold.
    kept : KeptVariables or None
        Which variables each fold selected, if the model selects any.
    training_share : float
        The mean share of the rows that a fold trained on.
    far_outside : ndarray of shape (n_predictions,) or None
        In a test set, which rows lie far outside the training data.
    notes : tuple of str
        What to state beside the result, such as which rows were kept in one fold.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> result = cc.cross_validate(cc.PLSDA(3), *load_wine(return_X_y=True))
    >>> result.kind, result.responses.shape, round(result.class_param.ner, 2)
    ('cross-validation', (178, 3), 0.99)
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
    notes: Notes = Notes()  # noqa: RUF009
    kept: KeptVariables | None = None
    training_share: float = 1.0
    far_outside: Bools | None = None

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
        """The true labels."""
        labels: NDArray[Any] = self.classes[self.true_codes]
        return labels

    @cached_property
    def class_param(self) -> ClassParam:
        """The confusion matrix of all predictions, and its measures."""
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

    @with_entries
    def roc(self, steps: int | None = None) -> Roc:
        """Give each class's ROC curve.

        Parameters
        ----------
        {steps}

        Returns
        -------
        Roc
        """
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
        """Give each class's precision-recall curve.

        Returns
        -------
        PrecisionRecall
        """
        return self.roc().precision_recall()

    @with_entries
    def intervals(self, confidence: float = 0.95) -> Intervals:
        """Give confidence intervals for the proportions; `interval_method` says how.

        Parameters
        ----------
        {confidence}

        Returns
        -------
        Intervals
            A `low` and a `high` for each proportion.
        """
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
        """Give each repeat's statistics, with unassigned samples counted as errors.

        Returns
        -------
        dict of ndarray of shape (n_repeats,)
            Under "error_rate", "nmc", "auc" and, where they are defined, "q2" and "dq2".
        """
        shape = (1 if self.chosen is None else len(self.chosen), 1, -1, len(self.classes))
        responses, accepted = self.responses.reshape(shape).mT, self.accepted.reshape(shape).mT
        unit = self.unit_responses
        shift = None if unit is None else unit.reshape(shape).mT - responses
        truth = self.true_codes.reshape(len(responses), -1)
        tally = Tally.of(Predictions(responses, accepted, shift, 1), truth, STATISTICS)
        return {name: values[:, 0] for name, values in tally.statistics().items()}

    def summary(self) -> Summary:
        if self.true_codes.min() == self.true_codes.max():
            known = not np.isnan(self.responses[:, self.true_codes[0]]).all()
            table = one_class_table(self.class_param, self.kind != "training", known)
        else:
            table = self.class_param.summary()
            areas = zip(table.rows, map(format_number, self.auc), strict=True)
            table = table._replace(header=[*table.header, "AUC"], rows=[[*r, a] for r, a in areas])
        title = self.kind.capitalize() + (f": {self.method}" if self.method else "")
        notes = [
            *table.notes,
            self._far_note(),
            self._rule_note(),
            self.verdict,
            *self._choices(),
            *self.notes,
        ]
        return table._replace(title=f"{title}\n{table.title}", notes=list(filter(None, notes)))

    def _rule_note(self) -> str:
        """Explain an AUC that is lower than the class's own decisions show to be possible."""
        member, accepted = self._member, self.accepted.T
        rates = [
            ratio((side & (accepted == member)).sum(1), side.sum(1)) for side in (member, ~member)
        ]
        if not (beaten := np.mean(rates, axis=0) > np.maximum(self.auc, 0.7) + 0.05).any():
            return ""
        return (
            f"The AUC of {name_classes(self.classes[beaten])} understates the model: it is of one "
            f"{self.response_name} alone, while the rule weighs those of all classes."
        )

    def _far_note(self) -> str:
        if self.far_outside is None or not self.far_outside.any():
            return ""
        return (
            f"Far outside the training data: {self.far_outside.sum()} of {len(self.rows)} rows. "
            "The matrix counts them as the rule assigns them; a prediction gives them no "
            "modelled class."
        )

    def _choices(self) -> list[str]:
        if self.chosen is None:
            return []
        lines: list[str] = []
        for name in dict.fromkeys(name for each in self.chosen_params for name in each):
            values = [each[name] for each in self.chosen_params if name in each]
            lines.append(Message("Chosen ", named(name), f": {_tallied(values)}"))
        if len(self.chosen) > 1:
            spreads = ", ".join(
                f"{STATISTICS[name]} {values.mean():.3f} ± {values.std(ddof=1):.3f}"
                for name, values in self.by_repeat().items()
                if name in ("error_rate", "auc") and not np.isnan(values).any()
            )
            lines.append(f"Mean ± sd over repeats, unassigned counted as errors: {spreads}")
        return lines

    def to_frame(self) -> "pd.DataFrame":
        """Give the predictions as a table; `class_param.to_frame()` gives the measures.

        Returns
        -------
        DataFrame
            One row per prediction, with its fold, true and assigned class, and responses.
        """
        import pandas as pd

        origins = {"repeat": self.repeats, "fold": self.folds}
        columns: dict[str, Any] = {name: v for name, v in origins.items() if v is not None}
        columns |= {"true": self.y_true, "assigned": self.assigned}
        for label, responses in zip(self.classes, self.responses.T, strict=True):
            columns[f"{self.response_name} {label}"] = responses
        return pd.DataFrame(columns, index=pd.Index(self.rows, name="row"))

    @with_entries
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the confusion matrix.

        Parameters
        ----------
        {ax}

        {returns_ax}
        """
        return self.class_param.plot(ax, source=self.source)

    @with_entries
    def plot_responses(self, axes: "AxesLike" = None) -> "AxesArray":
        """Draw each sample's response, a panel per class.

        Parameters
        ----------
        {axes}

        {returns_axes}
        """
        from chemclass.plots import plot_responses

        return plot_responses(self, axes)


def _tallied(values: list[Any]) -> str:
    """Say how often each value occurs or, of many different numbers, their median and range."""
    counts = Counter(map(shown, values))
    if len(counts) > 5 and all(isinstance(value, Real) for value in values):
        return f"median {np.median(values):g}, from {min(values):g} to {max(values):g}"
    return ", ".join(f"{value} ({count}×)" for value, count in counts.most_common())
