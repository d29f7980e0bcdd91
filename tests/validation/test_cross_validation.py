import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass.algebra.scaling import SCALINGS
from chemclass.validation import statistics

WINE, CULTIVAR = load_wine(return_X_y=True)
SPLITTERS = [cc.VenetianBlinds(4), cc.ContiguousBlocks(4), cc.Bootstrap(3), cc.MonteCarlo(3)]


@given(
    st.integers(0, 10**6),
    st.sampled_from(SCALINGS),
    st.sampled_from(["none", "snv", "msc", "der1+msc", "impute"]),
    st.sampled_from(
        [("bayes", "bayes"), ("bayes", "youden"), ("max", "bayes"), ("argmax", "bayes")]
    ),
    st.sampled_from(SPLITTERS),
)
def test_cross_validation_equals_a_refit_loop(seed, scaling, rows, rule, cv):
    X, y = plain.spectra(48, 30, 3, seed, noise=0.3)
    if rows == "impute":
        X[::7, ::5] = np.nan
    model, original = cc.PLSDA(3, scaling, rows, *rule), X.copy()
    result = cc.cross_validate(model, X, y, cv)
    for fold, (train, test) in enumerate(cv.split(X, y)):
        fitted, own = clone(model).fit(X[train], y[train]), result.folds == fold
        assert (result.rows[own] == test).all()
        np.testing.assert_allclose(result.responses[own], fitted.responses(X[test]), atol=1e-9)
        assert (result.assigned[own] == fitted.assign(X[test])).all()
    np.testing.assert_array_equal(X, original)


@pytest.mark.parametrize(
    "model",
    [
        LinearDiscriminantAnalysis(),
        RidgeClassifier(),
        make_pipeline(SelectKBest(k=5), cc.PLSDA(2, assignment="max")),
    ],
)
def test_any_classifier_gives_scikit_learns_predictions(model):
    X, y, cv = pd.DataFrame(WINE), np.array(list("cab"))[CULTIVAR], ms.StratifiedKFold(4)
    result = cc.cross_validate(model, X, y, cv)
    assert (result.assigned == ms.cross_val_predict(model, X, y, cv=cv)).all()
    assert result.auc.min() > 0.9


