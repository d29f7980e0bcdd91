"""Real clicks in Chromium, whose numbers are held to the command line's and to MATLAB's."""

import io
import json
import os
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chemclass.cli import main

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
QUIET = [
    "background-networking",
    "component-update",
    "sync",
    "quic",
    "gpu",
    "software-rasterizer",
    "smooth-scrolling",
]
# Only a failure waits this long, so it can be generous to a loaded machine.
PATIENCE = 120_000


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        found = [*map(shutil.which, names), shutil.which(playwright.chromium.executable_path)]
        if not any(found):
            (pytest.fail if os.environ.get("CHEMCLASS_REQUIRE_BROWSER") else pytest.skip)(
                "no Chromium"
            )
        expect.set_options(timeout=PATIENCE)
        flags = [f"--disable-{name}" for name in QUIET]
        yield playwright.chromium.launch(executable_path=next(filter(None, found)), args=flags)


class User:
    """Each action waits until the page has answered it."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.locator("body:not(.waiting) main[aria-busy=false]").wait_for()

    def click(self, name):
        self.page.get_by_role("button", name=re.compile(f"^{name}")).click()
        self.wait()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)
        self.wait()

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        self.wait()

    def upload(self, label, path):
        self.page.get_by_label(label).set_input_files(path)
        self.wait()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name).click()
        return Path(started.value.path()).read_bytes()

    def tile(self, name):
        return self.page.locator(f"dt:text-is('{name}') + dd").inner_text()

    def matrix(self):
        rows = self.page.locator(".matrix tbody tr").all()
        return [list(map(float, row.locator("td").all_inner_texts())) for row in rows]

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)


@pytest.fixture
def visit(browser, start_server):
    """Open the page; afterwards, it must have had no error and asked for nothing elsewhere."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))

    def visit(*words):
        address = start_server(*words).address
        own = (address, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(address)
        User(page).wait()
        return User(page)

    yield visit
    page.close()
    assert not faults


def command_line(capsys, *words):
    capsys.readouterr()
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_from_an_upload_to_a_report_and_predictions(visit, oils, tmp_path, capsys):
    user = visit()
    user.upload("Open files", oils)
    user.click("Origin")
    user.choose("Hold out", "25% of each class")
    assert user.tile("Test samples") == "9"
    user.click("Build a model")
    assert user.page.evaluate("document.activeElement.id") == "main-model"
    user.choose("Treatment", "Standard normal variate (snv)")
    user.choose("Scaling", "Centring")
    user.click("Fit and validate")

    settings = ("--y", "Origin", "--holdout", 0.25, "--rows", "snv", "--scaling", "cent")
    expected = command_line(capsys, "fit", oils, *settings, "--save", tmp_path / "cli.chemclass")
    assert user.tile("Non-error rate (NER)") == f"{expected['cv']['ner']:.3f}"
    for name, key, rows in (("Validation", "cv", 27), ("Training", "fit", 27), ("Test", "test", 9)):
        user.click(name)
        counts = np.array(expected[key]["conf_mat"])
        # A double cross-validation shows the mean of its repeats.
        assert user.matrix() == (counts / counts.sum() * rows).round(1).tolist()
    expect(user.page.locator(".matrix")).to_contain_text("<i>Jaén</i>")
    measures = pd.read_csv(io.BytesIO(user.download("Measures as CSV")))
    assert measures["auc"].tolist() == pytest.approx(expected["test"]["auc"], rel=1e-12)
    report = user.download("Download the report").decode()
    assert f"{expected['cv']['ner']:.3f}" in report
    assert "temporary" not in report

    user.page.reload()
    user.wait()
    assert user.matrix() == expected["test"]["conf_mat"]

    (tmp_path / "saved.chemclass").write_bytes(user.download("Download the model"))
    user.click("Predict")
    user.upload("Open a saved model", tmp_path / "saved.chemclass")
    user.upload("Open files", oils)
    user.sees("36 samples classified by saved.chemclass")
    found = pd.read_excel(io.BytesIO(user.download("Predictions as Excel")), engine="openpyxl")
    expected = command_line(capsys, "predict", tmp_path / "cli.chemclass", oils)["predictions"]
    responses = [row["response Crete"] for row in expected]
    assert found["response Crete"].tolist() == pytest.approx(responses, rel=1e-12)


def test_leaving_out_with_the_mouse_and_cancelling(visit, oils, tmp_path):
    user = visit(oils)
    page = user.page
    user.click("Origin")
    user.click("Explore the data")

    picture = page.locator("[data-edges]")
    box, (left, right, first, last) = (
        picture.bounding_box(),
        json.loads(picture.get_attribute("data-edges")),
    )
    for at, press in ((1091, page.mouse.down), (1105, page.mouse.up)):
        share = left + (right - left) * (at - first) / (last - first)
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 60)
        press()
    user.sees("1092 to 1104")

    user.click("PCA scores")
    picture = page.locator("[data-marks]")
    x, y, *_ = json.loads(picture.get_attribute("data-marks"))[4]
    box = picture.bounding_box()
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])
    user.sees("Sample oil5, class Puglia")
    user.click("Leave out$")

    user.click("Model")
    user.type("Components", "0")
    expect(page.locator(".field:has(#model-n_components) [role=alert]")).to_be_visible()
    user.type("Components", "2")
    assert page.evaluate("document.activeElement.id") == "model-n_components"
    user.click("Fit and validate")
    statement = (
        "Left out of the training data: 1 sample (oil5) and 1 variable range (1092 to 1104)."
    )
    user.sees(statement)
    matrix = user.matrix()
    (tmp_path / "repeat.py").write_bytes(user.download("Download the script"))
    analysis = runpy.run_path(str(tmp_path / "repeat.py"))["analysis"]
    assert analysis.validation.class_param.conf_mat.tolist() == matrix
    assert (len(analysis.training.rows), len(analysis.model.kept_variables_)) == (35, 53)

    user.click("Model")
    user.choose("Method", "Back-propagation")
    user.choose("Permutations", "4999")
    page.get_by_role("button", name="Fit and validate").click()
    page.get_by_role("button", name="Results").click()
    user.sees("Out of date")
    user.click("Cancel")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    user.click("Restore its settings")
    expect(page.locator("main")).not_to_contain_text("Out of date")
    assert user.matrix() == matrix


