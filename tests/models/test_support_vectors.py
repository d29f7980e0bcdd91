import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from chemclass import SVM, cross_validate, select_parameter
from chemclass.algebra import machines

X, y = load_wine(return_X_y=True)
Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


@pytest.mark.parametrize("precomputed", [0, 1000])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "polynomial"])
def test_decision_values_are_scikit_learns(kernel, precomputed, monkeypatch):
    monkeypatch.setattr(machines, "_MOST_PRECOMPUTED", precomputed)
    name, divisor = kernel.replace("polynomial", "poly"), 3
    peer = OneVsRestClassifier(SVC(kernel=name, C=2, gamma=1, coef0=1)).fit(Z / divisor, y)
    ours = SVM(kernel, 2, divisor, priors="proportional", multiclass="rest").fit(X, y).responses(X)
    # LIBSVM stops within 1e-3 of the optimum, on a path that rounding can change.
    assert_allclose(ours, peer.decision_function(Z / divisor), atol=5e-3)


@pytest.mark.parametrize("precomputed", [0, 1000])
def test_the_vote_of_pairs_is_scikit_learns_with_balanced_weights(precomputed, monkeypatch):
    monkeypatch.setattr(machines, "_MOST_PRECOMPUTED", precomputed)
    classes = y + 2 * (np.arange(178) % 5 == 0) * (y > 0)
    peer = SVC(kernel="linear", class_weight="balanced", decision_function_shape="ovo")
    pairs, model = peer.fit(Z, classes).decision_function(Z), SVM().fit(X, classes)
    assert_allclose(model.machines_.margins(Z).T, pairs, atol=5e-3)
    table = np.full((178, 5, 5), np.inf)
    first, second = np.triu_indices(5, 1)
    table[:, first, second], table[:, second, first] = pairs, -pairs
    assert_allclose(model.responses(X), table.min(axis=2), atol=5e-3)
    wins = np.sort((table > 0).sum(axis=2))
    clear = wins[:, -1] > wins[:, -2]
    assert_array_equal(model.predict(X)[clear], peer.predict(Z)[clear])


def test_a_small_class_is_found_and_its_probabilities_have_equal_priors():
    rng, classes = np.random.default_rng(0), np.arange(2000) % 10 == 0
    rows = rng.normal(size=(2000, 2)) + classes[:, None]
    model = SVM().fit(rows[:1000], classes[:1000])
    assert model.predict(rows[1000:])[classes[1000:]].mean() > 0.65
    assert model.probabilities([0.5, 0.5])[0, 0] == pytest.approx(0.5, abs=0.06)


def test_probabilities_are_calibrated_once_when_first_needed_with_the_fitted_settings(monkeypatch):
    expected, fits, fit = SVM().fit(X, y).predict_proba(X), [], SVC.fit
    monkeypatch.setattr(SVC, "fit", lambda *given: fits.append(fit(*given)))
    model = SVM().fit(X, y).set_params(C=1e-6)
    model.predict(X)
    assert len(fits) == 1
    for _ in range(2):
        assert_array_equal(model.predict_proba(X), expected)
    assert len(fits) == 6


def test_the_solution_meets_the_optimality_conditions():
    model = SVM("rbf", C=0.5, priors="proportional").fit(X, y == 1)
    signed, support = model.machines_.coefficients[0], model.machines_.support
    margins = model.responses(X)[:, 0] * np.where(y == 1, -1, 1)
    assert signed.sum() == pytest.approx(0, abs=1e-12)
    assert abs(signed).max() == 0.5
    assert np.delete(margins, support).min() > 1 - 1e-3
    assert_allclose(margins[support[abs(signed) < 0.5]], 1, atol=1e-3)


def test_the_automatic_scale_follows_the_unit():
    small, large = (SVM("rbf", scaling="none").fit(Z * u, y).responses(Z * u) for u in (1e-6, 1e6))
    assert_allclose(small, large, atol=5e-3)


def test_platts_sigmoid_is_a_logistic_regression_on_softened_targets():
    scores, member = X[:, 12], y == 0
    targets = np.where(member, 60 / 61, 1 / 121)
    peer = LogisticRegression(alpha=1e-12, solver="newton-cholesky", tol=1e-12).fit(
        np.tile(scores, 2)[:, None], np.repeat([1, 0], 178), np.append(targets, 1 - targets)
    )
    expected = [peer.coef_.item(), peer.intercept_.item()]
    assert_allclose(machines.platt_sigmoid(scores, member), expected, rtol=1e-6)


def test_probabilities_are_calibrated_with_replicates_held_out_together():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 3)
    noise, classes = rng.normal(size=(60, 300))[groups], groups % 2
    grouped, leaky = (SVM().fit(noise, classes, g).sigmoids_[0] for g in (groups, "none"))
    assert expit(grouped.sum()) < 0.9 < expit(leaky.sum())


def test_selection_equals_refitting():
    model = SVM("rbf", n_components=3)
    selection = select_parameter(model, X, y, cv=3)
    folds = cross_validate(model.set_params(C=10.0), X, y, cv=3)
    assert_array_equal(folds.class_param.conf_mat, selection.conf_mats[2])
    held = folds.folds == folds.folds[0]
    assert_allclose(folds.responses[held], model.fit(X[~held], y[~held]).responses(X[held]))


def test_a_kernel_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="Autoscale X"):
        SVM("polynomial", kernel_scale=1, scaling="none").fit(X * 1e9, y)
