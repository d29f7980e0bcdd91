"""Time PCA, OPLS-DA's permutations and the choice of `keep`: python benchmarks/latent.py"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_header, race

import chemclass as cc

SACURINE = Path(__file__).parents[2] / "shared" / "data" / "sacurine"
KEEP = [1, 2, 3, 5, 10, 15, 20, 30, 50, 100]


def samples(n, p, n_classes=2):
    """Classes that overlap in ten latent variables, under noise and off the origin."""
    rng = np.random.default_rng(0)
    y = np.arange(n) % n_classes
    latent = rng.normal(size=(n, 10)) + 0.5 * rng.normal(size=(n_classes, 10))[y]
    return latent @ rng.normal(size=(10, p)) + rng.normal(size=(n, p)) + 5, y


def urine():
    """Give the sacurine data if they lie beside the checkout, or else a table of their size."""
    if not SACURINE.is_dir():
        return "183 × 109", *samples(183, 109)
    X = pd.read_csv(SACURINE / "dataMatrix.tsv", sep="\t", index_col=0).T
    gender = pd.read_csv(SACURINE / "sampleMetadata.tsv", sep="\t", index_col=0).gender[X.index]
    return "sacurine", np.ascontiguousarray(X), (gender == "M").to_numpy(int)


def permutations(name, X, y, function):
    """R²Y takes one more fit, to all rows."""
    folds = [*StratifiedKFold(7).split(X, y), *[(np.s_[:], np.s_[:])] * (function is cc.r2_q2)]

    def refit_loop():
        rng = np.random.default_rng(0)
        for labels in [y, *(rng.permutation(y) for _ in range(100))]:
            for train, test in folds:
                PLSRegression(3).fit(X[train], labels[train]).predict(X[test])

    race(
        f"OPLS-DA, 100 permutations of 7 folds, `{function.__name__}`, {name}",
        lambda: function(cc.OPLSDA(2), X, y, cv=7, n_permutations=100),
        refit_loop,
        20,
    )


def keep(name, X, y):
    folds = list(StratifiedKFold(5).split(X, y))

    def refit_loop():
        for count in KEEP:
            for train, test in folds:
                cc.SparsePLSDA(3, count).fit(X[train], y[train]).assign(X[test])

    race(
        f"sparse PLS-DA, 10 values of `keep`, {name}",
        lambda: cc.select_parameter(cc.SparsePLSDA(3), X, y, "keep", KEEP, cv=folds),
        refit_loop,
        5,
    )


def pca(n, p, scaling, solver):
    X, theirs = samples(n, p)[0], PCA(5, svd_solver=solver)
    theirs = make_pipeline(StandardScaler(), theirs) if scaling == "auto" else theirs
    race(
        f"PCA with scores, {n:,} × {p:,}, {scaling}, against `{solver}`",
        lambda: cc.PCA(5, scaling).fit(X).x_scores_,
        lambda: theirs.fit_transform(X),
        1,
    )


def main():
    print_header("refitting `PLSRegression`")
    for function in (cc.permutation_test, cc.r2_q2):
        permutations(*urine(), function)
    print_header("refitting `SparsePLSDA`")
    keep(*urine())
    keep("90 × 500, 3 classes", *samples(90, 500, 3))
    keep("100 × 5,000", *samples(100, 5000))
    print_header("scikit-learn's `PCA`")
    for scaling in ("auto", "cent"):
        pca(200, 20_000, scaling, "full")
        pca(20_000, 200, scaling, "full")
        pca(20_000, 200, scaling, "covariance_eigh")


if __name__ == "__main__":
    main()
