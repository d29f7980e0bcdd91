"""What people's MATLAB scripts do, and the structs that they or chemclass 0.1 have saved."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recordings import recorded
from scipy.io import loadmat
from scipy.signal import savgol_filter
from sklearn.datasets import load_wine

from chemclass import toolbox as tb
from chemclass.parity.workspace import models_in

X, Y = load_wine(return_X_y=True)
X, Y = X[::3], Y[::3] + 1
OLD = Path(__file__).with_name("saved_by_0_1.mat")
NETWORK = tb.Struct(tb.backpropagationsettings([3], 0.1), iter=100)
ROUTINES = {
    "plsda": ((2, "auto", "bayes"), (2, "auto", "vene", 3, "max")),
    "knn": ((3, "euclidean", "auto"), (3, "euclidean", "auto", "vene", 3)),
    "da": ((2, "linear", 2, "auto"), ("vene", 3, 2, "quadratic", 2, "auto")),
    "svm": (("linear", 1, [], "auto"), ("linear", 1, [], "auto", "vene", 3)),
    "cart": ((), ("vene", 3)),
    "backpropagation": ((NETWORK,), (NETWORK, "vene", 3)),
}


@pytest.mark.parametrize("dropped", [1, 2])
@pytest.mark.parametrize("name", ROUTINES)
def test_class_numbers_with_a_gap_keep_their_places(name, dropped, tmp_path):
    data, y = X[dropped != Y], Y[dropped != Y]
    used, plain = np.unique(y), 1 + (y == 3)
    numbers = np.append(0, used)
    fit, cv = (getattr(tb, name + end) for end in ("fit", "cv"))
    fitting, validating = ROUTINES[name]
    model, validated = fit(data, y, *fitting), cv(data, y, *validating)
    assert model.class_param.conf_mat.shape == validated.class_param.conf_mat.shape == (3, 4)
    if name == "backpropagation":  # It has an output for the absent class too.
        assert model.output_pred.shape[1] == 3
    else:
        assert_array_equal(model.class_calc, numbers[fit(data, plain, *fitting).class_calc])
        assert_array_equal(validated.class_pred, numbers[cv(data, plain, *validating).class_pred])
    tb.save(tmp_path / "gap", model=model, cv=validated, X=data, y=y)
    assert not tb.parity(tmp_path / "gap").differences
    loaded = tb.load(tmp_path / "gap").model
    if name != "knn":
        assert_array_equal(getattr(tb, name + "pred")(data, loaded).class_pred, model.class_calc)
        assert [c or 0 for c in tb.to_native(loaded).assign(data)] == [*model.class_calc]


def test_plsda_and_the_helpers_have_a_column_for_an_absent_class():
    data, y = X[Y != 2], Y[Y != 2]
    model = tb.plsdafit(data, y, 2, "auto", "bayes")
    assert_allclose(model.yc, tb.data_pretreatment(data, "auto")[0] @ model.b, atol=1e-12)
    assert not model.yc[:, 1].any()
    thresholds = tb.plsdafindthr(model.yc, y).class_thr
    assert_allclose(thresholds, model.settings.thr)
    assert_array_equal(tb.plsdafindclass(model.yc, thresholds), model.class_calc)
    assert np.isnan(tb.plsdaroc(model).auc).tolist() == [False, True, False]
    assert set(tb.make_test(data, y, 0.3)[3]) == {1, 3}
    assert_array_equal(tb.wilks_lambda(data, y), tb.wilks_lambda(data, 1 + (y == 3)))


@pytest.mark.parametrize("rule", ["max", "bayes"])
@pytest.mark.parametrize("scaling", ["none", "cent", "auto", "rang"])
def test_a_class_of_identical_rows_is_recognised(rule, scaling):
    data, y = np.where((Y == 1)[:, None], X[0], X)[:, :6], 1 + (Y > 1)
    model = tb.plsdafit(data, y, 4, scaling, rule)
    cv = tb.plsdacv(data, y, 4, scaling, "vene", 4, rule)
    assert np.isfinite(model.prob).all()
    # MATLAB divides by the stored sd.
    assert model.settings.sc.min() > 0
    for assigned in (model.class_calc, cv.class_pred, tb.plsdapred(data, model).class_pred):
        assert (assigned[y == 1] == 1).all()


@pytest.mark.parametrize("name", ["da_pcalda", "da_pcaqda", "da_qda", "da_selection"])
def test_matlabs_discriminant_models_predict_and_are_saved_as_they_were(name, tmp_path):
    case = recorded(name)
    pred = tb.dapred(case.Xt, case.model)
    for field in case.pred.keys() - {"modelpca"}:
        assert_allclose(pred[field].squeeze(), case.pred[field], atol=1e-10)
    assert_array_equal(tb.to_native(case.model).predict(case.Xt), case.pred.class_pred)
    settings = case.model.settings
    arguments = (settings[name] for name in ("class_prob", "method", "num_comp", "pret_type"))
    tb.save(tmp_path / "ours", model=tb.dafit(case.X, case.y, *arguments))
    ours = loadmat(tmp_path / "ours.mat")["model"][0, 0]["settings"][0, 0]
    assert set(ours.dtype.names) == set(settings)
    assert ours["prob"].shape == (1, np.size(settings.prob))


def test_the_structs_of_chemclass_0_1_predict_what_they_did():
    old = tb.load(OLD)
    assert list(models_in(OLD)) == [f"runs.{name}.model" for name in old.runs]
    for name, run in old.runs.items():
        pred = getattr(tb, name.split("_")[0] + "pred")(old.new, run.model)
        for field, values in run.pred.items():
            if values.dtype == object:
                assert_array_equal(pred[field], values)
            else:
                assert_allclose(pred[field].squeeze(), values, 1e-9, 1e-12, err_msg=name)
        assert tb.to_native(run.model).n_features_in_ == 4


def test_an_svm_has_the_toolboxs_settings():
    model = tb.svmfit(X, 1 + (Y > 1), "linear", 1, [], "auto")
    settings, rows = model.settings, model.svind - 1
    assert np.isnan(settings.model_pca)
    assert_allclose(settings.data_scaled, tb.data_pretreatment(X, "auto")[0])
    assert_array_equal(settings.svind_data, X[rows])
    assert_array_equal(settings.svind_data_scaled, settings.data_scaled[rows])


def test_a_reserved_word_takes_an_underscore():
    struct = tb.Struct({"class": 1, "other_": 2})
    struct.class_ += 1
    assert (struct, struct.other_, dir(struct)) == (
        {"class": 2, "other_": 2},
        2,
        ["class_", "other_"],
    )


def test_load_and_save_add_mat_only_to_a_name_without_an_extension(tmp_path):
    for name, value in (("a", 1), ("b.v7", 2), ("c", 3)):
        tb.save(tmp_path / name, value=value)
    (tmp_path / "c.mat").rename(tmp_path / "c")
    (tmp_path / "a").mkdir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.mat", "b.v7", "c"]
    assert [tb.load(tmp_path / name).value for name in ("a", "b.v7", "c")] == [1, 2, 3]


def test_save_refuses_what_matlab_could_not_load_or_would_run_otherwise(tmp_path):
    half = np.broadcast_to(np.uint8(1), (2**14, 2**13))
    with pytest.raises(ValueError, match=r"save big: it takes 2\.0 GB"):
        tb.save(tmp_path / "a", big={"one": half, "cell": [half]})
    with pytest.raises(ValueError, match=r"save runs\{1\}: the toolbox has no rule 'largest'"):
        tb.save(tmp_path / "a", runs=[tb.plsdafit(X, Y, 2, "auto", "largest")])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["knn_mahalanobis", "knn_cityblock", "knn_jt"])
def test_distances_of_scaled_data(name):
    case = recorded(name)
    settings = case.model.settings
    train, new = (tb.test_pretreatment(rows, settings.param) for rows in (case.Xtrain, case.Xtest))
    tb.assert_same(tb.knn_calc_dist(train, new, settings.dist_type), case.pred.D)


def test_the_recorded_ranking_of_variables():
    case = recorded("measures_without_source")
    tb.assert_same(tb.wilks_lambda(case.X, case.y), (case.lam, case.rk))


def test_limits_from_eigenvalues():
    settings = recorded("pca_auto").model.settings
    limits = tb.calc_qt_limits(settings.Efull, settings.num_comp, len(settings.raw_data))
    assert_allclose(limits, [settings.tlim, settings.qlim])


def test_row_treatment_with_five_arguments():
    smooth, param = tb.data_pretreatment_rows(X, "smooth", 5.0, 2.0, [])
    assert_allclose(smooth, savgol_filter(X, 5, 2), atol=1e-9)
    slope, offset = np.polyfit(param.mean_vector, X[0], 1)
    new = tb.data_pretreatment_rows(X[0], "msc", np.nan, np.nan, param.mean_vector)[0]
    assert_allclose(new[0], (X[0] - offset) / slope)
    for blank in ([], np.nan):
        assert_array_equal(
            *(tb.data_pretreatment_rows(X, "msc", *more)[0] for more in ((), [blank] * 3))
        )


def test_the_manuals_line_for_each_menu_item_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tb.save("wines", Xtrain=X, class_train=Y, Xtest=X[::4], class_test=Y[::4])
    page = (Path(__file__).parents[2] / "docs" / "matlab.md").read_text(encoding="utf-8")
    lines, names = re.findall(r"^\| [A-Z]\w+: [^|]*\| `([^`]*)`", page, re.MULTILINE), {}
    exec("import chemclass as cc; from chemclass.toolbox import *", names)
    for line in lines:
        exec(line, names)
        plt.close("all")
    assert len(lines) > 30
    assert names["pred"].class_pred.shape == Y[::4].shape


def test_variable_labels_become_the_estimators_names():
    model = tb.knnfit(X[:, :2], Y, 1, "euclidean", "auto")
    model.labels.variable_labels = ["alcohol", "acid"]
    assert tb.to_native(model).variables_ == ["alcohol", "acid"]
