import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recordings import CASES, recorded, without_column
from scipy.io import loadmat, savemat
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass import toolbox as tb

X, Y = load_wine(return_X_y=True)
Y = Y + 1
PREDICT = {
    "plsda_tall_auto_bayes": tb.plsdapred,
    "plsda_named_auto_bayes": tb.plsdapred,
    "plsda_v6_msc": tb.plsdapred,
    "simca_named": tb.simcapred,
    "uneq_main": tb.uneqpred,
    "pot_pcs": tb.potpred,
    "pot_raw": tb.potpred,
    "drawn_backprop_thr": tb.backpropagationpred,
}


@pytest.fixture
def reloaded(tmp_path):
    def through_a_file(value):
        tb.save(tmp_path / "value.mat", value=value)
        return tb.load(tmp_path / "value.mat").value

    return through_a_file


def layout(path):
    """Give the shape and class of every leaf, as SciPy reads it."""

    def walk(value, name):
        if value.dtype.names:
            for field in set(value.dtype.names) - {"eigmat", "Tmat"}:
                yield from walk(value[0, 0][field], f"{name}.{field}")
            return
        # Rounding decides between 100 and 101 steps of a sweep.
        yield (
            name,
            (
                tuple(min(size, 100) for size in value.shape),
                value.dtype.str[1 : 2 + (value.dtype.kind != "U")],
            ),
        )
        if value.dtype == object:
            for index, cell in enumerate(value.flat):
                yield from walk(cell, f"{name}{{{index}}}")

    variables = loadmat(path, mat_dtype=True).items()
    return dict(leaf for name, value in variables if name[0] != "_" for leaf in walk(value, name))


@pytest.mark.parametrize("name", [*PREDICT, "knn_jt", "pca_auto"])
def test_saved_results_have_the_recorded_shapes_and_classes(name, tmp_path):
    case = recorded(name)
    tb.save(tmp_path / "loaded.mat", case)
    expected = layout(CASES / f"{name}.mat")
    assert layout(tmp_path / "loaded.mat") == expected
    if not name.startswith("drawn"):
        names = {routine: getattr(tb, routine) for routine in tb.__all__}
        exec(case.script, names, case)
        tb.save(tmp_path / "ours.mat", case)
        ours = layout(tmp_path / "ours.mat")
        assert {key for key in ours | expected if ours.get(key) != expected.get(key)} <= {
            "cv.rmsec"
        }


@pytest.mark.parametrize("name", [*PREDICT, "knn_jt"])
def test_a_matlab_model_predicts_converts_and_is_saved(name, tmp_path):
    case = recorded(name)
    if name in PREDICT:
        tb.assert_same(PREDICT[name](case.Xtest, case.model), case.pred)
    cc.save_model(tb.to_native(case.model), tmp_path / "model")
    accepted = cc.load_model(tmp_path / "model").accepted(case.Xtest)
    if "target_class" in case.model.settings:
        assert_array_equal(accepted[:, 0], case.pred.class_pred)
    else:
        assigned = (accepted.argmax(axis=1) + 1) * (accepted.sum(axis=1) == 1)
        assert_array_equal(assigned, case.pred.class_pred)


def test_a_converted_model_keeps_its_class_names():
    case = recorded("plsda_named_auto_bayes")
    native = tb.to_native(case.model)
    assert [c or "not assigned" for c in native.assign(case.Xtest)] == [
        *case.pred.class_pred_string
    ]
    assert cc.evaluate(native, case.Xtest, case.class_test).class_param.ner == case.test_param.ner


def test_roc_and_projection_of_matlab_models():
    case, pca = recorded("plsda_tall_auto_bayes"), recorded("pca_cent")
    assert_allclose(tb.plsdaroc(case.model).auc, case.auc)
    assert_allclose(tb.pca_project(pca.Xtest, pca.model).Tpred, pca.projected.Tpred)


