"""The parameter that a selection varies, and its candidate values."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from chemclass.inputs import whole_number
from chemclass.validation.estimators import final_step

DEFAULT_COMPONENTS = 20
MOST_COMPONENTS = 1000


class Grid(NamedTuple):
    """A name for `set_params`, and its values from the simplest model to the most complex."""

    parameter: str
    values: tuple[Any, ...]


def make_grid(
    model: Any,
    max_components: int | None = None,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
) -> Grid:
    """Fill in what the caller left open: by default the model's components."""
    final = final_step(model)
    tuned = tuned_name(model)
    parameter = parameter or tuned
    if parameter is None:
        counts = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "n_components" and value is not None
        ]
        if len(counts) != 1:
            raise ValueError(
                f"{type(final).__name__} has no single number of components to choose. "
                "Name what to choose with parameter= and values=, or use cross_validate."
            )
        parameter = counts[0]
    elif parameter != tuned and parameter not in model.get_params():
        raise ValueError(
            f"parameter={parameter!r} is unknown: use one of {', '.join(model.get_params())}."
        )

    if values is None:
        if parameter.endswith("n_components"):
            most = DEFAULT_COMPONENTS if max_components is None else max_components
            values = range(1, whole_number("max_components", most, most=MOST_COMPONENTS) + 1)
        elif parameter == tuned:
            values = final.tuned_values
    grid = Grid(parameter, tuple(() if values is None else values))
    if not grid.values:
        raise ValueError(f"values= is missing or empty: list the values of {parameter} to try.")
    if parameter.endswith("n_components"):
        counts = sorted({whole_number("values", v, most=MOST_COMPONENTS) for v in grid.values})
        return Grid(parameter, tuple(counts))
    return grid


def tuned_name(model: Any) -> str | None:
    """Give the full name of the parameter whose values the final step can try at once."""
    if hasattr(model, "steps"):
        inner = tuned_name(model[-1])
        return inner and f"{model.steps[-1][0]}__{inner}"
    return getattr(model, "tuned_parameter", None)
