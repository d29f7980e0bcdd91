import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat
from scipy.io.matlab import MatlabObject

from chemclass.io.columns import read_columns
from chemclass.io.matfile import Undecoded, mat_io, read_workspace, squeezed
from chemclass.io.read import read_data

matio = mat_io()

CASES = Path(__file__).parents[2] / "matlab_parity" / "cases"
X = np.random.default_rng(0).normal(size=(6, 3))
LABELS = ["oak", "oak", "oak", "larch", "larch", "larch"]
CODES = np.array([[1], [1], [1], [2], [2], [2]], dtype=np.uint8)
TABLE = pd.DataFrame(X, columns=list("abc")).assign(Wood=pd.Categorical(LABELS))


def cell(items):
    return np.array(items, dtype=object).reshape(-1, 1)


@pytest.fixture(params=["v7", "v7.3"])
def save(request, tmp_path):
    def save(**variables):
        matio.save_to_mat(str(tmp_path / "data.mat"), variables, version=request.param)
        return tmp_path / "data.mat"

    return save


@pytest.fixture
def save_v5(tmp_path):
    def save(**variables):
        savemat(tmp_path / "data.mat", variables)
        return tmp_path / "data.mat"

    return save


def test_values_become_plain(save_v5):
    space = read_workspace(
        save_v5(
            small=CODES,
            flags=np.array([[True, False]]),
            wave=1j,
            thin=sparse.csc_matrix(np.eye(2)),
            word="bayes",
            nothing="",
            chars=np.array(["ab ", "cde"]),
            mixed=cell(["a", 2]),
            model={"settings": {"ncomp": np.uint8(200)}, "none": np.empty((0, 0))},
        )
    )
    assert (space["small"].dtype, space["small"].shape) == (np.float64, (6, 1))
    assert (space["flags"].dtype, squeezed(space["wave"])) == (bool, 1j)
    assert space["thin"].tolist() == [[1, 0], [0, 1]]
    assert (space["word"], space["nothing"], list(space["chars"])) == ("bayes", "", ["ab", "cde"])
    assert [squeezed(item) for item in squeezed(space["mixed"])] == ["a", 2.0]
    assert squeezed(space["model"]["settings"]["ncomp"]) * 2 == 400
    assert squeezed(space["model"]["none"]).shape == (0,)


def test_one_undecodable_variable_does_not_cost_the_others(save_v5):
    path = save_v5(odd=np.ones((3, 5)), X=X)
    shape, wrong = np.int32([3, 5]).tobytes(), np.int32([4, 5]).tobytes()
    path.write_bytes(path.read_bytes().replace(shape, wrong))
    space = read_workspace(path)
    assert space["odd"] == Undecoded("double")
    np.testing.assert_array_equal(space["X"], X)


def test_a_recorded_struct_matches_scipy():
    path = CASES / "drawn_plsda_boot.mat"
    ours, theirs = read_workspace(path), loadmat(path, simplify_cells=True)
    assert ours["script"] == theirs["script"]
    for field, value in theirs["cv"]["class_param"].items():
        np.testing.assert_array_equal(squeezed(ours["cv"]["class_param"][field]), value)


def test_an_unknown_object_does_not_fail_the_file(save):
    thing = matio.utils.MatlabOpaque({"a": np.ones((1, 1))}, "dataset")
    space = read_workspace(save(thing=thing, X=X))
    assert space["thing"] == Undecoded("dataset")
    np.testing.assert_array_equal(space["X"], X)


@pytest.mark.parametrize(
    "labels",
    [
        np.fromiter((np.array([label]) for label in LABELS), dtype=object).reshape(-1, 1),
        np.array([label.ljust(5) for label in LABELS]),
        np.array(LABELS, dtype=np.dtypes.StringDType()).reshape(1, -1),
        pd.Categorical(LABELS),
    ],
    ids=["cell", "char", "string", "categorical"],
)
def test_every_kind_of_label(save, labels):
    data = read_data(save(X=X, wood=labels), "wood")
    np.testing.assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.named) == (LABELS, False)


def test_a_table_is_read_like_any_other(save):
    path = save(T=TABLE.set_axis(list("uvwxyz")), code=CODES)
    for options in (
        {"y": "wood"},
        {"y": "T.Wood"},
        {"y": "Wood", "x": "T"},
        {"y": "Wood", "x": "a:c"},
    ):
        data = read_data(path, **options)
        np.testing.assert_array_equal(data.X, X)
        assert (data.y.tolist(), data.variables, data.ids[0]) == (LABELS, list("abc"), "u")
    assert read_data(path, "code").y.tolist() == [1, 1, 1, 2, 2, 2]
    assert read_columns(path, "Wood", "Wood", "a:b").scores.tolist() == X[:, :2].tolist()


def test_names_and_replicates_come_from_cells_of_matching_length(save_v5):
    path = save_v5(X=X.T, y=CODES, twin=cell(LABELS), v=cell(list("abc")), s=cell(list("ppqrrs")))
    data = read_data(path, "y")
    np.testing.assert_array_equal(data.X, X)
    assert (data.variables, data.ids.tolist()) == (list("abc"), list("ppqrrs"))
    assert read_data(path, "y", id="s").groups.tolist() == [0, 0, 1, 2, 2, 3]
    assert read_data(path, "y", ignore="b").variables == ["a", "c"]
    np.testing.assert_array_equal(read_data(path, variables=list("cab")).X, X[:, [2, 0, 1]])


