import itertools
from functools import cache
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

import chemclass as cc
from chemclass.io.writing import save_figure
from chemclass.plots.style import class_color
from chemclass.plots.variable_axis import VariableAxis
from chemclass.validation.permutation import PermutationTest

LONG = "Extra virgin olive oil from the western part of Crete, first cold pressing of {}"
CASES = {
    "plain": (["a", "b", "c"], ["As", "Cd", "Cr", "Cu", "Pb"]),
    "awkward": ([LONG.format(1), r"$\nonsense^$"], [r"$\bad^$", *map(LONG.format, range(30))]),
    "eleven": ([*map(LONG.format, range(10)), "_blank"], [*map(LONG.format, range(6))]),
    "wide": ([1, 2], np.linspace(4000, 400, 20_000)),
}


@cache
def study(case="plain"):
    classes, variables = CASES[case]
    rng = np.random.default_rng(0)
    codes = np.arange(8 * len(classes)) % len(classes)
    X = rng.normal(size=(len(classes), len(variables)))[codes]
    X = pd.DataFrame(X + rng.normal(size=X.shape), columns=variables)
    y = np.array(classes)[codes]
    return SimpleNamespace(X=X, y=y, model=cc.PLSDA(3).fit(X, y))


FIGURES = {
    "scores": lambda s, ax: s.model.plot_scores(ax=ax),
    "profiles": lambda s, ax: cc.plots.plot_profiles(s.X, s.y, ax),
    "diagnostics": lambda s, ax: s.model.diagnostics(s.X).plot(ax, y=s.y),
    "vip": lambda s, ax: s.model.plot_vip(ax),
    "selection": lambda s, ax: cc.select_components(s.model, s.X, s.y, max_components=4).plot(ax),
    "loadings": lambda s, ax: s.model.plot_loadings(ax),
    "coefficients": lambda s, ax: s.model.plot_coefficients(ax),
    "jackknife": lambda s, ax: cc.jackknife(s.model, s.X, s.y).plot(ax),
    "contributions": lambda s, ax: s.model.diagnostics(s.X).plot_contributions(0, ax),
    "responses": lambda s, ax: cc.evaluate(s.model, s.X, s.y).plot_responses(ax),
    "permutation": lambda s, ax: cc.permutation_test(s.model, s.X, s.y, n_permutations=9).plot(ax),
}


@pytest.mark.parametrize(
    ("name", "case"),
    [
        *itertools.product(FIGURES, ["awkward"]),
        *itertools.product(["scores", "profiles", "responses"], ["eleven"]),
        *itertools.product(["profiles", "jackknife"], ["wide"]),
    ],
)
@pytest.mark.slow
def test_nothing_overlaps_or_is_cut_off(name, case):
    figure = Figure()
    axes = np.ravel(FIGURES[name](study(case), figure))
    assert list(axes) == figure.axes and not plt.get_fignums()
    figure.draw_without_rendering()
    boxes = [ax.get_tightbbox() for ax in axes]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    ticks = [label.get_window_extent() for label in axes[0].get_xticklabels()]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(ticks))


def test_figures_draw_on_the_axes_given():
    for name, draw in FIGURES.items():
        axes = Figure().subplots(5)
        single = name in ("scores", "profiles", "diagnostics", "vip", "selection")
        drawn = np.ravel(draw(study(), axes[0] if single else axes))
        assert list(drawn) == list(axes[: len(drawn)])
    assert not plt.get_fignums()


def points(ax):
    return {line.get_label(): line for line in ax.lines if not line.get_label().startswith("_")}


def test_scores_show_each_class_in_its_colour_with_the_explained_variance():
    s = study()
    ax = s.model.plot_scores(components=(3, 1))
    assert ax.get_xlabel() == f"Component 3 ({s.model.explained_x_variance_[2]:.1%} of X variance)"
    assert_array_equal(points(ax)["b"].get_xydata(), s.model.x_scores_[s.y == "b"][:, [2, 0]])
    new = points(s.model.plot_scores(s.X[:2], ["a new one", "c"]))
    assert [line.get_color() for line in new.values()] == [class_color(2), class_color(3)]
    assert_allclose(new["c"].get_xydata(), s.model.x_scores_[1:2, :2])


