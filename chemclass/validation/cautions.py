"""What is said beside a validation about data that would flatter it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.special import gammaln

from chemclass.errors import Argument, Message
from chemclass.measures import encode_labels
from chemclass.replicates import evident_groups, neighbour_check
from chemclass.replicates.grouping import as_numbers
from chemclass.replicates.names import sample_names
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


def replicate_notes(data: Data) -> tuple[Any, ...]:
    """Give, for `Notes`, the checks for replicates that the folds do not keep together."""
    if data.ungrouped:
        return ()
    if data.given is None:
        return (neighbour_check(data.X, data.codes, data.units),)
    names = sample_names(data.X)
    if not names or (evident := evident_groups(names, data.X, data.codes)) is None:
        return ()
    firsts = np.unique(evident, return_index=True)[1][evident]
    if not (apart := np.flatnonzero(data.units != data.units[firsts])).size:
        return ()
    return (
        Message(
            f"Rows such as {names[firsts[apart[0]]]!r} and {names[apart[0]]!r} look like one "
            "sample, but lie in different groups, which flatters this result. Give ",
            Argument("groups"),
            " a column that keeps them together.",
        ),
    )


def shared_sample_notes(X: Any, y: Any, X_test: Any, y_test: Any) -> tuple[str, ...]:
    """Count the test rows that, by name and by likeness, are replicates of training rows."""
    names, tested = sample_names(X), sample_names(X_test)
    if not (names and tested and set(X.columns) == set(X_test.columns) and X.columns.is_unique):
        return ()
    rows = np.vstack([as_numbers(X), as_numbers(X_test[X.columns])])
    codes = encode_labels([*map(str, np.ravel(y)), *map(str, np.ravel(y_test))])[1]
    groups = evident_groups(names + tested, rows, codes)
    if groups is None or not (shared := np.isin(groups[len(X) :], groups[: len(X)])).any():
        return ()
    return (
        f"This is no independent test: {shared.sum()} of {len(tested)} rows, such as "
        f"{tested[shared.argmax()]!r}, look like further measurements of training samples.",
    )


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
