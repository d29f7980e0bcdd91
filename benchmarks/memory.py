"""Peak memory of long validations, and of assigning an image that stays on disk."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from plsda import spectra

import chemclass as cc


def measure(job, X, run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    shape = f"{len(X):,} × {X.shape[1]:,}"
    print(f"| {job}, {shape} | {X.nbytes / 1e6:,.1f} MB | {peak / 1e6:.0f} MB |", flush=True)


def main(folder):
    print("| job | X | peak |\n|---|---|---|")
    model = cc.PLSDA(5)
    X, y = spectra(20_000, 100, 5)
    measure(
        "selection, 200 bootstrap draws",
        X,
        lambda: cc.select_components(model, X, y, cc.Bootstrap(200)),
    )
    X, y = spectra(300, 50_000, 4)
    measure("leave one out", X, lambda: cc.cross_validate(model, X, y, cc.VenetianBlinds(300)))
    X, y = spectra(1_000, 40_000, 2)
    corrected = cc.PLSDA(row_treatment="msc")
    measure(
        "double validation with MSC",
        X,
        lambda: cc.double_cross_validate(corrected, X, y, 3, n_repeats=1),
    )
    X, y = spectra(100, 5_000, 2)
    measure(
        "9,999 permutations, double",
        X,
        lambda: cc.permutation_test(model, X, y, n_permutations=9_999, double=True),
    )
    X, y = spectra(200, 200, 11)
    model = cc.PLSDA(10, row_treatment="snv").fit(X, y)
    image = np.lib.format.open_memmap(folder / "image.npy", "w+", np.float32, (2_000_000, 200))
    image.reshape(-1, *X.shape)[:] = X
    measure("assigning a memory-mapped image", image, lambda: model.assign(image))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
