"""What people who know scikit-learn expect of every model."""

import numpy as np
import pyarrow
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.metrics import roc_auc_score

import chemclass as cc

TABLE, Y = load_wine(return_X_y=True, as_frame=True)
X, Y = TABLE.to_numpy(), Y.to_numpy()


@pytest.mark.parametrize(
    "model", [cc.PLSDA(1), cc.DiscriminantAnalysis(), cc.SVM(kernel="linear"), cc.CART()]
)
def test_variables_are_ranked_without_a_getter(model):
    rng, y = np.random.default_rng(0), np.arange(90) % 2
    values = rng.normal(size=(90, 6)) + 4 * np.outer(y, np.arange(6) == 4)
    for selector in (SelectFromModel(model, max_features=1), RFE(model, n_features_to_select=1)):
        assert selector.fit(values, y).get_support(indices=True).tolist() == [4]


@pytest.mark.parametrize("kind", [cc.SIMCA, cc.UNEQ, cc.PotentialFunctions])
def test_class_models_have_a_decision_function(kind):
    assert kind().fit(X, Y).decision_function(X).shape == (178, 3)
    two = kind().fit(X[:130], Y[:130])
    assert_array_equal(two.decision_function(X[:130]) > 0, two.predict(X[:130]))
    assert roc_auc_score(Y[:130], two.decision_function(X[:130])) > 0.9


def test_a_pyarrow_table_gives_its_column_names():
    model = cc.PLSDA().fit(pyarrow.Table.from_pandas(TABLE), Y)
    assert model.variables_ == list(TABLE)
    turned = pyarrow.Table.from_pandas(TABLE.iloc[:, ::-1])
    assert_allclose(model.responses(turned), model.responses(X))
    assert_allclose(*(cc.cross_validate(model, t, Y).responses for t in (turned, X)), atol=1e-9)


def test_the_training_rows_are_recognised_unless_the_caller_knows_better():
    model, rng = cc.KNN(1).fit(X, Y), np.random.default_rng(0)
    order = rng.permutation(len(Y))
    assert cc.evaluate(model, X[order], Y[order]).kind == "training"
    assert cc.evaluate(model, X, Y).class_param.ner < 1
    assert cc.evaluate(model, X, Y, kind="test").class_param.ner == 1
    assert cc.evaluate(model, rng.permuted(X, axis=0), Y).kind == "test"


@pytest.mark.parametrize("model", [cc.SIMCA(), cc.UNEQ(), cc.DiscriminantAnalysis(n_components=3)])
def test_models_on_principal_components_draw_them(model):
    from matplotlib.figure import Figure

    model.fit(X, Y)
    drawn = cc.plots.plot_scores(model, X, Y, Figure())
    points = np.vstack(
        [line.get_xydata() for line in drawn.lines if line.get_linestyle() == "None"]
    )
    assert_allclose(np.sort(points, axis=0), np.sort(model.scores(X)[:, :2], axis=0))
    assert len(cc.plots.plot_loadings(model, Figure())) >= 2
