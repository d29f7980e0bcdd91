"""Simulate whether stated levels hold: python benchmarks/levels.py [RUNS]"""

import sys

import numpy as np

import chemclass as cc

N_RUNS = int(sys.argv[1]) if sys.argv[1:] else 150
#: Class sizes, variables, and the distance between the classes for no, weak and strong signal.
DESIGNS = [((20, 20), 50, (0, 1.3, 2.9)), ((50, 50), 10, (0, 0.6, 2)), ((15, 60), 30, (0, 1, 2.5))]


def two_classes(rng, sizes, width, distance):
    y = np.repeat([0, 1], sizes)
    return rng.normal(size=(len(y), width)) + y[:, None] * distance / width**0.5, y


def covers(result, truth):
    (_, low), (_, high) = result.roc().auc_interval()
    ner = result.intervals().ner
    return low <= truth.auc[1] <= high, ner.low <= truth.class_param.ner <= ner.high


def coverage(rng, *design):
    """The truth is what the model that is fitted to all rows achieves on 4,000 new samples."""
    new, runs = two_classes(rng, (2000, 2000), *design[1:]), []
    for _ in range(N_RUNS):
        X, y = two_classes(rng, *design)
        model, search = cc.PLSDA(2), cc.Search(cc.PLSDA(), max_components=4)
        fixed, chosen = (
            cc.evaluate(m.fit(X, y), *new, "none", "training") for m in (model, search)
        )
        single = covers(cc.cross_validate(model, X, y), fixed)
        double = covers(cc.double_cross_validate(search, X, y), chosen)
        drawn = covers(cc.cross_validate(model, X, y, cc.Bootstrap(50)), fixed)
        runs.append([fixed.auc[1], *single, *double, *drawn])
    return np.mean(runs, axis=0)


def rejections(rng, n_samples, width):
    """Give the share of new members that each model of 5 components rejects at alpha 0.05."""
    models = [m(5, limits=kind) for m in (cc.SIMCA, cc.UNEQ) for kind in ("held-out", "training")]
    runs = []
    for _ in range(N_RUNS // 3):
        X = rng.normal(size=(n_samples + 200, 3)) @ rng.normal(size=(3, width))
        X += rng.normal(size=X.shape)
        runs.append([m.fit(X[:n_samples]).accepted(X[n_samples:])[:, 1].mean() for m in models])
    return np.mean(runs, axis=0)


def main():
    rng = np.random.default_rng(2)
    print("Coverage of 95% intervals (AUC, NER) in single, double and bootstrap validation")
    for sizes, width, distances in DESIGNS:
        for distance in distances:
            auc, *shares = coverage(rng, sizes, width, distance)
            print(f"{sizes} × {width}, true AUC {auc:.2f}:", *(f"{s:4.0%}" for s in shares))
    print("\nNew members rejected by SIMCA and UNEQ (held-out limits, training limits)")
    for shape in [(10, 100), (30, 500), (15, 10), (100, 20)]:
        print("{} × {}:".format(*shape), *(f"{s:6.1%}" for s in rejections(rng, *shape)))


if __name__ == "__main__":
    main()
