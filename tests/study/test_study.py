import html
import shlex
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine

import chemclass as cc
from chemclass import toolbox
from chemclass.cli.fit import study_of
from chemclass.cli.parser import make_parser
from chemclass.cli.spelling import spelt
from chemclass.errors import Argument, InputError, Message
from chemclass.study.command import fit_command
from chemclass.study.data import Files, UnlabelledTestError
from chemclass.study.demo import DEMO
from chemclass.study.run import build_estimator, run_study
from chemclass.study.settings import Study

X, CODES = load_wine(return_X_y=True, as_frame=True)
PARSER = make_parser()[0]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wines = X.assign(Cultivar=np.array(["a", "b", "c"])[CODES])
    wines[::2].to_csv("my wines.csv", index=False)
    wines[1::2].to_csv("test.csv", index=False)
    return Files("my wines.csv", "Cultivar", test="test.csv")


def parsed(line):
    return PARSER.parse_args(shlex.split(line)[1:])


def test_data_read_once_serve_many_models(files, tmp_path):
    data = files.read()
    (tmp_path / files.path).unlink()
    for study, model in (
        (Study(files, n_components=3, cv="vene"), cc.PLSDA(3)),
        (Study(files, "knn", parameters={"n_neighbors": 3}, cv="vene"), cc.KNN(3)),
    ):
        expected = cc.cross_validate(model, X[::2], CODES[::2], cc.VenetianBlinds())
        np.testing.assert_allclose(run_study(study, data).analysis.validation.auc, expected.auc)


def test_the_command_and_the_script_repeat_the_result(files):
    files = replace(files, ignore=["ash"], allow_missing=True)
    result = run_study(Study(files, row_treatment="snv", cv="rand", n_splits=4, random_state=7))
    assert result.analysis.model.row_treatment == "impute+snv"
    assert study_of(parsed(result.command())) == result.study
    made = {}
    exec(result.script(), made)
    assert str(made["analysis"]) == str(result.analysis)


def test_the_demo_is_a_study_that_can_be_changed():
    result, made = run_study(replace(DEMO, n_permutations=0, n_components=2)), {}
    exec(result.script(), made)
    assert str(made["analysis"]) == str(result.analysis)
    assert result.predictions().query("set == 'test'").index[:2].tolist() == ["4", "8"]
    assert result.command() is None
    assert result._replace(study=DEMO).command() == "chemclass demo"


@pytest.mark.slow
def test_the_report_words_the_notes_of_a_validation_for_its_door(files, tmp_path):
    result = run_study(Study(files, n_components=2))
    noted = replace(result.analysis.validation, notes=(Message("Try ", Argument("n_splits", 3)),))
    result._replace(analysis=replace(result.analysis, validation=noted)).save_report(
        "r.html", spelt
    )
    assert "Try --folds 3" in (tmp_path / "r.html").read_text(encoding="utf-8")


TEXT = st.text("a1 -='\"$,", max_size=5).filter(lambda text: text != "--")


@given(
    TEXT, st.lists(TEXT, min_size=1), st.none() | st.booleans(), st.none() | st.integers() | TEXT
)
def test_any_setting_survives_the_command_line(y, excluded, header, value):
    files = Files("a b.csv", y, exclude_class=excluded, header=header)
    study = Study(files, parameters={"p": value}, n_jobs=-1)
    assert study_of(parsed(fit_command(study))) == study


def test_every_option_of_fit_is_a_setting_or_an_output():
    settings = {field.name for field in (*fields(Files), *fields(Study))} - {"data", "unlabelled"}
    outputs = {"command", "roc", "report", "json", "save", "out", "variables"}
    assert set(vars(parsed("chemclass fit a --y b"))) == settings | outputs


