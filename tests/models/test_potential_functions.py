"""The held-out thresholds of potential functions, and their choice among classes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

from chemclass import PotentialFunctions, cross_validate

X, y = load_wine(return_X_y=True)


def latent_rows(rng, n, width):
    return rng.normal(size=(n, 3)) @ rng.normal(size=(3, width)) + rng.normal(size=(n, width))


@pytest.mark.parametrize("n_components", [None, "auto"])
@pytest.mark.parametrize(("n", "copies"), [(10, 1), (15, 3)])
def test_alpha_holds_for_few_wide_samples_and_their_replicates(n, copies, n_components):
    rng, rejected, groups = np.random.default_rng(0), [], np.arange(n).repeat(copies)
    for _ in range(20):
        rows = latent_rows(rng, n + 100, 100)
        train = rows[groups] + rng.normal(0, 0.05, (len(groups), 100))
        model = PotentialFunctions(n_components=n_components).fit(train, groups=groups)
        rejected.append(model.accepted(rows[n:])[:, 1])
    # The mean of 20 such small training sets has a standard error of about 0.015.
    assert 0.01 < np.mean(rejected) < 0.09


def test_a_targets_threshold_balances_the_errors_on_new_samples():
    rng, classes = np.random.default_rng(0), np.arange(2400) % 2
    rows = rng.normal(size=(2400, 40)) + 0.5 * classes[:, None]
    model = PotentialFunctions(target=0).fit(rows[:400], classes[:400])
    right = model.accepted(rows[400:])[np.arange(2000), classes[400:]]
    assert right[::2].mean() == pytest.approx(right[1::2].mean(), abs=0.08)
    # The squared distances, χ² with 40 degrees of freedom, differ by 10: about one sd, or Φ(0.5).
    assert right.mean() == pytest.approx(0.69, abs=0.03)


def test_of_the_classes_that_accept_at_95_per_cent_one_is_chosen():
    chosen, each = (PotentialFunctions(alpha=a).fit(X[::2], y[::2]) for a in (None, 0.05))
    assert_allclose(chosen.thresholds_, each.thresholds_)
    one, several = chosen.accepted(X[1::2]), each.accepted(X[1::2])
    assert several.sum(axis=1).max() > 1
    assert_array_equal(one.sum(axis=1), several.any(axis=1))
    assert (one <= several).all()
    right = [(model.assign(X[1::2]) == y[1::2]).mean() for model in (chosen, each)]
    assert right[0] > right[1]
    assert chosen.assign(10 * X[0]).tolist() == [None]


def test_rounding_does_not_decide_for_the_row_on_the_percentile():
    model = PotentialFunctions(0.7, 3, target=0, percentile=50).fit(X[19:], y[19:])
    for factor in 1 + np.arange(-3, 4) * 1e-15:
        assert model.accepted(factor * X[19:59])[:, 0].sum() == 19


def test_wide_overlapping_classes_are_told_apart():
    rng, classes = np.random.default_rng(0), np.arange(120) % 6
    rows = latent_rows(rng, 120, 200) + rng.normal(size=(6, 200))[classes]
    assert cross_validate(PotentialFunctions(), rows, classes, cv=3).class_param.strict().ner > 0.8
