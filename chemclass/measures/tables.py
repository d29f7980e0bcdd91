"""The printed forms of a `ClassParam`."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.measures.display import (
    Printed,
    Summary,
    format_count,
    format_interval,
    format_number,
    name_classes,
)

if TYPE_CHECKING:
    import pandas as pd

    from chemclass.measures.class_param import ClassParam

COUNTS = ("tp", "fp", "fn", "tn")
RATES = (
    *("sensitivity", "specificity", "precision"),
    *("npv", "fpr", "fnr", "f1", "youden", "markedness"),
)
AVERAGES = ("macro", "weighted", "micro")
_MEANS = "The counts are means, as each row was held out several times."
_WORDS = ("positive", "heading", "notes")


@dataclass(frozen=True, repr=False)
class TwoClassSummary(Printed):
    """The measures of one positive class against all other samples."""

    positive: Any
    heading: str
    tp: int
    fp: int
    fn: int
    tn: int
    sensitivity: float
    specificity: float
    precision: float
    npv: float
    fpr: float
    fnr: float
    f1: float
    youden: float
    markedness: float
    accuracy: float
    mcc: float
    kappa: float
    ner: float
    not_ass: float
    notes: tuple[str, ...] = ()

    def _measures(self) -> dict[str, float]:
        return {k: v for k, v in asdict(self).items() if k not in _WORDS}

    def to_frame(self) -> "pd.DataFrame":
        """Give the measures as one row, named after the positive class."""
        import pandas as pd

        return pd.DataFrame(self._measures(), index=pd.Index([self.positive], name="positive"))

    def summary(self) -> Summary:
        rows = [
            [name, format_number(value, 0 if name in COUNTS else 3)]
            for name, value in self._measures().items()
        ]
        undefined = any(value == "NaN" for _, value in rows)
        notes = ["NaN is 0/0: one side has no samples, or none was assigned to it."] * undefined
        return Summary(
            f"Positive class: {self.positive}\n{self.heading}", [], rows, [*self.notes, *notes]
        )


def heading(measures: "ClassParam") -> str:
    """Say how many samples there are, and what becomes of the unassigned ones."""
    unassigned = measures.mean_conf_mat[:, -1].sum()
    text = f"{measures.size}, {format_count(unassigned)} not assigned"
    text += " on average" * bool(unassigned and measures.is_repeated)
    if not unassigned:
        return text
    if measures.unassigned_as_errors:
        return f"{text} (counted as false negatives of their own class)"
    return f"{text} (measures of assigned samples only)"


def strict_notes(measures: "ClassParam", strict: "ClassParam") -> tuple[str, ...]:
    """Give the `strict` figures, where the measures leave unassigned samples out."""
    if measures.unassigned_as_errors or not measures.not_ass:
        return ()
    figures = f"NER {format_number(strict.ner)}, accuracy {format_number(strict.accuracy)}"
    return (f"With unassigned samples counted as errors: {figures}",)


def _overall(measures: "ClassParam") -> list[str]:
    return [
        f"NER {format_number(measures.ner)}, not assigned {format_number(measures.not_ass)}, "
        f"error rate {format_number(measures.er)}, accuracy {format_number(measures.accuracy)}",
        *strict_notes(measures, measures.strict()),
    ]


def _reasons(measures: "ClassParam") -> list[str]:
    """Explain each 0/0 among sensitivity, specificity and precision."""
    occurs = measures.conf_mat.any(axis=1)
    toolbox = measures.zero_division == "toolbox"
    left_out = "" if toolbox else ", and NER averages the other classes"
    no_ner = "" if toolbox else ", and so is NER; strict() counts them as errors"
    causes = {
        f"No sample belongs to {{}}: sensitivity is 0/0{left_out}.": ~occurs,
        f"All samples of {{}} are unassigned: sensitivity is 0/0{no_ner}.": (
            occurs & (measures.support == 0)
        ),
        "No sample was assigned to {}: precision is 0/0.": measures.tp + measures.fp == 0,
        "No sample outside {} is counted: specificity is 0/0.": measures.tn + measures.fp == 0,
    }
    notes = [
        text.format(name_classes(measures.classes[where]))
        for text, where in causes.items()
        if where.any()
    ]
    return notes + ["At 0/0 the toolbox's values are shown."] * (toolbox and bool(notes))


def short_table(measures: "ClassParam") -> Summary:
    """Lay the confusion matrix out beside the toolbox's three measures per class."""
    names, shown = [str(label) for label in measures.classes], RATES[:3]
    rates = np.transpose([getattr(measures, name) for name in shown])
    rows = [
        [name, *map(format_count, counts), *map(format_number, values)]
        for name, counts, values in zip(names, measures.mean_conf_mat, rates, strict=True)
    ]
    header = ["true/assigned", *names, "not assigned", *shown]
    notes = [*_overall(measures), *_reasons(measures)]
    notes += [_MEANS] * measures.is_repeated
    return Summary(heading(measures), header, rows, notes)


