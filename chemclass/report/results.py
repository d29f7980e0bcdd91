"""The report's headline figures and its tables of measures."""

from typing import NamedTuple

import numpy as np

from chemclass.measures import Summary, format_number
from chemclass.measures.display import format_count, name_classes
from chemclass.validation.evaluation import Evaluation


class Headline(NamedTuple):
    """A held-out result at a glance. Each figure is a name, a value and a remark."""

    title: str
    method: str
    figures: list[tuple[str, str, str]]
    notes: list[str]


def headline(evaluation: Evaluation, copied: int | None = None) -> Headline:
    """`copied` counts the rows that are copies of training rows."""
    measures = evaluation.class_param
    samples = evaluation.rows if evaluation.samples is None else evaluation.samples
    grouped = len(np.unique(samples)) < len(np.unique(evaluation.rows))
    unit, counts = "rows" if grouped else "samples", measures.mean_conf_mat
    low, high = evaluation.intervals().ner
    interval = "" if np.isnan(low) else f"; 95% interval {low:.3f} to {high:.3f}"
    ranked = measures.conf_mat.any(axis=1) & ~np.isnan(evaluation.auc)
    auc = evaluation.auc[ranked].mean() if ranked.any() else np.nan
    figures = [
        ("Non-error rate (NER)", _value(measures.ner), f"assigned {unit} only{interval}"),
        (
            "Not assigned",
            f"{measures.not_ass:.1%}",
            f"{format_count(counts[:, -1].sum())} of {format_count(counts.sum())} {unit}"
            + ", in the mean of the repeats" * measures.is_repeated,
        ),
        ("Strict NER", _value(measures.strict().ner), f"unassigned {unit} count as errors"),
        ("Mean AUC", _value(auc), f"over {ranked.sum()} of {len(ranked)} classes"),
    ]
    notes = list(filter(None, [evaluation.verdict, *evaluation.notes]))
    if copied:
        flag = f"{copied} of {len(evaluation.rows)} rows are copies of training rows"
        figures = [(name, value, f"{remark}. Flattered: {flag}") for name, value, remark in figures]
        notes.insert(0, f"This is no independent test: {flag}.")
    refused = measures.conf_mat.any(axis=1) & (measures.support == 0)
    if refused.any():
        names = name_classes(evaluation.classes[refused])
        notes.append(f"NER is undefined, because no sample of {names} was assigned.")
    unseen = np.isnan(evaluation.responses).all(axis=0)
    if unseen.any():
        names = name_classes(evaluation.classes[unseen])
        notes.append(f"The model never saw {names}: it can at best leave those samples unassigned.")
    method = evaluation.method or "The final model, applied to the test rows"
    return Headline(heading(evaluation), method, figures, notes)


def heading(evaluation: Evaluation) -> str:
    return evaluation.kind.capitalize() + " set" * (evaluation.kind in ("training", "test"))


def class_table(evaluation: Evaluation) -> Summary:
    """Give each class's measures, with their 95% intervals if the rows were held out."""
    measures, summary = evaluation.class_param, evaluation.summary()
    names = ("sensitivity", "specificity", "precision")
    values = [*(getattr(measures, name) for name in names), evaluation.auc]
    columns = [list(map(format_number, column)) for column in values]
    if evaluation.kind != "training":
        intervals = evaluation.intervals()
        limits = [getattr(intervals, name) for name in names]
        limits.append(evaluation.roc().auc_interval(warn=False))
        columns = [
            [
                text if np.isnan(low) else f"{text} ({low:.3f}–{high:.3f})"
                for text, low, high in zip(column, *interval, strict=True)
            ]
            for column, interval in zip(columns, limits, strict=True)
        ]
    matrix = measures.mean_conf_mat
    wrong = matrix[:, :-1].sum(axis=1) - matrix.diagonal()
    parts = matrix.sum(axis=1), matrix.diagonal(), wrong, matrix[:, -1]
    counts = [map(format_count, part) for part in parts]
    rows = [list(map(str, row)) for row in zip(evaluation.classes, *counts, *columns, strict=True)]
    header = ["class", "all", "right", "wrong", "not assigned", *names, "AUC"]
    return Summary(summary.title.splitlines()[-1], header, rows, summary.notes)


def _value(number: float) -> str:
    return "undefined" if np.isnan(number) else format_number(number)
