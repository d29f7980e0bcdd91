"""The ways in which a struct could have been computed from what a workspace holds."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from chemclass.parity.methods import METHODS, Guess, Method, Routine, Unchecked, call_with
from chemclass.parity.recount import from_conf_mat, recounted
from chemclass.parity.workspace import Found, Named, Workspace, own_classes
from chemclass.toolbox.chance import Trial, trial
from chemclass.toolbox.stored import model_type, scaled_settings, settings_of
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import RANDOM_TYPES

# What reading a struct raises where a field is missing, or holds another kind of value.
LAYOUT_ERRORS = (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError)
_PROJECTED = ("Tpred", "Thot_pred", "Tcont_pred", "Qres_pred", "Qcont_pred")
Arguments = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Attempt:
    """One way to compute a struct again, and the fields that it leaves untested.

    Among the `arguments`, `X` is the training data and `new` the samples to predict. They are
    `guessed` unless the struct holds them or the user has named them.
    """

    source: str
    compute: Callable[[Arguments], Struct]
    arguments: Arguments = field(default_factory=dict)
    type: str = ""
    untested: tuple[str, ...] = ()
    guessed: bool = False

    def run(self, rng: np.random.Generator | None = None, **changes: Any) -> tuple[Struct, Trial]:
        with trial(rng) as record, warnings.catch_warnings(action="ignore"):
            return self.compute({**self.arguments, **changes}), record


def attempts(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the attempts at a struct, likeliest first."""
    return {"pred": _predictions, "class_param": _measures}.get(found.kind, _fits)(found, space)


def _methods_for(found: Found, space: Workspace) -> list[Method]:
    """Give the methods that could have made a struct; first those with a model in the file."""
    source = found.owner or found
    if source.kind == "model":
        chosen = [method for method in METHODS if method.type == model_type(source.struct)]
    elif found.kind == "selection" and not settings_of(found.struct):
        raise Unchecked("it records no settings, as in version 3.1")
    else:
        fields = {*found.struct, *settings_of(found.struct)}
        chosen = [method for method in METHODS if method.claims(fields)]
    if not chosen:
        kind = model_type(source.struct)
        raise Unchecked(
            f"chemclass has no method {'with such a struct' if kind is None else repr(kind)}"
        )
    return sorted(chosen, key=lambda method: not space.models(method.type))


def _fitted(routine: Routine, guess: Guess, arguments: Arguments) -> Struct:
    return guess.as_then(call_with(routine, arguments))


