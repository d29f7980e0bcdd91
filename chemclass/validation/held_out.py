"""Held-out predictions of any model: in one batch if it offers that, else fold by fold.

A label set gives every row a class: the true classes are one, and each permutation is another.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from sklearn.base import clone

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, RankError
from chemclass.algebra.folds import Fold
from chemclass.measures import codes_in
from chemclass.models.base import BatchedClassifier, Classifier
from chemclass.models.foreign import Foreign, fit_with_groups
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.protocol import Adapted, adapt
from chemclass.steps.base import Context
from chemclass.steps.chain import Chain
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import Grid
from chemclass.validation.parallel import run_tasks


def predict_held_out(
    model: Any,
    data: Data,
    label_sets: Ints,
    folds: Sequence[Fold],
    grid: Grid | None,
    n_jobs: int | None = None,
    with_responses: bool = True,
) -> Predictions:
    """Give (label sets, candidates, classes, held-out rows); without a grid, one candidate.

    A caller that only counts assignments lets a model leave the responses out.
    """
    model, data = prepared(adapt(model), data)
    if model.batches and (grid is None or grid.parameter == model.tuned):
        runs = [[fold] for fold in folds] if model.steps else [folds]
        tasks: list[Any] = [(model, data, label_sets, run, grid, with_responses) for run in runs]
        found = Predictions.joined(run_tasks(_batch, tasks, n_jobs, "fold"), -1)
    else:
        parts = []
        for codes in label_sets:
            tasks = [(model, data.relabelled(codes), fold, grid) for fold in folds]
            parts.append(
                Predictions.joined(run_tasks(_one_fold, tasks, n_jobs, "fold"), -1).at(None)
            )
        found = Predictions.joined(parts, axis=0)
    if found.kept is None or model.head or len(label_sets) > 1 or not with_responses:
        return found._replace(kept=None)
    return found.within(data.columns)


def selected_columns(model: Classifier) -> Ints | None:
    """Give the columns of X that a fitted model has selected, or None if it selects none."""
    if isinstance(model, Foreign):
        return None
    kept, own = model.steps_.kept, model._support()
    if own is None:
        return kept if _selects(model.steps_) else None
    return own if kept is None else kept[own]


def _selects(steps: Chain) -> bool:
    """Tell whether the columns that are left depend on the training rows."""
    return any(step.learns and step.kept_ is not None for step in steps.steps)


def _after(steps: Chain, found: Predictions) -> Predictions:
    return found.within(steps.kept) if found.kept is not None or _selects(steps) else found


def _batch(
    model: Adapted,
    data: Data,
    label_sets: Ints,
    folds: Sequence[Fold],
    grid: Grid | None,
    with_responses: bool,
) -> Predictions:
    final, steps = cast(BatchedClassifier, model.final), Chain()
    if model.steps:
        steps = _learnt(model, data, folds[0].train(len(data)))[0]
    X, values = steps.apply(data.X), grid and grid.values
    found = final._predict_folds(X, data.classes, label_sets, folds, values, with_responses)
    return _after(steps, found) if with_responses and len(label_sets) == 1 else found


def _learnt(model: Adapted, data: Data, rows: Ints) -> tuple[Chain, Floats, Context]:
    """Learn the steps from some rows, whose copy lasts only until the first step is done."""
    context = replace(data, X=data.X[:, :0]).subset(rows).context
    steps, X = Chain.learn(model.steps, data.X[rows], context)
    return steps, X, context


def _one_fold(model: Adapted, data: Data, fold: Fold, grid: Grid | None) -> Predictions:
    rows, held_out = fold.train(len(data)), data.rows_of_x(fold.test)
    if not model.fast or (grid is not None and grid.parameter != model.tuned):
        return _refits(model, data.subset(rows), held_out, grid)
    if model.head:
        train = data.subset(rows)
        X, rows = train.X, np.arange(len(rows))
        for part in map(clone, model.head):
            X = fit_with_groups(part, X, train.labels, train.fit_groups, "fit_transform")
            held_out = part.transform(held_out)
        model, names = replace(model, head=()), inputs.variable_names(X)
        held_out = prepared(model, replace(train, X=held_out, names=names))[1].X
        model, data = prepared(model, replace(train, X=X, names=names))
    steps, X, (names, _, groups) = _learnt(model, data, rows)
    final = model.final._unfitted_copy(_names_=steps.names(names))
    final._after_selector = any(step.supervised for step in model.steps)
    found: Predictions = final._predict_fold(
        X, data.classes, data.codes[rows], groups, steps.apply(held_out), grid and grid.values
    )
    return _after(steps, found)


def _refits(model: Adapted, train: Data, held_out: Any, grid: Grid | None) -> Predictions:
    """Go through the estimator's own `fit`, as a user would."""
    decisions: list[Decision] = []
    kept: list[Ints | None] = []
    for settings in [{}] if grid is None else [{grid.parameter: v} for v in grid.values]:
        try:
            fitted = adapt(model.fitted(train.X, train.labels, train.fit_groups, settings))
        except RankError:
            if not decisions:
                raise
            break
        responses, accepted, shift = fitted.whole._decide_given(fitted.through_head(held_out))
        order = codes_in(classes := fitted.final.classes_, train.classes)
        if order.min() < 0:
            raise ValueError(
                f"model answers with the classes {classes.tolist()}, but y has "
                f"{train.classes.tolist()}. Set a class model's target in the model itself."
            )
        shift = None if shift is None else shift[order]
        decisions.append(Decision(responses[order], accepted[order], shift))
        kept.append(selected_columns(fitted.whole))
    found = Predictions.of_candidates(decisions)
    return found.keeping(kept) if any(columns is not None for columns in kept) else found
