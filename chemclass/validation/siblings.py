"""Lines of a search that differ only in PLS-DA's rule, and so can share one run of the engine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chemclass.models.plsda import PLSDA
from chemclass.validation.grid import Line
from chemclass.validation.statistics import Tally


def merged(lines: Sequence[Line]) -> dict[Line, list[Line]]:
    """Give lines to run, each with those that it stands for.

    A merged line's candidates take turns, rule after rule. It serves only to count assignments.
    """
    families: dict[Any, list[Line]] = {}
    for line in lines:
        # A subclass may validate in a way of its own.
        shares = line.model.batches and type(line.model.final) is PLSDA
        others = tuple((name, id(value)) for name, value in _but_rule(line).items())
        families.setdefault((others, line.grid, line.open_ended) if shares else line, []).append(
            line
        )
    return {_standing_for(family): family for family in families.values()}


def by_rule(line: Line, tallies: list[Tally]) -> list[Tally]:
    """Split each tally of a merged line into those of its rules."""
    final = line.model.final
    if not (count := len(final._rule_names) if isinstance(final, PLSDA) else 0):
        return tallies
    return [
        replace(tally, sums={name: part[:, rule::count] for name, part in tally.sums.items()})
        for tally in tallies
        for rule in range(count)
    ]


def _but_rule(line: Line) -> dict[str, Any]:
    return {name: v for name, v in line.settings.items() if not name.endswith("assignment")}


def _standing_for(family: list[Line]) -> Line:
    first, rules = family[0], tuple(vars(line.model.final).get("assignment") for line in family)
    if len(family) == 1:
        return first
    model = replace(first.model, final=first.model.final._unfitted_copy(_rule_names=rules))
    return replace(first, settings=_but_rule(first), model=model, preferences=())
