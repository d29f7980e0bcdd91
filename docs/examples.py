"""The files that the manual's examples name, and running those examples, for tests and site."""

import doctest
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from sklearn.datasets import load_wine

from chemclass import toolbox
from chemclass.cli import main

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_block(language, code, names):
    """Run a block of a page with the names of those before it; tell whether it did as it says."""
    if language == "python":
        exec(code, names)
    elif language == "pycon":
        example = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
        failed = doctest.DocTestRunner(verbose=False).run(example, clear_globs=False).failed
        names.update(example.globs)
        return not failed
    elif language == "console":
        lines = re.findall(r"^\$ chemclass (.*)", code, re.MULTILINE)
        return not any(main(shlex.split(line, comments=True)) for line in lines)
    return True


def write_files(folder):
    """Write scikit-learn's wines, and simulated spectra and metabolites."""
    for write in (_wines, _oils, _urines, _purees):
        write(Path(folder), np.random.default_rng(0))


def _wines(folder, _):
    X, codes = load_wine(return_X_y=True, as_frame=True)
    wines = X.assign(Cultivar=np.array(["Barolo", "Grignolino", "Barbera"])[codes])
    wines[::2].to_csv(folder / "wines.csv", index=False)
    wines[1::2].to_excel(folder / "new_wines.xlsx", index=False)
    X, numbers = X.to_numpy(), codes.to_numpy() + 1.0
    halves = {"train": np.s_[::2], "test": np.s_[1::2]}
    variables = {"X": X, "class_": numbers}
    savemat(
        folder / "wines.mat",
        {name + half: v[rows] for half, rows in halves.items() for name, v in variables.items()},
    )
    cv = toolbox.plsdacv(X, numbers, 2, "auto", "vene", 5, "bayes")
    exported = pd.DataFrame(cv.yc, columns=["yc1", "yc2", "yc3"])
    exported = exported.assign(**{"class": codes + 1, "class_pred": cv.class_pred})
    exported.to_csv(folder / "exported.csv", index=False)


AXIS = np.arange(900, 1800, 6)
_CENTRES = np.array([965, 1030, 1098, 1160, 1238, 1377, 1420, 1463, 1654, 1744])
_BANDS = np.exp(-(((AXIS - _CENTRES[:, None]) / 22) ** 2))
_HEIGHTS = np.array([0.2, 0.25, 0.5, 0.8, 0.4, 0.25, 0.15, 0.45, 0.1, 1.0])


def _measured(heights, rng):
    """Give spectra with these heights of the bands, and with scatter and noise."""
    gain, offset = rng.normal([[1], [0.1]], 0.04, (2, len(heights)))[..., None]
    return (
        gain * (heights @ _BANDS) + offset + rng.normal(0, 0.003, (len(heights), len(AXIS)))
    ).round(4)


def _oils(folder, rng):
    shifts = {"Crete": (2, 0.05), "Puglia": (5, 0.04), "Andalusia": (8, 0.035)}
    for name, count in (("oils", 12), ("new_oils", 1)):
        (folder / name).mkdir()
        for number, origin in enumerate(list(shifts) * count, 1):
            heights = _HEIGHTS + rng.normal(0, 0.012, len(_HEIGHTS))
            heights[shifts[origin][0]] += shifts[origin][1]
            for run, spectrum in zip("ab", _measured(np.tile(heights, (2, 1)), rng), strict=True):
                stem = f"{origin}_{number:02}_{run}" if count > 1 else f"bottle{number}_{run}"
                np.savetxt(folder / name / f"{stem}.txt", np.c_[AXIS, spectrum], "%g")
    blank = rng.normal(0.1, 0.003, len(AXIS))
    np.savetxt(folder / "new_oils" / "blank.txt", np.c_[AXIS, blank], "%g")


def _urines(folder, rng):
    names = [f"U{number:02}" for number in range(1, 66)]
    status = np.array(["control", "case"] * 30 + ["QC"] * 5)
    logs = rng.normal(0, 0.4, (65, 3)) @ rng.normal(0, 0.5, (3, 40)) + rng.normal(0, 0.3, (65, 40))
    logs[:, [3, 11, 17, 28]] += np.outer(status == "case", [0.8, -0.6, 0.6, 0.5])
    logs[status == "QC"] = logs[:60].mean(axis=0) + rng.normal(0, 0.05, (5, 40))
    areas = np.exp(logs + rng.normal(0, 0.3, (65, 1)) * (status != "QC")[:, None])
    areas = np.where(areas < 0.3, np.nan, areas) * rng.uniform(1e3, 1e5, 40)
    peaks = [
        f"M{m}T{t}" for m, t in zip(rng.integers(90, 600, 40), range(40, 440, 10), strict=True)
    ]
    pd.DataFrame(areas.T.round(1), peaks, names).to_csv(folder / "peaks.csv", index_label="peak")
    pd.DataFrame({"sample": names, "status": status}).to_csv(folder / "samples.csv", index=False)


def _purees(folder, rng):
    for name, genuine, others in (("genuine", 50, 0), ("checked", 20, 20)):
        kinds = np.repeat(["strawberry", "adulterated"], [genuine, others])
        heights = _HEIGHTS[::-1] + rng.normal(0, 0.02, (len(kinds), 3)) @ np.eye(10)[[0, 2, 6]]
        heights[genuine:, 4] += rng.uniform(0.005, 0.04, others)
        table = pd.DataFrame(_measured(heights, rng), columns=AXIS).assign(kind=kinds)
        table.to_csv(folder / f"{name}.csv", index=False)
