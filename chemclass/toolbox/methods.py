"""The table of methods, by which a struct is converted or computed again.

A method joins it by holding a `Method` in its own file.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from chemclass import toolbox
from chemclass.inputs import fingerprint
from chemclass.models.base import Classifier
from chemclass.storage import package_items
from chemclass.toolbox.arguments import Pretreatment, matrix
from chemclass.toolbox.stored import model_type, settings_of
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.workspace import Workspace

Routine = Callable[..., Struct]


class Unchecked(Exception):
    """Says why a struct cannot be computed again."""


class Guess(NamedTuple):
    """Arguments that a struct does not record, and the fields which they leave untested."""

    arguments: Mapping[str, Any] = {}
    note: str = ""
    untested: tuple[str, ...] = ()


@dataclass(frozen=True)
class Method:
    """A method's routines, which are called with the settings that their parameters name.

    Only a model has a `type`, so `claims` tells the method's other structs by their fields and
    settings. `guesses` gives any further arguments, likeliest first, or raises `Unchecked`.
    """

    type: str
    claims: Callable[[set[str]], bool]
    native: Callable[[Struct], Classifier] | None
    fit: Routine
    predict: Routine
    validate: Routine | None = None
    select: Routine | None = None
    guesses: Callable[[Struct, Workspace], Iterable[Guess]] = lambda struct, workspace: [Guess()]


@cache
def methods() -> dict[str, Method]:
    return {item.type: item for _, item in package_items(toolbox) if isinstance(item, Method)}


def never(reason: str) -> Callable[[Struct, Workspace], Iterable[Guess]]:
    """Give the `guesses` of a method whose results cannot be reproduced."""

    def refuse(struct: Struct, workspace: Workspace) -> Iterable[Guess]:
        raise Unchecked(reason)

    return refuse


def call_with_settings(routine: Routine, struct: Struct, arguments: Mapping[str, Any]) -> Struct:
    """Call a routine with those of a struct's settings, and of `arguments`, that it takes."""
    settings = settings_of(struct)
    known = settings | dict(arguments)
    if settings.keys() & {"pret_type", "preprocess_columns", "scal"}:
        known["pret_type"] = Pretreatment.of_settings(settings)
    parameters = inspect.signature(routine).parameters.values()
    keywords: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords |= arguments.get("draws", {})
        elif parameter.name in known:
            keywords[parameter.name] = known[parameter.name]
        elif parameter.default is parameter.empty:
            raise Unchecked(f"the file does not say what {parameter.name.rstrip('_')} was")
    return routine(**keywords)


def to_native(model: Struct) -> Classifier:
    """Give the native estimator with the numbers of a model struct, made here or in MATLAB.

    >>> from chemclass.toolbox import knnfit
    >>> to_native(knnfit([0, 1, 7, 8], list("aabb"), 1, "euclidean", "none")).predict([[6]])
    array(['b'], dtype=object)
    """
    converters = {kind: method.native for kind, method in methods().items() if method.native}
    kind = model_type(model)
    if kind not in converters:
        what = f"of type {kind!r}" if kind else f"a {type(model).__name__} without a type"
        raise TypeError(f"model must be a struct of type {', '.join(converters)}, but is {what}.")
    native = converters[kind](model)
    # Only evaluations need to recognise the training rows, so predictions are spared this pass.
    if (training := settings_of(model).get("raw_data")) is not None:
        native.fingerprint_ = fingerprint(matrix(training, native.n_features_in_))
    return native
