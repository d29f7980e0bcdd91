"""Recorded workspaces that a test may change, and imitations of other versions' structs."""

from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np

from chemclass import toolbox as tb

CASES = Path(__file__).parents[2] / "matlab_parity" / "cases"


@cache
def _loaded(name):
    return tb.load(CASES / f"{name}.mat")


def recorded(name, *variables):
    workspace = _loaded(name)
    return deepcopy(tb.Struct({key: workspace[key] for key in variables or workspace}))


def as_version_3(model):
    """Keep the settings in `set`, without curves or data, and let 'max' take the largest yc."""
    old = deepcopy(model)
    old.set = old.pop("settings")
    classes = old.set["class"]
    for name in ("mc", "sc", "mnc", "snc", "raw_data", "class", "class_string"):
        del old.set[name]
    del old["prob"], old["labels"], old["cv"]
    if old.set.assign_method == "max":
        old.class_calc = old.yc.argmax(axis=1) + 1
        old.class_param = tb.calc_class_param(old.class_calc, classes)
    return old


def without_column(struct, column):
    """Drop a constant column from a PLS-DA or PCA struct, as the toolbox does under 'scal'."""
    for name in struct.keys() & {"P", "W", "b", "L", "Tcont", "Qcont"}:
        struct[name] = np.delete(struct[name], column, axis=int(name.endswith("cont")))
    return struct
