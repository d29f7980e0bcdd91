"""Reading a PLS-DA model struct: its numbers and its assignment rule."""

from typing import Any

import numpy as np

from chemclass.algebra.arrays import first_largest, one_hot, sole_class
from chemclass.algebra.pls import rotations
from chemclass.algebra.thresholds import NormalCurves, unit_shift
from chemclass.errors import Argument, InputError
from chemclass.models.plsda import PLSDA
from chemclass.toolbox.arguments import (
    matrix,
)
from chemclass.toolbox.plsda_thresholds import CURVE_FIELDS, response_curves
from chemclass.toolbox.pretreatment import (
    stored_preprocessing,
    variable_rows,
)
from chemclass.toolbox.stored import (
    require_model,
    restored,
    settings_of,
    stored_classes,
    stored_codes,
)
from chemclass.toolbox.structs import Struct

# 'largest' is what 'max' meant up to version 5.0: the largest response as it stands.
RULES = {"bayes": "bayes", "max": "max", "largest": "argmax"}


def checked_rule(assign_method: Any) -> str:
    if not isinstance(assign_method, str) or assign_method not in RULES:
        raise InputError(
            Argument("assign_method", assign_method),
            " is unknown: use 'bayes', 'max' or 'largest'. The toolbox took any word but 'max' "
            "for 'bayes', so 'bayes' gives the results that you had.",
        )
    return assign_method


def plsda_estimator(model: Struct) -> PLSDA:
    """Give the native estimator with a model struct's numbers."""
    fitted = restored_plsda(model)
    settings = settings_of(model)
    if "raw_data" in settings:
        X = matrix(settings.raw_data, fitted.n_features_in_)
        codes = np.unique(stored_codes(model), return_inverse=True)[1]
        fitted._keep_training_rows(fitted.steps_.apply(X), codes, None)
    else:
        fitted.q_limit_ = fitted.new_q_limit_ = float(settings.get("qlim", np.nan))
    return fitted


def restored_plsda(model: Struct) -> PLSDA:
    """Give an estimator with the numbers of the classes that have samples."""
    require_model(model, "plsda")
    settings = settings_of(model)
    thresholds = np.ravel(settings.thr)
    Q = np.reshape(model.Q, (len(thresholds), -1))
    preprocessing = stored_preprocessing(settings, settings.px)
    T, U = (np.reshape(scores, (-1, Q.shape[1])) for scores in (model.T, model.U))
    P, W = (variable_rows(rows, Q.shape[1], preprocessing) for rows in (model.P, model.W))
    member = one_hot(stored_codes(model), len(Q))
    used = member.any(axis=1)
    Q, member = Q[used], member[used]
    if "mc" in settings:
        curves = np.array([np.ravel(settings[name]) for name in CURVE_FIELDS])[:, used]
    else:
        curves = np.array(response_curves(T @ Q.T, member))
    rows = settings.get("preprocess_rows", "none")
    fitted = PLSDA(Q.shape[1], preprocessing.columns.kind, rows, RULES[stored_rule(model)])
    R = rotations(W, P)
    shift = unit_shift(member.sum(axis=1)[:, None], NormalCurves(*curves[..., None]))[:, 0]
    if fitted.assignment == "argmax":
        shift = np.zeros(len(Q))
    return restored(
        fitted,
        stored_classes(model, len(Q)),
        len(P),
        preprocessing,
        x_scores_=T,
        y_scores_=U,
        x_loadings_=P,
        y_loadings_=Q,
        x_weights_=W,
        x_rotations_=R,
        coefficients_=R @ Q.T,
        class_sizes_=member.sum(axis=1),
        normal_curves_=curves,
        response_shift_=shift,
        thresholds_=thresholds[used],
    )


def stored_rule(model: Struct) -> str:
    """Give a model's rule; no field says that its 'max' is that of version 5.0 or before."""
    rule = checked_rule(settings_of(model).assign_method)
    if rule != "max":
        return rule
    if "prob" not in model or "mc" not in settings_of(model):
        return "largest"
    rules = (model.yc, np.fmax(model.prob, -1.0))
    largest, likeliest = (sole_class(first_largest(table.T)) + 1 for table in rules)
    is_old = (np.ravel(model.class_calc) == largest).all() and (largest != likeliest).any()
    return "largest" if is_old else rule


def stored_components(model: Struct) -> int:
    return int(np.size(model.Q) // np.size(settings_of(model).thr))
