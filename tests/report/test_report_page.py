import base64
import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import chemclass as cc
from chemclass.models.catalog import estimators
from chemclass.report import figures

X, y = load_wine(return_X_y=True)
MARKUP = "<script>alert(1)</script> & {{ 7 * 7 }} $\\x^$"


@pytest.fixture
def page_of(tmp_path, monkeypatch):
    """Give a report's text, without the slow drawing of its figures."""
    monkeypatch.setattr(figures, "picture", lambda _, caption: figures.Picture("", 1, caption))

    def write(analysis, **options):
        analysis.report(tmp_path / "report.html", **options)
        return html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))

    return write


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    frame = pd.DataFrame(X, [f"{MARKUP} {i}" for i in range(178)], [MARKUP, *"abcdefghijkl"])
    labels = np.array([MARKUP, "b", "unseen"])[y]
    train = (np.arange(178) % 3 > 0) & (y < 2)
    analysis = cc.analyse(
        cc.PLSDA(),
        frame[train],
        labels[train],
        select=True,
        max_components=3,
        X_test=frame[~train],
        y_test=labels[~train],
        n_permutations=9,
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    open_figures = plt.get_fignums()
    analysis.report(path, title=MARKUP, notes=[MARKUP], command=MARKUP, setup=f"# {MARKUP}")
    assert plt.get_fignums() == open_figures
    return analysis, path.read_text(encoding="utf-8")


def test_the_page_opens_with_the_held_out_results(whole):
    analysis, page = whole
    opening = page[page.index("<body>") : page.index("<h2>Data")]
    for evaluation in (analysis.validation, analysis.test):
        measures = evaluation.class_param
        assert f">{measures.ner:.3f}<" in opening
        assert (
            f">{measures.mean_conf_mat[:, -1].sum():g} of {len(set(evaluation.rows))} " in opening
        )
    assert analysis.validation.method in opening
    assert "never saw class unseen" in opening and "raining" not in opening


def test_the_head_names_the_method_the_treatment_and_the_rule(page_of):
    page = page_of(cc.analyse(cc.PLSDA(3, "pareto", "log10+snv", "lda"), X, y))
    head = page[page.index("<h1>") : page.index("<section")]
    assert "(PLS-DA), 3 components. Treatment: log10+snv, then Pareto scaling. Rule: linear" in head


def test_a_copied_test_set_is_flagged_on_its_tiles(page_of):
    page = page_of(cc.analyse(cc.PLSDA(), X, y, X_test=X[::2], y_test=y[::2]))
    validation, test = page[: page.index("<h2>Data")].split("<h2>Test set")
    assert test.count("89 of 89 rows are copies of training rows") == 5
    assert "copies" not in validation


@pytest.mark.parametrize("kind", [cc.PLSDA, cc.SIMCA])
def test_class_means_are_those_that_the_model_saw(kind, monkeypatch):
    drawn = {}
    monkeypatch.setattr(figures, "picture", lambda draw, caption: drawn.update({caption: draw}))
    list(figures.model_pictures(cc.analyse(kind(2, "cent", "snv+savgol:5:2:1"), X, y)))
    ax = next(draw for caption, draw in drawn.items() if "model saw" in caption)(Figure())
    seen = savgol_filter(zscore(X, axis=1, ddof=1), 5, 2, 1)
    np.testing.assert_allclose(
        ax.lines[1].get_ydata(), seen[y == 1].mean(0) - seen.mean(0), atol=1e-12
    )


def test_two_classes_get_no_mirror_image_but_the_roc(monkeypatch):
    panels = {}

    def count(draw, caption):
        draw(figure := Figure())
        panels[caption.split()[0]] = len(figure.axes)

    monkeypatch.setattr(figures, "picture", count)
    analysis = cc.analyse(cc.PLSDA(), X[:130], y[:130])
    assert [*figures.curve_pictures(analysis), *figures.model_pictures(analysis)]
    assert (panels["ROC"], panels["Each"], panels["Coefficients"]) == (2, 1, 1)


def test_the_page_needs_nothing_else_and_text_stays_text(whole):
    _, page = whole
    assert "<script" not in page and "href" not in page and "url(" not in page
    assert html.escape(MARKUP) + "</h1>" in page
    sources = re.findall(r'src="([^"]*)"', page)
    assert len(sources) == 14
    for source in sources:
        drawing = ElementTree.fromstring(
            base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
        )
        assert not any(element.tag.endswith("script") for element in drawing.iter())


def test_the_methods_give_settings_versions_and_references(whole):
    analysis, page = whole
    for text in (
        f"n_components={analysis.selection.best}",
        f"chemclass {cc.__version__}",
        f"NumPy {np.__version__}",
        "9 permutations",
        "<li>Westerhuis et al., Metabolomics 4, 81 (2008).</li>",
        "limits for new samples",
    ):
        assert text in page
    assert page.count("Ballabio and Consonni") == 1


def test_the_roc_figure_overlays_all_three_results(whole, tmp_path):
    analysis, _ = whole
    legend = analysis.plot_roc()[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["training", "double CV", "test"]
    plt.close("all")
    analysis.save_roc(tmp_path / "roc.pdf")
    assert (tmp_path / "roc.pdf").read_bytes().startswith(b"%PDF") and not plt.get_fignums()


@pytest.mark.parametrize("name", estimators())
@pytest.mark.slow
def test_every_model_has_a_report(name, page_of):
    model = estimators()[name]()
    two = y // 2
    page = page_of(
        cc.analyse(model, X[::2, :5], two[::2], cv=2, X_test=X[1::2, :5], y_test=two[1::2])
    )
    assert model.description and f"The method was {model.description}, run as" in page
    assert f"cc.{type(model).__name__}()" in page
    assert ("(VIP)" in page) == hasattr(type(model), "vip_")
    assert ("limit of each class model" in page) == (name in ("simca", "uneq", "potential"))


def test_a_pipeline_shows_what_its_last_step_has(page_of):
    page = page_of(cc.analyse(make_pipeline(StandardScaler(), cc.PLSDA()), X, y))
    assert "Outlying samples" in page and "reach the last step" in page
    page = page_of(cc.analyse(make_pipeline(StandardScaler(), GaussianNB()), X, y))
    assert "The method was GaussianNB(" in page and "StandardScaler()" in page
    assert "Outlying samples" not in page and "Loadings" not in page


def test_the_page_says_whose_data_the_lines_need(page_of):
    analysis = cc.analyse(cc.PLSDA(), X, y)
    assert "<code>X</code> and <code>y</code> must be your own" in page_of(analysis)
    assert "your own" not in page_of(analysis, setup=["X = 1", "y = 2"])


def test_an_undefined_ner_is_explained(page_of):
    analysis = cc.analyse(cc.PLSDA(), X, y)
    accepted = analysis.validation.accepted & (y != 1)[:, None]
    page = page_of(replace(analysis, validation=replace(analysis.validation, accepted=accepted)))
    assert "NER is undefined, because no sample of class 1 was assigned" in page


@pytest.mark.slow
def test_a_model_of_one_numbered_class_has_all_its_figures(tmp_path):
    cc.analyse(cc.SIMCA(target=1, alpha=0.05), X[:, :4], y).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 5 and '<th scope="row">not 1</th>' in page


def test_too_many_classes_leave_their_figures_out(page_of):
    page = page_of(cc.analyse(cc.PLSDA(), X, np.arange(178) % 21))
    assert "more than 20 classes" in page and "<img" not in page


def test_a_figure_of_many_points_becomes_a_small_bitmap():
    noise = np.random.default_rng(0).normal(size=(2, 20_000))
    drawn = figures.picture(lambda figure: cc.plots.plot_profiles(noise, [1, 2], figure), "")
    assert drawn.url.startswith("data:image/png") and len(drawn.url) < 300_000


def test_a_failure_leaves_the_old_file(whole, tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("old")
    monkeypatch.setattr(figures, "picture", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        whole[0].report(path)
    with pytest.raises(ValueError, match=r"end the name in \.html"):
        whole[0].report(tmp_path / "data.csv")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
