"""Steps one after another: read from their short names, checked and learnt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile

import numpy as np

from chemclass import steps as package
from chemclass.algebra.arrays import Floats, Ints
from chemclass.errors import Argument, InputError
from chemclass.steps.base import Context, Step, kept_names, takes_gaps
from chemclass.steps.present import Present
from chemclass.storage import stored, tagged

RowTreatment = str | Step | Sequence[str | Step] | None


@cache
def short_names() -> dict[str, type[Step]]:
    """Give each step under its short name, which begins its usage."""
    return {re.split(r"[:\[]", kind.usage)[0]: kind for kind in tagged(package, Step).values()}


def parse_steps(treatment: RowTreatment) -> tuple[Step, ...]:
    """Give the steps of a row treatment, such as "snv+der1" or ["snv", FirstDerivative()]."""
    parts = treatment if isinstance(treatment, list | tuple) else [treatment]
    return tuple(
        step for part in parts for step in ([part] if isinstance(part, Step) else _named(str(part)))
    )


def check_steps(treatment: RowTreatment) -> None:
    steps = parse_steps(treatment)
    for step in steps:
        step._check_settings()
    if (fillers := [step for step in steps if step.gaps == "fills"]) and not takes_gaps(steps):
        raise InputError(
            Argument("row_treatment", spelt(steps)),
            f": {fillers[0]._short_name!r} must be the first step.",
        )


def filling_place(steps: Sequence[Step]) -> int:
    """Give where a step that fills gaps belongs: first, unless a step must count them before."""
    passing = takewhile(lambda step: step.gaps == "passes", steps)
    return max((i for i, step in enumerate(passing, 1) if isinstance(step, Present)), default=0)


def with_gaps_filled(treatment: RowTreatment) -> tuple[Step, ...]:
    """Add "impute" unless a step fills gaps."""
    steps = parse_steps(treatment)
    if any(step.gaps == "fills" for step in steps):
        return steps
    before = filling_place(steps)
    return (*steps[:before], *parse_steps("impute"), *steps[before:])


def spelt(treatment: RowTreatment) -> str:
    """Give a row treatment by its short names."""
    return "+".join(step._short_name for step in parse_steps(treatment)) or "none"


@lru_cache(maxsize=256)
def _named(text: str) -> tuple[Step, ...]:
    names = (name.strip() for name in re.split(r",|(?<!\de)\+", text.lower()))
    return tuple(_step(name) for name in names if name != "none")


def _step(text: str) -> Step:
    name, *settings = text.split(":")
    kinds = short_names()
    given = Argument("row_treatment", text)
    if name not in kinds:
        usages = ", ".join(kind.usage for kind in kinds.values())
        raise InputError(given, f" is unknown. Choose from none, {usages}, joined by '+'.")
    try:
        numbers = [float(setting) for setting in settings]
        return kinds[name]._from_numbers([int(n) if n.is_integer() else n for n in numbers])
    except (TypeError, ValueError):
        raise InputError(given, f" is not understood. Write it as {kinds[name].usage}.") from None


@stored("chain", "steps")
@dataclass(frozen=True, eq=False)
class Chain:
    """Fitted steps."""

    steps: tuple[Step, ...] = ()

    @classmethod
    def learn(
        cls, steps: Sequence[Step], X: Floats, context: Context | None = None
    ) -> tuple["Chain", Floats]:
        """Give the fitted steps and the treated rows."""
        fitted, context = [], context or Context()
        for step in steps:
            fitted.append(step._learnt(X, context))
            X = np.ascontiguousarray(fitted[-1]._apply(X))
            context = context._replace(names=kept_names(context.names, fitted[-1].kept_))
        return cls(tuple(fitted)), X

    def apply(self, X: Floats) -> Floats:
        for step in self.steps:
            X = np.ascontiguousarray(step._apply(X))
        return X

    @property
    def kept(self) -> Ints | None:
        """The columns of X that are left at the end, or None for all."""
        kept = None
        for step in self.steps:
            if step.kept_ is not None:
                kept = step.kept_ if kept is None else kept[step.kept_]
        return kept

    def names(self, variables: list[str] | None) -> list[str] | None:
        return kept_names(variables, self.kept)
