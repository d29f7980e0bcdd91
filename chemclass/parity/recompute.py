"""The parity check: computing a workspace's structs again, from its own data and settings."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import signature
from itertools import islice
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from chemclass.io.matfile import Undecoded
from chemclass.io.wording import listed
from chemclass.measures.checks import check_option
from chemclass.parity.allowances import Context
from chemclass.parity.comparison import DIFFERS, UNCHECKED, Comparison, Field, struct_fields
from chemclass.parity.recount import from_conf_mat, recounted
from chemclass.toolbox.files import as_structs, load
from chemclass.toolbox.methods import Guess, Method, Unchecked, call_with_settings, methods
from chemclass.toolbox.stored import model_type, settings_of
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import RANDOM_TYPES
from chemclass.toolbox.workspace import Found, Named, Workspace, own_classes

MOST_ATTEMPTS = 200
# What reading a struct raises where a field is missing, or holds another kind of value.
_LAYOUT_ERRORS = (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError)
_PROJECTED = ("Tpred", "Thot_pred", "Tcont_pred", "Qres_pred", "Qcont_pred")


class Attempt(NamedTuple):
    """One way to compute a struct again, and the fields that it leaves untested."""

    source: str
    compute: Callable[[], Struct]
    untested: tuple[str, ...] = ()


def parity(
    workspace: str | PathLike[str] | Mapping[str, Any],
    *,
    x: Any = None,
    y: Any = None,
    assign: str | None = None,
) -> Comparison:
    """Compute every toolbox struct in a .mat file or a loaded workspace again, and compare.

    `x` and `y` (variable names or arrays) and PLS-DA's rule `assign` serve the structs that do
    not hold their own. By default the workspace is searched for them. No text in it is ever run.

    >>> from chemclass.toolbox import knnfit
    >>> model = knnfit([0, 1, 7, 8], [1, 1, 2, 2], 1, "euclidean", "none")
    >>> parity({"model": model}).passed
    True
    >>> model.class_param.ner = 0.9
    >>> [field.field for field in parity({"model": model}).differences]
    ['model.class_param.ner']
    """
    if assign is not None:
        check_option("assign", assign, ("bayes", "max", "largest"))
    variables = as_structs(workspace) if isinstance(workspace, Mapping) else load(workspace)
    name = "the workspace" if isinstance(workspace, Mapping) else str(workspace)
    space = Workspace(assign)
    for path, value in variables.items():
        space.gather(path, value)
    space.x, space.y = _named("x", x, space), _named("y", y, space)
    fields = [
        Field(path, UNCHECKED, note="it cannot be decoded")
        for path, value in variables.items()
        if isinstance(value, Undecoded) and value.kind in ("struct", "cell")
    ]
    sources = [] if space.structs else ["It holds no variable that is a struct of the toolbox."]
    for found in space.structs:
        try:
            judged, source = _closest(found, space)
            sources.append(f"{found.path}: {source}.")
        except Unchecked as reason:
            judged = [Field(found.path, UNCHECKED, note=str(reason)), *_contradictions(found)]
        fields += judged
    return Comparison(tuple(fields), f"Parity of {name}", tuple(sources))


def _named(option: str, given: Any, space: Workspace) -> Named | None:
    if given is None:
        return None
    if not isinstance(given, str):
        return Named(option, np.atleast_1d(as_structs(np.asarray(given))))
    arrays = {array.path: array for array in space.arrays}
    if given not in arrays:
        raise ValueError(
            f"{option}={given!r} is not in the workspace. Its arrays: {listed(list(arrays))}."
        )
    return arrays[given]


def _closest(found: Found, space: Workspace) -> tuple[list[Field], str]:
    """Give the first attempt that agrees, or else the one with the fewest differences."""
    # A prediction is made from the file's own model, so no sign is left to rounding.
    context = Context(np.ones(1) if found.kind == "pred" else None)
    inner = {item.path for item in space.structs if item.owner is found}
    outcomes: list[tuple[float, list[Field], str]] = []
    try:
        for attempt in islice(_ATTEMPTS[found.kind](found, space), MOST_ATTEMPTS):
            try:
                with warnings.catch_warnings(action="ignore"):
                    ours = attempt.compute()
            except (ValueError, TypeError, IndexError) as error:
                note = f"chemclass refuses what it holds: {str(error).rstrip('.')}"
                outcomes.append((np.inf, [Field(found.path, DIFFERS, note=note)], attempt.source))
                continue
            judged = struct_fields(ours, found.struct, f"{found.path}.", context)
            fields = [_marked(f, found.path, attempt) for f in judged if f.field not in inner]
            n_wrong = sum(field.verdict == DIFFERS for field in fields)
            if not n_wrong:
                return fields, attempt.source
            outcomes.append((n_wrong, fields, attempt.source))
    except _LAYOUT_ERRORS as error:
        raise Unchecked(f"its layout is unknown ({str(error).rstrip('.')})") from error
    if not outcomes:
        raise Unchecked(
            "the file holds no model and samples that give a prediction of its size"
            if found.kind == "pred"
            else "no data of its size were found: save X and class with it, or name them as x and y"
        )
    _, fields, source = min(outcomes, key=lambda outcome: outcome[0])
    return fields, source + f" (the closest of {len(outcomes)} tries)" * (len(outcomes) > 1)


def _marked(field: Field, path: str, attempt: Attempt) -> Field:
    names = field.field[len(path) :].replace("{", ".").split(".")
    if set(names) & set(attempt.untested):
        return Field(field.field, UNCHECKED, note="it could not be computed again")
    return field


def _contradictions(found: Found) -> list[Field]:
    """Check an unchecked struct's measures against its own counts, which can fail but not pass."""
    theirs = found.struct.get("class_param")
    if isinstance(theirs, Struct):
        with suppress(*_LAYOUT_ERRORS):
            fields = struct_fields(
                from_conf_mat(theirs), theirs, f"{found.path}.class_param.", Context()
            )
            note = "it does not follow from conf_mat"
            return [field._replace(note=note) for field in fields if field.verdict == DIFFERS]
    return []


