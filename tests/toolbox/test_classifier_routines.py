"""The toolbox's kNN, DA, SVM, CART and network routines, where no recorded case covers them."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat
from scipy.spatial.distance import cdist
from scipy.stats import chi2
from sklearn.datasets import load_wine
from sklearn.svm import SVC

from chemclass import toolbox as tb

X, codes = load_wine(return_X_y=True)
X, y = X[::2], codes[::2] + 1
TWO = 1 + (y > 1)
NAMES = np.array(["oak", "ash", "elm"])


def network(hidden):
    return tb.Struct(tb.backpropagationsettings(hidden, 0.05), iter=40)


def through_a_file(model, path):
    def struct(value):
        is_struct = isinstance(value, dict)
        return tb.Struct({k: struct(v) for k, v in value.items()}) if is_struct else value

    savemat(path, {"model": model}, long_field_names=True)
    return struct(loadmat(path, simplify_cells=True, mat_dtype=True)["model"])


FITS = {
    "lda": lambda c: (tb.dafit(X, c, 2, "linear"), tb.dapred),
    "qda": lambda c: (tb.dafit(X, c, 1, "quadratic", 1, "msc", "auto"), tb.dapred),
    "svm": lambda c: (tb.svmfit(X, c, "rbf", 1, 2, "snv", "auto", 1), tb.svmpred),
    "linear svm": lambda c: (tb.svmfit(X, c, "linear", 1, [], "auto"), tb.svmpred),
    "cart": lambda c: (tb.cartfit(X, c), tb.cartpred),
    "network": lambda c: (
        tb.backpropagationfit(X, c, network([2, 1]), random_state=0),
        tb.backpropagationpred,
    ),
}


@pytest.mark.parametrize("classes", [TWO, NAMES[TWO - 1]], ids=["numbers", "text"])
@pytest.mark.parametrize("name", FITS)
def test_a_model_from_a_file_predicts_what_it_calculated(name, classes, tmp_path):
    model, predict = FITS[name](classes)
    loaded = through_a_file(model, tmp_path / "model.mat")
    pred = predict(X, loaded)
    assert_array_equal(pred.pop("class_pred"), model.class_calc)
    assert_array_equal(pred.pop("class_pred_string", 0), model.get("class_calc_string", 0))
    if pred.pop("modelpca", None):
        assert_allclose(pred.pop("T"), model.settings.modelpca.T, atol=1e-12)
    for field, values in pred.items():
        assert_allclose(values, model[field], atol=1e-12)
    assert predict(X[5], loaded).class_pred == model.class_calc[5]
    assigned = model.class_calc > 0
    native = tb.to_native(loaded).predict(X[assigned])
    assert_array_equal(native, model.get("class_calc_string", model.class_calc)[assigned])


def test_knn_lets_a_class_without_votes_win_but_its_estimator_does_not():
    train, classes = [9, 1, -1], [1, 2, 3]
    assert tb.knnpred([0], train, classes, 2, "euclidean", "none").class_pred == 1
    model = tb.knnfit(train, classes, 2, "euclidean", "none")
    assert tb.to_native(model).predict([[0]]) == 2


def test_knn_selection_is_nan_past_the_size_of_a_fold():
    res = tb.knnksel(X[::10], y[::10], "cityblock", "auto", "vene", 9)
    assert np.isnan(res.er).tolist() == [False] * 8 + [True] * 2
    assert [len(cell) for cell in res.class_pred] == [9] * 8 + [0] * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda X, *p: tb.knnfit(X, y, 3, "euclidean", *p).D,
        lambda X, *p: tb.knnpred(X[:9], X, y, 3, "cityblock", *p).D,
        lambda X, *p: tb.knncv(X, y, 3, "euclidean", *p, "cont", 5).class_pred,
        lambda X, *p: tb.knnksel(X, y, "euclidean", *p, "vene", 5).er,
        lambda X, *p: tb.dafit(X, y, 1, "linear", 3, *p).prob,
        lambda X, *p: tb.dacv(X, y, "vene", 5, 1, "linear", 3, *p).class_pred,
        lambda X, *p: tb.dacompsel(X, y, "vene", 5, 1, "linear", *p, 4).er,
        lambda X, *p: tb.svmfit(X, TWO, "rbf", 1, 2, *p, 0).dist,
        lambda X, *p: tb.svmcv(X, TWO, "rbf", 1, 2, *p, "vene", 5).class_pred,
        lambda X, *p: tb.svmcostsel(X, TWO, "linear", *p, "vene", 3).average_svind,
    ],
)
def test_the_6x_form_treats_the_rows_first(call):
    snv = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, ddof=1, keepdims=True)
    assert_allclose(call(X, "snv", "auto"), call(snv, "auto"), atol=1e-6)


def test_canonical_loadings_solve_fishers_eigenproblem():
    model, centred = tb.dafit(X, y, 1, "linear"), X - X.mean(axis=0)
    within = sum(np.cov(X[y == g].T, ddof=0) * (y == g).sum() for g in (1, 2, 3))
    ratios = np.sort(np.linalg.eigvals(np.linalg.solve(within, centred.T @ centred)).real)
    assert_allclose(centred.T @ centred @ model.L, within @ model.L * ratios[:-3:-1], rtol=1e-7)
    assert_allclose(model.S, centred @ model.L, atol=1e-10)
    assert_allclose(model.S.var(axis=0, ddof=1), 1)
    assert_allclose(model.Lstd, model.L * X.std(axis=0, ddof=1)[:, None])


def test_component_selection_equals_validation_and_stops_as_pca_does():
    res = tb.dacompsel(X, y, "vene", 5, 2, "quadratic", "auto", 15)
    assert res.er[3] == tb.dacv(X, y, "vene", 5, 2, "quadratic", 4, "auto").class_param.er
    assert len(res.er) == 13
    assert res.er[12] == res.er[11]
    few = tb.dacompsel(X[::4], y[::4], "vene", 5, 2, "quadratic", "auto", 8)
    assert np.isnan(few.er[[0, -1]]).tolist() == [False, True]


def test_multinormality_follows_its_formula():
    result = tb.damultinormality(X[:, :4])
    squares = (
        cdist(
            X[:, :4], [X[:, :4].mean(axis=0)], "mahalanobis", VI=np.linalg.inv(np.cov(X[:, :4].T))
        )
        ** 2
    )
    assert_allclose(result[:, 1], np.sort(squares[:, 0]))
    assert_array_equal(result[:, 0], squares[:, 0].argsort() + 1)
    assert_allclose(result[:, 2], chi2.ppf((np.arange(len(X)) + 0.5) / len(X), 4))
    drawn = plt.gcf().axes[0].lines[0].get_xydata()
    plt.close()
    assert_array_equal(drawn.T, result.T[[2, 1]])


def test_svm_fields_give_the_distance():
    model, Z = tb.svmfit(X, TWO, "linear", 1, 2, "auto"), tb.data_pretreatment(X, "auto")[0] / 2
    signs = 3 - 2 * TWO[model.svind - 1]
    assert_allclose(model.b, model.alpha * signs @ Z[model.svind - 1])
    assert_allclose(model.dist, Z @ model.b + model.bias)
    assert_array_equal(model.class_calc, np.where(model.dist > 0, 1, 2))
    assert_allclose(model.prob.sum(axis=1), 1)
    assert (np.diff(model.prob[model.dist.argsort(), 0]) > 0).all()


def test_cost_selection_equals_a_loop_over_scikit_learn():
    res, errors, sizes = tb.svmcostsel(X, TWO, "rbf", "auto", "vene", 2), np.zeros(2), []
    for fold in (0, 1):
        (Z, param), truth = tb.data_pretreatment(X[1 - fold :: 2], "auto"), TWO[fold::2]
        peer = SVC(C=10, gamma=1 / 2.26**2).fit(Z, TWO[1 - fold :: 2] == 1)
        wrong = peer.predict(tb.test_pretreatment(X[fold::2], param)) != (truth == 1)
        errors += np.bincount(truth - 1, wrong)
        sizes.append(len(peer.support_))
    assert res.er.shape == (5, 16)
    assert res.er[2, 11] == pytest.approx(np.mean(errors / np.bincount(TWO - 1)))
    assert res.average_svind[2, 11] == np.mean(sizes)


def test_tree_and_network_validation_equal_fitting_each_fold():
    tree = tb.cartpred(X[::2], tb.cartfit(X[1::2], y[1::2]))
    assert_array_equal(tb.cartcv(X, y, "vene", 2).class_pred[::2], tree.class_pred)
    fitted = tb.backpropagationfit(X[1::2], y[1::2], network([4, 3]), random_state=1)
    cv = tb.backpropagationcv(X, y, network([4, 3]), "vene", 2, random_state=1)
    assert_array_equal(cv.class_pred[::2], tb.backpropagationpred(X[::2], fitted).class_pred)


def test_a_network_keeps_its_own_settings_and_leaves_the_starting_weights():
    settings, start = network(2), [np.ones((14, 2)), np.ones((2, 3))]
    model = tb.backpropagationfit(X, y, settings, initial_W=start)
    settings.iter = 1
    assert model.settings.network_settings.iter == len(model.settings.error) == 40
    assert (start[0] == 1).all()


def in_an_object(kind):
    return tb.Struct(type=kind, settings=tb.Struct(net=object()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tb.knnfit(X, y, len(X), "euclidean", "auto"), "only 88 training samples"),
        (lambda: tb.knnfit(X, y, 3, "euclid", "auto"), "dist_type='euclid'"),
        (
            lambda: tb.knnfit(range(20_002), [1, 2] * 10_001, 1, "cityblock", "none"),
            "chemclass.KNN",
        ),
        (lambda: tb.dafit(X, y, 3, "linear"), "class_prob=3"),
        (lambda: tb.dafit(X[::9], y[::9], 1, "linear"), "PCA first"),
        (lambda: tb.damultinormality(X[:9]), "PCA first"),
        (lambda: tb.svmfit(X, y, "linear", 1, [], "auto"), "takes two"),
        (lambda: tb.svmfit(X, TWO, "rbf", 1, [], "auto"), "kernelpar"),
        (lambda: tb.svmpred(X, in_an_object("svm")), "again with svmfit"),
        (lambda: tb.cartpred(X, in_an_object("cart")), "again with cartfit"),
        (lambda: tb.cartfit(X, y, ["pH"]), "var_labels has 1"),
        (lambda: tb.backpropagationfit(X, y, network(2), initial_W=[X]), "initial_W"),
        (lambda: tb.backpropagationfit(X, y, network(2) | {"alpha": 2}), "alpha=2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_knn_validates_on_blocks_that_hold_out_a_whole_class():
    expected = []
    for block in np.split(np.arange(88), 2):
        train = np.setdiff1d(np.arange(88), block)
        expected += [*y[train][cdist(X[block], X[train]).argmin(axis=1)]]
    call = ("euclidean", "none", "cont", 2)
    assert_array_equal(tb.knncv(X[:88], y[:88], 1, *call).class_pred, expected)
    assert_array_equal(tb.knnksel(X[:88], y[:88], *call).class_pred[0], expected)


@pytest.mark.parametrize("distance", ["jt", "gle", "ct4"])
def test_two_rows_of_zeros_are_each_other_s_last_neighbours(distance):
    bits, classes = [[0, 0], [0, 0], [1, 0], [1, 1]], [1, 1, 2, 2]
    model = tb.knnfit(bits, classes, 3, distance, "none")
    assert_array_equal(np.argwhere(np.isnan(model.D)), [[0, 0], [0, 1], [1, 0], [1, 1]])
    assert model.neighbors[:2].tolist() == [[3, 4, 2], [3, 4, 1]]
    assert tb.knncv(bits, classes, 1, distance, "none", "vene", 4).class_pred.tolist() == [2] * 4