@pytest.mark.parametrize(
    ("fit", "predict"),
    [
        (lambda X: tb.plsdafit(X, Y, 1, "auto", "max", 1), tb.plsdapred),
        (lambda X: tb.uneqfit(X, Y, 2, 1, "auto"), tb.uneqpred),
        (lambda X: tb.potfit(X, Y, 2, 0.5, 95, "auto"), tb.potpred),
        (lambda X: tb.potfit(X, Y, 2, 0.5, 95, "auto", 1), tb.potpred),
        (lambda X: tb.dafit(X, Y, 1, "linear"), tb.dapred),
        (lambda X: tb.pca_model(X, 1, "auto"), tb.pca_project),
    ],
)
@pytest.mark.parametrize("n_variables", [1, 3])
@pytest.mark.parametrize("n_new", [1, 4])
def test_one_variable_component_or_sample(fit, predict, n_variables, n_new, reloaded):
    model, new = fit(X[:, :n_variables]), X[:n_new, :n_variables]
    pred = predict(new, model)
    tb.assert_same(predict(new, reloaded(model)), pred)
    result = tb.parity(reloaded({"model": model, "new": new, "pred": pred}))
    assert result.passed, result
    assert "not checked" not in [field.verdict for field in result.fields]


def test_a_model_without_its_constant_column_predicts(reloaded):
    wide = np.insert(X, 3, 2.0, axis=1)
    model = reloaded(without_column(tb.plsdafit(wide, Y, 2, "scal", "bayes"), 3))
    assert_allclose(tb.plsdapred(wide, model).yc, tb.plsdafit(X, Y, 2, "scal", "bayes").yc)


@pytest.mark.parametrize("version", ["31", "50", "53"])
def test_the_models_of_older_versions_predict_and_convert(version, tmp_path):
    case = recorded(f"version_{version}")
    tb.assert_same(tb.plsdapred(case.Xt, case.model), case.pred)
    assert_allclose(tb.pca_project(case.X, case.pc).Tpred, case.pc.T, atol=1e-12)
    assert_allclose(tb.dapred(case.X, case.da).S, case.da.S, atol=1e-9)
    assert tb.plsdaroc(case.mx, 0).auc.min() > 0.8
    for name, predict in (("model", tb.plsdapred), ("mx", tb.plsdapred), ("da", tb.dapred)):
        assert_array_equal(predict(case.X, case[name]).class_pred, case[name].class_calc)
        cc.save_model(tb.to_native(case[name]), tmp_path / "model")
        assigned = cc.load_model(tmp_path / "model").assign(case.X)
        assert [c or 0 for c in assigned] == [*case[name].class_calc]


def test_a_version_5_0_model_is_known_by_its_assignments():
    model = tb.plsdafit(X, Y, 1, "auto", "max")
    model.class_calc = model.yc.argmax(axis=1) + 1
    assert_array_equal(tb.plsdapred(X, model).class_pred, model.class_calc)


def test_options_typed_as_matlab_strings_and_a_single_label(tmp_path):
    case = recorded("plsda_named_auto_bayes")
    # A `string` reads like a cell of one text.
    case.model.settings.update(pret_type=["auto"], assign_method=["bayes"])
    tb.save(
        tmp_path / "a.mat",
        model=case.model,
        pred=tb.plsdapred(case.Xtest[0], recorded("plsda_named_auto_bayes").model),
    )
    loaded = tb.load(tmp_path / "a.mat")
    assert tb.parity(loaded | {"x": case.Xtest[0]}).passed
    tb.save(tmp_path / "b.mat", loaded)
    preds = [
        {k: v for k, v in layout(tmp_path / f).items() if "pred" in k} for f in ("a.mat", "b.mat")
    ]
    assert preds[0] == preds[1]


