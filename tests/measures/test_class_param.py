import itertools
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from chemclass.measures import ClassParam, classification_measures

CASES = Path(__file__).parents[2] / "matlab_parity" / "cases" / "measures.json"
# A true class of 0 is a matter for calc_class_param.
RECORDED = [case for case in json.loads(CASES.read_text()) if min(case["class"]) > 0]


def pairs(lowest_prediction):
    rows = st.lists(st.tuples(st.integers(1, 4), st.integers(lowest_prediction, 4)), min_size=1)
    return rows.map(np.transpose)


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["name"])
def test_the_toolbox_rule_gives_the_recorded_values(case):
    classes = range(1, max(case["class"] + case["class_calc"]) + 1)
    result = classification_measures(
        case["class"], case["class_calc"], classes, unassigned=0, zero_division="toolbox"
    )
    for field, value in case["class_param"].items():
        assert_allclose(getattr(result, field), np.array(value, float), atol=1e-14, err_msg=field)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:sklearn")
@given(pairs(1))
def test_measures_agree_with_scikit_learn(labels):
    ours = classification_measures(*labels)
    assert_array_equal(ours.conf_mat[:, :-1], metrics.confusion_matrix(*labels))
    cells = metrics.multilabel_confusion_matrix(*labels).reshape(-1, 4).T
    assert_array_equal([ours.tn, ours.fp, ours.fn, ours.tp], cells)
    theirs = metrics.precision_recall_fscore_support(
        *labels, beta=2, average=None, zero_division=np.nan
    )
    assert_allclose([ours.precision, ours.sensitivity, ours.fbeta(2), ours.support], theirs)
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(*labels))
    assert ours.nmc == metrics.zero_one_loss(*labels, normalize=False)
    assert ours.ner == pytest.approx(metrics.balanced_accuracy_score(*labels))
    assert np.nan_to_num(ours.mcc) == pytest.approx(metrics.matthews_corrcoef(*labels))
    assert_allclose(ours.kappa, metrics.cohen_kappa_score(*labels), atol=1e-14)
    for by, name in {"row": "true", "column": "pred", "total": "all"}.items():
        shares = np.nan_to_num(ours.normalized(by)[:, :-1])
        assert_allclose(shares, metrics.confusion_matrix(*labels, normalize=name))


@given(pairs(1), st.sampled_from([("skip", np.nan), ("zero", 0)]))
def test_averages_agree_with_scikit_learn(labels, rule):
    ours = classification_measures(*labels)
    for how in ("macro", "weighted", "micro"):
        theirs = metrics.precision_recall_fscore_support(
            *labels, average=how, zero_division=rule[1]
        )
        mine = [ours.average(m, how, undefined=rule[0]) for m in ("precision", "sensitivity", "f1")]
        # Where only classes without support have a precision, scikit-learn drops the weights.
        weightless = how == "weighted" and not ours.support[ours.tp + ours.fp > 0].any()
        assert_allclose(mine[weightless:], theirs[weightless:3])


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:sklearn")
@given(pairs(0))
def test_unassigned_samples_are_dropped_or_strictly_a_label_of_their_own(labels):
    true, predicted = labels
    ours = classification_measures(true, predicted, [1, 2, 3, 4], unassigned=0)
    assert ours.not_ass == np.mean(predicted == 0)
    if predicted.any():
        kept = classification_measures(*labels[:, predicted > 0], [1, 2, 3, 4])
        assert_allclose(ours.to_frame().iloc[:, :-1], kept.to_frame().iloc[:, :-1])
        assert_allclose([ours.mcc, ours.kappa], [kept.mcc, kept.kappa])
    strict = ours.strict()
    cells = metrics.multilabel_confusion_matrix(*labels, labels=[1, 2, 3, 4]).reshape(-1, 4).T
    assert_array_equal([strict.tn, strict.fp, strict.fn, strict.tp], cells)
    assert strict.ner == pytest.approx(metrics.balanced_accuracy_score(*labels))
    assert np.nan_to_num(strict.mcc) == pytest.approx(metrics.matthews_corrcoef(*labels))
    assert_allclose(strict.kappa, metrics.cohen_kappa_score(*labels), atol=1e-14)


def test_two_class_summary_of_a_textbook_table():
    ill = ClassParam.from_conf_mat([[8, 2], [4, 6]], ["well", "ill"]).binary("ill")
    assert (ill.tp, ill.fn, ill.fp, ill.tn) == (6, 4, 2, 8)
    assert_allclose([ill.accuracy, ill.precision, ill.sensitivity, ill.f1], [0.7, 0.75, 0.6, 2 / 3])
    assert_allclose([ill.npv, ill.fpr, ill.fnr], [2 / 3, 0.2, 0.4])
    assert_allclose([ill.youden, ill.markedness * ill.youden], [0.4, ill.mcc**2])
    assert str(ill).startswith("Positive class: ill")
    assert ill.to_frame().loc["ill", "tp"] == 6


