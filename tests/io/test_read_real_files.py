"""Other people's files, unedited, against pandas and SciPy told their layout."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from chemclass.io.read import read_data


def cells(path, **options):
    return pd.read_csv(path, dtype=str, **options).to_numpy()


@pytest.mark.parametrize(("y", "first"), [("Wavenumbers", "Greece"), ("Group Code", 1)])
def test_olive_oils_in_columns(real_data, y, first):
    path = real_data / "FTIR_Spectra_olive_oils.csv"
    data = read_data(path, y)
    np.testing.assert_array_equal(data.X, cells(path, skiprows=2, index_col=0).T.astype(float))
    assert (data.X.shape, data.y[0]) == ((120, 570), first)
    np.testing.assert_array_equal(data.groups, np.arange(120) // 2)


def test_milk_ids_recur_in_every_class(real_data):
    data = read_data(real_data / "milk-powder.csv", "labels")
    np.testing.assert_array_equal(data.X, cells(real_data / "milk-powder.csv")[:, 2:].astype(float))
    assert (np.unique(data.y).tolist(), data.groups) == (list(range(1, 12)), None)


def test_elements_and_their_headerless_test_file(real_data):
    train = read_data(real_data / "plsda3_train.csv", "Class")
    assert train.X.shape == (345, 41)
    path = real_data / "plsda3_test.csv"
    for options in ({"like": train, "y": "Class"}, {"variables": train.variables, "y": 2}):
        test = read_data(path, **options)
        np.testing.assert_array_equal(test.X, cells(path, header=None)[:, 3:].astype(float))
        assert (set(test.y), test.ids[0]) == ({"THA2"}, "tha_069")


def test_sediment(real_data):
    path = real_data / "sediment.mat"
    stored = loadmat(path)
    train = read_data(path, "class_train")
    test = read_data(path, "class_test", "Xtest_log", like=train)
    np.testing.assert_array_equal(train.X, stored["Xtrain_log"])
    np.testing.assert_array_equal(test.X, stored["Xtest_log"])
    assert (train.variables[:2], train.ids[0], test.ids[0]) == (["As", "Cd"], "tr1", "ts1")
    assert f"{pd.DataFrame(train.X).duplicated().sum()} of 1413" in train.notes[0]


def test_molecules_with_string_labels(real_data):
    data = read_data(real_data / "molecules_string_labels.mat", "class_label")
    assert (data.X.shape, data.y[0], data.variables[1]) == ((211, 18), "neuraminidase", "MW")
