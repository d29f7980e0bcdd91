"""Files in the style of what programs export are read right, or the option is named."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy.io import savemat

from chemclass.errors import InputError
from chemclass.io.read import read_data
from chemclass.study.data import Files

RNG = np.random.default_rng(0)
X = RNG.random((8, 12)).round(3) + 0.0005
Y = np.repeat(["ctl", "case"], 4)
NAMES = np.array([f"S0{i}" for i in range(1, 9)])
COUNT, ORDER = np.arange(1, 9), np.array([7, 2, 4, 0, 6, 1, 5, 3])
LETTERS = [f"met{letter}" for letter in "abcdefghijkl"]
AXIS = np.arange(900, 924, 2)


def table(columns=LETTERS, **before):
    return pd.concat([pd.DataFrame(before), pd.DataFrame(X, columns=columns)], axis=1)


def assert_clean(data):
    np.testing.assert_allclose(data.X, X, rtol=1e-15)
    assert data.y is None or data.y.tolist() == Y.tolist()


@pytest.fixture
def join(write):
    """Join with a sheet in run order, whose first column counts its rows."""

    def join(own, counter, title, names=COUNT, **options):
        about = pd.DataFrame({counter: COUNT, title: names[ORDER], "class": Y[ORDER]})
        paths = write("x.csv", table(**own)), write("about.csv", about)
        return read_data(paths[0], "class", metadata=paths[1], **options)

    return join


def test_an_equal_title_beats_a_row_counter(join):
    data = join({"Sample": COUNT}, "ID", "Sample")
    assert_clean(data)
    assert "its column 'Sample' with column 'Sample'" in data.notes[0]


def test_text_beats_row_counters(join):
    assert_clean(join({"ID": COUNT, "name": NAMES}, "ID", "name", np.char.add(NAMES, ".raw")))


@pytest.mark.parametrize(
    ("own", "counter", "title"),
    [
        ("", "", "SampleID"),
        ("Vial", "", "Vial no"),
        ("name", "No", "Spectrum"),
        ("ID", "No", "Jar"),
    ],
)
def test_joins_that_contradict_each_other_need_id(join, own, counter, title):
    with pytest.raises(InputError, match=f"ways that differ.*'{title}'.*id="):
        join({own: COUNT}, counter, title)
    assert_clean(join({own: COUNT}, counter, title, id=title))


def test_a_run_order_is_not_taken_for_row_numbers(write):
    about = write("about.csv", pd.DataFrame({"order": ORDER + 1, "class": Y}))
    with pytest.raises(InputError, match="id='order'"):
        read_data(write("x.csv", table(**{"": COUNT})), "class", metadata=about)


@pytest.mark.parametrize("title", ["", "Sample"])
def test_row_numbers_never_give_a_test_file_the_training_classes(write, title):
    about = write("about.csv", pd.DataFrame({title: COUNT, "class": Y}))
    train = read_data(write("x.csv", table(**{title: COUNT})), "class", metadata=about)
    assert_clean(train)
    with pytest.raises(InputError, match=r"row number.*metadata="):
        read_data(write("t.csv", table(**{title: COUNT})), "class", metadata=about, like=train)


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (
            [f"{y}/s{i % 4}.mzML" for i, y in enumerate(Y)],
            [f"{y}/s{i % 4}" for i, y in enumerate(Y)],
        ),
        2 * [["1.1", "1.2", "1.3", "1.4", "1.10", "1.20", "2.1", "2.10"]],
        (np.char.add(NAMES, ".asd.txt"), NAMES),
        (np.char.add(NAMES, ".0.dpt"), NAMES),
        ([f"Area: {name}.raw (F{i})" for i, name in enumerate(NAMES)], NAMES),
    ],
)
def test_names_that_a_program_has_dressed(join, own, theirs):
    assert_clean(join({"name": own}, "", "name", np.array(theirs)))


@pytest.mark.parametrize(
    "axis",
    [
        [f"spectrum_{i} + 740" for i in range(12)],
        [f"{9.98 - 0.04 * i:.2f}-{9.94 - 0.04 * i:.2f}" for i in range(12)],
        [f"X{0.42 - 0.04 * i:.2f}".replace("-", ".") for i in range(12)],
        [*(f"NIR_{n}" for n in AXIS[:9]), "MIR_4000", "MIR_3998", "MIR_3996"],
        AXIS,
    ],
)
def test_descriptors_stay_out_and_every_block_stays_in(write, axis):
    path = write("x.csv", table(axis, y=Y, **{"2019": X[::-1, 0], "fat": X[::-1, 1]}))
    assert_clean(read_data(path, "y"))


def test_a_few_readings_are_no_spectrum(write):
    frame = table(["alcohol", "pH", "A420", "A520", "A620", *LETTERS[:7]], y=Y).iloc[:, :6]
    assert read_data(write("x.csv", frame), "y").variables == list(frame)[1:]


def test_a_named_matrix_is_guarded_unless_it_is_asked_for(tmp_path):
    path, labels = tmp_path / "x.mat", np.array(["Fat", *map(str, AXIS)])
    Ys = np.c_[Y == "ctl", X[::-1, 0]]
    savemat(path, {"X": np.c_[X[::-1, 1], X], "Y": Ys, "VarLabels": labels})
    np.testing.assert_array_equal(read_data(path, "Y(:,1)").X, X)
    assert_clean(read_data(path, variables=labels[1:].tolist()))
    whole = read_data(path, "Y(:,1)", "X")
    assert whole.variables[0] == "Fat"
    assert "'Fat' could be" in whole.notes[0]


def spectrum(values, axis=AXIS, head=""):
    return head + "".join(f"{a},{value}\n" for a, value in zip(axis, values, strict=True))


def test_a_finer_grid_is_interpolated_and_a_short_one_refused(write):
    fine, variables = np.arange(895, 930, 1.5), list(map(str, AXIS))
    data = read_data(write("a.txt", spectrum(np.sin(fine), fine)), variables=variables)
    np.testing.assert_allclose(data.X[0], np.interp(AXIS, fine, np.sin(fine)))
    assert "interpolated" in data.notes[0]
    with pytest.raises(InputError, match="not extrapolated"):
        read_data(write("b.txt", spectrum(X[0], AXIS + 4)), variables=variables)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("cm-1,A\n", "cm-1,%T\n"),
        ("YUNITS,ABSORBANCE\nXYDATA\n", "YUNITS,%T\nXYDATA\n"),
        ("Wavelength (nm),Abs\n", "Wavenumber (cm-1),Abs\n"),
    ],
)
def test_text_files_in_other_units_stop(write, tmp_path, usual, odd):
    for name, head in zip("abc", [usual, usual, odd], strict=True):
        write(f"{name}.csv", spectrum(X[0], head=head))
    with pytest.raises(InputError, match=r"c\.csv.*Export all spectra alike"):
        read_data(tmp_path)


def test_text_in_a_spectrum_is_quoted(write, tmp_path):
    write("a.txt", spectrum([*X[0, :5], "-----", *X[0, 6:]]))
    with pytest.raises(InputError, match="at 910: '-----'"):
        read_data(tmp_path)


def test_x_names_the_values_among_several_columns(write, tmp_path):
    for name, y, row in zip(NAMES, Y, X, strict=True):
        frame = pd.DataFrame({"nm": AXIS, "Dark": row[::-1], "Absorbance (AU)": row})
        write(f"wide/{name}_{y}.csv", frame)
        write(f"indexed/{name}_{y}.csv", frame.drop(columns="Dark"), index=True)
    options, wide = {"y": "y", "names": "{}_{y}"}, str(tmp_path / "wide")
    assert_clean(read_data(tmp_path / "indexed", **options))
    with pytest.raises(InputError, match="x=: 'Dark', 'Absorbance"):
        read_data(wide, **options)
    assert_clean(Files(wide, x="absorbance", test=wide, **options).read().test)


def peaks(names=NAMES, **before):
    return pd.concat([pd.DataFrame(before), pd.DataFrame(X.T, columns=names)], axis=1)


@pytest.mark.parametrize("dress", ["{}.mzML Peak {}", "datafile:{}.mzML:{}"])
def test_one_of_several_measures_must_be_chosen(write, dress):
    columns = {"name": LETTERS, "mz": X[0]}
    for name, row in zip(NAMES, X, strict=True):
        columns |= {dress.format(name, "RT"): row + 1, dress.format(name, "area"): row}
    path = write("x.csv", pd.DataFrame(columns))
    about = write("about.csv", pd.DataFrame({"sample": NAMES, "class": Y}))
    pattern = dress.format("{sample}", "area")
    for options in ({"metadata": about}, {"variables": LETTERS}):
        with pytest.raises(InputError, match=f"several measures.*names='{pattern}'"):
            read_data(path, **options)
        assert_clean(read_data(path, names=pattern, **options))


def test_new_samples_in_a_peak_table(write):
    frame = peaks(name=LETTERS, mzmed=X[0], **{"RT [min]": X[1], "npeaks": 8, "ctl": 4})
    data = read_data(write("x.csv", frame.assign(adduct="", pcgroup=1)), variables=LETTERS)
    assert_clean(data)
    assert data.ids.tolist() == NAMES.tolist()
    frame.insert(1, "purity", X[2])
    with pytest.raises(InputError, match=r"Say which are the samples.*metadata=.*names="):
        read_data(write("x.csv", frame), variables=LETTERS)


def test_a_stepped_header_with_averages_after_the_samples(write):
    frame = peaks(**{"Alignment ID": range(12), "Average Mz": X[0]}).assign(ctl=X.mean(axis=0))
    head = f",Class,{','.join(Y)},NA\n,Injection order,{','.join(map(str, ORDER))},Average\n"
    path = write("x.csv", head + frame.to_csv(index=False))
    about = write("about.csv", pd.DataFrame({"sample": NAMES, "class": Y}))
    train = read_data(path, metadata=about)
    assert_clean(train)
    assert train.variables == list(map(str, range(12)))
    assert_clean(read_data(path, variables=train.variables))


@pytest.mark.parametrize(
    "before", [{"feature": LETTERS, "mz_med": X[0]}, {"Wave_number": AXIS}, {"two_theta": AXIS}]
)
def test_titles_that_fit_the_pattern_are_no_samples(write, before):
    path = write("x.csv", peaks([f"{y}_{i}" for i, y in enumerate(Y)], **before))
    assert_clean(read_data(path, "y", names="{y}_{n}"))


def test_a_header_of_two_rows(tmp_path):
    book = Workbook()
    for row in [["y", "Wavelength"], [None, *AXIS], *([y, *x] for y, x in zip(Y, X, strict=True))]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:M1"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "x.xlsx")
    data = read_data(tmp_path / "x.xlsx", "y")
    assert_clean(data)
    assert data.variables == list(map(str, AXIS))
