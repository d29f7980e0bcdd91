import openpyxl
import pandas as pd
import pytest

from chemclass.io.columns import read_columns
from chemclass.io.writing import atomic_path, export

FRAME = pd.DataFrame(
    {"=name": ["=1+1", "#N/A", "Jaén", "-", "-1", None], "score": [-1.5, 2, 3, 4, 5, 6]},
    index=pd.Index(["@a", "b", "c", "d", "e", "f"], name="id"),
)


@pytest.mark.parametrize(
    ("content", "true", "pred"),
    [
        ("t,p\n1,1.0\n2,\n10,0\n", [1, 2, 10], [1, None, 0]),
        ("t,p\n1,1.0\n2,0.0\n2,NaN\n", [1, 2, 2], [1, 0, None]),
        ("t;p\nOak;oak \nNA;NA\nOak;NaN\n", ["Oak", "NA", "Oak"], ["Oak", "NA", None]),
        ("t,p\n1,not assigned\n2,2\n", ["1", "2"], ["not assigned", "2"]),
        (
            "t,p\nno oil,no oil\noil,\noil,\noil,\n",
            ["no oil", "oil", "oil", "oil"],
            ["no oil", None, None, None],
        ),
        ("p,t\n,a\n,b\n,a\n,a\nb,b\n", list("abaab"), [None] * 4 + ["b"]),
        ("t,a,a,b\np,a,b,b\n", list("aab"), list("abb")),
    ],
)
def test_true_and_predicted_share_spelling_and_type(tmp_path, content, true, pred):
    (tmp_path / "p.csv").write_text(content)
    found = read_columns(tmp_path / "p.csv", "t", "p")
    assert (found.true.tolist(), found.pred.tolist(), found.scores) == (true, pred, None)


def test_scores_are_numbers_in_the_order_asked(tmp_path):
    (tmp_path / "p.csv").write_text("t;a;b;c\nx;0,5;0,25;\ny;1;2;3\n")
    found = read_columns(tmp_path / "p.csv", "t", scores="b,a")
    assert (found.scores.tolist(), found.score_names) == ([[0.25, 0.5], [2, 1]], ["b", "a"])
    with pytest.raises(ValueError, match="row 2, column 'c': the value is missing"):
        read_columns(tmp_path / "p.csv", "t", scores="a:c")


def test_excel_text_stays_text(tmp_path):
    export(FRAME, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][:3]] == [
        ("=name", "s"),
        ("=1+1", "s"),
        ("#N/A", "s"),
    ]
    assert sheet["C2"].value == -1.5


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".TSV", "\t")])
def test_text_exports_hold_no_formula(tmp_path, suffix, separator):
    before = FRAME.copy()
    export(FRAME, tmp_path / f"out{suffix}")
    lines = (tmp_path / f"out{suffix}").read_text("utf-8-sig").replace(separator, " ").splitlines()
    assert lines == [
        "id '=name score",
        "'@a '=1+1 -1.5",
        "b #N/A 2.0",
        "c Jaén 3.0",
        "d - 4.0",
        "e -1 5.0",
        "f  6.0",
    ]
    pd.testing.assert_frame_equal(FRAME, before)


def test_a_result_is_exported_without_row_numbers(tmp_path):
    export(pd.Series([1, 2], name="n"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "n\n1\n2\n"


def test_failed_exports_leave_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(ValueError, match="control characters"):
        export(pd.DataFrame({"a": ["\x02"]}), path)
    with pytest.raises(ValueError, match=r"end the name in \.csv"):
        export(FRAME, tmp_path / "out.doc")
    with pytest.raises(FileNotFoundError, match=r"folder .*absent does not exist"):
        export(FRAME, tmp_path / "absent" / "out.csv")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_atomic_path_keeps_permissions_and_links(tmp_path):
    normal, path, link = (tmp_path / name for name in ("normal", "model.npz", "link.npz"))
    normal.touch()
    with atomic_path(path) as temporary:
        assert (temporary.parent, temporary.suffix, path.exists()) == (tmp_path, ".npz", False)
    assert path.stat().st_mode == normal.stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
