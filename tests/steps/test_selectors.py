"""The selectors vip, ipls and cars, against recorded results and loops over scikit-learn."""

import numpy as np
import pandas as pd
import plain
import pytest
import recorded
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass.algebra.folds import Fold, folds_from_numbers
from chemclass.algebra.pls.subsets import Subsets
from chemclass.algebra.scaling import CENTRING
from chemclass.errors import InputError, UnsuitableError
from chemclass.steps import CARS, VIP, IntervalPLS
from chemclass.steps.selector import Selector

QUICK = [VIP(8), IntervalPLS(6, max_components=3), CARS(n_runs=8, max_components=3)]
each_selector = pytest.mark.parametrize("step", QUICK, ids=lambda step: step._short_name)


def noise(n, p, n_classes=2, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p)), np.arange(n) % n_classes


def converged(X, Y, count):
    return PLSRegression(count, scale=False, tol=1e-24, max_iter=10**5).fit(X, Y)


@parametrize_with_checks([VIP(), IntervalPLS(2), CARS(n_runs=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from(CENTRING), st.integers(2, 4))
def test_the_errors_of_subsets_are_those_of_a_refit_loop(seed, kind, n_classes):
    X, y = plain.labelled_noise(30, 40, n_classes, seed)
    X, Y, folds = (
        X * np.arange(1, 41) + 9,
        np.eye(n_classes)[y],
        folds_from_numbers(np.arange(30) % 3),
    )
    shared, additions = np.array([30, 2, 5]), [np.arange(6, 26), np.array([0])]
    sample = Fold(np.arange(7))
    subsets = Subsets(X, y, folds, kind, 3, [sample])
    for addition, errors in zip(additions, subsets.errors(shared, additions), strict=True):
        part, squares = X[:, np.append(shared, addition)], np.zeros(3)
        for count, fold in ((count, fold) for count in range(3) for fold in folds):
            train = fold.train(30)
            Z = plain.scale(part[train], part, kind)
            responses = converged(Z[train], Y[train], count + 1).predict(Z[fold.test])
            squares[count] += np.square(responses - Y[fold.test]).sum()
        # scikit-learn stops its passes at a squared change of 1e-24.
        assert_allclose(errors, np.sqrt(squares / Y.size), rtol=1e-8)
    least, coefficients = subsets.with_sample(np.append(shared, addition), 0)
    model = converged(plain.scale(part[7:], part[7:], kind), Y[7:], errors.argmin() + 1)
    assert least == pytest.approx(errors.min())
    assert_allclose(*(np.linalg.norm(b, axis=0) for b in (coefficients, model.coef_)), rtol=1e-7)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_components_beyond_the_rank_change_no_error(offset):
    amounts, y = plain.labelled_noise(30, 3, 3, seed=0)
    X = amounts @ np.random.default_rng(1).normal(size=(3, 20)) + offset
    errors = Subsets(X, y, folds_from_numbers(np.arange(30) % 3), "cent", 8).errors(np.arange(20))
    assert_allclose(errors[0, 3:], errors[0, 2], rtol=1e-12)


def test_ipls_equals_mdatools():
    expected, (X, y) = recorded.results("mdatools")["ipls_spectra"], recorded.table("spectra")
    step = IntervalPLS(8, scaling="cent", max_components=3, cv=len(X)).fit(X, y)
    assert (step.intervals_ + 1).tolist() == expected["limits"]
    assert (step.selected_ + 1).tolist() == expected["selected"]
    recorded.close(step.errors_, expected["step_rmsecv"][1:])
    assert step.kept_.tolist() == [*range(10, 40), *range(60, 70)]
    subsets = Subsets(X.to_numpy(), 1 * (y == "B"), folds_from_numbers(np.arange(24)), "cent", 3)
    alone = subsets.errors(np.arange(0), [np.arange(80), *np.arange(80).reshape(8, 10)])
    counts = np.array(expected["alone_components"])
    recorded.close(alone[np.arange(9), counts - 1], expected["alone_rmsecv"])


@pytest.mark.parametrize(("scaling", "name"), [("auto", "standard"), ("pareto", "pareto")])
def test_vip_equals_ropls(scaling, name):
    X, y = recorded.table("two")
    step = VIP(scaling=scaling, max_components=3).fit(X, y)
    vip = np.ravel(recorded.results("ropls")[f"plsda_two_{name}_{step.n_components_}"]["vip"])
    recorded.close(step.vip_, vip)
    assert_array_equal(step.get_support(), vip > 1)
    assert set(step.set_params(count=7).fit(X, y).kept_) == set(np.argsort(vip)[-7:])


def test_cars_shrinks_along_its_curve_and_keeps_the_best_run():
    X, y = noise(80, 200, 3)
    X[:, [20, 90]] += 3 * np.eye(3)[y, :2]
    step = CARS(n_runs=20).fit(X, y)
    assert step.sizes_[0] == 200
    assert (np.diff(step.sizes_) <= 0).all()
    assert (step.sizes_ <= np.rint(200 * 0.01 ** (np.arange(20) / 19))).all()
    assert step.sizes_[1] < 0.9 * 200 * 0.01 ** (1 / 19), "the draw by weight drops more"
    assert len(step.kept_) == step.sizes_[step.errors_.argmin()] < 60
    assert {20, 90} <= set(step.kept_)
    assert_array_equal(clone(step).fit(X, y).kept_, step.kept_)


def test_no_interval_spans_a_break_in_the_axis():
    X, y = noise(20, 50)
    table = pd.DataFrame(X, columns=np.r_[900:934:2, 1500:1566:2])
    assert IntervalPLS(3).fit(table, y).intervals_.tolist() == [[0, 16], [17, 33], [34, 49]]
    assert IntervalPLS(2).fit(table, y).intervals_.tolist() == [[0, 16], [17, 49]]
    assert len(IntervalPLS().fit(X[:, :7], y).intervals_) == 7


@each_selector
def test_noise_stays_at_chance_unless_it_is_selected_outside_the_folds(step):
    inside, outside = [], []
    for seed in range(8):
        X, y = noise(40, 120, seed=seed)
        inside.append(cc.cross_validate(cc.PLSDA(2, row_treatment=step), X, y).auc[0])
        outside.append(cc.cross_validate(cc.PLSDA(2), clone(step).fit_transform(X, y), y).auc[0])
    # One AUC has a standard deviation near 0.12, so the mean of eight has one near 0.04.
    assert abs(np.mean(inside) - 0.5) < 0.1
    assert np.mean(outside) > 0.65


@each_selector
@pytest.mark.parametrize("copies", [True, False])
def test_copies_and_replicates_share_the_inner_folds(step, copies, monkeypatch):
    X, y = noise(15, 30)
    units = np.tile(np.arange(15), 2)
    X, y, groups = X[units] + (0 if copies else noise(30, 30, seed=1)[0]), y[units], units
    seen = []

    def spy(*arguments, original=Selector._folds):
        seen.extend(found := original(*arguments))
        return found

    monkeypatch.setattr(Selector, "_folds", spy)
    for estimator in (clone(step), cc.PLSDA(row_treatment=step)):
        seen.clear()
        estimator.fit(X, y, None if copies else groups)
        assert {frozenset(np.bincount(units[fold.test])) - {0} for fold in seen} == {frozenset({2})}


@each_selector
def test_a_changed_held_out_row_moves_no_selection(step):
    X, y = plain.labelled_noise(36, 30, 2, seed=0, signal=0.4)
    model, cv, changed = cc.PLSDA(row_treatment=["msc", step]), cc.VenetianBlinds(3), X.copy()
    changed[0] = 1e6 * X[1]
    for job in (cc.cross_validate, cc.double_cross_validate):
        before, after = job(model, X, y, cv), job(model, changed, y, cv)
        assert_array_equal(before.kept.by_fold[0], after.kept.by_fold[0])
        assert_allclose(before.responses[3::3], after.responses[3::3], atol=1e-9)
        assert (before.kept.by_fold != after.kept.by_fold).any()


@each_selector
def test_a_selector_is_saved_and_works_in_a_pipeline(step, tmp_path):
    X, y = plain.labelled_noise(36, 30, 3, seed=0)
    model = cc.PLSDA(2, row_treatment=step).fit(X, y)
    cc.save_model(model, tmp_path / "model.chemclass")
    loaded, piped = cc.load_model(tmp_path / "model.chemclass"), make_pipeline(step, cc.PLSDA(2))
    for other in (loaded, cc.as_model(clone(piped).fit(X, y))):
        assert other.kept_variables_ == model.kept_variables_
        assert_allclose(other.responses(X), model.responses(X))


def test_a_selector_scales_as_its_model_does():
    X, y = plain.labelled_noise(40, 30, 2, seed=0, signal=0.5)
    X *= np.geomspace(1, 100, 30)
    kept = {kind: VIP(5, scaling=kind).fit(X, y).kept_.tolist() for kind in CENTRING}
    assert kept["auto"] != kept["cent"]
    for kind, own in [("auto", "auto"), ("cent", "cent"), ("none", "cent"), ("rang", "auto")]:
        assert cc.PLSDA(2, kind, "vip:5").fit(X, y).steps_.kept.tolist() == kept[own]
    fixed = cc.PLSDA(2, "auto", VIP(5, scaling="cent"))
    assert fixed.fit(X, y).steps_.kept.tolist() == kept["cent"]


def test_a_selector_may_leave_fewer_variables_than_components():
    X, y = plain.labelled_noise(40, 30, 2, seed=0)
    many, few = (cc.PLSDA(count, row_treatment="vip:3") for count in (6, 3))
    assert many.fit(X, y).n_components_ == 3
    assert_allclose(*(cc.cross_validate(model, X, y).responses for model in (many, few)))
    assert cc.Search(many).fit(X, y).best_params_["n_components"] <= 3


def test_a_search_selects_once_for_each_training_set(monkeypatch):
    X, y = plain.labelled_noise(40, 30, 2, seed=0)
    model, calls = cc.PLSDA(row_treatment="vip:5"), []

    def spy(step, *arguments, original=VIP._select):
        calls.append(step.scaling)
        return original(step, *arguments)

    monkeypatch.setattr(VIP, "_select", spy)
    grid = {"scaling": ["cent", "auto"], "assignment": ["bayes", "lda", "max"]}
    found = cc.Search(model, grid, cv=4).fit(X, y).selection_
    assert (sorted(calls[:8]), len(calls)) == (["auto"] * 4 + ["cent"] * 4, 9)
    for settings_, counts in zip(found.candidates, found.conf_mats, strict=True):
        alone = cc.cross_validate(clone(model).set_params(**settings_), X, y, 4)
        assert_array_equal(alone.class_param.conf_mat, counts)


@each_selector
def test_tiny_classes_and_constant_columns_are_no_trouble(step):
    X, y = plain.labelled_noise(20, 12, 2, seed=0, signal=3)
    X[:, :4], y[0] = 7.0, 2
    assert set(clone(step).fit(X, y).kept_) - set(range(4))


X30, Y30 = noise(30, 10)


@pytest.mark.parametrize(
    ("rows", "X", "y", "kind", "message"),
    [
        ("vip:0", X30, Y30, InputError, "'vip:0' needs a whole number of 1 or more"),
        ("vip:2.5", X30, Y30, InputError, "needs a whole number"),
        ("ipls:900", X30, Y30, InputError, "from 1 to 200"),
        ("cars:9", X30, Y30, InputError, "Write it as cars"),
        (VIP(scaling="rang"), X30, Y30, InputError, "scaling='rang' is unknown"),
        (CARS(cv=1), X30, Y30, InputError, "cv=1"),
        (CARS(n_runs=1), X30, Y30, InputError, "n_runs=1"),
        (VIP(max_components=0), X30, Y30, InputError, "max_components=0"),
        ("vip:11", X30, Y30, UnsuitableError, "more than the 10 feature"),
        ("ipls", 0 * X30, Y30, UnsuitableError, "no variable that varies"),
        (VIP(cv=2), X30[:3], [0, 1, 2], UnsuitableError, "two or more samples"),
    ],
)
def test_bad_input_is_named(rows, X, y, kind, message):
    with pytest.raises(kind, match=message):
        cc.PLSDA(row_treatment=rows).fit(X, y)
