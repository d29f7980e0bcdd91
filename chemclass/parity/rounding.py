"""Telling the differences that rounding decides from real ones.

The struct is computed again and again with its data moved in their last digits. A differing
element is excused only if ours moves too, and reaches the toolbox's value. Measures that are
counted from assignments are never excused by themselves: they must follow from the toolbox's own.
"""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Bools, Ints
from chemclass.parity.allowances import Array
from chemclass.parity.attempts import Attempt
from chemclass.parity.comparison import (
    ASSIGNMENTS,
    DIFFERS,
    RATES,
    ROUNDING,
    Field,
    Judged,
    Numbers,
    name_samples,
)
from chemclass.parity.moving import moved_data
from chemclass.parity.recount import with_their_assignments
from chemclass.toolbox.chance import Trial
from chemclass.toolbox.stored import settings_of
from chemclass.toolbox.structs import Struct

# A tie falls either way about every other time, so an element that stays put this long has none.
# Rare outcomes of many ties at once get longer.
QUIET_TRIALS, MOST_TRIALS = 30, 300
# A field that follows the data smoothly shows at once whether it moves.
_FIRST_TRIALS = 6
_JUMPING = (*ASSIGNMENTS, *RATES, "neighbors", "thr", "prob")
INPUTS = {"px", "py", "param", "y", "raw_data", "class", "class_classmodelling"}
_BY_SAMPLE = (*ASSIGNMENTS, "neighbors", "D", "yc", "prob", "distance", "T", "S", "Thot", "Qres")


class _Spread:
    """What the trials have given for the elements of one field that differ."""

    def __init__(self, numbers: Numbers) -> None:
        self.name, self.where = numbers.name, numbers.wrong
        self.tolerance = np.broadcast_to(numbers.tolerance, self.where.shape)[self.where]
        self.theirs = _real(numbers.theirs[self.where])
        self.last = self.low = self.high = numbers.ours[self.where]
        self.is_known_class = np.isin(self.theirs, numbers.ours)
        self.met = np.zeros(len(self.theirs), dtype=bool)
        self.changes, self.n_trials = np.zeros(len(self.theirs), dtype=int), 0

    def add(self, numbers: Numbers | None) -> None:
        if numbers is None or numbers.ours.shape != self.where.shape:
            return
        values = numbers.ours[self.where]
        self.met |= ~numbers.wrong[self.where]
        self.changes += ~np.isclose(values, self.last, 0, self.tolerance, equal_nan=True)
        self.low, self.high = np.fmin(self.low, values), np.fmax(self.high, values)
        self.last, self.n_trials = values, self.n_trials + 1

    @property
    def has_moved(self) -> Bools:
        return self.changes > 0

    def is_open(self, n_tried: int) -> bool:
        """Tell whether more trials could excuse more. A range shows sooner than a rare class."""
        patience = MOST_TRIALS if self.name in ASSIGNMENTS else 2 * QUIET_TRIALS
        quiet = QUIET_TRIALS if self.name in _JUMPING else _FIRST_TRIALS
        limits = np.where(self.has_moved, patience, quiet)
        return bool((~self.is_reached & (n_tried < limits)).any())

    @property
    def is_plainly_wrong(self) -> bool:
        """Most of a continuous field differs and stays put, so no more trials could excuse it."""
        is_continuous = self.name in ("yc", "D", "Thot", "distance")
        return is_continuous and bool(self.where.mean() > 0.5) and not self.has_moved.any()

    @property
    def is_reached(self) -> Bools:
        """Tell which of the toolbox's values rounding can give."""
        if self.name in ASSIGNMENTS:
            # Where very many distances tie, one of the possible classes may never come up.
            return self.met | ((self.changes >= 0.1 * MOST_TRIALS) & self.is_known_class)
        if self.name == "neighbors":
            return self.has_moved
        with np.errstate(invalid="ignore", over="ignore"):
            # A few trials seldom give the extremes, so their range counts three times as wide.
            width = self.high - self.low
            is_near = (self.low - width <= self.theirs) & (self.theirs <= self.high + width)
            # Noise divided by noise has no correct digit, and may be anything, NaN included.
            is_noise = width > 0.5 * np.fmax(np.abs(self.low), np.abs(self.high))
        is_noise &= (self.changes > 0.45 * self.n_trials) & (self.n_trials >= QUIET_TRIALS)
        is_noise &= self.name not in RATES
        if self.name == "prob":
            is_near &= ~(np.abs(self.theirs - 0.5) > 0.5)
            is_noise &= ~(np.abs(self.theirs - 0.5) > 0.5)
        reached: Bools = self.met | is_near | is_noise
        return reached


