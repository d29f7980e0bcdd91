"""Searches over treatments, the selectors and one fit, against loops over ikpls and scikit-learn.

Run `python benchmarks/selection.py [searches] [selectors] [fits] [memory]`; all by default.
"""

import sys
from functools import partial
from itertools import product

import numpy as np
from ikpls.numpy import PLS
from memory import measure
from plsda import AUTOSCALED, spectra
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from timing import best_times, print_header, print_row

import chemclass as cc


def snv(X):
    return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, ddof=1, keepdims=True)


TREATMENTS = {
    "none": lambda X: X,
    "snv": snv,
    "der1": partial(np.gradient, axis=1),
    "savgol:15:2:1": lambda X: savgol_filter(X, 15, 2, 1),
    "savgol:15:2:2": lambda X: savgol_filter(X, 15, 2, 2),
    "snv+savgol:15:2:1": lambda X: savgol_filter(snv(X), 15, 2, 1),
}
GRID = {"row_treatment": list(TREATMENTS), "scaling": ["cent", "auto"]}
FOLDS = 5


def ikpls_fit(X, Y, count, scaled=True):
    # Its second algorithm is the faster on tall data.
    model = PLS(algorithm=1 + (len(X) > 3 * X.shape[1]), **AUTOSCALED | {"scale_X": scaled})
    model.fit(X, Y, min(count, X.shape[1]))
    return model


def membership(y):
    """Give the 0/1 table; one column serves for two classes, and is quicker."""
    return np.eye(y.max() + 1)[y, int(y.max() == 1) :]


def ikpls_search(X, y):
    """One repeat of double validation: the other outer folds are the inner ones."""
    Y, numbers = membership(y), np.arange(len(y)) % FOLDS
    best = [(np.inf,)] * FOLDS
    for treat, scaled in product(TREATMENTS.values(), (False, True)):
        treated = treat(X)
        for outer in range(FOLDS):
            wrong = np.zeros(20)
            for inner in set(range(FOLDS)) - {outer}:
                train, test = (numbers != outer) & (numbers != inner), numbers == inner
                responses = ikpls_fit(treated[train], Y[train], 20, scaled).predict(treated[test])
                assigned = responses.argmax(axis=-1) if y.max() > 1 else responses[..., 0] > 0.5
                wrong += (assigned != y[test]).sum(axis=1)
            if wrong.min() < best[outer][0]:
                best[outer] = wrong.min(), treated, scaled, int(wrong.argmin()) + 1
    for outer, (_, treated, scaled, count) in enumerate(best):
        train = numbers != outer
        ikpls_fit(treated[train], Y[train], count, scaled).predict(treated[~train], count)


def grid_search_part(X, y):
    """One of the 20 pairs of outer and inner fold, and 2 of the 20 counts with the same mean."""
    steps = [("rows", FunctionTransformer()), ("columns", StandardScaler())]
    grid = {"rows__func": list(TREATMENTS.values()), "columns__with_std": [False, True]}
    numbers = np.arange(len(y)) % FOLDS
    GridSearchCV(
        Pipeline([*steps, ("pls", PLSRegression(scale=False))]),
        grid | {"pls__n_components": [5, 16]},
        scoring=lambda model, X, Y: (model.predict(X).argmax(axis=1) == Y.argmax(axis=1)).mean(),
        cv=PredefinedSplit(np.where(numbers == 1, 0, -1)[numbers > 0]),
        refit=False,
    ).fit(X[numbers > 0], np.eye(y.max() + 1)[y[numbers > 0]])


def searches():
    """The peers repeat the same work in each repeat, so one is timed and multiplied."""
    rows = []
    for n, p, n_classes in ((200, 2_000, 4), (200, 2_000, 2), (60, 400, 3), (500, 1_000, 3)):
        X, y = spectra(n, p, n_classes)
        ours = partial(cc.double_cross_validate, cc.PLSDA(), X, y, grid=GRID, max_components=20)
        jobs = {repeats: partial(ours, n_repeats=repeats) for repeats in (1, 5)}
        peers = {"ikpls": ikpls_search} | ({"sklearn": grid_search_part} if not rows else {})
        times = best_times(jobs | {k: partial(f, X, y) for k, f in peers.items()}, budget=0.1)
        rows.append((f"{n:,} × {p:,}, {n_classes} classes", times, n == 200))
    for peer, title, factor, target in (
        ("ikpls", "loop over ikpls", 1, 6),
        ("sklearn", "nested GridSearchCV, scaled from 1/200", 200, 100),
    ):
        print_header(title)
        for (shape, times, judged), repeats in product(rows, (1, 5)):
            if peer in times:
                job = f"double validation of 6 × 2 × 20 candidates, {shape}, {repeats} repeat(s)"
                theirs = repeats * factor * times[peer]
                print_row(job, times[repeats], theirs, target if judged else None)


