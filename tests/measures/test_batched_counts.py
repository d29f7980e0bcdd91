import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chemclass.measures import (
    ClassParam,
    confusion_counts,
    misclassifications,
    non_error_rate,
    rank_auc,
)


@pytest.mark.parametrize(
    ("true_shape", "assigned_shape", "n_classes"),
    [((9,), (4, 3, 9), 3), ((4, 1, 9), (3, 9), 100), ((2, 70_000), (70_000,), 2), ((0,), (0,), 2)],
)
def test_batches_equal_their_tables_one_by_one(true_shape, assigned_shape, n_classes):
    rng = np.random.default_rng(0)
    true = rng.integers(n_classes, size=true_shape, dtype=np.int8)
    assigned = rng.integers(-1, n_classes, size=assigned_shape, dtype=np.int8)
    tables = confusion_counts(true, assigned, n_classes)
    true, assigned = np.broadcast_arrays(true, assigned)
    for at in np.ndindex(true.shape[:-1]):
        expected = np.zeros((n_classes, n_classes + 1), int)
        np.add.at(expected, (true[at], assigned[at]), 1)
        assert_array_equal(tables[at], expected)
        one = ClassParam(range(n_classes), expected)
        assert_allclose(non_error_rate(tables)[at], one.ner)
        assert_allclose(non_error_rate(tables, True)[at], one.strict().ner)
        wrong = true[at] != assigned[at]
        assert misclassifications(tables)[at] == np.sum(wrong & (assigned[at] >= 0))
        assert misclassifications(tables, True)[at] == wrong.sum()


@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize(("members", "scores"), [((2, 15), (4, 2, 15)), ((4, 2, 15), (15,))])
def test_rank_auc_counts_pairs(members, scores, decimals):
    rng = np.random.default_rng(0)
    member, scores = rng.random(members) < 0.5, rng.normal(size=scores).round(decimals)
    pairs = member[..., :, None] & ~member[..., None, :]
    wins = (np.sign(scores[..., :, None] - scores[..., None, :]) + 1) / 2
    expected = (wins * pairs).sum(axis=(-2, -1)) / pairs.sum(axis=(-2, -1))
    assert_allclose(rank_auc(member, scores), expected)


def test_rank_auc_is_nan_without_both_sides_or_with_a_nan_score():
    member = [[1, 1], [0, 0], [0, 1], [0, 1]]
    scores = [[1, 2], [1, 2], [1, np.nan], [-np.inf, -np.inf]]
    assert_array_equal(rank_auc(member, scores), [np.nan, np.nan, np.nan, 0.5])
