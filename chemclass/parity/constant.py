"""Checking a model in which the toolbox has divided by the sd of a constant variable.

That sd is 0 or a rounding error, so all that follows from it is too. chemclass leaves the variable
out.
"""

import numpy as np

from chemclass.toolbox.stored import pca_of, settings_of
from chemclass.toolbox.structs import Struct


def divides_by_constant(model: Struct) -> bool:
    """Tell this from the statistics that the toolbox has stored in the model."""
    settings = settings_of(pca_of(model) or model)
    param = settings.get("px", settings.get("param"))
    if not isinstance(param, Struct) or not param.keys() >= {"s", "m", "M"}:
        return False
    sds = np.ravel(param.s)[np.ravel(param.m) == np.ravel(param.M)]
    if "smoot" in settings:  # The kernels' widths follow the sds under any scaling.
        return bool(sds.size)
    scaling = param.get("pret_type", param.get("preprocess_columns"))
    return scaling in ("auto", "scal") and bool(sds.any())
