"""Comparing models on the same folds, and judging the choice among them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from chemclass.algebra.arrays import Bools, Ints
from chemclass.algebra.folds import Fold
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError, Message, UnsuitableError, named
from chemclass.inputs import generator, whole_number
from chemclass.measures.labels import label_array
from chemclass.models.predictions import Predictions
from chemclass.models.protocol import adapt
from chemclass.validation.comparison import Comparison
from chemclass.validation.data import Data
from chemclass.validation.evaluate import held_out_evaluation
from chemclass.validation.evaluation import Evaluation
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.inner_loop import MOST_REUSED_FOLDS
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import Plan, SmallClassError, is_fold_count, make_plan
from chemclass.validation.statistics import Tally, as_loss

#: A fit's predictions (1, 1, classes, held-out rows), or why the data could not take it.
Outcome = Predictions | InputError


class _Trial(NamedTuple):
    """An outer fold's place among all fits, and its inner fits, each with the rows that count."""

    outer: int
    inner: list[tuple[int, Bools]]


@documented()
def compare_models(
    models: Mapping[str, Any],
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    n_repeats: int = 1,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate several models on the same folds, rank them, and judge that choice too.

    The models are ranked by their non-error rate (NER), with unassigned samples counted as errors;
    ties go to the higher AUC, and then to the earlier model. The winner's own figure flatters it,
    because it was picked for that figure. So the comparison is also repeated within each training
    set, and that set's winner predicts the held-out fold: this is the result's `choice`.

    Parameters
    ----------
    models : dict
        Each model under its name: one of chemclass's, a `Pipeline` or any scikit-learn classifier.
        Wrap one in `Search` to have it tuned within each training set. A model that the data
        cannot take is left out, with its reason.
    {X}
    {y}
    {cv}
    {groups}
    n_repeats : int, default=1
        How often the stratified folds are drawn anew. More repeats steady the ranking.
    {random_state}
    {n_jobs}

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> models = {"tree": cc.CART(), "PLS-DA": cc.Search(cc.PLSDA(assignment="lda"))}
    >>> cc.compare_models(models, *load_wine(return_X_y=True)).best
    'PLS-DA'
    """
    sets, left_out = _checked_data(models, X, y, groups)
    data, rng = next(iter(sets.values())), generator(random_state)
    if whole_number("n_repeats", n_repeats, most=1000) > 1 and not is_fold_count(cv):
        reason = " needs folds that are drawn at random: leave it out, or leave out "
        raise InputError(Argument("n_repeats", n_repeats), reason, Argument("cv"), ".")
    plans, fits = [make_plan(cv, data, rng) for _ in range(n_repeats)], list[Fold]()
    trials = [list(_trials(plan, data, fits, rng)) for plan in plans]
    tasks = [(models[name], sets[name], fold) for name in sets for fold in fits]
    results = iter(run_tasks(_attempt, tasks, n_jobs, "fit"))
    outcomes: dict[str, list[Any]] = {name: [next(results) for _ in fits] for name in sets}

    for name in sets:
        outer = (outcomes[name][trial.outer] for repeat in trials for trial in repeat)
        if refusal := next((found for found in outer if isinstance(found, InputError)), None):
            left_out[name] = _reason(models[name], sets[name], refusal)
            del outcomes[name]
    if not outcomes:
        name, reason = next(iter(left_out.items()))
        raise UnsuitableError(f"These data can take none of the models. {name}: ", reason)

    def evaluated(picks: Sequence[Sequence[str]], **fields: Any) -> Evaluation:
        """Judge the predictions of the model that is picked in each fold of each repeat."""
        runs = [
            (plan, _joined([outcomes[name][t.outer] for name, t in zip(names, own, strict=True)]))
            for plan, names, own in zip(plans, picks, trials, strict=True)
        ]
        if n_repeats > 1:
            fields["repeats"] = np.repeat(np.arange(n_repeats), len(plans[0].rows))
        fields.setdefault("method", method)
        return held_out_evaluation(models[picks[0][0]], data, runs, **fields)

    method = f"{n_repeats} repeats of " * (n_repeats > 1) + plans[0].description
    everywhere = [(t.outer, np.s_[:]) for repeat in trials for t in repeat]
    ranked = _ranked(outcomes, everywhere, fits, data.codes)
    evaluations = {name: evaluated([[name] * len(own) for own in trials]) for name in ranked}
    picks = [[_ranked(outcomes, t.inner, fits, data.codes)[0] for t in own] for own in trials]
    chosen = [name for names in picks for name in names]
    choice = evaluated(
        picks,
        kind="double cross-validation",
        method=f"{method}; model chosen by error rate on inner folds",
        parameter="model",
        chosen=label_array(chosen).reshape(n_repeats, -1),
        chosen_params=tuple({"model": name} for name in chosen),
    )
    if len(set(chosen)) > 1:
        note = "The folds chose different models, whose responses cannot be pooled into an AUC."
        unknown = np.full_like(choice.responses, np.nan)
        choice = replace(
            choice, responses=unknown, unit_responses=None, notes=(*choice.notes, note)
        )
    return Comparison({n: clone(models[n]) for n in ranked}, evaluations, choice, left_out)


def _checked_data(
    models: Any, X: Any, y: ArrayLike, groups: ArrayLike | None
) -> tuple[dict[str, Data], dict[str, Message]]:
    """Give the data as each model takes them, and the reasons of those that cannot."""
    if not (isinstance(models, Mapping) and models and all(isinstance(n, str) for n in models)):
        example = "{'PLS-DA': PLSDA(), 'kNN': KNN()}"
        raise InputError(named("models"), f" must give each model a name, as in {example}.")
    sets, left_out = {}, {}
    for name, model in models.items():
        try:
            sets[name] = Data.of(model, X, y, groups)
        except UnsuitableError as error:
            left_out[name] = error.said
            if len(left_out) == len(models):
                raise
    (first, data), *others = sets.items()
    for name, other in others:
        if other.classes.tolist() != data.classes.tolist():
            raise InputError(
                f"{first!r} judges the classes {data.classes.tolist()}, but {name!r} judges "
                f"{other.classes.tolist()}. Give all models the same ",
                named("target"),
                ", or none.",
            )
    return sets, left_out


def _trials(plan: Plan, data: Data, fits: list[Fold], rng: np.random.Generator) -> Iterator[_Trial]:
    """Give a trial for each outer fold, and add the fits that they need to `fits`."""

    def added(fold: Fold) -> int:
        fits.append(fold)
        return len(fits) - 1

    n, numbers, pairs = len(data), plan.fold_of_row, {}
    reused = numbers is not None and 3 <= len(plan.folds) <= MOST_REUSED_FOLDS
    # A model without folds i and j is i's inner model for j, and j's for i: it is fitted once.
    for i, j in combinations(range(len(plan.folds) * reused), 2):
        fold = Fold(np.append(plan.folds[i].test, plan.folds[j].test))
        if len(np.unique(data.codes[fold.train(n)])) == len(data.classes):
            pairs[i, j] = added(fold)
    for i, outer in enumerate(plan.folds):
        own = [fit for pair, fit in pairs.items() if i in pair]
        own = own or [added(fold) for fold in _inner_folds(outer.train(n), data, rng)]
        yield _Trial(added(outer), [(fit, ~np.isin(fits[fit].test, outer.test)) for fit in own])


def _inner_folds(rows: Ints, data: Data, rng: np.random.Generator) -> Iterator[Fold]:
    """Split some training rows into stratified folds, unless a class is too small for that."""
    try:
        plan = make_plan(None, data.subset(rows), rng)
    except SmallClassError:
        return
    for fold in plan.folds:
        counts = np.bincount(rows[fold.train(len(rows))], minlength=len(data))
        yield Fold(np.unique(rows[fold.test]), counts)


def _attempt(model: Any, data: Data, fold: Fold) -> Outcome:
    try:
        return predict_held_out(model, data, data.codes[None], [fold], None)
    except (UnsuitableError, SmallClassError) as error:
        return error.with_traceback(None)


def _reason(model: Any, data: Data, refusal: InputError) -> Message:
    """Prefer the refusal of the whole data to a fold's, whose row numbers are not the user's."""
    try:
        adapt(model).fitted(data.X, data.labels, data.fit_groups)
    except InputError as error:
        return error.said
    return refusal.said


def _ranked(
    outcomes: Mapping[str, Sequence[Outcome]],
    parts: Sequence[tuple[int, Bools | slice]],
    fits: Sequence[Fold],
    codes: Ints,
) -> list[str]:
    """Order the models by these rows of these fits. One that failed in any of them comes last."""

    def losses(name: str) -> tuple[float, ...]:
        found = [outcomes[name][fit] for fit, _ in parts]
        usable = [each for each in found if isinstance(each, Predictions)]
        if not usable or len(usable) < len(parts):
            return np.inf, np.inf
        kept = [each.at(np.s_[..., rows]) for each, (_, rows) in zip(usable, parts, strict=True)]
        tested = [fits[fit].test[rows] for fit, rows in parts]
        truth = codes[np.concatenate(tested)]
        tally = Tally.of(_joined(kept), truth[None], ["auc"])
        # Differences beyond these digits are rounding.
        return tuple(as_loss(s, tally.statistic(s)).round(10).item() for s in ("error_rate", "auc"))

    return sorted(outcomes, key=losses)


def _joined(parts: Sequence[Predictions]) -> Predictions:
    """Join the rows of models of any kinds, which may select variables or not."""
    shifted = all(part.shift is not None for part in parts)
    plain = [Predictions(p.responses, p.accepted, p.shift if shifted else None, 1) for p in parts]
    return Predictions.joined(plain, axis=-1)
