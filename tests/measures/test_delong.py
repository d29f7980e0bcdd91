from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from chemclass.measures import roc

RECORDED = pd.read_csv(Path(__file__).with_name("delong_proc.csv"), comment="#")


def recorded_inputs(n, levels):
    """The scores of record_delong.R."""
    i = np.arange(1, n + 1, dtype=np.int64)
    member = i % 3 == 0

    def noise(k):
        return (i * i % 1000003 * k + i * 7919) % 1000003 % levels

    first = noise(104729) + member * (levels // 3)
    return member, first, first + noise(15485863) // 4


@pytest.mark.parametrize("case", list(RECORDED.itertuples()), ids=lambda c: f"{c.n}-{c.levels}")
def test_interval_and_test_agree_with_proc(case):
    member, first, second = recorded_inputs(case.n, case.levels)
    result = roc(member, first)
    test = result.compare(roc(member, second))
    ours = [
        *(result.auc, test.other_auc),
        *(*result.auc_interval(), *result.auc_interval(0.9)),
        *(test.statistic, test.pvalue),
    ]
    # Both classes have the same values; the tolerance is for sums of 200,000 terms.
    assert_allclose(np.transpose(ours), [case[3:]] * 2, rtol=1e-8)


@pytest.fixture
def study():
    rng = np.random.default_rng(1)
    y = np.arange(36) % 3
    return y, *(rng.normal(size=(2, 36, 3)) + np.eye(3)[y]).round(1)


def test_repeating_the_rows_changes_neither_interval_nor_test(study):
    y, first, second = study
    rows = np.tile(np.arange(len(y)), 7)
    once = roc(y, first)
    repeated = roc(y[rows], first[rows], groups=[f"oil {row}" for row in rows])
    assert_allclose(repeated.auc_interval(), once.auc_interval())
    expected = once.compare(roc(y, second)).pvalue
    assert_allclose(repeated.compare(roc(y[rows], second[rows])).pvalue, expected)
    assert_allclose(roc(y[rows], second[rows]).compare(repeated).pvalue, expected)
    assert "36 samples in 252 rows" in str(repeated)


def test_groups_that_span_classes_follow_obuchowski(study):
    y, scores, _ = study
    groups = np.random.default_rng(2).integers(12, size=len(y))
    member, column = y == 0, scores[:, 0]
    wins = (np.sign(column[member, None] - column[~member]) + 1) / 2
    auc, ids = wins.mean(), np.unique(groups)
    sides = (wins.mean(axis=1), groups[member]), (wins.mean(axis=0), groups[~member])
    sums = [np.array([(v[of == i] - auc).sum() for i in ids]) / len(v) for v, of in sides]
    counts = [len(set(of)) for _, of in sides]
    variance = sum(k / (k - 1) * s @ s for k, s in zip(counts, sums, strict=True))
    variance += 2 * len(ids) / (len(ids) - 1) * sums[0] @ sums[1]
    low, _ = roc(y, scores, groups=groups).auc_interval()
    assert low[0] == pytest.approx(auc - 1.959963984540054 * variance**0.5)


@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [([0, 0, 1, 1], [1, 2, 3, 4], "at AUC 1"), ([0, 0, 0, 1], [1, 2, 4, 3], "two members")],
)
def test_an_interval_that_cannot_be_estimated_is_nan_and_says_why(y, scores, cause):
    result = roc(y, scores)
    with pytest.warns(UserWarning, match=cause):
        assert np.isnan(result.auc_interval()).all()
    assert "not estimable" in str(result)
    assert cause in str(result)


def test_comparisons_without_variance():
    y, scores = [0, 0, 1, 1], np.array([1, 2, 3, 4])
    assert roc(y, scores).compare(roc(y, 2 * scores)).pvalue.tolist() == [1, 1]
    opposite = roc(y, scores).compare(roc(y, -scores))
    assert opposite.to_frame()["pvalue"].isna().all()
    assert "No test for classes 0, 1" in str(opposite)


def test_comparison_matches_classes_by_label(study):
    y, first, second = study
    turned = roc(y, second[:, [2, 0, 1]], classes=[2, 0, 1])
    expected = roc(y, first).compare(roc(y, second))
    assert_allclose(roc(y, first).compare(turned).to_frame(), expected.to_frame())


def test_comparison_refuses_unpaired_results(study):
    y, first, second = study
    with pytest.raises(ValueError, match="same rows in the same order"):
        roc(y, first).compare(roc(y[::-1], second))
    rows = np.arange(len(y))
    with pytest.raises(ValueError, match="group their rows differently"):
        roc(y, first, groups=rows // 2).compare(roc(y, second, groups=rows % 18))
    with pytest.raises(TypeError, match="result of roc"):
        roc(y, first).compare(second)
