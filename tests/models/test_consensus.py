import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.datasets import load_breast_cancer, load_wine, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import chemclass as cc
from chemclass.algebra.folds import Fold
from chemclass.algebra.ridge_lda import KernelDiscriminant, screened_lda
from chemclass.algebra.temperature import calibrate
from chemclass.models import members
from chemclass.models.consensus import Consensus, kind_of
from chemclass.steps.rank import Rank

X, y = load_wine(return_X_y=True)


def spectra(sizes, points=60, noise=0.002, seed=0):
    """Give spectra with a small peak per class, under a large scatter effect and baseline."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, points)
    codes = np.arange(len(sizes)).repeat(sizes)
    peaks = np.exp(-(((axis - np.linspace(0.2, 0.8, len(sizes))[:, None]) / 0.08) ** 2))
    rows = (2 + np.sin(5 * axis) + 0.1 * peaks[codes]) * rng.uniform(0.7, 1.3, (len(codes), 1))
    return rows + rng.normal(size=(len(codes), 1)) / 5 + rng.normal(0, noise, rows.shape), codes


@pytest.fixture(scope="module")
def wines():
    return Consensus().fit(X[::3], y[::3])


def test_it_is_the_weighted_average_of_its_members(wines):
    each, table = wines.member_probabilities(X), wines.members_.sort_index()
    assert_allclose(each.sum(axis=1), 1)
    assert_allclose(table["weight"], table["log_loss"] ** -3 / (table["log_loss"] ** -3).sum())
    assert_allclose(wines.predict_proba(X), each @ table["weight"].to_numpy())
    assert (wines.assign(X) == y).mean() > 0.96
    assert wines.members_["weight"].is_monotonic_decreasing


def test_a_pls_member_assigns_as_the_model_that_its_row_names(wines):
    each = wines.member_probabilities(X)
    for number, row in wines.members_.query("method == 'PLS-DA'").iterrows():
        alone = cc.PLSDA(row["n_components"], row["scaling"], row["treatment"], "lda")
        assert_array_equal(each[..., number].argmax(axis=1), alone.fit(X[::3], y[::3]).predict(X))


def test_two_class_kernel_scores_are_kernel_ridges():
    rows, codes = make_circles(60, noise=0.1, random_state=0)
    K = rbf_kernel(rows, gamma=2.0)
    slopes, intercepts = KernelDiscriminant(K, np.arange(60), codes).fitted(0.1)
    centred = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    ridge = KernelRidge(0.1 * centred.trace() / 60, kernel="precomputed")
    expected = ridge.fit(centred, codes - 0.5).predict(centred)
    found = np.diff(K @ slopes.T + intercepts).ravel()
    # The landmarks' kernel matrix has 1e-9 added to its diagonal.
    assert_allclose(found / found.std(), expected / expected.std(), atol=1e-5)


def test_held_out_kernel_scores_are_those_of_plain_lda_on_the_training_rows():
    rows, codes = X[::3] / X.std(axis=0), y[::3]
    landmarks, test = np.arange(0, 60, 4), np.arange(1, 60, 5)
    K = rbf_kernel(rows, rows[landmarks], gamma=0.05)
    found = KernelDiscriminant(K, landmarks, codes).held_out_scores([Fold(test)], [0.3])[0]
    values, vectors = np.linalg.eigh(K[landmarks])
    F, train = (K - K.mean(axis=0)) @ vectors / np.sqrt(values), np.delete(np.arange(60), test)
    weights = 20 / np.bincount(codes)[codes]
    means = np.array([F[train][codes[train] == code].mean(axis=0) for code in range(3)])
    within = sum(weights[i] * np.outer(*[F[i] - means[codes[i]]] * 2) for i in train)
    metric = np.linalg.inv(within + 0.3 * (weights @ F**2).sum() / 60 * np.eye(15))

    def distances(points):
        gaps = points - means[:, None]
        return np.einsum("gri,ij,grj->gr", gaps, metric, gaps)

    expected = -distances(F[test]) / 2 / distances(means.mean(axis=0, keepdims=True)).mean()
    assert_allclose(found - found[0], expected - expected[0], atol=1e-6)


@pytest.mark.parametrize("gap", [0.5, 2, 50])
def test_the_temperature_minimises_the_log_loss(gap):
    codes = np.repeat([0, 1, 2], [10, 30, 60])
    scores = (np.random.default_rng(0).normal(size=(3, 100)) / gap + np.eye(3)[codes].T)[None]
    targets = (0.99 * np.eye(3)[codes].T + 0.01 / 3) / np.bincount(codes)[codes] / 3
    best = minimize_scalar(
        lambda f: -(targets * log_softmax(f * scores[0], axis=0)).sum(), bounds=(0, 100)
    )
    found = calibrate(scores, codes, 0.01)
    # The search ends within 12 / 2⁹ of the factor's logarithm.
    assert_allclose(found.factors, best.x, rtol=0.025)
    assert_allclose(found.losses, best.fun, rtol=2e-3)


def test_it_tells_spectra_from_tables():
    rng = np.random.default_rng(0)
    amounts = np.exp(rng.normal(size=(40, 200)) / 3 + 2 * rng.normal(size=200))
    diluted = amounts * rng.uniform(0.2, 5, (40, 1))
    smooth = spectra([10, 10], 200)[0]
    gaps = np.where(rng.random(smooth.shape) < 0.002, np.nan, smooth)
    tables = [X, load_breast_cancer().data, amounts, diluted, np.ones((5, 30))]
    tables.append(amounts[:, amounts.mean(axis=0).argsort()])
    assert {kind_of(table) for table in tables} == {"table"}
    noisy = spectra([10, 10], 200, noise=0.5)[0]
    assert set(map(kind_of, [smooth, smooth - smooth.mean(axis=0), noisy, gaps])) == {"spectra"}


@pytest.mark.parametrize("sizes", [(3, 3, 3), (2, 2), (1, 8, 8), (1, 1, 1)])
def test_it_works_with_the_smallest_classes(sizes):
    model = Consensus().fit(*spectra(sizes))
    new, truth = spectra([10] * len(sizes), seed=1)
    assert model.kind_ == "spectra"
    assert (model.predict(new) == truth).mean() > 0.9


def test_replicates_stay_together_in_its_inner_folds():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(24, 15)).repeat(3, axis=0) + rng.normal(0, 0.01, (72, 15))
    codes, groups = np.arange(72) // 36, np.arange(72) // 3
    assert Consensus().fit(rows, codes).members_["error_rate"].min() < 0.1
    model = Consensus().fit(rows, codes, groups)
    assert model.members_["error_rate"].min() > 0.2


def test_a_few_markers_among_many_variables_are_found_and_none_are_invented():
    rows, codes = np.random.default_rng(0).normal(size=(260, 600)), np.arange(260) % 2
    assert Consensus().fit(rows[:60], codes[:60]).members_["error_rate"].min() > 0.25
    rows[:, :2] += 2.5 * codes[:, None]
    model = Consensus().fit(100 + rows[:60], codes[:60])
    assert model.members_["method"].iloc[0] == "marker LDA"
    # No rule can have an error below 3.9% here.
    assert model.score(100 + rows[60:], codes[60:]) > 0.9


def test_screened_lda_is_scikit_learns_on_the_variables_with_the_largest_f():
    rows, codes = scale(X[np.r_[:45, 60:105, 130:175]]), np.arange(135) // 45
    kept, slopes, intercepts = screened_lda(rows, codes, [2, 4], [0.0])
    for count, slope, intercept in zip([2, 4], slopes, intercepts, strict=True):
        plain = make_pipeline(SelectKBest(k=count), LinearDiscriminantAnalysis()).fit(rows, codes)
        found, expected = rows[:, kept] @ slope.T + intercept, plain.decision_function(rows)
        assert_allclose(scale(np.diff(found).ravel()), scale(np.diff(expected).ravel()), atol=1e-9)


def test_a_changed_held_out_row_moves_no_other_prediction_of_its_fold():
    rows, codes = spectra([8, 8], noise=0.05)
    cv, changed, relabelled = [(np.arange(2, 14), [0, 1, 14, 15])], rows.copy(), codes.copy()
    changed[0], relabelled[0] = np.random.default_rng(0).normal(0, 1e3, 60), 1
    before = cc.cross_validate(Consensus(), rows, codes, cv).responses
    after = cc.cross_validate(Consensus(), changed, relabelled, cv).responses
    assert_allclose(after[1:], before[1:], rtol=1e-9)
    assert not np.allclose(after[0], before[0])


def test_few_landmarks_serve_for_many_rows_and_a_curved_boundary(monkeypatch):
    monkeypatch.setattr(members, "_MOST_LANDMARKS", 40)
    rows, codes = make_circles((900, 60), noise=0.1, factor=0.4, random_state=0)
    model = Consensus().fit(rows[::2], codes[::2])
    assert len(model.landmarks_) == 40
    assert cc.evaluate(model, rows[1::2], codes[1::2]).class_param.ner > 0.95
    assert list(model.left_out_) == ["log", "sqrt"]
    assert "cannot take: log, sqrt" in str(model._summaries()[0])


def test_a_new_negative_value_is_not_refused(wines):
    row = X[:1].copy()
    row[0, 7] = -0.01
    assert wines.predict(row).tolist() == [0]


def test_windows_wider_than_a_stretch_are_left_out():
    rows, codes = spectra([6, 6])
    table = pd.DataFrame(rows, columns=np.r_[900:980:2, 1500:1540:2])
    model = Consensus(row_treatment="range:900:1530").fit(table, codes)
    assert {name.split(":")[1] for name in model.left_out_} == {"31"}
    assert "1500 to 1530 has only 16" in model.left_out_["savgol:31:2:1"]


def test_constant_data_are_refused():
    with pytest.raises(ValueError, match="too little variation"):
        Consensus().fit(np.ones((12, 3)), [0, 1] * 6)
    with pytest.raises(ValueError, match="kind='nir' is unknown"):
        Consensus(kind="nir").fit(X, y)


def test_a_saved_consensus_answers_alike(wines, tmp_path):
    cc.save_model(wines, tmp_path / "model")
    loaded = cc.load_model(tmp_path / "model")
    assert_array_equal(loaded.responses(X), wines.responses(X))
    pd.testing.assert_frame_equal(loaded.members_, wines.members_)


@pytest.mark.parametrize("towards", [-np.inf, np.inf])
def test_ranks_do_not_depend_on_the_last_digit(towards):
    values = np.asarray(X)
    ranks = Rank().fit(values)
    assert_allclose(ranks.transform(np.nextafter(values, towards)), ranks.transform(values))


def test_ranks_are_scipys_mid_ranks():
    from scipy.stats import rankdata

    assert_allclose(Rank().fit_transform(X), (rankdata(X, axis=0) - 0.5) / len(X))
    many = np.random.default_rng(0).lognormal(size=(3000, 2))
    assert_allclose(Rank().fit_transform(many), rankdata(many, axis=0) / 3000, atol=1 / 500)
