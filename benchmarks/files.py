"""Reading tables, workbooks and folders against peers, and the command line as a whole."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_times, print_header, print_row

import chemclass as cc


def write_table(path, n, p):
    rng = np.random.default_rng(0)
    y = np.arange(n) % 3
    table = pd.DataFrame(rng.normal(size=(n, p)) + rng.normal(size=(3, p))[y]).add_prefix("v")
    table.insert(0, "Class", np.array(["a", "b", "c"])[y])
    table.rename(index="s{}".format).to_csv(path, index_label="Name", float_format="%.7f")


def write_folder(folder, n, p):
    folder.mkdir()
    rng, line = np.random.default_rng(0), "".join(f"{400 + 1.5 * j},%.6f\n" for j in range(p))
    for i in range(n):
        (folder / f"{'abc'[i % 3]}_{i}.txt").write_text(line % tuple(rng.normal(size=p)))


def read_each(folder):
    return np.array([np.loadtxt(file, delimiter=",")[:, 1] for file in sorted(folder.iterdir())])


def command(folder, line):
    words = [sys.executable, "-m", "chemclass", *line.split()]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)


def main(folder):
    print_header("pandas.read_csv")
    for n, p in ((2_000, 5_000), (200_000, 50), (200, 1_000)):
        path = folder / "data.csv"
        write_table(path, n, p)
        jobs = {"ours": partial(cc.read_data, path, y="Class"), "peer": partial(pd.read_csv, path)}
        print_row(f"read_data, {n:,} × {p:,}", *best_times(jobs, budget=0.5).values())

    print_header("pandas.read_excel, with its fastest engine")
    path = folder / "data.xlsx"
    pd.read_csv(folder / "data.csv").to_excel(path, index=False)
    peer = partial(pd.read_excel, path, engine="calamine")
    jobs = {"ours": partial(cc.read_data, path, y="Class"), "peer": peer}
    print_row("read_data, 200 × 1,000", *best_times(jobs, budget=0.5).values())

    print_header("numpy.loadtxt on each file")
    for n in (500, 5_000):
        write_folder(spectra := folder / str(n), n, 1_000)
        ours = partial(cc.read_data, spectra, y="oil", names="{oil}_{number}")
        jobs = {"ours": ours, "peer": partial(read_each, spectra)}
        print_row(f"read_data, {n:,} files of 1,000 points", *best_times(jobs, budget=0).values())

    print("\n| command, on 200 × 1,000 | time |\n|---|---|")
    for line in (
        "fit data.csv --y Class --components 5 --save model --out out.csv",
        "fit data.csv --y Class --permutations 999",
        "fit data.csv --y Class --roc roc.png --report report.html",
        "predict model data.csv",
        "measures out.csv --true true --pred assigned",
    ):
        seconds = best_times({line: partial(command, folder, line)}, budget=0)[line]
        print(f"| `{line}` | {seconds:.2f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