def _fits(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the attempts at a model, a cross-validation or a selection."""
    settings = scaled_settings(found.struct)
    guessed = space.x is None and "raw_data" not in settings_of((found.owner or found).struct)
    for method in _methods_for(found, space):
        routines = {"cv": method.validate, "selection": method.select}
        guesses = list(method.guesses(found, space))
        if (routine := routines.get(found.kind, method.fit)) is None:
            raise Unchecked(f"chemclass has no {found.kind} for {method.type}")
        for data in _data(found, space):
            for guess in guesses:
                attempt = Attempt(
                    f"{routine.__name__} on {data.note}" + f", {guess.note}" * bool(guess.note),
                    partial(_fitted, routine, guess),
                    {**settings, **data.arguments, **guess.arguments},
                    method.type,
                    guess.untested,
                    guessed,
                )
                yield from _projected(attempt, found, space, method)


def _data(found: Found, space: Workspace) -> Iterator[Guess]:
    """Give the training sets that fit a struct, with the draws if its folds are random."""
    struct = found.struct
    is_random = settings_of(struct).get("cv_type") in RANDOM_TYPES
    by_sample = ("class_calc", "class_pred", "Thot", "quantile")
    sizes = (np.size(struct[name]) for name in by_sample if name in struct)
    n_rows = None if is_random or found.kind == "selection" else next(sizes, None)
    lacks_draws = is_random
    for X, y in space.training_sets(found, n_rows):
        arguments, note = {"X": X.value, "class_": y.value}, X.path
        note += f" and {y.path}" * (y.value is not None)
        if not is_random:
            yield Guess(arguments, note)
            continue
        for path, rows in _draws(found, space, len(X.value)):
            lacks_draws = False
            yield Guess(arguments | {"draws": {"train_rows": rows}}, f"{note}, drawn as in {path}")
    if lacks_draws:
        raise Unchecked("its folds are random, and the file lacks its data or the rows drawn")


def _draws(found: Found, space: Workspace, n: int) -> Iterator[Named]:
    """Give the matrices that could hold the training rows of a struct's random draws."""
    width = n if found.struct.settings.cv_type == "boot" else int(0.8 * n + 0.5)
    for path, value in space.numeric():
        rows = np.atleast_2d(value)
        if rows.shape[1:] != (width,) or not np.isin(rows, np.arange(1, n + 1)).all():
            continue
        held_out = [n - len(np.unique(draw)) for draw in rows]
        # A bootstrap leaves out about 37% of the rows; a class vector would leave out nearly all.
        is_like = found.kind == "selection" and max(held_out) < 0.7 * n
        if is_like or sum(held_out) == np.size(found.struct.get("class_pred", ())):
            yield Named(path, rows)


def _projected(fit: Attempt, found: Found, space: Workspace, method: Method) -> list[Attempt]:
    """Follow a PCA with the projection of new samples that its struct holds, if any."""
    if "Tpred" not in found.struct:
        return [fit]
    n_variables = np.size(settings_of(found.struct).param.a)
    n_rows = np.size(found.struct.Thot_pred)
    source = f"{fit.source}; the projected samples are missing"
    unprojected = replace(fit, source=source, untested=_PROJECTED)

    def project(arguments: Arguments) -> Struct:
        return method.predict(arguments["new"], fit.compute(arguments))

    def is_source(X: Any) -> bool:
        """Tell whether most of the struct's projections are those of these samples."""
        try:
            ours = method.predict(X, found.struct)
            pairs = [(np.ravel(ours[name]), np.ravel(found.struct[name])) for name in _PROJECTED]
            return bool(np.concatenate([np.isclose(*pair) for pair in pairs]).mean() > 0.5)
        except LAYOUT_ERRORS:
            return True

    return [
        replace(
            fit,
            source=f"{fit.source}, {method.predict.__name__} on {path}",
            compute=project,
            arguments={**fit.arguments, "new": X},
        )
        for path, X in space.new_samples(n_rows, found.path)
        if np.size(X) == n_rows * n_variables and is_source(X)
    ] or [unprojected]


def _predicted(routine: Routine, arguments: Arguments) -> Struct:
    # A routine without a model takes the training set again, after the new samples.
    samples = next(iter(signature(routine).parameters))
    return call_with(routine, {**arguments, samples: arguments["new"]})


def _predictions(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the predictions of the file's models that have the right size."""
    theirs = found.struct
    for method in _methods_for(found, space):
        for model in [found.owner] if found.owner else space.models(method.type, found.path):
            arguments = settings_of(model.struct) | {"model": model.struct}
            if method.type == "knn":
                arguments |= {"X": arguments.get("raw_data"), "class_": own_classes(model.struct)}
            for path, X in space.new_samples(np.size(theirs.class_pred), found.path):
                attempt = Attempt(
                    f"{method.predict.__name__} on {path}, with {model.path}",
                    partial(_predicted, method.predict),
                    arguments | {"new": X},
                    method.type,
                    guessed=True,
                )
                try:
                    ours = attempt.run()[0]
                except (*LAYOUT_ERRORS, Unchecked):
                    continue
                shared = ours.keys() & theirs.keys() - {"Tcont", "Qcont"}
                if all(np.size(ours[name]) == np.size(theirs[name]) for name in shared):
                    yield attempt


def _measures(found: Found, space: Workspace) -> Iterator[Attempt]:
    counted = [Attempt(source, Struct, ours) for source, ours in recounted(found.struct, space)]
    yield from counted or [
        Attempt(
            "from its own conf_mat only, as the assignments and true classes were not found",
            lambda _: from_conf_mat(found.struct),
            untested=("conf_mat",),
        )
    ]