def test_a_single_component_is_drawn_against_the_sample_number():
    s = study()
    model = cc.PLSDA(1).fit(s.X, s.y)
    assert_array_equal(points(model.plot_scores())["a"].get_xdata(), np.arange(1, 25, 3))
    assert len(model.plot_loadings()) == 1


@given(st.integers(0, 10**6))
def test_an_ellipse_lies_at_the_95_percent_mahalanobis_distance(seed):
    rng = np.random.default_rng(seed)
    cloud = rng.normal(size=(12, 2)) @ [[3, 1], [0, 0.2]] + 5
    offsets = cc.plots.class_ellipse(cloud) - cloud.mean(axis=0)
    distances = np.vecdot(offsets @ np.linalg.inv(np.cov(cloud.T)), offsets)
    assert_allclose(distances, chi2.ppf(0.95, 2))


def test_named_variables_are_bars_of_the_models_numbers():
    model = study().model
    panels = [model.plot_loadings(components=2)[0], model.plot_coefficients()[2]]
    expected = [model.x_loadings_[:, 1], model.coefficients_[:, 2]]
    for ax, values in zip(panels, expected, strict=True):
        assert_array_equal([bar.get_height() for bar in ax.patches], values)
        assert [label.get_text() for label in ax.get_xticklabels()] == CASES["plain"][1]


def test_falling_wavenumbers_fall_along_the_axis():
    model = study("wide").model
    ax = model.plot_vip()
    assert ax.get_xlim() == (4000, 400)
    assert_array_equal(ax.lines[1].get_data(), [CASES["wide"][1][::-1], model.vip_[::-1]])


@pytest.mark.parametrize(
    ("names", "positions", "bars"),
    [
        (["400,5", "401,5", "402,5"], [400.5, 401.5, 402.5], False),
        (["900 cm-1", "800 cm-1", "700 cm-1"], [900, 800, 700], False),
        (["16:0", "18:1", "20:4"], [1, 2, 3], True),
        (["5", "5", "6"], [1, 2, 3], True),
        (["nan", "inf", "1e999"], [1, 2, 3], True),
        (None, [1, 2, 3], True),
        ([f"peak {j}" for j in range(51)], list(range(1, 52)), False),
    ],
)
def test_names_decide_the_axis(names, positions, bars):
    axis = VariableAxis.of(names, len(positions))
    assert (axis.positions.tolist(), bool(axis.bars)) == (positions, bars)


def test_no_line_crosses_a_region_that_was_cut_out():
    x, y = VariableAxis.of([10, 11, 12, 50, 51], 5).trace(np.arange(5.0))
    assert_array_equal([x, y], [[10, 11, 12, np.nan, 50, 51], [0, 1, 2, np.nan, 3, 4]])


def test_jackknife_bars_carry_their_intervals():
    s = study()
    result = cc.jackknife(s.model, s.X, s.y)
    vip, _, second, _ = (np.array(ax.collections[0].get_segments()) for ax in result.plot())
    assert_array_equal(vip[..., 1].T, result.vip_interval)
    assert_array_equal(second[..., 1].T, np.array(result.coefficient_interval)[..., 1])


def test_diagnostics_show_distances_limits_and_contributions():
    s = study()
    found = s.model.diagnostics(s.X)
    ax = found.plot()
    samples, t2_limit, q_limit = ax.lines
    assert_array_equal(samples.get_data(), [found.t2, found.q])
    assert (t2_limit.get_xdata()[0], q_limit.get_ydata()[0]) == (found.t2_limit, found.q_limit)
    assert ax.get_xlim()[0] <= 0 and ax.get_ylim()[0] <= 0
    heights = [[bar.get_height() for bar in ax.patches] for ax in found.plot_contributions(4)]
    assert_array_equal(heights, [found.t2_contributions[4], found.q_contributions[4]])


