import html
import json
import re
import shlex

import pandas as pd
import pytest
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass.cli import main
from chemclass.study.candidates import candidates
from chemclass.study.comparing import run_comparison
from chemclass.study.data import Files
from chemclass.study.settings import Study

SOME = "compare wines.csv --y <kind> --method plsda --method knn --rows none --rows log"


@pytest.fixture(autouse=True)
def wines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(**{"<kind>": y.map("wine {}".format)})[::4].to_csv("wines.csv", index=False)


def printed(line, capsys):
    assert main(shlex.split(line.removeprefix("chemclass "))) == 0
    return capsys.readouterr().out


@pytest.mark.slow
def test_one_command_ranks_and_a_second_saves_a_model_that_predicts(capsys):
    text = printed("compare wines.csv --y <kind> --folds 3 --figure ranks.svg", capsys)
    assert "look like a table" in text
    assert re.search(r"^\* Consensus +(0\.9|1\.000)", text, re.MULTILINE)
    printed(re.search(r"^chemclass fit .*", text, re.MULTILINE)[0], capsys)
    data = cc.read_data("wines.csv", "<kind>")
    assert (cc.load_model("best.chemclass").predict(data.table) == data.y).mean() > 0.95


@pytest.mark.slow
def test_the_reports_lines_repeat_the_comparison(capsys, tmp_path):
    line = f"{SOME} --holdout 0.2 --seed 3 --folds 3 --repeats 2 --before sum"
    record = json.loads(printed(f"{line} --json --report page.html", capsys))
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<kind>" not in page
    code = dict(re.findall(r'<pre id="(\w+)">(.*?)</pre>', html.unescape(page), re.DOTALL))
    assert code["winner"] == record["command"]
    assert "--holdout 0.2" in record["command"]
    exec(code["python"], made := {})
    table = made["comparison"].to_frame()
    assert len(made["X"]) == 36
    assert list(table.index) == [row["name"] for row in record["models"]]
    assert list(table["ner"]) == [row["ner"] for row in record["models"]]
    assert made["comparison"].choice_score.ner == record["choice"]["ner"]
    commands = {row["name"]: row["command"] for row in record["models"]}
    assert "--method knn --rows sum+log" in commands["kNN, log"]


def test_a_rankings_command_repeats_it(capsys):
    study = Study(Files("wines.csv", "<kind>"), row_treatment="sum", scaling="rang", n_splits=3)
    ranking = run_comparison(study, methods=["knn"], treatments=["none", "sqrt"], n_repeats=2)
    assert str(ranking.comparison) in printed(ranking.command(), capsys)


def test_a_treatment_that_the_data_cannot_take_is_listed(capsys):
    text = printed(f"{SOME} --folds 3 --rows savgol:15:2", capsys)
    assert "Comparison of 4 " in text
    assert "Left out kNN, savgol:15:2:0: --rows savgol:15:2:0 needs at least 15" in text


@pytest.mark.parametrize("filling", ["--impute", "--before halfmin"])
def test_gaps_are_filled_for_every_candidate(filling, capsys):
    table = pd.read_csv("wines.csv")
    table.iloc[3, 2] = None
    table.to_csv("wines.csv", index=False)
    record = json.loads(printed(f"{SOME} --folds 3 {filling} --json", capsys))
    assert (len(record["models"]), record["left_out"]) == (4, {})


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("--method forest", "--method 'forest' is unknown"),
        ("--rows smooth", "--rows 'smooth' is unknown"),
        ("--repeats 0", "--repeats 0 must be"),
        ("--figure wines.csv", "would be overwritten"),
    ],
)
def test_bad_options_give_one_line(options, text, capsys):
    assert main(shlex.split(f"{SOME} {options}")) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert text in line


def test_spectra_have_their_own_candidates():
    tried = candidates(Study(Files("any.csv"), scaling="cent"), "spectra")
    assert {"PLS-DA, savgol:15:2:1+snv", "SIMCA, snv"} < set(tried)
    assert {name for name, study in tried.items() if study.scaling != "cent"} == {"Consensus"}
