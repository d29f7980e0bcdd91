"""A study's files, the cutting of its samples, and the lines that repeat both."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

import chemclass as cc
from chemclass.cli import main
from chemclass.cli.fit import study_of
from chemclass.cli.parser import make_parser
from chemclass.errors import InputError
from chemclass.study import command
from chemclass.study.data import Files
from chemclass.study.settings import Study

AXIS = np.arange(500, 516, 2)
WOOD = np.repeat(["oak", "elm", "ash"], 8)
X = np.random.default_rng(0).normal(5, 0.1, (24, 8)) + np.repeat(np.eye(3, 8), 8, axis=0)
TABLE = pd.DataFrame(X, columns=AXIS).assign(wood=WOOD, id=[f"t{i // 2}" for i in range(24)])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("woods.csv", index=False)


def printed(capsys, line):
    status = main(shlex.split(line))
    output = capsys.readouterr()
    assert status == 0, output.err
    return output.out


@pytest.mark.parametrize("test", [None, [0, 9], [0, 1, 2, 3]])
def test_the_lines_of_a_cut_give_the_same_samples(test):
    kept = np.setdiff1d(range(4, 24), test or [])
    data = Files("woods.csv", "wood").read().cut(kept, test, "Why.")
    made = {"cc": cc}
    exec(data.setup, made)
    for part, rows, ending in [(data.train, kept, ""), (data.test, test, "_test")][
        : 1 + bool(test)
    ]:
        for found in (part.X, made["X" + ending]):
            np.testing.assert_array_equal(found, X[rows])
        assert part.y.tolist() == made["y" + ending].tolist() == WOOD[rows].tolist()
        assert part.groups.tolist() == made["groups" + ending].tolist() == [i // 2 for i in rows]
        assert part.columns["wood"].tolist() == part.y.tolist()
    assert data.notes[-1] == "Why."


@pytest.mark.parametrize(("train", "test"), [([], None), ([0, 1], [1, 2]), ([0, 1], [])])
def test_a_cut_never_shares_or_lacks_samples(train, test):
    with pytest.raises(InputError, match="samples"):
        Files("woods.csv", "wood").read().cut(train, test)


@pytest.mark.parametrize("codes", [{}, {"oak": "1", "elm": "2"}])
def test_a_class_left_out_of_training_can_be_the_test_set(capsys, codes):
    table = TABLE.replace({"wood": codes})
    table.to_csv("woods.csv", index=False)
    table[16:].to_csv("strangers.csv", index=False)
    options = {"y": "wood", "exclude_class": "ash"}
    assert Files("woods.csv", test="strangers.csv", **options).read().test.y.tolist() == ["ash"] * 8
    assert "ash" not in Files("woods.csv", test="woods.csv", **options).read().test.y.tolist()
    line = "fit woods.csv --y wood --exclude-class ash --test strangers.csv --components 1"
    assert "training only" in printed(capsys, line)


def test_duplicated_rows_are_counted_once(capsys):
    pd.concat([TABLE, TABLE[:1]]).to_csv("woods.csv", index=False)
    assert printed(capsys, "fit woods.csv --y wood --components 2").count("Duplicated") == 1


def test_a_saved_pipeline_predicts_folders_and_files_with_gaps(capsys, tmp_path):
    model = make_pipeline(cc.steps.HalfMinimum(), cc.PLSDA(2, assignment="argmax"))
    cc.save_model(model.fit(TABLE[AXIS].rename(columns=str), WOOD), "woods.chemclass")
    (tmp_path / "new").mkdir()
    for i in (0, 8, 16):
        pd.Series(X[i], AXIS).to_csv(f"new/s{i}.csv", header=False)
    for data in ("new", "new/s0.csv new/s8.csv new/s16.csv"):
        found = json.loads(printed(capsys, f"predict woods.chemclass {data} --json"))["predictions"]
        assert {row["id"]: row["class"] for row in found} == {
            "s0": "oak",
            "s8": "elm",
            "s16": "ash",
        }
    assert "3 samples" in printed(capsys, "predict woods.chemclass new/*.csv")
    pd.Series([*X[0, :7], np.nan], AXIS).to_csv("gap.csv", header=False)
    assert "Missing values: 1" in printed(capsys, "predict woods.chemclass gap.csv")
    assert main(["predict", "woods.chemclass", "new", "--out", "new/s0.csv"]) == 2


def test_far_samples_keep_their_class_only_if_asked(capsys):
    printed(capsys, "fit woods.csv --y wood --components 2 --assign argmax --save woods.chemclass")
    pd.DataFrame(X[:1] * [1000, *[1] * 7], columns=AXIS).to_csv("far.csv", index=False)
    line = "predict woods.chemclass far.csv"
    assert "Far outside the training data: 1; --keep-far" in printed(capsys, line)
    for option, label in (("", None), ("--keep-far", "oak")):
        found = json.loads(printed(capsys, f"{line} {option} --json"))
        assert found["predictions"][0]["class"] == label


def test_the_repeat_line_gives_the_same_files():
    files = Files(("a b.spa", "c.spa"), "wood", names="{wood}_{n}", test=("d.spa", "e.spa"))
    words = shlex.split(command.fit_command(Study(files)))[1:]
    assert study_of(make_parser()[0].parse_args(words)).data == files


@given(st.lists(st.text("a '\"$`\\!%(,)é{", max_size=5), max_size=3))
def test_a_posix_shell_gives_the_words_back(words):
    assert shlex.split(" ".join(map(command._posix_word, words))) == words


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("", '""'),
        (r"C:\data\oils.csv", r"C:\data\oils.csv"),
        ("my data\\", '"my data\\\\"'),
        ("R&D", '"R&D"'),
        ("it's", '"it\'s"'),
        ("%fat%", '""^%"fat"^%""'),
    ],
)
def test_words_are_quoted_for_cmd(word, typed):
    assert command._windows_word(word) == typed
