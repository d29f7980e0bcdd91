import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from recorded import close, table

from chemclass import toolbox
from chemclass.cli import main
from chemclass.errors import InputError
from chemclass.plots.overview import plot_missing, plot_spectra
from chemclass.study.explore import explore


def samples(n=30, p=40, seed=0):
    rng = np.random.default_rng(seed)
    X = 3 * rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + rng.normal(size=(n, p))
    return pd.DataFrame(X, [f"s{i}" for i in range(n)], [f"v{j}" for j in range(p)])


@pytest.mark.parametrize(("n", "size"), [(12, 60), (30, 60), (200, 6)])
def test_a_spoilt_sample_is_named(n, size):
    X = samples(n)
    X.loc["s7", "v3":"v9"] += size
    found = explore(X)
    assert found.outliers.index[0] == "s7"
    assert re.search(r"Outliers: .*\n.*\ns7 ", repr(found))


def test_ordinary_data_rarely_show_an_outlier():
    assert sum(len(explore(samples(seed=seed)).outliers) > 0 for seed in range(40)) <= 3


def test_rounding_error_makes_no_outlier():
    X = samples(p=2) @ np.random.default_rng(0).normal(size=(2, 3))
    assert all(explore(X * k, n_components=2).outliers.empty for k in (1, 3, 7))


def test_wilks_lambda_is_the_toolbox_s_and_skips_samples_without_class():
    X, y = table("three")
    lambdas, numbers = toolbox.wilks_lambda(X[5:], np.unique(y[5:], return_inverse=True)[1] + 1)
    found = explore(X, [None, "", np.nan, None, pd.NA, *y[5:]])
    close(found.variables["wilks_lambda"].to_numpy()[numbers - 1], lambdas)
    assert found.samples["class"].value_counts()["no class"] == 5
    close(found.pca.x_scores_, explore(X).pca.x_scores_)


def test_gaps_are_counted_and_filled():
    X = samples().abs()
    X.iloc[[1, 2], 4] = X.iloc[2, 5] = np.nan
    found = explore(X, row_treatment="sqrt")
    assert "3 of 1200, filled by each variable's median\nIn 2 variables: v4 (2), v5 (1)." in repr(
        found
    )
    assert found.treated.iloc[1, 4] == pytest.approx(X["v4"].median() ** 0.5)
    assert "filled by halfmin" in repr(explore(X, row_treatment="halfmin"))
    assert X.isna().sum().sum() == 3


@pytest.mark.parametrize("shape", [(2, 1), (3, 2), (3, 60)])
def test_the_smallest_tables_have_all_their_figures(shape):
    found = explore(samples(*shape), np.arange(shape[0]) % 2)
    assert found.outliers.empty and "Wilks" in repr(found)
    for drawings in found.figures().values():
        for _, draw in drawings:
            draw(Figure())


def test_constant_variables_and_too_many_classes():
    X = samples(120).assign(v2=0.1)
    found = explore(X, np.arange(120) % 2)
    assert "Constant variables: v2." in repr(found)
    assert found.variables["p"].isna().sum() == 1
    with pytest.raises(InputError, match="120 different values"):
        explore(X, np.arange(120))


def test_thinning_keeps_the_stray_spectrum_and_the_rare_class_and_the_single_gap():
    X, y = samples(2000, 60).to_numpy(copy=True), np.where(np.arange(2000) == 5, "QC", "A")
    X[1234] += 100
    X[77, 3] = np.nan
    drawn = [line.get_ydata() for line in plot_spectra(X, y, Figure()).lines[2:]]
    assert len(drawn) <= 150
    assert all(any(np.array_equal(line, X[row]) for line in drawn) for row in (5, 1234))
    assert plot_missing(X, Figure()).images[0].get_array().sum() == 1


def test_a_long_spectrum_keeps_its_spike_and_its_break():
    X, axis = np.zeros((2, 9000)), np.r_[1000:5007, 7000:11993]
    X[0, 777], X[1, 8000] = 5, -3
    lines = plot_spectra(X, None, Figure(), variables=axis).lines[1:]
    assert sorted(np.ptp(line.get_ydata()) for line in lines) == [3, 5]
    assert len(lines[0].get_xdata()) < 2000 and np.isnan(lines[0].get_xdata()).sum() == 1


def test_the_command_writes_a_page_that_repeats_itself(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X = samples(p=8).set_axis(["Fe", "Cu", "Zn", "Pb", "Ni", "Cd", "As", "Hg"], axis=1)
    X = X.rename(index={"s7": "<b>s7"}).assign(kind=["A", "B", "QC", "A", None] * 6)
    X.iloc[7, :3] += 90
    X.iloc[3, 3] = np.nan
    X.to_csv("data.csv", index_label="id")
    words = ["explore", str(tmp_path / "data.csv"), "--y", "kind", "--scaling", "pareto"]
    assert main([*words, "--report", "look.html", "--variables", "v.csv", "--out", "s.csv"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "look.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;s7" in page and "<b>" not in page and str(tmp_path) not in page
    assert page.count("<img") == 10
    assert pd.read_csv("s.csv").query("outlier")["sample"].tolist() == ["<b>s7"]
    command, script = map(html.unescape, re.findall(r'<pre id="\w+">(.*?)</pre>', page, re.DOTALL))
    exec(script, {})
    assert capsys.readouterr().out in printed + "\n"
    assert main([*shlex.split(command)[1:], "--json"]) == 0
    close(json.loads(capsys.readouterr().out)["variables"]["p"], pd.read_csv("v.csv")["p"])
    assert main([*words, "--out", "data.csv"]) == 2
    assert main([*words, "--rows", "snv", "--rows", "der1"]) == 2
