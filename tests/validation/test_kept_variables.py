"""Which variables the folds kept, as a table and a figure."""

import numpy as np
import pandas as pd
import plain
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import chemclass as cc

X, Y = plain.labelled_noise(36, 60, 2, seed=0, signal=0.3)
SPECTRA, CV = pd.DataFrame(X, columns=np.arange(900, 1020, 2)), cc.VenetianBlinds(3)


class Refitted(cc.PLSDA):
    """A subclass is validated through its own `fit`."""


def by_hand(models):
    masks = []
    for model, (train, _) in zip(models, CV.split(X), strict=True):
        names = cc.as_model(clone(model).fit(SPECTRA.iloc[train], Y[train])).kept_variables_
        masks.append(SPECTRA.columns.astype(str).isin(names))
    return masks


@pytest.mark.parametrize(
    "model",
    [
        cc.PLSDA(row_treatment="vip:9"),
        cc.PLSDA(row_treatment="range:930:990+msc+vip:20+vip:9"),
        Refitted(row_treatment="range:930:990+vip:9"),
        cc.KNN(row_treatment="snv+ipls:5"),
        make_pipeline(cc.steps.Range([(930, 990)]), cc.steps.VIP(9), cc.PLSDA()),
        cc.Search(cc.PLSDA(row_treatment="range:930:990+vip:9"), max_components=2),
    ],
)
def test_each_fold_reports_the_selection_of_a_refit(model):
    kept = cc.cross_validate(model, SPECTRA, Y, CV).kept
    assert_array_equal(kept.by_fold, by_hand([model] * 3))
    assert kept.to_frame().frequency["940"] == kept.by_fold[:, 20].mean()


def test_a_double_validation_reports_the_selection_of_each_folds_winner():
    grid = {"row_treatment": ["range:900:960", "range:950:1018+vip:9", "vip:5"]}
    y, cv = np.random.default_rng(0).permutation(Y), cc.VenetianBlinds(6)
    found = cc.double_cross_validate(cc.PLSDA(), SPECTRA, y, cv, grid=grid, max_components=2)
    assert len({chosen["row_treatment"] for chosen in found.chosen_params}) == 3
    expected = [
        cc.PLSDA(**chosen).fit(SPECTRA.iloc[train], y[train]).steps_.kept.tolist()
        for chosen, (train, _) in zip(found.chosen_params, cv.split(X), strict=True)
        if "vip" in chosen["row_treatment"]
    ]
    assert [np.flatnonzero(mask).tolist() for mask in found.kept.by_fold] == expected
    assert f"repeated in {len(expected)} of 6 folds" in str(found.kept)
    assert (
        found.kept.with_model(cc.PLSDA(row_treatment="range:900:960").fit(SPECTRA, y)).final is None
    )


@pytest.mark.parametrize("rows", ["none", "range:930:990", "msc+range:930:990"])
def test_without_a_selection_there_is_nothing_to_show(rows):
    assert cc.cross_validate(cc.PLSDA(row_treatment=rows), SPECTRA, Y, CV).kept is None


def test_an_analysis_adds_the_final_models_variables():
    analysis = cc.analyse(cc.PLSDA(row_treatment="vip:9"), SPECTRA, Y, 3, select=True)
    table = analysis.kept.to_frame()
    assert analysis.kept.by_fold.shape == (15, 60)
    assert table.index[table.final].tolist() == analysis.model.kept_variables_
    assert "Variables kept by the final model: 9 of 60" in repr(analysis)
    with pytest.raises(ValueError, match="expecting 30"):
        analysis.kept.with_model(cc.PLSDA().fit(X[:, :30], Y))


def example(names):
    by_fold = np.zeros((4, 60), dtype=bool)
    by_fold[:, 28:33], by_fold[:2, 50], by_fold[0, 3] = True, True, True
    return cc.KeptVariables(list(map(str, names)), by_fold)


def test_the_table_joins_neighbours_but_not_across_a_break():
    assert str(example(np.r_[900:960:2, 1500:1560:2])).splitlines() == [
        "Variables kept by at least half of the folds: 6 of 60",
        "              variables  share of folds",
        "956 to 958            2            100%",
        "1500 to 1504          3            100%",
        "1540                  1             50%",
        "The selection was repeated in 4 of 4 folds, and kept 5 to 7.",
    ]
    named = example(f"ion {j}" for j in range(60)).summary()
    assert [row[0] for row in named.rows] == [f"ion {j}" for j in (28, 29, 30, 31, 32, 50)]


def test_the_figure_is_on_the_real_axis_or_ranks_the_names():
    ax = example(SPECTRA.columns).plot(Figure(), X)
    outlines = [path.vertices for area in ax.collections for path in area.get_paths()]
    x, heights = np.vstack(outlines).T
    assert (x[heights == 1].min(), x[heights == 1].max()) == (955, 965)
    assert np.ptp(ax.lines[-1].get_ydata()) == pytest.approx(1)
    ax = example(f"$ion {j}" for j in range(60)).plot(Figure())
    assert [bar.get_width() for bar in ax.patches] == [1, 1, 1, 1, 1, 0.5, 0.25]
    assert ax.get_yticklabels()[-1].get_text() == r"\$ion 3"
    with pytest.raises(ValueError, match="not the 60"):
        example(SPECTRA.columns).plot(Figure(), X[:, 1:])
