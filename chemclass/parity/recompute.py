"""The parity check: computing a workspace's structs again, from its own data and settings."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from chemclass.algebra.arrays import RankError
from chemclass.errors import Argument, InputError, Message
from chemclass.io.matfile import Undecoded
from chemclass.io.wording import listed
from chemclass.measures.checks import check_option
from chemclass.parity import past_rank
from chemclass.parity.allowances import Context
from chemclass.parity.attempts import LAYOUT_ERRORS, Attempt, attempts
from chemclass.parity.comparison import (
    DIFFERS,
    ROUNDING,
    UNCHECKED,
    Comparison,
    Field,
    Judged,
    differing,
    judge_structs,
)
from chemclass.parity.constant import divides_by_constant
from chemclass.parity.guessed import is_source
from chemclass.parity.methods import Unchecked
from chemclass.parity.recount import self_check, with_their_assignments
from chemclass.parity.rounding import INPUTS, excused, excused_but
from chemclass.parity.workspace import Found, Named, Workspace
from chemclass.toolbox.arguments import Pretreatment
from chemclass.toolbox.chance import CONSTANT, NO_SPREAD, PAST_RANK
from chemclass.toolbox.files import as_structs, load
from chemclass.toolbox.plsda_model import RULES
from chemclass.toolbox.potential import PotentialsOverflow
from chemclass.toolbox.structs import Struct
from chemclass.validation.plan import SmallClassError

MOST_ATTEMPTS = 200
_NAME_THE_DATA = Message(
    "name them with ", Argument("x"), " and ", Argument("y"), ", or save them with it"
)


class _Outcome(NamedTuple):
    """What an attempt gave: verdicts, or else the error with which chemclass refused it."""

    attempt: Attempt
    judge: Callable[[Struct], Judged]
    judged: Judged
    causes: set[str]
    error: Exception | None = None

    @property
    def distance(self) -> tuple[bool, bool, int, int]:
        wrong = self.judged.differences
        n_samples = sum(len(field.samples) for field in wrong)
        return bool(self.error), PAST_RANK in self.causes, len(wrong), n_samples


def parity(
    workspace: str | PathLike[str] | Mapping[str, Any],
    *,
    x: Any = None,
    y: Any = None,
    assign: str | None = None,
) -> Comparison:
    """Compute every toolbox struct in a MATLAB workspace again, and compare field by field.

    Structs are found under any name, also inside other structs and cells. No text in the file is
    ever run. A difference that ties or a vanishing spread can cause is reported as "decided by
    rounding", with its samples, and is no failure.

    Parameters
    ----------
    workspace : str, path or dict
        A .mat file, or its variables as `load` gives them.
    x : str or array of shape (n_samples, n_variables), default=None
        The training data of the structs that hold none, or the name of their variable, such as
        "data.X". By default every matrix of a fitting size is tried.
    y : str or array of shape (n_samples,), default=None
        Their classes, likewise.
    assign : {"bayes", "max", "largest"}, default=None
        The rule of a PLS-DA `cv`, which does not record it. "largest" is the 'max' of version 5.0
        and before. By default each is tried, starting with that of a model in the file.

    Returns
    -------
    Comparison
        The verdict on every field. It is true if something was checked and nothing differs.

    Examples
    --------
    >>> from chemclass.toolbox import knnfit, parity
    >>> model = knnfit([0, 1, 7, 8], [1, 1, 2, 2], 1, "euclidean", "none")
    >>> parity({"model": model}).passed
    True
    >>> model.class_param.ner = 0.9
    >>> [field.field for field in parity({"model": model}).differences]
    ['model.class_param.ner']
    """
    if assign is not None:
        check_option("assign", assign, RULES)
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
            judged, source = _checked(found, space)
            sources.append(f"{found.path}: {source}.")
        except Unchecked as reason:
            unchecked = Field(found.path, UNCHECKED, note=reason.args[0])
            judged = [unchecked, *self_check(found).differences]
        fields += judged
    return Comparison(tuple(fields), f"Parity of {name}", tuple(sources))


def _named(option: str, given: Any, space: Workspace) -> Named | None:
    if given is None:
        return None
    if not isinstance(given, str):
        return Named(option, np.atleast_1d(as_structs(np.asarray(given))))
    arrays = {array.path: array for array in space.arrays}
    if given not in arrays:
        raise InputError(
            Argument(option, given),
            f" is not in the workspace. Its arrays: {listed(arrays) or 'none'}.",
        )
    return arrays[given]


def _checked(found: Found, space: Workspace) -> tuple[list[Field], str]:
    """Give the verdicts on one struct, and what it was computed from."""
    outcomes = []
    try:
        for attempt in islice(attempts(found, space), MOST_ATTEMPTS):
            outcomes.append(outcome := _tried(attempt, found, space))
            if not outcome.judged.differences:
                aside = f"; in the toolbox it is partly {ROUNDING}, as {NO_SPREAD}"
                return outcome.judged.fields, attempt.source + aside * (NO_SPREAD in outcome.causes)
        if outcomes:
            return _closest(outcomes, found, space)
    except LAYOUT_ERRORS as error:
        raise Unchecked(f"its layout is unknown ({str(error).rstrip('.')})") from error
    if found.kind == "pred":
        raise Unchecked("the file holds no model and samples that give a prediction of its size")
    raise Unchecked(Message("no data of its size were found: ", _NAME_THE_DATA))


def _tried(attempt: Attempt, found: Found, space: Workspace) -> _Outcome:
    judge = partial(_judged, found, space, attempt.untested)
    try:
        ours, record = attempt.run()
    except (ValueError, TypeError, IndexError) as error:
        note = f"chemclass refuses what it holds: {str(error).rstrip('.')}"
        return _Outcome(
            attempt, judge, Judged([Field(found.path, DIFFERS, note=note)], {}), set(), error
        )
    return _Outcome(attempt, judge, judge(ours), record.causes)


def _judged(found: Found, space: Workspace, untested: tuple[str, ...], ours: Struct) -> Judged:
    # A prediction is made from the file's own model, so no sign is left to rounding.
    context = Context(np.ones(1) if found.kind == "pred" else None)
    inner = {item.path for item in space.structs if item.owner is found}
    judged = judge_structs(ours, found.struct, f"{found.path}.", context)
    fields = [
        Field(field.field, UNCHECKED, note="it could not be computed again")
        if set(field.field[len(found.path) :].replace("{", ".").split(".")) & set(untested)
        else field
        for field in judged.fields
        if field.field not in inner
    ]
    return Judged(fields, judged.numbers)


def _closest(outcomes: list[_Outcome], found: Found, space: Workspace) -> tuple[list[Field], str]:
    """Of attempts that all differ, give one that rounding explains, or else the closest."""
    ranked = sorted(outcomes, key=lambda outcome: outcome.distance)
    # Rounding can move the right attempt further off than a wrong one, so the likeliest counts too.
    runners_up = [o for o in ranked[1:3] if not o.error and PAST_RANK not in o.causes]
    verdicts = []
    for outcome in {id(o): o for o in (outcomes[0], ranked[0], *runners_up)}.values():
        fields = _explained(outcome, found, space)
        if not (n_wrong := len(differing(fields))):
            return fields, outcome.attempt.source
        verdicts.append((bool(outcome.error), n_wrong, fields, outcome))
    *_, fields, outcome = min(verdicts, key=lambda verdict: verdict[:2])
    if isinstance(outcome.error, SmallClassError):
        raise Unchecked("one of its folds trains without a whole class, which chemclass refuses")
    if isinstance(outcome.error, PotentialsOverflow):
        raise Unchecked("its potentials overflow, which chemclass refuses")
    source = outcome.attempt.source
    if outcome.attempt.guessed and not self_check(found).differences:
        suspects = {id(o): o for o in (outcome, *outcomes[:1], *ranked[:2])}.values()
        if not any(
            is_source(o.attempt, found, space, o.judge, None if o.error else o.judged)
            for o in suspects
        ):
            way_out = "save its samples with it" if found.kind == "pred" else _NAME_THE_DATA
            reason = f"it differs from {source}, but its data could only be guessed"
            raise Unchecked(Message(reason, ": ", way_out))
    return fields, source + f" (the closest of {len(outcomes)} tries)" * (len(outcomes) > 1)


def _explained(outcome: _Outcome, found: Found, space: Workspace) -> list[Field]:
    """Give an outcome's verdicts, with the differences that rounding decides named as such."""
    attempt, fields = outcome.attempt, outcome.judged.fields
    if outcome.error:
        if found.kind == "model" and _is_past_rank(outcome):
            whole = Field(found.path, ROUNDING, note=f"{ROUNDING}, as {PAST_RANK}")
            sound = past_rank.sound_part(attempt, found.struct, outcome.judge)
            return [whole, *self_check(found).fields] if sound is None else sound or fields
        return fields
    if found.kind == "class_param":
        return fields
    model = attempt.arguments.get("model", found.struct)
    if divides_by_constant(model) and not _constant_cancels(attempt):
        ours = with_their_assignments(attempt.run()[0], found.struct, None)
        return excused_but(INPUTS, outcome.judge(ours), CONSTANT)
    return excused(attempt, found.struct, outcome.judge, outcome.judged)


def _constant_cancels(attempt: Attempt) -> bool:
    """Autoscaled, a variable that all samples share adds nothing to their distances."""
    given = attempt.arguments
    if attempt.type != "knn" or given.get("dist_type") == "mahalanobis":
        return False
    X = np.asarray(given["X"])
    shared = (X[:1] == X).all(axis=0)
    new = np.reshape(given.get("new", X), (-1, X.shape[1]))
    is_autoscaled = Pretreatment.of_settings(Struct(given)).columns == "auto"
    return is_autoscaled and bool((new[:, shared] == X[0, shared]).all())


def _is_past_rank(outcome: _Outcome) -> bool:
    # kNN raises the same error for too many neighbours, on which the toolbox stops too.
    return isinstance(outcome.error, RankError) and outcome.attempt.type != "knn"
