import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import chemclass

pytest.importorskip("shiny")


class Server(NamedTuple):
    address: str
    process: subprocess.Popen
    temporary: Path


@pytest.fixture
def start_server(tmp_path):
    """Run `chemclass gui` as a user does, with a folder of its own for temporary files.

    Afterwards, it must have printed no warning and no traceback.
    """
    console = tmp_path / "errors.txt"
    console.touch()

    def start(*words):
        temporary = tmp_path / "temporary"
        temporary.mkdir()
        command = [sys.executable, "-m", "chemclass", "gui", "--no-browser", *map(str, words)]
        places = {"TMPDIR": str(temporary), "PYTHONPATH": str(Path(chemclass.__file__).parents[1])}
        errors = running.enter_context(console.open("w"))
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | places
        )
        running.enter_context(process)
        running.callback(process.terminate)
        return Server(process.stdout.readline().split()[-1], process, temporary)

    with ExitStack() as running:
        yield start
    assert not console.read_text()


@pytest.fixture
def oils(tmp_path):
    """A file of 36 invented spectra in three classes that overlap a little."""
    rng, axis = np.random.default_rng(0), np.arange(1000, 1120, 2)
    origins = np.tile(["Crete", "Puglia", "<i>Jaén</i>"], 12)
    peaks = np.tile([1040, 1043, 1046], 12)[:, None] + rng.normal(0, 1.2, (36, 1))
    spectra = 1 + np.exp(-(((axis - peaks) / 15) ** 2)) + rng.normal(0, 0.02, (36, len(axis)))
    table = pd.DataFrame(spectra.round(5), columns=axis)
    table.insert(0, "Origin", origins)
    table.insert(0, "Name", [f"oil{number}" for number in range(1, 37)])
    table.to_csv(tmp_path / "oils.csv", index=False)
    return tmp_path / "oils.csv"
