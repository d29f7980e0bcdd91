import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway, false_discovery_control

from chemclass.algebra.univariate import Univariate


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([0, 1e6]))
def test_lambda_and_p_are_those_of_the_analysis_of_variance(seed, n_classes, offset):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(17) % n_classes)
    X = rng.normal(size=(17, 5)) + np.outer(codes, rng.random(5)) + offset
    found = Univariate.of(np.column_stack([X, np.full(17, 0.1)]), codes)
    F, p = f_oneway(*(X[codes == g] - offset for g in range(n_classes)))
    expected = 1 / (1 + F * (n_classes - 1) / (17 - n_classes)), p, false_discovery_control(p)
    np.testing.assert_allclose(np.array(found)[:, :5], expected, rtol=1e-8)
    assert np.isnan(np.array(found)[:, 5]).all()


def test_replicates_add_no_evidence():
    X, codes = np.random.default_rng(0).normal(size=(12, 4)), np.arange(12) % 3
    rows = np.repeat(np.arange(12), 3)
    np.testing.assert_allclose(Univariate.of(X[rows], codes[rows], rows), Univariate.of(X, codes))


def test_one_sample_of_each_class_tests_nothing():
    assert np.isnan(Univariate.of(np.eye(2), np.arange(2)).p).all()
