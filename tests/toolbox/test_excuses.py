"""Rounding excuses only what it can decide."""

import numpy as np
import pytest

from chemclass import toolbox as tb

Y = np.repeat([1, 2, 3], 10)
X = np.c_[np.random.default_rng(1).normal(size=(30, 4)) + 0.6 * Y[:, None], np.full(30, 0.3)]


def passes(struct):
    return tb.parity({"X": X, "y": Y, "result": struct}, x="X", y="y").passed


def test_a_variable_that_all_share_excuses_no_neighbour():
    cv = tb.knncv(X, Y, 3, "euclidean", "auto", "vene", 3)
    assert passes(cv)
    cv.class_pred[0] = cv.class_pred[0] % 3 + 1
    cv.class_param = tb.calc_class_param(cv.class_pred, Y)
    assert not passes(cv)


def test_nor_does_it_excuse_a_distance():
    model = tb.knnfit(X, Y, 3, "euclidean", "auto")
    model.settings.param.s[4] = 5.7e-17  # As the toolbox's sums leave it.
    assert passes(model)
    model.D[0, 1] = 99
    assert not passes(model)


@pytest.mark.parametrize(("window", "degree"), [(4, 2), (3, 3)])
def test_smoothing_refuses_an_impossible_window(window, degree):
    with pytest.raises(ValueError, match=f"window={window} must be odd"):
        tb.data_pretreatment_rows(X, "smooth", window, degree, [])
