"""What is said beside a validation about data that would flatter it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.special import gammaln

from chemclass.errors import Argument, Message
from chemclass.replicates import neighbour_check
from chemclass.replicates.grouping import as_numbers
from chemclass.validation.data import Data
from chemclass.validation.separators import separating

_MOST_NAMED = 5


class Notes:
    """A field of sentences. Functions among them give more, and run at the first reading."""

    def __set__(self, result: Any, notes: Iterable[str | Callable[[], Iterable[str]]]) -> None:
        vars(result)["notes"] = tuple(notes)

    def __get__(self, result: Any, owner: Any = None) -> tuple[str, ...]:
        if result is None:
            return ()
        parts = (note() if callable(note) else [note] for note in vars(result)["notes"])
        vars(result)["notes"] = notes = tuple(note for part in parts for note in part)
        return notes


def near_copy_notes(data: Data) -> tuple[Any, ...]:
    """Give the check for unnamed replicates, for `Notes`, unless the caller spoke of groups."""
    unstated = data.given is None and not data.ungrouped
    return (neighbour_check(data.X, data.codes, data.units),) if unstated else ()


def separator_notes(data: Data) -> tuple[str, ...]:
    """Name the variables that separate the classes perfectly, if there are any."""
    if len(data.X.shape) != 2 or hasattr(data.X, "tocsr"):
        return ()
    names, codes, X = data.names, data.codes, as_numbers(data.X)
    columns = separating(X, codes).tolist()
    if not columns:
        return ()
    shown = [f"column {j + 1}" if names is None else repr(names[j]) for j in columns[:_MOST_NAMED]]
    more = len(columns) - len(shown)
    sizes = np.unique(codes, return_counts=True)[1]
    # Of all orders of the rows, these keep each class in one run.
    log_chance = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum() - gammaln(len(codes) + 1)
    by_chance = X.shape[1] * np.exp(log_chance) > 0.05
    return (
        Message(
            "One variable alone separates the classes perfectly: ",
            ", or ".join(shown) + f", or any of {more} more" * bool(more) + ". ",
            "With so few samples, chance can do that. " * bool(by_chance),
            "If the classes were defined by such a variable, it is no evidence: leave it out with ",
            Argument("ignore"),
            ".",
        ),
    )
