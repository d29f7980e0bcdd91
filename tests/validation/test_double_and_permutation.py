import io
import sys
from collections import Counter

import joblib
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, ShuffleSplit
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass.algebra.scaling import SCALINGS
from chemclass.validation.parallel import run_tasks
from chemclass.validation.shuffling import Shuffler
from chemclass.validation.statistics import STATISTICS


@given(st.integers(0, 10**6), st.sampled_from(list(STATISTICS)), st.booleans())
def test_double_validation_equals_nested_loops(seed, criterion, own_inner_folds):
    X, y = plain.labelled_noise(48, 20, 3, seed, signal=0.5)
    inner = cc.VenetianBlinds(4) if own_inner_folds else None
    options = {"max_components": 5, "criterion": criterion}
    result = cc.double_cross_validate(cc.PLSDA(), X, y, 4, inner_cv=inner, n_repeats=1, **options)
    for fold in range(4):
        test = result.folds == fold
        cv = inner or PredefinedSplit(result.folds[~test])
        selection = cc.select_components(cc.PLSDA(), X[~test], y[~test], cv, **options)
        model = selection.model.fit(X[~test], y[~test])
        assert result.chosen[0, fold] == selection.n_components
        np.testing.assert_allclose(result.responses[test], model.responses(X[test]), atol=1e-9)
        assert (result.assigned[test] == model.assign(X[test])).all()


@pytest.mark.parametrize("criterion", STATISTICS)
def test_sharing_the_inner_models_changes_no_choice(criterion, monkeypatch):
    X, y = plain.labelled_noise(48, 20, 3, seed=0, signal=0.5)
    shared = cc.double_cross_validate(cc.PLSDA(), X, y, max_components=8, criterion=criterion)
    monkeypatch.setattr("chemclass.validation.inner_loop.RESPONSE_BUDGET", 0)
    apart = cc.double_cross_validate(cc.PLSDA(), X, y, max_components=8, criterion=criterion)
    assert (shared.chosen == apart.chosen).all()


def test_repeats_draw_new_folds_and_report_their_spread():
    X, y = plain.labelled_noise(40, 20, 2, seed=0, signal=0.3)
    result = cc.double_cross_validate(cc.PLSDA(), X, y, n_repeats=3)
    assert (result.kind, result.chosen.shape) == ("double cross-validation", (3, 5))
    assert len({folds.tobytes() for folds in result.folds.reshape(3, 40)}) == 3
    wrong = (result.assigned != result.y_true).reshape(3, 40).sum(axis=1)
    assert result.by_repeat()["nmc"].tolist() == wrong.tolist()
    assert "\n40 samples, " in repr(result)
    with pytest.raises(ValueError, match="n_repeats=3"):
        cc.double_cross_validate(cc.PLSDA(), X, y, cc.VenetianBlinds(5), n_repeats=3)


def test_copies_in_a_bootstrap_draw_do_not_straddle_the_inner_folds():
    X, y = plain.labelled_noise(60, 12, 2, seed=0, signal=0)
    neighbours = {"parameter": "n_neighbors", "values": [15, 1]}
    result = cc.double_cross_validate(cc.KNN(), X, y, cc.Bootstrap(20), **neighbours)
    # With its own copy to look at, one neighbour would win every time.
    assert (result.chosen == 1).mean() < 0.9


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize(("n_classes", "p"), [(2, 200), (3, 200), (3, 8)])
def test_batched_permutations_equal_plain_validations(double, n_classes, p, monkeypatch):
    X, y = plain.labelled_noise(45, p, n_classes, seed=1, signal=0.2)
    drawn = []

    def draw(self, *arguments, original=Shuffler.draw):
        drawn.extend(label_sets := original(self, *arguments))
        return label_sets

    monkeypatch.setattr(Shuffler, "draw", draw)
    cv, options = cc.VenetianBlinds(4), {"max_components": 4} if double else {}
    test = cc.permutation_test(cc.PLSDA(4), X, y, cv, n_permutations=9, **options)
    validate = cc.double_cross_validate if double else cc.cross_validate
    # A pipeline has no batch method, so it is refitted.
    figures = [
        validate(make_pipeline(cc.PLSDA(4)), X, c, cv, **options).by_repeat() for c in (y, *drawn)
    ]
    for name in STATISTICS:
        observed, *null = (float(figure[name][0]) for figure in figures)
        np.testing.assert_allclose(
            [test.observed[name], *test.null[name]], [observed, *null], atol=1e-9
        )
        sign = 1 if name in ("error_rate", "nmc") else -1
        assert test.pvalue[name] == (1 + sum(sign * (v - observed) < 1e-12 for v in null)) / 10


