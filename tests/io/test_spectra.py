"""Folders, instrument files, and spectra on another axis."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemclass.errors import InputError
from chemclass.io.read import read_data
from chemclass.io.regrid import plan

AXIS = np.arange(500.0, 560.0)
X = np.random.default_rng(0).random((4, len(AXIS))).round(4)
VARIABLES = [f"{position:g}" for position in AXIS]


def text(values, axis=AXIS, line="{},{}\n"):
    return "".join(line.format(*pair) for pair in zip(axis, values, strict=True))


def jcamp(values, unit="ABSORBANCE"):
    head = f"TITLE=t|JCAMP-DX=4.24|DATA TYPE=INFRARED SPECTRUM|XUNITS=1/CM|YUNITS={unit}|XFACTOR=1"
    head += "|YFACTOR=1|FIRSTX=500|LASTX=559|NPOINTS=60|XYDATA=(X++(Y..Y))"
    lines = "".join(f"##{entry}\n" for entry in head.split("|"))
    return lines + text(values, line="{} {}\n") + "##END=\n"


SAVED = {
    "plain": text,
    "spaces": lambda v: text(v, line="  {}   {}\r\n"),
    "decimal comma": lambda v: text(v, line="{};{}\n").replace(".", ","),
    "comma and space": lambda v: text(v, AXIS.astype(int), "{}, {}\n"),
    "count of points": lambda v: "60\n" + text(v),
    "two rows": lambda v: pd.DataFrame([v], columns=AXIS).to_csv(index=False),
    "titles": lambda v: "nm,A\n" + text(v),
    "header and footer": lambda v: (
        f"TITLE\tn° 1\nNPOINTS\t60\nFIRSTY\t{v[0]}\nXYDATA\n{text(v).replace(',', chr(9))}\nGain\t4"
    ).encode("cp1252"),
    "utf-16": lambda v: text(v).encode("utf-16"),
    "quoted": lambda v: text(v, line='"{}","{}"\n'),
}


@pytest.mark.parametrize("form", SAVED)
def test_subfolders_are_classes_however_the_files_are_saved(write, tmp_path, form):
    for name, row in zip(["elm/s2", "elm/s10", "oak/s1", "oak/s2"], X, strict=True):
        write(f"{name}.txt", SAVED[form](row))
    for name in ("README.txt", "oak/photo.png", "oak/._s1.txt", ".git/a.txt"):
        write(name, "Measured in May.")
    calls = []
    data = read_data(tmp_path, "folder", progress=lambda *counts: calls.append(counts))
    np.testing.assert_array_equal(data.X, X)
    assert (data.variables, data.groups) == (VARIABLES, None)
    assert data.y.tolist() == ["elm", "elm", "oak", "oak"]
    assert data.ids.tolist() == ["s2", "s10", "s1", "s2"]
    assert "skipped 2 other files: photo.png, README.txt" in data.notes[0]
    assert calls == [(done, 5) for done in range(1, 6)]


def test_a_second_level_of_folders_can_hold_replicates(write, tmp_path):
    for name, row in zip(["elm/t1/a", "elm/t1/b", "oak/t2/c", "oak/t3/d"], X, strict=True):
        write(f"{name}.txt", text(row))
    data = read_data(tmp_path, "folder", groups="subfolder")
    assert data.y.tolist() == ["elm", "elm", "oak", "oak"]
    assert data.groups.tolist() == ["t1", "t1", "t2", "t3"]


def test_a_list_of_files_and_metadata_within_the_folder(write, tmp_path):
    files = [write(f"{name}.csv", text(row)) for name, row in zip("abcd", X, strict=True)]
    about = write("about.csv", "file,wood\nd.csv,elm\nc.csv,oak\nb.csv,elm\na.csv,oak\n")
    assert read_data(tmp_path, metadata=about).y.tolist() == ["oak", "elm", "oak", "elm"]
    data = read_data(files[::-1], x="510:512")
    np.testing.assert_array_equal(data.X, X[::-1, 10:13])
    with pytest.raises(InputError, match=r"about.csv does not hold one spectrum.*metadata="):
        read_data(tmp_path)
    with pytest.raises(InputError, match="files have no order"):
        read_data(tmp_path, metadata=write("about.csv", "oak\nelm\noak\nelm\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (text(X[0, :30], AXIS[:30]), "another axis"),
        (text(X[0], AXIS + 1000), "another axis"),
        (text(X[0], line="{},{},7.5\n"), "not hold one spectrum"),
        (text(X[0]) + "second scan\n" + text(X[1]), "not hold one spectrum"),
        (text(["n/a", *X[0, 1:]]), "at 500: the value is missing"),
        (text(X[0]).replace(f",{X[0, 5]}", ","), "at 505: the value is missing"),
        (text(X[0]).replace(f",{X[0, 5]}", ",inf"), "at 505: .* not a finite number"),
    ],
    ids=range(8),
)
def test_an_odd_file_is_named(write, tmp_path, content, message):
    for name, row in zip("ab", X, strict=False):
        write(f"{name}.txt", text(row))
    write("odd.txt", content)
    with pytest.raises(InputError, match=f"odd.txt.*{message}"):
        read_data(tmp_path)


def test_a_drifted_axis_is_interpolated_within_the_common_range(write, tmp_path):
    for name, shift, row in zip("abc", (0, 0, 0.5), X, strict=False):
        write(f"{name}.txt", text(row, AXIS + shift))
    data = read_data(tmp_path)
    np.testing.assert_allclose(data.X, [*X[:2, 1:], (X[2, :-1] + X[2, 1:]) / 2])
    assert "1 file (c.txt) had another axis" in data.notes[0]
    assert "501 to 559" in data.notes[1]


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize(
    ("axis", "spelt"),
    [(AXIS, "X{:g}"), (AXIS + 0.3, "{:.2f}"), (AXIS[::-1] - 1e-4, "{:.4f} nm")],
    ids=["prefix", "rounding", "reversed"],
)
def test_an_axis_that_differs_by_rounding_is_matched(write, axis, spelt, across):
    table = pd.DataFrame(X, list("abcd"), list(map(spelt.format, axis)))
    data = read_data(
        write("new.csv", table.T if across else table, index=True), variables=VARIABLES
    )
    np.testing.assert_array_equal(data.X, X[:, np.argsort(axis)])
    assert "only in rounding" in data.notes[0]


def test_another_grid_is_interpolated_from_a_table_a_file_or_several(write):
    axis = np.linspace(490, 570, len(AXIS)).round(3)
    expected = np.array([np.interp(AXIS, axis, row) for row in X])
    tables = [write(f"{k}.csv", pd.DataFrame(X[k : k + 2], columns=axis)) for k in (0, 2)]
    files = [write(f"s{k}.txt", text(row, axis)) for k, row in enumerate(X)]
    for paths, count in ((tables[0], 2), (tables, 4), (files[0], 1), (files, 4)):
        data = read_data(paths, variables=VARIABLES)
        np.testing.assert_allclose(data.X, expected[:count])
        assert any("interpolated" in note for note in data.notes)


@pytest.mark.parametrize(
    ("names", "variables", "message"),
    [
        (AXIS * 1.003 + 10, VARIABLES, "not extrapolated"),
        (np.r_[480:520:1.25, 540:575:1.25], VARIABLES, "does not cover"),
        (np.delete(np.r_[500:561], 30), VARIABLES, "lacks 1 of the 60"),
        ((495 + np.resize([1.1, 1.5], 60).cumsum()).round(3), VARIABLES, "lacks"),
        ([f"{name} nm" for name in VARIABLES], [f"{name} cm-1" for name in VARIABLES], "lacks 60"),
    ],
    ids=["short", "gap", "missing", "peaks", "unit"],
)
def test_nothing_is_made_up_where_nothing_was_measured(write, names, variables, message):
    with pytest.raises(InputError, match=message):
        read_data(
            write("new.csv", pd.DataFrame(X, columns=names)), variables=variables, header=True
        )


@given(st.floats(0.3, 3), st.floats(0, 1), st.booleans())
def test_the_plan_is_linear_interpolation(step, shift, falling):
    old = 495.123456 + shift + step * np.arange(240)
    new, values = AXIS + 0.0012345, np.sin(old / 9)
    order = slice(None, None, -1 if falling else 1)
    moved, covered = plan(old[order], new)
    assert covered.all()
    # A position within a hundredth of a step counts as the same.
    found = moved.apply(values[np.newaxis, order])[0]
    np.testing.assert_allclose(found, np.interp(new, old, values), atol=0.01 * step / 9)


def test_a_short_file_among_new_ones_is_named(write):
    files = [write("a.txt", text(X[0])), write("b.txt", text(X[1, :-1], AXIS[:-1]))]
    with pytest.raises(InputError, match=r"b\.txt.*not extrapolated"):
        read_data(files, variables=VARIABLES)


def test_a_point_where_other_files_have_their_header_is_read(write):
    files = [write("a.txt", "nm,A\n" + text(X[0]))]
    files += [write(f"{name}.txt", "499,0.5\n" + text(X[0])) for name in "bc"]
    assert "the range that all files cover" in read_data(files).notes[0]


def test_two_samples_in_columns_are_no_spectrum(write):
    path = write("new.csv", "name,a,b\nFe,1.5,7\nCu,2.5,3\nZn,3.5,4\n")
    assert read_data(path, variables=["Fe", "Cu", "Zn"]).X.tolist() == [[1.5, 2.5, 3.5], [7, 3, 4]]


def test_jcamp_files_are_read_and_never_mixed_or_cut_short(write, tmp_path):
    paths = [write(f"{k}.jdx", jcamp(row)) for k, row in enumerate(X)]
    np.testing.assert_allclose(read_data(tmp_path).X, X)
    with pytest.raises(InputError, match=r"absorbance, but .*t\.dx holds transmittance"):
        read_data([*paths, write("t.dx", jcamp(X[0], "TRANSMITTANCE"))])
    for name, content in (("cut.jdx", jcamp(X[0])[:-200]), ("noise.spc", bytes(range(200)))):
        with pytest.raises(InputError, match=f"{name} is cut short"):
            read_data(write(name, content))


def test_a_header_that_claims_millions_of_points_is_not_believed(write):
    with pytest.raises(InputError, match="claims 9,000,000 values"):
        read_data(write("a.jdx", jcamp(X[0]).replace("NPOINTS=60", "NPOINTS=9000000")))


def test_without_the_extra_the_error_gives_the_install_line(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "openreadout", None)
    with pytest.raises(InputError, match=r'pip install "chemclass\[instruments\]"'):
        read_data(write("a.jdx", jcamp(X[0])))


def test_real_instrument_files(real_data):
    folder = real_data / "instruments"
    for case in pd.read_csv(folder / "expected.tsv", sep="\t").itertuples():
        data = read_data(folder / case.file)
        assert data.X.shape == (case.spectra, case.points)
        found = float(data.variables[0]), float(data.variables[-1]), data.X.sum()
        # The table has ten digits.
        assert found == pytest.approx((case.first_axis, case.last_axis, case.sum_of_values), 1e-9)
