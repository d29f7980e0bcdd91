"""Telling a wrong result from a wrong guess at the data that it came from."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from chemclass.algebra.distances import DISTANCES
from chemclass.parity.attempts import Attempt
from chemclass.parity.comparison import RATES, Judged, Numbers
from chemclass.parity.workspace import Found, Workspace
from chemclass.toolbox.arguments import COLUMN_TYPES
from chemclass.toolbox.plsda_model import stored_components
from chemclass.toolbox.stored import settings_of
from chemclass.toolbox.structs import Struct

_COUNTS = ("comp", "K", "cv_groups", "target_class", "class_prob", "perc")
_OPTIONS = {
    "pret_type": COLUMN_TYPES,
    "preprocess_columns": COLUMN_TYPES,
    "cv_type": ("vene", "cont"),
    "dist_type": DISTANCES[:4],
    "method": ("linear", "quadratic"),
    "assign_method": ("bayes", "max"),
}


def is_source(
    attempt: Attempt,
    found: Found,
    space: Workspace,
    judge: Callable[[Struct], Judged],
    judged: Judged | None,
) -> bool:
    """Tell whether guessed data are the struct's own, although they do not reproduce it.

    `judged` holds the verdicts on the attempt as it stands, or None if it was refused.
    """
    with suppress(ValueError, TypeError, IndexError):
        if judged and (_is_near_miss(judged) or _has_twin_model(attempt, found, space, judged)):
            return True
    # One setting may be wrong, which changes every result.
    for change in _other_settings(attempt) if found.kind != "pred" else ():
        with suppress(ValueError, TypeError, IndexError):
            if all(_is_setting(f.field) for f in judge(attempt.run(**change)[0]).differences):
                return True
    return False


def _is_setting(path: str) -> bool:
    return path.split(".")[-2] in ("settings", "set")


def _is_near_miss(judged: Judged) -> bool:
    """Other data change every measured number, and a slip changes few or changes them little."""
    results = {
        path: numbers
        for path, numbers in judged.numbers.items()
        if not {"class_param", "py", "modelpca", "smoot_range", "quantile"}
        & set(path.split(".")[1:])
    }
    if any(_is_telling(numbers) for numbers in results.values()):
        return True
    differing = [f.field for f in judged.differences if "class_param" not in f.field.split(".")[1:]]
    return all(
        _is_slip(results[path]) if path in results else _is_setting(path) for path in differing
    )


def _is_telling(numbers: Numbers) -> bool:
    """Tell whether a field agrees in many values that other data would not give."""
    agreeing = numbers.ours[~numbers.wrong]
    agreeing = agreeing[np.abs(agreeing - np.round(agreeing)) > 1e-6]
    is_rate = numbers.name in RATES
    return not is_rate and len(np.unique(agreeing)) >= 3 and bool(numbers.wrong.mean() < 0.5)


def _is_slip(numbers: Numbers) -> bool:
    n_wrong, size = numbers.wrong.sum(), numbers.wrong.size
    gaps = np.abs(numbers.ours - numbers.theirs)[numbers.wrong]
    is_small = (gaps <= 0.01 * np.abs(np.nan_to_num(numbers.ours)).max()).all()
    return bool(is_small or n_wrong == 1 or n_wrong <= max(2, 0.02 * size) < size)


def _has_twin_model(attempt: Attempt, found: Found, space: Workspace, judged: Judged) -> bool:
    """A validation with the very settings of a model in the file is taken to be that model's."""
    if found.kind != "cv" or any(field.difference == np.inf for field in judged.differences):
        return False
    settings = settings_of(found.struct)
    for model in space.models(attempt.type):
        own = settings_of(model.struct)
        if "Q" in model.struct:
            count = stored_components(model.struct)
            own = Struct(own, num_comp=count, num_lv=count)
        shared = own.keys() & settings.keys()
        is_alike = all(
            str(own[name]) == str(settings[name]) or own[name] == settings[name] for name in shared
        )
        if is_alike and np.array_equal(own.get("raw_data", ()), attempt.arguments["X"]):
            return True
    return False


def _other_settings(attempt: Attempt) -> Iterator[dict[str, Any]]:
    for name, value in attempt.arguments.items():
        is_count = name in _COUNTS or (name == "num_comp" and attempt.type != "plsda")
        if is_count and isinstance(value, int | float):
            yield from ({name: value + step} for step in (-1, 1))
            if np.isnan(value):
                yield {name: 1}
            elif name == "num_comp":
                yield {name: np.nan}
        elif name in _OPTIONS and value != "none":
            # Unscaled results may well come from data that the script had scaled itself.
            yield from ({name: other} for other in _OPTIONS[name] if other != value)
