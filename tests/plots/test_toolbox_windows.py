"""Rankings, named outliers and the figures of the toolbox's windows show their numbers."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass import plots

TABLE, Y = load_wine(return_X_y=True, as_frame=True)
TABLE, Y = TABLE.rename(index="wine {}".format), Y.to_numpy()
MODEL = cc.PLSDA(3).fit(TABLE, Y)


def texts(items):
    return [item.get_text() for item in items]


def test_named_variables_are_ranked_by_vip():
    ax, ranked = MODEL.plot_vip(top=4), pd.Series(MODEL.vip_, TABLE.columns).nlargest(4)
    assert texts(ax.get_yticklabels()) == list(ranked.index)
    assert_array_equal([bar.get_width() for bar in ax.patches], ranked)
    assert ax.get_ylabel() == "The largest 4 of 13 variables" and ax.yaxis_inverted()


def test_many_named_variables_keep_their_names():
    names = [f"{a}{b}ine" for a in "abcdefgh" for b in "ijklmnop"]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(178, 64)), columns=names)
    model = cc.PLSDA(2).fit(table, Y)
    ax = model.plot_coefficients()[1]
    assert texts(ax.get_yticklabels())[0] == names[np.abs(model.coefficients_[:, 1]).argmax()]
    ax = plots.plot_profiles(table + np.outer(Y, np.arange(64) == 9), Y)
    assert texts(ax.get_xticklabels())[0] == names[9] and len(ax.get_xticks()) == 25


def test_an_outlier_is_named():
    table = TABLE.copy()
    table.iloc[7] += 9 * TABLE.std() * MODEL.x_loadings_[:, 1]
    diagnostics = MODEL.diagnostics(table)
    for ax in (
        MODEL.plot_scores(table, Y),
        diagnostics.plot(samples=table.index),
        plots.plot_leverage(diagnostics, samples=table.index),
    ):
        assert texts(ax.texts)[0] == "wine 7" and len(ax.texts) <= 8
    assert texts(MODEL.plot_scores(table.to_numpy(), Y, components=2).texts)[0] == "8"


def test_about_one_ordinary_sample_in_a_hundred_counts_as_an_outlier():
    clouds = np.random.default_rng(0).normal(size=(1500, 8, 2))
    share = np.mean([plots.scores._outlyingness(cloud) > 1 for cloud in clouds])
    assert 0.007 < share < 0.013


def test_overlaid_curves_take_labels():
    rocs = [cc.cross_validate(model, TABLE, Y).roc() for model in (MODEL, cc.KNN())]
    ax = plots.plot_roc(*rocs, labels=["PLS-DA", "kNN"])[0]
    assert texts(ax.get_legend().get_texts()) == ["PLS-DA", "kNN"] and "kNN: AUC" in ax.get_title()
    with pytest.raises(ValueError, match="one name for each of 2"):
        plots.plot_roc(*rocs, labels=["PLS-DA"])


def test_a_class_has_one_colour_across_models():
    def colours(ax):
        return {
            line.get_label(): line.get_color() for line in ax.lines if line.get_label() in "012"
        }

    alone = cc.SIMCA(target=2).fit(TABLE, Y)
    expected = colours(MODEL.plot_scores(TABLE, Y))
    assert colours(alone.plot_acceptance(TABLE, Y)[0]) == expected
    assert colours(alone.plot_scores(TABLE, Y)) == expected and len(expected) == 3


def test_legends_stay_inside_a_users_subplots():
    figure = Figure((12, 4))
    axes = figure.subplots(1, 3)
    MODEL.plot_scores(ax=axes[0])
    plots.plot_profiles(TABLE, Y, axes[1])
    cc.evaluate(MODEL, TABLE, Y).roc().plot_together(axes[2])
    figure.draw_without_rendering()
    for ax in axes:
        assert all(ax.bbox.contains(*c) for c in ax.get_legend().get_window_extent().corners())


def test_variance_weights_and_boxes():
    bars = [bar.get_height() / 100 for bar in plots.plot_explained_variance(MODEL).patches]
    assert_allclose(bars, [*MODEL.explained_x_variance_, *MODEL.explained_y_variance_])
    (ax,) = plots.plot_weights(MODEL, components=3)
    assert_array_equal([bar.get_height() for bar in ax.patches], MODEL.x_weights_[:, 2])
    ax = plots.plot_boxes(TABLE, Y, ["ash", 0])[1]
    medians = [line.get_ydata()[0] for line in ax.lines if line.get_linewidth() == 1.6]
    assert_allclose(medians, TABLE["alcohol"].groupby(Y).median())
    with pytest.raises(ValueError, match="'salt', which X lacks"):
        plots.plot_boxes(TABLE, Y, "salt")


@pytest.mark.parametrize("model", [cc.PLSDA(2), cc.DiscriminantAnalysis(), cc.UNEQ(target=1)])
def test_samples_in_the_plane_lie_in_the_region_of_their_assigned_class(model):
    two = TABLE[["alcohol", "flavanoids"]]
    found = cc.class_boundaries(model.fit(two, Y), two)
    across, up = (
        np.abs(a[:, None] - s).argmin(axis=0)
        for a, s in zip(found.axes, found.scores.T, strict=True)
    )
    assigned = cc.evaluate(model, two, Y).assigned_codes
    assert np.mean(found.codes[up, across] == assigned) > 0.97
    assert found.plot(y=Y).collections
    with pytest.raises(ValueError, match="from 1 to 2"):
        cc.class_boundaries(model, two, (1, 3))


def test_the_drawn_tree_holds_every_sample_once():
    model = cc.CART(pruning="none").fit(TABLE, Y)
    for depth in (1, 9):
        boxes = texts(plots.plot_tree(model, max_depth=depth).texts)
        assert sum(int(t.split(" of ")[1].split()[0]) for t in boxes if " of " in t) == 178
    assert boxes[-1].split()[0] == model.rules().split()[0]
