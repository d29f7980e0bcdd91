"""The door's arguments and its routines that have no recorded case."""

import matplotlib.pyplot as plt
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass import toolbox as tb
from chemclass.algebra.thresholds import NormalCurves
from chemclass.toolbox.underflow import plain_thresholds

X, CODES = load_wine(return_X_y=True)
CLASS = CODES + 1
NAMES = np.array(["Oak", "ash ", "Elm"], dtype=object)[CODES]


def test_a_star_import_gives_routines_only_and_no_test():
    names = {}
    exec("from chemclass.toolbox import *", names)
    assert {"plsdafit", "calc_class_param", "make_test"} <= names.keys()
    assert all(callable(item) for name, item in names.items() if name != "__builtins__")
    assert names["test_pretreatment"].__test__ is False


@pytest.mark.parametrize(
    "classes", [CLASS.tolist(), CLASS[:, None] * 1.0, CLASS[None].astype("u1")]
)
def test_rows_columns_lists_and_single_samples_work(classes):
    expected = tb.plsdafit(X, CLASS, 2, "auto", "bayes")
    model = tb.plsdafit(X.tolist(), classes, np.array([[2.0]]), "auto", "bayes")
    np.testing.assert_array_equal(model["class_calc"], expected.class_calc)
    np.testing.assert_allclose(tb.plsdapred(X[5], model).yc, expected.yc[5:6])


def test_text_classes_are_numbered_as_they_appear():
    names = NAMES.copy()
    names[1::2] = [name.upper() for name in names[1::2]]
    model, numeric = (tb.plsdafit(X, c, 2, "auto", "bayes") for c in (names, CLASS))
    assert model.labels.class_labels.tolist() == ["Oak", "ASH", "Elm"]
    np.testing.assert_array_equal(model.class_calc, numeric.class_calc)
    assert set(model.class_calc_string[model.class_calc == 0]) == {"not assigned"}


def test_both_calling_forms_give_the_same_numbers():
    old = tb.plsdacv(tb.data_pretreatment_rows(X, "snv")[0], CLASS, 3, "cent", "vene", 4, "max")
    new = tb.plsdacv(X, CLASS, 3, "snv", "cent", "vene", 4, "max")
    np.testing.assert_allclose(new.yc, old.yc)
    assert (old.settings.num_comp, new.settings.num_lv) == (3, 3)
    assert tb.plsdafit(X, CLASS, 2, "none", "none", "bayes").settings.preprocess_columns == "none"
    assert tb.plsdafit(X, CLASS, 2, "none", "bayes").settings.pret_type == "none"


@pytest.mark.parametrize("kind", ["none", "cent", "scal", "auto", "rang"])
def test_scaling_equals_its_formula_and_can_be_undone(kind):
    train = np.column_stack([X[::2], np.full(89, 0.3)])
    scaled, param = tb.data_pretreatment(train, kind)
    np.testing.assert_allclose(scaled, plain.scale(train, train, kind), atol=1e-12)
    np.testing.assert_allclose(tb.redo_scaling(scaled, param), train)
    expected = plain.scale(train, train + 1, kind)
    np.testing.assert_allclose(tb.test_pretreatment(train + 1, param), expected, atol=1e-12)


def test_row_treatments_equal_their_formulas():
    rows = np.vstack([X[:9], np.full(13, 0.3)])
    np.testing.assert_allclose(
        tb.data_pretreatment_rows(rows, "snv")[0][:9], stats.zscore(X[:9], 1, 1)
    )
    assert not tb.data_pretreatment_rows(rows, "snv")[0][9].any()
    slope, intercept = np.polyfit(X.mean(axis=0), X[3], 1)
    np.testing.assert_allclose(
        tb.data_pretreatment_rows(X, "msc")[0][3], (X[3] - intercept) / slope
    )
    assert tb.data_pretreatment_rows([0, 1, 4, 9], "der1")[0].tolist() == [[1, 2, 4, 5]]


def test_thresholds_and_classes_from_responses_are_the_models():
    model = tb.plsdafit(X, CLASS, 2, "auto", "bayes")
    found = tb.plsdafindthr(model.yc, CLASS)
    np.testing.assert_allclose(found.class_thr, model.settings.thr)
    np.testing.assert_array_equal(found.thr_val.T, model.settings.thr_val)
    np.testing.assert_array_equal(tb.plsdafindclass(model.yc, found.class_thr), model.class_calc)


