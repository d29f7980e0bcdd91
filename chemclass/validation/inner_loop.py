"""The inner loop of a double cross-validation: each outer training set chooses its model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from chemclass.algebra.arrays import Bools, Ints, pieces
from chemclass.algebra.folds import Fold, folds_from_numbers
from chemclass.errors import Argument, Message
from chemclass.models.predictions import Predictions
from chemclass.models.protocol import Adapted
from chemclass.replicates.names import n_groups
from chemclass.validation.choice import Chooser, Scores, try_lines
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import Line, Space, shown
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import Plan, SmallClassError, checked, is_fold_count, make_plan
from chemclass.validation.search import Search
from chemclass.validation.siblings import by_rule, merged
from chemclass.validation.statistics import COUNTED, RESPONSE_BUDGET, Tally, tally_folds

# With more outer folds than this, so many inner ones would cost much and add little.
MOST_REUSED_FOLDS = 10


#: Outer folds, with the seed of their inner ones.
Draw = tuple[Plan, int]
_CANDIDATES_PER_BATCH = 20


class Nested(NamedTuple):
    """One draw's predictions, and the line and place chosen, as (label sets, outer folds)."""

    predictions: Predictions
    lines: Ints
    places: Ints


class _Part(NamedTuple):
    """One line's share of the outer folds: the `rows` predicted, and where they were `chosen`."""

    rows: Bools
    chosen: Bools
    found: Predictions


