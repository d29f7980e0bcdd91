"""The samples that deserve a look, by name: misclassified, unassigned or outlying."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Ints
from chemclass.io.wording import listed
from chemclass.measures import Summary
from chemclass.models.diagnostics import Diagnostics
from chemclass.plots.naming import distinct_names, sample_names
from chemclass.report.results import heading
from chemclass.validation.evaluation import Evaluation

MOST_LISTED = 200
_LONGEST_NAME = 100


def problem_table(evaluation: Evaluation, X: Any) -> Summary:
    """List each row that was misclassified or unassigned once, the most often wrong first."""
    rows, assigned = evaluation.rows, evaluation.assigned_codes
    refused = assigned < 0
    wrong = ~refused & (assigned != evaluation.true_codes)
    times, times_wrong, times_refused = (
        np.bincount(rows, weights).astype(int) for weights in (None, wrong, refused)
    )
    found = np.flatnonzero(times_wrong + times_refused)
    shares = np.stack([times_refused, times_wrong])[:, found] / times[found]
    found = found[np.lexsort(-shares)]

    def outcome(texts: Iterable[str], row: int) -> str:
        counts = Counter(texts)
        kinds = listed(text + f" ({n}×)" * (len(counts) > 1) for text, n in counts.most_common())
        return f"{counts.total()} of {times[row]}: {kinds}" if counts and times.max() > 1 else kinds

    def acceptors(prediction: int) -> str:
        classes = evaluation.classes[evaluation.accepted[prediction]]
        return " + ".join(map(str, classes)) if 0 < len(classes) < 4 else _many(len(classes))

    table = []
    for row, name in zip(found.tolist(), _names(X, found[:MOST_LISTED]), strict=False):
        own = np.flatnonzero(rows == row)
        mistaken, unassigned = own[wrong[own]], own[refused[own]]
        taken_for = evaluation.classes[assigned[mistaken]]
        code = evaluation.true_codes[own[0]]
        truth, errors = str(evaluation.classes[code]), outcome(map(str, taken_for), row)
        table.append([name, truth, errors, outcome(map(acceptors, unassigned), row)])
    often = " at least once" * bool(times.max() > 1)
    return Summary(
        f"{heading(evaluation)}: of {np.count_nonzero(times)} rows, "
        f"{np.count_nonzero(times_wrong)} misclassified and "
        f"{np.count_nonzero(times_refused)} unassigned{often}",
        ["sample", "class", "misclassified as", "unassigned, accepted by"],
        table,
        _rest(len(found), "to_frame() of the evaluation"),
    )


def outlier_table(evaluation: Evaluation, diagnostics: Diagnostics, X: Any) -> Summary:
    """List the rows beyond either limit: those beyond both first, then the farthest out."""
    t2, q = diagnostics.beyond_t2, diagnostics.beyond_q
    found = np.flatnonzero(t2 | q)
    excess = diagnostics._excess
    found = found[np.lexsort([-excess[found], ~(t2 & q)[found]])]
    labels = evaluation.y_true
    table = [
        [
            name,
            str(labels[row]),
            "both" if t2[row] and q[row] else "T²" if t2[row] else "Q",
            f"{diagnostics.t2[row]:.4g}",
            f"{diagnostics.q[row]:.4g}",
        ]
        for row, name in zip(found, _names(X, found[:MOST_LISTED]), strict=False)
    ]
    whose = "the training rows" if evaluation.kind == "training" else "new samples"
    limits = (
        f"The 95% limits for {whose} are T² {diagnostics.t2_limit:.4g} and "
        f"Q {diagnostics.q_limit:.4g}. About 1 in 20 ordinary samples lies beyond each."
    )
    return Summary(
        f"{heading(evaluation)}: of {len(q)} rows, {len(found)} beyond either limit and "
        f"{np.count_nonzero(t2 & q)} beyond both",
        ["sample", "class", "beyond", "T²", "Q"],
        table,
        [limits, *_rest(len(found), "model.diagnostics(X).to_frame()")],
    )


def _names(X: Any, rows: Ints) -> list[str]:
    """Name rows by a DataFrame's index or from 1; a name that recurs gets its row's number too."""
    index = sample_names(X)
    if index is None:
        return [str(row + 1) for row in rows]
    names = distinct_names(index)
    return [
        names[row]
        if len(index[row]) <= _LONGEST_NAME
        else f"{index[row][:_LONGEST_NAME]}… (row {row + 1})"
        for row in rows
    ]


def _many(count: int) -> str:
    return f"{count} classes" if count else "no class"


def _rest(count: int, source: str) -> list[str]:
    rest = f"The first {MOST_LISTED} of {count} are listed; {source} holds them all."
    return [rest] * (count > MOST_LISTED)
