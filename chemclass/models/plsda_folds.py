"""PLS-DA's held-out decisions, for many folds, permutations and counts of components at once."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from chemclass.algebra.arrays import Floats, Ints, RankError, one_hot
from chemclass.algebra.folds import Fold, fold_weights
from chemclass.algebra.pls import held_out_batches
from chemclass.algebra.thresholds import NormalCurves, unit_shift, youden_thresholds
from chemclass.models.predictions import Predictions
from chemclass.models.rules import Calibration

if TYPE_CHECKING:
    from chemclass.models.plsda import PLSDA


def held_out_predictions(
    model: "PLSDA",
    X: Floats,
    label_sets: Ints,
    n_classes: int,
    folds: Sequence[Fold],
    counts: Sequence[int],
    *,
    at_most: bool,
    with_responses: bool,
) -> Predictions:
    """Apply the model's rule to the engine's responses. With `at_most`, no count is too large."""
    rules = model._rule_names or (model.assignment,)
    starts, rank = [0, *accumulate(len(fold.test) for fold in folds)], min(X.shape)
    shape = (len(label_sets), len(counts), n_classes, starts[-1])
    accepted = np.empty((*shape[:2], len(rules), *shape[2:]), dtype=bool)
    kept = np.empty(shape) if with_responses else None
    shifts = np.empty((len(label_sets), 1, n_classes, len(folds)))
    has_cuts = "bayes" in rules
    youden, asked = has_cuts and model.threshold == "youden", folds
    if youden:  # It needs the training responses too, so those rows follow the held-out ones.
        pairs = zip(folds, fold_weights(folds, len(X)), strict=True)
        asked = [Fold(np.append(f.test, f.train(len(X))), weights) for f, weights in pairs]
    for batch in held_out_batches(X, label_sets, n_classes, asked, model.scaling, counts):
        rank, curves = min(rank, batch.rank), batch.curves
        shift = unit_shift(batch.class_sizes[:, None], NormalCurves(*(m[:, :1] for m in curves)))
        shifts[batch.label_sets, ..., batch.folds] = shift
        all_cuts = model._thresholds(curves) if has_cuts and not youden else None
        for i, responses in enumerate(batch.responses):
            fold, own = batch.folds.start + i, np.s_[..., i, None]
            cuts, size = None if all_cuts is None else all_cuts[own], len(folds[fold].test)
            if youden:
                codes = label_sets[batch.label_sets][:, None, asked[fold].test[size:]]
                cuts = youden_thresholds(responses[..., size:], one_hot(codes, n_classes))[
                    ..., None
                ]
            lda = batch.discriminant(i) if "lda" in rules else None
            training = Calibration(NormalCurves(*(m[own] for m in curves)), shift[own], cuts, lda)
            rows, held_out = slice(starts[fold], starts[fold + 1]), responses[..., :size]
            for r, rule in enumerate(rules):
                accepted[batch.label_sets, :, r, :, rows] = model._rules[rule](held_out, training)
            if kept is not None:
                kept[batch.label_sets, ..., rows] = held_out

    if at_most and rank:
        rank = max(counts) + 1
    usable = sum(count <= rank for count in counts)
    if not usable:
        raise RankError.for_components(counts[0], rank, "the smallest training fold")
    # At the rank, PLS is plain least squares, and as unstable.
    n_stable = max(1, sum(count < rank for count in counts))
    table = accepted[:, :usable].reshape(len(label_sets), -1, *shape[2:])
    shifts = np.repeat(shifts, np.diff(starts), axis=-1)
    if kept is None:
        return Predictions(np.broadcast_to(np.nan, table.shape), table, shifts, n_stable)
    return Predictions(kept[:, :usable], table, shifts, n_stable)
