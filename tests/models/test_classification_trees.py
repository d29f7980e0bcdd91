import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from chemclass import CART, cross_validate
from chemclass.algebra.folds import stratified_folds
from chemclass.algebra.trees import Tree, validated_tree


def noisy(seed, n=150):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3)).astype(np.float32).astype(float)
    return X, np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=n) / 2, [-0.5, 0.5])


def least_cost(tree, price, node=0):
    """Give the least errors + price × leaves of any subtree, and its number of leaves."""
    counts = tree.masses[node]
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
    folds, full = stratified_folds(y, None, 10, np.random.default_rng(0)), Tree.grow(X, y, 3, 10, 0)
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


def test_equal_priors_grow_scikit_learns_balanced_tree():
    (X, y), new = noisy(0, 300), noisy(1)[0]
    y = (y == 2) & (X[:, 0] > 0.8)
    peer = DecisionTreeClassifier(min_samples_split=40, random_state=5, class_weight="balanced")
    tree = Tree.grow(X, y.astype(int), 2, 40, 5, balanced=True)
    assert_allclose(tree.shares(new).T, peer.fit(X, y).predict_proba(new))


@given(st.integers(0, 999), st.sampled_from([1e-6, 0.37, 1.01, 2.53]))
def test_pruning_with_equal_priors_gives_the_cheapest_subtree(seed, price):
    X, y = noisy(seed, 128)
    tree = Tree.grow(X, y, 3, 4, 0, balanced=True)
    pruned, weights = tree.pruned(price / 128), 128 / 3 / np.bincount(y)
    wrong, leaves = weights[y] @ (pruned.shares(X).argmax(axis=0) != y), (pruned.variable < 0).sum()
    assert (wrong + price * leaves, leaves) == pytest.approx(least_cost(tree, price))
    assert tree.errors_by_price(X, y, np.array([price / 128]), weights) == pytest.approx(wrong)


def test_a_split_that_saves_only_a_rounding_error_is_pruned_for_nothing():
    for seed in range(20):
        prices = Tree.grow(*noisy(seed), 3, 30, 0, balanced=True).collapse_prices()
        assert prices[prices != 0].min() > 1e-9


def test_a_small_class_is_found_and_named_in_its_leaf():
    rng, y = np.random.default_rng(0), np.arange(2000) % 10 == 0
    X = rng.normal(size=(2000, 1)) + 1.5 * y[:, None]
    model = CART().fit(X[:1000], y[:1000])
    assert model.predict(X[1000:])[y[1000:]].mean() > 0.6
    assert "class True" in model.rules()


def test_the_pooled_auc_of_unbalanced_noise_without_splits_is_a_half():
    rng, y = np.random.default_rng(0), np.arange(47) < 8
    model = CART(min_samples_split=50, pruning="none")
    assert cross_validate(model, rng.normal(size=(47, 3)), y).roc().auc.tolist() == [0.5, 0.5]


def test_a_tree_without_splits_responds_alike_whatever_the_class_sizes():
    for n in range(20, 24):
        responses = CART().fit(np.ones((n, 1)), np.arange(n) % 7 % 3).responses([1])
        assert responses.tolist() == [[1 / 3] * 3]


def test_a_cut_separates_neighbouring_floats():
    X = np.repeat([[1.0], [np.nextafter(1, 2)]], 10, axis=0)
    assert CART().fit(X, X[:, 0] > 1).score(X, X[:, 0] > 1) == 1
