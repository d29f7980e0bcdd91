"""Computing a bare `class_param` again."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from chemclass.toolbox.measures import (
    calc_class_param,
    calc_class_param_classmodelling,
    calc_class_string,
    class_param_struct,
    is_text,
)
from chemclass.toolbox.stored import settings_of, stored_names
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.workspace import Named, Workspace


def from_conf_mat(class_param: Struct) -> Struct:
    """Give the measures that follow from a `class_param`'s own counts."""
    counts = np.atleast_2d(class_param.conf_mat)
    is_counts = np.isfinite(counts).all() and (counts >= 0).all() and not (counts % 1).any()
    if not is_counts or counts.shape != (len(counts), len(counts) + 1):
        raise ValueError("conf_mat must be G × (G + 1) counts.")
    return class_param_struct(counts.astype(np.intp))


def recounted(class_param: Struct, space: Workspace) -> Iterator[tuple[str, Struct]]:
    """Count the workspace's assignments against its true classes, where that gives this conf_mat.

    A matrix that is off in one cell is given too: other assignments of the same samples would
    change two, so that cell is wrong.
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
    for assigned in [*assignments, *loose]:
        for true in truths:
            if true.path != assigned.path and len(true.value) == len(assigned.value):
                for ours in _measures(assigned.value, true.value):
                    if ours.conf_mat.shape == theirs.shape and (ours.conf_mat != theirs).sum() < 2:
                        yield f"counted from {assigned.path} and {true.path}", ours


def _true_classes(space: Workspace) -> Iterator[Named]:
    """Give class vectors as numbers; text is numbered by each model's names, and by itself."""
    for path, vector in space.class_vectors():
        if not is_text(vector):
            yield Named(path, vector)
            continue
        for model in space.models():
            if len(names := stored_names(model.struct)):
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