def test_a_second_window_follows_the_first(visit, oils, browser):
    user = visit(oils)
    other = User(browser.new_page())
    other.page.goto(user.page.url)
    other.wait()
    user.click("Origin")
    user.click("Build a model")
    other.sees("Fit and validate")
    other.click("Fit and validate")
    user.sees("Non-error rate (NER)")
    assert user.matrix() == other.matrix()
    other.page.close()


def test_the_sediments_give_matlabs_results(visit, real_data):
    matlab = json.loads((real_data / "expected.json").read_text())["sediment"]
    user = visit()
    user.upload("Open files", real_data / "sediment.mat")
    for label, name in {
        "Class": "class_train",
        "Variables": "Xtrain_log",
        "Test variables": "Xtest_log",
        "Test class": "class_test",
    }.items():
        user.choose(label, name)
    user.click("Build a model")
    user.type("Components", "2")
    user.choose("Scaling", "No scaling")
    user.choose("Kind of folds", "Venetian blinds")
    user.click("Fit and validate")
    assert user.matrix() == matlab["cv_conf_mat"]
    assert user.tile("Non-error rate (NER)") == f"{matlab['cv_ner']:.3f}"
    user.click("Test")
    assert user.matrix() == [[276, 70, 60], [9, 46, 10]]
    user.click("Training")
    assert user.matrix() == matlab["fit_conf_mat"]
    user.click("Thresholds")
    assert float(
        user.page.get_by_label("Threshold", exact=True).last.input_value()
    ) == pytest.approx(0.7710, abs=5e-5)
    user.click("ROC curves")
    user.choose("Curves", "The toolbox's 100 steps")
    table = user.page.locator("section:has(h2:text-is('AUC, training'))")
    assert table.locator("tbody td:first-of-type").all_inner_texts() == ["0.838", "0.872"]
