"""All that keeps rows together, joined into one set of groups."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra.arrays import Ints
from chemclass.errors import Argument, InputError
from chemclass.inputs import group_codes
from chemclass.replicates.copies import copy_codes, equal_by_chance
from chemclass.replicates.names import (
    are_ids,
    borne_out_ids,
    n_groups,
    named_replicates,
    same_names,
    sample_names,
)

UNGROUPED = "none"


class Replicates(NamedTuple):
    """Each row's group, numbered in order of first appearance; None where every row is alone.

    `groups` holds all that must share a fold, and `given` what the caller stated. `found` names
    what was added to that, such as "exact copies".
    """

    groups: Ints | None
    given: Ints | None
    found: tuple[str, ...] = ()


def find_replicates(
    X: Any, groups: ArrayLike | None = None, codes: Ints | None = None, values: Any = None
) -> Replicates:
    """Join the given groups with exact copies, repeated ids and replicates that X's index names.

    `groups="none"` leaves every row alone. `codes` are the classes, and `values` spares turning X
    into an array again.

    >>> find_replicates([[1, 2, 7, 9], [3, 4, 5, 0], [1, 2, 7, 9], [0, 1, 6, 8]]).groups.tolist()
    [0, 1, 0, 2]
    """
    if isinstance(groups, str):
        if groups.lower() != UNGROUPED:
            advice = f" must give each row's group, or be {UNGROUPED!r}."
            raise InputError(Argument("groups", groups), advice)
        return Replicates(None, None)
    table = as_numbers(X if values is None else values)
    joined = given = group_codes(groups, len(table))
    found = []
    for reason, links in _links(X, table, codes, given):
        before = len(table) if joined is None else joined.max() + 1
        merged = _merged(joined, links)
        if merged.max() + 1 < before:
            joined = merged
            found.append(reason)
    return Replicates(joined, given, tuple(found))


def evident_groups(names: Sequence[str], X: Any, codes: Ints) -> Ints | None:
    """Give the groups that some names suggest and the rows bear out, whatever their classes.

    The names may recur, as a patient's does, or share a stem, as W1_a and W1_b do.
    """
    table, texts = as_numbers(X), tuple(names)
    links = named_replicates(texts, table, codes)
    links = borne_out_ids(texts, table, codes) if links is None else links
    return None if links is None else _merged(None, links)


def _links(
    X: Any, table: NDArray[Any], codes: Ints | None, given: Ints | None
) -> list[tuple[str, Ints]]:
    """Give each reason to keep rows together, with the first row of each row's set."""
    links = []
    if (names := sample_names(X)) is not None:
        codes = np.zeros(len(table), np.intp) if codes is None else codes
        ids = same_names(names)
        # Groups that span several names are the caller's own account of what belongs together.
        if given is None or np.array_equal(ids, ids[np.unique(given, return_index=True)[1]][given]):
            # Joining tables also repeats row numbers, so those count only if the rows agree.
            doubtful = X.index.name is None and X.index.dtype.kind in "iuf"
            recur = n_groups(ids) < len(ids) and are_ids(ids, codes)
            if recur and not (doubtful and borne_out_ids(names, table, codes) is None):
                links.append(("rows with the same id", ids))
            if (stems := named_replicates(names, table, codes)) is not None:
                row = int((ids[stems] != ids).argmax())
                example = f"{names[stems[row]]!r} and {names[row]!r}"
                links.append((f"replicates by name, such as {example}", stems))
    if (copies := copy_codes(table)) is not None and not equal_by_chance(table, copies):
        links.append(("exact copies", copies))
    return links


def _merged(groups: Ints | None, links: Ints) -> Ints:
    """Put each row into the group of the row that it is linked to."""
    if groups is None:
        numbers: Ints = (links == np.arange(len(links))).cumsum()[links] - 1
        return numbers

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links)), (groups, groups[links])), shape=(groups.max() + 1,) * 2)
    return np.asarray(group_codes(connected_components(graph, False)[1][groups], len(links)))


def as_numbers(X: Any) -> NDArray[Any]:
    """Give a table of numbers whose rows are equal where X's are, whatever a model may take."""
    if hasattr(X, "tocsr"):
        return np.asarray(X @ np.random.default_rng(0).normal(size=(X.shape[1], 8)))
    table = np.asarray(X)
    table = table.reshape(len(table), -1)
    if table.dtype.kind in "fiub":
        return table
    return np.column_stack([_column_numbers(column) for column in table.T])


def _column_numbers(column: NDArray[Any]) -> NDArray[Any]:
    try:
        return (column if column.dtype == object else column.astype(str)).astype(float)
    except (TypeError, ValueError):
        return np.unique([repr(cell) for cell in column], return_inverse=True)[1]
