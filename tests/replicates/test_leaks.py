"""Pure noise must validate as noise, however its rows are copied, replicated or paired."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import chemclass as cc

SAMPLE = np.arange(80) // 2
Y = SAMPLE % 2


def noise(kind, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 100))[SAMPLE]
    if kind == "copies":
        return X
    names = [f"W{s}_{'ab'[row % 2]}" for row, s in enumerate(SAMPLE)]
    return pd.DataFrame(X + 0.1 * rng.normal(size=X.shape), names)


kinds = pytest.mark.parametrize("kind", ["copies", "names"])


@kinds
@pytest.mark.parametrize("cv", [None, 4])
def test_noise_validates_at_chance(kind, cv):
    def mean_auc(groups):
        return np.mean(
            [cc.cross_validate(cc.PLSDA(), noise(kind, s), Y, cv, groups).auc for s in range(8)]
        )

    # The mean of eight has a standard error of 0.04.
    assert mean_auc(None) == pytest.approx(0.5, abs=0.1)
    assert mean_auc("none") > 0.85


@kinds
@pytest.mark.parametrize(
    "run",
    [
        lambda *data, **groups: (
            cc.double_cross_validate(cc.KNN(), *data, **groups, inner_cv=3, n_repeats=1).responses
        ),
        lambda *data, **groups: (
            cc.Search(cc.PLSDA(), max_components=3).fit(*data, **groups).selection_.conf_mats
        ),
        lambda *data, **groups: cc.permutation_test(
            cc.PLSDA(), *data, **groups, n_permutations=9
        ).null["auc"],
        lambda *data, **groups: cc.jackknife(cc.PLSDA(), *data, **groups).vip_interval.low,
        lambda *data, **groups: cc.SIMCA(alpha=0.1).fit(*data, **groups).thresholds_,
        lambda *data, **groups: cc.PLSDA().fit(*data, **groups).new_q_limit_,
        lambda *data, **groups: (
            cc.cross_validate(
                make_pipeline(StandardScaler(), KNeighborsClassifier()), *data, **groups
            ).responses
        ),
    ],
    ids=["double", "search", "permutation", "jackknife", "class limits", "q limit", "foreign"],
)
def test_every_loop_does_as_if_the_groups_were_given(kind, run):
    X = noise(kind)
    np.testing.assert_array_equal(run(X, Y), run(X, Y, groups=SAMPLE))
    assert not np.array_equal(run(X, Y), run(X, Y, groups="none"))


def test_loops_within_the_toolboxs_folds_still_keep_copies_together():
    X, cv = noise("copies"), cc.ContiguousBlocks(4)
    results = [
        cc.cross_validate(cc.SIMCA(alpha=0.1), X, Y, cv, groups) for groups in (None, SAMPLE)
    ]
    np.testing.assert_array_equal(results[0].responses, results[1].responses)
    assert not any("separate" in note for note in results[0].notes)


@kinds
@pytest.mark.parametrize("cv", [cc.VenetianBlinds(5), cc.Bootstrap(3), KFold(7)])
def test_a_splitter_keeps_its_own_folds_and_the_result_says_what_they_separate(kind, cv):
    found, plain = (cc.cross_validate(cc.PLSDA(), noise(kind), Y, cv, g) for g in (None, "none"))
    np.testing.assert_array_equal(found.responses, plain.responses)
    assert "These folds separate" in repr(found)
    assert "near-copies" not in repr(found)


def test_what_was_grouped_is_said_with_the_way_back():
    text = repr(cc.cross_validate(cc.PLSDA(), noise("names"), Y))
    assert "80 rows of 40 samples" in text
    assert "such as 'W0_a' and 'W0_b' (80 rows in 40 groups). groups='none' turns this off" in text
    assert "near-copies" in repr(cc.cross_validate(cc.PLSDA(), noise("names").to_numpy(), Y))
    with pytest.raises(ValueError, match=r"lies in 1 group.* exact copies\. groups='none'"):
        cc.cross_validate(cc.PLSDA(), noise("copies"), SAMPLE == 0)


def test_a_paired_effect_is_found_and_pairs_are_counted_as_groups():
    rng, after = np.random.default_rng(0), np.arange(80) % 2
    X = 4 * rng.normal(size=(40, 100))[SAMPLE] + rng.normal(size=(80, 100)) + 0.5 * after[:, None]
    table = pd.DataFrame(X, [f"P{s}" for s in SAMPLE])
    paired, parted = (cc.cross_validate(cc.PLSDA(), table, after, groups=g) for g in (None, "none"))
    assert parted.auc[0] < 0.6 < paired.roc().auc_interval().low[0]
    assert not paired.verdict
    assert "80 rows in 40 groups" in repr(paired)
    assert "40 groups in 80 rows" in repr(paired.roc())


def test_nearest_neighbours_on_the_sediments(real_data):
    data = cc.read_data(real_data / "sediment.mat", "class_train", "Xtrain_log")
    together, parted = (
        cc.cross_validate(cc.KNN(1), data.X, data.y, groups=g) for g in (None, "none")
    )
    assert together.class_param.ner < 0.72 < 0.8 < parted.class_param.ner