def test_real_matlab_files(real_data):
    sediment = tb.load(real_data / "sediment.mat")
    model = tb.plsdafit(sediment.Xtrain_log, sediment.class_train, 2, "none", "bayes")
    assert_allclose(model.settings.thr, [0.7710, 0.2058], atol=5e-5)
    assert tb.load(real_data / "molecules_string_labels.mat").class_label.shape == (211,)


@pytest.mark.parametrize(
    ("variables", "error", "message"),
    [
        ({"m": {"f": print}}, TypeError, r"Cannot save m\.f"),
        ({"m": cc.PLSDA()}, TypeError, "save_model"),
        ({"_x": 1}, ValueError, "start with a letter"),
        ({}, ValueError, "nothing to save"),
    ],
)
def test_a_refused_save_keeps_the_old_file(variables, error, message, tmp_path):
    tb.save(tmp_path / "old.mat", kept=1)
    with pytest.raises(error, match=message):
        tb.save(tmp_path / "old.mat", variables)
    assert [tb.load(path) for path in tmp_path.iterdir()] == [{"kept": 1}]


def test_to_native_refuses_what_is_no_classifier():
    with pytest.raises(TypeError, match="but is of type 'pca'"):
        tb.to_native(tb.pca_model(X, 2, "auto"))


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="Octave is not installed")
def test_octave_opens_a_saved_model(tmp_path):
    names = np.array(["Côte d’Or", "µ", "oak"])[Y - 1]
    model = tb.plsdafit(X, names, 2, "auto", "bayes")
    tb.save(tmp_path / "model.mat", model=model)
    assert_array_equal(
        tb.load(tmp_path / "model.mat").model.labels.class_labels, names[[0, 99, -1]]
    )
    script = """load model.mat; s = model.settings;
        assert(((s.raw_data - s.px.a) ./ s.px.s) * model.b, model.yc, 1e-12);
        assert(iscellstr(s.class_string) && isa(model.class_calc, 'double') && isempty(model.cv));
        printf('%s|', model.labels.class_labels{:});"""
    command = ["octave-cli", "--norc", "--eval", script]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.stdout == "Côte d’Or|µ|oak|", done.stderr


@pytest.mark.parametrize("name", PREDICT)
def test_a_model_without_a_type_is_known_by_its_fields(name):
    case, typed = recorded(name), recorded(name).model
    del case.model["type"]
    tb.assert_same(PREDICT[name](case.Xtest, case.model), PREDICT[name](case.Xtest, typed))
    assert type(tb.to_native(case.model)) is type(tb.to_native(typed))
    result = tb.parity(case)
    assert result.passed
    assert {"model.class_calc", "pred.class_pred"} <= {field.field for field in result.fields}


def test_a_model_without_its_dummy_matrix_predicts():
    case = recorded("plsda_tall_auto_bayes")
    del case.model.settings["y"]
    tb.assert_same(tb.plsdapred(case.Xtest, case.model), case.pred)


@pytest.mark.parametrize("names", [["Côte", "oak"], ["Città", "µ"]])
def test_accented_text_saved_by_scipy(names, tmp_path):
    variables = {"s": {"names": np.array(names, object)}, "z": 1j, "flags": [True, False]}
    savemat(tmp_path / "a.mat", variables)
    loaded = tb.load(tmp_path / "a.mat")
    assert (loaded.s.names.tolist(), loaded.z, loaded.flags.dtype) == (names, 1j, bool)


def test_accented_text_of_a_version_6_file(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, {"name": "Citta"})
    # MATLAB's own header, and the text as uint16 in place of UTF-8.
    text = "Città".encode("utf-16-le").ljust(16, b"\0")
    body = path.read_bytes()[136:-16] + np.uint32([4, 10]).tobytes() + text
    header = b"MATLAB 5.0 MAT-file, Platform: PCWIN".ljust(124) + b"\0\1IM"
    path.write_bytes(header + np.uint32([14, len(body)]).tobytes() + body)
    assert tb.load(path).name == "Città"
