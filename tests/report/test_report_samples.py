import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass.report.samples import MOST_LISTED, outlier_table, problem_table

X, y = load_wine(return_X_y=True)


@given(st.integers(0, 10**6))
def test_each_troubled_row_is_listed_once_with_its_counts(seed):
    result = cc.cross_validate(cc.PLSDA(), X, y, cv=cc.Bootstrap(6, seed))
    expected = {}
    for row in set(result.rows):
        assigned = result.assigned[result.rows == row].tolist()
        refused = assigned.count(None)
        wrong = len(assigned) - refused - assigned.count(y[row])
        if wrong or refused:
            counts = [f"{n} of {len(assigned)}" if n else "" for n in (wrong, refused)]
            expected[str(row + 1)] = [str(y[row]), *counts]
    rows = problem_table(result, X).rows
    assert {name: [cell.split(":")[0] for cell in cells] for name, *cells in rows} == expected
    assert len(rows) == len(expected)


def test_samples_go_by_name_and_the_misclassified_come_first():
    accepted = np.array([[0, 0], [1, 1], [1, 0], [1, 0]], dtype=bool)
    codes, classes = np.array([0, 0, 1, 0]), np.array(["a", "b"])
    result = cc.Evaluation("test", "", classes, codes, accepted * 1.0, accepted, np.arange(4))
    table = problem_table(result, pd.DataFrame(X[:4], ["oil", "wax", "fat", "wax"]))
    assert table.rows == [
        ["fat", "b", "a", ""],
        ["oil", "a", "", "no class"],
        ["wax (row 2)", "a", "", "a + b"],
    ]
    assert table.title == "Test set: of 4 rows, 1 misclassified and 2 unassigned"


def test_outliers_say_which_limit_they_pass():
    model, new = cc.PLSDA().fit(X[::2], y[::2]), X[1::2].copy()
    new[5] *= 4
    found = model.diagnostics(new)
    table = outlier_table(cc.evaluate(model, new, y[1::2]), found, new)
    words = {(True, True): "both", (True, False): "T²", (False, True): "Q"}
    beyond = zip(found.t2 > model.t2_limit_, found.q > model.new_q_limit_, strict=True)
    expected = {str(i): words[pair] for i, pair in enumerate(beyond, 1) if any(pair)}
    assert {row[0]: row[2] for row in table.rows} == expected
    assert table.rows[0][:3] == ["6", "0", "both"]
    assert f"new samples are T² {model.t2_limit_:.4g} and Q {model.new_q_limit_:.4g}" in str(table)


def test_lists_are_bounded_and_say_so():
    noise, labels = np.random.default_rng(0).normal(size=(20_000, 4)), np.arange(20_000) % 2
    model = cc.PLSDA().fit(noise, labels)
    result = cc.evaluate(model, noise, labels)
    tables = problem_table(result, noise), outlier_table(result, model.diagnostics(noise), noise)
    for table in tables:
        assert len(table.rows) == MOST_LISTED and f"first {MOST_LISTED} of" in table.notes[-1]
