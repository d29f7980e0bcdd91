"""Judging a fitted model on given rows, and a model's settings by cross-validation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Ints
from chemclass.docstrings import documented
from chemclass.measures import codes_in
from chemclass.measures.labels import label_array
from chemclass.models.predictions import Predictions
from chemclass.models.protocol import adapt
from chemclass.replicates import find_replicates
from chemclass.validation.cautions import replicate_notes, separator_notes
from chemclass.validation.data import Data
from chemclass.validation.evaluation import Evaluation
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.kept import KeptVariables
from chemclass.validation.plan import Plan, make_plan


@documented()
def evaluate(
    model: Any, X: Any, y: ArrayLike, groups: ArrayLike | None = None, kind: str | None = None
) -> Evaluation:
    """Judge a fitted classifier or pipeline on rows of known class.

    Parameters
    ----------
    model : classifier
        Fitted: one of chemclass's, a `Pipeline`, a `Search` or any scikit-learn classifier.
    {X}
    {y}
    groups : array-like of shape (n_samples,) or "none", default=None
        Rows with the same value are replicates, and count as one sample in intervals. Copies and
        named replicates are added, as in `cross_validate`.
    kind : {"training", "test"}, default=None
        What the rows are. By default chemclass's models recognise their training rows, and for
        other models it is "test".

    Returns
    -------
    Evaluation
        A class that the model never saw gets a last row in its confusion matrix.

    Examples
    --------
    >>> from chemclass import PLSDA, evaluate
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = PLSDA().fit(X[::2], y[::2])
    >>> evaluate(model, X[::2], y[::2]).kind, evaluate(model, X[1::2], y[1::2]).kind
    ('training', 'test')
    """
    return evaluation_of(model, X, y, groups, kind, screened=True)


def evaluation_of(
    model: Any, X: Any, y: ArrayLike, groups: ArrayLike | None, kind: str | None, screened: bool
) -> Evaluation:
    """Do what `evaluate` does; only if `screened` are test rows held against the training data."""
    adapted, given = adapt(model), X
    final, X = adapted.whole, adapted.through_head(X)
    kind = "training" if final._is_training(X, kind) else "test"
    (responses, accepted, shift), known = final._decide_given(X, kind == "training"), final.classes_
    n = responses.shape[1]
    seen, codes = final._judged_classes(*inputs.class_codes(y, n), fitted=True)
    classes = _with_new_classes(known, seen)

    def widened(table: NDArray[Any], filling: Any) -> Any:
        """Add the classes that the model never saw, which come last."""
        unseen = np.full((len(classes) - len(known), *table.shape[1:]), filling)
        return np.concatenate([table, unseen]).T

    thresholds = final._cuts()
    return Evaluation(
        kind,
        "",
        classes,
        codes_in(classes, seen)[codes],
        widened(responses, np.nan),
        widened(accepted, False),
        np.arange(n),
        samples=find_replicates(given, groups, codes).groups if n > 1 else None,
        unit_responses=None if shift is None else widened(responses + shift[:, None], np.nan),
        thresholds=None if thresholds is None else widened(thresholds, np.nan),
        response_name=final.response_name,
        far_outside=final.far_outside(X) if screened and kind == "test" else None,
    )


def _with_new_classes(known: NDArray[Any], seen: NDArray[Any]) -> NDArray[Any]:
    new = seen[codes_in(known, seen) < 0]
    if not len(new):
        return known
    classes = label_array([*known.tolist(), *new.tolist()])
    if len({isinstance(label, str) for label in classes.tolist()}) > 1:
        raise ValueError(
            f"y holds labels such as {new.tolist()[0]!r}, but the model was fitted on "
            f"{known.tolist()}. Use text for both, or numbers for both."
        )
    return classes


@documented()
def cross_validate(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Predict each row with a model that was fitted, scaling and all, without it.

    This judges settings that were fixed beforehand. If they are to be chosen from these data, use
    `double_cross_validate`.

    Parameters
    ----------
    {model}
    {X}
    {y}
    {cv}
    {groups}
    {random_state}
    {n_jobs}

    Returns
    -------
    Evaluation
        The held-out predictions and their measures.

    Examples
    --------
    >>> from chemclass import PLSDA, VenetianBlinds, cross_validate
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> cross_validate(PLSDA(2), X, y, cv=VenetianBlinds(5)).class_param.conf_mat.tolist()
    [[58, 0, 0, 1], [2, 62, 1, 6], [0, 0, 46, 2]]
    """
    data = Data.of(model, X, y, groups)
    plan = make_plan(cv, data, inputs.generator(random_state))
    predictions = predict_held_out(model, data, data.codes[None], plan.folds, None, n_jobs)
    return held_out_evaluation(model, data, [(plan, predictions)])


def held_out_evaluation(
    model: Any,
    data: Data,
    runs: Sequence[tuple[Plan, Predictions]],
    notes: tuple[str, ...] = (),
    **fields: Any,
) -> Evaluation:
    """Join each run's predictions (1, 1, classes, rows); `fields` overrule what is derived."""
    plan = runs[0][0]
    orders = [np.s_[:] if p.fold_of_row is None else np.argsort(p.rows) for p, _ in runs]
    ordered = [found.at(np.s_[..., order]) for (_, found), order in zip(runs, orders, strict=True)]
    responses, accepted, shift = Predictions.joined(ordered, axis=-1).at((0, 0))[:3]

    def joined(name: str) -> Ints:
        return np.concatenate([getattr(p, name)[o] for (p, _), o in zip(runs, orders, strict=True)])

    rows = joined("rows")
    independent = plan.groups is None and np.bincount(rows).max() == 1
    checks = *replicate_notes(data), *separator_notes(data)
    derived: dict[str, Any] = {
        "kind": "cross-validation",
        "method": plan.description,
        "samples": None if independent else plan.units[rows],
        "folds": joined("fold_numbers"),
        "unit_responses": None if shift is None else (responses + shift).T,
        "response_name": adapt(model).final.response_name,
        "training_share": plan.training_share,
        "kept": KeptVariables._of(data, runs),
        "notes": (*notes, *plan.notes, *checks, *plan.auc_notes(data, runs[0][1].follows_shares)),
    }
    return Evaluation(
        classes=data.classes,
        true_codes=data.codes[rows],
        responses=responses.T,
        accepted=accepted.T,
        rows=rows,
        **derived | fields,
    )
