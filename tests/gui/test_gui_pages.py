"""The pages without a browser: the events that it would send, and the layouts that come back."""

import html
import io
import re
import runpy
import shlex
import threading
from concurrent.futures import CancelledError
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.io import savemat

import chemclass as cc
from chemclass import toolbox
from chemclass.cli import main
from chemclass.gui.app import layout
from chemclass.gui.screen import Screen
from chemclass.io.dataset import Dataset
from chemclass.models.catalog import estimators
from chemclass.plots.one_sample import draw_sample
from chemclass.steps.chain import parse_steps, short_names
from chemclass.study.left_out import stored_statement
from chemclass.study.menus import parameters
from chemclass.study.workbench import Workbench
from chemclass.validation.parallel import run_tasks


class Sitting:
    def __init__(self, folder):
        self.folder = folder
        self.screen = Screen(Workbench(folder / "uploads"))
        self.bench, self.html = self.screen.bench, str(layout(self.screen))

    def send(self, id, value=None):
        assert id in self.screen.handlers
        self.screen.handle(id, value)
        while self.bench.jobs:
            self.bench.collect(1)
        self.html = str(layout(self.screen))
        assert "chemclass failed" not in self.html
        assert str(self.bench.uploads.folder) not in self.html

    def upload(self, id, path, name=None):
        content = path if isinstance(path, bytes) else path.read_bytes()
        self.send(id, self.bench.uploads.store([(name or path.name, io.BytesIO(content))]))

    def download(self, name):
        self.screen.downloads[name](self.folder / name)
        return self.folder / name

    def fit(self, components="2"):
        self.send("page-model")
        if components:
            self.send("model-n_components", components)
        self.send("fit")
        self.send("page-results")
        return self.bench.shown.result.analysis

    def beside(self, id):
        """Give the text from a control to the next label."""
        return html.unescape(self.html.partition(f'id="{id}"')[2].partition("<label")[0])

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())


@pytest.fixture
def pixels():
    """Pixels take most of the time, so one test has them."""
    return False


@pytest.fixture
def blank(tmp_path, monkeypatch, pixels):
    if not pixels:
        monkeypatch.setattr("chemclass.gui.cards.FigureCanvasAgg", Mock())
    return Sitting(tmp_path)


@pytest.fixture
def sitting(blank, oils):
    blank.upload("open", oils)
    blank.send("data-y", "Origin")
    return blank


def test_each_page_says_what_to_do_first(blank):
    ways = {"explore": "Go to Data", "model": "Go to Data", "results": "Go to Model"}
    for page, way in (ways | {"predict": "Open a saved model", "data": "Try the demo"}).items():
        blank.send(f"page-{page}")
        assert way in blank.text


@pytest.mark.parametrize("pixels", [True])
def test_every_view_of_the_default_model_and_of_explore_shows_its_card(sitting):
    sitting.fit(components=None)
    assert "Chosen anew in each fold: Components, Assignment rule." in sitting.text
    for page in ("results", "explore"):
        sitting.send(f"page-{page}")
        views = re.findall(rf'<button id="({page}-[a-z2-]+)"', sitting.html.partition("<nav")[2])
        assert len(views) >= 5
        for view in views:
            sitting.send(view)
            assert 'class="sheet"' in sitting.html and 'role="alert"' not in sitting.html, view
            assert "<i>" not in sitting.html
            assert (
                "n_components chosen" not in sitting.text and ">n_components<" not in sitting.html
            )
            assert ("summed over the repeats" in sitting.text) == (view == "results-thresholds")


def test_every_method_parameter_and_step_has_a_control(sitting):
    sitting.send("page-model")
    for name, method in estimators().items():
        sitting.send("model-method", name)
        assert 'role="alert"' not in sitting.html, name
        for parameter in parameters(method).values():
            assert f"model-{parameter.name}" in sitting.screen.handlers or parameter.name in (
                "cv",
                "n_jobs",
            )
            for choice in parameter.choices:
                assert f'value="{choice}"' in sitting.beside(f"model-{parameter.name}")
    assert "max" in parameters(cc.PLSDA)["assignment"].choices
    for name in set(short_names()) - {"range"}:
        sitting.send("model-row_treatment", name)
        assert [type(step) for step in parse_steps(sitting.bench.plan.steps)] == [
            short_names()[name]
        ]
        sitting.send("model-step-0")