def _real(values: Array) -> Array:
    """The root of a squared distance that was rounded below 0 is imaginary."""
    return np.abs(values) if np.iscomplexobj(values) else values


def excused(
    attempt: Attempt, theirs: Struct, judge: Callable[[Struct], Judged], judged: Judged
) -> list[Field]:
    """Give an attempt's fields again, with those that rounding decides named as such."""
    ours, first = attempt.run()
    recounted = judge(with_their_assignments(ours, theirs, first.truth))
    spreads = {
        field.field: _Spread(recounted.numbers[field.field])
        for field in recounted.differences
        if field.field in recounted.numbers and not _is_counted(field, theirs)
    }
    if not spreads:
        return judged.fields
    causes, unsteady = _try_out(attempt, judge, spreads, first)
    cause = " and ".join(sorted(causes)) or _tie(attempt)
    fields, changed = [], set[bool]()
    for field in recounted.fields:
        if (spread := spreads.get(field.field)) is not None:
            wrong, left = spread.where, np.zeros_like(spread.where)
            left[wrong] = ~spread.is_reached
            if spread.name == "neighbors":
                left |= wrong & ~_equally_far(ours, theirs).reshape(wrong.shape)
            samples = _samples(spread.name, left if left.any() else wrong, ours, first, unsteady)
            if not left.any():
                note = f"{ROUNDING}, as {cause}{_at(samples)}"
                field = field._replace(verdict=ROUNDING, note=note, samples=samples)
            elif spread.name in ASSIGNMENTS:
                note = f"the class differs for {name_samples(samples)}"
                field = field._replace(note=note, samples=samples)
            if spread.name in ASSIGNMENTS:
                changed.add(bool(left.any()))
        fields.append(field)
    return _with_consequences(fields, judged, all_excused=changed == {False})


def excused_but(sound: set[str], recounted: Judged, cause: str) -> list[Field]:
    """Excuse a model that is noise as a whole, except for its measures and the `sound` fields."""
    return [
        field._replace(verdict=ROUNDING, note=f"{ROUNDING}, as {cause}" + _at(field.samples))
        if field.verdict == DIFFERS and not {*sound, "class_param"} & {*field.field.split(".")[1:]}
        else field
        for field in recounted.fields
    ]


def _at(samples: tuple[int, ...]) -> str:
    return f" ({name_samples(samples)})" if samples else ""


def _is_counted(field: Field, theirs: Struct) -> bool:
    """Tell whether a field follows from assignments that the struct holds."""
    names = field.field.split(".")
    return "class_param" in names[1:] or (names[-1] in ("er", "ner") and "class_pred" in theirs)


def _with_consequences(fields: list[Field], judged: Judged, all_excused: bool) -> list[Field]:
    """Judge what follows from assignments: by the toolbox's if rounding decides them, else ours."""
    before = {field.field: field for field in judged.fields}
    note = "it follows from the assignments that rounding decides"
    for position, field in enumerate(fields):
        first = before.get(field.field, field)
        if field.verdict != ROUNDING and (first.verdict == DIFFERS) != (field.verdict == DIFFERS):
            if not all_excused:
                fields[position] = first
            elif first.verdict == DIFFERS:
                fields[position] = first._replace(verdict=ROUNDING, note=note)
    return fields


