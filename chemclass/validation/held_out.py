"""Held-out predictions of any model: in one batch if it offers that, else fold by fold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from chemclass.algebra.arrays import Ints, RankError
from chemclass.algebra.folds import Fold
from chemclass.measures import codes_in
from chemclass.models.predictions import Decision, Predictions
from chemclass.validation.data import Data
from chemclass.validation.estimators import decide
from chemclass.validation.grid import Grid, tuned_name
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import ignores_groups


def predict_held_out(
    model: Any,
    data: Data,
    labellings: Ints,
    folds: Sequence[Fold],
    grid: Grid | None,
    n_jobs: int | None = None,
    with_responses: bool = True,
) -> Predictions:
    """Give (labellings, candidates, classes, held-out rows); without a grid, one candidate.

    A caller that only counts assignments lets a model leave the responses out.
    """
    if grid is not None and grid.parameter != tuned_name(model):
        return _value_by_value(model, data, labellings, folds, grid, n_jobs)
    values = None if grid is None else grid.values
    if hasattr(model, "predict_folds"):
        batch: Predictions = model.predict_folds(
            data.X, data.classes, labellings, folds, values, with_responses
        )
        return batch
    parts = []
    for codes in labellings:
        tasks = [(model, data.relabelled(codes), fold, values) for fold in folds]
        parts.append(Predictions.joined(run_tasks(_refit, tasks, n_jobs, "fold"), -1).at(None))
    return Predictions.joined(parts, axis=0)


def _value_by_value(
    model: Any, data: Data, labellings: Ints, folds: Sequence[Fold], grid: Grid, n_jobs: int | None
) -> Predictions:
    # A count of components that the data cannot support ends the list of candidates. Other
    # libraries say so with a plain ValueError.
    too_complex = ValueError if grid.parameter.endswith("n_components") else RankError
    parts: list[Predictions] = []
    for value in grid.values:
        candidate = clone(model).set_params(**{grid.parameter: value})
        if hasattr(candidate, "check_settings"):
            candidate.check_settings()
        try:
            parts.append(predict_held_out(candidate, data, labellings, folds, None, n_jobs))
        except too_complex:
            if not parts:
                raise
            break
    responses = np.concatenate([part.responses for part in parts], axis=1)
    accepted = np.concatenate([part.accepted for part in parts], axis=1)
    shifts = [part.shift for part in parts if part.shift is not None]
    return Predictions(responses, accepted, np.hstack(shifts) if shifts else None, len(parts))


def _refit(model: Any, data: Data, fold: Fold, values: Sequence[Any] | None) -> Predictions:
    train, held_out = data.subset(fold.train(len(data))), data.rows_of_x(fold.test)
    X, labels = train.X, data.classes[train.codes]
    while hasattr(model, "steps"):
        if len(model) > 1:
            head = clone(model[:-1])
            X, held_out = head.fit_transform(X, labels), head.transform(held_out)
        model = model[-1]
    if hasattr(model, "predict_fold"):
        X, held_out = model.checked_values(X), model.checked_values(held_out)
        found: Predictions = model.predict_fold(
            X, data.classes, train.codes, train.groups, held_out, values
        )
        return found

    # A search with folds of its own, such as GroupKFold, needs the groups too.
    own_cv = getattr(model, "cv", None)
    grouped = train.groups is not None and hasattr(own_cv, "split") and not ignores_groups(own_cv)
    fitted = clone(model).fit(X, labels, **({"groups": train.groups} if grouped else {}))
    classes, (responses, accepted, shift) = decide(fitted, held_out)
    order = codes_in(classes, data.classes)
    if order.min() < 0:
        raise ValueError(
            f"model answers with the classes {classes.tolist()}, but y has "
            f"{data.classes.tolist()}. Validate a class model itself, not a search around it."
        )
    shift = None if shift is None else shift[order]
    return Predictions.of_candidates([Decision(responses[order], accepted[order], shift)])
