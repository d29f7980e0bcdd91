"""The treatments, against mdatools, SciPy, scikit-learn and their plain formulas."""

import numpy as np
import pandas as pd
import pytest
import recorded
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from chemclass import PLSDA, load_model, save_model, steps
from chemclass.errors import InputError, UnsuitableError
from chemclass.steps.chain import parse_steps

RECORDED = recorded.results("mdatools")["prep"]
SPECTRA, TABLE = (recorded.table(name)[0].to_numpy() for name in ("spectra", "two"))
GAPPY = np.where(np.random.default_rng(0).random(TABLE.shape) < 0.15, np.nan, TABLE)
ALONG = ["der1", "der2", "savgol:9:2:1", "detrend", "emsc", "baseline:1000"]
ROW_WISE = [*ALONG, "snv", "msc", "sum", "length", "pqn", "log", "sqrt"]


def step(name):
    return parse_steps(name)[0]


@parametrize_with_checks(
    [
        *(steps.SNV(), steps.MSC(), steps.EMSC(0), steps.Detrend(0), steps.FirstDerivative()),
        *(steps.UnitSum(), steps.UnitLength(), steps.PQN(), steps.Log(), steps.Sqrt()),
        *(steps.Impute(), steps.HalfMinimum(), steps.KNNImpute(), steps.Present(0.1)),
        *(steps.SavitzkyGolay(1, 0), steps.Baseline()),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("baseline:1000", "als_lambda1e3_p0.01"),
        ("savgol:9:2:1", "savgol_9_2_1"),
        ("emsc:2", "emsc_degree2"),
    ],
)
def test_spectra_get_the_numbers_of_mdatools(name, key):
    assert_allclose(step(name).fit(SPECTRA).transform(SPECTRA[:6]), RECORDED[key], atol=1e-10)


def test_pqn_gets_the_numbers_of_mdatools_from_its_mean_reference():
    fitted = steps.PQN().fit(TABLE.mean(axis=0, keepdims=True))
    assert_allclose(fitted.transform(TABLE[:6]), RECORDED["pqn"], rtol=1e-12)


def test_pqn_takes_the_training_median_and_skips_zeros_and_gaps():
    fitted = steps.PQN().fit(TABLE)
    assert_allclose(fitted.reference_, np.median(normalize(TABLE, "l1"), axis=0))
    diluted = fitted.reference_ / 7
    diluted[:40], diluted[40] = 0, np.nan
    assert_allclose(fitted.transform([diluted])[0], 7 * diluted)


@given(st.integers(0, 15), st.integers(0, 4), st.integers(0, 3), st.integers(0, 49))
def test_savgol_is_scipys(half, order, derivative, extra):
    window = 2 * half + 1
    order = min(order, window - 1)
    settings, X = (window, order, min(derivative, order)), SPECTRA[:3, : window + extra]
    found = steps.SavitzkyGolay(*settings).fit_transform(X)
    # SciPy's own coefficients are only this exact at order 4.
    assert_allclose(found, savgol_filter(X, *settings), atol=1e-9)


@pytest.mark.parametrize("width", [2, 3, 80])
def test_derivatives_are_numpys(width):
    X = SPECTRA[:, :width]
    assert_array_equal(step("der1").fit_transform(X), np.gradient(X, axis=1))
    assert_array_equal(step("der2").fit_transform(X), np.gradient(np.gradient(X, axis=1), axis=1))


@pytest.mark.parametrize("degree", [0, 1, 2, 5])
def test_detrend_leaves_the_residuals_of_a_polynomial(degree):
    at = np.arange(SPECTRA.shape[1])
    expected = [row - np.polynomial.Polynomial.fit(at, row, degree)(at) for row in SPECTRA]
    assert_allclose(steps.Detrend(degree).fit_transform(SPECTRA), expected, atol=1e-12)


def test_emsc_of_degree_0_is_msc():
    assert_allclose(step("emsc:0").fit_transform(SPECTRA), step("msc").fit_transform(SPECTRA))


@pytest.mark.parametrize(("name", "norm"), [("sum", "l1"), ("length", "l2")])
def test_unit_rows_are_scikit_learns(name, norm):
    assert_allclose(step(name).fit_transform(TABLE), normalize(TABLE, norm))


def test_the_rounding_error_in_a_sum_is_not_blown_up():
    assert not step("sum").fit_transform(step("snv").fit_transform(SPECTRA)).any()


@pytest.mark.parametrize("name", ALONG)
def test_each_stretch_of_the_axis_is_treated_apart(name):
    table = pd.DataFrame(SPECTRA, columns=np.r_[900:960:2, 1500:1600:2])
    apart = [step(name).fit_transform(part) for part in np.hsplit(SPECTRA, [30])]
    assert_allclose(step(name).fit_transform(table), np.hstack(apart), atol=1e-12)


