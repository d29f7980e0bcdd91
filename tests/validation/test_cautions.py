"""Replicates and pairs that nobody declared are kept together, or else pointed out."""

import numpy as np
import pandas as pd
import pytest

import chemclass as cc
from chemclass.replicates import evident_groups

RNG = np.random.default_rng(0)
PEOPLE, VISIT = np.arange(40) % 20, np.arange(40) // 20
PAIRED = 3 * RNG.normal(size=(20, 100))[PEOPLE] + RNG.normal(size=(40, 100))
PAIRED[:, :10] += 1.5 * VISIT[:, None]
TWICE = RNG.normal(size=(20, 100)).repeat(2, axis=0) + 0.15 * RNG.normal(size=(40, 100))


def test_numbers_as_ids_count_where_the_rows_agree():
    result = cc.cross_validate(cc.PLSDA(), pd.DataFrame(PAIRED, PEOPLE + 1), VISIT)
    assert result.auc[0] > 0.6 and "same id" in result.notes[0]
    joined = pd.DataFrame(RNG.normal(size=(40, 100)), PEOPLE)
    assert cc.cross_validate(cc.PLSDA(), joined, VISIT).samples is None


def test_a_result_worse_than_chance_asks_for_the_pairs():
    verdict = cc.cross_validate(cc.KNN(1), PAIRED, VISIT).verdict
    assert "paired" in verdict and verdict.arguments[0].name == "groups"


@pytest.mark.parametrize(
    "job",
    [cc.select_components, cc.cross_validate, lambda *a: cc.permutation_test(*a, n_permutations=3)],
)
def test_every_result_mentions_near_copies(job):
    assert "near-copies" in str(job(cc.PLSDA(), TWICE, VISIT))
    assert "near-copies" not in str(job(cc.PLSDA(), TWICE[::2], VISIT[::2]))


def test_evident_groups_need_both_names_and_closeness():
    people = [f"P{n}" for n in PEOPLE]
    assert evident_groups(people, PAIRED, VISIT).tolist() == PEOPLE.tolist()
    assert evident_groups(people, TWICE, VISIT) is None
    long = [f"Lab_2024_03_11_wine_red_S{n // 2}_{n % 2}_nir_abs_v1" for n in range(40)]
    assert evident_groups(long, TWICE, VISIT).tolist() == (np.arange(40) // 2).tolist()


def test_a_middle_class_s_poor_auc_is_explained():
    y = np.arange(90) % 3
    X = y[:, None] + 0.1 * RNG.normal(size=(90, 5))
    assert "AUC of class 1 understates" in str(
        cc.cross_validate(cc.PLSDA(1, assignment="lda"), X, y)
    )
    assert "understates" not in str(cc.cross_validate(cc.PLSDA(1), X, y))


def test_strangers_alone_get_no_sensitivity():
    printed = str(cc.evaluate(cc.PLSDA().fit(PAIRED, VISIT), TWICE[:4], [7] * 4))
    assert "never saw 7" in printed and "sensitivity" not in printed


NAMED = pd.DataFrame(TWICE, [f"W{n // 2}_{'ab'[n % 2]}" for n in range(40)])


def test_groups_that_part_replicates_are_pointed_out():
    notes = cc.cross_validate(cc.PLSDA(), NAMED, VISIT, groups=np.arange(40) % 6).notes
    assert "'W0_a' and 'W0_b' look like one sample" in notes[0]
    assert not cc.cross_validate(cc.PLSDA(), NAMED, VISIT, groups=np.arange(40) // 4).notes


def test_a_test_set_of_further_measurements_is_pointed_out():
    def notes(test):
        train = cc.PLSDA(), NAMED[::2], VISIT[::2]
        return cc.analyse(*train, X_test=test, y_test=VISIT[1::2]).test.notes

    assert "no independent test: 20 of 20" in notes(NAMED[1::2])[0]
    assert not notes(pd.DataFrame(RNG.normal(size=(20, 100)), NAMED.index[::2]))
