"""PLS-DA: fit, predict, validate and select."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra import limits
from chemclass.algebra.arrays import Bools, Floats, Ints, first_largest, one_hot, sole_class
from chemclass.algebra.pca import Pca
from chemclass.algebra.pls import rotations
from chemclass.algebra.projection import Projection
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.thresholds import NormalCurves, unit_shift
from chemclass.measures.checks import check_option
from chemclass.models.plsda import PLSDA
from chemclass.models.rules import Calibration, Rule, above_threshold
from chemclass.toolbox.arguments import (
    Pretreatment,
    assigned_fields,
    both_forms,
    count,
    matrix,
    training_set,
)
from chemclass.toolbox.measures import calc_class_param
from chemclass.toolbox.methods import Guess, Method
from chemclass.toolbox.pca import distance_fields
from chemclass.toolbox.plsda_thresholds import CURVE_FIELDS, response_curves, sweep_fields
from chemclass.toolbox.pretreatment import (
    param_struct,
    row_settings,
    stored_preprocessing,
    variable_rows,
)
from chemclass.toolbox.stored import (
    require_model,
    restored,
    settings_of,
    stored_classes,
    stored_codes,
    stored_names,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.underflow import plain_probabilities, plain_thresholds
from chemclass.toolbox.validation import RANDOM_TYPES, Draws, component_grid, validate
from chemclass.toolbox.workspace import Workspace

# 'largest' is what 'max' meant up to version 5.0: the largest response as it stands.
RULES = {"bayes": "bayes", "max": "max", "largest": "argmax"}
Estimator = TypeVar("Estimator", bound=PLSDA)


def _most_probable(responses: Floats, training: Calibration) -> Bools:
    return first_largest(np.fmax(plain_probabilities(responses, training.curves), -1.0))


class _ToolboxPLSDA(PLSDA):
    fast_folds = True
    _rules: ClassVar[Mapping[str, Rule]] = {
        "bayes": above_threshold,
        "max": _most_probable,
        "argmax": lambda responses, training: first_largest(responses),
    }

    def _thresholds(self, curves: NormalCurves) -> Floats:
        return plain_thresholds(curves)

    def assigned_codes(self, responses: Floats) -> Ints:
        return sole_class(self._accept(responses.T))


def _estimator(comp: int, form: Pretreatment, assign_method: str) -> _ToolboxPLSDA:
    check_option("assign_method", assign_method, RULES)
    return _ToolboxPLSDA(count("comp", comp), assignment=RULES[assign_method], **form.parameters())


def _judged(fitted: _ToolboxPLSDA, X: Floats, field: str, names: Any) -> dict[str, Any]:
    """Give the fields that a model and a prediction share."""
    scaled, n = fitted.preprocessing_.apply(X), len(fitted.x_scores_)
    variances = np.square(fitted.x_scores_).sum(axis=0) / (n - 1)
    projection = Projection(scaled, scaled @ fitted.x_rotations_, fitted.x_loadings_, variances)
    yc = projection.scores @ fitted.y_loadings_.T
    return {
        "yc": yc,
        "prob": plain_probabilities(yc, NormalCurves(*fitted.normal_curves_)),
        **assigned_fields(field, fitted.assigned_codes(yc), names),
        "T": projection.scores,
        "H": projection.t2 / (n - 1),
        **distance_fields(projection),
    }


def _rmse(responses: Floats, codes: Ints) -> Floats:
    errors = one_hot(codes, responses.shape[1]).T - responses
    rmse: Floats = np.sqrt(np.square(errors).mean(axis=0))
    return rmse


@both_forms
def plsdafit(
    X: ArrayLike,
    class_: ArrayLike,
    comp: int,
    pret_type: Pretreatment,
    assign_method: str,
    doqtlimit: int = 0,
) -> Struct:
    """Fit PLS-DA; `assign_method` is 'bayes' or 'max', and `doqtlimit=1` adds T² and Q limits.

    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> plsdafit(X, y + 1, 2, "auto", "bayes").class_param.conf_mat.tolist()
    [[57, 0, 0, 2], [0, 65, 1, 5], [0, 0, 46, 2]]
    """
    values, classes = training_set(X, class_)
    fitted = _estimator(comp, pret_type, assign_method).fit(values, classes.numbers)
    model = Struct(type="plsda", **_judged(fitted, values, "class_calc", classes.names))
    codes = classes.numbers - 1
    Y = one_hot(codes, len(fitted.classes_)).T.astype(float)
    explained = np.column_stack([fitted.explained_x_variance_, fitted._y_squares / len(Y)])
    tlim = qlim = np.nan
    if count("doqtlimit", int(doqtlimit) if isinstance(doqtlimit, bool) else doqtlimit, least=0):
        tlim, qlim = _pca_limits(values, fitted.n_components_, pret_type.columns)
    sweep = sweep_fields(model.yc, codes)
    settings = Struct(
        **row_settings(values, pret_type),
        px=param_struct(fitted.preprocessing_.columns, pret_type),
        py=param_struct(Scaling.learn(Y, "none"), pret_type),
        y=Y,
        tlim=tlim,
        qlim=qlim,
        **sweep | {"thr_val": sweep["thr_val"].T},
        thr=fitted.thresholds_,
        assign_method=assign_method,
        **classes.stored(values),
        **dict(zip(CURVE_FIELDS, fitted.normal_curves_, strict=True)),
    )
    model.update(
        class_param=calc_class_param(model.class_calc, classes.numbers),
        P=fitted.x_loadings_,
        U=fitted.y_scores_,
        Q=fitted.y_loadings_,
        W=fitted.x_weights_,
        b=fitted.coefficients_,
        cumvar=explained.cumsum(axis=0),
        expvar=explained,
        rmsec=_rmse(model.yc, codes),
        settings=settings,
        **classes.closing_fields(),
    )
    return model


def _pca_limits(X: Floats, n_components: int, kind: str) -> tuple[float, float]:
    """The toolbox takes a PLS model's limits from a PCA, and one without the row treatment."""
    n_components = min(n_components, min(X.shape) - 1)
    eigenvalues = Pca.eigenvalues_of(Scaling.learn(X, kind).apply(X))
    return limits.t2_limit(len(X), n_components), limits.q_limit(eigenvalues[n_components:])


