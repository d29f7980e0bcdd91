"""Files laid out like real ones, against pandas and SciPy told exactly where to look."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from chemclass.errors import InputError
from chemclass.io.outline import outline
from chemclass.io.read import read_data

LAYOUTS = Path(__file__).parent / "layouts"
HALVES = ["oak"] * 6 + ["elm"] * 6
TREES = {"y": "wood", "groups": "tree"}
csv = pd.read_csv


@pytest.fixture(autouse=True)
def in_folder(monkeypatch):
    monkeypatch.chdir(LAYOUTS)


def looked_up(name, column, samples):
    return csv(name, sep="\t", index_col=0).loc[samples, column]


def w4m():
    X = csv("w4m_matrix.tsv", sep="\t", index_col=0).T
    return X, looked_up("w4m_samples.tsv", "wood", X.index)


def mzmine():
    X = csv("mzmine_quant.csv").filter(like="Peak area").T
    samples = X.index.str.removesuffix(" Peak area")
    return X, looked_up("mzmine_metadata.txt", "ATTRIBUTE_wood", samples)


def sheet(name, title=0):
    frame = pd.read_excel(name, title, engine="openpyxl")
    return frame.select_dtypes("number"), frame["wood"]


def folder():
    files = sorted(Path("spectra_folder").iterdir())
    return [np.loadtxt(file, delimiter=",")[:, 1] for file in files], HALVES[::-1]


READ = {
    "prefixed_wavelengths.csv": ({"y": "wood"}, lambda f: (csv(f).filter(like="X5"), HALVES)),
    "side_labelled_rows.csv": (
        {"y": 3, "samples_in": "columns", "exclude_class": "", "ignore": "1,2,4"},
        lambda f: (csv(f, header=None, skiprows=4).iloc[:, :12].T, HALVES),
    ),
    "msdial_export.txt": (
        {"y": "Class", "ignore": "MS/MS spectrum,Injection order,Batch ID", "exclude_class": "NA"},
        lambda f: (csv(f, sep="\t", skiprows=4).loc[:, "t01":"t12"].T, HALVES),
    ),
    "labels_on_other_sheet.xlsx": (
        {"y": "Class", "sheet": "Traces", "metadata": "Labels"},
        lambda f: (pd.read_excel(f, "Traces", index_col=0, engine="openpyxl").T, [1] * 6 + [2] * 6),
    ),
    "hidden_sheet.xlsx": ({"y": "wood"}, lambda f: sheet(f, "data")),
    "merged_ids.xlsx": ({"y": "wood"}, sheet),
    "comma_in_header.xlsx": ({"y": "wood"}, sheet),
    "repeated_header.csv": ({"y": "wood"}, lambda f: (csv(f).iloc[:, 2:], csv(f)["wood"])),
    "w4m_matrix.tsv": ({"metadata": "w4m_samples.tsv", "y": "wood"}, lambda f: w4m()),
    "mzmine_quant.csv": (
        {"metadata": "mzmine_metadata.txt", "y": "ATTRIBUTE_wood"},
        lambda f: mzmine(),
    ),
    "two_files_X.csv": ({"metadata": "two_files_y.csv"}, lambda f: (csv(f), HALVES)),
    "class_in_row_names.csv": (
        {"names": "{wood}_{tree}_{spot}", **TREES},
        lambda f: (csv(f, sep=";", decimal=",", index_col=0), HALVES),
    ),
    "class_in_column_names.csv": (
        {"names": "{wood:l}{tree:d}{spot}", **TREES},
        lambda f: (csv(f, index_col=0).T, HALVES),
    ),
    "unscrambler_export.mat": (
        {"names": "{wood}_{tree}_{spot}", "y": "wood"},
        lambda f: (loadmat(f)["Matrix"], HALVES),
    ),
    "spectra_folder": ({"names": "{wood}_{number}", "y": "wood"}, lambda f: folder()),
    "class_in_y_matrix.mat": (
        {"x": "Xtrain", "y": "Ytrain(:,1)"},
        lambda f: (loadmat(f)["Xtrain"], loadmat(f)["Ytrain"][:, 0]),
    ),
    "dataset_object.mat": (
        {"x": "woods"},
        lambda f: (np.asarray(loadmat(f)["woods"])["data"].item()[:11], HALVES[:11]),
    ),
    "thousands_commas.csv": (
        {"y": "Label"},
        lambda f: (csv(f, skiprows=[1], thousands=",", index_col=0).T, HALVES),
    ),
}


def read(name, **changes):
    return read_data(name, **READ[name][0] | changes)


@pytest.mark.parametrize("name", READ)
def test_the_numbers_and_classes_are_those_in_the_file(name):
    X, y = READ[name][1](name)
    data = read(name)
    # Before version 3, pandas may round the last digit otherwise.
    np.testing.assert_allclose(data.X, np.asarray(X, dtype=float), rtol=1e-15)
    assert data.y.tolist() == list(y)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("prefixed_wavelengths.csv", "left out: price"),
        ("repeated_header.csv", "'v1' occurs twice"),
        ("two_files_X.csv", "by position"),
        ("mzmine_quant.csv", "'row m/z', 'row retention time'"),
        ("dataset_object.mat", "left out 1 sample"),
        ("hidden_sheet.xlsx", "hidden sheet 'old'"),
    ],
)
def test_what_was_decided_is_said(name, said):
    data = read(name)
    assert said in " ".join([data.summary, *data.notes])


@pytest.mark.parametrize("groups", ["tree", None])
@pytest.mark.parametrize("name", ["class_in_row_names.csv", "class_in_column_names.csv"])
def test_spots_of_one_tree_stay_together(name, groups):
    assert pd.factorize(read(name, groups=groups).groups)[0].tolist() == [i // 2 for i in range(12)]


def test_names_of_samples_and_variables():
    assert np.bincount(read("merged_ids.xlsx").groups).tolist() == [3] * 4
    data = read("unscrambler_export.mat")
    assert (data.ids[0], data.variables[0]) == ("oak_tree1_spot1", "500cm-1")
    for name in ("spectra_folder", "dataset_object.mat"):
        assert read(name).variables == list(map(str, range(500, 516, 2)))


@pytest.mark.parametrize("x", ["502:506", "X502:X506", "X501:X507"])
def test_a_range_follows_a_prefixed_axis(x):
    assert read("prefixed_wavelengths.csv", x=x).variables == ["X502", "X504", "X506"]


@pytest.mark.parametrize(
    ("name", "options", "message", "arguments"),
    [
        (
            "side_labelled_rows.csv",
            {"y": 3, "samples_in": "columns", "exclude_class": "", "ignore": 4},
            "'Block analysed'.*'sample number'",
            {"ignore"},
        ),
        (
            "msdial_export.txt",
            {"y": "Class", "ignore": "MS/MS spectrum", "allow_missing": True},
            "'Injection order'.*Average, Stdev",
            {"ignore", "exclude_class"},
        ),
        ("labels_on_other_sheet.xlsx", {"y": "Class"}, "'Traces'", {"sheet", "metadata"}),
        ("error_in_class.xlsx", {"y": "wood"}, "row 4.*class is missing", {"exclude_class"}),
        ("stray_far_cell.xlsx", {"y": "wood"}, "XFD1048576", set()),
        ("cp1250.csv", {"y": "wood"}, "UTF-8", set()),
        ("w4m_matrix.tsv", {"y": "wood"}, "no column 'wood'", {"metadata", "names"}),
        ("unscrambler_export.mat", {"y": "wood"}, "no variable 'wood'", {"metadata", "names"}),
        ("class_in_y_matrix.mat", {"y": "Ytrain"}, r"Ytrain\(:,1\)", {"y"}),
        ("class_in_y_matrix.mat", {"y": "Ytrain(:,4)"}, "has 3 columns", {"y"}),
    ],
)
def test_a_doubt_names_the_setting_that_settles_it(name, options, message, arguments):
    with pytest.raises(InputError, match=message) as caught:
        read_data(name, **options)
    assert arguments <= {argument.name for argument in caught.value.said.arguments}


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("w4m_matrix.tsv", "wood"),
        ("spectra_folder", "wood"),
        ("thousands_commas.csv", "Label"),
        ("dataset_object.mat", "wood"),
        ("hidden_sheet.xlsx", "wood"),
    ],
)
def test_an_outline_offers_the_classes_before_they_are_named(name, classes):
    found = outline(name, **READ[name][0])
    assert found.classes[classes] == 2
    assert classes in found.columns
    assert len(found.cells) == 8


def test_without_classes_the_direction_is_stated():
    assert "samples_in='columns'" in read_data("w4m_matrix.tsv").notes[0]
    assert not read_data("w4m_matrix.tsv", samples_in="columns").notes
    with pytest.raises(InputError, match="samples_in='columns'"):
        read_data("side_labelled_rows.csv")


def test_an_outline_survives_settings_that_do_not_fit():
    found = outline("labels_on_other_sheet.xlsx", names="{a}-{b}", metadata="w4m_samples.tsv")
    assert found.sheets == ["Labels", "Traces"]
    assert {"a", "wood", "Class"} <= set(found.columns)
    assert outline("class_in_y_matrix.mat").matrices == ["Xtrain", "Ytrain"]