@dataclass(frozen=True)
class InnerLoop:
    """How each outer training set chooses its model."""

    space: Space
    chooser: Chooser
    cv: Any

    @classmethod
    def of(cls, model: Any, cv: Any, criterion: str, one_se: bool, *candidates: Any) -> Self:
        """Take a `Search`'s own settings, or else these; `candidates` are for `Space.of`."""
        if not isinstance(model, Search):
            return cls(Space.of(model, *candidates), Chooser(criterion, one_se), cv)
        if any(c is not None for c in candidates) or one_se or criterion != "error_rate":
            raise ValueError("model is a Search, which has its own grid and criterion: set those.")
        return cls(*model._plan(), model.cv if cv is None else cv)

    def __post_init__(self) -> None:
        if not (is_fold_count(self.cv) or hasattr(self.cv, "split")):
            raise TypeError(f"inner_cv={self.cv!r:.40} must be a number of folds or a splitter.")

    def reuses(self, outer: Plan) -> bool:
        """Tell whether the inner folds are simply the other outer folds."""
        n_folds = len(outer.folds)
        if outer.fold_of_row is None or n_folds < 3:
            return False
        if self.cv is None:
            return n_folds <= MOST_REUSED_FOLDS
        return outer.stratified and bool(self.cv == n_folds - 1)

    def describe(self, outer: Plan) -> str:
        inner = f"inner_cv={self.cv!r}" if self.cv is not None else "stratified inner folds"
        inner = "the other folds" if self.reuses(outer) else inner
        chosen = f"{self.space.parameter} chosen by {self.chooser} on {inner}"
        preferences = dict(pair for line in self.space.lines for pair in line.preferences)
        for name, (first, *others) in preferences.items():
            rivals = " or ".join(map(shown, others))
            chosen += (
                f"; {name} {shown(first)} unless {rivals} is better by over one standard error"
            )
        return f"{outer.description}; {chosen}"

    def prepared(self, data: Data) -> tuple[Self, Data]:
        """Treat X once for all that follows, if all candidates share the treatment."""
        suited = replace(self, chooser=self.chooser.suited(data))
        if len(self.space.lines) > 1:
            return suited, data
        model, data = prepared(self.space.lines[0].model, data)
        lines = (replace(self.space.lines[0], model=model),)
        return replace(suited, space=replace(self.space, lines=lines)), data

    def predict(
        self, data: Data, label_sets: Ints, draws: Sequence[Draw], n_jobs: int | None
    ) -> tuple[list[Nested], list[Line], tuple[str, ...]]:
        """Give each draw's result, the lines that the data could take, and notes on the others.

        Several label sets can share a run only if the inner folds do not depend on them. Lines are
        taken one at a time, so that only one treated X is in memory.
        """
        lines, scores, notes = self._scores((data, label_sets, draws, n_jobs), n_jobs)
        owners, places = self.chooser.choose(lines, scores)
        outer = Plan([fold for plan, _ in draws for fold in plan.folds], len(data), "")
        tasks = [
            (lines[i], owners == i, places, data, label_sets, outer, n_jobs)
            for i in np.unique(owners)
        ]
        whole = _assembled(run_tasks(_outer_predictions, tasks, n_jobs, "setting"), outer)
        rows, folds = (
            _spans(len(getattr(p, name)) for p, _ in draws) for name in ("rows", "folds")
        )
        pairs = zip(rows, folds, strict=True)
        nested = [Nested(whole.at((..., r)), owners[:, f], places[:, f]) for r, f in pairs]
        return nested, lines, notes

    def _scores(
        self, arguments: tuple[Any, ...], n_jobs: int | None
    ) -> tuple[list[Line], list[Scores], tuple[str, ...]]:
        """Do as `try_lines`, with one run for the lines that differ only in their rule."""
        lines, counted = self.space.lines, self.chooser.criterion in COUNTED
        families = merged(lines) if counted else {line: [line] for line in lines}
        # A rule that must win by a margin needs the standard errors.
        one_se = self.chooser.one_se or any(line.challenges for line in lines)
        score = replace(self, chooser=replace(self.chooser, one_se=one_se))._line_scores
        run, found, notes = try_lines(
            replace(self.space, lines=(*families,)), score, arguments, n_jobs
        )
        scores = {
            line: Scores(*(table[:, turn :: len(families[shared])] for table in tables))
            for shared, tables in zip(run, found, strict=True)
            for turn, line in enumerate(families[shared])
        }
        kept = [line for line in lines if line in scores]
        return kept, [scores[line] for line in kept], notes

    def _line_scores(
        self, line: Line, data: Data, label_sets: Ints, draws: Sequence[Draw], n_jobs: int | None
    ) -> Scores:
        model, data = prepared(line.model, data)
        line, budget = replace(line, model=model), RESPONSE_BUDGET if _shares_work(model) else 1
        # Half of the budget, as the range of counts may double.
        runs = pieces(len(draws), 2 * _responses(data, draws[0][0], line), budget)
        tasks = [
            (line, len(label_sets), partial(self._tallies, data, label_sets, draws[run], n_jobs))
            for run in runs
        ]
        return Scores.joined(run_tasks(self.chooser.scores, tasks, n_jobs, "repeat"))

    def _tallies(
        self,
        data: Data,
        label_sets: Ints,
        draws: Sequence[Draw],
        n_jobs: int | None,
        line: Line,
        some: Ints,
    ) -> list[Tally]:
        """Cross-validate a line within each outer training set, for some of the label sets."""
        plans, label_sets = [plan for plan, _ in draws], label_sets[some]
        kept = 1 if self.chooser.criterion in COUNTED else len(label_sets)
        fits = _responses(data, plans[0], line) * kept <= RESPONSE_BUDGET
        try:
            if fits and all(map(self.reuses, plans)):
                return by_rule(line, self._tally_pairs(line, data, label_sets, plans, n_jobs))
            tasks = [
                (line, data, label_sets, outer, fold, seed)
                for outer, seed in draws
                for fold in outer.folds
            ]
            return by_rule(line, run_tasks(self._tally_fold, tasks, n_jobs, "fold"))
        except SmallClassError as error:
            raise SmallClassError(
                "Settings cannot be chosen within one of the outer training sets, which holds "
                "only some of the samples. There: ",
                Message.of(error),
                " Or fix ",
                Argument(self.space.parameter.rpartition(" ")[2]),
                ".",
            ) from None

    def _tally_pairs(
        self, line: Line, data: Data, label_sets: Ints, plans: list[Plan], n_jobs: int | None
    ) -> list[Tally]:
        """A model without folds i and j is i's inner model for j, and j's for i: fit it once."""
        outer = [fold.test for plan in plans for fold in plan.folds]
        numbers = (range(s.start, s.stop) for s in _spans(len(plan.folds) for plan in plans))
        pairs = [pair for own in numbers for pair in combinations(own, 2)]
        folds = [Fold(np.append(outer[i], outer[j])) for i, j in pairs]
        inner = checked(Plan(folds, len(data), "the inner folds"), data.relabelled(label_sets[0]))
        wanted = {self.chooser.criterion}
        found = predict_held_out(
            line.model, data, label_sets, folds, line.grid, n_jobs, not wanted <= COUNTED
        )
        partner = np.fliplr(pairs).repeat([len(outer[i]) for pair in pairs for i in pair])
        tallies = []
        for fold in range(len(outer)):
            places = np.flatnonzero(partner == fold)
            rows = inner.rows[places]
            tallies.append(Tally.of(found.at(np.s_[..., places]), label_sets[:, rows], wanted))
            tallies[-1].n_units = n_groups(data.units[rows])
        return tallies

    def _tally_fold(
        self, line: Line, data: Data, label_sets: Ints, outer: Plan, fold: Fold, seed: int
    ) -> Tally:
        rows = fold.train(len(data))
        train = data.relabelled(label_sets[0]).subset(rows)
        if outer.fold_of_row is not None and self.reuses(outer):
            folds = folds_from_numbers(outer.fold_of_row[rows])
            plan = checked(Plan(folds, len(rows), "the inner folds"), train)
        else:
            plan = make_plan(self.cv, train, np.random.default_rng(seed))
        wanted = [self.chooser.criterion]
        return tally_folds(line.model, train, label_sets[:, rows], plan, line.grid, wanted)