def plsdapred(X: ArrayLike, model: Struct) -> Struct:
    """Predict from the numbers stored in a model, whether it was fitted here or in MATLAB."""
    fitted = _restored(model, _ToolboxPLSDA())
    return Struct(
        _judged(fitted, matrix(X, fitted.n_features_in_), "class_pred", stored_names(model))
    )


def plsda_estimator(model: Struct) -> PLSDA:
    """Give the native estimator with a model struct's numbers."""
    fitted = _restored(model, PLSDA())
    settings = settings_of(model)
    if "raw_data" in settings:
        X = matrix(settings.raw_data, fitted.n_features_in_)
        fitted.keep_training_rows(fitted.steps_.apply(X), stored_codes(model), None)
    else:
        fitted.q_limit_ = fitted.new_q_limit_ = float(settings.get("qlim", np.nan))
    return fitted


def _restored(model: Struct, fitted: Estimator) -> Estimator:
    require_model(model, "plsda")
    settings = settings_of(model)
    thresholds = np.ravel(settings.thr)
    Q = np.reshape(model.Q, (len(thresholds), -1))
    preprocessing = stored_preprocessing(settings, settings.px)
    T, U = (np.reshape(scores, (-1, Q.shape[1])) for scores in (model.T, model.U))
    P, W = (variable_rows(rows, Q.shape[1], preprocessing) for rows in (model.P, model.W))
    yc, member = T @ Q.T, one_hot(stored_codes(model), len(Q))
    if "mc" in settings:
        curves = np.array([np.ravel(settings[name]) for name in CURVE_FIELDS])
    else:
        curves = np.array(response_curves(yc, member))
    fitted.set_params(
        n_components=Q.shape[1],
        assignment=RULES[_rule(model)],
        scaling=preprocessing.columns.kind,
        row_treatment=settings.get("preprocess_rows", "none"),
    )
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
        thresholds_=thresholds,
    )