@pytest.mark.parametrize("name", ROW_WISE)
def test_a_new_row_is_treated_alike_alone_and_a_blank_stays_finite(name):
    fitted, new = step(name).fit(np.abs(SPECTRA[6:])), np.abs(SPECTRA[:6])
    new[1], new[2] = 0, 0.3
    new.flags.writeable = False
    together = fitted.transform(new)
    assert np.abs(together).max() < 100
    assert name == "log" or np.ptp(together[1]) == 0
    assert_allclose([fitted.transform([row])[0] for row in new], together, atol=1e-12)


def test_median_filling_is_scikit_learns():
    found, expected = (
        imputer.fit(GAPPY[:30]).transform(GAPPY)
        for imputer in (steps.Impute(), SimpleImputer(strategy="median"))
    )
    assert_array_equal(found, expected)


def test_filling_from_neighbours_is_scikit_learns_on_autoscaled_columns():
    scaler = StandardScaler().fit(GAPPY[:30])
    imputer = KNNImputer(n_neighbors=3).fit(scaler.transform(GAPPY[:30]))
    expected = scaler.inverse_transform(imputer.transform(scaler.transform(GAPPY)))
    assert_allclose(steps.KNNImpute(3).fit(GAPPY[:30]).transform(GAPPY), expected)


@pytest.mark.parametrize("kind", [steps.Impute, steps.HalfMinimum, steps.KNNImpute])
def test_an_empty_column_is_filled_with_a_constant(kind):
    filled = kind().fit([[np.nan, 1, 4], [np.nan, 2, 4]]).transform([[np.nan, 1, np.nan]] * 2)
    assert filled[:, 0].tolist() == [1, 1]
    assert np.isfinite(filled).all()


def test_halfmin_and_log_take_half_the_least_positive_training_value():
    train = [[0, 0, np.nan], [4, 0, 6], [8, 0, 7]]
    assert steps.HalfMinimum().fit(train).transform([[np.nan] * 3]).tolist() == [[2, 0, 3]]
    found = steps.Log().fit(train).transform([[0, 0, 0], [1, 5, np.nan]])
    assert_allclose(found, np.log([[2, 1, 3], [1, 5, np.nan]]))


def test_halfmin_keeps_a_marker_of_one_class_which_the_median_erases():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = rng.lognormal(5, 0.2, (40, 30))
    X[y == 0, 0] = np.nan
    halfmin, median = (
        PLSDA(row_treatment=name).fit(X, y).feature_importances_ for name in ("halfmin", "impute")
    )
    assert halfmin.argmax() == 0
    assert median.argmax() != 0
    with pytest.raises(UnsuitableError, match="row 1, column 1") as caught:
        PLSDA().fit(X, y)
    assert [argument.value for argument in caught.value.said.arguments] == ["halfmin", "impute"]


def test_present_counts_neither_gaps_nor_zeros_and_keeps_the_limit_itself():
    table = pd.DataFrame({"a": [1, -2, 3, 4, 0], "b": [1, 0, np.nan, 4, 5], "c": range(1, 6)})
    assert list(steps.Present(0.8).fit(table).transform(table[:1])) == ["a", "c"]


@pytest.mark.parametrize(
    ("name", "X", "cause"),
    [
        ("snv+log", TABLE, "Negative values"),
        ("sqrt", -TABLE, "Negative values"),
        ("pqn", -TABLE, "positive in most samples"),
        ("present:1+impute", np.vstack([TABLE[1:], np.zeros(60)]), "keeps no variable"),
        ("emsc:1", np.outer(TABLE[:, 0], np.arange(9)), "spectra with peaks"),
        ("detrend:3", TABLE[:, :4], "at least 5 variables"),
    ],
)
def test_data_that_cannot_take_a_step_are_unsuitable(name, X, cause):
    with pytest.raises(UnsuitableError, match=cause):
        PLSDA(row_treatment=name).fit(X, np.arange(len(X)) % 2)


@pytest.mark.parametrize(
    "name",
    [
        *("detrend:-1", "emsc:1.5", "emsc:99", "baseline:0", "baseline:1e20", "baseline:nan"),
        *("present:80", "present:0", "knn:0", "knn:2.5", "log:2"),
    ],
)
def test_impossible_settings_are_refused(name):
    with pytest.raises(InputError, match="row_treatment=") as caught:
        PLSDA(row_treatment=name).fit(TABLE, np.arange(40) % 2)
    assert not isinstance(caught.value, UnsuitableError)


@pytest.mark.parametrize(
    "treatment",
    [
        "present:0.8+pqn+log+knn:3+detrend:1+length",
        "halfmin+sqrt+sum+baseline:1e3+emsc",
    ],
    ids=["table", "spectra"],
)
def test_the_steps_are_saved_with_the_model(treatment, tmp_path):
    model = PLSDA(row_treatment=treatment).fit(GAPPY[:30], np.arange(30) % 2)
    save_model(model, tmp_path / "model")
    assert_array_equal(load_model(tmp_path / "model").responses(GAPPY), model.responses(GAPPY))
