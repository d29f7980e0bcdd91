import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

from chemclass import KNN, cross_validate, evaluate, select_parameter

X, y = load_wine(return_X_y=True)


def assert_sorted_table(train, new, k, distance):
    model = KNN(k, distance, scaling="none").fit(train, np.arange(len(train)) % 2)
    table = cdist(new, train, {"jt": "jaccard", "sm": "hamming"}.get(distance, distance))
    found = model.neighbors(new)
    assert_array_equal(found.rows, table.argsort(axis=1, kind="stable")[:, :k])
    assert_allclose(found.distances, np.sort(table, axis=1)[:, :k], rtol=1e-14, atol=1e-15)


@given(
    st.integers(0, 999),
    st.integers(1, 12),
    st.sampled_from(["euclidean", "cityblock", "jt", "sm"]),
    st.sampled_from([12, 300, 700]),
)
def test_equal_distances_keep_row_order(seed, k, distance, n):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 2, (n + 20, rng.integers(1, 15))).astype(float)
    if distance in ("euclidean", "cityblock"):
        # Far clusters spoil the fast search, while the differences stay exact.
        rows += rng.choice([0, 1e9], (n + 20, 1))
    assert_sorted_table(rows[:n], rows[n:], k, distance)


@pytest.mark.parametrize("distance", ["euclidean", "cityblock"])
@pytest.mark.parametrize("levels", [6, 25, 10**6])
def test_the_search_of_many_rows_in_few_variables(distance, levels):
    rows = np.random.default_rng(0).integers(0, levels, (2100, 3)).astype(float)
    assert_sorted_table(rows[:1600], rows[1600:], 3, distance)


def test_mahalanobis_takes_the_pseudo_inverse_and_ties_copies():
    train = np.tile(np.column_stack([X[:41, :4], X[:41, 0] + X[:41, 1]]), (2, 1))
    new = train[:9] + 0.1
    found = KNN(4, "mahalanobis", "none").fit(train, np.arange(82) % 2).neighbors(new)
    table = cdist(new, train, "mahalanobis", VI=np.linalg.pinv(np.cov(train.T), rcond=1e-12))
    assert_allclose(found.distances, np.sort(table, axis=1)[:, :4], rtol=1e-9)
    assert_array_equal(found.rows[:, 1::2], found.rows[:, ::2] + 41)


def test_responses_are_scikit_learns_shares():
    ours = KNN(7, scaling="none").fit(X[::2], y[::2]).responses(X[1::2])
    assert_allclose(ours, KNeighborsClassifier(7).fit(X[::2], y[::2]).predict_proba(X[1::2]))


def test_only_tied_classes_can_win_and_the_nearer_does():
    model = KNN(2, scaling="none").fit([[9], [1], [-1]], list("abc"))
    assert model.predict([[0], [-0.1], [0.1]]).tolist() == ["b", "c", "b"]


def test_training_figures_leave_each_row_out_in_any_order():
    model = KNN(1, scaling="none").fit(X, y)
    table = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    expected = y[table.argmin(axis=1)]
    assert evaluate(model, X, y).assigned.tolist() == expected.tolist() != y.tolist()
    assert evaluate(model, X[::-1], y[::-1]).assigned.tolist() == expected[::-1].tolist()


def test_copies_do_not_make_a_row_its_own_neighbour():
    found = KNN(2).fit(np.ones((5, 1)), [0, 1, 0, 1, 0]).neighbors()
    assert found.rows.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]]


def test_selection_equals_refitting_and_stops_at_the_size_of_a_fold():
    few = np.s_[::15]
    selection = select_parameter(KNN(), X[few], y[few], cv=3)
    assert 5 < len(selection.values) < 10
    for k, conf_mat in zip(selection.values, selection.conf_mats, strict=True):
        assert_array_equal(cross_validate(KNN(k), X[few], y[few], 3).class_param.conf_mat, conf_mat)


def test_no_table_of_all_distances_is_held():
    rows = np.random.default_rng(0).normal(size=(5000, 10))
    model = KNN().fit(rows, np.arange(5000) % 2)
    tracemalloc.start()
    model.neighbors()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5000**2 / 10


@pytest.mark.parametrize(
    ("model", "message"),
    [(KNN(179), "only 178 training samples"), (KNN(distance="jt"), "needs 0/1 data")],
)
def test_impossible_settings_are_refused(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