def _methods_for(found: Found, space: Workspace) -> list[Method]:
    """Give the methods that could have made a struct; first those with a model in the file."""
    source = found.owner or found
    if source.kind == "model":
        chosen = [m for m in methods().values() if m.type == model_type(source.struct)]
    else:
        fields = {*found.struct, *settings_of(found.struct)}
        chosen = [method for method in methods().values() if method.claims(fields)]
    if not chosen:
        kind = model_type(source.struct)
        raise Unchecked(
            f"chemclass has no method {'with such a struct' if kind is None else repr(kind)}"
        )
    return sorted(chosen, key=lambda method: not space.models(method.type))


def _fits(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the attempts at a model, a cross-validation or a selection."""
    for method in _methods_for(found, space):
        routines = {"model": method.fit, "cv": method.validate, "selection": method.select}
        guesses = list(method.guesses(found.struct, space))
        if (routine := routines[found.kind]) is None:
            raise Unchecked(f"chemclass has no {found.kind} for {method.type}")
        for data in _data(found, space):
            for guess in guesses:
                source = f"{routine.__name__} on {data.note}" + f", {guess.note}" * bool(guess.note)
                arguments = {**data.arguments, **guess.arguments}
                compute = partial(call_with_settings, routine, found.struct, arguments)
                yield from _projected(
                    Attempt(source, compute, guess.untested), found, space, method
                )


def _data(found: Found, space: Workspace) -> Iterator[Guess]:
    """Give the training sets that fit a struct, with the draws if its folds are random."""
    struct = found.struct
    is_random = settings_of(struct).get("cv_type") in RANDOM_TYPES
    sizes = (
        np.size(struct[name]) for name in ("class_calc", "class_pred", "Thot") if name in struct
    )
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

    def project(X: Any) -> Struct:
        return method.predict(X, fit.compute())

    return [
        Attempt(f"{fit.source}, {method.predict.__name__} on {path}", partial(project, X))
        for path, X in space.new_samples(n_rows, found.path)
        if np.size(X) == n_rows * n_variables
    ] or [
        fit._replace(source=f"{fit.source}; the projected samples are missing", untested=_PROJECTED)
    ]


def _predictions(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the predictions of the file's models that have the right size."""
    theirs = found.struct
    for method in _methods_for(found, space):
        # A routine without a model takes the training set again, after the new samples.
        samples = next(iter(signature(method.predict).parameters))
        for model in [found.owner] if found.owner else space.models(method.type, found.path):
            training = {
                "X": settings_of(model.struct).get("raw_data"),
                "class_": own_classes(model.struct),
            }
            for path, X in space.new_samples(np.size(theirs.class_pred), found.path):
                given = training | {"model": model.struct, samples: X}
                try:
                    with warnings.catch_warnings(action="ignore"):
                        ours = call_with_settings(method.predict, model.struct, given)
                except (*_LAYOUT_ERRORS, Unchecked):
                    continue
                shared = ours.keys() & theirs.keys() - {"Tcont", "Qcont"}
                if all(np.size(ours[name]) == np.size(theirs[name]) for name in shared):
                    source = f"{method.predict.__name__} on {path}, with {model.path}"
                    yield Attempt(source, partial(Struct, ours))


def _measures(found: Found, space: Workspace) -> Iterator[Attempt]:
    counted = [
        Attempt(source, partial(Struct, ours)) for source, ours in recounted(found.struct, space)
    ]
    source = "from its own conf_mat only, as the assignments and true classes were not found"
    yield from counted or [Attempt(source, partial(from_conf_mat, found.struct), ("conf_mat",))]


_ATTEMPTS = {
    "model": _fits,
    "cv": _fits,
    "selection": _fits,
    "pred": _predictions,
    "class_param": _measures,
}
