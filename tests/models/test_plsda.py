import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_wine
from sklearn.metrics import roc_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass.algebra.scaling import SCALINGS

WINE, CULTIVAR = load_wine(return_X_y=True)


@parametrize_with_checks([cc.PLSDA(), cc.PLSDA(2, "cent", "impute", "argmax", "youden")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(
    st.integers(0, 10**6), st.sampled_from(SCALINGS), st.integers(2, 5), st.sampled_from([7, 90])
)
def test_vectors_and_thresholds_equal_plain_nipals(seed, kind, n_classes, p):
    X, y = plain.labelled_noise(41, p, n_classes, seed, signal=0.4)
    model = cc.PLSDA(3, kind).fit(X, y)
    expected = plain.nipals(plain.scale(X, X, kind), np.eye(n_classes)[y], 3)
    found = (model.x_scores_, model.x_loadings_, model.x_weights_, model.y_loadings_)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9 * np.abs(theirs).max())
    responses = expected[0] @ expected[3].T
    np.testing.assert_allclose(model.responses(X), responses, atol=1e-9)
    thresholds = [plain.grid_threshold(responses[:, g], y == g) for g in range(n_classes)]
    np.testing.assert_allclose(model.thresholds_, thresholds, atol=1e-9)


def test_two_classes_give_scikit_learns_responses_less_the_class_share():
    y = CULTIVAR == 1
    theirs = PLSRegression(4).fit(WINE, y).predict(WINE).ravel()
    model = cc.PLSDA(4, assignment="argmax").fit(WINE, y)
    np.testing.assert_allclose(model.responses(WINE)[:, 1] + y.mean(), theirs, atol=1e-10)
    assert (model.predict(WINE) == (theirs > 0.5)).all()


def test_data_centred_by_a_pipeline_are_on_the_same_scale():
    X, y = plain.labelled_noise(60, 8, 3, seed=0, signal=0.3)
    y[:25] = 0
    piped = make_pipeline(StandardScaler(), cc.PLSDA(2, "none", assignment="argmax"))
    ours, theirs = (cc.cross_validate(m, X, y) for m in (cc.PLSDA(2, assignment="argmax"), piped))
    assert (ours.assigned == theirs.assigned).all()
    np.testing.assert_allclose(ours.q2, theirs.q2)


@pytest.mark.parametrize("assignment", ["bayes", "max", "argmax"])
def test_assign_predict_and_probabilities_agree(assignment):
    X, y = plain.labelled_noise(300, 6, 4, seed=1, signal=0.6)
    model = cc.PLSDA(2, assignment=assignment).fit(X[:80], np.array(list("abcd"))[y[:80]])
    assigned, predicted, accepted = model.assign(X), model.predict(X), model.accepted(X)
    gaps = np.equal(assigned, None)
    assert (gaps == (accepted.sum(axis=1) != 1)).all()
    assert gaps.any() == (assignment == "bayes")
    assert (assigned[~gaps] == predicted[~gaps]).all()
    own = model.probabilities(X)
    assert (model.classes_[own.argmax(axis=1)] == predicted)[gaps].all()
    normalised = model.predict_proba(X)
    assert (model.classes_[normalised.argmax(axis=1)] == predicted).all()
    plain_rows = model.classes_[own.argmax(axis=1)] == predicted
    np.testing.assert_allclose(normalised[plain_rows], (own.T / own.sum(axis=1)).T[plain_rows])


def test_an_overfitted_model_has_probabilities_and_a_threshold_between_its_classes():
    X, y = plain.labelled_noise(30, 2000, 2, seed=0, signal=0)
    model = cc.PLSDA(20).fit(X, y)
    assert np.isfinite(model.probabilities(X[::-1] + 1)).all()
    np.testing.assert_allclose(model.thresholds_ + model.response_shift_, 0.5, atol=1e-6)
    np.testing.assert_allclose(model.transform(X), model.x_scores_, atol=1e-6)


def test_reaching_least_squares_leaves_the_fit_there():
    X, y = plain.labelled_noise(1100, 20, 2, seed=0, signal=0.1)
    centred = X - X.mean(axis=0)
    least_squares = centred @ np.linalg.lstsq(centred, np.eye(2)[y])[0]
    np.testing.assert_allclose(cc.PLSDA(19).fit(X, y).responses(X), least_squares, atol=1e-9)


def test_youden_thresholds_are_the_best_training_split_and_are_learnt_in_each_fold():
    X, y = plain.labelled_noise(90, 6, 3, seed=2, signal=0.5)
    model = cc.PLSDA(2, threshold="youden")
    accepted, responses = model.fit(X, y).accepted(X), model.responses(X)
    for g in range(3):
        fpr, tpr, _ = roc_curve(y == g, responses[:, g])
        reached = accepted[y == g, g].mean() - accepted[y != g, g].mean()
        assert reached == pytest.approx((tpr - fpr).max())


def test_vip_selectivity_ratio_and_explained_variance_follow_their_formulas():
    model, Z = cc.PLSDA(3).fit(WINE, CULTIVAR), plain.scale(WINE, WINE, "auto")
    T, P, W, Q = plain.nipals(Z, np.eye(3)[CULTIVAR], 3)
    explained = [np.square(np.outer(t, q)).sum() for t, q in zip(T.T, Q.T, strict=True)]
    np.testing.assert_allclose(model.vip_, np.sqrt(13 * W**2 @ explained / sum(explained)))
    assert model.explained_x_variance_.sum() == pytest.approx(((T @ P.T) ** 2).sum() / (Z**2).sum())
    for g in range(3):
        t = Z @ model.coefficients_[:, g]
        part = np.outer(t, Z.T @ t / (t @ t))
        ratio = (part**2).sum(axis=0) / ((Z - part) ** 2).sum(axis=0)
        np.testing.assert_allclose(model.selectivity_ratio_[:, g], ratio)


def test_diagnostics_follow_their_formulas():
    model = cc.PLSDA(3).fit(WINE, CULTIVAR)
    found, T = model.diagnostics(WINE), model.x_scores_
    np.testing.assert_allclose(found.leverage, np.diag(T @ np.linalg.pinv(T)))
    assert found.t2_limit == pytest.approx(3 * 177 / 175 * stats.f.ppf(0.95, 3, 175))
    residuals = plain.scale(WINE, WINE, "auto") - T @ model.x_loadings_.T
    np.testing.assert_allclose(found.q_contributions, residuals, atol=1e-12)
    a, b, c = (np.trace(np.linalg.matrix_power(np.cov(residuals.T), j)) for j in (1, 2, 3))
    h = 1 - 2 * a * c / (3 * b**2)
    base = 1 + h * stats.norm.ppf(0.95) * np.sqrt(2 * b) / a + b * h * (h - 1) / a**2
    assert found.q_limit == pytest.approx(a * base ** (1 / h))
    assert "samples beyond" in repr(found)


def test_the_q_limit_for_new_samples_flags_about_one_in_twenty():
    rates = []
    for seed in range(6):
        X, y = plain.spectra(660, 150, 3, seed)
        model = cc.PLSDA(9).fit(X[:60], y[:60])
        found = model.diagnostics(X[60:])
        rates.append([found.beyond_q.mean(), (found.q > model.q_limit_).mean()])
    cross_validated, from_training = np.mean(rates, axis=0)
    assert 0.01 < cross_validated < 0.07
    assert from_training > 0.2


def test_row_treatments_chain_and_equal_their_formulas():
    X, y = plain.spectra(30, 50, 2, seed=0)
    X += 1
    snv = (np.log10(X).T - np.log10(X).mean(axis=1)) / np.log10(X).std(axis=1, ddof=1)
    by_hand = savgol_filter(snv.T, 7, 2, deriv=1)
    for chain in ("log10+snv+savgol:7:2:1", ["log10", "SNV", "savgol:7:2:1"]):
        responses = cc.PLSDA(3, "pareto", chain).fit(X, y).responses(X)
        np.testing.assert_allclose(
            responses, cc.PLSDA(3, "pareto").fit(by_hand, y).responses(by_hand)
        )


def test_constant_columns_and_single_samples_just_work():
    X = np.column_stack([WINE, np.full(178, 0.3)])
    model, new = cc.PLSDA().fit(X, CULTIVAR), np.append(WINE[0], 99.0)
    expected = cc.PLSDA().fit(WINE, CULTIVAR).responses(WINE[:1])
    for sample in (new, new.tolist(), [new], pd.Series(new)):
        np.testing.assert_allclose(model.responses(sample), expected)


@pytest.mark.parametrize("columns", [list("abcdefghijklm"), np.linspace(400, 700, 13)])
def test_columns_are_checked_by_name(columns):
    table = pd.DataFrame(WINE, columns=columns)
    model = cc.PLSDA().fit(table, CULTIVAR)
    np.testing.assert_allclose(model.responses(table.iloc[:, ::-1]), model.responses(WINE))
    with pytest.raises(ValueError, match=f"lacks '{columns[0]}'"):
        model.assign(table.iloc[:, 1:])
    assert (pickle.loads(pickle.dumps(model)).assign(table) == model.assign(WINE)).all()


def spoilt(value):
    table = pd.DataFrame(WINE, columns=list("abcdefghijklm")).astype(type(value))
    table.iloc[4, 2] = value
    return table


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (cc.PLSDA(), spoilt(np.nan), CULTIVAR, r"NaN in row 5, column 3 \('c'\)"),
        (cc.PLSDA(), spoilt(-np.inf), CULTIVAR, "-inf in row 5, column 3"),
        (cc.PLSDA(), spoilt(1e200), CULTIVAR, "within ±1e"),
        (cc.PLSDA(), spoilt("n.d."), CULTIVAR, "'n.d.' in row 5, column 3"),
        (cc.PLSDA(row_treatment="log10"), spoilt(0.0), CULTIVAR, "0 in row 5, column 3"),
        (cc.PLSDA(), WINE, CULTIVAR[1:], "178 rows but y has 177"),
        (cc.PLSDA(), WINE, ["a"] * 178, "only one class, 'a'"),
        (cc.PLSDA(14), WINE, CULTIVAR, "n_components=14 .* at most 13"),
        (cc.PLSDA(4), np.tile(WINE[:, :3], 3), CULTIVAR, "n_components=4 .* at most 3"),
        (cc.PLSDA(), np.ones((178, 3)), CULTIVAR, "too little variation"),
        (cc.PLSDA(2.5), WINE, CULTIVAR, "n_components=2.5 must be a whole"),
        (cc.PLSDA(scaling="Autoscale"), WINE, CULTIVAR, "scaling='Autoscale' is unknown"),
        (cc.PLSDA(assignment="baye"), WINE, CULTIVAR, "assignment='baye' is unknown"),
        (cc.PLSDA(row_treatment="svn"), WINE, CULTIVAR, "'svn' is unknown"),
        (cc.PLSDA(row_treatment="savgol:15:2"), WINE, CULTIVAR, "at least 15 variables"),
    ],
)
@pytest.mark.parametrize("job", [cc.PLSDA.fit, cc.cross_validate])
def test_bad_input_is_named(job, model, X, y, message):
    with pytest.raises(ValueError, match=message):
        job(model, X, y)


