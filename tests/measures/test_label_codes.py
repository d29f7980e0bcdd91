import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from chemclass.measures import codes_in, decode_labels, encode_labels

KINDS = st.integers(-3, 3), st.integers(-(2**62), 2**62), st.text("abAé ", max_size=2)
LABELS = st.one_of(
    [st.lists(kind, min_size=1) for kind in (*KINDS, st.booleans(), st.floats(allow_nan=False))]
)
CONTAINERS = [
    list,
    np.array,
    pd.Series,
    pd.Categorical,
    pd.DataFrame,
    lambda y: pd.Series(y, dtype="category"),
    lambda y: np.array(y, dtype=object),
    lambda y: [y],
]


@given(LABELS)
def test_every_container_encodes_as_numpy_does(y):
    expected, expected_codes = np.unique(y, return_inverse=True)
    for container in CONTAINERS:
        classes, codes = encode_labels(container(y))
        assert classes.tolist() == expected.tolist()
        assert codes.dtype == np.intp
        assert_array_equal(codes, expected_codes)
        assert_array_equal(codes_in(classes, container(y)), codes)
        assert decode_labels(classes, codes).tolist() == y


@pytest.mark.parametrize("dtype", ["i1", "u1", "u8", "i8", "f4", "U4", "O"])
def test_long_vectors_keep_their_dtype_and_their_rare_labels(dtype):
    y = np.tile([5, 7], 5000)
    y[[1, 4001, 9998]] = 127, 0 if dtype[0] == "u" else -128, 6
    y = y.astype(dtype)
    classes, codes = encode_labels(y)
    assert classes.dtype == y.dtype
    assert_array_equal(classes, np.unique(y))
    assert_array_equal(classes[codes], y)


@pytest.mark.parametrize(
    "y",
    [
        ["a", None, "b"],
        ["a", np.nan, "b"],
        [1, np.nan, 2],
        np.array(["a", pd.NA, "b"], dtype=object),
        pd.Series([1, None, 2], dtype="Int64"),
        pd.Series(["a", None, "b"], dtype="string"),
        pd.Categorical([1, None, 2]),
        np.ma.array([1, 1, 2], mask=[0, 1, 0]),
    ],
)
def test_a_missing_label_is_refused_by_row_or_coded_as_unassigned(y):
    with pytest.raises(ValueError, match="Class has a missing value in row 2"):
        encode_labels(y, "Class")
    assert codes_in([2, "b", 1, "a"], y)[1] == -1


@pytest.mark.parametrize(
    ("y", "error", "message"),
    [
        ([1, "1"], ValueError, "Text and numbers are mixed in y"),
        (np.eye(2), ValueError, r"shape \(2, 2\)"),
        ([[1], [1, 2]], ValueError, "ragged"),
        ({1, 2}, TypeError, "not set"),
        ([{}, {}], TypeError, "numbers or text"),
    ],
)
def test_what_is_no_label_vector_is_refused(y, error, message):
    with pytest.raises(error, match=message):
        encode_labels(y)
