"""What kNN, discriminant analysis, SVM, CART and back-propagation must all do."""

import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.utils.estimator_checks import parametrize_with_checks

from chemclass import CART, KNN, SVM, Backpropagation, DiscriminantAnalysis, load_model, save_model

X, y = load_wine(return_X_y=True)


@parametrize_with_checks(
    [KNN(), DiscriminantAnalysis(), SVM(), CART(), Backpropagation(n_epochs=60)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "model",
    [
        KNN(distance="mahalanobis"),
        DiscriminantAnalysis("auto", "quadratic"),
        SVM("rbf", n_components=4),
        CART(row_treatment="msc"),
        Backpropagation((3, 3), n_epochs=20),
    ],
    ids=repr,
)
def test_a_saved_model_answers_alike(model, tmp_path):
    fitted = clone(model).fit(X[::2], y[::2].astype(str))
    save_model(fitted, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert_array_equal(loaded.responses(X), fitted.responses(X))
    assert_array_equal(loaded.assign(X), fitted.assign(X))
