import numpy as np
import pandas as pd
import pytest

from chemclass.measures import classification_measures


@pytest.mark.parametrize(
    ("true", "predicted", "unassigned"),
    [
        ([1, 1, 2, 2], [1, None, 2, 1], None),
        ([1, 1, 2, 2], np.array([1, np.nan, 2, 1]), np.nan),
        ([1, 1, 2, 2], pd.Series([1, None, 2, 1], dtype="Int8"), pd.NA),
        ([[-5], [-5], [0], [0]], [[-5, 900, 0, -5]], 900),
        (list("aabb"), ["a", np.nan, "b", "a"], None),
        (list("aabb"), ["a", 0, "b", "a"], 0),
        (pd.Categorical(list("aabb"), list("cba")), pd.Series(["a", None, "b", "a"]), None),
        (np.array(list("aabb")), ["a", "not assigned", "b", "a"], "not assigned"),
        ([False, False, True, True], [False, None, True, False], None),
    ],
)
def test_every_way_to_write_the_labels_gives_one_table(true, predicted, unassigned):
    result = classification_measures(true, predicted, unassigned=unassigned)
    assert result.conf_mat.tolist() == [[1, 0, 1], [1, 1, 0]]


def test_thousands_of_nan_objects_are_one_kind_of_gap():
    predicted = ["a", *(float("nan") for _ in range(3000)), "b"]
    result = classification_measures(["a"] * 3001 + ["b"], predicted)
    assert result.conf_mat.tolist() == [[1, 0, 3000], [0, 1, 0]]


def test_classes_keep_their_order_and_an_unseen_true_class_gets_a_row():
    result = classification_measures(["a", "b", "new"], ["a", "b", "b"], classes=["b", "a"])
    assert result.classes.tolist() == ["b", "a", "new"]
    assert result.conf_mat.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]]


def test_zero_is_a_class_when_it_is_true_or_listed():
    assert classification_measures([0, 1], [0, 0]).not_ass == 0
    assert classification_measures([1, 2], [0, 2], classes=[0, 1, 2]).conf_mat[1, 0] == 1


def test_classes_keep_their_type():
    assert str(classification_measures([1, 2], [3.0, np.nan]).classes) == "[1 2 3]"
    mixed = [2, "not 2"]
    assert classification_measures(mixed, mixed, classes=mixed).classes.tolist() == mixed


@pytest.mark.parametrize(
    ("true", "predicted", "options", "message"),
    [
        ([1, 2], [0, 2], {}, "unassigned=0.*classes="),
        ([1, 2], [0.0, 2.0], {}, "unassigned=0.0.*classes="),
        (["a", "b"], ["a", "Not assigned"], {}, "unassigned='Not assigned'.*classes="),
        ([0, 1], [0, 1], {"unassigned": 0}, "also a class"),
        ([1, 2], [1, 3], {"classes": [1, 2]}, "3, which is not among"),
        ([1, 2], ["1", "2"], {}, "Text and numbers are mixed"),
        ([0, 1], [0.2, 0.9], {}, "looks like a score"),
        ([1, None], [1, 1], {}, "y_true has a missing value in row 2"),
        ([1, 2], [1], {}, "2 labels but y_pred has 1"),
        ([], [], {}, "empty"),
        (np.arange(5000), np.arange(5000), {}, "limit is 2000"),
    ],
)
def test_doubtful_input_is_refused(true, predicted, options, message):
    with pytest.raises(ValueError, match=message):
        classification_measures(true, predicted, **options)
