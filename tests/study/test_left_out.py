import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemclass.errors import InputError
from chemclass.io.dataset import Dataset
from chemclass.steps.chain import parse_steps
from chemclass.study.data import Data
from chemclass.study.left_out import LeftOut

AXIS = 1799.8215 - 1.9295 * np.arange(60)


def samples(ids="abcd"):
    X = np.tile(AXIS, (len(ids), 1))
    return Dataset(X, None, None, np.array(list(ids)), list(map(str, AXIS)), True, (), "")


@given(st.lists(st.tuples(st.integers(0, 59), st.floats(-8, 8)), min_size=1, max_size=5))
def test_the_step_drops_exactly_the_variables_within_any_range(drags):
    train, left_out, dropped = samples(), LeftOut(), np.zeros(len(AXIS), bool)
    for place, width in drags:
        ends = float(AXIS[place]), float(AXIS[place] + width)
        left_out = left_out.with_range(train, *ends)
        dropped |= (min(ends) <= AXIS) & (max(ends) >= AXIS)
    (step,) = parse_steps(left_out.step(train))
    np.testing.assert_array_equal(step.fit_transform(train.table).iloc[0], AXIS[~dropped])
    for item in left_out.names(train):
        left_out = left_out.without(item)
    assert left_out == LeftOut() and left_out.step(train) is None


@pytest.mark.parametrize(
    ("ends", "reason"),
    [((0, 5), "No variable lies"), ((0, 5000), "fewer than two"), ((None, 5), "a number at each")],
)
def test_a_range_that_cannot_be_left_out_says_why(ends, reason):
    with pytest.raises(InputError, match=reason):
        LeftOut().with_range(samples(), *ends)


def test_enough_samples_must_stay():
    with pytest.raises(InputError, match="fewer than three"):
        LeftOut().with_rows(samples(), 0, 1)


def test_a_samples_name_stays_a_comment_in_the_script():
    train = samples(["a\nraise SystemExit", "b", "b", "c", "d"])
    data = LeftOut().with_rows(train, 0, 2).applied(Data(train, None, "", [], "pass"))
    made = {"X": train.table}
    exec(data.setup, made)
    assert list(made["X"].index) == data.train.ids.tolist() == ["b", "c", "d"]
    assert "b (row 3)" in data.notes[0]
