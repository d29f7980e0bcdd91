"""Checking a model with more components than its data support, which chemclass refuses to fit.

The toolbox fits the surplus ones to rounding errors. The components before them are sound.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from chemclass.algebra.arrays import RankError
from chemclass.parity.attempts import Attempt
from chemclass.parity.comparison import Field, Judged
from chemclass.parity.methods import call_with
from chemclass.parity.recount import with_their_assignments
from chemclass.parity.rounding import INPUTS, excused_but
from chemclass.toolbox.chance import PAST_RANK
from chemclass.toolbox.plsda_model import stored_components
from chemclass.toolbox.simca import uneqfit
from chemclass.toolbox.stored import pca_of
from chemclass.toolbox.structs import Struct

_BY_COMPONENT = {"T", "Tpred", "L", "E", "exp_var", "cum_var", "P", "W", "U", "Q"}
# What a PCA gives without dividing by its residuals.
_DISTANCES = {"Thot", "Thot_reduced", "Tcont", "Qcont", "tlim", "Thot_pred", "Tcont_pred"}


def sound_part(
    attempt: Attempt, theirs: Struct, judge: Callable[[Struct], Judged]
) -> list[Field] | None:
    """Judge what does not depend on the surplus components.

    Give None if no component is sound, and no fields if all that the struct holds are.
    """
    count = _n_components(theirs)
    if count and attempt.type != "plsda" and attempt.arguments.get("num_comp", 0) > count:
        return []
    if attempt.type == "simca":
        # UNEQ has the same PCA, and needs no residuals.
        attempt = replace(attempt, compute=partial(call_with, uneqfit))
    for lower in range(count, 0, -1):
        with suppress(RankError):
            ours = attempt.run(comp=lower, num_comp=lower)[0]
            if lower == count and attempt.type != "simca":
                return []
            return _judged(ours, theirs, judge, lower, count)
    return None


def _pca_of(model: Struct) -> Struct:
    """Give the struct that holds a model's components."""
    holder: Struct = pca_of(model) or model
    return holder


def _n_components(model: Struct) -> int:
    if "Q" in model:
        return stored_components(model)
    return int(np.size(_pca_of(model).get("E", ())))


def _judged(
    ours: Struct, theirs: Struct, judge: Callable[[Struct], Judged], lower: int, count: int
) -> list[Field]:
    for here, there in ((ours, theirs), (_pca_of(ours), _pca_of(theirs))):
        for name in _BY_COMPONENT & here.keys() & there.keys() if "T" in here else ():
            if np.size(here[name]) * count == np.size(there[name]) * lower:
                surplus = np.reshape(there[name], (-1, count))[:, lower:]
                here[name] = np.hstack([np.reshape(here[name], (-1, lower)), surplus])
    ours.type = theirs.get("type", ours.type)
    sound = INPUTS | {"Efull"} | (_DISTANCES if lower == count else set())
    sound |= _BY_COMPONENT - (set() if "T" in ours else {"P", "L"})
    if lower == count:
        sound.add("num_comp")
    # Whatever SIMCA adds to UNEQ follows from the Q limit.
    ours.update(dict.fromkeys(theirs.keys() & {"qlim", "Qres_reduced", "distance"}, np.nan))
    return excused_but(sound, judge(with_their_assignments(ours, theirs, None)), PAST_RANK)
