"""The parity check: computing a workspace's structs again, from its own data and settings."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import signature
from itertools import islice, product
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from chemclass.io.wording import listed
from chemclass.measures.checks import check_option
from chemclass.toolbox.allowances import Context
from chemclass.toolbox.comparison import DIFFERS, UNCHECKED, Comparison, Field, struct_fields
from chemclass.toolbox.files import as_structs, load
from chemclass.toolbox.methods import Guess, Method, Unchecked, call_with_settings, methods
from chemclass.toolbox.recount import from_conf_mat, recounted
from chemclass.toolbox.stored import settings_of
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import RANDOM_TYPES
from chemclass.toolbox.workspace import Found, Named, Workspace, own_classes

MOST_ATTEMPTS = 200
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
    fields: list[Field] = []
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
    except AttributeError as error:
        raise Unchecked(f"its layout is unknown. {str(error).rstrip('.')}") from error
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
        with suppress(ValueError, AttributeError):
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
        chosen = [m for m in methods().values() if m.type == source.struct.get("type")]
    else:
        fields = {*found.struct, *settings_of(found.struct)}
        chosen = [method for method in methods().values() if method.claims(fields)]
    if not chosen:
        kind = source.struct.get("type")
        raise Unchecked(
            f"chemclass has no method {'with such a struct' if kind is None else repr(kind)}"
        )
    return sorted(chosen, key=lambda method: not space.models(method.type))


def _fits(found: Found, space: Workspace) -> Iterator[Attempt]:
    """Give the attempts at a model, a cross-validation or a selection."""
    struct = found.struct
    is_random = settings_of(struct).get("cv_type") in RANDOM_TYPES
    per_sample = {
        "model": struct.get("class_calc", struct.get("Thot")),
        "cv": struct.get("class_pred"),
    }
    vector = None if is_random else per_sample.get(found.kind)
    for method in _methods_for(found, space):
        routine = {"model": method.fit, "cv": method.validate, "selection": method.select}[
            found.kind
        ]
        guesses = list(method.guesses(struct, space))
        if routine is None:
            raise Unchecked(f"chemclass has no {found.kind} for {method.type}")
        has_draws = not is_random
        for X, y in space.training_sets(found, None if vector is None else np.size(vector)):
            draws = list(_draws(found, space, len(X.value))) if is_random else [Guess()]
            has_draws |= bool(draws)
            for guess, drawn in product(guesses, draws):
                arguments = {"X": X.value, "class_": y.value, **guess.arguments, **drawn.arguments}
                data = X.path + f" and {y.path}" * (y.value is not None)
                source = ", ".join(
                    filter(None, [f"{routine.__name__} on {data}", guess.note, drawn.note])
                )
                attempt = Attempt(
                    source, partial(call_with_settings, routine, struct, arguments), guess.untested
                )
                yield from (
                    _projections(attempt, found, space, method) if "Tpred" in struct else [attempt]
                )
        if not has_draws:
            raise Unchecked("its folds are random, and the file lacks its data or the rows drawn")


def _draws(found: Found, space: Workspace, n: int) -> Iterator[Guess]:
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
            yield Guess({"draws": {"train_rows": rows}}, f"with the draws in {path}")


def _projections(fit: Attempt, found: Found, space: Workspace, method: Method) -> list[Attempt]:
    """Follow a PCA with the projection of new samples that its struct holds."""
    n_variables = np.size(settings_of(found.struct).param.a)
    n_rows = np.size(found.struct.Thot_pred)

    def project(X: Any) -> Struct:
        return method.predict(X, fit.compute())

    return [
        Attempt(f"{fit.source}, {method.predict.__name__} on {path}", partial(project, X))
        for path, X in space.new_samples(n_rows)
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
        for model in [found.owner] if found.owner else space.models(method.type):
            training = {
                "X": settings_of(model.struct).get("raw_data"),
                "class_": own_classes(model.struct),
            }
            for path, X in space.new_samples(np.size(theirs.class_pred)):
                given = training | {"model": model.struct, samples: X}
                try:
                    with warnings.catch_warnings(action="ignore"):
                        ours = call_with_settings(method.predict, model.struct, given)
                except (ValueError, TypeError, IndexError, AttributeError, Unchecked):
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
