"""The examples in the README, the docs and the notebooks run, and print what they show."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("docs/tasks/*.md"))]
EXAMPLES = runpy.run_path(str(ROOT / "docs" / "examples.py"))


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    EXAMPLES["write_files"](folder)
    return folder


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[pytest.mark.slow] * (page.parent != ROOT)) for page in PAGES],
    ids=lambda page: page.name,
)
def test_examples_run(page, example_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(example_files, tmp_path / "files"))
    names = {}
    for language, code in EXAMPLES["BLOCK"].findall(page.read_text(encoding="utf-8")):
        assert EXAMPLES["run_block"](language, code, names), code


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebooks_are_stored_with_output_and_run(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
