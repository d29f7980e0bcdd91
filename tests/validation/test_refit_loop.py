"""However a model shares work between folds, validation gives what a refit loop gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass.models.catalog import estimators

X, CODES = load_wine(return_X_y=True)
X, Y = X[:130:2, :6], CODES[:130:2]
CV = cc.VenetianBlinds(3)


def refit_loop(model):
    responses, accepted = np.empty((len(Y), 2)), np.empty((len(Y), 2), bool)
    for train, test in CV.split(X):
        fitted = clone(model).fit(X[train], Y[train])
        responses[test], accepted[test] = fitted.responses(X[test]), fitted.accepted(X[test])
    return responses, accepted


def assert_is_a_refit_loop(model):
    found, (responses, accepted) = cc.cross_validate(model, X, Y, CV), refit_loop(model)
    assert_allclose(found.responses, responses[found.rows], atol=1e-7)
    assert_array_equal(found.accepted, accepted[found.rows])


@pytest.mark.parametrize("rows", ["none", "log10+msc"])
@pytest.mark.parametrize("name", estimators())
def test_every_estimator(name, rows):
    model = estimators()[name](row_treatment=rows)
    assert_is_a_refit_loop(model.set_params(**{"n_components": 3} if name == "da" else {}))


@pytest.mark.parametrize("name", [n for n, kind in estimators().items() if kind.tuned_parameter])
def test_candidates_that_share_their_work(name):
    model = estimators()[name]()
    selection = cc.select_parameter(model, X, Y, cv=CV)
    for place in {0, len(selection.candidates) // 2}:
        accepted = refit_loop(clone(model).set_params(**selection.candidates[place]))[1]
        assigned = np.where(accepted.sum(axis=1) == 1, accepted.argmax(axis=1), 2)
        counts = np.bincount(3 * Y + assigned, minlength=6).reshape(2, 3)
        assert_array_equal(selection.conf_mats[place], counts)


class Trimmed(cc.PLSDA):
    def _learn(self, X, codes, groups):
        super()._learn(X[4:], codes[4:], None)


class FitsHalf(cc.KNN):
    def fit(self, X, y, groups=None):
        return super().fit(X[::2], y[::2])


@pytest.mark.parametrize(("model", "parent"), [(Trimmed(), cc.PLSDA()), (FitsHalf(), cc.KNN())])
def test_a_subclass_is_not_taken_for_its_parent(model, parent):
    assert not np.allclose(refit_loop(model)[0], refit_loop(parent)[0])
    assert_is_a_refit_loop(model)
