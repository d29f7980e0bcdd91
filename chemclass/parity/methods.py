"""The table of methods: which structs each one makes, and what those do not record."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chemclass import toolbox as tb
from chemclass.algebra.limits import residual_q_limit
from chemclass.parity.workspace import Found, Workspace, normality_struct
from chemclass.toolbox.arguments import Pretreatment
from chemclass.toolbox.plsda_model import RULES, stored_components, stored_rule
from chemclass.toolbox.stored import settings_of
from chemclass.toolbox.structs import Struct

Routine = Callable[..., Struct]


class Unchecked(Exception):
    """Says why a struct cannot be computed again."""


class Guess(NamedTuple):
    """Arguments that a struct does not record, and the fields which they leave untested.

    `as_then` turns our result into that of the older toolbox that made the struct.
    """

    arguments: Mapping[str, Any] = {}
    note: str = ""
    untested: tuple[str, ...] = ()
    as_then: Callable[[Struct], Struct] = lambda ours: ours


Guesses = Callable[[Found, Workspace], Iterable[Guess]]


@dataclass(frozen=True)
class Method:
    """A method's routines, which are called with the settings that their parameters name.

    Only a model has a `type`, so `claims` recognises the method's other structs by the names of
    their fields and settings. `guesses` gives any further arguments, likeliest first, or raises
    `Unchecked`.
    """

    type: str
    claims: Callable[[set[str]], bool]
    fit: Routine
    predict: Routine
    validate: Routine | None = None
    select: Routine | None = None
    guesses: Guesses = lambda found, space: [Guess()]


def call_with(routine: Routine, arguments: Mapping[str, Any]) -> Struct:
    """Call a routine with those of a struct's settings, and other arguments, that it takes."""
    known = dict(arguments)
    if known.keys() & {"pret_type", "preprocess_columns"}:
        known["pret_type"] = Pretreatment.of_settings(Struct(known))
    keywords: dict[str, Any] = {}
    for parameter in inspect.signature(routine).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords |= arguments.get("draws", {})
        elif parameter.name in known:
            keywords[parameter.name] = known[parameter.name]
        elif parameter.default is parameter.empty:
            raise Unchecked(f"the file does not say what {parameter.name.rstrip('_')} was")
    return routine(**keywords)


def _never(reason: str) -> Guesses:
    def refuse(found: Found, space: Workspace) -> Iterable[Guess]:
        raise Unchecked(reason)

    return refuse


def _plsda_guesses(found: Found, space: Workspace) -> Iterator[Guess]:
    struct, settings = found.struct, settings_of(found.struct)
    guess = Guess({"comp": settings.get("num_lv", settings.get("num_comp"))})
    if found.kind == "model":
        has_limits = not np.isnan([settings.get(name, np.nan) for name in ("tlim", "qlim")]).all()
        guess = Guess({"comp": stored_components(struct), "doqtlimit": has_limits})
        if has_limits and "set" in struct:
            guess = guess._replace(as_then=_with_residual_q_limit)
        rules = {stored_rule(struct): ""}
    elif "assign_method" in settings:
        rules = dict.fromkeys(
            [settings.assign_method] + ["largest"] * (settings.assign_method == "max"), ""
        )
    elif space.assign:
        rules = {space.assign: "as given"}
    else:
        rules = {}
        for model in space.models("plsda", near=found.path):
            rules.setdefault(stored_rule(model.struct), f"as in {model.path}")
        rules |= {rule: "found by trying each rule" for rule in RULES if rule not in rules}
    for rule, origin in rules.items():
        is_old = rule == "largest" and settings.get("assign_method") != rule
        name = "'max' of version 5.0 and before" if is_old else repr(rule)
        yield guess._replace(
            arguments={**guess.arguments, "assign_method": rule},
            note=f"rule {name} {origin}".strip(),
            untested=("assign_method",) * is_old,
        )


def _with_residual_q_limit(model: Struct) -> Struct:
    """Version 3.1 takes the Q limit from the PLS residuals; later ones take it from a PCA."""
    model.settings.qlim = residual_q_limit(model.Qcont)
    return model


def _da_guesses(found: Found, space: Workspace) -> list[Guess]:
    if found.kind == "selection":
        return [Guess({"max_comp": np.size(found.struct.er)})]
    settings = settings_of(found.struct)
    if "Xtrain" in settings:
        note = "without the canonical variables, which version 3.1 defines otherwise"
        return [Guess(note=note, untested=("L", "Lstd", "S"))]
    if len(used := np.unique(settings.get("class", 1))) < used[-1]:
        note = "without the tables whose layout is not recorded for class numbers with a gap"
        return [Guess(), Guess(note=note, untested=("prob", "L", "Lstd", "S"))]
    return [Guess()]


