"""Time the class models' selection against other libraries: python benchmarks/class_models.py"""

from functools import partial

import numpy as np
import pandas as pd
from ddsimca import ddsimca
from sklearn.neighbors import KernelDensity
from timing import print_header, race

import chemclass as cc

N_FOLDS = 5
N_COMPONENTS = 10


def samples(n_rows, n_variables):
    """Give two classes that share five latent variables."""
    rng = np.random.default_rng(0)
    y = np.where(np.arange(n_rows) < n_rows // 2, "genuine", "other")
    X = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_variables))
    X += rng.normal(size=X.shape) + np.outer(y == "other", rng.normal(size=n_variables))
    return X, y


def folds(y):
    for fold in range(N_FOLDS):
        held_out = np.arange(len(y)) % N_FOLDS == fold
        yield ~held_out & (y == "genuine"), held_out


def our_simca(X, y):
    model, cv = (
        cc.SIMCA(target="genuine", alpha=0.05, limits="training"),
        cc.VenetianBlinds(N_FOLDS),
    )
    return cc.select_components(model, X, y, cv, max_components=N_COMPONENTS).conf_mats[:, :, 0]


def their_simca(table, y):
    """One ddsimca model per fold, since it too judges every component count at once."""
    return sum(
        ddsimca(table[train], N_COMPONENTS, scale=True)
        .predict(table[test], alpha=0.05)
        .outcomes[["TP", "FP"]]
        .to_numpy()
        for train, test in folds(y)
    )


def our_potentials(X, y):
    model = cc.PotentialFunctions(percentile=95, n_components=None, target="genuine")
    return cc.select_parameter(model, X, y, cv=cc.VenetianBlinds(N_FOLDS))


def their_potentials(X, y):
    for train, test in folds(y):
        scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0, ddof=1)
        for smoothing in cc.PotentialFunctions.tuned_values:
            KernelDensity(bandwidth=smoothing).fit(scaled[train]).score_samples(
                scaled[train | test]
            )


def main():
    print_header("ddsimca")
    for shape in [(180, 13), (120, 570), (400, 2000), (2000, 200), (20_000, 50)]:
        X, y = samples(*shape)
        table = pd.DataFrame(X).rename(columns=str)
        table.insert(0, "Class", y)
        ours, theirs = partial(our_simca, X, y), partial(their_simca, table, y)
        np.testing.assert_array_equal(ours(), theirs())
        race("SIMCA's components, {} × {}".format(*shape), ours, theirs, target=2)

    print_header("KernelDensity")
    for shape in [(180, 13), (1000, 20)]:
        data = samples(*shape)
        ours, theirs = partial(our_potentials, *data), partial(their_potentials, *data)
        race("potentials' smoothing, {} × {}".format(*shape), ours, theirs)


if __name__ == "__main__":
    main()
