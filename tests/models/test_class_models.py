"""SIMCA, UNEQ and potential functions, against other libraries and slow, obvious versions."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from ddsimca import ddsimca
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass import SIMCA, UNEQ, PotentialFunctions
from chemclass.algebra.arrays import RankError
from chemclass.algebra.pca import Pca
from chemclass.measures import balanced_threshold

X, CODES = load_wine(return_X_y=True)
Y = np.array(["barolo", "grignolino", "barbera"])[CODES]
BAROLO = X[Y == "barolo"]
methods = pytest.mark.parametrize("method", [SIMCA, UNEQ, PotentialFunctions])


def autoscaled(rows, training):
    return (rows - training.mean(axis=0)) / training.std(axis=0, ddof=1)


@parametrize_with_checks(
    [SIMCA(), UNEQ(), PotentialFunctions(), PotentialFunctions(n_components=None)],
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("scaling", ["auto", "cent"])
@pytest.mark.parametrize("n_rows", [11, 59])
def test_data_driven_simca_equals_ddsimca(scaling, n_rows):
    table = pd.DataFrame(X).rename(columns=str)
    table.insert(0, "Class", Y)
    theirs = ddsimca(table[:n_rows], 6, scale=scaling == "auto").predict(table, alpha=0.1)
    for count in range(1, 7):
        model = SIMCA(count, scaling, alpha=0.1, limits="training").fit(X[:n_rows])
        expected = theirs.as_df(count)
        assert_allclose(model.distances(X)[:, 0], expected["f"], rtol=1e-8)
        assert_allclose(-model.thresholds_[0], theirs.outcomes["eCrit"][count - 1])
        assert_array_equal(model.accepted(X)[:, 0], expected["decision"] == "in")


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 12))
def test_pca_of_any_shape_equals_a_plain_svd(n, p, count):
    rows = np.random.default_rng(n * p).normal(size=(n, p))
    before, pca = rows.copy(), Pca.learn(rows, count)
    _, values, right = np.linalg.svd(rows, full_matrices=False)
    assert_array_equal(rows, before)
    assert_allclose(pca.eigenvalues, values**2 / max(n - 1, 1))
    assert_allclose(np.abs(right[:count] @ pca.loadings), np.eye(min(n, p, count)), atol=1e-10)


def test_automatic_components_are_those_above_the_mean_eigenvalue():
    expected = (np.linalg.eigvalsh(np.corrcoef(X.T)) > 1).sum()
    assert Pca.reduce(autoscaled(X, X), "auto").loadings.shape == (13, expected)
    assert Pca.reduce(X[:, :1], "auto").loadings.shape == (1, 1)


def test_distances_and_threshold_follow_their_definitions():
    scaled, n = autoscaled(X, BAROLO), len(BAROLO)
    pca = PCA(3).fit(autoscaled(BAROLO, BAROLO))
    t2 = (pca.transform(scaled) ** 2 / pca.explained_variance_).sum(axis=1)
    q = ((scaled - pca.inverse_transform(pca.transform(scaled))) ** 2).sum(axis=1)
    t2_limit = 3 * (n - 1) / (n - 3) * stats.f.ppf(0.95, 3, n - 3)
    simca, uneq = (method(3, target="barolo").fit(X, Y) for method in (SIMCA, UNEQ))
    found = simca.diagnostics(X)
    assert_allclose([found.t2, found.q], [t2, q])
    reduced = np.column_stack([t2 / t2_limit, q / found.q_limit])
    assert_allclose(simca.distance_parts(X)[:, 0], reduced)
    assert_allclose(simca.distances(X)[:, 0], np.hypot(*reduced.T))
    assert_allclose(uneq.distances(X)[:, 0], reduced[:, 0])
    distances = reduced[:, 0]
    crossing = next(
        cut
        for cut in np.linspace(0, distances.max(), 101)
        if (distances[:n] <= cut).mean() > (distances[n:] > cut).mean()
    )
    assert_allclose(uneq.thresholds_, [-crossing, crossing])


@pytest.mark.parametrize(("n_equal", "expected"), [(0, 1), (1, 1), (2, 1), (3, 2), (4, 2)])
def test_threshold_is_the_middle_of_the_equal_rates(n_equal, expected):
    sensitivity, specificity = np.array([(0, 1), *[(1, 1)] * n_equal, (1, 0)]).T
    assert balanced_threshold(np.arange(n_equal + 2), sensitivity, specificity) == expected


@given(st.integers(0, 999), st.integers(1, 800), st.floats(0.05, 3))
def test_log_potential_is_a_kernel_density_even_where_that_underflows(seed, width, smoothing):
    members, new = np.random.default_rng(seed).normal(3, 2, size=(2, 8, width))
    model = PotentialFunctions(smoothing, None, scaling="none").fit(members)
    kernels = stats.norm.logpdf(new[:, None], members, smoothing * members.std(axis=0, ddof=1))
    expected = logsumexp(kernels.sum(axis=2), axis=1) - np.log(8)
    assert_allclose(model.responses(new)[:, 0], expected, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("percentile", [1, 50, 93, 100])
def test_potential_threshold_interpolates_the_potentials(percentile):
    model = PotentialFunctions(0.7, 3, target="barolo", percentile=percentile).fit(X[19:], Y[19:])
    falling = -np.sort(-np.exp(model.responses(BAROLO[19:])[:, 0]))
    position = percentile * 40 / 100
    assert_allclose(np.exp(model.thresholds_[0]), np.interp(position, range(1, 41), falling))
    one_by_one = [model.accepted(row)[0, 0] for row in BAROLO[19:]]
    assert sum(one_by_one) == np.ceil(position) - 1


@pytest.mark.parametrize("model", [SIMCA(3), UNEQ(3), PotentialFunctions(0.5, None)])
@pytest.mark.parametrize("alpha", [None, 0.2])
def test_alpha_holds_for_new_members(model, alpha):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(4000, 3)) @ rng.normal(size=(3, 10)) + rng.normal(0, 0.3, (4000, 10))
    fitted = clone(model).set_params(alpha=alpha).fit(rows[:1000])
    # The threshold's sampling error is about 0.007 at 5%, and 0.013 at 20%.
    assert fitted.accepted(rows[1000:])[:, 1].mean() == pytest.approx(alpha or 0.05, abs=0.03)


def test_replicates_and_copies_do_not_vouch_for_each_other():
    model = PotentialFunctions(0.8, None, alpha=0.2)
    twice = np.repeat(BAROLO, 2, axis=0)
    jittered = twice * np.random.default_rng(0).normal(1, 1e-6, twice.shape)
    single = clone(model).fit(BAROLO).thresholds_
    assert_allclose(clone(model).fit(twice).thresholds_, single, rtol=0.02)
    assert_allclose(model.fit(jittered, groups=np.arange(118) // 2).thresholds_, single, rtol=0.02)


@methods
def test_stated_alpha_ignores_other_samples(method):
    with_others = method(target="barolo", alpha=0.05).fit(X, Y)
    for alone in (method(target="barolo").fit(BAROLO), method().fit(BAROLO, Y[:59])):
        assert alone.classes_.tolist() == ["barolo", "not barolo"]
        assert_allclose(alone.thresholds_, with_others.thresholds_)
        assert_array_equal(alone.assign(X), with_others.assign(X))
        assert cc.evaluate(alone, X, Y).class_param.conf_mat.sum(axis=1).tolist() == [59, 119]


@methods
def test_combined_model_is_its_single_models(method):
    settings = {"row_treatment": "msc"} | (
        {"percentile": 95} if method is PotentialFunctions else {}
    )
    combined = method(**settings).fit(X, Y)
    singles = [method(**settings, target=c).fit(X, Y) for c in combined.classes_]
    table = np.column_stack([single.accepted(X)[:, 0] for single in singles])
    assert_array_equal(combined.accepted(X), table)
    assert_allclose(combined.distances(X), np.hstack([single.distances(X) for single in singles]))
    assert_array_equal(pd.isna(combined.assign(X)), table.sum(axis=1) != 1)
    chosen = combined.predict(X)[:, None] == combined.classes_
    assert_array_equal(table[chosen], table.any(axis=1))
    if method is not PotentialFunctions:
        second = combined.diagnostics(X, of=combined.classes_[1])
        assert_allclose(second.q, singles[1].diagnostics(X).q)
    assert not hasattr(combined, "predict_proba")


@methods
def test_test_sets_may_lack_classes(method):
    model = method(target=1).fit(X, CODES)
    strangers = cc.evaluate(model, X[:59], CODES[:59])
    assert strangers.classes.tolist() == [1, "not 1"]
    assert strangers.class_param.conf_mat.sum(axis=1).tolist() == [0, 59]
    assert model.score(X, CODES) == pytest.approx(cc.evaluate(model, X, CODES).class_param.accuracy)
    assert cc.evaluate(method().fit(X, CODES), X[:59], CODES[:59]).classes.tolist() == [0, 1, 2]


@methods
def test_refitting_forgets_the_former_target(method):
    model = method().fit(BAROLO, Y[:59])
    assert len(cc.cross_validate(model, X, Y).classes) == len(model.fit(X, Y).classes_) == 3


@methods
@pytest.mark.parametrize("settings", [{}, {"target": "barolo"}, {"alpha": 0.1}])
def test_selection_equals_refitting_every_value(method, settings):
    model, folds = method(**settings), np.arange(len(X)) % 3
    values = model.tuned_values[:9:4]
    found = cc.select_parameter(model, X, Y, values=values, cv=cc.VenetianBlinds(3))
    for value, conf_mat in zip(values, found.conf_mats, strict=True):
        model.set_params(**{model.tuned_parameter: value})
        parts = [
            cc.evaluate(model.fit(X[folds != f], Y[folds != f]), X[folds == f], Y[folds == f])
            for f in range(3)
        ]
        assert_array_equal(conf_mat, sum(part.class_param.conf_mat for part in parts))


@methods
def test_cross_validation_of_target_samples_alone(method):
    result = cc.cross_validate(method(), BAROLO, Y[:59], cv=cc.VenetianBlinds(2))
    expected = method().fit(BAROLO[::2]).accepted(BAROLO[1::2])
    assert_array_equal(result.accepted[1::2], expected)
    assert "barolo" in repr(cc.cross_validate(method(), BAROLO, Y[:59]))


@methods
def test_roc_runs_over_the_distance_also_in_a_pipeline(method):
    pipeline = make_pipeline(FunctionTransformer(np.log), method(target=2))
    result = cc.cross_validate(pipeline, X, CODES)
    assert_allclose(result.roc().auc, roc_auc_score(CODES == 2, result.responses[:, 0]))
    assert result.auc[0] > 0.5


@methods
@pytest.mark.parametrize("settings", [{}, {"target": 1, "alpha": 0.1, "n_components": 3}])
def test_saved_model_answers_alike(method, settings, tmp_path):
    model = method(**settings).fit(X, CODES)
    cc.save_model(model, tmp_path / "model.npz")
    loaded = cc.load_model(tmp_path / "model.npz")
    assert_array_equal(loaded.responses(X), model.responses(X))
    assert_array_equal(loaded.assign(X), model.assign(X))


@methods
def test_a_constant_variable_changes_nothing(method):
    padded = np.column_stack([X, np.where(Y == "barolo", 0.3, X[:, 0])])
    model = method(n_components=2, target="barolo")
    found, expected = (model.fit(x, Y).responses(x) for x in (padded, X))
    assert_allclose(found, expected)


def test_selection_stops_at_the_smallest_class():
    # Four rows of barolo train in each fold: rank 3, and SIMCA needs one for the residuals.
    for method, most in ((SIMCA, 2), (UNEQ, 3)):
        assert cc.select_components(method(), X[54:], Y[54:], cv=5).values[-1] == most
        with pytest.raises(RankError, match=f"class 'barolo' with 4 .* at most {most}"):
            cc.cross_validate(method(4), X[54:], Y[54:], cv=5)


def test_potentials_hold_no_square_matrix():
    rows = np.random.default_rng(0).normal(size=(3000, 2))
    PotentialFunctions().fit(rows[:9])
    tracemalloc.start()
    PotentialFunctions().fit(rows).responses(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2


@pytest.mark.parametrize(
    ("model", "rows", "message"),
    [
        (SIMCA(target="chianti"), X, "'chianti' is not in y"),
        (SIMCA(target=["barolo"]), X, "must be one class"),
        (SIMCA(alpha=5), X, "alpha=5"),
        (UNEQ(0), X, "n_components=0"),
        (SIMCA(), X[:60], "'grignolino' with 1 sample"),
        (SIMCA(), np.ones((9, 3)), "too little variation"),
        (PotentialFunctions(1, None), np.ones((9, 3)), "No variable varies"),
        (PotentialFunctions(0), X, "smoothing=0"),
        (PotentialFunctions(1e-200), X, "at least"),
        (PotentialFunctions(percentile=101), X, "percentile=101"),
        (PotentialFunctions(n_components=14), X, "class 'barbera'"),
    ],
)
def test_bad_input_is_named(model, rows, message):
    with pytest.raises(ValueError, match=message):
        model.fit(rows, Y[: len(rows)])


def test_an_unnamed_target_is_not_taken_for_absent():
    with pytest.raises(ValueError, match="fitted without y"):
        cc.evaluate(SIMCA().fit(BAROLO), X, Y)