def _try_out(
    attempt: Attempt, judge: Callable[[Struct], Judged], spreads: dict[str, _Spread], first: Trial
) -> tuple[set[str], Any]:
    """Fill the spreads; give the causes met, and which held-out assignments have changed."""
    causes, unsteady = set(first.causes), np.zeros(first.assigned.shape, dtype=np.bool_)
    for number, (rng, data) in enumerate(islice(moved_data(attempt.arguments), MOST_TRIALS), 1):
        try:
            ours, record = attempt.run(rng, **data)
        except ValueError:  # Such as 0/1 data for a binary distance, whose ties are exact.
            pass
        else:
            numbers = judge(ours).numbers
            for path, spread in spreads.items():
                spread.add(numbers.get(path))
            causes |= record.causes
            if record.assigned.shape == unsteady.shape:
                unsteady |= record.assigned != first.assigned
        if number == _FIRST_TRIALS and any(spread.is_plainly_wrong for spread in spreads.values()):
            break
        if not any(spread.is_open(number) for spread in spreads.values()):
            break
    return causes, unsteady


def _tie(attempt: Attempt) -> str:
    ties = {
        "knn": "distances are equal",
        "pf": "a potential equals the threshold",
        "da": "probabilities or eigenvalues are equal",
        "pca": "eigenvalues are equal or vanish",
        "plsda": "responses equal each other or a threshold",
    }
    return ties.get(attempt.type, "distances equal a threshold, or eigenvalues each other")


def _equally_far(ours: Struct, theirs: Struct) -> Bools:
    """Tell where the toolbox's neighbour is another of the samples at our neighbour's distance."""
    D, named = ours.D, np.reshape(theirs.neighbors, ours.neighbors.shape)
    is_row = np.isin(named, np.arange(1, D.shape[1] + 1))
    is_row &= (named[:, :, None] == named[:, None]).sum(axis=2) == 1
    if "class_calc" in ours:
        is_row &= named != np.arange(1, len(D) + 1)[:, None]
    here, there = (
        np.take_along_axis(D, np.where(is_row, rows, 1).astype(np.intp) - 1, axis=1)
        for rows in (ours.neighbors, named)
    )
    equal: Bools = is_row & (np.abs(here - there) <= 1e-7 * np.nanmax(D))
    return equal


def _samples(name: str, wrong: Bools, ours: Struct, first: Trial, unsteady: Any) -> tuple[int, ...]:
    """Give the samples, from 1, that are behind the marked elements of a field."""
    rows: Ints = np.empty(0, dtype=np.intp)
    n_rows = np.size(ours.get("class_calc", ours.get("class_pred", ())))
    if first.rows is not None and "er" in ours and name not in ASSIGNMENTS:
        rows = first.rows[unsteady[np.ravel(wrong)[: len(unsteady)]].any(axis=0)]
    elif name in ("sn", "sp") and wrong.ndim:
        rows = _on_a_threshold(wrong, ours)
    elif name in ASSIGNMENTS:
        rows = np.flatnonzero(wrong)
    elif name in _BY_SAMPLE and n_rows and wrong.size % n_rows == 0:
        rows = np.flatnonzero(wrong.reshape(n_rows, -1).any(axis=1))
    return tuple((np.unique(rows) + 1).tolist())


def _on_a_threshold(wrong: Bools, model: Struct) -> Ints:
    """Give the rows whose response or distance lies on one of the marked steps of a sweep."""
    scores = next(model[f] for f in ("yc", "output_pred", "distance", "Thot_reduced") if f in model)
    scores, cuts = scores.reshape(len(scores), -1), np.atleast_2d(settings_of(model).thr_val)
    is_on = np.zeros(len(scores), dtype=bool)
    for step, column in np.argwhere(wrong.reshape(len(wrong), -1)[: cuts.shape[1]]):
        gaps = np.abs(scores[:, column] - cuts[column, step])
        is_on |= gaps <= 1e-9 * np.abs(scores).max()
    return np.flatnonzero(is_on)