def one_class_table(measures: "ClassParam", with_interval: bool, known: bool) -> Summary:
    """Say what can be said where all samples are of one class: how many were assigned to it.

    Unless the class is `known` to the model, it can at best leave them unassigned.
    """
    g, (title, header, rows, _) = int(measures.conf_mat.any(axis=1).argmax()), short_table(measures)
    strict, names, counts = measures.strict(), measures.classes.tolist(), measures.mean_conf_mat[g]
    low, high = strict.intervals().sensitivity
    interval = f" (95% interval {format_interval(low[g], high[g])})" * with_interval
    # What a class model's "not A" finds, its A has rejected.
    strangers = len(names) == 2 and names[g] == f"not {names[0]}"
    verb, rate = (
        ("Rejected", "specificity") if strangers else (f"Assigned to {names[g]}:", "sensitivity")
    )
    lacking = (
        f"Sensitivity and AUC need samples of {names[0]}."
        if strangers
        else "Specificity and AUC need samples of other classes."
    )
    share = f"{format_count(counts[g])} of {counts.sum():.0f}"
    notes = [
        f"{verb} {share}, a {rate} of {format_number(strict.sensitivity[g])}{interval}.",
        lacking,
    ]
    if not known:
        left = f"{format_count(counts[-1])} of {counts.sum():.0f}"
        notes = [f"The model never saw {names[g]}, and rightly left {left} unassigned."]
    notes += [_MEANS] * measures.is_repeated
    width = len(names) + 2
    return Summary(title.partition(" (")[0], header[:width], [rows[g][:width]], notes)


def full_table(measures: "ClassParam") -> Summary:
    """Lay out a row per measure, and a column per class and per kind of average."""
    rows = [
        [name, *map(str, getattr(measures, name)), *[""] * len(AVERAGES)]
        for name in ("support", *COUNTS)
    ]
    for name in RATES:
        values = [*getattr(measures, name), *(measures.average(name, how) for how in AVERAGES)]
        rows.append([name, *map(format_number, values)])
    chance = {name: format_number(value) for name, value in measures.baseline().items()}
    notes = [
        *_overall(measures),
        f"MCC {format_number(measures.mcc)}, kappa {format_number(measures.kappa)}, "
        f"misclassified {measures.nmc}",
        "Random assignment: NER {ner}, accuracy {accuracy}, MCC {mcc}, kappa {kappa}".format_map(
            chance
        ),
        *_reasons(measures),
    ]
    notes += [f"The counts are of all {measures.n_samples} predictions."] * measures.is_repeated
    if any("NaN" in row[1:] for row in rows):
        notes.append(
            "Macro and weighted averages skip a class whose measure is NaN, "
            "but are NaN if that class is wholly unassigned."
        )
    return Summary(heading(measures), ["", *map(str, measures.classes), *AVERAGES], rows, notes)
