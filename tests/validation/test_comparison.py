import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit
from sklearn.naive_bayes import GaussianNB

import chemclass as cc
from chemclass.validation.compare import compare_models
from chemclass.validation.comparison import _within_chance

X, y = load_wine(return_X_y=True)
MODELS = {
    "raw": cc.KNN(scaling="none"),
    "PLS-DA": cc.Search(cc.PLSDA(assignment="lda"), max_components=4),
    "kNN": cc.KNN(),
    "Bayes": GaussianNB(),
}
NEIGHBOURS = {f"{k} {s}": cc.KNN(k, scaling=s) for k in (1, 3, 5) for s in ("auto", "rang")}


def noise(seed, n=40):
    return np.random.default_rng(seed).normal(size=(n, 6)), np.arange(n) % 2


@pytest.fixture(scope="module")
def wines():
    return compare_models(MODELS, X, y)


def test_each_row_is_that_models_own_cross_validation(wines):
    table = wines.to_frame()
    for name, model in MODELS.items():
        alone = cc.cross_validate(model, X, y)
        assert_allclose(wines.evaluations[name].responses, alone.responses)
        ner = balanced_accuracy_score(y, alone.assigned_codes)
        assert_allclose(table.loc[name, ["ner", "auc"]].tolist(), [ner, alone.auc.mean()])
    assert table["ner"].is_monotonic_decreasing
    assert table.index[~table["like_best"]].tolist() == ["raw"]
    assert (table["low"] < table["ner"]).all()
    assert table["chosen"].sum() == 5
    assert repr(wines.best_model) == repr(MODELS[wines.best])


def test_unassigned_samples_count_as_errors():
    table = compare_models({"bayes": cc.PLSDA(1), "lda": cc.PLSDA(1, assignment="lda")}, X, y)
    codes = table.evaluations["bayes"].assigned_codes
    assert (codes < 0).mean() == table.to_frame().loc["bayes", "not_ass"] > 0.1
    recalls = [(codes[y == code] == code).mean() for code in range(3)]
    assert_allclose(table.to_frame().loc["bayes", "ner"], np.mean(recalls))


def test_the_choice_is_a_comparison_within_each_training_set():
    (rows, codes), folds = noise(0), np.arange(40) // 2 % 4
    found = compare_models(NEIGHBOURS, rows, codes, PredefinedSplit(folds)).choice
    assert len(set(found.chosen[0])) > 1
    for fold, chosen in enumerate(found.chosen[0]):
        train = folds != fold
        inner = compare_models(NEIGHBOURS, rows[train], codes[train], PredefinedSplit(folds[train]))
        assert chosen == inner.best
        predicted = inner.best_model.fit(rows[train], codes[train]).predict(rows[~train])
        assert_array_equal(found.assigned_codes[~train], predicted)
    assert np.isnan(found.auc).all()
    assert "cannot be pooled" in str(found)


@pytest.mark.parametrize("n_folds", [2, 4])
def test_changed_held_out_rows_move_no_folds_choice(n_folds):
    (rows, codes), folds = noise(1), np.arange(40) // 2 % n_folds
    before = compare_models(NEIGHBOURS, rows, codes, PredefinedSplit(folds)).choice.chosen[0]
    for fold in range(n_folds):
        changed, relabelled, held = rows.copy(), codes.copy(), folds == fold
        changed[held], relabelled[held] = 50 * noise(2)[0][held], 1 - codes[held]
        after = compare_models(NEIGHBOURS, changed, relabelled, PredefinedSplit(folds))
        assert after.choice.chosen[0, fold] == before[fold]


def test_on_noise_the_winner_is_flattered_and_the_choice_is_not():
    found = [compare_models(NEIGHBOURS, *noise(seed, 30), 3) for seed in range(20)]
    winner = np.mean([each.to_frame()["ner"].max() for each in found])
    choice = np.mean([each.choice_score.ner for each in found])
    assert abs(choice - 0.5) < 0.05 < winner - choice


def test_the_paired_test_is_mcnemars_with_twice_the_variance():
    # 8² / 8 / 2 = 4 is above χ²'s 3.84, and 7² / 7 / 2 below.
    assert [_within_chance(np.ones(n) / 50) for n in (0, 7, 8)] == [True, True, False]