def test_an_image_on_disk_is_assigned_block_by_block(tmp_path):
    X, y = plain.spectra(60, 100, 3, seed=0)
    image = np.lib.format.open_memmap(tmp_path / "image.npy", "w+", np.float32, (120_000, 100))
    image.reshape(-1, 60, 100)[:] = X
    model = cc.PLSDA(4, row_treatment="snv").fit(X, y)
    tracemalloc.start()
    assigned = model.assign(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * image.nbytes
    assert (assigned.reshape(-1, 60) == model.assign(image[:60])).all()
    image[100_000, 7] = np.nan
    with pytest.raises(ValueError, match="row 100001, column 8"):
        model.assign(image)


@pytest.mark.parametrize(
    ("key", "name", "options"),
    [
        ("sediment", "sediment.mat", {"y": "class_train", "x": "Xtrain_log"}),
        ("olive", "FTIR_Spectra_olive_oils.csv", {"y": "Wavenumbers"}),
        ("milk", "milk-powder.csv", {"y": "labels"}),
        ("elements", "plsda3_train.csv", {"y": "Class"}),
    ],
)
def test_real_files_give_the_toolboxs_results(real_data, key, name, options):
    expected = json.loads((real_data / "expected.json").read_text())[key]
    data = cc.read_data(real_data / name, **options)
    model = cc.PLSDA(expected["components"], expected["scaling"]).fit(data.X, data.y)
    cv = cc.cross_validate(model, data.X, data.y, cc.VenetianBlinds(expected["venetian_blinds"]))
    assert model.classes_.astype(str).tolist() == expected["classes"]
    assert (
        cc.evaluate(model, data.X, data.y).class_param.conf_mat.tolist() == expected["fit_conf_mat"]
    )
    assert cv.class_param.conf_mat.tolist() == expected["cv_conf_mat"]
    np.testing.assert_allclose(cv.roc().auc, expected["cv_exact_auc"], atol=1e-6)
