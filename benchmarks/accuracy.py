"""The test error of `Consensus()` on real files, against scikit-learn and published results.

Usage: python benchmarks/accuracy.py [FOLDER] [--splits N]

These files were used in development: the consensus was designed on repeated random splits of
them, with other seeds. So the figures flatter it somewhat, the archive's fixed splits included,
whose test rows took part in those random splits.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import chemclass as cc

# Test errors in per cent of WEASEL 2, the best of the archive's 40 published classifiers.
PUBLISHED = {"Beef": 10.0, "OliveOil": 3.3, "Rock": 14.0, "Strawberry": 2.2}
TARGET = 5.5
FIRST_SEED = 1000
MOST_TRAINING_ROWS = 300
# Shrinkage LDA takes a minute on Rock's 2,844 variables, so it gets every third.
MOST_LDA_VARIABLES = 1000


def archive_parts(folder, name):
    return [np.loadtxt(folder / "spectra" / f"{name}_{part}.tsv") for part in ("TRAIN", "TEST")]


def real_sets(folder):
    """Give each set's name, X, classes and replicates."""
    for name in PUBLISHED:
        table = np.vstack(archive_parts(folder, name))
        yield name, table[:, 1:], table[:, 0].astype(int), None
    oils = pd.read_csv(folder / "FTIR_Spectra_olive_oils.csv", header=None, index_col=0, dtype=str)
    yield "olive oils", oils[3:].T.to_numpy(float), oils.iloc[2].to_numpy(str), list(oils.iloc[0])
    for name, file, y in (
        ("milk powder", "milk-powder.csv", "labels"),
        ("elements", "plsda3_train.csv", "Class"),
        ("molecules", "molecules_string_labels.mat", "class_label"),
    ):
        data = cc.read_data(folder / file, y)
        yield name, data.X, data.y, data.groups
    sediment = loadmat(folder / "sediment.mat")
    yield "sediment", sediment["Xtrain_log"], sediment["class_train"].ravel(), None
    urine, samples = (
        pd.read_csv(folder / "sacurine" / f"{name}.tsv", sep="\t", index_col=0)
        for name in ("dataMatrix", "sampleMetadata")
    )
    yield "sacurine", urine[samples.index].T.to_numpy(), samples["gender"].to_numpy(str), None


def consensus(X, y, groups, new):
    return cc.Consensus().fit(X, y, groups).predict(new)


def shrinkage_lda(X, y, groups, new):
    kept = np.s_[:, :: -(-X.shape[1] // MOST_LDA_VARIABLES)]
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    return model.fit(X[kept], y).predict(new[kept])


def tuned_svc(X, y, groups, new):
    grid = {"C": [1, 10, 100, 1000, 10_000], "gamma": np.array([0.001, 0.01, 0.1, 1]) / X.shape[1]}
    search = GridSearchCV(SVC(), grid, cv=StratifiedKFold(4, shuffle=True, random_state=0))
    return make_pipeline(StandardScaler(), search).fit(X, y).predict(new)


RIVALS = {"Consensus": consensus, "shrinkage LDA": shrinkage_lda, "tuned RBF SVC": tuned_svc}


def print_line(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def repeated_splits(folder, n_splits):
    print(f"\nTest error in per cent, and 1 - NER in brackets: {n_splits} random splits\n")
    print_line("set", RIVALS)
    print_line("---", ["---"] * len(RIVALS))
    means = []
    for name, X, y, groups in real_sets(folder):
        share, errors = max(0.5, 1 - MOST_TRAINING_ROWS / len(y)), []
        for seed in range(FIRST_SEED, FIRST_SEED + n_splits):
            train, test = cc.hold_out(X, y, groups, test_size=share, random_state=seed)
            own = None if groups is None else np.asarray(groups)[train]
            for rival in RIVALS.values():
                predicted = rival(X[train], y[train], own, X[test])
                scores = (accuracy_score, balanced_accuracy_score)
                errors.append([100 * (1 - score(y[test], predicted)) for score in scores])
        means.append(np.reshape(errors, (n_splits, -1, 2)).mean(axis=0))
        print_line(name, (f"{plain:.1f} ({balanced:.1f})" for plain, balanced in means[-1]))
    print_line("mean", (f"{plain:.1f} ({balanced:.1f})" for plain, balanced in np.mean(means, 0)))


def fixed_splits(folder):
    print("\nTest error in per cent on the UCR archive's fixed splits\n")
    errors = []
    for name in PUBLISHED:
        train, test = archive_parts(folder, name)
        predicted = consensus(train[:, 1:], train[:, 0], None, test[:, 1:])
        errors.append(100 * np.mean(predicted != test[:, 0]))
    print_line("", [*PUBLISHED, "mean"])
    print_line("---", ["---"] * (len(PUBLISHED) + 1))
    for name, row in (("Consensus", errors), ("WEASEL 2", list(PUBLISHED.values()))):
        print_line(name, (f"{error:.1f}" for error in [*row, np.mean(row)]))
    print(
        f"\nThe target is a mean of {TARGET}: {'met' if np.mean(errors) <= TARGET else 'missed'}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--splits", type=int, default=4)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    repeated_splits(Path(arguments.folder), arguments.splits)
    fixed_splits(Path(arguments.folder))
