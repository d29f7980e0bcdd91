import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy.stats import binom, binomtest

from chemclass.measures import ClassParam, confusion_counts
from chemclass.measures.design import Design, DesignedClassParam


def wilson(k, n):
    return binomtest(k, n).proportion_ci(0.9, "wilson") if n else (np.nan, np.nan)


@given(arrays(int, (3, 4), elements=st.integers(0, 9)), st.booleans())
def test_intervals_agree_with_scipy(counts, strict):
    r = ClassParam([1, 2, 3], counts, unassigned_as_errors=strict)
    ours = r.intervals(0.9)
    parts = {
        "sensitivity": (r.tp, r.fn),
        "specificity": (r.tn, r.fp),
        "precision": (r.tp, r.fp),
        "npv": (r.tn, r.fn),
    }
    for name, (right, wrong) in parts.items():
        expected = list(map(wilson, right, right + wrong))
        assert_allclose(np.transpose(getattr(ours, name)), expected, atol=1e-12)
    assert_allclose(ours.accuracy, wilson(r.tp.sum(), r.tp.sum() + r.nmc), atol=1e-12)
    assert_allclose(ours.not_ass, wilson(counts[:, -1].sum(), counts.sum()), atol=1e-12)


def test_the_interval_of_ner_covers_about_as_often_as_it_says():
    coverage = 0
    for a, b in np.ndindex(16, 26):
        low, high = ClassParam.from_conf_mat([[a, 15 - a], [25 - b, b]]).intervals().ner
        coverage += (low <= 0.8 <= high) * binom.pmf(a, 15, 0.7) * binom.pmf(b, 25, 0.9)
    assert coverage == pytest.approx(0.95, abs=0.02)


@given(arrays(int, 12, elements=st.integers(1, 5)), st.integers(1, 9))
def test_repeated_rows_never_narrow_an_interval(uneven, even):
    true, assigned = np.arange(12) % 3, np.array([0, 1, 2, 0, 1, -1, 1, 1, 2, 0, 0, 2])
    once = ClassParam(list("abc"), confusion_counts(true, assigned, 3)).intervals()
    rows = np.repeat(np.arange(12), even)
    counts = DesignedClassParam(list("abc"), Design(true[rows], assigned[rows], rows, rows))
    repeated = counts.intervals()
    assert_allclose(repeated.to_frame(), once.to_frame())
    assert str(repeated) == str(once)
    strict = ClassParam(list("abc"), confusion_counts(true, assigned, 3)).strict().intervals()
    assert str(counts.strict().intervals()) == str(strict)
    # With all assignments right the estimate stays at 1, so the limits can be compared.
    rows = np.repeat(np.arange(12), uneven)
    perfect = DesignedClassParam(list("abc"), Design(true[rows], true[rows], rows, rows))
    assert perfect.intervals(0.9).accuracy.low <= wilson(12, 12)[0] + 1e-12
