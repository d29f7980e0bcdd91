import numpy as np
import plain
import pytest
from recorded import close, results, signs, table
from sklearn.utils.estimator_checks import parametrize_with_checks

import chemclass as cc
from chemclass.errors import InputError, UnsuitableError
from chemclass.models.splsda import SparsePLSDA


class Refitted(SparsePLSDA):
    """A subclass is validated through `fit`."""


@parametrize_with_checks([SparsePLSDA()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("entry", results("mixomics"))
def test_the_numbers_of_mixomics(entry, count):
    known, name = results("mixomics")[entry], entry.split("_")[1]
    (X, y), new = table(name), table(f"{name}_new")[0]
    model = SparsePLSDA(count, known["keepX"], assignment="argmax").fit(X, y)

    def first(field):
        return np.array(known[field])[..., :count]

    turned = signs(model.x_weights_, first("x_weights"))
    for field in ("x_weights", "x_scores", "y_scores"):
        close(getattr(model, f"{field}_") * turned, first(field), 1e-7)
    close(model.transform(new) * turned, first("new_scores"), 1e-7)
    close(model.explained_x_variance_, first("explained_x"), 1e-7)
    close(model.vip_, first("vip")[:, -1], 1e-7)
    spreads = (y[:, None] == model.classes_).std(axis=0, ddof=1)
    close(model.coefficients_ / spreads, known["coefficients"][f"comp{count}"], 1e-7)
    close(model.responses(new) + model.response_shift_, known["new_dummy"][f"comp{count}"], 1e-7)
    assert model.assign(new).tolist() == [row[count - 1] for row in known["new_class"]["max.dist"]]
    selected = (
        known["selected"].values() if isinstance(known["selected"], dict) else known["selected"]
    )
    assert model.selected_ == [X.columns[np.subtract(s, 1)].tolist() for s in selected][:count]


def test_keeping_all_is_the_pls_da_of_ropls():
    known, model = results("ropls")["plsda_three_standard_2"], SparsePLSDA(2, None)
    model.fit(*table("three"))
    close(model.vip_, known["vip"], 1e-6)
    close(model.r2x_, known["R2X"], 1e-6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("two", {"threshold": "youden"}),
        ("two", {"scaling": "pareto", "row_treatment": "msc"}),
        ("three", {"assignment": "lda", "n_components": 3}),
    ],
)
def test_folds_that_share_work_equal_a_refit_loop(name, settings):
    X, y = table(name)
    grid = {"keep": [1, 6, [4, 9, 2], 500]}
    fast, slow = (
        cc.double_cross_validate(kind(**settings), X, y, cv=3, n_repeats=1, grid=grid)
        for kind in (SparsePLSDA, Refitted)
    )
    close(fast.responses, slow.responses, 1e-7)
    assert (fast.accepted == slow.accepted).all()
    assert (fast.kept.by_fold == slow.kept.by_fold).all()


def test_permutations_in_one_batch_equal_single_ones():
    (X, y), model = table("three"), SparsePLSDA(keep=4)
    classes, codes = np.unique(y, return_inverse=True)
    shuffled = np.random.default_rng(0).permuted(np.tile(codes, (3, 1)), axis=1)
    folds = list(cc.Bootstrap(2)._folds(np.arange(len(y)), codes))
    together = model._predict_folds(X.to_numpy(), classes, shuffled, folds, [2, 7])
    for i, own in enumerate(shuffled):
        train, test = folds[0].train(len(y)), folds[0].test
        alone = SparsePLSDA(keep=7).fit(X.iloc[train], own[train]).responses(X.iloc[test])
        close(together.responses[i, 1, :, : len(test)], alone.T, 1e-7)


def test_the_markers_are_stable_and_noise_earns_nothing():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 400)), np.arange(60) % 2
    assert cc.double_cross_validate(SparsePLSDA(), X, y, n_repeats=2).auc.mean() < 0.68
    X[:, [5, 77]] += 2.0 * y[:, None]
    frequency = cc.cross_validate(SparsePLSDA(1, 3), X, y).kept.frequency
    assert frequency[[5, 77]].tolist() == [1, 1] and frequency.sum() == pytest.approx(3)


def test_a_search_stops_at_the_first_count_that_keeps_all():
    assert cc.Search(SparsePLSDA()).fit(*table("two")).selection_.values[-2:] == (50, 100)


def test_copies_of_a_variable_are_kept_together_and_constants_never():
    X, y = table("two")
    best = SparsePLSDA(1, 1).fit(X, y).selected_[0][0]
    X = X.assign(copy=3 * X[best], constant=0.1)
    assert sorted(SparsePLSDA(1, 1).fit(X, y).selected_[0]) == sorted([best, "copy"])
    assert not SparsePLSDA(keep=None).fit(X, y).support_[-1]


def test_no_component_is_made_of_rounding_error():
    X, y = table("two")
    mixtures = X.iloc[:, :2] @ np.random.default_rng(0).normal(size=(2, 9))
    with pytest.raises(UnsuitableError, match="at most 2"):
        SparsePLSDA(3, 4).fit(mixtures, y)


def test_scores_stay_orthogonal_on_nearly_noiseless_spectra():
    X, y = plain.spectra(40, 80, 2, 0, 1e-7, n_peaks=3)
    close(np.corrcoef(SparsePLSDA(8, 5, "cent").fit(X, y).x_scores_.T), np.eye(8), 1e-12)


def test_bad_settings_are_named():
    X, y = table("two")
    for keep in (0, 2.5, "many", [3, 0], [[1]], []):
        with pytest.raises(InputError, match="keep="):
            SparsePLSDA(keep=keep).fit(X, y)
    with pytest.raises(InputError, match="too short"):
        SparsePLSDA(3, [4, 2]).fit(X, y)
    with pytest.raises(UnsuitableError, match=r"n_components=3 is too many.*at most 2"):
        SparsePLSDA(3).fit(X.iloc[:, :2], y)


def test_a_saved_model_keeps_its_selection(tmp_path):
    X, y = table("three")
    model = SparsePLSDA(keep=(3, 2, 1)).fit(X, y)
    cc.save_model(model, tmp_path / "model")
    loaded = cc.load_model(tmp_path / "model")
    assert loaded.selected_ == model.selected_ and list(map(len, loaded.selected_)) == [3, 2, 1]
    close(loaded.vip_, model.vip_)
    close(loaded.responses(X), model.responses(X))
