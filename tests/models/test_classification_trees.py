import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from chemclass import CART
from chemclass.algebra.folds import deal
from chemclass.algebra.trees import Tree, validated_tree


def noisy(seed, n=150):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3)).astype(np.float32).astype(float)
    return X, np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=n) / 2, [-0.5, 0.5])


def least_cost(tree, price, node=0):
    """Give the least errors + price × leaves of any subtree, and its number of leaves."""
    counts = tree.counts[node]
    leaf = counts.sum() - counts.max() + price, 1
    if tree.variable[node] < 0:
        return leaf
    return min(
        leaf,
        tuple(
            sum(
                map(
                    np.array,
                    (least_cost(tree, price, child) for child in (node + 1, tree.right[node])),
                )
            )
        ),
    )


def errors(tree, X, y):
    return (tree.shares(X).argmax(axis=0) != y).sum()


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e50])
def test_the_unpruned_tree_is_scikit_learns_in_any_unit(unit):
    (X, y), new = noisy(0), noisy(1)[0]
    peer = DecisionTreeClassifier(min_samples_split=10, random_state=5).fit(X, y)
    tree = Tree.grow(X * unit, y, 3, 10, 5)
    assert_allclose(tree.shares(new * unit).T, peer.predict_proba(new))


@given(st.integers(0, 999), st.sampled_from([0.0, 0.25, 0.5, 1.0, 2.5, 9.0, 99.0]))
def test_pruning_gives_the_smallest_cheapest_subtree(seed, price):
    X, y = noisy(seed, 128)
    tree = Tree.grow(X, y, 3, 4, 0)
    pruned = tree.pruned(price / 128)
    leaves = (pruned.variable < 0).sum()
    assert (errors(pruned, X, y) + price * leaves, leaves) == least_cost(tree, price)
    new = noisy(seed + 1)
    assert tree.errors_by_price(*new, np.array([price / 128]), np.ones(3)) == errors(pruned, *new)


def test_the_tree_is_the_smallest_within_one_standard_error():
    X, y = noisy(3, 300)
    folds, full = deal(y, None, 10, np.random.default_rng(0)), Tree.grow(X, y, 3, 10, 0)
    steps = np.unique(full.collapse_prices())
    prices, wrong = [*np.sqrt(steps[:-1] * steps[1:]), np.inf], np.zeros(len(steps))
    for test, _ in folds:
        inner = Tree.grow(np.delete(X, test, 0), np.delete(y, test), 3, 10, 0)
        wrong += [errors(inner.pruned(price), X[test], y[test]) for price in prices]
    limit = wrong.min() + np.sqrt(wrong.min() * (1 - wrong.min() / 300))
    expected = full.pruned(max(p for p, w in zip(prices, wrong, strict=True) if w <= limit))
    assert 1 < len(expected.cut) < len(full.cut)
    assert_array_equal(validated_tree(X, y, 3, 10, 0, folds).cut, expected.cut)


def test_pruning_holds_replicates_out_together():
    groups = np.repeat(np.arange(60), 6)
    noise, y = np.random.default_rng(0).normal(size=(60, 5))[groups], groups % 2
    grouped, leaky = (len(CART().fit(noise, y, g).tree_.cut) for g in (groups, "none"))
    assert grouped < leaky / 2


def test_a_cut_separates_neighbouring_floats():
    X = np.repeat([[1.0], [np.nextafter(1, 2)]], 10, axis=0)
    assert CART().fit(X, X[:, 0] > 1).score(X, X[:, 0] > 1) == 1
