"""Time the measures and the ROC curves against scikit-learn: python benchmarks/measures.py"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn import metrics
from timing import print_header, race

from chemclass.measures import classification_measures, roc

N_CLASSES = 5
NAMES = np.array(["Crete", "Italy", "Portugal", "Spain", "Tunisia"])
MEASURES = (
    *("tp", "fp", "fn", "tn", "support", "sensitivity", "specificity", "precision", "npv"),
    *("fpr", "fnr", "f1", "youden", "markedness"),
    *("accuracy", "ner", "er", "not_ass", "nmc", "mcc", "kappa"),
)


def all_measures(y_true, y_pred):
    result = classification_measures(y_true, y_pred)
    return {name: getattr(result, name) for name in ("conf_mat", *MEASURES)}


def our_curves(y_true, scores):
    result = roc(y_true, scores)
    return result.fpr, result.tpr, result.thresholds, result.auc


def their_curves(y_true, scores):
    curves = [metrics.roc_curve(y_true == g, scores[:, g]) for g in range(N_CLASSES)]
    return curves, [metrics.auc(fpr, tpr) for fpr, tpr, _ in curves]


def main():
    rng = np.random.default_rng(0)
    kinds = {
        "integer": lambda codes: codes,
        "text": lambda codes: NAMES[codes],
        "pandas text": lambda codes: pd.Series(NAMES[codes]),
    }
    print_header("scikit-learn's confusion_matrix")
    for kind, n, target in [
        ("integer", 100, 1),
        ("integer", 1_000_000, None),
        ("integer", 10_000_000, 10),
        ("text", 100, 1),
        ("text", 1_000_000, 1),
        ("pandas text", 100_000, 1),
    ]:
        true = rng.integers(N_CLASSES, size=n)
        predicted = np.where(rng.random(n) < 0.8, true, rng.integers(N_CLASSES, size=n))
        labels = kinds[kind](true), kinds[kind](predicted)
        assert (
            all_measures(*labels)["conf_mat"][:, :-1] == metrics.confusion_matrix(*labels)
        ).all()
        job = f"all measures, {n:,} {kind} labels"
        race(
            job, partial(all_measures, *labels), partial(metrics.confusion_matrix, *labels), target
        )

    print_header("scikit-learn's roc_curve and auc")
    for n, target in [(100, 1), (100_000, None), (1_000_000, 4)]:
        true = rng.integers(N_CLASSES, size=n)
        scores = rng.normal(size=(n, N_CLASSES)) + np.eye(N_CLASSES)[true]
        assert np.allclose(our_curves(true, scores)[-1], their_curves(true, scores)[-1])
        job = f"curves and AUCs, {n:,} × {N_CLASSES} scores"
        race(job, partial(our_curves, true, scores), partial(their_curves, true, scores), target)


if __name__ == "__main__":
    main()