def test_a_steps_numbers_are_typed_and_its_fault_stands_beside_it(sitting):
    sitting.send("page-model")
    sitting.send("model-row_treatment", "savgol")
    sitting.send("model-step-0-window", "4")
    assert 'role="alert"' in sitting.beside("model-row_treatment")
    sitting.send("model-step-0-window", "7")
    sitting.send("model-step-0-derivative", "1")
    assert sitting.fit().model.row_treatment == "savgol:7:2:1"


def test_a_bad_file_loses_nothing(sitting):
    analysis = sitting.fit()
    sitting.send("page-data")
    sitting.upload("open", b"not a workbook", "broken.xlsx")
    assert "broken.xlsx" in sitting.text and 'role="alert"' in sitting.html
    sitting.send("data-back")
    sitting.send("page-results")
    assert sitting.bench.shown.result.analysis is analysis
    assert "Out of date" not in sitting.text


def test_a_readers_doubt_stands_beside_its_control_and_one_click_settles_it(blank, oils):
    table = pd.read_csv(oils)
    table.iloc[3, 7] = np.nan
    blank.upload("open", table.to_csv(index=False).encode(), "gaps.csv")
    blank.send("data-y", "Origin")
    assert 'role="alert"' in blank.html.partition("</aside>")[0]
    blank.send(re.search(r'id="([\w-]+)"[^>]*>Missing values: Fill', blank.html)[1])
    assert blank.fit().model.row_treatment == "impute"


def test_a_result_is_out_of_date_exactly_while_a_setting_differs(sitting):
    sitting.fit()
    changes = [
        ("model", "model-n_components", "3", "2", "components"),
        ("model", "model-scaling", "cent", "auto", "scaling"),
        ("model", "model-cv", "vene", "", "kind of folds"),
        ("data", "data-test_size", "0.25", "", "hold out"),
        ("data", "data-groups", "none", "", "data"),
    ]
    for page, control, changed, back, name in changes:
        for value in (changed, back):
            sitting.send(f"page-{page}")
            sitting.send(control, value)
            sitting.send("page-results")
            assert (f"Changed since this result: {name}" in sitting.text) == (value == changed)
            assert ("Out of date" in sitting.text) == (value == changed)


def test_what_is_left_out_is_in_every_export_and_the_script_repeats_it(sitting, oils, monkeypatch):
    bench = sitting.bench
    sitting.send("data-test_size", "0.25")
    train = bench.data.train
    bench.leave_out(bench.plan.left_out.with_rows(train, 2, 7).with_range(train, 1021, 1009))
    analysis = sitting.fit()
    said = f"2 samples ({train.ids[2]}, {train.ids[7]}) and 1 variable range (1010 to 1020)"

    kept = np.delete(np.arange(27), [2, 7])
    columns = [name for name in train.variables if not 1010 <= int(name) <= 1020]
    by_hand = cc.PLSDA(2).fit(train.table.iloc[kept][columns], train.y[kept])
    np.testing.assert_allclose(
        analysis.test.responses, by_hand.responses(bench.data.test.table[columns])
    )

    sitting.send("results-roc-curves")
    for ending in ("-validation-measures.csv", "-report.html", ".py"):
        assert said in sitting.download(f"model-1{ending}").read_text("utf-8"), ending
    workbook = sitting.download("model-1-validation-measures.xlsx")
    assert said in pd.read_excel(workbook, engine="openpyxl").columns[-1]
    assert said in sitting.download("model-1-roc-curves.svg").read_text("utf-8")
    assert bench.shown.result.command() is None
    sitting.send("page-predict")
    sitting.upload("open-model", sitting.download("model-1.chemclass"))
    sitting.upload("open-new", oils)
    assert "classified by model-1.chemclass" in sitting.text
    assert said in sitting.download("new-samples-predictions.csv").read_text("utf-8")

    monkeypatch.chdir(oils.parent)
    repeated = runpy.run_path("model-1.py")["analysis"]
    for ours, theirs in zip(analysis.evaluations, repeated.evaluations, strict=True):
        np.testing.assert_array_equal(ours.responses, theirs.responses)