@given(st.floats(-14, -1), st.floats(-14, -1))
def test_underflow_gives_the_first_least_point_of_the_whole_grid(member_power, other_power):
    moments = (0.7, 10**member_power, -0.3, 10**other_power)
    grid = np.linspace(-0.3, 0.7, 1001)
    densities = [
        np.exp(-(((grid - m) / s) ** 2) / 2) / (np.sqrt(2 * np.pi) * s)
        for m, s in (moments[:2], moments[2:])
    ]
    threshold = plain_thresholds(NormalCurves(*np.array(moments)[:, None]))[0]
    # Rounding among subnormal numbers decides up to two grid steps.
    assert threshold == pytest.approx(grid[np.abs(np.subtract(*densities)).argmin()], abs=2.1e-3)


def test_the_roc_window_has_a_row_per_class():
    model = tb.plsdafit(X, NAMES, 1, "auto", "bayes")
    window = tb.plsdaroc(model)
    np.testing.assert_allclose(window.auc, cc.roc(CLASS, model.yc, steps=100).auc)
    assert len(window.figure.axes) == 6
    assert f"{window.auc[2]:.2f}"[:3] in window.figure.axes[4].get_title()
    plt.close(window.figure)


def test_selection_is_nan_past_the_rank_and_an_explicit_count_is_refused():
    repeated = np.tile(X[:, :4], 2)
    res = tb.plsdacompsel(repeated, CLASS, "auto", "vene", 5, "max")
    assert np.isnan(res.er).tolist() == [False] * 4 + [True] * 3
    with pytest.raises(ValueError, match="at most 4"):
        tb.plsdacv(repeated, CLASS, 5, "auto", "vene", 5, "max")


def test_rmsecv_is_that_of_each_response():
    cv = tb.plsdacv(X, CLASS, 2, "auto", "cont", 10, "bayes")
    np.testing.assert_allclose(cv.rmsec, np.sqrt(((np.eye(3)[CODES] - cv.yc) ** 2).mean(axis=0)))


def test_random_folds_repeat_only_for_a_seed():
    def draw(**options):
        return tb.plsdacv(X, CLASS, 2, "auto", "rand", 5, "bayes", **options).class_pred.tolist()

    assert len(draw()) == 5 * 36
    assert draw(random_state=1) == draw(random_state=1) != draw()


def test_make_test_takes_each_classs_rounded_share():
    X_train, X_test, class_train, class_test, trains = tb.make_test(X, NAMES, 0.25)
    assert [(class_test == name).sum() for name in ("Oak", "ash ", "Elm")] == [15, 18, 12]
    np.testing.assert_array_equal(X_train, X[trains == 1])
    np.testing.assert_array_equal(X_test, X[trains == 0])
    np.testing.assert_array_equal(class_train, NAMES[trains == 1])


def test_wilks_lambda_follows_from_the_f_statistic():
    lambdas, rank = tb.wilks_lambda(X, CLASS)
    f = stats.f_oneway(*(X[g == CODES] for g in range(3))).statistic
    np.testing.assert_allclose(lambdas, 1 / (1 + f[rank - 1] * 2 / 175))
    assert (np.diff(lambdas) > 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tb.plsdafit(X, CLASS, 2, "atuo", "bayes"), "pret_type='atuo'"),
        (lambda: tb.plsdafit(X, CLASS, 2, "svn", "auto", "bayes"), "preprocess_rows='svn'"),
        (lambda: tb.plsdafit(X, CLASS, 2, "snv", "atuo", "bayes"), "preprocess_columns='atuo'"),
        (lambda: tb.plsdafit(X, CLASS, 2, "auto", "Bayes"), "assign_method='Bayes'.* for 'bayes'"),
        (lambda: tb.plsdafit(X, CLASS, 2, "auto"), "assign_method"),
        (lambda: tb.plsdafit(X, CODES, 2, "auto", "max"), r"from 1, but holds \[0, 1, 2\]"),
        (lambda: tb.plsdafit(X, CLASS[1:], 2, "auto", "max"), "class has 177"),
        (lambda: tb.plsdacv(X, CLASS, 2, "auto", "loo", 5, "max"), "cv_type='loo'"),
        (lambda: tb.plsdapred(X[:, 1:], tb.plsdafit(X, CLASS, 2, "auto", "max")), "12 variables"),
        (lambda: tb.plsdapred(X, tb.pca_model(X, 2, "auto")), "of type 'pca'"),
        (lambda: tb.calc_class_param([1, np.nan], [1, 2]), "nan in row 2"),
        (lambda: tb.calc_class_param(["a"], [1]), "calc_class_string"),
        (lambda: tb.calc_class_param([1], [1, 2]), "class has 2"),
    ],
)
def test_what_the_toolbox_would_swallow_is_refused(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
