"""Recorded workspaces that a test may change."""

from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np

from chemclass import toolbox as tb

CASES = Path(__file__).parents[2] / "matlab_parity" / "cases"


@cache
def _loaded(name):
    return tb.load(next(CASES.parent.glob(f"*/{name}.mat")))


def recorded(name, *variables):
    workspace = _loaded(name)
    return deepcopy(tb.Struct({key: workspace[key] for key in variables or workspace}))


def without_column(struct, column):
    """Drop a constant column from a PLS-DA or PCA struct, as the toolbox does under 'scal'."""
    for name in struct.keys() & {"P", "W", "b", "L", "Tcont", "Qcont"}:
        struct[name] = np.delete(struct[name], column, axis=int(name.endswith("cont")))
    return struct
