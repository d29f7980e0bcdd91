"""Computing measures again from counts and assignments."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from chemclass.parity.allowances import Context
from chemclass.parity.comparison import ASSIGNMENTS, DIFFERS, Field, Judged, judge_structs
from chemclass.parity.workspace import Found, Named, Workspace
from chemclass.toolbox.measures import (
    calc_class_param,
    calc_class_param_classmodelling,
    calc_class_string,
    class_param_struct,
    is_text,
)
from chemclass.toolbox.stored import settings_of, stored_labels
from chemclass.toolbox.structs import Struct


def from_conf_mat(class_param: Struct) -> Struct:
    """Give the measures that follow from a `class_param`'s own counts."""
    counts = np.atleast_2d(class_param.conf_mat)
    is_counts = np.isfinite(counts).all() and (counts >= 0).all() and not (counts % 1).any()
    if not is_counts or counts.shape != (len(counts), len(counts) + 1):
        raise ValueError("conf_mat must be G × (G + 1) counts.")
    return class_param_struct(counts.astype(np.intp))


def self_check(found: Found) -> Judged:
    """Check a struct's measures against its own counts, and those against its assignments."""
    theirs, path = found.struct, f"{found.path}."
    judged = Judged([], {})
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if "er" in theirs and "ner" in theirs:
            return judge_structs({"er": 1 - theirs.ner}, {"er": theirs.er}, path, Context())
        measures = theirs.class_param
        judged = judge_structs(from_conf_mat(measures), measures, f"{path}class_param.", Context())
        for position, field in enumerate(judged.fields):
            if field.verdict == DIFFERS:
                judged.fields[position] = field._replace(note="it does not follow from conf_mat")
        name = next(name for name in ASSIGNMENTS if name in theirs)
        totals = np.atleast_2d(measures.conf_mat).sum(axis=0)
        # A class model gives 1 for the first column and 0 for the second.
        n_numbers = 2 if "target_class" in settings_of(theirs) else len(totals)
        counted = np.equal.outer(np.arange(n_numbers), np.ravel(theirs[name])).sum(axis=1)
        if not np.array_equal(np.roll(counted, -1), totals[:n_numbers]):
            judged.fields.append(Field(f"{path}{name}", DIFFERS, note="it contradicts conf_mat"))
    return judged


def with_their_assignments(ours: Struct, theirs: Struct, truth: Any) -> Struct:
    """Give our struct with the measures and names that follow from the toolbox's assignments.

    A cross-validation needs the `truth` about its held-out rows; a model holds its own.
    """
    ours, settings = Struct(ours), settings_of(ours)
    name = next((name for name in ASSIGNMENTS if name in ours), "")
    if truth is None:
        truth = settings.get("class_classmodelling", settings.get("class"))
    is_class_model = "target_class" in settings
    count = calc_class_param_classmodelling if is_class_model else calc_class_param
    with suppress(LookupError, TypeError, ValueError):
        if "er" in ours:
            for measure in ("er", "ner"):
                cells = theirs[name]
                ours[measure] = [count(c, truth)[measure] if len(c) else np.nan for c in cells]
            return ours
        assigned, text = np.ravel(theirs[name]), f"{name}_string"
        if "class_param" in ours:
            ours.class_param = count(assigned, truth)
        if text in ours:
            # Each number keeps the name that it has in our struct, if it occurs there.
            names = dict(zip(ours[name].tolist(), ours[text], strict=True))
            pairs = zip(assigned.tolist(), np.ravel(theirs[text]), strict=True)
            ours[text] = np.array([names.get(number, own) for number, own in pairs], dtype=object)
    return ours


def recounted(class_param: Struct, space: Workspace) -> Iterator[tuple[str, Struct]]:
    """Count the workspace's assignments against its true classes, where that gives this conf_mat.

    A struct's assignments are given too if the matrix only has more in one cell: neither other
    assignments nor fewer samples give that, so the cell is wrong.
    """
    theirs = np.atleast_2d(class_param.conf_mat)
    loose = [array for array in space.numeric() if array.value.ndim == 1]
    assignments = [
        Named(f"{found.path}.{name}", np.ravel(found.struct[name]))
        for found in space.structs
        for name in ("class_pred", "class_calc")
        if name in found.struct
    ]
    truths = [*_true_classes(space), *loose]
    for position, assigned in enumerate([*assignments, *loose]):
        n_spare = int(position < len(assignments))
        for true in truths:
            if true.path != assigned.path and len(true.value) == len(assigned.value):
                for ours in _measures(assigned.value, true.value):
                    if ours.conf_mat.shape != theirs.shape or (ours.conf_mat > theirs).any():
                        continue
                    if (ours.conf_mat != theirs).sum() <= n_spare:
                        yield f"counted from {assigned.path} and {true.path}", ours


def _true_classes(space: Workspace) -> Iterator[Named]:
    """Give class vectors as numbers; text is numbered by each model's names, and by itself."""
    for path, vector in space.class_vectors():
        if not is_text(vector):
            yield Named(path, vector)
            continue
        for model in space.models():
            if len(names := stored_labels(model.struct)):
                yield Named(path, calc_class_string(vector, names))
        yield Named(path, calc_class_string(vector)[0])
    for model in space.models():
        if "class" in (settings := settings_of(model.struct)):
            yield Named(f"{model.path}'s class", np.ravel(settings["class"]))


def _measures(assigned: Any, true: Any) -> Iterator[Struct]:
    with suppress(ValueError):
        yield calc_class_param(assigned, true)
        if assigned.max() <= 1:
            for target in np.unique(true[true > 0]):
                yield calc_class_param_classmodelling(assigned, (true == target).astype(np.intp))
