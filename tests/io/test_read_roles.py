"""Ids, replicate numbers and class codes stay out of X; honest measurements stay in."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from chemclass.io.read import read_data

N = 24
ROW = np.arange(N)
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 4)), columns=list("abcd"))
FRAME["Class"] = np.repeat(["oak", "elm", "ash"], 8)


@pytest.fixture
def read(tmp_path):
    def read(frame, y="Class", index=False, header=True, **options):
        frame.to_csv(tmp_path / "table.csv", index=index, header=header)
        return read_data(tmp_path / "table.csv", y, **options)

    return read


def with_column(name, values, place=0, frame=FRAME):
    frame = frame.copy()
    frame.insert(place, name, values)
    return frame


@pytest.mark.parametrize("place", [0, 2, 5])
@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("SampleID", ROW * 37 % 101, "sample id"),
        ("q", ROW + 1001, "sample id"),
        ("q", ROW * 7 % N, "sample id"),
        ("q", ROW * 7 % 31 + 100, "sample id"),
        ("q", ROW**2, "sample id"),
        ("q", ROW // 2, "sample id"),
        ("q", ROW % 12 + 1, "replicate|sample id"),
        ("q", ROW % 8 // 2 + 1, "sample id"),
        ("q", ROW % 2 + 1, "replicate"),
        ("q", ROW % 3 + 1, "replicate"),
        ("Rep", ROW * 5 % 7 % 3, "replicate"),
        ("q", ROW // 8 * 2.5, "second coding"),
        ("q", (ROW < 8) * 1, "second coding"),
    ],
)
def test_a_doubtful_column_stops_until_settled(read, name, values, role, place):
    frame = with_column(name, values, place)
    with pytest.raises(ValueError, match=rf"'{name}' could be a ({role}).*ignore=.*x="):
        read(frame)
    assert read(frame, ignore=name).variables == list("abcd")
    assert read(frame, id=name).variables == list("abcd")
    kept = read(frame, x=["a", name])
    assert kept.variables == ["a", name]
    assert f"'{name}' could be" in kept.notes[0]


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("name", ["wine", "iris", "digits", "breast_cancer"])
def test_well_known_data_read_without_fuss(read, name, index):
    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame = bunch.frame.sample(frac=0.3, random_state=0) if index else bunch.frame
    data = read(frame, "target", index)
    np.testing.assert_array_equal(data.X, frame.drop(columns="target"))
    assert data.groups is None


@pytest.mark.parametrize("prefix", ["", "bit"])
@pytest.mark.parametrize("highest", [1, 3, 500])
def test_fingerprints_and_counts_read_without_fuss(read, highest, prefix):
    for seed in range(8):
        bits = np.random.default_rng(seed).integers(highest + 1, size=(N, 64))
        bits[:, 0] = 0
        if highest == 1:
            bits[:, 20] = ROW < 8
        frame = pd.DataFrame(bits).add_prefix(prefix).assign(Class=FRAME["Class"])
        np.testing.assert_array_equal(read(frame, index=seed % 2).X, bits)


def test_certain_non_variables_are_left_out_and_named(read):
    frame = FRAME[["Class", *"abcd"]].assign(Remark="fine", Spare=np.nan)
    data = read(with_column("Site", 1, frame=with_column("Code", ROW // 8, frame=frame)))
    assert data.variables == list("abcd")
    assert data.summary.endswith(
        "Site (constant), Code (a second coding of the class), Remark (text), Spare (empty)"
    )


@pytest.mark.parametrize(
    ("name", "values", "count"),
    [
        ("Sample", [f"s{i // 2}" for i in ROW], 12),
        ("Tree", [f"t{i // 2}" for i in ROW], 12),
        ("Tree", [f"t{i % 8 // 2}" for i in ROW], 12),
        ("Name", [f"s{i % 8}" for i in ROW], None),
        ("Name", FRAME["Class"].str.upper(), None),
        ("Sex", ["f", "m"] * 12, None),
        ("Sample", ["", ""] + [f"s{i // 2}" for i in ROW[2:]], 13),
    ],
)
def test_rows_that_share_id_and_class_are_replicates(read, name, values, count):
    frame = with_column("File", [f"{i}.spc" for i in ROW], frame=with_column(name, values))
    groups = read(frame).groups
    assert (None if groups is None else len(set(groups))) == count
    assert read(frame, groups="none").groups is None


def test_serial_numbers_are_noticed_beside_whole_measurements(read):
    counts = np.random.default_rng(1).permutation(9000)[:N]
    frame = with_column("Mg", counts // 300, 2)
    with pytest.raises(ValueError, match="'Bottle' could be a sample id"):
        read(with_column("Bottle", counts + 1000, frame=frame))
    assert "Ca" in read(with_column("Ca", counts // 3, frame=frame)).variables


def test_groups_given_may_span_classes(read):
    data = read(with_column("Day", ROW % 4), groups="day")
    assert (data.groups.tolist(), data.variables) == ((ROW % 4).tolist(), list("abcd"))


def test_restarting_row_index_makes_no_replicates(read):
    assert read(FRAME.set_axis(ROW % 4), index=True).groups is None


def test_test_file_is_matched_by_name_in_any_order(read):
    train = read(FRAME)
    frame = FRAME.assign(Class=FRAME["Class"].str.upper(), e=ROW).rename(columns={"a": " A"})
    test = read(frame.iloc[:5, ::-1], y=None, like=train)
    np.testing.assert_array_equal(test.X, train.X[:5])
    assert test.y.tolist() == ["oak"] * 5
    assert "5 of 5 test rows are copies" in test.notes[-1]
    with pytest.raises(ValueError, match="lacks 2 of the 4 training variables: b, d"):
        read(FRAME.drop(columns=["b", "d"]), like=train)
    with pytest.raises(ValueError, match=r"variables: b\..*Unmatched here: X\.b"):
        read(FRAME.rename(columns={"b": "X.b"}), like=train)


def test_training_options_do_not_misplace_test_columns(read):
    train = read(FRAME, x="a:c")
    np.testing.assert_array_equal(read(FRAME[[*"bacd", "Class"]], x="a:c", like=train).X, train.X)
    train = read(FRAME.assign(Class=ROW // 8))
    test = read(with_column("k", ROW // 8, frame=FRAME[list("abcd")]), 1, header=False, like=train)
    np.testing.assert_array_equal(test.X, train.X)


def test_names_that_differ_in_case_alone_are_not_confused(read):
    frame = FRAME.rename(columns={"a": "Co", "b": "CO"})
    train = read(frame)
    np.testing.assert_array_equal(read(frame.iloc[:, ::-1], like=train).X, train.X)
    with pytest.raises(ValueError, match="variables: CO"):
        read(frame.drop(columns="CO"), like=train)


def test_new_samples_in_columns_are_found_by_their_variables(read):
    new = read(FRAME[list("dcba")].T, None, index=True, variables=list("abcd"))
    np.testing.assert_array_equal(new.X, FRAME[list("abcd")])


@pytest.mark.parametrize("rows", [1, N])
def test_headerless_files_are_matched_by_position(read, rows):
    full = with_column("Run", ROW, frame=with_column("Name", [f"s{i}" for i in ROW]))
    train = read(full, ignore="Run")
    for frame in (full, FRAME[list("abcd")]):
        for options in ({"like": train}, {"variables": train.variables}):
            data = read(frame[:rows], None, header=False, **options)
            np.testing.assert_array_equal(data.X, train.X[:rows])
            assert "by position" in data.notes[0]
    assert read(full[:rows], header=False, like=train).y.tolist() == train.y[:rows].tolist()


def test_codes_never_stand_in_for_variables(read):
    coded, names = with_column("Run", ROW), list("abcd")
    lacking = with_column("Name", "s", 1, coded).drop(columns="d")
    for frame in (coded, lacking):
        with pytest.raises(ValueError, match=r"training had 4 variables.*x="):
            read(frame, None, header=False, variables=names)
    new = read(coded, None, header=False, variables=names, x="2:5")
    np.testing.assert_array_equal(new.X, FRAME[names])


def test_test_labels_take_the_training_type(read):
    train = read(FRAME.assign(Class=ROW // 8))
    assert read(FRAME.assign(Class=2.0), like=train).y.tolist() == [2] * N
    with pytest.raises(ValueError, match="whole numbers, but here is class 'ash'"):
        read(FRAME, like=train)
    train = read(FRAME.assign(Class=np.repeat(["01", "02", "x"], 8)))
    assert read(FRAME.assign(Class=2), like=train).y.tolist() == ["02"] * N


@pytest.mark.parametrize("effect", [0, 3])
@pytest.mark.parametrize("column", ["Subject", "Sample"])
def test_rows_that_are_close_and_named_alike_are_grouped(write, column, effect):
    rng, subject = np.random.default_rng(0), np.arange(40) % 20
    frame = pd.DataFrame(effect * rng.normal(size=(20, 30))[subject] + rng.normal(size=(40, 30)))
    frame = frame.add_prefix("v").assign(Sample=[f"S{i}" for i in range(40)])
    frame["Class"] = np.repeat(["pre", "post"], 20)
    frame[column] = [f"P{s}" for s in subject]
    if column == "Sample":
        frame[column] += "_" + frame["Class"]
    path = write("x.csv", frame)
    data = read_data(path, "Class")
    assert data.groups_inferred == bool(effect)
    assert (data.groups.tolist() == subject.tolist()) if effect else data.groups is None
    assert read_data(path, "Class", groups="none").groups is None
