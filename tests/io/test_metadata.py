"""Classes that are kept elsewhere reach the right samples, or the samples are named."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from chemclass.errors import InputError
from chemclass.io.read import read_data

NAMES = [f"s{i}" for i in range(1, 9)]
X = pd.DataFrame(np.random.default_rng(0).random((8, 3)).round(3), NAMES, ["Fe", "Cu", "Zn"])
WOOD = ["oak", "elm", "elm", "oak", "oak", "oak", "elm", "elm"]
ABOUT = pd.DataFrame({"name": NAMES, "age": [30, 41, 25, 61, 33, 47, 52, 28], "wood": WOOD})


@pytest.fixture
def read(write):
    def read(table=X, about=ABOUT, y="wood", index=True, **options):
        paths = write("x.csv", table, index=index), write("about.csv", about)
        return read_data(paths[0], y, metadata=paths[1], **options)

    return read


def assert_clean(data):
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == WOOD


@given(
    order=st.permutations(range(8)),
    own=st.sampled_from(["{}", "{}.txt", "{}.mzML Peak area", "Area: {}.raw", "LFQ intensity {}"]),
    theirs=st.sampled_from(["{}", " {} ", "{}.mzML", "C:\\runs\\{}.raw"]),
    stem=st.sampled_from(["s", "S-", "run "]),
    across=st.booleans(),
)
def test_any_order_direction_and_dress_of_names(read, order, own, theirs, stem, across):
    table = X.rename(index=lambda name: own.format(stem + name[1:]))
    about = ABOUT.assign(name=[theirs.format(stem.lower() + name[1:]) for name in NAMES])
    data = read(table.T if across else table, about.iloc[order])
    assert_clean(data)
    assert data.variables == list(X)
    assert data.columns["age"].tolist() == ABOUT["age"].astype(str).tolist()


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("lone", ["s1", "s4", "s8"])
def test_a_sample_without_a_partner_is_named(read, across, lone):
    table, about = X.T if across else X, ABOUT[ABOUT["name"] != lone]
    with pytest.raises(InputError, match=f"does not list 1 sample.*'{lone}'.*exclude_class=''"):
        read(table, about)
    data = read(table, about, exclude_class="")
    np.testing.assert_array_equal(data.X, X.drop(lone))
    assert read(table, about, unlabelled="none").y[NAMES.index(lone)] == "none"


def test_metadata_without_data_are_named_and_replicates_share_a_row(read):
    data = read(X.rename(index={"s3": "s2"}))
    assert_clean(data)
    assert "1 sample without data: s3" in data.notes[0]
    assert data.groups[1] == data.groups[2]


def test_numbers_serve_as_names(read):
    numbers = [101, 205, 33, 47, 512, 68, 790, 81]
    assert_clean(read(X.set_axis(numbers), ABOUT.assign(name=numbers)[::-1]))
    assert_clean(read(X.set_axis(numbers).T, ABOUT.assign(name=numbers)[::-1]))


@pytest.mark.parametrize(("own", "theirs"), [("S.{}", "S-{}"), ("X10{}", "10{}")])
def test_names_that_r_has_rewritten(read, own, theirs):
    about = ABOUT.assign(name=[theirs.format(name[1:]) for name in NAMES])[::-1]
    assert_clean(read(X.rename(index=lambda name: own.format(name[1:])).T, about))


def test_a_column_that_both_files_have_stays_out_of_x(read):
    assert_clean(read(X.assign(age=ABOUT["age"].to_numpy() + 0.5)))


@pytest.mark.parametrize(
    "about", ["wood\n" + "\n".join(WOOD), "\n".join(WOOD), ",".join(WOOD), ABOUT[["name", "wood"]]]
)
def test_one_column_needs_no_name(read, about):
    assert_clean(read(about=about, y=None, index=False))


def test_counted_columns_are_not_taken_for_counted_samples(read):
    data = read(X.set_axis(range(3), axis=1), ABOUT[["wood"]].to_csv(), index=False, header=True)
    assert_clean(data)
    assert "by position" in data.notes[0]


def test_samples_in_columns_are_found_by_their_count(read):
    assert_clean(read(X.T.to_csv(header=False, index=False), ABOUT[["wood"]]))


@pytest.mark.parametrize(
    ("table", "about", "message"),
    [
        (X, ABOUT.assign(name=list("abcdefgh")), r"\(s1, s2, s3\) are not those"),
        (X.rename(index="new {}".format), ABOUT.assign(name="old " + ABOUT["name"]), "not those"),
        (X.reset_index(), ABOUT.assign(name=list("abcdefgh")).to_csv(), "not those"),
        (X.set_axis(range(11, 19)), ABOUT.assign(name=range(17, 25)), "does not list|not those"),
        (X, ABOUT[["wood"]][:7], "lists 7 samples .from .oak.., but .* has 8"),
        (X, pd.concat([ABOUT, ABOUT[:1].assign(wood="elm")]), "'s1' more than once, in rows 2, 10"),
        (X, ABOUT.assign(wood=["", *WOOD[1:]]), "about.csv, sample 's1', column 'wood'"),
        (X, ABOUT.drop(columns="wood"), "no column 'wood'.*age"),
    ],
)
def test_a_doubtful_join_stops(read, table, about, message):
    with pytest.raises(InputError, match=message):
        read(table, about)


def test_labels_by_position_never_serve_a_second_file(read):
    train = read(about=ABOUT[["wood"]])
    with pytest.raises(InputError, match=r"by position.*metadata="):
        read(X + 1, ABOUT[["wood"]], like=train)


def test_parts_of_names_can_be_joined_and_show_replicates(read):
    table = pd.concat([X.rename(index=f"{{}}_{k}".format) + k for k in (1, 2)])
    data = read(table, names="{sample}_{scan}")
    assert data.y.tolist() == 2 * WOOD
    assert data.groups.tolist() == 2 * list(range(8))
    assert data.ids.tolist() == table.index.tolist()


def test_workspaces_on_either_side(tmp_path, write):
    savemat(tmp_path / "x.mat", {"X": X.to_numpy().T})
    savemat(tmp_path / "y.mat", {"wood": WOOD, "version": 2})
    assert_clean(read_data(tmp_path / "x.mat", "wood", metadata=write("about.csv", ABOUT)))
    assert_clean(read_data(write("x.csv", X), metadata=tmp_path / "y.mat"))


@pytest.mark.parametrize(
    ("names", "pattern", "message"),
    [
        (NAMES, "{wood}_{n}", r"does not fit 8 sample names: 's1'.*Correct the pattern"),
        (["blank", *(f"oak_{i}" for i in range(7))], "{wood}_{n}", "'blank'.*exclude_class"),
        *((NAMES, pattern, "is no pattern") for pattern in ("wood", "{}_{}", "{wood:q}", "{a.b}")),
    ],
)
def test_names_that_do_not_fit_are_named(write, names, pattern, message):
    with pytest.raises(InputError, match=message):
        read_data(write("x.csv", X.set_axis(names), index=True), "wood", names=pattern)


def test_names_that_fit_both_ways_need_the_direction(write):
    table = X.set_axis([f"{wood}_{i}" for i, wood in enumerate(WOOD)]).add_suffix("_ppm", axis=1)
    path = write("x.csv", table, index=True)
    with pytest.raises(InputError, match="samples_in="):
        read_data(path, "wood", names="{wood}_{n}")
    assert_clean(read_data(path, "wood", names="{wood}_{n}", samples_in="rows"))


def test_sacurine_as_shipped(real_data):
    paths = [real_data / "sacurine" / name for name in ("dataMatrix.tsv", "sampleMetadata.tsv")]
    data = read_data(paths[0], "gender", metadata=paths[1])
    matrix, about = (pd.read_csv(path, sep="\t", index_col=0) for path in paths)
    np.testing.assert_allclose(data.X, matrix.T, rtol=1e-14)
    assert data.y.tolist() == about.loc[matrix.columns, "gender"].tolist()
    assert data.groups is None
