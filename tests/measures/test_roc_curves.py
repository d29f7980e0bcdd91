import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from chemclass.measures import precision_recall, roc, roc_from_codes, youden_threshold


@st.composite
def studies(draw):
    """Three classes, with scores that have many ties, a few or none."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    y = np.append([0, 1, 2], rng.integers(3, size=draw(st.integers(0, 30))))
    scores = rng.normal(size=(len(y), 3)) + draw(st.integers(-1, 2)) * np.eye(3)[y]
    return y, scores.round(draw(st.sampled_from([0, 1, 9]))) + 0.5


@given(studies())
def test_curves_agree_with_scikit_learn(study):
    y, scores = study
    ours, precise = roc(y, scores), precision_recall(y, scores)
    for g, column in enumerate(scores.T):
        theirs = metrics.roc_curve(y == g, column, drop_intermediate=False)
        assert_allclose([ours.fpr[g], ours.tpr[g], ours.thresholds[g]], theirs)
        assert ours[g].auc == pytest.approx(metrics.auc(*theirs[:2]))
        precision, recall, thresholds = metrics.precision_recall_curve(y == g, column)
        assert_allclose(
            [precise.precision[g], precise.recall[g]], [precision[-2::-1], recall[-2::-1]]
        )
        assert_array_equal(precise.thresholds[g], thresholds[::-1])
        average = metrics.average_precision_score(y == g, column)
        assert_allclose(
            [precise.average_precision[g], precise.prevalence[g]], [average, np.mean(y == g)]
        )


@given(studies(), st.sampled_from(["macro", "weighted"]), st.sampled_from(["ovr", "ovo"]))
def test_average_auc_agrees_with_scikit_learn_on_scores_of_any_scale(study, how, scheme):
    y, scores = study
    shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    theirs = metrics.roc_auc_score(y, shares, average=how, multi_class=scheme)
    assert roc(y, shares * [1, 8, 64]).average_auc(how, scheme) == pytest.approx(theirs)


@given(studies(), st.sampled_from([0, 0.5, 0.9, 1]))
def test_best_thresholds_beat_every_other_cut(study, target):
    y, scores = study
    member, column = y == 0, scores[:, 0]

    def merits(cut):
        accepted = column > cut
        sn, sp = accepted[member].mean(), (~accepted[~member]).mean()
        f2 = 5 * accepted[member].sum() / (4 * member.sum() + accepted.sum())
        return {
            "fbeta": f2,
            "sensitivity": (sn >= target, sp, sn),
            "specificity": (sp >= target, sn, sp),
            "youden": round(sn + sp, 12),
            "rates": (sn, sp),
        }

    levels, result = np.unique(column), roc(y, scores)
    goals = {
        "fbeta": {"beta": 2},
        "sensitivity": {"target": target},
        "specificity": {"target": target},
    }
    for criterion, options in goals.items():
        best = result.best_thresholds(criterion, **options)
        reached = merits(best.threshold[0])
        assert reached[criterion] == max(merits(cut)[criterion] for cut in [-np.inf, *levels])
        assert reached["rates"] == (best.sensitivity[0], best.specificity[0])
    middles = (levels[1:] + levels[:-1]) / 2
    expected = max(middles[::-1], key=lambda cut: merits(cut)["youden"], default=levels[0])
    assert youden_threshold(member, column) == result.best_thresholds().threshold[0] == expected


def test_youden_threshold_at_the_edges():
    low = np.nextafter(1.0, 2)
    assert youden_threshold([0, 1], [low, np.nextafter(low, 2)]) == low
    assert youden_threshold([0, 1], [3, 3]) == 3
    assert np.isnan(youden_threshold([1, 1], [1, 2]))


def test_a_single_score_belongs_to_the_last_class_and_is_never_flipped():
    y, scores = ["b", "b", "a", "a"], [0.1, 0.4, 0.4, 0.9]
    assert roc(y, scores).auc.tolist() == [0.125, 0.125]
    assert roc(y, [scores], classes=["b", "a"]).auc.tolist() == [0.875, 0.875]
    assert roc(y, pd.Series(scores, name="a")).auc.tolist() == [0.875, 0.875]
    assert roc(y, pd.Series(scores, name="run a"), ["a", "b"]).auc.tolist() == [0.125, 0.125]
    assert roc(y, pd.DataFrame({"score": scores})).auc.tolist() == [0.125, 0.125]


@pytest.mark.parametrize(
    ("classes", "columns", "order"),
    [
        (["a", "b", "c"], ["c", "a", "b"], [2, 0, 1]),
        (["a", "b", "c"], ["prob_C", "prob_A", "prob_B"], [2, 0, 1]),
        (["oil", "oil mix", "wax"], ["p(wax)", "p(oil)", "p(oil mix)"], [2, 0, 1]),
        ([1.0, 2.0, 3.0], ["3", "1", "2"], [2, 0, 1]),
        ([1, 2, 3], None, [0, 1, 2]),
        ([0, 1, 2], ["yc_1", "yc_2", "yc_3"], [0, 1, 2]),
    ],
)
def test_score_columns_are_matched_by_name_or_else_by_position(classes, columns, order):
    scores = pd.DataFrame(2 * np.eye(3)[:, order], columns=columns)
    result = roc(classes, scores)
    assert result.classes.tolist() == classes
    assert result.auc.tolist() == [1, 1, 1]


def test_a_class_without_samples_or_scores_leaves_the_others_their_auc():
    y, scores = ["a", "b", "new"], 2 * np.eye(3)
    result = roc(y, scores, classes=["a", "b", "absent"])
    assert_array_equal(result.auc, [1, 1, np.nan, np.nan])
    assert "absent has no AUC: no sample belongs to it" in str(result)
    assert "new has no AUC: the model has no scores for it" in str(result)
    assert "new has no average precision" in str(result.precision_recall())
    assert "new has no threshold" in str(result.best_thresholds())
    assert np.isnan(result.average_auc())
    named = roc(y[:2], pd.DataFrame(scores[:2], columns=["a", "b", "absent"]), steps=100)
    assert named.average_auc() == named.average_auc(scheme="ovo") == 1


def test_the_operating_point_is_the_models_own_decision():
    scores = np.array([[3, 0], [1, 2], [2, 1], [0, 3], [-np.inf, 4]])
    result = roc_from_codes(
        ["a", "b"], [0, 0, 1, 1, 1], scores, accepted=scores > 0, cuts=[0.5, np.nan], source="test"
    )
    assert [curve.operating_point for curve in result.curves] == [(1 / 3, 1), (1 / 2, 1)]
    assert [curve.cut for curve in result.curves] == [0.5, None]
    assert str(result).startswith("ROC curves of test responses: 5 samples")


def test_a_result_does_not_follow_its_input_and_gives_its_numbers_as_tables():
    y, scores = np.array([0, 1, 0, 1]), np.asfortranarray([[4.0, 1], [3, 2], [2, 3], [1, 4]])
    result = roc(y, scores)
    expected = str(roc(y.copy(), scores.copy()))
    scores[:], y[:] = 0, 0
    assert str(result) == expected
    assert result.to_frame().query("`class` == 1")["tpr"].tolist() == [0, 0.5, 0.5, 1, 1]
    assert result[1].to_frame()["threshold"].tolist() == [np.inf, 4, 3, 2, 1]
    assert result.precision_recall().to_frame().shape == (8, 4)
    assert result.best_thresholds().to_frame().loc[1].tolist() == [3.5, 0.5, 1]


@pytest.mark.parametrize("scores", [[1, 2, 2], [0, 1, 1], [[1, 0], [0, 1], [0, 0]]])
def test_hard_labels_draw_a_warning(scores):
    with pytest.warns(UserWarning, match="look like predicted labels"):
        roc([1, 2, 1], scores)


@pytest.mark.parametrize(
    ("y", "scores", "options", "message"),
    [
        ([1, 2], [[0.1, 0.2], [np.nan, 0.3]], {}, "nan in row 2, column 1"),
        ([1, 2], np.ma.array([0.1, 0.2], mask=[0, 1]), {}, "nan in row 2"),
        ([1, 2], [0.1, np.inf], {}, "inf in row 2"),
        ([1, 2], ["a", "b"], {}, "must be numbers"),
        ([1, 2], [1j, 2j], {}, "complex"),
        ([1, 2], [0.1, 0.2, 0.3], {}, "2 labels but scores has 3"),
        ([1, 1], [0.1, 0.2], {}, "only the class 1"),
        ([1, 2, 3], [0.1, 0.2, 0.3], {}, "one column per class"),
        ([1, 2], np.full((2, 3), 0.5), {}, "classes="),
        ([1, 2], [0.1, 0.2], {"classes": ["1", "2"]}, "none of the labels"),
        ([1, 2], [0.1, 0.2], {"groups": [1]}, "groups has 1"),
        ([1, 2], pd.Series([0.1, 0.2], name="LV 1"), {}, "suggests 1. Pass classes="),
        ([1, 2], [0.1, 0.2], {"steps": 0}, "steps=0"),
        (["a", "b"], pd.DataFrame(2 * np.eye(2), columns=["b", "x"]), {}, "Only some"),
    ],
)
def test_bad_input_is_named(y, scores, options, message):
    with pytest.raises(ValueError, match=message):
        roc(y, scores, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "j"}, "criterion='j'"),
        ({"criterion": "sensitivity", "target": 95}, "target=95"),
        ({"target": 0.9}, "target= goes with"),
    ],
)
def test_a_bad_criterion_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        roc([1, 2], [0.1, 0.2]).best_thresholds(**options)