UNEQUAL_REPLICATES = [1] * 8 + [2, 2, 3, 3] + [1] * 7 + [2, 2, 3, 3, 3, 3]


def noise(seed):
    return np.random.default_rng(seed).normal(size=(41, 25)) + 3, np.repeat([0, 1], [18, 23])


@pytest.mark.parametrize(
    "options",
    [
        *({"model": cc.PLSDA(2, scaling)} for scaling in SCALINGS),
        {"model": cc.PLSDA(), "cv": cc.VenetianBlinds(5)},
        {"model": cc.PLSDA(1, "none"), "cv": 2, "groups": np.repeat(range(25), UNEQUAL_REPLICATES)},
        {"model": cc.PLSDA(scaling="none"), "cv": 3, "max_components": 3},
    ],
    ids=repr,
)
@pytest.mark.slow
def test_p_values_are_uniform_on_noise(options):
    tests = [
        cc.permutation_test(X=X, y=y, n_permutations=19, random_state=seed, **options)
        for seed, (X, y) in enumerate(map(noise, range(100)))
    ]
    for name in STATISTICS:
        pvalues = np.array([test.pvalue[name] for test in tests])
        # Three standard errors of 100 uniform values; ties can only raise a count's p-value.
        assert (
            0.525 - 0.087 < pvalues.mean() < 0.525 + 0.087 + 0.06 * (name in ("nmc", "error_rate"))
        )
        assert (pvalues <= 0.05).sum() <= stats.binom.ppf(0.999, 100, 0.05)


@pytest.mark.parametrize("criterion", STATISTICS)
@pytest.mark.parametrize("scaling", ["auto", "none"])
@pytest.mark.slow
def test_double_validation_averages_chance_on_noise(scaling, criterion):
    model, options = (
        cc.PLSDA(scaling=scaling, assignment="max"),
        {"max_components": 4, "n_repeats": 1},
    )
    results = [
        cc.double_cross_validate(model, *noise(seed), 3, criterion=criterion, **options)
        for seed in range(50)
    ]
    for figures in ([r.auc.mean() for r in results], [r.class_param.ner for r in results]):
        assert abs(np.mean(figures) - 0.5) < 3.5 * stats.sem(figures)


@given(st.integers(0, 10**6))
def test_labels_move_between_whole_groups_and_within_mixed_ones(seed):
    rng = np.random.default_rng(seed)
    units = rng.permutation(np.repeat(np.arange(14), rng.integers(2, 4, size=14)))
    codes, blocks = rng.integers(3, size=14)[units], units % 3
    codes[np.flatnonzero(units == 0)[:2]] = 0, 1

    def makeup(labels):
        samples = [
            tuple(sorted(labels[units == u]) if u == 0 else set(labels[units == u]))
            for u in range(14)
        ]
        sized = list(zip(np.bincount(units), samples, strict=True))
        return samples[0], Counter(tuple(sorted(sized[block::3])) for block in range(3))

    label_sets = Shuffler(codes, units, blocks).draw(20, rng)
    assert all(makeup(labels) == makeup(codes) for labels in label_sets)
    assert len(np.unique(label_sets, axis=0)) > 1