def test_calling_everyone_healthy():
    result = classification_measures(["healthy"] * 950 + ["ill"] * 50, ["healthy"] * 1000)
    ill = result.binary("ill")
    assert_allclose([ill.accuracy, ill.sensitivity, ill.precision, ill.f1], [0.95, 0, np.nan, 0])
    assert result.ner == 0.5
    assert "No sample was assigned to class ill" in str(result)
    assert np.isnan(result.average("precision", undefined="nan"))
    assert "averages skip a class" in str(result.full_table())


def test_an_absent_class_is_left_out_but_a_refused_class_is_not():
    absent = ClassParam.from_conf_mat(np.diag([3, 3, 0]))
    assert absent.ner == absent.average("sensitivity") == 1
    assert "No sample belongs to class 3" in str(absent)
    refused = ClassParam.from_conf_mat([[3, 0, 0], [0, 0, 3]])
    assert np.isnan([refused.ner, refused.average("sensitivity"), refused.average("f1")]).all()
    assert "All samples of class 2 are unassigned" in str(refused)
    assert refused.strict().ner == 0.5


@pytest.mark.parametrize("predicted", [[1, 1, 2, 3, 3, 3], [1, 1, 2, 4, 4, 4]])
def test_the_baseline_is_the_mean_over_all_shuffles(predicted):
    true = [1, 1, 1, 2, 2, 3]
    shuffles = [classification_measures(true, p) for p in set(itertools.permutations(predicted))]
    for name, value in shuffles[0].baseline().items():
        assert value == pytest.approx(np.mean([getattr(s, name) for s in shuffles]), abs=1e-14)


@given(pairs(0), pairs(0))
def test_batches_add_up_whatever_their_classes(first, second):
    parts = [classification_measures(*labels, unassigned=0) for labels in (first, second)]
    assert sum(parts) == classification_measures(*np.hstack([first, second]), unassigned=0)


def test_huge_counts_do_not_overflow():
    small = ClassParam.from_conf_mat([[6, 4], [2, 8]])
    huge = ClassParam.from_conf_mat(small.conf_mat * 10**12)
    assert_allclose([huge.mcc, huge.kappa], [small.mcc, small.kappa])


def test_a_labelled_table_is_matched_by_name():
    true, predicted = np.array([[1, 1, 2, 2, 3], [1, 0, 2, 1, 3]])
    table = pd.crosstab(true, predicted)
    assert ClassParam.from_conf_mat(table) == classification_measures(true, predicted, unassigned=0)
    with pytest.raises(ValueError, match="a row and a column of the same name"):
        ClassParam.from_conf_mat(table.drop(columns=3))


def test_a_result_is_frozen_and_its_own():
    counts = np.array([[1, 0, 0], [0, 1, 0]])
    result = ClassParam([1, 2], counts)
    counts[0, 0] = 9
    assert pickle.loads(pickle.dumps(result)) == ClassParam.from_conf_mat(np.eye(2))
    with pytest.raises(ValueError, match="read-only"):
        result.conf_mat[0, 0] = 2
    with pytest.raises(AttributeError):
        result.classes = [3, 4]


def test_labels_stay_text_in_html():
    result = ClassParam(["<b>", "a&b"], [[0, 1, 0], [0, 1, 0]])
    for shown in (result, result.full_table(), result.intervals(), result.binary("<b>")):
        assert "<b>" not in shown._repr_html_()
        assert "&lt;b&gt;" in shown._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.from_conf_mat([[0.9, 0.1], [0, 1]]), "0.9 in row 1, column 1"),
        (lambda r: r.from_conf_mat([[1, 2], [-1, 1]]), "-1 in row 2, column 1"),
        (lambda r: r.from_conf_mat(np.ones((3, 2))), r"shape \(3, 2\)"),
        (lambda r: r.from_conf_mat([[1], [1, 2]]), "rows of one length"),
        (lambda r: r.from_conf_mat(np.eye(2), ["a", "a"]), "each class once"),
        (lambda r: r.from_conf_mat(np.eye(2), zero_division=0), "'nan', 'toolbox'"),
        (lambda r: r.binary("1"), r"choose from \[1, 2\]"),
        (lambda r: r.average("f1", "mean"), "how='mean'"),
        (lambda r: r.fbeta(-1), "beta=-1"),
        (lambda r: r.intervals(95), "confidence=95"),
        (lambda r: r + r.strict(), "same settings"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(ClassParam.from_conf_mat(np.eye(2)))


def test_importing_loads_no_heavy_library():
    # A bare parent package keeps whatever chemclass itself imports out of the count.
    script = (
        "import importlib.util, sys;"
        "spec = importlib.util.find_spec('chemclass');"
        "sys.modules['chemclass'] = importlib.util.module_from_spec(spec);"
        "import chemclass.measures;"
        "print({'pandas', 'matplotlib', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