def test_the_shown_command_repeats_a_test_file_of_the_same_name(sitting, oils, monkeypatch, capsys):
    tested = pd.read_csv(oils)[:6].to_csv(index=False).encode()
    sitting.upload("data-test", tested, "oils.csv")
    analysis = sitting.fit()
    (oils.parent / "test files").mkdir()
    (oils.parent / "test files" / "oils.csv").write_bytes(tested)
    monkeypatch.chdir(oils.parent)
    assert main(shlex.split(sitting.bench.shown.result.command())[1:]) == 0
    assert analysis.test.summary().title in capsys.readouterr().out
    assert len(analysis.test.rows) == 6


def test_samples_are_put_back_when_their_rows_mean_other_samples(sitting):
    bench = sitting.bench
    bench.leave_out(bench.plan.left_out.with_rows(bench.data.train, 30))
    sitting.send("data-groups", "none")
    assert bench.plan.left_out.rows == (30,)
    sitting.send("data-exclude_class", "Crete")
    sitting.send("page-model")
    assert not bench.plan.left_out and "what was left out is back" in sitting.text


def test_a_click_names_the_right_sample_after_others_were_left_out(sitting):
    bench = sitting.bench
    bench.leave_out(bench.plan.left_out.with_rows(bench.data.train, 0, 1))
    sitting.fit()
    sitting.send("results-scores")
    sitting.send("figure-scores", 0)
    assert "Sample oil3, class" in sitting.text
    sitting.send("leave-out")
    assert bench.plan.left_out.rows == (0, 1, 2) and "Out of date" in sitting.text
    sitting.send("leave-out")
    assert "Out of date" not in sitting.text


def test_a_sample_of_many_named_variables_shows_the_largest_contributions(oils):
    table = pd.read_csv(oils).iloc[:, 2:]
    table.columns = [f"{a}{b}-ol" for a in "abcdef" for b in "ghijklmnop"]
    data = Dataset(
        table.to_numpy(), None, None, table.index.to_numpy(str), list(table), True, (), ""
    )
    diagnostics, figure = cc.PCA(2).fit(table).diagnostics(table), Figure()
    draw_sample(data, 4, diagnostics, figure)
    np.testing.assert_array_equal(figure.axes[0].lines[1].get_ydata(), table.iloc[4])
    largest = table.columns[np.abs(diagnostics.q_contributions[4]).argmax()]
    assert figure.axes[2].get_yticklabels()[0].get_text() == largest


def test_a_moved_threshold_gives_the_counted_rates(sitting):
    validation = sitting.fit().validation
    sitting.send("results-thresholds")
    sitting.send("view-y", "1")
    sitting.send("view-threshold", "0,6")
    above, member = validation.responses[:, 1] > 0.6, validation.y_true == "Crete"
    assert f"Sensitivity {above[member].mean():.3f}" in sitting.text
    assert f"Specificity {1 - above[~member].mean():.3f}" in sitting.text
    sitting.send("view-threshold", "high")
    assert "must be a number" in sitting.beside("view-threshold")


def test_a_compared_candidate_is_fitted_with_what_is_left_out(sitting):
    bench = sitting.bench
    sitting.send("data-test_size", "0.25")
    bench.leave_out(bench.plan.left_out.with_range(bench.data.train, 1000, 1010))
    sitting.send("page-model")
    sitting.send("mode-compare-methods")
    sitting.send("model-method", "knn")
    sitting.send("compare")
    ranking = bench.comparison.result
    assert f"{ranking.comparison.choice_score.ner:.3f}" in sitting.text
    assert ranking.fit_command().startswith("chemclass fit oils.csv --y Origin --method knn")
    assert "--holdout 0.25" in ranking.fit_command()
    place = list(ranking.comparison.models).index("kNN, snv")
    sitting.send(f"fit-{place}")
    assert bench.plan.steps == ("snv",)
    assert bench.shown.result.analysis.model.row_treatment == "range:1012:1118+snv"


def test_predictions_are_out_of_date_once_another_model_is_fitted(sitting, oils):
    sitting.fit("1")
    sitting.send("page-predict")
    sitting.upload("open-new", oils)
    second = sitting.fit("3")
    sitting.send("page-predict")
    assert "Out of date" in sitting.text and "classified by Model 1" in sitting.text
    sitting.send("predict")
    assert "Out of date" not in sitting.text
    table = sitting.screen.predicting.prediction.table
    np.testing.assert_allclose(table["response Crete"], second.training.responses[:, 1])


