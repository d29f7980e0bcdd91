"""Every method with its defaults on five real data sets: python benchmarks/methods.py [METHOD ...]

Each cell is the held-out NER, with unassigned samples counted as errors, and the processor time of
the whole command over that of PLS-DA's. The studies run in this process, so the time to start a
command is measured once, and added. The files are other people's, and must lie in ../shared/data.
"""

import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from timing import best_times, print_header, print_row

from chemclass import SVM
from chemclass.models.catalog import estimators
from chemclass.study.data import Files
from chemclass.study.run import run_study
from chemclass.study.settings import Study

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = {
    "sediment": Files(f"{DATA}/sediment.mat", "class_train", "Xtrain_log"),
    "olive": Files(f"{DATA}/FTIR_Spectra_olive_oils.csv", "Wavenumbers"),
    "milk": Files(f"{DATA}/milk-powder.csv", "labels"),
    "elements": Files(f"{DATA}/plsda3_train.csv", "Class"),
    "sacurine": Files(
        f"{DATA}/sacurine/dataMatrix.tsv", "gender", metadata=f"{DATA}/sacurine/sampleMetadata.tsv"
    ),
}
SLOWEST, SLOWEST_SVM = 10, 1.5


def starting_time():
    """Time the imports of `chemclass fit`, in a new interpreter."""
    times = []
    for _ in range(3):
        code = "import chemclass.cli.fit, time; print(time.process_time())"
        times.append(float(subprocess.check_output([sys.executable, "-c", code])))
    return min(times)


def outcome(method, files):
    """Give the NER, the seconds, and what went wrong."""
    start = time.process_time()
    with warnings.catch_warnings(record=True, action="always") as caught:
        analysis = run_study(Study(files, method)).analysis
        repr(analysis)
    seconds, validation = time.process_time() - start, analysis.validation
    strict = validation.class_param.strict()
    faults = {
        "at chance": bool(validation.verdict),
        # Leaving most samples unassigned can beat chance, and yet get fewer right than guessing.
        "not above 1/G": strict.intervals().ner[0] <= 1 / len(validation.classes),
        "no convergence": any(issubclass(w.category, ConvergenceWarning) for w in caught),
    }
    return strict.ner, seconds, [fault for fault, found in faults.items() if found]


def defaults(methods):
    start = starting_time()
    plsda = {name: outcome("plsda", files) for name, files in SETS.items()}
    print(f"| method | {' | '.join(SETS)} |\n|{'---|' * (len(SETS) + 1)}")
    cells = [f"{ner:.2f}, {start + seconds:.1f} s" for ner, seconds, _ in plsda.values()]
    print(f"| plsda | {' | '.join(cells)} |", flush=True)
    for method in methods:
        cells = []
        for name, files in SETS.items():
            try:
                ner, seconds, faults = outcome(method, files)
            except ValueError as refusal:
                cells.append(f"refused: {str(refusal).partition('.')[0]}")
                continue
            ratio = (start + seconds) / (start + plsda[name][1])
            faults += ["too slow"] * (ratio > SLOWEST)
            cells.append(", ".join([f"{ner:.2f}", f"{ratio:.1f}×", *(f"**{f}**" for f in faults)]))
        print(f"| {method} | {' | '.join(cells)} |", flush=True)


def svm_fits():
    print_header("scaler and SVC")
    for name, files in SETS.items():
        data = files.read().train
        X, y = np.asarray(data.table), data.y
        for kernel in ("linear", "rbf"):
            peer = make_pipeline(StandardScaler(), SVC(kernel=kernel, class_weight="balanced"))
            jobs = {"ours": partial(SVM(kernel).fit, X, y), "theirs": partial(peer.fit, X, y)}
            times = best_times(jobs, budget=0.1)
            print_row(f"{kernel} SVM, {name}", *times.values(), round(1 / SLOWEST_SVM, 2))


if __name__ == "__main__":
    chosen = sys.argv[1:] or [method for method in estimators() if method != "plsda"]
    defaults(chosen)
    if "svm" in chosen:
        svm_fits()
