import json
from pathlib import Path

import pytest

from chemclass import toolbox as tb
from chemclass.cli import main

CASE = Path(__file__).parents[2] / "matlab_parity" / "cases" / "plsda_constant_rang_max.mat"


@pytest.fixture
def run(capsys):
    def parity(*words):
        status = main(["parity", *map(str, words)])
        return status, *capsys.readouterr()

    return parity


@pytest.fixture
def changed(tmp_path):
    workspace = tb.load(CASE)
    workspace.pred.class_pred[2] += 1
    tb.save(tmp_path / "changed.mat", workspace)
    return tmp_path / "changed.mat"


def test_agreement_is_status_0(run):
    status, out, err = run(CASE)
    assert (status, err) == (0, "")
    assert ["model.class_calc", "0", "agrees"] in [line.split() for line in out.splitlines()]
    assert out.splitlines()[-1].startswith("PASSED")


def test_a_difference_in_any_file_is_status_1(run, changed):
    status, out, _ = run(changed, CASE)
    assert status == 1
    assert "pred.class_pred: the class differs for sample 3." in out
    assert out.splitlines()[-2:] == [f"failed    {changed}", f"passed    {CASE}"]


def test_json_reports_every_file_despite_an_unusable_one(run, changed, tmp_path):
    status, out, err = run(tmp_path / "absent.mat", changed, CASE, "--json")
    record = json.loads(out)
    assert (status, record["passed"]) == (2, False)
    assert [file["outcome"] for file in record["files"]] == ["unusable", "failed", "passed"]
    fields = {field["field"]: field for field in record["files"][1]["fields"]}
    assert fields["pred.class_pred"]["samples"] == [3]
    assert "absent.mat" in err


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", CASE.read_bytes()[:5000]], ids=len)
def test_an_unreadable_file_is_one_line_and_status_2(run, tmp_path, content):
    (tmp_path / "bad.mat").write_bytes(content)
    status, out, err = run(tmp_path / "bad.mat")
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_nothing_checked_is_status_2_and_no_text_is_run(run, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')"
    tb.save(tmp_path / "cv.mat", cv=tb.load(CASE).cv, script=script)
    status, out, err = run(tmp_path / "cv.mat")
    assert status == 2
    assert "no data of its size" in out
    assert "name them with --x and --y" in out
    assert "could be checked" in err
    assert not (tmp_path / "ran").exists()


def test_options_name_what_a_cv_omits(run):
    assert run(CASE, "--x", "Xtrain", "--y", "class_train", "--assign", "MAX")[0] == 0
    assert run(CASE, "--assign", "bayes")[0] == 1
    status, _, err = run(CASE, "--y", "classes")
    assert status == 2
    assert "--y 'classes' is not in the workspace" in err
    assert "class_train" in err