def test_an_upload_counts_even_if_it_ends_on_another_page(blank):
    blank.send("page-results")
    blank.screen.handle("open", blank.bench.uploads.store([("oils.csv", io.BytesIO(b"a,b\n1,2"))]))
    assert blank.bench.files.path.endswith("oils.csv")


def test_a_matlab_workspace_predicts_and_is_checked(blank, oils, tmp_path):
    table = pd.read_csv(oils)
    X, classes = table.iloc[:, 2:].to_numpy(), np.tile([1.0, 2, 3], 12)
    model = toolbox.plsdafit(X, classes, 2, "cent", "max")
    toolbox.save(tmp_path / "work.mat", model=model)
    savemat(tmp_path / "new.mat", {"X": X[:5], "others": X[5:]})
    blank.send("page-predict")
    blank.upload("open-model", tmp_path / "new.mat")
    assert "new.mat holds no classification model" in blank.text
    blank.upload("open-model", tmp_path / "work.mat")
    blank.upload("open-new", tmp_path / "new.mat")
    assert 'value="others"' in blank.beside("predict-x")
    blank.send("predict-x", "X")
    found = pd.read_csv(blank.download("new-samples-predictions.csv"))
    assert found["class"].tolist() == np.ravel(model.class_calc)[:5].tolist()

    blank.send("task-parity-check")
    blank.upload("open-workspace", tmp_path / "work.mat")
    assert "PASSED" in blank.text
    model["b"] = 2 * model["b"]
    toolbox.save(tmp_path / "work.mat", model=model)
    blank.upload("open-workspace", tmp_path / "work.mat")
    assert "FAILED" in blank.text


def test_a_cancelled_job_stops_at_its_next_task_and_gives_nothing(blank):
    begun, go_on, done = threading.Event(), threading.Event(), []

    def task(number):
        begun.set()
        go_on.wait()
        done.append(number)

    blank.bench.start(
        "model", "Working", lambda _: run_tasks(task, [(1,), (2,)], 1, "fold"), done.append
    )
    job = blank.bench.jobs["model"]
    begun.wait()
    blank.bench.cancel("model")
    go_on.set()
    job.join()
    blank.bench.collect()
    assert isinstance(job.error, CancelledError)
    assert (done, blank.bench.problems) == ([1], {})


def test_ignored_columns_and_classes_are_stated_on_every_export(sitting):
    sitting.send("data-ignore", "Name")
    sitting.send("data-exclude_class", "Crete")
    statement = "Left out on reading: 1 column (Name) and 1 class (Crete)."
    sitting.fit()
    assert statement in sitting.text
    assert pd.read_csv(sitting.download("model-1-validation-measures.csv")).columns[-1] == statement
    assert stored_statement(cc.load_model(sitting.download("model-1.chemclass"))) == statement
    sitting.send("page-explore")
    assert statement in sitting.download("explore-as-measured.svg").read_text()


def test_two_tables_raise_a_question_and_no_alarm(blank):
    files = {
        "X.csv": b"id,a,b\ns1,1,5\ns2,4,2\ns3,2,3\n",
        "y.csv": b"id,wood\ns1,oak\ns2,elm\ns3,oak\n",
    }
    blank.send("open", blank.bench.uploads.store([(n, io.BytesIO(c)) for n, c in files.items()]))
    assert 'role="alert"' not in blank.html
    blank.send("measured-0")
    assert blank.bench.data.train.X.shape == (3, 2)


def test_one_click_picks_a_workspaces_matrix_to_classify(sitting):
    X = sitting.bench.data.train.X
    savemat(sitting.folder / "new.mat", {"first": X[:4], "second": X[:7], "model": {"P": X}})
    sitting.fit()
    sitting.send("page-predict")
    sitting.upload("open-new", sitting.folder / "new.mat")
    assert "Which matrix holds the samples?" in sitting.text
    assert "matrix-2" not in sitting.screen.handlers
    sitting.send("matrix-1")
    assert "7 samples classified" in sitting.text