def test_a_class_column_inside_the_matrix_is_noticed(save_v5):
    path = save_v5(data=np.hstack([X, CODES]), y=CODES)
    with pytest.raises(ValueError, match="column 4 could be a second coding"):
        read_data(path, "y")
    assert "second coding" in read_data(path, "y", "data").notes[0]
    for data in (read_data(path, "y", ignore=4), read_data(path, 4, "data")):
        np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": "y"}, r"several matrices fit.*x=.*X \(6 × 3\), Z"),
        ({"y": "klass", "x": "X"}, "no variable 'klass' for y=.*It has: X, Z"),
        ({"y": "X", "x": "Z"}, "'X' is a matrix"),
        ({"y": "short", "x": "X"}, "'short' has 4 values, but there are 6 samples"),
        ({"y": "y", "x": "Z"}, "Z, row 2, column 3: the value is missing"),
        ({"y": "y", "x": "word"}, "not a matrix of real numbers"),
    ],
)
def test_unusable_variables_are_named(save_v5, options, message):
    gappy = X.copy()
    gappy[1, 2] = np.nan
    with pytest.raises(ValueError, match=message):
        read_data(save_v5(X=X, Z=gappy, y=CODES, short=CODES[:4], word="a"), **options)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.95])
def test_a_file_cut_short_gets_one_line(save, share):
    path = save(X=np.random.default_rng(0).normal(size=(20, 9)))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ValueError, match=r"^[^\n]*(cut short|is empty)[^\n]*$"):
        read_workspace(path)


def test_predictions_inside_a_struct(save_v5):
    cv = {"class_pred": [1, 0, np.nan, 2, 2, 1], "yc": X[:, :2]}
    found = read_columns(save_v5(y=CODES, cv=cv), "y", "cv.class_pred", "cv.yc")
    assert (found.true.tolist(), found.pred.tolist()) == ([1, 1, 1, 2, 2, 2], [1, 0, None, 2, 2, 1])
    np.testing.assert_array_equal(found.scores, X[:, :2])


def test_reading_a_workspace_leaves_the_options_of_pandas_alone(save_v5):
    # As in pandas 4, the option that mat-io sets cannot be set.
    code = """if True:
        import sys, types, pandas as pd
        from chemclass.io.matfile import read_workspace
        pd.options = options = types.SimpleNamespace(future=object())
        assert read_workspace(sys.argv[1])["a"] == 1 and pd.options is options
    """
    subprocess.run([sys.executable, "-c", code, save_v5(a=1.0)], check=True)


@pytest.mark.parametrize(
    ("others", "first"),
    [
        ({"w": np.arange(900.0, 912, 2)}, "900"),
        ({"wavenumbers": 1e7 / np.arange(400.0, 1000, 100)}, "25000"),
        ({"means": np.array([1.0, 2.5, 2.6, 7, 9, 30])}, "variable 1"),
        ({"a": np.arange(900.0, 906), "b": np.arange(700.0, 706)}, "variable 1"),
    ],
)
def test_the_axis_comes_from_a_vector_of_matching_length(save_v5, others, first):
    path = save_v5(A=np.random.default_rng(0).random((4, 6)), k=[1, 1, 2, 2], **others)
    assert read_data(path, "k").variables[0] == first


def test_a_range_chooses_among_the_columns_of_a_matrix(save_v5):
    A = np.random.default_rng(0).random((4, 6))
    path = save_v5(A=A, k=[1, 1, 2, 2], nm=np.arange(900.0, 912, 2))
    for x in ("903:908", ["A", "903:908"], "A(:,3:5)"):
        data = read_data(path, "k", x)
        np.testing.assert_array_equal(data.X, A[:, 2:5])
        assert data.variables == ["904", "906", "908"]


@pytest.mark.parametrize("x", [None, "A", "A(:,2:end)"])
def test_a_class_column_never_stays_in_its_matrix(save_v5, x):
    A = np.c_[[1, 1, 2, 2], np.random.default_rng(0).random((4, 3))]
    data = read_data(save_v5(A=A), "A(:,1)", x)
    assert (data.y.tolist(), data.X.tolist()) == ([1, 1, 2, 2], A[:, 1:].tolist())


def test_a_missing_string_in_a_table_is_a_missing_class(save):
    table = pd.DataFrame({"k": pd.array(["a", None, "b"], dtype="string"), "u": [1.5, 2.5, 3.5]})
    with pytest.raises(ValueError, match=r"row 2.*class is missing"):
        read_data(save(T=table), "k")


def test_a_dataset_object_with_several_class_sets(tmp_path):
    A, empty = np.random.default_rng(0).random((4, 3)), np.empty((0, 0))
    classes, labels = np.empty((2, 2, 2), object), np.empty((2, 2), object)
    include = np.empty((2, 1), object)
    classes.fill(empty), labels.fill(empty)
    classes[0, 0, 0], classes[0, 0, 1], classes[0, 1, 1] = (
        np.r_[1.0, 0, 2, 2],
        np.r_[5.0, 6, 5, 6],
        "site",
    )
    labels[1, 0] = np.array(["Fe", "Cu", "Zn"])
    include[0, 0], include[1, 0] = np.r_[1.0:5], np.r_[1.0, 3]
    fields = {"data": A, "class": classes, "label": labels, "includ": include}
    record = np.array([[tuple(fields.values())]], dtype=[(name, object) for name in fields])
    savemat(tmp_path / "ds.mat", {"ds": MatlabObject(record, "dataset")})
    with pytest.raises(ValueError, match=r"sample 2.*class is missing"):
        read_data(tmp_path / "ds.mat")
    assert read_data(tmp_path / "ds.mat", exclude_class="").y.tolist() == [1, 2, 2]
    data = read_data(tmp_path / "ds.mat", "site")
    assert (data.y.tolist(), data.variables) == ([5, 6, 5, 6], ["Fe", "Zn"])
    np.testing.assert_array_equal(data.X, A[:, ::2])