def test_replicates_do_not_sharpen_the_test():
    (rows, codes), folds = noise(3), np.arange(40) // 2 % 4
    models = {name: cc.KNN(1, name, "none") for name in ("euclidean", "cityblock")}
    alone, copied = (
        compare_models(models, rows[own], codes[own], PredefinedSplit(folds[own]), own).to_frame()
        for own in (np.arange(40), np.arange(40).repeat(60))
    )
    assert np.ptp(alone["ner"]) > 0.02
    assert copied["like_best"].all()
    pd.testing.assert_frame_equal(alone[["ner", "low", "high"]], copied[["ner", "low", "high"]])


def test_repeats_draw_new_folds():
    found = compare_models({"a": cc.KNN(1), "b": cc.KNN(5)}, *noise(3), n_repeats=3)
    first, second, _ = found.evaluations["a"].folds.reshape(3, 40)
    assert found.choice.chosen.shape == (3, 5)
    assert (first != second).any()
    assert "3 repeats of 5 stratified folds, 40 samples" in str(found)


@pytest.mark.parametrize("cv", [cc.Bootstrap(2), cc.Duplex(), cc.VenetianBlinds(11)], ids=repr)
def test_any_folds_will_do(cv):
    found = compare_models({"raw": cc.KNN(scaling="none"), "kNN": cc.KNN()}, X, y, cv)
    assert set(found.choice.chosen[0]) == {"kNN"}
    assert_array_equal(found.choice.responses, cc.cross_validate(cc.KNN(), X, y, cv).responses)


def test_a_model_that_the_data_cannot_take_is_listed_with_its_reason():
    models = {"log": cc.PLSDA(row_treatment="log"), "wide": cc.KNN(row_treatment="savgol:15:2")}
    found = compare_models(models | {"kNN": cc.KNN()}, X - 1, y)
    assert (list(found.models), list(found.left_out)) == (["kNN"], ["log", "wide"])
    assert "Left out wide: row_treatment='savgol:15:2:0' needs at least 15" in str(found)
    with pytest.raises(ValueError, match=r"none of the models\. log: "):
        compare_models(models, X - 1, y)


def test_a_reason_counts_the_rows_of_the_whole_table():
    rows = X.copy()
    rows[170, 2] = 0
    models = {"log": cc.Search(cc.PLSDA(row_treatment="log10")), "kNN": cc.KNN()}
    assert "row 171, column 3" in compare_models(models, rows, y).left_out["log"]


@pytest.mark.parametrize("size", [2, 3])
def test_classes_too_small_to_tune_in(size):
    rows = np.concatenate([np.flatnonzero(y == code)[:size] for code in range(3)])
    found = compare_models({"tuned": cc.Search(cc.KNN()), "fixed": cc.KNN(1)}, X[rows], y[rows])
    assert ("tuned" in found.left_out) == (size == 2)
    assert set(found.choice.chosen[0]) == {"fixed"}


@pytest.mark.parametrize(
    ("models", "options", "text"),
    [
        ([cc.KNN()], {}, "must give each model a name"),
        ({"a": cc.KNN(), "b": cc.SIMCA(target=0)}, {}, "Give all models the same target"),
        ({"a": cc.KNN(), "b": cc.KNN(scaling="best")}, {}, "scaling='best' is unknown"),
        ({"a": cc.KNN()}, {"cv": cc.VenetianBlinds(), "n_repeats": 2}, "drawn at random"),
    ],
)
def test_refusals(models, options, text):
    with pytest.raises(ValueError, match=text):
        compare_models(models, X, y, **options)


def test_the_figure_shows_the_tables_numbers(wines):
    ax, table = wines.plot(Figure()), wines.to_frame()
    points = pd.concat(pd.Series(*bars[0].get_data()) for bars in ax.containers)
    assert_allclose(points.astype(float), [*table["ner"], wines.choice_score.ner])
    assert_array_equal(points.index, ax.get_yticks())
    assert [label.get_text() for label in ax.get_yticklabels()][:-1] == list(table.index)
    ends = np.array([s[:, 0] for bars in ax.containers for s in bars[2][0].get_segments()])
    assert_allclose(ends[:-1], table[["low", "high"]])


def test_a_model_that_cannot_take_the_classes_is_left_out():
    values, y = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) % 3
    found = cc.compare_models({"OPLS-DA": cc.OPLSDA(), "PLS-DA": cc.PLSDA()}, values, y)
    assert (found.best, list(found.left_out)) == ("PLS-DA", ["OPLS-DA"])
