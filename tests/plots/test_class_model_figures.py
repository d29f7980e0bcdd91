"""What lies in a figure's shaded area is what the model accepts."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

from chemclass import SIMCA, UNEQ, PotentialFunctions

X, Y = load_wine(return_X_y=True)


def points(ax):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"])


@pytest.mark.parametrize("alpha", [None, 0.05])
@pytest.mark.slow
def test_simca_accepts_the_points_within_the_drawn_edge(alpha):
    model = SIMCA(alpha=alpha).fit(X, Y)
    panels = model.plot_acceptance(X, Y, Figure())
    for ax, accepted in zip(panels, model.accepted(X).T, strict=True):
        area = Path([(0, 0), *ax.lines[-1].get_xydata()])
        assert_array_equal(area.contains_points(points(ax)), accepted)
    assert [ax.get_legend() is not None for ax in panels] == [False, False, True]


@pytest.mark.parametrize("model", [UNEQ(), PotentialFunctions(0.05, None, scaling="rang")])
def test_other_models_accept_the_points_below_the_line(model):
    (ax,) = model.fit(X[:59]).plot_acceptance(X, axes=Figure())
    ax.figure.draw_without_rendering()
    heights, (low, high) = points(ax)[:, 1], ax.get_ylim()
    assert_array_equal(heights <= ax.lines[-1].get_ydata()[0], model.accepted(X)[:, 0])
    assert low <= heights.min() < heights.max() < high


def test_coomans_plot_shows_the_chosen_pair():
    names = np.array(["a", "b", "c $1 $2"])[Y]
    model = SIMCA().fit(X, names)
    ax = model.plot_coomans(X, names, pair=("c $1 $2", "a"), ax=Figure())
    assert_allclose(points(ax), model.distances(X)[:, [2, 0]])
    limits = [ax.lines[-2].get_xdata()[0], ax.lines[-1].get_ydata()[0]]
    assert_allclose(limits, -model.thresholds_[[2, 0]])
    assert ax.get_xlabel() == r"c \$1 \$2: distance"


def test_coomans_plot_needs_two_models():
    with pytest.raises(ValueError, match="two classes"):
        SIMCA(target=0).fit(X, Y).plot_coomans(X)
    with pytest.raises(ValueError, match="must name two"):
        SIMCA().fit(X, Y).plot_coomans(X, pair=(1, 1))
