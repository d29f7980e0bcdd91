"""Choosing among the candidates of a search, for many label sets and training sets at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from chemclass.algebra.arrays import Floats, Ints
from chemclass.errors import Message, UnsuitableError
from chemclass.measures.checks import check_option
from chemclass.steps.selector import remembering
from chemclass.validation.data import Data
from chemclass.validation.genuine import GENUINE_RULE, genuine_losses
from chemclass.validation.grid import MOST_COMPONENTS, Line, Space, shown
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import SmallClassError
from chemclass.validation.statistics import STATISTICS, Tally, as_loss

#: Differences this small are rounding.
_TIE = 1e-10


class Scores(NamedTuple):
    """Losses and their standard errors, each (label sets, training sets, candidates of a line)."""

    losses: Floats
    errors: Floats

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        """Join the scores of several runs of training sets."""
        return cls(*(_stacked(tables, 1) for tables in zip(*parts, strict=True)))


@dataclass(frozen=True)
class Chooser:
    """By what a search chooses."""

    criterion: str = "error_rate"
    one_se: bool = False
    #: Whether a class model is chosen from genuine samples alone.
    alone: bool = False

    def __post_init__(self) -> None:
        check_option("criterion", self.criterion, STATISTICS)

    def suited(self, data: Data) -> Self:
        """Give the chooser for these data, which may hold a class model's target alone."""
        if data.codes.any():
            return self
        return replace(self, criterion="error_rate", one_se=False, alone=True)

    def __str__(self) -> str:
        if self.alone:
            return GENUINE_RULE
        return (
            STATISTICS[self.criterion] + " (the simplest within one standard error)" * self.one_se
        )

    def scores(
        self, line: Line, count: int, measure: Callable[[Line, Ints], list[Tally]]
    ) -> Scores:
        """Score a line for `count` label sets; `measure` gives a tally for each training set.

        Wherever the last count of an open range is the best, and better than guessing, the range is
        doubled. Without that condition, most permutations would go on for nothing.
        """
        some = np.arange(count)
        found = self._scored(line, tallies := measure(line, some))
        while line.open_ended and not self.alone and line.size < MOST_COMPONENTS:
            at_end = _first_within(found.losses, found.losses.min(axis=-1)) == line.size - 1
            if at_end.any():
                at_end[some] &= np.column_stack(
                    [tally.beats_guessing()[:, -1] for tally in tallies]
                )
            if not at_end.any():
                break
            line, some = line.further(), np.flatnonzero(at_end.any(axis=1))
            further = self._scored(line, tallies := measure(line, some))
            tables = [
                _stacked([old, new[:1]], 0)[:-1] for old, new in zip(found, further, strict=True)
            ]
            for table, new in zip(tables, further, strict=True):
                table[at_end, : new.shape[-1]] = new[at_end[some]]
            found = Scores(*tables)
        return found

    def _scored(self, line: Line, tallies: Sequence[Tally]) -> Scores:
        losses, errors, needed = [], [], self.one_se or line.challenges
        for tally in tallies:
            kept = np.s_[:, None, : tally.n_stable]
            if self.alone:
                losses.append(genuine_losses(tally, line.model.final)[kept])
            else:
                losses.append(as_loss(self.criterion, tally.statistic(self.criterion))[kept])
            errors.append(tally.standard_error(self.criterion)[kept] if needed else losses[-1])
        return Scores(_stacked(losses, 1), _stacked(errors, 1))

    def choose(self, lines: Sequence[Line], scores: Sequence[Scores]) -> tuple[Ints, Ints]:
        """Give the line and the place in it, each as (label sets, training sets).

        Of equally good candidates, the earliest in its line wins, and then the earliest line. A
        line that passes over a preferred value must be better by more than its standard error.
        """
        owners, places = np.array(
            [(i, j) for i, found in enumerate(scores) for j in range(found.losses.shape[-1])]
        ).T
        turned = np.array([self.one_se and line.model.final.later_is_simpler for line in lines])
        order = np.lexsort((owners, np.where(turned[owners], -places, places)))
        losses, errors = (
            np.concatenate(part, -1)[..., order] for part in zip(*scores, strict=True)
        )
        challengers = np.array([line.challenges for line in lines])[owners[order]]
        if challengers.any():
            own, others = (np.where(side, losses, np.inf) for side in (~challengers, challengers))
            clearly = _within_one_error(others, errors) < own.min(axis=-1) - _TIE
            losses = np.where(clearly[..., None], others, own)
        limit = _within_one_error(losses, errors) if self.one_se else losses.min(axis=-1)
        chosen = order[_first_within(losses, limit)]
        return owners[chosen], places[chosen]

    def contest(self, lines: Sequence[Line], scores: Sequence[Scores]) -> tuple[str, ...]:
        """Say how the preferred values fared against the others, on a single training set."""
        bests: dict[bool, tuple[float, float, Line]] = {}
        for line, (losses, errors) in zip(lines, scores, strict=True):
            place = int(_first_within(losses, losses.min(axis=-1))[0, 0])
            if losses[0, 0, place] < bests.get(line.challenges, [np.inf])[0]:
                bests[line.challenges] = losses[0, 0, place], errors[0, 0, place], line
        if len(bests) < 2:
            return ()
        (own, _, preferred), (other, error, challenger) = bests[False], bests[True]
        first, second = (
            ", ".join(f"{name} {shown(line.settings[name])}" for name, _ in line.preferences)
            for line in (preferred, challenger)
        )
        won = lines[self.choose(lines, scores)[0][0, 0]].challenges
        own, other = as_loss(self.criterion, [own, other])
        return (
            f"Chose {second if won else first}: the best {STATISTICS[self.criterion]} is {own:.3f} "
            f"with {first}, and {other:.3f} with {second}, which is {'' if won else 'not '}better "
            f"by more than one standard error ({error:.3f}).",
        )


