"""`groups` keep replicates together in every validation, and reach every step that takes them."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn import model_selection as sk
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import RFECV
from sklearn.pipeline import make_pipeline

import chemclass as cc

RNG = np.random.default_rng(0)
GROUPS = np.arange(120) % 40
Y = GROUPS % 2
# Noise, in which only a row's replicates tell its class.
X = RNG.normal(size=(40, 60))[GROUPS] + 0.1 * RNG.normal(size=(120, 60))

ERROR_RATES = {
    "cross_validate": lambda g: cc.cross_validate(cc.KNN(1), X, Y, None, g).class_param.er,
    "double": lambda g: cc.double_cross_validate(cc.KNN(), X, Y, None, g).class_param.er,
    "components": lambda g: cc.select_components(cc.PLSDA(), X, Y, None, g).error_rate.min(),
    "parameter": lambda g: cc.select_parameter(cc.KNN(), X, Y, groups=g).error_rate.min(),
    "search": lambda g: cc.Search(cc.KNN()).fit(X, Y, g).selection_.error_rate.min(),
    "analyse": lambda g: cc.analyse(cc.KNN(), X, Y, None, g, select=True).validation.class_param.er,
    "permutation": lambda g: cc.permutation_test(
        cc.KNN(1), X, Y, None, g, n_permutations=3
    ).observed["error_rate"],
}


@pytest.mark.parametrize("name", ERROR_RATES)
def test_replicates_do_not_flatter(name):
    assert ERROR_RATES[name](None) < 0.2 < 0.3 < ERROR_RATES[name](GROUPS)


def same_partition(first, second):
    return first is not None and np.array_equal(*(np.equal.outer(g, g) for g in (first, second)))


SEEN = []


class Witness(TransformerMixin, BaseEstimator):
    """Reads each row's group from the last column, and notes whether `fit` got the same."""

    def fit(self, X, y=None, groups=None):
        SEEN.append(same_partition(groups, X[:, -1]))
        return self

    def transform(self, X):
        return X[:, :-1]

    def __sklearn_is_fitted__(self):
        return True


class WitnessStep(cc.steps.Step):
    usage = "witness"

    def _learn(self, X, context):
        SEEN.append(same_partition(context.groups, X[:, -1]))

    def _apply(self, X):
        return X


class WitnessModel(cc.KNN):
    def _learn(self, X, codes, groups):
        SEEN.append(same_partition(groups, X[:, -1]))
        super()._learn(X, codes, groups)


class FastWitnessModel(cc.KNN):
    fast_folds = True

    def _predict_fold(self, X, classes, codes, groups, held_out, values):
        SEEN.append(same_partition(groups, X[:, -1]))
        return super()._predict_fold(X, classes, codes, groups, held_out, values)


@pytest.mark.parametrize("select", [False, True])
@pytest.mark.parametrize(
    ("model", "final_fits"),
    [
        (make_pipeline(Witness(), cc.PLSDA()), 1),
        (make_pipeline(WitnessStep(), cc.PLSDA()), 1),
        (cc.KNN(row_treatment=[WitnessStep()]), 1),
        (WitnessModel(), 1),
        (FastWitnessModel(), 0),
    ],
)
def test_the_folds_and_the_final_fit_get_the_groups(model, final_fits, select):
    SEEN.clear()
    cc.analyse(model, np.c_[X[:, :3], GROUPS], Y, 3, GROUPS, select=select, n_permutations=1)
    assert len(SEEN) >= 9 + final_fits - 3 and all(SEEN)


def test_a_step_with_folds_of_its_own_gets_the_groups():
    pipeline = make_pipeline(RFECV(cc.PLSDA(1), step=10, cv=sk.GroupKFold(3)), cc.PLSDA(1))
    fitted = cc.analyse(pipeline, X, Y, 3, GROUPS).model[0]
    with config_context(enable_metadata_routing=True):
        alone = RFECV(cc.PLSDA(1), step=10, cv=sk.GroupKFold(3)).fit(X, Y, groups=GROUPS)
    np.testing.assert_allclose(*(r.cv_results_["mean_test_score"] for r in (fitted, alone)))


@pytest.mark.parametrize(
    "model",
    [
        sk.GridSearchCV(cc.KNN(), {"n_neighbors": [1, 5]}, cv=sk.GroupKFold(3)),
        cc.Search(cc.KNN(), cv=sk.GroupKFold(3)),
    ],
)
def test_nested_searches_work_in_either_library(model):
    ours = cc.cross_validate(model, X, Y, sk.GroupKFold(3), GROUPS)
    with config_context(enable_metadata_routing=True):
        theirs = sk.cross_val_predict(model, X, Y, cv=sk.GroupKFold(3), params={"groups": GROUPS})
    assigned = ours.assigned_codes >= 0
    np.testing.assert_array_equal(ours.assigned_codes[assigned], theirs[ours.rows][assigned])
