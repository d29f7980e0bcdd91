from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.datasets import load_wine

from chemclass import DiscriminantAnalysis, cross_validate, select_components

MASS = pd.read_csv(Path(__file__).with_name("da_mass.csv"), comment="#")
X, y = load_wine(return_X_y=True)


def recorded_data():
    i, j = np.arange(1, 46)[:, None], np.arange(1, 6)
    classes = np.array([1, 1, 2, 3, 3, 3, 2, 1, 1])[i % 9]
    values = (i * i * 31 + i * j * j * 17 + j * 7) % 101 / 10 * j + classes * j % 4 * 2
    return values[:39], classes[:39, 0], values[39:]


@pytest.mark.parametrize(("key", "rows"), list(MASS.groupby(list(MASS.columns[:3]))))
def test_posteriors_equal_those_of_mass(key, rows):
    train, classes, new = recorded_data()
    model = DiscriminantAnalysis(int(key[2]) or None, *key[:2]).fit(train, classes)
    assert_allclose(model.predict_proba(new), rows[["p1", "p2", "p3"]], rtol=1e-9)


def test_canonical_scores_are_those_of_mass_at_unit_variance():
    train, classes, new = recorded_data()
    model = DiscriminantAnalysis(priors="proportional").fit(train, classes)
    rows = MASS.query("boundary == 'linear' and priors == 'proportional' and n_components == 0")
    scores = model.canonical_scores(train)
    assert_allclose(np.cov(scores.T), np.eye(2), atol=1e-12)
    # MASS makes the variance within the classes 1.
    within = sum(np.var(scores[classes == g], axis=0) * (classes == g).sum() for g in (1, 2, 3))
    rescaled = model.canonical_scores(new) / np.sqrt(within / (39 - 3))
    assert_allclose(abs(rescaled), abs(rows[["ld1", "ld2"]]), rtol=1e-9)


def test_quadratic_posteriors_follow_bayes_rule():
    scaled = X / X.std(axis=0)
    normals = [
        multivariate_normal(scaled[y == g].mean(axis=0), np.cov(scaled[y == g].T)) for g in range(3)
    ]
    joint = np.column_stack([normal.pdf(scaled) for normal in normals]) * np.bincount(y)
    model = DiscriminantAnalysis(None, "quadratic", "proportional", scaling="none").fit(X, y)
    assert_allclose(model.responses(X), joint / joint.sum(axis=1, keepdims=True), atol=1e-10)


@pytest.mark.parametrize("boundary", ["linear", "quadratic"])
def test_selection_equals_refitting_and_stops_where_the_covariance_is_singular(boundary):
    few = np.s_[::6]
    selection = select_components(DiscriminantAnalysis(boundary=boundary), X[few], y[few], cv=4)
    # The smallest class has 8 samples, and 6 of them train.
    assert selection.values[-1] == (13 if boundary == "linear" else 5)
    for count, conf_mat in zip(selection.values, selection.conf_mats, strict=True):
        alone = cross_validate(DiscriminantAnalysis(count, boundary), X[few], y[few], cv=4)
        assert (alone.class_param.conf_mat == conf_mat).all()


@pytest.mark.parametrize("boundary", ["linear", "quadratic"])
@pytest.mark.parametrize("scaling", ["none", "auto"])
@pytest.mark.parametrize(
    "extra",
    [np.full(len(X), 0.3), X[:, 0] - 2 * X[:, 12], y * 0.1, np.eye(len(X))],
    ids=["constant", "dependent", "constant within classes", "wide"],
)
def test_a_singular_covariance_suggests_pca(boundary, scaling, extra):
    singular = np.column_stack([X, extra])
    with pytest.raises(ValueError, match=r"singular.*PCA first"):
        DiscriminantAnalysis(boundary=boundary, scaling=scaling).fit(singular, y)
    assert DiscriminantAnalysis(3, boundary).fit(singular, y).score(singular, y) > 0.9


def test_a_class_of_one_sample_is_named():
    with pytest.raises(ValueError, match="of class 7 is singular"):
        DiscriminantAnalysis(boundary="quadratic").fit(X, [7, *y[1:]])