@pytest.mark.parametrize(
    ("settings", "argument"),
    [
        ({"method": "pls"}, "method"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"method": "knn", "assignment": "max"}, "assignment"),
        ({"n_components": 2, "max_components": 5}, "max_components"),
        ({"parameters": {"colour": 1}}, "parameters"),
    ],
)
def test_errors_name_the_setting_and_no_option(files, settings, argument):
    with pytest.raises(InputError) as caught:
        run_study(Study(files, **settings))
    assert caught.value.said.arguments[0].name == argument
    assert "--" not in str(caught.value)


def test_errors_of_the_test_set_name_its_own_settings(files):
    with pytest.raises(UnlabelledTestError) as caught:
        replace(files, y_test="k").read()
    assert Argument("y_test") in caught.value.said.arguments


@pytest.mark.parametrize(
    ("module", "code", "unwanted"),
    [
        ("chemclass.study.run", "", {"chemclass.cli"}),
        ("chemclass.cli", "m.make_parser()", {"sklearn", "pandas", "matplotlib", "numpy"}),
    ],
)
def test_a_door_loads_only_what_it_needs(module, code, unwanted):
    code = f"import sys, {module} as m\n{code}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not unwanted & set(loaded)


@pytest.mark.parametrize("test_folder", ["private", "private/later"])
@pytest.mark.slow
def test_the_report_names_the_files_but_not_their_folder(files, tmp_path, test_folder):
    (tmp_path / test_folder).mkdir(parents=True)
    train = (tmp_path / files.path).rename(tmp_path / "private" / files.path)
    test = (tmp_path / files.test).rename(tmp_path / test_folder / files.test)
    study = Study(replace(files, path=str(train), test=str(test)), "knn", cv="vene")
    run_study(study).save_report("r.html")
    page = html.unescape((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "private" not in page and tmp_path.name not in page
    assert "path='my wines.csv'" in page
    assert f"--test {test.relative_to(train.parent).as_posix()} " in page


def test_several_treatments_are_searched_and_a_share_is_held_out(files):
    study = Study(replace(files, test=None), row_treatment=("snv", "log10"), test_size=0.25)
    result, made = run_study(study), {}
    assert result.analysis.selection.best_params["row_treatment"] == "log10"
    assert (
        len(result.data.test.X) + len(result.data.train.X) == 89 > 4 * len(result.data.test.X) - 6
    )
    assert study_of(parsed(result.command())) == study
    exec(result.script(), made)
    assert str(made["analysis"]) == str(result.analysis)


@pytest.mark.parametrize(
    ("settings", "rules"),
    [
        ({}, ["bayes", "lda"]),
        ({"method": "simca"}, ["sole", "nearest"]),
        ({"method": "simca", "target": "a"}, []),
        ({"assignment": "max"}, []),
        ({"n_components": 2, "row_treatment": ("snv", "none")}, []),
    ],
)
def test_the_rule_is_chosen_only_along_with_the_components(files, settings, rules):
    search = build_estimator(Study(files, **settings), files.read().train)
    assert list((search.grid or {}).get("assignment", [])) == rules


def test_the_toolbox_s_folds_ignore_groups_that_were_only_inferred(tmp_path):
    rng, names = np.random.default_rng(0), [f"W{n // 2}_{'ab'[n % 2]}" for n in range(40)]
    values = rng.normal(size=(20, 30)).repeat(2, axis=0) + 0.1 * rng.normal(size=(40, 30))
    table = pd.DataFrame(values, names).add_prefix("v").assign(Class=np.arange(40) // 20)
    table.to_csv(tmp_path / "named.csv", index_label="Sample")
    files = Files(str(tmp_path / "named.csv"), "Class")
    data = files.read().train
    found = run_study(Study(files, n_components=2, cv="vene")).analysis.validation
    theirs = toolbox.plsdacv(data.X, found.true_codes + 1, 2, "auto", "vene", 5, "bayes")
    assert data.groups is not None and "separate replicates" in found.notes[0]
    np.testing.assert_allclose(found.responses, theirs.yc)