def ikpls_errors(X, Y, count=10):
    squares, numbers = 0, np.arange(len(X)) % FOLDS
    for test in numbers == np.arange(FOLDS)[:, None]:
        residuals = ikpls_fit(X[~test], Y[~test], count).predict(X[test]) - Y[test]
        squares += np.square(residuals).sum(axis=(1, 2))
    return squares


def ikpls_ipls(X, Y, fitted):
    """Make the same additions as ours did, so that both try the same candidates."""
    left, kept = dict(enumerate(np.array_split(np.arange(X.shape[1]), 20))), np.arange(0)
    for taken in [*fitted.selected_, None]:
        for interval in left.values():
            ikpls_errors(X[:, np.append(kept, interval)], Y)
        kept = np.append(kept, left.pop(taken, kept))


def ikpls_cars(X, Y, _):
    rng, p = np.random.default_rng(0), X.shape[1]
    kept = np.arange(p)
    for allowed in np.rint(np.geomspace(p, 2, 50)).astype(int)[np.r_[1:50, 49]]:
        subset, rows = X[:, kept], rng.permutation(len(X))[: 4 * len(X) // 5]
        count = int(ikpls_errors(subset, Y).argmin()) + 1
        weights = np.linalg.norm(ikpls_fit(subset[rows], Y[rows], count).B[-1], axis=1)
        heaviest = np.argsort(-weights)[:allowed]
        drawn = rng.multinomial(p, weights[heaviest] / weights[heaviest].sum()) > 0
        drawn[:2] = True
        kept = kept[heaviest[drawn]]


def selectors():
    print_header("the same as a loop over ikpls")
    rivals = (cc.steps.IntervalPLS(), ikpls_ipls, 5), (cc.steps.CARS(), ikpls_cars, 2)
    shapes = (200, 1_000, 2), (200, 1_000, 4), (60, 400, 3), (500, 1_000, 2)
    for (step, loop, target), (n, p, n_classes) in product(rivals, shapes):
        X, y = spectra(n, p, n_classes)
        peer = partial(loop, X, membership(y), step.fit(X, y))
        times = best_times({"ours": partial(step.fit, X, y), "peer": peer}, budget=0.1)
        job = f"{step._short_name}, {n:,} × {p:,}, {n_classes} classes"
        print_row(job, times["ours"], times["peer"], target if n == 200 else None)


def fits():
    print_header("ikpls")
    for n, p, n_classes in ((200, 2_000, 4), (20_000, 100, 5), (178, 13, 3), (1_000, 10_000, 3)):
        X, y = spectra(n, p, n_classes)
        peer = partial(ikpls_fit, X, np.eye(n_classes)[y], 10)
        times = best_times({"ours": partial(cc.PLSDA(10).fit, X, y), "peer": peer}, budget=0.5)
        job = f"one fit of 10 components, {n:,} × {p:,}, {n_classes} classes"
        print_row(job, times["ours"], times["peer"], 1 if n in (200, 20_000) else None)


def memory():
    """The bound is three times X, which is itself not in the peak, plus 500 MB."""
    print("\n| job | X | peak |\n|---|---|---|")
    X, y = spectra(400, 30_000, 2)
    grid = GRID | {"row_treatment": ["snv+savgol:15:2:1", "msc", "snv+vip"]}
    search = partial(cc.double_cross_validate, cc.PLSDA(), X, y, 3, n_repeats=1, max_components=5)
    measure("double validation of 6 settings, with MSC and VIP", X, partial(search, grid=grid))
    measure("cars", X, partial(cc.steps.CARS().fit, X, y))
    X, y = spectra(100, 1_000, 2)
    grid = GRID | {"row_treatment": [f"savgol:{window}:2:1" for window in range(5, 105, 2)]}
    measure("100 settings", X, partial(cc.double_cross_validate, cc.PLSDA(), X, y, grid=grid))


if __name__ == "__main__":
    for part in (searches, selectors, fits, memory):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
