"""Damaged files give sound data or a one-line ValueError, and nothing else."""

import os
import random

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from chemclass.io.columns import read_columns
from chemclass.io.matfile import read_workspace
from chemclass.io.read import read_data

ROUNDS = int(os.environ.get("CHEMCLASS_FUZZ_ROUNDS", "150"))
PIECES = [
    *(bytes([byte]) for byte in b',;\t \n\r".:-#01\0\xff'),
    *(b"", b"NA", b"inf", b"1e308", b"-1e308", b"1e999", b"Class", b"\n\n", b",,,,", b"\xc2\xa0"),
]
OPTIONS = [
    {"y": "Class"},
    {"y": "Class", "allow_missing": True},
    {"y": 2, "allow_missing": True},
    {"y": 2, "header": False, "x": "3:4"},
    {"y": 1, "samples_in": "columns", "header": True, "allow_missing": True},
    {"y": "Class", "exclude_class": "a", "id": 1},
    {"variables": ["400", "402"]},
    {},
]


def sample_file(path, kind):
    values = np.random.default_rng(0).normal(size=(8, 4)).round(2)
    frame = pd.DataFrame(values, columns=[400, 402, 404, 406])
    frame.insert(0, "Class", list("aaaabbbb"))
    frame.insert(0, "Name", list("ppqqrrss"))
    if kind == "mat":
        savemat(path, {"X": values, "Class": np.array(list("aaaabbbb"))}, do_compression=True)
    elif kind == "xlsx":
        frame.to_excel(path, index=False)
    elif kind == "txt":
        frame.T.to_csv(path, sep=";", header=False)
    else:
        frame.to_csv(path, index=False, sep="," if kind == "csv" else "\t")
    return path.read_bytes()


@pytest.mark.parametrize("value", [0x08, 0x0E, 0x77])
def test_no_wrong_byte_in_an_uncompressed_workspace_ends_the_process(tmp_path, value):
    path = tmp_path / "data.mat"
    savemat(path, {"X": np.eye(2), "word": "oak", "last": 1.0})
    content, refused = path.read_bytes(), 0
    for place in range(128, len(content)):
        path.write_bytes(content[:place] + bytes([value]) + content[place + 1 :])
        try:
            assert read_workspace(path)
        except ValueError:
            refused += 1
    assert 0 < refused < len(content) - 128


def damaged(content, rng):
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(content) + 1)
        length = rng.choice([0, 1, 1, 1, 4, 30, 200])
        piece = rng.choice(PIECES)
        content = (
            content.replace(content[start : start + 1] or b",", piece)
            if rng.random() < 0.15
            else content[:start] + piece + content[start + length :]
        )
    return content


@pytest.mark.parametrize("kind", ["csv", "tsv", "txt", "xlsx", "mat"])
def test_damaged_files(tmp_path, kind):
    rng, path = random.Random(kind), tmp_path / f"data.{kind}"
    content = sample_file(path, kind)
    training = read_data(path, "Class")
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, rng))
        options = rng.choice([*OPTIONS, {"like": training}, None])
        try:
            if options is None:
                found = read_columns(path, "Class", 1, "3:4")
                assert len(found.true) == len(found.pred) == len(found.scores)
                continue
            data = read_data(path, **options)
        except ValueError as error:
            assert str(path) in str(error)
            assert "\n" not in str(error)
        else:
            assert data.X.shape == (len(data.ids), len(data.variables))
            assert data.X.size
            assert not np.isinf(data.X).any()
            assert options.get("allow_missing") or not np.isnan(data.X).any()
