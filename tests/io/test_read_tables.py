"""One table saved in many ways gives the same samples, or a message that names the cause."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemclass.io.dataset import copied_rows, duplicated_rows
from chemclass.io.read import read_data

X = np.array([[0.31, 1291.5, -2e-5], [0.35, 188.25, 0.5], [0.52, 978, 0.25], [0.48, 75.75, 1.125]])
NAMES = ["Acid", "Wax µg", "Density"]
FRAME = pd.DataFrame(X, columns=NAMES)
FRAME.insert(0, "Class", ["Crète", "Crète", "Jaén", "Jaén"])
FRAME.insert(0, "Sample", ["s1", "s2", "s3", "s4"])
CSV = FRAME.to_csv(index=False)
ACROSS = FRAME.T.to_csv(header=False)


@pytest.fixture
def read(tmp_path):
    def read(content, y="Class", name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, y, **options)

    return read


def assert_clean(data):
    np.testing.assert_array_equal(data.X, X)
    assert data.X.flags.c_contiguous
    assert data.y.tolist() == FRAME["Class"].tolist()
    assert data.ids.tolist() == FRAME["Sample"].tolist()
    assert (data.variables, data.named, data.groups) == (NAMES, True, None)


SAVED = {
    "plain": CSV,
    "decimal comma": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal comma": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal comma": FRAME.to_csv(index=False, decimal=","),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "spaces and decimal comma": FRAME.to_csv(index=False, sep=" ", decimal=","),
    "bars": CSV.replace(",", " | "),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas index": FRAME.to_csv(),
    "R row names": FRAME.to_csv(sep="\t", index_label=False),
    "cp1252": CSV.encode("cp1252"),
    "utf-16": CSV.encode("utf-16"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "CR": CSV.replace("\n", "\r"),
    "trailing separators": CSV.replace("\n", ",,\r\n"),
    "empty rows": CSV.replace("\n", "\n\n,,,,\n"),
    "title": "Oils, 2019\nOperator: ab\n\n" + CSV,
    "footnote": CSV + "\nSource: lab\n",
    "units": CSV.replace("\n", "\n,,%,mg/kg,1/cm\n", 1),
    "separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "thousands": CSV.replace("1291.5", '"1,291.5"'),
    "thousands points": FRAME.to_csv(index=False, sep=";", decimal=",").replace("1291", "1.291"),
    "accent as a mark of its own": CSV.replace("s2,Crète", "s2,Cre\u0300te"),
    "label case": CSV.replace("s2,Crète", "s2, crète "),
    "in columns": ACROSS,
    "in columns with a title": "Oils\n" + ACROSS + "\n* mean\n",
    "in columns, class last": FRAME[["Sample", *NAMES, "Class"]].T.to_csv(header=False),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_result(read, form):
    assert_clean(read(SAVED[form]))


def test_excel_sheet_is_found_or_chosen(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["oils"]}).to_excel(writer, sheet_name="Notes", index=False)
        FRAME.to_excel(writer, sheet_name="Data", index=False, startrow=2, startcol=1)
        FRAME.T.to_excel(writer, sheet_name="Across", header=False)
    for sheet in (None, " data", 3):
        assert_clean(read_data(path, "Class", sheet=sheet))
    assert "sheet 'Data'" in read_data(path, "Class").summary
    with pytest.raises(ValueError, match=r"sheet=.*Notes, Data, Across"):
        read_data(path, "Class", sheet="Raw")


@pytest.mark.parametrize(
    ("content", "options", "rows", "named"),
    [
        ("1,5;2,5;a\n3,5;4;b\n", {"y": 3}, [[1.5, 2.5], [3.5, 4]], False),
        ("  1  1.5e+00  2.5\n  2  3.5e+00  4\n", {"y": 1}, [[1.5, 2.5], [3.5, 4]], False),
        ("a,b\n1.5,3.5\n2.5,4\n", {"y": 1, "samples_in": "columns"}, [[1.5, 2.5], [3.5, 4]], False),
        (
            "k,400,402,404\na,.1,.2,.5\nb,.3,.1,.2\n",
            {"y": 1},
            [[0.1, 0.2, 0.5], [0.3, 0.1, 0.2]],
            True,
        ),
        ("k,4,9\na,.1,.2\n", {"y": 1, "header": True}, [[0.1, 0.2]], True),
        ("# u,v\n1.5,2\n2.5,7\n", {"y": None}, [[1.5, 2], [2.5, 7]], True),
        ("Class,u,v\na,True,.5\nb,False,.1\n", {}, [[1, 0.5], [0, 0.1]], True),
    ],
)
def test_header_is_decided_from_the_cells(read, content, options, rows, named):
    data = read(content, **options)
    assert (data.X.tolist(), data.named) == (rows, named)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["NA", "None", "01", "1"], ["NA", "None", "01", "1"]),
        (["10", "2", "-1", "2"], [10, 2, -1, 2]),
        (["1.10", "1.1", "true", "nan"], ["1.10", "1.1", "true", "nan"]),
        (["NA", "NA", "None", "None"], ["NA", "NA", "None", "None"]),
        (["oak ", "Oak", "Oak", "elm"], ["Oak", "Oak", "Oak", "elm"]),
    ],
)
def test_labels_stay_as_typed(read, labels, expected):
    content = FRAME.assign(Class=labels).to_csv(index=False)
    assert read(content).y.tolist() == expected


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"x": "acid:WAX µg"}, NAMES[:2]),
        ({"x": "Density, 3"}, ["Density", "Acid"]),
        ({"x": [4, "Density:"]}, NAMES[1:]),
        ({"x": "Class:Acid"}, ["Acid"]),
        ({"ignore": "4:5"}, ["Acid"]),
    ],
)
def test_columns_are_chosen_by_name_range_or_position(read, options, names):
    data = read(CSV, **options)
    assert data.variables == names
    np.testing.assert_array_equal(data.X, FRAME[names])


def test_excluded_samples_are_not_checked(read):
    data = read(CSV + "q1,QC,n.d.,,\nq2,,1,2,3\n", exclude_class=["qc", ""])
    assert_clean(data)
    assert "left out 2 samples" in data.notes[0]


def test_missing_values_can_be_allowed(read):
    data = read(CSV.replace("0.35", "NA").replace("978.0", ""), allow_missing=True)
    assert np.argwhere(np.isnan(data.X)).tolist() == [[1, 0], [2, 1]]


def test_summary_notes_and_frame(read):
    data = read(CSV + "s5,Jaén,0.48,75.75,1.125\n", ignore="Acid")
    assert repr(data).endswith(
        "table.csv: 5 samples, 2 variables, 2 classes (Crète: 2, Jaén: 3); "
        "ids from column 'Sample'; left out: Acid (ignored)"
    )
    assert data.notes == ("Duplicated rows: 1 of 5 repeat an earlier row exactly.",)
    assert data.to_frame().loc["s3"].tolist() == ["Jaén", 978, 0.25]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n,,\n", {}, "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not a text table"),
        (CSV, {"name": "table.xlsx"}, "not an Excel workbook"),
        (CSV, {"name": "table.mat"}, "not a MATLAB file"),
        (CSV.split("\n")[0], {}, "no samples"),
        (CSV[:-14], {"allow_missing": True}, "row 5 has 3 cells, but row 1 has 5"),
        (CSV + "s5", {}, "row 6 has 1 cell"),
        (CSV.replace("0.52", "0,52"), {}, "row 4 has 6 cells, but row 1 has 5"),
        (CSV.replace("s3", '"s3'), {}, "row 4: a quotation mark"),
        (
            "\n" + CSV.replace("0.52", ""),
            {},
            r"row 5, column 'Acid'.* missing.*allow_missing=True.*halfmin",
        ),
        (ACROSS.replace("0.52", ""), {}, r"column 4, row 'Acid'.* missing"),
        (CSV.replace("0.31", "<0.1"), {}, r"row 2, column 'Acid': '<0.1' is not.*ignore="),
        (CSV.replace("0.52", "inf"), {"allow_missing": True}, "'inf' is not a finite"),
        ("Class,u,v\na,5 %,1\nb,6 %,2\n", {}, "'5 %' is not"),
        ("Class;u;v\na;1,5;1.234\nb;2,5;7,5\n", {}, "'1.234' is not"),
        ("Class\tu\na\t1,234\nb\t987\n", {}, "decimals or thousands"),
        (CSV.replace("s3,Jaén", "s3,"), {}, "row 4, column 'Class': the class is missing"),
        (CSV, {"y": "Clas"}, r"no column 'Clas' for y=. It has: Class, Sample"),
        (CSV.split("\n", 1)[1], {}, "no header"),
        (CSV.split("\n", 1)[1], {"y": "Crète"}, "no header"),
        (CSV.replace("Acid", "Class"), {}, "2 columns called 'Class'"),
        (CSV, {"exclude_class": "QC"}, "no class 'QC'"),
        (CSV, {"ignore": "Acid:Density"}, "no numeric column"),
        ("oil,Class,u\n001,a,.5\n007,a,.2\n003,b,.1\n", {}, "'oil' could be a sample id"),
        (",a,a,b,b\n4,.1,.2,.3,.1\n5,.2,.1,.3,.4\n7,.3,.1,.2,.2\n", {"y": 1}, "samples_in="),
        ("k,4,5,9\na,1,7,3\na,5,2,8\nb,6,4,2\nb,2,3,9\n", {"y": 1}, "header=False"),
        ("a,n.d.,2.5,3.2\na,1,2.5,3.1\nb,2,2.1,3\nb,2,2.4,3.3\n", {"y": 1}, "row 1, column 2"),
        ("Class,u,v\na,1.5,2\nb,,\na,2,3\n", {"allow_missing": True}, "row 3.*all others"),
        (CSV, {"sheet": 1}, "not an Excel file"),
        (CSV, {"samples_in": "cols"}, "'rows' or 'columns'"),
    ],
)
def test_bad_input_gets_one_line_with_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(content, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["1", "1.0", "1.000e+01", "-2.0"], [1, 1, 10, -2]),
        (["1.0", "2.0", "QC"], [1, 2]),
        (["1", "01", "1.0"], ["1", "01", "1.0"]),
        (["1.1", "1.10", "2.0"], ["1.1", "1.10", "2.0"]),
    ],
)
def test_whole_number_classes_are_integers_however_written(read, typed, labels):
    content = "Class,u\n" + "".join(f"{label},{i}.5\n" for i, label in enumerate(typed))
    assert read(content, exclude_class={"QC"}.intersection(typed)).y.tolist() == labels


def test_a_range_of_wavelengths_is_never_taken_for_positions(read):
    axis = np.arange(3.3, 12)
    frame = pd.DataFrame(np.random.default_rng(0).random((4, 9)), columns=axis.round(1))
    content = frame.assign(Class=list("aabb")).to_csv(index=False)
    assert read(content, x="4:7").variables == ["4.3", "5.3", "6.3"]
    assert read(content, ignore="99:5.3").variables == ["3.3", "4.3"]
    assert read(content, x="2.0:5.0").variables == ["3.3", "4.3"]
    with pytest.raises(ValueError, match=r"names or only positions.*2\.0:5\.0"):
        read(content, x="2:5")


def test_a_sheet_that_explains_the_columns_is_passed_over(tmp_path):
    legend = pd.DataFrame({"Column": ["Sample", "Class", "Acid"], "Means": ["id", "origin", "%"]})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        legend.to_excel(book, sheet_name="Legend", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False)
    assert_clean(read_data(tmp_path / "book.xlsx", "Class"))


def test_long_tables_match_pandas_across_blocks(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2500, 60))).add_prefix("v")
    frame.iloc[2000, 7] = frame.iloc[-1, 9] = np.nan
    labels = rng.choice(["a", "b"], 2500)
    data = read(frame.assign(Class=labels).to_csv(), allow_missing=True)
    np.testing.assert_array_equal(data.X, frame)
    np.testing.assert_array_equal(data.y, labels)


ROWS = st.lists(
    st.lists(st.sampled_from([0.0, -0.0, 1.5, np.nan]), min_size=2, max_size=2), min_size=1
)


@given(ROWS, ROWS)
def test_copies_are_counted_as_by_comparing_every_pair(test, train):
    def among(row, rows):
        return any(np.array_equal(row, other, equal_nan=True) for other in rows)

    assert duplicated_rows(train) == sum(among(row, train[:i]) for i, row in enumerate(train))
    assert copied_rows(np.asfortranarray(test), train) == sum(among(row, train) for row in test)


def test_importing_the_reader_loads_no_file_library():
    code = "import sys, chemclass.io.read; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"matio", "openpyxl", "xlrd", "h5py"}.intersection(run.stdout.split())