def _shares_work(model: Adapted) -> bool:
    """Tell whether many folds cost less together than one by one."""
    return model.batches and not model.steps


def _responses(data: Data, outer: Plan, line: Line) -> int:
    """Count the inner responses of one draw and one label set."""
    return len(data) * len(outer.folds) * len(data.classes) * line.size


def _spans(lengths: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise([0, *accumulate(lengths)])]


def _outer_predictions(
    line: Line,
    chosen: Bools,
    places: Ints,
    data: Data,
    label_sets: Ints,
    outer: Plan,
    n_jobs: int | None,
) -> _Part:
    """Predict the folds that have `chosen` this line, each with the candidate at its place."""
    model, data = prepared(line.model, data)
    used = np.asarray(chosen.any(axis=0))
    numbers, per_fold = np.flatnonzero(used), len(data) * len(data.classes) * line.size
    runs = pieces(len(numbers), per_fold, RESPONSE_BUDGET if _shares_work(model) else 1)
    # Where a label set chose another line, it takes the first candidate, which every fold can fit.
    places, needing = np.where(chosen, places, 0), np.flatnonzero(chosen.any(axis=1))
    # A batch runs as far as its furthest candidate, so label sets that need few run apart.
    reach = places[needing].max(axis=1) // _CANDIDATES_PER_BATCH
    batches, parts = [needing[reach == value] for value in np.unique(reach)], []
    owns = [numbers[run] for run in runs]
    for some in batches:
        job = line, model, data, label_sets[some]
        tasks = [(*job, [outer.folds[i] for i in own], places[some][:, own]) for own in owns]
        parts.append(Predictions.joined(run_tasks(_picked, tasks, n_jobs, "fold"), -1))
    order = np.zeros(len(label_sets), np.intp)
    order[np.concatenate(batches)] = np.arange(len(needing))
    found = Predictions.joined(parts, 0).at(order)
    rows = used[outer.fold_numbers]
    return _Part(rows, chosen[:, None, None, outer.fold_numbers[rows]], found)


def _picked(
    line: Line, model: Adapted, data: Data, label_sets: Ints, folds: list[Fold], places: Ints
) -> Predictions:
    needed, grid = np.unique(places), line.grid
    if grid is not None:
        grid = grid._replace(
            values=tuple(line.parameters(j)[grid.parameter] for j in needed.tolist())
        )
    found = predict_held_out(model, data, label_sets, folds, grid)
    picks = needed.searchsorted(places).repeat([len(f.test) for f in folds], 1)[:, None, None]
    tables: list[Any] = [
        t if t is None else np.take_along_axis(t, np.minimum(picks, t.shape[1] - 1), axis=1)
        for t in (*found[:3], found.kept)
    ]
    return Predictions(tables[0], tables[1], tables[2], 1, tables[3])


def _assembled(parts: list[_Part], outer: Plan) -> Predictions:
    """Put together the predictions of the lines that won some fold."""
    if len(parts) == 1:
        return parts[0].found

    def whole(tables: list[Any]) -> Any:
        joined = np.empty((*tables[0].shape[:-1], len(outer.rows)), tables[0].dtype)
        for (rows, chosen, _), table in zip(parts, tables, strict=True):
            joined[..., rows] = np.where(chosen, table, joined[..., rows])
        return joined

    responses, accepted, shifts, _, kept = map(list, zip(*(p.found for p in parts), strict=True))
    shift = None if any(table is None for table in shifts) else whole(shifts)
    selects = any(table is not None for table in kept)
    columns = whole([part.found.all_kept for part in parts]) if selects else None
    return Predictions(whole(responses), whole(accepted), shift, 1, columns)