def test_every_label_set_is_equally_likely_when_each_fold_is_one_sample():
    rows = np.arange(5)
    label_sets = Shuffler(np.array([0, 0, 1, 1, 1]), rows, rows).draw(
        5000, np.random.default_rng(0)
    )
    counts = np.unique(label_sets, axis=0, return_counts=True)[1]
    assert len(counts) == 10
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    "options",
    [
        {"cv": LeaveOneOut()},
        {"cv": cc.Bootstrap(5)},
        {"cv": 3, "inner_cv": 4, "max_components": 2},
        {"groups": np.arange(36) % 12},
        {"groups": np.arange(36) // 6},
        {"model": LinearDiscriminantAnalysis()},
    ],
    ids=repr,
)
def test_a_real_difference_is_found_by_every_kind_of_validation(options):
    y = np.arange(36) % 2
    X = np.random.default_rng(0).normal(size=(36, 5)) + 3 * y[:, None]
    test = cc.permutation_test(X=X, y=y, n_permutations=19, **{"model": cc.PLSDA(1)} | options)
    assert test.pvalue == dict.fromkeys(STATISTICS, 0.05)


def test_overlapping_splits_that_cannot_be_cut_again_are_refused():
    X, y = noise(0)
    with pytest.raises(ValueError, match="the splitter itself"):
        cc.permutation_test(cc.PLSDA(), X, y, cc.MonteCarlo(3).split(X, y))


def test_a_permutation_that_would_hold_out_a_whole_class_is_drawn_again():
    X, y = noise(0)[0][:30], [0] * 26 + [1] * 4
    cv, numbers = ShuffleSplit(20, test_size=0.3, random_state=1), {"n_permutations": np.uint8(60)}
    test = cc.permutation_test(
        cc.PLSDA(1), X, y, cv, random_state=np.random.RandomState(0), **numbers
    )
    assert test.n_permutations == 60
    with pytest.raises(ValueError, match="within one of the outer training sets"):
        cc.double_cross_validate(cc.PLSDA(), X, [0] * 28 + [1] * 2, n_repeats=np.int64(2))


def test_refusing_samples_does_not_hide_a_real_difference(real_data):
    milk = cc.read_data(real_data / "milk-powder.csv", y="labels")
    test = cc.permutation_test(cc.PLSDA(10, "cent"), milk.X, milk.y, n_permutations=49)
    assert test.pvalue["error_rate"] == test.pvalue["nmc"] == 0.02


def test_results_do_not_depend_on_the_jobs():
    X, y = noise(0)
    with joblib.parallel_config("threading"):
        tests, doubles = (
            [job(cc.PLSDA(), X, y, n_jobs=n_jobs, random_state=3, **options) for n_jobs in (1, 2)]
            for job, options in (
                (cc.permutation_test, {"cv": cc.MonteCarlo(4), "n_permutations": 9}),
                (cc.double_cross_validate, {"max_components": 3}),
            )
        )
    assert (tests[0].null["nmc"] == tests[1].null["nmc"]).all()
    assert (doubles[0].assigned == doubles[1].assigned).all()


def test_only_the_outermost_run_on_a_terminal_gets_a_bar(monkeypatch):
    import tqdm

    totals = []

    class Bar(tqdm.tqdm):
        def __init__(self, *arguments, **options):
            totals.append(options["total"])
            super().__init__(*arguments, **options)

    class Stream(io.StringIO):
        def isatty(self):
            return self.is_terminal

    def nested(n):
        return sum(run_tasks(abs, [(-1,)] * n, None, "inner"))

    monkeypatch.setattr(tqdm, "tqdm", Bar)
    monkeypatch.setitem(sys.modules, "ipykernel", None)  # Importing it makes no notebook.
    monkeypatch.setattr(sys, "stderr", Stream())
    for is_terminal in (False, True):
        sys.stderr.is_terminal = is_terminal
        assert run_tasks(nested, [(4,), (5,), (6,)], None, "outer") == [4, 5, 6]
    assert totals == [3]
    monkeypatch.setattr(Stream, "__module__", "ipykernel.iostream")
    sys.stderr.is_terminal = False
    run_tasks(nested, [(4,), (5,)], None, "outer")
    assert totals == [3, 2]
