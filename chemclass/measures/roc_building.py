"""ROC curves from encoded labels and a column of scores for each class."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError
from chemclass.measures.counts import ratio
from chemclass.measures.curves import Curve
from chemclass.measures.intervals import (
    INDEPENDENT,
    Widening,
)
from chemclass.measures.labels import class_list, encode_labels
from chemclass.measures.ranking import Ranking
from chemclass.measures.roc_curves import Floats, Roc
from chemclass.measures.sweep import falling_thresholds, sweep_auc, sweep_rates


def roc_from_codes(
    classes: ArrayLike,
    true_codes: ArrayLike,
    scores: ArrayLike,
    *,
    steps: int | None = None,
    samples: ArrayLike | None = None,
    source: str = "",
    accepted: ArrayLike | None = None,
    cuts: ArrayLike | None = None,
    score_name: str = "response",
    widening: Widening = INDEPENDENT,
) -> Roc:
    """Make the curves from labels that are already encoded.

    Parameters
    ----------
    classes : array of shape (G,)
    true_codes : array of shape (n,)
    scores : array of shape (n, G)
        A class with NaN among its scores gets a NaN AUC.
    samples : array of shape (n,), optional
        Rows with the same id are one sample.
    accepted : Boolean array of shape (n, G), optional
        The model's decisions, which give the operating points.
    cuts : array of shape (G,), optional
        The model's thresholds, to be marked in figures.
    """
    labels, codes = class_list(classes), np.array(true_codes, dtype=np.intp)
    columns = np.array(np.transpose(scores), dtype=float, order="C")
    decisions = None if accepted is None else np.asarray(accepted, dtype=bool)
    marks = np.full(len(labels), np.nan) if cuts is None else np.asarray(cuts, dtype=float)
    curves, rankings = [], []
    for g, (label, column) in enumerate(zip(labels.tolist(), columns, strict=True)):
        member = codes == g
        ranking = Ranking.of(member, column)
        reason = _reason(member, column, ranking)
        if steps is None or reason:
            fpr, tpr = ratio(ranking.fp, ranking.fp[-1]), ratio(ranking.tp, ranking.tp[-1])
            thresholds, auc = ranking.thresholds, ranking.auc
        else:
            fpr, tpr, thresholds, auc = _swept(member, column, steps)
        point = None
        if decisions is not None and not reason:
            point = float(decisions[~member, g].mean()), float(decisions[member, g].mean())
        cut = float(marks[g]) if np.isfinite(marks[g]) else None
        fpr.flags.writeable = tpr.flags.writeable = thresholds.flags.writeable = False
        curves.append(Curve(label, fpr, tpr, thresholds, auc, reason, point, cut))
        rankings.append(ranking)
    labels.flags.writeable = False
    ids = None if samples is None else encode_labels(samples, "groups")[1]
    scored = codes, columns, ids, tuple(rankings)
    return Roc(labels, tuple(curves), steps, source, score_name, *scored, widening)


def _reason(member: NDArray[np.bool_], scores: Floats, ranking: Ranking) -> str:
    if not member.any():
        return "no sample belongs to it"
    if not ranking.tp[-1]:
        which = "no scores for it" if np.isnan(scores).all() else "no score for it in some rows"
        return f"the model has {which}"
    return "" if ranking.fp[-1] else "every sample belongs to it"


def _swept(
    member: NDArray[np.bool_], scores: Floats, steps: int
) -> tuple[Floats, Floats, Floats, float]:
    if np.isinf(scores).any():
        raise InputError(
            Argument("steps", steps), " cannot divide infinite scores evenly: leave it out."
        )
    thresholds = np.append(np.inf, falling_thresholds(scores.max(), scores.min(), steps))
    sensitivity, specificity = sweep_rates(member, scores, thresholds)
    return 1 - specificity, sensitivity, thresholds, sweep_auc(sensitivity, specificity)
