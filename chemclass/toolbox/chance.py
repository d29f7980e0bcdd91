"""Points at which the toolbox's result is a rounding error, and ours is a deliberate choice.

Moving the data in their last digits shows most results that rounding decides. It cannot show
these, so during a parity check the routines report them, and draw the outcome at random.
Outside a check, nothing here changes a number.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np

from chemclass.algebra.arrays import Floats, Ints

NO_SPREAD = "the responses of a class have no spread"
CONSTANT = "the toolbox divides by the sd of a variable that is constant in training"
PAST_RANK = "there are more components than the training samples support"


@dataclass
class Trial:
    """One run of a routine in a parity check. Without `rng`, it gives the usual numbers.

    A cross-validation leaves its held-out `rows`, their true class numbers and each candidate's
    `assigned` numbers here, since its struct does not hold them.
    """

    rng: np.random.Generator | None = None
    causes: set[str] = field(default_factory=set)
    rows: Ints | None = None
    truth: Ints | None = None
    assigned: Ints = field(default_factory=lambda: np.empty((0, 0), np.intp))


_TRIAL: ContextVar[Trial | None] = ContextVar("trial", default=None)


@contextmanager
def trial(rng: np.random.Generator | None = None) -> Iterator[Trial]:
    """Run routines as part of a parity check."""
    token = _TRIAL.set(run := Trial(rng))
    try:
        yield run
    finally:
        _TRIAL.reset(token)


def current_trial() -> Trial | None:
    return _TRIAL.get()


def rounded_anew(values: Floats, sizes: Floats) -> Floats:
    """In a parity check, add the rounding errors of sums whose terms have these sizes."""
    if (run := current_trial()) is None or run.rng is None:
        return values
    errors: Floats = 4 * np.finfo(float).eps * sizes * run.rng.normal(size=values.shape)
    return values + errors


def report(cause: str) -> np.random.Generator | None:
    """Note that rounding decides here; give a generator if the outcome is to be drawn."""
    if (run := current_trial()) is None:
        return None
    run.causes.add(cause)
    return run.rng
