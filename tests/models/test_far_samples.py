"""A sample far outside the training data gets no class, and a genuine one keeps its own."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass.algebra.domain import Domain
from chemclass.models.catalog import estimators
from chemclass.models.prediction_table import FAR


def spectra(n, seed=0, width=30):
    rng, y, at = np.random.default_rng(seed), np.arange(n) % 2, np.linspace(0, 1, width)
    peaks = np.exp(-np.square((at - np.array([[0.2], [0.5], [0.8]])) / 0.1))
    heights = rng.normal([2, 1, 3], 0.1, (n, 3)) + np.outer(y, [0, 1, 0])
    return heights @ peaks + rng.normal(0.1, 0.01, (n, width)), y


X, Y = spectra(60)
NEW = spectra(40, seed=1)[0]
STRANGERS = np.vstack([0 * NEW[0], NEW[0, ::-1], NEW[0] + 0.5 * (np.arange(30) == 0)])


@pytest.mark.parametrize("method", estimators())
def test_every_saved_method_refuses_strangers_and_no_others(method, tmp_path):
    cc.save_model(estimators()[method]().fit(X, Y), tmp_path / "model")
    model, rows = cc.load_model(tmp_path / "model"), np.vstack([STRANGERS, NEW])
    table, kept = (cc.prediction_table(model, rows, keep_far=keep) for keep in (False, True))
    assert (table["reason"] == FAR).tolist() == [True] * 3 + [False] * len(NEW)
    assert table["class"].tolist() == [None] * 3 + model.assign(NEW).tolist()
    assert kept["class"].tolist() == model.assign(rows).tolist()


def test_a_model_of_one_class_still_says_not_that_class():
    table = cc.prediction_table(cc.SIMCA(target=0).fit(X, Y), STRANGERS)
    assert table["class"].tolist() == ["not 0"] * 3
    assert (table["reason"] == FAR).all()


@pytest.mark.parametrize(
    "model",
    [
        cc.PLSDA(row_treatment="impute+snv"),
        cc.SIMCA(row_treatment="impute+snv"),
        cc.PLSDA(row_treatment="impute+snv+vip:3"),
        cc.SIMCA(1, row_treatment="impute+snv+vip:3+length"),
        make_pipeline(cc.steps.Impute(), cc.PLSDA(row_treatment="snv+vip:3")),
        make_pipeline(cc.steps.Impute(), cc.steps.SNV(), cc.KNN()),
        cc.Search(cc.PLSDA(row_treatment="impute+snv")),
    ],
    ids=repr,
)
def test_what_the_treatment_removes_is_no_reason(model):
    gappy = X.copy()
    gappy[0, 0] = np.nan
    reasons = cc.prediction_table(model.fit(gappy, Y), [50 * NEW[0] + 9, *STRANGERS])["reason"]
    assert (reasons == FAR).tolist() == [False, True, True, True]


@pytest.mark.parametrize(("n", "width", "copies"), [(12, 200, 1), (10, 200, 3), (40, 3, 1)])
def test_about_one_genuine_sample_in_a_hundred_is_refused_at_most(n, width, copies):
    rng, refused = np.random.default_rng(0), []
    for _ in range(15):
        rows = rng.normal(size=(n + 100, 4)) @ rng.normal(size=(4, width))
        rows += rng.normal(size=rows.shape)
        groups = np.arange(n).repeat(copies)
        train = rows[groups] + 0.01 * rng.normal(size=(len(groups), width))
        refused.append(cc.KNN().fit(train, groups % 2, groups).far_outside(rows[n:]))
    assert np.mean(refused) < 0.01


def test_wide_training_samples_are_within_their_own_data():
    rows = np.random.default_rng(0).normal(size=(30, 1000))
    assert not cc.KNN().fit(rows, np.arange(30) % 2).far_outside(rows).any()


def test_a_blank_is_refused_among_samples_of_very_different_strength():
    strengths = np.random.default_rng(0).uniform(0.1, 3, (60, 1))
    model = cc.PLSDA().fit(X * strengths, Y)
    assert model.far_outside([0.001 * NEW[0], 0.2 * NEW[0]]).tolist() == [True, False]


def test_a_rare_and_distant_class_is_within_the_training_data():
    rows, y = np.random.default_rng(0).normal(size=(5005, 8)), np.arange(5005) % 2
    rows[-10:] += 40
    y[-10:] = 2
    assert not cc.KNN().fit(rows[:-5], y[:-5]).far_outside(rows[-5:]).any()


def test_fitting_and_validating_learn_no_guard(monkeypatch):
    monkeypatch.setattr(Domain, "learn", None)
    cc.cross_validate(cc.PLSDA(), X, Y)
    assert cc.PLSDA().fit(X, Y).score(X, Y) == 1


def test_the_guard_follows_the_last_fit_and_not_later_changes_to_x():
    rows = X.copy()
    model = cc.PLSDA().fit(rows, Y)
    rows += 100
    assert not model.far_outside(NEW).any()
    assert model.fit(rows, Y).far_outside(NEW).all()


def test_the_training_rows_are_not_saved_for_it(tmp_path):
    rows, y = spectra(400, width=200)
    cc.save_model(cc.PLSDA().fit(rows, y), tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert sum(member.file_size for member in archive.infolist()) < rows.nbytes / 4


@pytest.mark.parametrize("rows", [[[1.0], [2.0]], [[1.0, 5]] * 3 + [[2.0, 5]] * 3], ids=len)
def test_too_few_samples_for_a_limit_refuse_nothing(rows):
    model = cc.KNN(1).fit(rows, np.arange(len(rows)) >= len(rows) / 2)
    assert not model.far_outside(rows).any()


def test_foreign_models_and_version_1_files_refuse_nothing(tmp_path):
    assert FAR not in set(cc.prediction_table(LogisticRegression().fit(X, Y), STRANGERS)["reason"])
    old = cc.load_model(Path(__file__).parents[1] / "io" / "models_v1" / "knn.chemclass")
    cc.save_model(old, tmp_path / "again")
    far = np.full((1, old.n_features_in_), 1e6)
    for model in (old, cc.load_model(tmp_path / "again")):
        assert_array_equal(cc.prediction_table(model, far)["class"], model.assign(far))
