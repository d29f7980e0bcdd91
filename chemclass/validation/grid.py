"""The candidates of a search: combinations of settings, each with a parameter varied innermost."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Self

from chemclass.errors import Argument, InputError
from chemclass.inputs import whole_number
from chemclass.models.protocol import Adapted, adapt
from chemclass.steps.base import Step
from chemclass.steps.chain import spelt
from chemclass.validation.preference import Prefer

MOST_COMPONENTS = 1000
MOST_SETTINGS = 10_000
GridLike = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Iterable[Any]]] | None


class Grid(NamedTuple):
    """A name for `set_params`, and values that share their work, the simplest model first."""

    parameter: str
    values: tuple[Any, ...]


def make_grid(model: Any, max_components: int | None = None) -> Grid:
    """Give the default values of a model's tuned parameter."""
    adapted = adapt(model)
    assert adapted.tuned is not None
    if max_components is None:
        return Grid(adapted.tuned, tuple(adapted.final.tuned_values))
    return Grid(adapted.tuned, _counts(max_components))


def _counts(most: int) -> tuple[int, ...]:
    return tuple(range(1, whole_number("max_components", most, most=MOST_COMPONENTS) + 1))


@dataclass(frozen=True, eq=False)
class Line:
    """One combination of `settings`, the model that has them, and its innermost grid."""

    settings: dict[str, Any]
    model: Adapted
    grid: Grid | None
    #: Whether the grid is a default range of counts, beyond which a search may look.
    open_ended: bool = False
    #: The settings that have a preferred value.
    preferences: tuple[tuple[str, Prefer], ...] = ()

    @property
    def challenges(self) -> bool:
        """Whether the line passes over a preferred value, and so must win by a margin."""
        return any(self.settings[name] is not given.value for name, given in self.preferences)

    @property
    def size(self) -> int:
        return 1 if self.grid is None else len(self.grid.values)

    def parameters(self, position: int) -> dict[str, Any]:
        """Give one candidate's settings; an open range goes on counting."""
        if self.grid is None:
            return self.settings
        value = int(position) + 1 if self.open_ended else self.grid.values[position]
        return self.settings | {self.grid.parameter: value}

    def further(self) -> Self:
        assert self.grid is not None
        counts = _counts(min(2 * self.size, MOST_COMPONENTS))
        return replace(self, grid=self.grid._replace(values=counts))


@dataclass(frozen=True, eq=False)
class Space:
    """All candidates. `named` is the one parameter that the results speak of, if there is one."""

    lines: tuple[Line, ...]
    named: str | None
    #: Whether the lines are our own guess at the counts that another library's model allows.
    guessed: bool = False

    @property
    def parameter(self) -> str:
        names = (name for line in self.lines for name in line.parameters(0))
        return self.named or ", ".join(dict.fromkeys(names))

    @classmethod
    def of(
        cls,
        model: Any,
        grid: GridLike = None,
        max_components: int | None = None,
        parameter: str | None = None,
        values: Iterable[Any] | None = None,
    ) -> Self:
        """Fill in what the caller left open: by default, the model's own tuned parameter."""
        adapted, guessed = adapt(model), False
        if grid is not None and (parameter is not None or values is not None):
            raise InputError("Give ", Argument("grid"), " alone, without parameter= or values=.")
        if not grid:
            parameter = parameter or adapted.tuned or _sole_count(adapted)
            grid = {} if values is None else {parameter: values}
            if parameter != adapted.tuned and values is None:
                if not parameter.endswith("n_components"):
                    _check_name(adapted, parameter, "parameter")
                    raise InputError(Argument("values"), f" is missing: list those of {parameter}.")
                grid = {parameter: _counts(20 if max_components is None else max_components)}
                guessed, max_components = True, None
            if parameter != adapted.tuned:
                grid |= _set_by_user(adapted)
        lines = [
            line
            for part in (grid if isinstance(grid, list | tuple) else [grid])
            for line in _lines(adapted, part, max_components, "parameter" if parameter else "grid")
        ]
        if max_components is not None and not any(
            line.grid and line.grid.parameter.endswith("n_components") for line in lines
        ):
            raise InputError(
                Argument("max_components", max_components),
                f" does not apply, as the search varies {cls(tuple(lines), None).parameter}. "
                "Leave it out, and list the values to try.",
            )
        varied = {name for line in lines for name in line.parameters(0)}
        varied = varied - {name for line in lines for name, _ in line.preferences} or varied
        return cls(tuple(lines), parameter or (varied.pop() if len(varied) == 1 else None), guessed)


def _sole_count(model: Adapted) -> str:
    settings = model.estimator.get_params().items()
    counts = [n for n, v in settings if n.rpartition("__")[2] == "n_components" and v is not None]
    if len(counts) != 1:
        raise InputError(
            f"{type(model.estimator).__name__} has no single number of components to choose. "
            "Name what to choose with ",
            Argument("grid"),
            ", or with parameter= and values=, or use cross_validate.",
        )
    return str(counts[0])


def _set_by_user(model: Adapted) -> dict[str, list[Any]]:
    """Hold the tuned parameter, when another is named, if it is no longer at its default."""
    if model.tuned is None or (name := model.final.tuned_parameter) is None:
        return {}
    value = getattr(model.final, name)
    return {} if value == getattr(type(model.final)(), name) else {model.tuned: [value]}


def _check_name(model: Adapted, name: str, argument: str) -> None:
    if name != model.tuned and name not in (known := model.estimator.get_params()):
        raise InputError(Argument(argument, name), f" is unknown: use one of {', '.join(known)}.")


def _lines(model: Adapted, grid: Any, max_components: int | None, argument: str) -> Iterator[Line]:
    if not isinstance(grid, Mapping):
        raise InputError(
            Argument("grid"), " must be a dict, such as {'scaling': ['cent', 'auto']}."
        )
    table = {}
    for name, given in grid.items():
        _check_name(model, name, argument)
        table[name] = (
            [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
        )
        if not table[name]:
            raise InputError(Argument(argument), f" has no values: list those of {name} to try.")
    preferences = tuple((name, given) for name, given in grid.items() if isinstance(given, Prefer))
    shares = _are_numbers(table.get(model.tuned)) and model.tuned not in dict(preferences)
    inner = table.pop(model.tuned) if shares else None
    for number, values in enumerate(product(*table.values())):
        if number == MOST_SETTINGS:
            raise InputError(Argument("grid"), f" has over {number:,} combinations: give fewer.")
        settings = dict(zip(table, values, strict=True))
        own = adapt(model.configured(settings)) if settings else model
        own.final._check_settings()
        if own.tuned is None or own.tuned in settings:
            yield Line(settings, own, None, False, preferences)
        elif inner is not None:
            if own.tuned.endswith("n_components"):
                inner = sorted({whole_number("values", v, most=MOST_COMPONENTS) for v in inner})
            yield Line(settings, own, Grid(own.tuned, tuple(inner)), False, preferences)
        else:
            limit = max_components if own.tuned.endswith("n_components") else None
            counts = limit is None and isinstance(own.final.tuned_values, range)
            yield Line(settings, own, make_grid(own, limit), counts, preferences)


def _are_numbers(values: list[Any] | None) -> bool:
    """Tell whether given values of the tuned parameter can share work, as None or "auto" cannot."""
    return values is not None and not any(v is None or isinstance(v, str) for v in values)


def shown(value: Any) -> str:
    """Give a setting as a printout shows it."""
    steps = value if isinstance(value, list | tuple) else [value]
    return spelt(steps) if any(isinstance(step, Step) for step in steps) else str(value)