def _target_guesses(found: Found, space: Workspace) -> list[Guess]:
    if "target_class" not in settings_of(found.struct):
        raise Unchecked("it is from toolbox 5.3 or before, which modelled all classes at once")
    return [Guess()]


def _potential_guesses(found: Found, space: Workspace) -> list[Guess]:
    """A `cv` struct does not record `perc`."""
    settings = settings_of(found.struct)
    if "perc" in settings or "target_class" not in settings:
        return _target_guesses(found, space)
    origins = {settings_of(other.struct).get("perc"): other.path for other in space.structs[::-1]}
    guesses = [
        Guess({"perc": perc}, f"perc as in {path}") for perc, path in origins.items() if perc
    ]
    if not guesses:
        raise Unchecked("it does not record perc: save the model with it")
    return guesses


def _network_guesses(found: Found, space: Workspace) -> list[Guess]:
    struct = found.struct
    if "W" not in struct:
        raise Unchecked("every fold's network starts from random weights")
    settings, sizes = settings_of(struct).network_settings, list(map(np.size, struct.W))
    drawn = [
        Guess({"settings": settings, "initial_W": cell}, f"from the weights in {path}")
        for path, cell in space.arrays
        if cell.dtype == object
        and list(map(np.size, cell.flat)) == sizes
        and not np.array_equal(cell.flat[0], struct.W[0])
    ]
    # A single epoch applies no step, so it gives what follows from the final weights.
    final = {"settings": Struct(settings, iter=1), "initial_W": struct.W}
    note = "from its final weights, as the random starting weights are not in the file"
    return drawn or [Guess(final, note, ("W", "error", "network_settings"))]


def damultinormality(X: Any) -> Struct:
    return normality_struct(tb.damultinormality(X, doplot=0))


def _any_of(*names: str) -> Callable[[set[str]], bool]:
    return lambda fields: not fields.isdisjoint(names)


def _is_subspace_validation(fields: set[str]) -> bool:
    """Nothing in the `cv` and selection structs of SIMCA and UNEQ tells the two apart."""
    return "target_class" in fields and not fields & {"smoot", "smoot_range"}


_TREE_FIELDS = {
    *("class_pred", "class_pred_string", "class_param", "settings", "cv_type", "cv_groups")
}
METHODS = (
    Method(
        "plsda",
        _any_of("yc", "assign_method"),
        *(tb.plsdafit, tb.plsdapred, tb.plsdacv, tb.plsdacompsel),
        _plsda_guesses,
    ),
    Method("pca", _any_of(), tb.pca_model, tb.pca_project),
    Method("normality", _any_of("quantile"), damultinormality, damultinormality),
    Method(
        "simca",
        lambda fields: _is_subspace_validation(fields) or "distance" in fields,
        *(tb.simcafit, tb.simcapred, tb.simcacv, tb.simcacompsel),
        _target_guesses,
    ),
    Method(
        "uneq",
        lambda fields: (
            _is_subspace_validation(fields)
            or fields & {"Thot_reduced", "distance"} == {"Thot_reduced"}
        ),
        *(tb.uneqfit, tb.uneqpred, tb.uneqcv, tb.uneqcompsel),
        _target_guesses,
    ),
    Method(
        "pf",
        _any_of("P", "smoot", "smoot_range"),
        *(tb.potfit, tb.potpred, tb.potcv, tb.potsmootsel),
        _potential_guesses,
    ),
    Method("knn", _any_of("neighbors", "dist_type"), tb.knnfit, tb.knnpred, tb.knncv, tb.knnksel),
    Method(
        "da",
        # Up to version 5.0 a prediction has no `prob`, so a quadratic one has only its classes.
        lambda fields: (
            "class_prob" in fields
            or fields <= {"class_pred", "class_pred_string", "prob", "S", "T", "modelpca"}
        ),
        *(tb.dafit, tb.dapred, tb.dacv, tb.dacompsel),
        _da_guesses,
    ),
    Method(
        "backprop",
        _any_of("output_pred", "network_settings"),
        *(tb.backpropagationfit, tb.backpropagationpred, tb.backpropagationcv),
        guesses=_network_guesses,
    ),
    Method(
        "svm",
        _any_of("kernel", "dist"),
        *(tb.svmfit, tb.svmpred, tb.svmcv, tb.svmcostsel),
        _never("an SVM comes from MATLAB's own solver, which stops elsewhere than ours"),
    ),
    Method(
        "cart",
        _TREE_FIELDS.issuperset,
        *(tb.cartfit, tb.cartpred, tb.cartcv),
        guesses=_never("MATLAB prunes a tree on random folds, and keeps it in an object"),
    ),
)