def _rule(model: Struct) -> str:
    """Give a model's rule; no field says that its 'max' is that of version 5.0 or before."""
    rule: str = settings_of(model).assign_method
    check_option("assign_method", rule, RULES)
    if rule != "max":
        return rule
    if "prob" not in model or "mc" not in settings_of(model):
        return "largest"
    rules = (model.yc, np.fmax(model.prob, -1.0))
    largest, likeliest = (sole_class(first_largest(table.T)) + 1 for table in rules)
    is_old = (np.ravel(model.class_calc) == largest).all() and (largest != likeliest).any()
    return "largest" if is_old else rule


@both_forms
def plsdacv(
    X: ArrayLike,
    class_: ArrayLike,
    comp: int,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    assign_method: str,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate PLS-DA by 'vene', 'cont', 'boot' or 'rand'."""
    values, classes = training_set(X, class_)
    model = _estimator(comp, pret_type, assign_method)
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    components = {"num_comp" if pret_type.rows is None else "num_lv": model.n_components}
    return Struct(
        **classes.assigned("class_pred", found.assigned[0]),
        class_param=found.class_params()[0],
        yc=np.nan if cv_type in RANDOM_TYPES else found.responses,
        rmsec=_rmse(found.responses, found.truth),
        settings=Struct(found.settings | components | pret_type.settings()),
    )


@both_forms
def plsdacompsel(
    X: ArrayLike,
    class_: ArrayLike,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    assign_method: str,
    **draws: Unpack[Draws],
) -> Struct:
    """Give the cross-validated `er`, `ner` and `not_ass` of 1, 2, … components."""
    values, classes = training_set(X, class_)
    model, grid = _estimator(1, pret_type, assign_method), component_grid(values)
    found = validate(model, values, classes.numbers, cv_type, cv_groups, grid, **draws)
    settings = Struct(pret_type.settings() | found.settings, assign_method=assign_method)
    return Struct(found.curves("er", "ner", "not_ass"), settings=settings)


def _guesses(struct: Struct, workspace: Workspace) -> Iterator[Guess]:
    settings = settings_of(struct)
    arguments = {"comp": settings.get("num_lv", settings.get("num_comp"))}
    if "class_calc" in struct:
        has_limits = not np.isnan([settings.get(name, np.nan) for name in ("tlim", "qlim")]).all()
        arguments = {"comp": np.size(struct.Q) // np.size(settings.thr), "doqtlimit": has_limits}
        rules = {_rule(struct): ""}
    elif "assign_method" in settings:
        rules = dict.fromkeys(
            [settings.assign_method] + ["largest"] * (settings.assign_method == "max"), ""
        )
    elif workspace.assign:
        rules = {workspace.assign: "as given"}
    else:
        path = next(found.path for found in workspace.structs if found.struct is struct)
        rules = {}
        for model in workspace.models("plsda", near=path):
            rules.setdefault(_rule(model.struct), f"as in {model.path}")
        rules |= {rule: "found by trying each rule" for rule in RULES if rule not in rules}
    for rule, origin in rules.items():
        is_old = rule == "largest" and settings.get("assign_method") != rule
        name = "'max' of version 5.0 and before" if is_old else repr(rule)
        note = f"rule {name} {origin}".strip()
        yield Guess(arguments | {"assign_method": rule}, note, ("assign_method",) * is_old)


METHOD = Method(
    "plsda",
    lambda fields: bool(fields & {"yc", "assign_method"}),
    plsda_estimator,
    plsdafit,
    plsdapred,
    plsdacv,
    plsdacompsel,
    _guesses,
)
