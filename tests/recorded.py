"""The results of R packages in tests/references, and the tables that they were run on."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "references"


@cache
def results(package):
    return json.loads((FOLDER / f"{package}.json").read_text(encoding="utf-8"))


def table(name):
    frame = pd.read_csv(FOLDER / f"{name}.csv")
    return frame.drop(columns="class"), frame["class"].to_numpy(str)


def close(found, expected, tolerance=1e-9):
    expected = np.reshape(expected, np.shape(found))
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def signs(found, expected):
    """Give the sign that turns each column into the recorded one."""
    return np.sign(np.vecdot(found.T, np.transpose(expected)))


def sacurine(real_data):
    folder = real_data / "sacurine"
    X = pd.read_csv(folder / "dataMatrix.tsv", sep="\t", index_col=0).T
    return X, pd.read_csv(folder / "sampleMetadata.tsv", sep="\t", index_col=0).gender[X.index]