@pytest.mark.parametrize("scaled", [False, True])
def test_profiles_are_the_means_that_pandas_gives(scaled):
    X, y = study().X.copy(), study().y
    X.iloc[0, 0], X["Cd"] = np.nan, 0.1
    before = X.copy()
    expected = ((X - X.mean()) / X.std()).assign(Cd=0) if scaled else X
    lines = points(cc.plots.plot_profiles(X, y, scaled=scaled))
    for label, means in expected.groupby(y).mean().iterrows():
        assert_allclose(lines[label].get_ydata(), means)
    assert X.equals(before)


def test_responses_are_filled_above_the_threshold_and_an_unseen_class_has_none():
    s = study()
    test = cc.evaluate(s.model, s.X, ["new", *s.y[1:]], kind="test")
    panels = test.plot_responses()
    *groups, threshold = panels[1].lines
    assert threshold.get_ydata()[0] == s.model.thresholds_[1]
    for line in groups:
        assert_array_equal(line.get_ydata(), test.responses[line.get_xdata() - 1, 1])
        assert all((line.get_ydata() > s.model.thresholds_[1]) == (line.get_mfc() != "none"))
    assert sum(len(line.get_xdata()) for line in groups) == len(s.y)
    assert "the model lacks this class" in panels[3].get_title()


def test_selection_shows_the_rates_and_the_choice():
    s = study()
    selection = cc.select_components(s.model, s.X, s.y)
    *rates, chosen = selection.plot().lines
    expected = [selection.error_rate, selection.er, selection.not_ass]
    assert_array_equal([line.get_ydata() for line in rates], expected)
    assert chosen.get_xdata()[0] == selection.best
    costs = cc.select_parameter(LogisticRegression(), s.X, s.y, "alpha", [0.001, 1, 100]).plot()
    assert [label.get_text() for label in costs.get_xticklabels()] == ["0.001", "1", "100"]


@given(st.lists(st.integers(0, 300), min_size=1, max_size=30))
def test_histograms_count_every_permutation(counts):
    null = {"nmc": np.array(counts, float), "auc": 0.5 + 1e-16 * np.array(counts)}
    test = PermutationTest("", {"nmc": 3, "auc": 0.9}, null)
    for name, ax in zip(null, test.plot(Figure()), strict=True):
        assert ax.patches[0].get_data().values.sum() == len(counts)
        assert ax.lines[0].get_xdata()[0] == test.observed[name]
        assert ax.get_title().endswith(f"p = {test.pvalue[name]:.3g}")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda s: s.model.plot_scores(components=(0, 1)), "from 1 to 3"),
        (lambda s: s.model.plot_scores(components=(1, 2, 3)), "one or two"),
        (lambda s: s.model.plot_loadings(components=1.5), "from 1 to 3"),
        (lambda s: s.model.plot_scores(s.X, s.y[1:]), "23 values for 24 samples"),
        (lambda s: s.model.plot_scores(s.X, [None, *s.y[1:]]), "every sample a class"),
        (lambda s: s.model.plot_vip(variables=[1, 2]), "2 names for 5 variables"),
        (lambda s: s.model.plot_vip(Figure().subplots().figure), "already has axes"),
        (lambda s: s.model.diagnostics(s.X).plot_contributions(24), "from 0 to 23"),
        (lambda s: cc.plots.plot_profiles([1, 2], [1, 2]), "samples × variables"),
        (lambda s: PermutationTest("", {"nmc": 1}, {}).plot(statistics="r2"), "choose from nmc"),
    ],
)
def test_bad_arguments_are_refused_before_a_figure_opens(draw, message):
    with pytest.raises(ValueError, match=message):
        draw(study())
    assert not plt.get_fignums()


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        cc.PLSDA().plot_vip()


def test_figures_are_saved_by_their_ending(tmp_path):
    figure = study().model.plot_scores().figure
    for name, mark in (("a.PNG", b"PNG"), ("a.svg", b"<svg"), ("a.pdf", b"%PDF")):
        save_figure(figure, tmp_path / name)
        assert mark in (tmp_path / name).read_bytes()[:300]
    assert plt.imread(tmp_path / "a.PNG").shape[0] == round(300 * figure.get_figheight())
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        save_figure(figure, tmp_path / "a.doc")
    assert len(list(tmp_path.iterdir())) == 3
