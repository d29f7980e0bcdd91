"""The examples in the README, the docs and the notebooks run, and print what they show."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy.io import savemat
from sklearn.datasets import load_wine

from chemclass import toolbox
from chemclass.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """Move to a folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    X, codes = load_wine(return_X_y=True, as_frame=True)
    wines = X.assign(Cultivar=np.array(["Barolo", "Grignolino", "Barbera"])[codes])
    wines[::2].to_csv("wines.csv", index=False)
    wines[1::2].to_excel("new_wines.xlsx", index=False)
    X, numbers = X.to_numpy(), codes.to_numpy() + 1.0
    halves = {"train": np.s_[::2], "test": np.s_[1::2]}
    savemat(
        "wines.mat",
        {
            f"{n}{half}": v[rows]
            for half, rows in halves.items()
            for n, v in (("X", X), ("class_", numbers))
        },
    )
    cv = toolbox.plsdacv(X, numbers, 2, "auto", "vene", 5, "bayes")
    exported = pd.DataFrame(cv.yc, columns=["yc1", "yc2", "yc3"])
    exported.assign(**{"class": codes + 1, "class_pred": cv.class_pred}).to_csv(
        "exported.csv", index=False
    )
    yield
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, example_files):
    names = {}
    text = page.read_text(encoding="utf-8")
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "console":
            for line in re.findall(r"^\$ chemclass (.*)", code, re.MULTILINE):
                assert main(shlex.split(line, comments=True)) == 0, line


def test_a_step_and_a_method_can_be_added_as_shown(tmp_path):
    # In a process of their own, so that their tags do not join this one's catalogue.
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"^```py\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    code += "".join(f"{name}()\n" for name in re.findall(r"def (test_\w+)", code))
    code += """
from chemclass.cli import main
load_wine(as_frame=True).frame.to_csv("wine.csv", index=False)
assert not main("fit wine.csv --y target --method centroid --rows clip:0.9 --save m".split())
print(cc.load_model("m"))"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.endswith("Centroid(row_treatment='clip:0.9')\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebooks_are_stored_with_output_and_run(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