def _within_one_error(losses: Floats, errors: Floats) -> Floats:
    """Give the least loss plus its standard error."""
    least: Floats = losses.min(axis=-1)
    best = _first_within(losses, least)[..., None]
    return least + np.nan_to_num(np.take_along_axis(errors, best, -1)[..., 0], posinf=0.0)


def _first_within(losses: Floats, limit: Floats) -> Ints:
    first: Ints = (losses <= limit[..., None] + _TIE).argmax(axis=-1)
    return first


def _stacked(tables: Sequence[Floats], axis: int) -> Floats:
    """Join tables of unequal width; a candidate that one lacks has an infinite loss there."""
    width = max(table.shape[-1] for table in tables)
    gaps = [np.full((*table.shape[:-1], width - table.shape[-1]), np.inf) for table in tables]
    return np.concatenate([np.concatenate(p, -1) for p in zip(tables, gaps, strict=True)], axis)


def try_lines[Result](
    space: Space, function: Callable[..., Result], arguments: tuple[Any, ...], n_jobs: int | None
) -> tuple[list[Line], list[Result], tuple[str, ...]]:
    """Give the lines that the data can take, `function(line, *arguments)` of each, and notes.

    The notes say why each other line was left out. Any other error is a fault, and is raised.
    """
    tasks = [(function, line, arguments, space.guessed) for line in space.lines]
    with remembering():
        outcomes = run_tasks(_attempt, tasks, n_jobs, "setting")
    pairs = list(zip(space.lines, outcomes, strict=True))
    kept = [(line, found) for line, found in pairs if not isinstance(found, ValueError)]
    refused = [(line, found) for line, found in pairs if isinstance(found, ValueError)]
    if not kept:
        raise refused[0][1]
    notes = tuple(
        Message(
            "Left out ",
            ", ".join(f"{name} {shown(value)}" for name, value in line.settings.items()),
            " and above" * space.guessed + ": ",
            Message.of(error),
        )
        for line, error in refused[: 1 if space.guessed else None]
    )
    return [line for line, _ in kept], [found for _, found in kept], notes


def _attempt[Result](
    function: Callable[..., Result], line: Line, arguments: tuple[Any, ...], guessed: bool
) -> Result | ValueError:
    # Other libraries refuse too many components with a plain ValueError.
    refusal = ValueError if guessed else UnsuitableError
    try:
        return function(line, *arguments)
    except SmallClassError:
        raise
    except refusal as error:
        return error.with_traceback(None)
