"""Variables that give the class away."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import chemclass as cc
from chemclass.validation.separators import outcome_columns, separating

CODES = np.arange(40) % 2
NOISE = np.random.default_rng(0).normal(size=(40, 8))


@given(arrays(float, (30, 6), elements=st.floats(0, 1.2)), st.permutations(range(3)))
def test_separating_columns_are_those_whose_classes_come_in_runs(jitter, places):
    codes = np.arange(30) % 3
    X = jitter + np.array(places)[codes, None]
    in_order = [X[codes == code] for code in np.argsort(places)]
    apart = (in_order[0].max(0) < in_order[1].min(0)) & (in_order[1].max(0) < in_order[2].min(0))
    assert separating(X, codes).tolist() == np.flatnonzero(apart).tolist()


@pytest.mark.parametrize(
    ("y_name", "name", "akin"),
    [
        ("Weight loss", "Weight loss per month", True),
        ("WeightLoss", "weight_loss_kg", True),
        ("pH class", "pH", True),
        ("is_toxic", "Toxicity", True),
        ("Säure", "SÄURE (g/l)", True),
        ("Class", "class score", True),
        ("pH class", "Phosphate", False),
        ("Origin", "Linoleic acid", False),
        ("Group 1", "1", False),
        ("", "Iron", False),
    ],
)
def test_the_outcome_separates_and_is_named_after_the_classes(y_name, name, akin):
    X = np.column_stack([NOISE[:, 0], np.abs(NOISE[:, 1]) * (2 * CODES - 1)])
    X[:2, 1], X[2, 1] = 0, np.nan  # Rounded values meet at the cut, and one is missing.
    assert outcome_columns(X, CODES, [name, name], y_name) == [1] * akin


def test_a_variable_that_is_mostly_zero_is_no_outcome():
    assert not outcome_columns(np.eye(40)[:, :1], CODES, ["Lead"], "Lead class")


def test_any_other_separator_is_named():
    table = pd.DataFrame(NOISE).add_prefix("v")
    assert not separator_notes(table, CODES)
    (note,) = separator_notes(table.assign(Wax=CODES + NOISE[:, 0] / 10), CODES)
    assert "perfectly: 'Wax'. If" in note
    (note,) = separator_notes(NOISE[:4] + 9 * CODES[:4, None], CODES[:4])
    assert "column 5, or any of 3 more. With so few samples, chance" in note


def separator_notes(X, y):
    return cc.cross_validate(cc.KNN(1), X, y, 2).notes