def test_a_search_gets_the_groups_and_labels_held_as_objects_work():
    search = ms.GridSearchCV(RidgeClassifier(), {"alpha": [1, 10]}, cv=ms.GroupKFold(3))
    result = cc.cross_validate(search, WINE, CULTIVAR.astype(object), 3, np.arange(178) // 2)
    assert result.class_param.ner > 0.9


def test_a_pipeline_may_ask_for_tables():
    piped = make_pipeline(SelectKBest(k=5), cc.PLSDA()).set_output(transform="pandas")
    assert piped.fit(WINE, CULTIVAR).transform(WINE).columns.tolist() == ["plsda0", "plsda1"]


def test_unassigned_samples_survive_a_pipeline_and_a_search():
    alone = cc.evaluate(cc.PLSDA(2).fit(WINE, CULTIVAR), WINE, CULTIVAR)
    piped = make_pipeline(SelectKBest(k="all"), cc.PLSDA())
    search = ms.GridSearchCV(piped, {"plsda__n_components": [2]}, scoring=cc.ner_scorer)
    result = cc.evaluate(search.fit(WINE, CULTIVAR), WINE, CULTIVAR)
    assert (result.kind, result.class_param) == ("training", alone.class_param)
    assert result.class_param.not_ass > 0


def test_scorers_count_unassigned_as_errors_and_rank_the_responses():
    model = cc.PLSDA(1).fit(WINE[::2], CULTIVAR[::2])
    X, y = WINE[1::2], CULTIVAR[1::2]
    hits = [(model.assign(X)[y == g] == g).mean() for g in range(3)]
    assert cc.ner_scorer(model, X, y) == pytest.approx(np.mean(hits))
    assert cc.auc_scorer(model, X, y) == pytest.approx(
        roc_auc_score(np.eye(3)[y], model.responses(X))
    )


def test_a_class_that_the_model_never_saw_gets_its_own_row():
    names = np.array(["b", "c", "a"])[CULTIVAR]
    model = cc.PLSDA(2).fit(WINE[:130], names[:130])
    result = cc.evaluate(model, WINE, names)
    assert (result.kind, result.classes.tolist()) == ("test", ["b", "c", "a"])
    assert result.class_param.conf_mat.sum(axis=1).tolist() == [59, 71, 48]
    assert np.isnan(result.roc().auc).tolist() == [False, False, True]
    with pytest.raises(ValueError, match="text for both"):
        cc.evaluate(model, WINE, CULTIVAR)


def test_q2_and_dq2_are_on_the_unit_scale():
    result = cc.cross_validate(cc.PLSDA(3), WINE, CULTIVAR, cc.VenetianBlinds(5))
    Y, unit = np.eye(3)[CULTIVAR], np.empty((178, 3))
    for train, test in cc.VenetianBlinds(5).split(WINE):
        responses = cc.PLSDA(3).fit(WINE[train], CULTIVAR[train]).responses(WINE[test])
        unit[test] = responses + Y[train].mean(axis=0)
    np.testing.assert_allclose(result.q2, r2_score(Y, unit, multioutput="raw_values"))
    clipped = np.where(Y == 1, np.minimum(unit, 1), np.maximum(unit, 0))
    np.testing.assert_allclose(result.dq2, r2_score(Y, clipped, multioutput="raw_values"))
    np.testing.assert_allclose(result.rmse, np.sqrt(((Y - unit) ** 2).mean(axis=0)))
    assert result.by_repeat()["q2"][0] == pytest.approx(
        r2_score(Y, unit, multioutput="variance_weighted")
    )


@pytest.mark.parametrize(
    "cv",
    [
        None,
        3,
        *SPLITTERS,
        ms.KFold(3, shuffle=True, random_state=0),
        ms.StratifiedKFold(3),
        ms.LeaveOneOut(),
        ms.ShuffleSplit(3, random_state=0),
        ms.GroupKFold(3),
    ],
    ids=repr,
)
def test_no_splitter_parts_replicates(cv):
    X, y = plain.labelled_noise(24, 200, 2, seed=0, signal=0)
    order = np.random.default_rng(0).permutation(np.repeat(np.arange(24), 3))
    result = cc.cross_validate(cc.PLSDA(3), X[order], y[order], cv, groups=order.astype(str))
    held_together = pd.Series(order[result.rows]).groupby([result.folds, order[result.rows]]).size()
    assert (held_together == 3).all()
    # A twin in training would let the model predict this noise almost exactly.
    assert result.q2.max() < 0.5


def test_replicates_and_draws_do_not_narrow_intervals():
    X, y = plain.labelled_noise(60, 5, 2, seed=0, signal=0.5)
    once = cc.cross_validate(cc.PLSDA(), X, y, cc.VenetianBlinds(5))
    rows = np.repeat(np.arange(60), 4)
    fourfold = cc.cross_validate(cc.PLSDA(), X[rows], y[rows], cc.VenetianBlinds(5), groups=rows)
    drawn = cc.cross_validate(cc.PLSDA(), X, y, cc.Bootstrap(40))
    for width in (
        lambda r: np.diff(r.roc().auc_interval(), axis=0),
        lambda r: np.diff(r.intervals().ner),
    ):
        np.testing.assert_allclose(width(fourfold), width(once), rtol=0.1)
        assert (width(drawn) > 0.7 * width(once)).all()
    assert "240 rows of 60 samples" in repr(fourfold)
    assert str(fourfold.class_param.intervals()) == str(fourfold.intervals())


@given(st.integers(0, 10**6), st.integers(2, 7))
def test_a_number_of_folds_is_stratified_and_repeatable(seed, k):
    y = np.random.default_rng(seed).permutation(CULTIVAR)
    first, second = (cc.cross_validate(cc.PLSDA(1), WINE, y, k, random_state=seed) for _ in "12")
    assert (first.folds == second.folds).all()
    assert np.ptp(pd.crosstab(first.folds, y).to_numpy(), axis=0).max() <= 1


def test_the_toolboxs_splitters_work_in_scikit_learn():
    assert [len(test) for _, test in cc.ContiguousBlocks(5).split(range(23))] == [4, 5, 5, 5, 4]
    assert {len(train) for train, _ in cc.MonteCarlo(9).split(range(22))} == {18}
    for train, test in cc.Bootstrap(9).split(range(30)):
        assert (len(train), set(test)) == (30, set(range(30)) - set(train))
    for cv in SPLITTERS[::2]:
        assert ms.cross_val_score(cc.PLSDA(3), WINE, CULTIVAR, cv=cv).min() > 0.85
        assert (
            len(ms.cross_val_score(LinearRegression(), WINE[:, 1:], WINE[:, 0], cv=cv))
            == cv.n_splits
        )


def test_a_biased_auc_is_named():
    X, y = plain.labelled_noise(30, 5, 2, seed=0, signal=0)
    biased = cc.cross_validate(cc.PLSDA(1, "none"), X + 1000, y, ms.LeaveOneOut())
    assert biased.auc.max() < 0.05
    arguments = cc.PLSDA(1, "none"), X + 1000, y, ms.LeaveOneOut()
    test = cc.permutation_test(*arguments, n_permutations=3)
    for result in (biased, test, cc.select_components(*arguments, criterion="auc")):
        assert "biases the pooled AUC" in repr(result)
    assert not cc.cross_validate(cc.PLSDA(1, "none"), X + 1000, y).notes
    assert not cc.cross_validate(cc.PLSDA(1), X, y, ms.LeaveOneOut()).notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": ["rare"] * 3 + ["common"] * 175, "cv": 5}, "'rare' is too small for 5"),
        ({"y": ["rare"] + ["common"] * 177}, "'rare' is too small"),
        ({"cv": cc.ContiguousBlocks(2)}, "Class 0 is too small .* fold 1"),
        ({"cv": cc.VenetianBlinds(200)}, "too many for 178"),
        ({"cv": 1}, "cv=1 must be"),
        ({"cv": [(range(178), range(9))]}, "never train on a held-out row"),
        (
            {"cv": ms.PredefinedSplit(np.arange(178) % 2), "groups": np.arange(178) // 2},
            "replicates",
        ),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"cv": "vene"}, "VenetianBlinds"),
        ({"cv": cc.VenetianBlinds}, "not understood"),
        ({"cv": np.arange(178) % 5}, "not understood"),
        ({"random_state": -1}, "random_state=-1"),
        ({"X": pd.DataFrame(WINE).assign(day=pd.Timestamp(2020, 1, 1))}, r"column 14 \('day'\)"),
        ({"model": LinearRegression()}, "no classifier"),
    ],
)
def test_unusable_validation_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.cross_validate(**{"model": cc.PLSDA(), "X": WINE, "y": CULTIVAR} | options)


