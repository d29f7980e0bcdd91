"""Double cross-validation: inner folds choose, outer folds judge."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Ints
from chemclass.algebra.folds import Fold, folds_from_numbers
from chemclass.inputs import generator, whole_number
from chemclass.measures.checks import check_option
from chemclass.measures.labels import label_array
from chemclass.models.predictions import Predictions
from chemclass.validation.data import Data
from chemclass.validation.evaluate import held_out_evaluation
from chemclass.validation.evaluation import Evaluation
from chemclass.validation.grid import Grid, make_grid
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import Plan, SmallClassError, checked, is_dealt, make_plan
from chemclass.validation.statistics import COUNTED, RESPONSE_BUDGET, STATISTICS, Tally, tally_folds

DEFAULT_REPEATS = 5
# With more outer folds than this, so many inner ones would cost much and add little.
_MOST_REUSED_FOLDS = 10


@dataclass(frozen=True)
class InnerLoop:
    """How each outer training set chooses its model."""

    grid: Grid
    cv: Any
    criterion: str

    def __post_init__(self) -> None:
        check_option("criterion", self.criterion, STATISTICS)
        if not (is_dealt(self.cv) or hasattr(self.cv, "split")):
            raise TypeError(f"inner_cv={self.cv!r:.40} must be a number of folds or a splitter.")

    def reuses(self, outer: Plan) -> bool:
        """Tell whether the inner folds are simply the other outer folds."""
        n_folds = len(outer.folds)
        if outer.fold_of_row is None or n_folds < 3:
            return False
        if self.cv is None:
            return n_folds <= _MOST_REUSED_FOLDS
        return outer.dealt and bool(self.cv == n_folds - 1)

    def describe(self, outer: Plan) -> str:
        inner = f"inner_cv={self.cv!r}" if self.cv is not None else "stratified inner folds"
        inner = "the other folds" if self.reuses(outer) else inner
        criterion = STATISTICS[self.criterion]
        return f"{outer.description}; {self.grid.parameter} chosen by {criterion} on {inner}"

    def predict(
        self, model: Any, data: Data, labellings: Ints, outer: Plan, seed: int, n_jobs: int | None
    ) -> tuple[Predictions, Ints]:
        """Give the chosen models' predictions, and the choices as (labellings, outer folds).

        Several labellings can share a run only if the inner folds do not depend on them.
        """
        choices = np.transpose(self._choices(model, data, labellings, outer, seed, n_jobs))
        needed, positions = np.unique(choices, return_inverse=True)
        grid = self.grid._replace(values=tuple(self.grid.values[i] for i in needed))
        found = predict_held_out(model, data, labellings, outer.folds, grid, n_jobs)
        picks = positions[:, None, None, outer.fold_numbers]

        def picked(table: Any) -> Any:
            return np.take_along_axis(table, np.minimum(picks, table.shape[1] - 1), axis=1)

        shift = None if found.shift is None else picked(found.shift)
        return Predictions(picked(found.responses), picked(found.accepted), shift, 1), choices

    def _choices(
        self, model: Any, data: Data, labellings: Ints, outer: Plan, seed: int, n_jobs: int | None
    ) -> list[Ints]:
        size = len(data) * len(outer.folds) * len(data.classes) * len(self.grid.values)
        kept = 1 if self.criterion in COUNTED else len(labellings)
        try:
            if self.reuses(outer) and size * kept <= RESPONSE_BUDGET:
                return self._choose_by_pairs(model, data, labellings, outer, n_jobs)
            tasks = [(model, data, labellings, outer, fold, seed) for fold in outer.folds]
            return run_tasks(self._choose, tasks, n_jobs, "fold")
        except SmallClassError as error:
            raise SmallClassError(
                "Components cannot be chosen within one of the outer training sets, which holds "
                f"only some of the samples. There: {error} Or fix the number of components."
            ) from None

    def _choose_by_pairs(
        self, model: Any, data: Data, labellings: Ints, outer: Plan, n_jobs: int | None
    ) -> list[Ints]:
        """A model without folds i and j is i's inner model for j, and j's for i: fit it once."""
        pairs = np.array(list(combinations(range(len(outer.folds)), 2)))
        folds = [Fold(np.append(outer.folds[i].test, outer.folds[j].test)) for i, j in pairs]
        inner = checked(Plan(folds, len(data), "the inner folds"), data.relabelled(labellings[0]))
        with_responses = self.criterion not in COUNTED
        found = predict_held_out(model, data, labellings, folds, self.grid, n_jobs, with_responses)
        assert outer.fold_of_row is not None
        partner = pairs.sum(axis=1)[inner.fold_numbers] - outer.fold_of_row[inner.rows]
        choices = []
        for fold in range(len(outer.folds)):
            places = np.flatnonzero(partner == fold)
            truth = labellings[:, inner.rows[places]]
            tally = Tally.of(found.at(np.s_[..., places]), truth, [self.criterion])
            choices.append(tally.choose(self.criterion))
        return choices

    def _choose(
        self, model: Any, data: Data, labellings: Ints, outer: Plan, fold: Fold, seed: int
    ) -> Ints:
        rows = fold.train(len(data))
        if fold.counts is not None and fold.counts.max() > 1:
            # Copies of a row in a bootstrap draw are replicates of each other.
            data = Data(data.X, data.classes, data.codes, data.units)
        train = data.relabelled(labellings[0]).subset(rows)
        if outer.fold_of_row is not None and self.reuses(outer):
            folds = folds_from_numbers(outer.fold_of_row[rows])
            plan = checked(Plan(folds, len(rows), "the inner folds"), train)
        else:
            plan = make_plan(self.cv, train, np.random.default_rng(seed))
        tally = tally_folds(model, train, labellings[:, rows], plan, self.grid, [self.criterion])
        return tally.choose(self.criterion)


def double_cross_validate(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    inner_cv: Any = None,
    n_repeats: int | None = None,
    max_components: int | None = None,
    criterion: str = "error_rate",
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Judge a model together with the choice of its components, on rows that did neither.

    Parameters
    ----------
    cv : as in `cross_validate`
        The outer folds.
    inner_cv : int or splitter, optional
        By default the other outer folds, if there are 3 to 10; else stratified folds.
    n_repeats : int, optional
        How often the folds are dealt anew: 5 by default, and 1 if `cv` is a splitter.
    max_components, criterion : as in `select_components`
    parameter, values : as in `select_parameter`

    Returns
    -------
    Evaluation
        All repeats pooled. `chosen` holds the choices, and `by_repeat()` gives the spread.

    References
    ----------
    Westerhuis et al., Metabolomics 4, 81 (2008); Szymańska et al., Metabolomics 8, 3 (2012).

    Examples
    --------
    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> double_cross_validate(PLSDA(), *load_wine(return_X_y=True), n_repeats=2).chosen.shape
    (2, 5)
    """
    data = Data.of(model, X, y, groups)
    inner = InnerLoop(make_grid(model, max_components, parameter, values), inner_cv, criterion)
    if n_repeats is None:
        n_repeats = DEFAULT_REPEATS if is_dealt(cv) else 1
    n_repeats = whole_number("n_repeats", n_repeats, most=10_000)
    if n_repeats > 1 and not is_dealt(cv):
        raise ValueError(
            f"n_repeats={n_repeats} deals the folds anew, which a splitter does not allow. "
            "Pass a number of folds as cv, or leave n_repeats out."
        )
    rng = generator(random_state)
    draws = [(make_plan(cv, data, rng), int(rng.integers(2**63))) for _ in range(n_repeats)]
    tasks = [(model, data, data.codes[None], plan, seed, n_jobs) for plan, seed in draws]
    results = run_tasks(inner.predict, tasks, n_jobs, "repeat")
    plan = draws[0][0]
    return held_out_evaluation(
        model,
        data,
        [(plan, found) for (plan, _), (found, _) in zip(draws, results, strict=True)],
        kind="double cross-validation",
        method=f"{n_repeats} repeats of " * (n_repeats > 1) + inner.describe(plan),
        repeats=np.repeat(np.arange(n_repeats), len(plan.rows)),
        parameter=inner.grid.parameter,
        chosen=label_array(inner.grid.values)[np.vstack([choices for _, choices in results])],
    )
