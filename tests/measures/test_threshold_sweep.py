from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

from chemclass.measures import falling_thresholds, roc, sweep_auc, sweep_rates

CASES = sorted((Path(__file__).parents[2] / "matlab_parity" / "cases").glob("plsda_*.mat"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_recorded_responses_give_the_recorded_sweep(path):
    case = loadmat(path, simplify_cells=True, variable_names=["model", "auc"])
    responses, settings = case["model"]["yc"], case["model"]["settings"]
    for g, scores in enumerate(responses.T):
        thresholds = falling_thresholds(scores.max(), scores.min())
        sensitivity, specificity = sweep_rates(settings["class"] == g + 1, scores, thresholds)
        padding = 0, len(settings["sn"]) - len(thresholds)
        assert_array_equal(np.pad(thresholds, padding), settings["thr_val"][g])
        assert_allclose(np.pad(sensitivity, padding), settings["sn"][:, g], atol=1e-15)
        assert_allclose(np.pad(specificity, padding), settings["sp"][:, g], atol=1e-15)
        assert sweep_auc(sensitivity, specificity) == pytest.approx(case["auc"][g], abs=1e-14)
    assert_allclose(roc(settings["class"], responses, steps=100).auc, case["auc"], atol=1e-14)


@pytest.mark.parametrize("high", [1.0, np.nextafter(1.0, 2)])
def test_a_sweep_without_room_for_steps_still_ends(high):
    assert falling_thresholds(high, 1.0)[-1] == 1


def test_a_sweep_that_stops_short_is_closed_at_the_corner():
    assert sweep_auc([1.0], [0.5]) == 0.5
