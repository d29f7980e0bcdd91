"""Finding the training variables in a test file or a file of new samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from chemclass.errors import Argument, InputError
from chemclass.io.regrid import Regridding, regridding
from chemclass.io.table import Table, distinct_names
from chemclass.io.wording import counted, listed


def default_names(count: int) -> list[str]:
    """Name the variables of a file that does not."""
    return [f"variable {number}" for number in range(1, count + 1)]


class Match(NamedTuple):
    """The columns to read, what turns them into the training variables, and what to say of it."""

    columns: list[int]
    regridding: Regridding | None = None
    note: str = ""

    @classmethod
    def by_position(cls, columns: list[int]) -> Match:
        note = "variables were matched to the training variables by position, for want of names."
        return cls(columns, note=note)


def match_variables(
    table: Table, variables: Sequence[str], free: list[int], *, listed_by_user: bool
) -> Match:
    """Find the training variables among the columns `free`."""
    if table.named:
        titles = distinct_names(map(table.title, free))
        lookup, spelt = replace(table, names=titles), set(variables)
        found = [lookup.called(name) for name in variables]
        # A column belongs to the variable with its exact spelling before any other.
        owner = {hits[0]: name for name, hits in zip(variables, found, strict=True) if hits}
        owner |= {j: titles[j] for j in owner if titles[j] in spelt}
        missing = [
            name
            for name, hits in zip(variables, found, strict=True)
            if len(hits) != 1 or owner[hits[0]] != name
        ]
        if not missing:
            return Match([free[hits[0]] for hits in found])
        lacking = set(missing)
        exact = {k: hits[0] for k, hits in enumerate(found) if variables[k] not in lacking}
        if moved := regridding(table.source, titles, variables, exact):
            used, plan = moved.compact()
            return Match([free[j] for j in used], plan, moved.note)
        if list(variables) != default_names(len(variables)):
            spare = listed(title for j, title in enumerate(titles) if j not in owner)
            raise InputError(
                f"{table.source} lacks {len(missing)} of the {len(variables)} training "
                f"variables: {listed(missing)}. Add them, or give them these names.",
                f" Unmatched here: {spare}." if spare else "",
            )
    columns = free if listed_by_user else _measurements(table, free)
    if len(columns) != len(variables):
        raise InputError(
            f"{table.source} has {counted(len(columns), f'numeric {table.noun}')} and no names to "
            f"match them by, but training had {counted(len(variables), 'variable')}. Give their "
            f"positions with ",
            Argument("x"),
            " as FIRST:LAST, or the others with ",
            Argument("ignore"),
            ".",
        )
    return Match.by_position(columns)


def _measurements(table: Table, free: list[int]) -> list[int]:
    """Return the block of numeric columns, leaving out codes that text sets apart from it."""
    numeric = np.asarray(
        np.isfinite(table.numbers).any(axis=0) | ~np.isinf(table.numbers).any(axis=0)
    )
    blocks = [list(run) for is_numeric, run in groupby(free, lambda j: numeric[j]) if is_numeric]
    widest = max(blocks, key=len, default=[])
    apart = [j for block in blocks if block is not widest for j in block]
    values = table.numbers[:, apart]
    return widest if (values == np.rint(values)).all() else sorted(widest + apart)
