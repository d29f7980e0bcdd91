import numpy as np
import pandas as pd
import pytest
from recorded import close, results, table
from scipy.stats import false_discovery_control, ttest_ind, ttest_rel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass.errors import InputError
from chemclass.validation.variables import variable_table

X, y = table("two")
UNIVARIATE = ["fold_change B", "wilks_lambda", "p", "fdr"]


def test_the_columns_are_those_of_ropls_mdatools_and_scipy():
    found, known = (
        variable_table(cc.PLSDA(3).fit(X, y), X, y),
        results("ropls")["plsda_two_standard_3"],
    )
    assert found.index.tolist() == X.columns.tolist()
    close(found["vip"], known["vip"])
    close(found["coefficient B"] / known["y_scale"][0], known["coefficients"])
    ratios = np.array(results("mdatools")["plsda_two"]["selectivity_ratio"])
    close(found["selectivity_ratio B"], ratios[:, 1])
    close(found["fold_change B"], X[y == "B"].mean() / X[y == "A"].mean())
    p = ttest_ind(X[y == "A"], X[y == "B"]).pvalue
    close(found[["p", "fdr"]].T, [p, false_discovery_control(p)])
    intervals = cc.jackknife(cc.PLSDA(3), X, y).to_frame()
    close(found[["vip_low", "coefficient_high B"]], intervals[["vip_low", "high B"]])


def test_fold_change_is_taken_after_normalising_and_before_the_logarithm():
    found = variable_table(
        make_pipeline(cc.steps.UnitSum(), cc.OPLSDA(row_treatment="log10")), X, y
    )
    shares = X.div(X.sum(axis=1), axis=0)
    close(found["fold_change B"], shares[y == "B"].mean() / shares[y == "A"].mean())
    close(found["p"], ttest_ind(np.log(shares[y == "A"]), np.log(shares[y == "B"])).pvalue)
    close(found["ortho_vip"], cc.OPLSDA().fit(np.log10(shares), y).ortho_vip_)
    changes = variable_table(cc.PLSDA(), X.assign(signed=np.arange(40) - 1.0), y)["fold_change B"]
    assert changes.isna().tolist() == [False] * 60 + [True]


@pytest.mark.parametrize("model", [cc.PLSDA(row_treatment="vip:5"), cc.SparsePLSDA(1, 5)], ids=repr)
def test_a_selection_leaves_the_false_discovery_rate_alone(model):
    found = variable_table(model, X, y)
    close(found[UNIVARIATE], variable_table(cc.KNN(), X, y))
    assert found["selected"].sum() == 5 and found["stability"].sum() == pytest.approx(5)
    assert ((found["vip"] > 0) == found["selected"]).all()


def test_rows_follow_the_steps_that_drop_variables():
    spectra = X.set_axis(range(1000, 1120, 2), axis=1)
    found = variable_table(cc.PLSDA(row_treatment="range:1020:1060+log+vip:4"), spectra, y)
    direct = variable_table(cc.PLSDA(row_treatment="log+vip:4"), spectra.loc[:, 1020:1060], y)
    pd.testing.assert_frame_equal(found, direct)


def test_three_classes_have_a_column_each_and_replicates_count_once():
    X, y = table("three")
    once, twice = (
        variable_table(cc.PLSDA(), X, y),
        variable_table(cc.PLSDA(), pd.concat([X, X]), [*y, *y]),
    )
    close(once["fold_change A"], X[y == "A"].mean() / X[y != "A"].mean())
    close(twice["p"], once["p"])
    close(variable_table(cc.SIMCA(target="A"), X, y)["p"], once["p"])
    assert list(once.filter(like="selectivity")) == [f"selectivity_ratio {c}" for c in "ABC"]


def test_other_models_get_the_univariate_columns_and_other_rows_are_refused():
    assert list(variable_table(LogisticRegression(), X.to_numpy(), y)) == UNIVARIATE
    with pytest.raises(InputError, match="fitted to other rows"):
        variable_table(cc.PLSDA().fit(X[:30], y[:30]), X, y)


def test_paired_groups_get_the_paired_t_test():
    rng, visit, subject = np.random.default_rng(0), np.arange(24) // 12, np.arange(24) % 12
    values = 5 * rng.normal(size=(12, 4))[subject] + rng.normal(size=(24, 4)) + visit[:, None]
    table = cc.variable_table(cc.PLSDA(2).fit(values, visit), values, visit, subject)
    np.testing.assert_allclose(table["p"], ttest_rel(values[:12], values[12:]).pvalue)


def test_an_analysis_has_one_stability():
    values, y = np.random.default_rng(0).normal(size=(30, 25)), np.arange(30) % 2
    analysis = cc.analyse(cc.SparsePLSDA(1), values, y, select=True)
    np.testing.assert_array_equal(analysis.variable_table()["stability"], analysis.kept.frequency)
