"""The class models' toolbox routines: calling forms, stored numbers and errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass import toolbox as tb

X, CODES = load_wine(return_X_y=True)
CLASS = CODES + 1
NAMES = np.array(["Barolo", "Grignolino", "Barbera"])[CODES]
ROUTINES = pytest.mark.parametrize(
    ("name", "before", "after", "native"),
    [
        ("simca", (1,), (), cc.SIMCA(1)),
        ("simca", (3,), (), cc.SIMCA(3)),
        ("uneq", (3,), (), cc.UNEQ(3)),
        ("pot", (1.5, 90), (), cc.PotentialFunctions(1.5, None, percentile=90)),
        ("pot", (0.6, 95), (1,), cc.PotentialFunctions(0.6, 1, percentile=95)),
        ("pot", (0.6, 95), (0,), cc.PotentialFunctions(0.6, "auto", percentile=95)),
    ],
)


def as_loaded(value):
    """Mimic a trip through a MATLAB file."""
    if isinstance(value, dict):
        return tb.Struct({field: as_loaded(item) for field, item in value.items()})
    return np.squeeze(value).astype(float)[()] if np.asarray(value).dtype.kind in "if" else value


@ROUTINES
@pytest.mark.parametrize("rows", ["none", "msc", "der1"])
def test_version_6_calls_equal_the_native_model(name, before, after, native, rows):
    native.set_params(target="Grignolino", row_treatment=rows).fit(X, NAMES)
    call = (X, NAMES, " grignolino", *before, rows, "auto")
    model = getattr(tb, f"{name}fit")(*call, *after)
    assert_array_equal(model.class_calc_string, native.assign(X))
    assert (model.settings.preprocess_rows, model.settings.preprocess_columns) == (rows, "auto")
    assert "pret_type" not in model.settings
    assert_allclose(model.settings.px_row.mean_vector, X[CLASS == 2].mean(axis=0))

    loaded, new = as_loaded(model), X * 1.01
    predict = getattr(tb, f"{name}pred")
    assert_array_equal(predict(new, loaded).class_pred_string, native.assign(new))
    assert predict(new[70], loaded).class_pred_string.tolist() == [native.assign(new)[70]]
    converted = tb.to_native(loaded)
    assert_allclose(converted.responses(new), native.responses(new))
    assert_allclose(converted.thresholds_, native.thresholds_)
    assert cc.evaluate(converted, X, NAMES).kind == "training"

    cv = getattr(tb, f"{name}cv")(*call, "vene", 4, *after)
    expected = cc.cross_validate(native, X, NAMES, cv=cc.VenetianBlinds(4))
    assert_array_equal(cv.class_pred_string, expected.assigned)
    assert cv.settings.preprocess_rows == rows


@ROUTINES
def test_prediction_uses_the_stored_threshold(name, before, after, native):
    model = getattr(tb, f"{name}fit")(X, CLASS, 2, *before, "auto", *after)
    model.settings.thr = 1e9
    del model.settings["raw_data"]
    assert (getattr(tb, f"{name}pred")(X, model).class_pred == (name != "pot")).all()


def test_selection_is_nan_past_the_rank_and_equals_validation_before():
    rows = np.r_[54:178]
    res = tb.simcacompsel(X[rows], CLASS[rows], 1, "auto", "vene", 5)
    assert np.isnan(res.er).tolist() == [False] * 2 + [True] * 10
    assert res.er[1] == tb.simcacv(X[rows], CLASS[rows], 1, 2, "auto", "vene", 5).class_param.er


def test_components_stop_short_of_the_variables_as_in_pca_model():
    assert tb.simcafit(X[:, :3], CLASS, 1, 3, "auto").modelpca.L.shape == (3, 2)
    res = tb.uneqcompsel(X[:, :2], CLASS, 1, "auto", "vene", 3)
    assert res.er[0] == res.er[1]


def test_random_validation_is_repeatable():
    first, second = (
        tb.potcv(X, CLASS, 1, 1, 95, "auto", "boot", 3, 2, random_state=4) for _ in "12"
    )
    assert_array_equal(first.class_pred, second.class_pred)


def test_potentials_leave_the_range_of_floats_as_the_toolbox_s_do():
    wide, classes = np.random.default_rng(0).normal(size=(20, 1500)), np.repeat([1, 2], 10)
    model = tb.potfit(wide, classes, 1, 1, 95, "auto")
    assert not model.P.any()
    assert not model.class_calc.any()
    with pytest.raises(ValueError, match="range of floats"):
        tb.to_native(model)
    with pytest.raises(ValueError, match="overflow"):
        tb.potfit(wide, classes, 1, 0.1, 95, "auto")


@pytest.mark.parametrize(
    ("routine", "arguments"),
    [
        ("simcafit", ([2, 2, 3], "auto")),
        ("simcafit", ([2, 2, 3], "auto", "class modeling")),
        ("simcafit", (2, "auto")),
        ("uneqcv", ([2, 2, 3], "auto", "vene", 5)),
        ("simcacompsel", ("auto", "vene", 5)),
        ("potfit", ([0.5, 0.5, 0.6], 95, "auto")),
        ("potsmootsel", (95, "auto", "vene", 5)),
    ],
)
def test_an_old_call_is_shown_the_new_form(routine, arguments):
    with pytest.raises(TypeError, match=rf"5\.3.*{routine}\(X, class, target_class, "):
        getattr(tb, routine)(X, CLASS, *arguments)


def test_a_class_may_be_named_like_a_scaling():
    names = np.where(CLASS == 1, "none", "some")
    assert tb.simcacompsel(X, names, "none", "auto", "vene", 3).settings.target_class == "none"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tb.simcafit(X, CLASS, 4, 2, "auto"), r"target_class=4 .* \[1, 2, 3\]"),
        (lambda: tb.uneqfit(X, NAMES, "Chianti", 2, "auto"), "choose from .'Barolo'"),
        (lambda: tb.simcafit(X[:59], CLASS[:59], 1, 2, "auto"), r"chemclass.SIMCA\(alpha"),
        (lambda: tb.simcafit(X[55:], NAMES[55:], "barolo", 3, "auto"), "class 'Barolo' with 4"),
        (lambda: tb.potfit(X, CLASS, 1, -1, 95, "auto"), "smoot=-1"),
        (lambda: tb.potfit(X, CLASS, 1, 1, 195, "auto"), "perc=195"),
        (lambda: tb.simcapred(X, tb.Struct(type="simca", settings=tb.Struct())), "5.3 or before"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("name", "scaling"), [("simca", "scal"), ("uneq", "scal"), ("uneq", "auto"), ("pot", "auto")]
)
def test_components_stop_short_of_each_fold_s_target_rows(name, scaling):
    def call(routine, rows, num_comp, *cv):
        arguments = (1, 95, scaling, *cv, num_comp) if name == "pot" else (num_comp, scaling, *cv)
        return getattr(tb, name + routine)(X[rows], CLASS[rows], 1, *arguments)

    rows = np.r_[52:178]
    cv = call("cv", rows, 9, "vene", 3)
    for fold in range(3):
        train = np.delete(rows, np.s_[fold::3])
        model = call("fit", train, (CLASS[train] == 1).sum() - 1)
        expected = getattr(tb, f"{name}pred")(X[rows[fold::3]], model).class_pred
        assert_array_equal(cv.class_pred[fold::3], expected)
    assert_array_equal(call("fit", rows, 9).class_calc, call("fit", rows, 6).class_calc)
    if name != "pot":
        res = getattr(tb, f"{name}compsel")(X[rows], CLASS[rows], 1, scaling, "vene", 3)
        assert res.er[8] == cv.class_param.er


@pytest.mark.parametrize("numbers", [(1, 3, 7), (0, 3, 0)])
def test_the_other_classes_may_have_any_numbers(numbers):
    classes = np.array(numbers)[CODES]
    model = tb.simcafit(X, classes, 3, 2, "auto")
    assert_array_equal(model.class_calc, tb.simcafit(X, CLASS, 2, 2, "auto").class_calc)
    assert tb.parity({"model": model}).passed
    with pytest.raises(ValueError, match="target_class=2 is not a class"):
        tb.simcafit(X, classes, 2, 2, "auto")


def test_potentials_train_on_a_block_of_target_rows_alone():
    classes = 1 + (CLASS[:80] > 1)
    cv = tb.potcv(X[:80], classes, 1, 1, 95, "auto", "cont", 2, 2)
    model = tb.potfit(X[:40], classes[:40], 1, 1, 95, "auto", 2)
    assert_array_equal(cv.class_pred[40:], tb.potpred(X[40:80], model).class_pred)
    with pytest.raises(ValueError, match="class 2 with 0 sample"):
        tb.potcv(X[:80], classes, 2, 1, 95, "auto", "cont", 2, 2)
