import json
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score

import chemclass as cc
from chemclass.cli import main
from chemclass.cli.spelling import spelt
from chemclass.errors import Argument, InputError, Message, named
from chemclass.models.catalog import estimators

X, CODES = load_wine(return_X_y=True, as_frame=True)
NAMES = np.array(["Barolo", "Grignolino", "=Barbera"])[CODES]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in a folder that holds the wines, and give its output or its one error."""
    monkeypatch.chdir(tmp_path)
    wines = X.assign(Cultivar=NAMES, Bottle=[f"w{i}" for i in range(178)])
    wines[::2].to_csv("train.csv", index=False)
    wines[1::2].iloc[:, ::-1].to_csv("test.csv", index=False, sep=";", decimal=",")

    def command(line, *words, status=0):
        try:
            assert main([*line.split(), *map(str, words)]) == status
        except SystemExit as stop:
            assert stop.code == status
        out, error = capsys.readouterr()
        assert error.count("\n") == bool(status)
        return error or (json.loads(out) if "--json" in line else out)

    return command


def test_fit_gives_the_native_results(run, tmp_path):
    record = run(
        "fit train.csv --y cultivar --components 3 --scaling pareto --rows log10 --assign max "
        "--cv vene --folds 4 --test test.csv --json --roc roc.svg --out all.csv"
    )
    model = cc.PLSDA(3, "pareto", "log10", "max").fit(X[::2], NAMES[::2])
    expected = {
        "fit": cc.evaluate(model, X[::2], NAMES[::2]),
        "cv": cc.cross_validate(model, X[::2], NAMES[::2], cc.VenetianBlinds(4)),
        "test": cc.evaluate(model, X[1::2], NAMES[1::2]),
    }
    assert record["classes"] == ["=Barbera", "Barolo", "Grignolino"]
    for name, result in expected.items():
        np.testing.assert_allclose(record[name]["auc"], result.auc)
        for field in ("conf_mat", "precision", "sensitivity", "specificity", "ner", "not_ass"):
            np.testing.assert_allclose(record[name][field], getattr(result.class_param, field))
    assert "<svg" in (tmp_path / "roc.svg").read_text()
    table = pd.read_csv("all.csv")
    assert table["set"].value_counts().to_dict() == {r.kind: 89 for r in expected.values()}
    assert table["id"].iloc[-1] == "w177"


def test_without_components_the_figures_are_double_validated_and_named(run):
    text = run("fit train.csv --y Cultivar --permutations 19")
    assert "\nDouble cross-validation: 5 repeats" in text
    assert "19 permutations of double cross-validation" in text
    assert "Duplicated training rows: 0 of 89" in text


def test_copies_in_the_test_set_are_counted(run):
    assert (
        run("fit train.csv --y Cultivar --components 2 --test train.csv --json")["copied_rows"]
        == 89
    )


@pytest.mark.parametrize("method", estimators())
def test_every_method_is_fitted_saved_and_used(run, method):
    two = "--exclude-class Grignolino" * (method == "oplsda")
    record = run(f"fit train.csv --y Cultivar --method {method} {two} --folds 3 --save m --json")
    assert min(record["cv"]["auc"]) > 0.75
    predictions = run("predict m test.csv --json")["predictions"]
    assert [row["class"] for row in predictions] == cc.load_model("m").assign(X[1::2]).tolist()
    assert all(bool(row["reason"]) == (row["class"] is None) for row in predictions)


def test_a_class_model_takes_its_target_in_any_case(run):
    record = run("fit train.csv --y Cultivar --method simca --target barolo --components 2 --json")
    assert record["classes"] == ["Barolo", "not Barolo"]


def test_gaps_are_reported_or_filled(run):
    gaps = X.assign(Cultivar=NAMES)
    gaps.iloc[3, 1] = np.nan
    gaps.to_csv("gaps.csv", index=False)
    assert "malic_acid" in run("fit gaps.csv --y Cultivar", status=2)
    run("fit gaps.csv --y Cultivar --impute --components 2 --save m")
    assert "Wrote p.xlsx" in run("predict m gaps.csv --out p.xlsx")
    table = pd.read_excel("p.xlsx", engine="openpyxl")
    filled = gaps.iloc[:, :-1].fillna(gaps["malic_acid"].median())
    expected = cc.PLSDA(2).fit(filled, NAMES).responses(filled)
    np.testing.assert_allclose(table.filter(like="response"), expected)
    assert table["class"].iloc[-1] == "=Barbera"


def test_measures_of_exported_predictions(run, tmp_path):
    true, pred, score = [1, 1, 1, 2, 2], [1, 0, 2, 2, 2], [0.1, 0.5, 0.7, 0.6, 0.9]
    pd.DataFrame({"true": true, "pred": pred, "p": score}).to_csv("p.csv", index=False)
    assert "--unassigned 0" in run("measures p.csv --true true --pred pred", status=2)
    record = run(
        "measures p.csv --true true --pred pred --unassigned 0 --scores p --roc r.pdf --json"
    )
    assert (record["conf_mat"], record["ner"]) == ([[1, 1, 1], [0, 2, 0]], 0.75)
    assert record["auc"] == pytest.approx([roc_auc_score(true, score)] * 2)
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("levels", [np.arange(1.0, 12), np.array([2.5, 5, 10])])
def test_score_columns_follow_numeric_classes_by_value(run, levels):
    scores = np.tile(np.eye(len(levels)), (3, 1)) + np.linspace(0, 0.5, 3 * len(levels))[:, None]
    np.savetxt("p.txt", np.c_[np.tile(levels, 3), scores])
    record = run(f"measures p.txt --true 1 --scores 2:{len(levels) + 1} --json")
    assert list(map(float, record["classes"])) == levels.tolist()
    assert record["auc"] == [1] * len(levels)


def test_score_columns_in_another_order_are_not_taken_for_a_bad_model(run):
    scores = pd.DataFrame(np.eye(3)[CODES] + X[["hue"]].to_numpy() / 10)
    scores.add_prefix("yc").assign(t=NAMES).to_csv("p.csv")
    line = "measures p.csv --true t --scores yc0:yc2"
    assert "Barolo, Grignolino, =Barbera" in run(line, status=2)
    assert run(f"{line} --classes Barolo,Grignolino,=Barbera --json")["auc"] == [1, 1, 1]


def test_the_test_set_may_be_laid_out_differently(run):
    wines, options = X.assign(Cultivar=NAMES), "--components 2 --json"
    wines[::2].T.to_csv("across.csv", header=False)
    with pd.ExcelWriter("book.xlsx") as book:
        wines[::2].replace("=Barbera", "Barbera").to_excel(book, sheet_name="Train")
        wines[1::2].replace("=Barbera", "Barbera").to_excel(book, sheet_name="Test")
    expected = run(f"fit train.csv --y Cultivar --test test.csv {options}")["test"]["auc"]
    for line in (
        "train.csv --y 14 --test test.csv",
        "across.csv --y Cultivar --samples-in columns --test test.csv",
        "book.xlsx --y Cultivar --sheet-test test",
        "train.csv --y Cultivar --test test.csv --x alcohol:ash --x alcalinity_of_ash:proline",
    ):
        assert run(f"fit {line} {options}")["test"]["auc"] == pytest.approx(expected)


def test_new_samples_get_advice_that_applies_to_them(run):
    X.to_csv("new.csv", index=False)
    assert "chemclass predict" in run("fit train.csv --y Cultivar --test new.csv", status=2)
    run("fit train.csv --y Cultivar --components 2 --save m")
    assert "no column 'Botle' for --id" in run("predict m test.csv --id Botle", status=2)
    X.mask(X == 14.23).to_csv("new.csv", index=False)
    assert "in, or train with --impute" in run("predict m new.csv", status=2)


@pytest.mark.filterwarnings("always")
def test_a_warning_is_shown_once(monkeypatch, capsys):
    monkeypatch.setattr(
        "chemclass.cli.demo.run", lambda _: [warnings.warn(w, stacklevel=1) for w in "aab"] and 0
    )
    assert main(["demo"]) == 0
    assert capsys.readouterr().err == "chemclass: warning: a\nchemclass: warning: b\n"


@pytest.mark.parametrize(
    ("argument", "option"),
    [
        (Argument("n_components", 9), "--components 9"),
        (Argument("header", False), "--no-header"),
        (Argument("allow_missing", True), "--impute"),
        (Argument("exclude_class", ""), '--exclude-class ""'),
        (Argument("cv", 3), "--folds 3"),
        (Argument("kernel", "rbf"), "--set kernel=rbf"),
        (Argument("n_neighbors"), "--set n_neighbors="),
        (named("y_true"), "--true"),
        (named("X"), "X"),
    ],
)
def test_arguments_are_spelt_as_options_and_other_text_is_kept(argument, option):
    message = Message("Column 'y_true target=1': use ", argument)
    for source in (message, InputError(message), UserWarning(message)):
        assert spelt(source) == f"Column 'y_true target=1': use {option}"


@pytest.mark.slow
def test_notes_name_options_wherever_they_are_shown(run, tmp_path):
    X.assign(Cultivar=NAMES, Bottle=[f"w{i // 2}" for i in range(178)]).to_csv("r.csv", index=False)
    line = "fit r.csv --y Cultivar --id Bottle --components 2"
    texts = [run(f"{line} --report r.html"), (tmp_path / "r.html").read_text(encoding="utf-8")]
    for text in (*texts, " ".join(run(f"{line} --json")["notes"])):
        assert "--groups none turns this off" in text


@pytest.mark.slow
def test_the_demo_writes_its_figure_and_report(run, tmp_path):
    assert "Permutation test" in run("demo")
    assert (tmp_path / "chemclass-demo-roc.png").read_bytes().startswith(b"\x89PNG")
    assert "chemclass demo" in (tmp_path / "chemclass-demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit missing.csv --y a", "missing.csv"),
        ("fit train.csv", "--y"),
        ("fit train.csv --y Country", "Country"),
        ("fit train.csv --y Cultivar --scaling autoscale", "'auto'"),
        ("fit train.csv --y Cultivar --components 30", "--components 30 is too many"),
        ("fit train.csv --y Cultivar --components 0", "--components"),
        ("fit train.csv --y Cultivar --method pls", "plsda"),
        ("fit train.csv --y Cultivar --rows snv+foo", "--rows 'foo'"),
        ("fit train.csv --y Cultivar --assign best", "--assign 'best'"),
        ("fit train.csv --y Cultivar --folds 60", "--cv vene"),
        ("fit train.csv --y Cultivar --jobs 0", "--jobs"),
        ("fit train.csv --y Cultivar --components 2 --max-components 5", "does not apply"),
        ("fit train.csv --y Cultivar --method knn --max-components 5", "does not apply"),
        ("fit train.csv --y Bottle --cv vene", "89 different values"),
        ("fit train.csv --y Cultivar --groups Cultivar", "--exclude-class"),
        ("fit train.csv --y Cultivar --test test.csv --y-test k", "for --y-test"),
        ("fit train.csv --y Cultivar --roc r.png --save .", "folder"),
        ("measures train.csv --true Cultivar --pred hue", "--scores"),
        ("measures train.csv --true Cultivar --scores ash,hue", "class in --classes."),
        ("fit train.csv --y Cultivar --method knn --assign max", "--assign does not apply"),
        ("fit train.csv --y Cultivar --roc roc.doc", ".png"),
        ("fit train.csv --y Cultivar --save no/folder", "does not exist"),
        ("fit train.csv --y Cultivar --out train.csv", "overwritten"),
        ("predict train.csv test.csv", "not a chemclass model"),
        ("measures train.csv --true Cultivar", "--pred"),
    ],
)
def test_unusable_input_gives_one_line_and_no_file(run, tmp_path, line, message):
    error = run(line, status=2)
    assert message in error
    assert not re.search(r"\w=", error)
    assert {path.name for path in tmp_path.iterdir()} == {"train.csv", "test.csv"}


def test_ctrl_c_stops_cleanly(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(cc.PLSDA, "_predict_folds", interrupt)
    assert run("fit train.csv --y Cultivar", status=130) == "chemclass: stopped\n"


def test_importing_loads_neither_pyplot_nor_a_reader():
    code = "import chemclass as cc, sys; cc.PLSDA, cc.cross_validate; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "matio", "openpyxl", "chemclass.io"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    ("key", "name", "options"),
    [
        ("sediment", "sediment.mat", "--x Xtrain_log --y class_train"),
        ("olive", "FTIR_Spectra_olive_oils.csv", "--y Wavenumbers"),
        ("milk", "milk-powder.csv", "--y labels"),
        ("elements", "plsda3_train.csv", "--y Class"),
    ],
)
def test_real_files_run_unedited(run, real_data, key, name, options):
    expected = json.loads((real_data / "expected.json").read_text())[key]
    settings = "--components {components} --scaling {scaling} --cv vene".format_map(expected)
    record = run(f"fit {options} {settings} --groups none --json", real_data / name)
    assert record["fit"]["conf_mat"] == expected["fit_conf_mat"]
    assert record["cv"]["conf_mat"] == expected["cv_conf_mat"]
    np.testing.assert_allclose(record["cv"]["auc"], expected["cv_exact_auc"], atol=1e-6)
