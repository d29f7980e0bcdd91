"""Steps in a row treatment or in a pipeline, and the axis that they work along."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass import steps
from chemclass.errors import InputError, UnsuitableError
from chemclass.steps.chain import parse_steps, spelt, with_gaps_filled

RNG = np.random.default_rng(0)
Y = np.arange(36) % 3
WHOLE = pd.DataFrame(
    9 + RNG.normal(size=(36, 60)) + RNG.normal(size=(3, 60))[Y], columns=np.arange(900, 1020, 2)
)
CUT = WHOLE.iloc[:, np.r_[:20, 40:60]]


def test_a_derivative_does_not_run_across_a_cut():
    apart = np.hstack([savgol_filter(CUT.to_numpy()[:, p], 7, 2, 1) for p in np.s_[:20, 20:]])
    assert_allclose(steps.SavitzkyGolay(7, 2, 1).fit_transform(CUT), apart, atol=1e-12)
    model = cc.PLSDA(row_treatment="range:900:938:980:1018+savgol:7:2:1").fit(WHOLE, Y)
    assert_allclose(model.responses(WHOLE), cc.PLSDA().fit(apart, Y).responses(apart), atol=1e-9)
    assert model.kept_variables_ == list(map(str, CUT.columns))


@pytest.mark.parametrize("step", [steps.FirstDerivative(), steps.SecondDerivative()])
def test_a_jump_at_a_cut_changes_no_difference(step):
    shifted = CUT + np.repeat([0, 100], 20)
    assert_allclose(step.fit_transform(shifted), step.fit_transform(CUT), atol=1e-9)


def test_an_uneven_axis_is_not_broken():
    uneven = WHOLE.set_axis(np.round(1e7 / np.linspace(4000, 12000, 60), 1), axis=1)
    treated = steps.SavitzkyGolay(7, 2, 1).fit_transform(uneven)
    assert_allclose(treated, savgol_filter(WHOLE.to_numpy(), 7, 2, 1), atol=1e-12)


def test_the_olive_oils_are_treated_as_two_spectra(real_data):
    path, cut = real_data / "FTIR_Spectra_olive_oils.csv", 140
    whole, oils = (cc.read_data(path, "Wavenumbers", x=x) for x in (None, "900:1170,1500:1690"))
    apart = np.hstack([savgol_filter(part, 15, 2, 1) for part in np.hsplit(oils.X, [cut])])
    model = cc.PLSDA(6, "cent", "savgol:15:2:1").fit(oils.table, oils.y)
    assert_allclose(model.vip_, cc.PLSDA(6, "cent").fit(apart, oils.y).vip_)
    last = cc.PLSDA(6, "cent", "savgol:15:2:1+range:900:1170:1500:1690").fit(whole.table, whole.y)
    assert (last.kept_variables_[cut], round(last.vip_[cut], 2)) == ("1501.247", 0.26)


def test_a_window_wider_than_a_stretch_names_the_stretch():
    with pytest.raises(UnsuitableError, match="the stretch 900 to 938 has only 20"):
        cc.PLSDA(row_treatment="savgol:21:2").fit(CUT, Y)


@pytest.mark.parametrize("text", ["snv+foo", "savgol:4:2", "range:1", "savgol:a", "snv+impute"])
def test_a_wrong_name_is_refused_as_the_row_treatment(text):
    with pytest.raises(InputError) as caught:
        cc.PLSDA(row_treatment=text).fit(WHOLE, Y)
    assert caught.value.said.arguments[0].name == "row_treatment"


NAMES = st.sampled_from(["snv", "msc", "der1", "der2", "savgol:5:2:1", "range:900:930:960:1000"])


@given(st.lists(NAMES, min_size=1, max_size=3), st.integers(0, 3))
def test_every_way_to_write_a_chain_gives_one_result(names, outside):
    text, objects = "+".join(names), parse_steps(names)
    assert spelt(objects) == text
    bare = cc.PLSDA(2, row_treatment=text)
    pipeline = make_pipeline(
        *(type(step)(**step.get_params()) for step in objects[:outside]),
        cc.PLSDA(2, row_treatment=list(objects[outside:])),
    )
    assert_allclose(
        *(cc.cross_validate(model, WHOLE, Y, 3).responses for model in (bare, pipeline)), atol=1e-8
    )
    pipeline.fit(WHOLE, Y)
    assert_array_equal(pipeline.predict(WHOLE), bare.fit(WHOLE, Y).predict(WHOLE))
    assert_allclose(cc.as_model(pipeline).responses(WHOLE), bare.responses(WHOLE), atol=1e-8)


def test_a_pipeline_does_all_that_a_bare_model_does(tmp_path):
    bare = cc.PLSDA(3, row_treatment="range:900:980+msc")
    pipeline = make_pipeline(steps.Range([(900, 980)]), steps.MSC(), cc.PLSDA(3))
    jobs = (
        lambda m: cc.jackknife(m, WHOLE, Y).to_frame(),
        lambda m: pd.DataFrame(cc.permutation_test(m, WHOLE, Y, n_permutations=5).null),
        lambda m: cc.double_cross_validate(m, WHOLE, Y, max_components=3).to_frame(),
        lambda m: cc.prediction_table(m.fit(WHOLE[::2], Y[::2]), WHOLE[1::2]),
    )
    for job in jobs:
        pd.testing.assert_frame_equal(job(pipeline), job(bare), check_names=False)
    cc.save_model(pipeline, tmp_path / "model")
    loaded = cc.load_model(tmp_path / "model")
    assert list(loaded.named_steps) == list(pipeline.named_steps)
    assert_array_equal(loaded.predict_proba(WHOLE), pipeline.predict_proba(WHOLE))


def test_steps_that_learn_nothing_run_once(monkeypatch):
    calls, apply = [], steps.SNV._apply
    monkeypatch.setattr(steps.SNV, "_apply", lambda s, X: calls.append(len(X)) or apply(s, X))
    cc.permutation_test(make_pipeline(steps.SNV(), cc.PLSDA()), WHOLE, Y, n_permutations=9)
    assert calls == [len(Y)]


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        ("sqrt", "impute+sqrt"),
        ("present:0.8+snv", "present:0.8+impute+snv"),
        ("halfmin", "halfmin"),
    ],
)
def test_gaps_are_filled_after_the_steps_that_count_them(given, filled):
    assert spelt(with_gaps_filled(given)) == filled