@pytest.mark.parametrize("criterion", statistics.STATISTICS)
@pytest.mark.parametrize(
    ("model", "name"),
    [
        (cc.PLSDA(), "n_components"),
        (cc.PLSDA(row_treatment="msc", threshold="youden"), "n_components"),
        (make_pipeline(SelectKBest(k=9), cc.PLSDA()), "plsda__n_components"),
        (make_pipeline(PCA(2), LinearDiscriminantAnalysis()), "pca__n_components"),
    ],
)
def test_selection_equals_one_validation_per_count(model, name, criterion):
    X, y = plain.labelled_noise(50, 12, 3, seed=4, signal=0.6)
    selection = cc.select_components(model, X, y, 3, max_components=4, criterion=criterion)
    results = [
        cc.cross_validate(clone(model).set_params(**{name: a}), X, y, 3) for a in range(1, 5)
    ]
    assert list(selection.class_params) == [result.class_param for result in results]
    figures = np.array([result.by_repeat()[criterion][0] for result in results])
    np.testing.assert_allclose(selection.statistics[criterion], figures)
    best = figures.argmin() if criterion in ("error_rate", "nmc") else figures.argmax()
    assert selection.model.get_params()[name] == selection.n_components == best + 1


def test_selection_counts_refusals_takes_the_fewest_and_stops_below_the_rank():
    X, y = plain.labelled_noise(60, 10, 3, seed=0, signal=8)
    selection = cc.select_components(cc.PLSDA(), X, y)
    assert selection.values == tuple(range(1, 10))
    assert selection.error_rate[0] > 0
    assert (selection.n_components, selection.error_rate[1:].max()) == (2, 0)
    assert cc.select_components(cc.PLSDA(), np.tile(X[:, :4], 3), y).values == (1, 2, 3)
    assert cc.select_components(cc.PLSDA(), X[:12], y[:12], cc.VenetianBlinds(2)).values[-1] == 4


def test_selection_in_pieces_gives_the_same_counts(monkeypatch):
    whole = cc.select_components(cc.PLSDA(), WINE, CULTIVAR, cc.Bootstrap(9), criterion="dq2")
    monkeypatch.setattr(statistics, "RESPONSE_BUDGET", 8000)
    pieces = cc.select_components(cc.PLSDA(), WINE, CULTIVAR, cc.Bootstrap(9), criterion="dq2")
    pd.testing.assert_frame_equal(whole.to_frame(), pieces.to_frame())


def test_any_parameter_can_be_selected():
    selection = cc.select_parameter(cc.PLSDA(3), WINE, CULTIVAR, "scaling", ["none", "auto"])
    assert selection.model.scaling == selection.best == "auto"


def test_jackknife_of_leave_one_out_is_the_textbook_one():
    X, y = plain.labelled_noise(25, 4, 2, seed=0)
    result = cc.jackknife(cc.PLSDA(2), X, y, ms.LeaveOneOut())
    models = [cc.PLSDA(2).fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(25)]
    for name, centre, high in (
        ("vip_", result.vip, result.vip_interval.high),
        ("coefficients_", result.coefficients, result.coefficient_interval.high),
    ):
        error = np.sqrt(24 * np.var([getattr(model, name) for model in models], axis=0))
        np.testing.assert_allclose(high - centre, 2.063899 * error, rtol=1e-6)
    assert result.to_frame().shape == (4, 9)


def test_results_are_frozen_and_print_what_they_are():
    result = cc.cross_validate(
        cc.PLSDA(), WINE, np.array(["<b>", "x", "y"])[CULTIVAR], SPLITTERS[0]
    )
    assert repr(result).startswith("Cross-validation: 4 venetian blinds\n178 samples")
    assert "&lt;b&gt;" in result._repr_html_()
    assert result.to_frame()["true"].iloc[0] == "<b>"
    with pytest.raises(ValueError, match="read-only"):
        result.responses[0] = 0
