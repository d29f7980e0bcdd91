"""PLS-DA's validation, fit and prediction against ikpls and scikit-learn.

Run `python benchmarks/plsda.py [selection] [permutations] [single]`; all three by default.
"""

import contextlib
import io
import sys
from functools import partial
from itertools import product

import numpy as np
from ikpls import numpy as plain_ikpls
from ikpls.fast_cross_validation import numpy as fast_ikpls
from sklearn.cross_decomposition import PLSRegression
from timing import best_times, duration, print_header, print_row

import chemclass as cc
from chemclass import toolbox

# samples, variables, classes, folds, components, target
SHAPES = [
    (200, 2_000, 4, 10, 20, 2),
    (150, 1_000, 3, 150, 15, 2),
    (100, 20_000, 2, 7, 10, 2),
    (2_000, 1_000, 6, 10, 20, 2),
    (20_000, 100, 5, 10, 20, 2),
]
OTHER_SHAPES = [
    (178, 13, 3, 5, 10, 1),
    (60, 400, 2, 5, 10, None),
    (500, 300, 8, 5, 15, None),
    (5_000, 300, 3, 5, 20, None),
    (1_000, 30, 2, 10, 10, None),
]
AUTOSCALED = {"center_X": True, "center_Y": True, "scale_X": True, "scale_Y": False, "ddof": 1}
N_PERMUTATIONS = 999


def spectra(n, p, n_classes):
    """Mixtures of 30 Gaussian bands whose amounts differ a little by class, with 1% noise."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(n) % n_classes)
    centres, widths = rng.uniform(0, 1, (30, 1)), rng.uniform(0.01, 0.1, (30, 1))
    bands = np.exp(-(((np.linspace(0, 1, p) - centres) / widths) ** 2))
    amounts = 5 + rng.normal(size=(n, 30)) + 0.5 * rng.normal(size=(n_classes, 30))[y]
    return amounts @ bands + 0.05 * rng.normal(size=(n, p)), y


def held_out_responses(_, responses):
    return responses


def ikpls_run(module, algorithm, n_jobs, X, Y, n_components, folds):
    model = module.PLS(algorithm=algorithm, **AUTOSCALED)
    with contextlib.redirect_stdout(io.StringIO()):
        model.cross_validate(
            X, Y, n_components, folds, held_out_responses, n_jobs=n_jobs, verbose=0
        )


def fastest_ikpls(X, y, n_folds, n_components):
    """Try its algorithms, both kinds of cross-validation and job counts; give the fastest."""
    data = X, np.eye(y.max() + 1)[y], n_components, np.arange(len(y)) % n_folds
    # Algorithm 2 forms a variables × variables matrix for each fold.
    algorithms = (1, 2) if X.shape[1] <= 2_000 else (1,)
    forms = {
        f"{'fast' if module is fast_ikpls else 'plain'} #{algorithm}, {n_jobs} job(s)": partial(
            ikpls_run, module, algorithm, n_jobs, *data
        )
        for module, algorithm, n_jobs in product((plain_ikpls, fast_ikpls), algorithms, (1, 2))
    }
    times = {name: best_times({name: form}, budget=0.2)[name] for name, form in forms.items()}
    best = min(times, key=times.get)
    return best, forms[best]


def sklearn_loop(X, y, n_folds, n_components):
    Y = np.eye(y.max() + 1)[y]
    for train, test in cc.VenetianBlinds(n_folds).split(X):
        PLSRegression(n_components).fit(X[train], Y[train]).predict(X[test])


def time_selection(n, p, n_classes, n_folds, n_components, target):
    X, y = spectra(n, p, n_classes)
    form, peer = fastest_ikpls(X, y, n_folds, n_components)
    cv = cc.VenetianBlinds(n_folds)
    ours = partial(cc.select_components, cc.PLSDA(), X, y, cv, max_components=n_components)
    times = best_times({"ours": ours, "peer": peer})
    job = f"{n:,} × {p:,}, {n_classes} classes, {n_folds} folds, {n_components} components"
    print_row(f"{job} ({form})", times["ours"], times["peer"], target)
    return times["ours"], times["peer"]


def selection():
    print_header("ikpls")
    times = [time_selection(*shape) for shape in SHAPES]
    print_row("geometric mean of those five", *np.exp(np.log(times).mean(axis=0)), 3)
    for shape in OTHER_SHAPES:
        time_selection(*shape)


def permutations():
    """ikpls repeats the same work for each label set, so one is timed and multiplied."""
    print_header("ikpls")
    X, y = spectra(100, 5_000, 2)
    test = partial(cc.permutation_test, cc.PLSDA(5), X, y, 7, n_permutations=N_PERMUTATIONS)
    form, single = fastest_ikpls(X, y, 7, 5)
    times = best_times({"ours": test, "peer": single})
    theirs = (N_PERMUTATIONS + 1) * times["peer"]
    print_row(f"999 permutations, 100 × 5,000, 7 folds ({form})", times["ours"], theirs, 100)

    train = np.arange(100) % 7 > 0
    form, inner = fastest_ikpls(X[train], y[train], 6, 10)
    double = partial(test, inner_cv=6, max_components=10)
    times = best_times({"ours": double, "inner": inner, "outer": single})
    theirs = (N_PERMUTATIONS + 1) * (7 * times["inner"] + times["outer"])
    print_row(f"the same of double cross-validation, 7 × 6 ({form})", times["ours"], theirs, 100)


def time_single(n, p, n_classes):
    X, y = spectra(n, p, n_classes)
    Y, numbers, cv = np.eye(n_classes)[y], y + 1, cc.VenetianBlinds(10)
    ours, theirs = cc.PLSDA(10), PLSRegression(10)
    quick = [plain_ikpls.PLS(algorithm=a, **AUTOSCALED) for a in ((1, 2) if n > p else (1,))]
    fits = best_times(
        {"ours": partial(ours.fit, X, y), "sklearn": partial(theirs.fit, X, Y)}
        | {"toolbox": partial(toolbox.plsdafit, X, numbers, 10, "auto", "bayes")}
        | {f"ikpls{i}": partial(model.fit, X, Y, 10) for i, model in enumerate(quick)},
        budget=0.5,
    )
    struct = toolbox.plsdafit(X, numbers, 10, "auto", "bayes")
    times = best_times(
        {
            "assign": partial(ours.assign, X),
            "sklearn": partial(theirs.predict, X),
            "ikpls": partial(quick[0].predict, X, n_components=10),
            "pred": partial(toolbox.plsdapred, X, struct),
            "cv": partial(cc.cross_validate, ours, X, y, cv),
            "sklearn cv": partial(sklearn_loop, X, y, 10, 10),
            "toolbox cv": partial(toolbox.plsdacv, X, numbers, 10, "auto", "vene", 10, "bayes"),
            "select": partial(cc.select_components, ours, X, y, cv, None, min(p, 20) - 1),
            "compsel": partial(toolbox.plsdacompsel, X, numbers, "auto", "vene", 10, "bayes"),
        },
        budget=0.3,
    )
    best_fit = min(time for name, time in fits.items() if name.startswith("ikpls"))
    rows = {
        "fit": (fits["ours"], fits["toolbox"], best_fit, fits["sklearn"]),
        "predict": (times["assign"], times["pred"], times["ikpls"], times["sklearn"]),
        "10-fold validation": (times["cv"], times["toolbox cv"], None, times["sklearn cv"]),
        "selection": (times["select"], times["compsel"], None, None),
    }
    for job, (native, *others) in rows.items():
        cells = ["" if t is None else f"{duration(t)} ({t / native:.1f}×)" for t in others]
        print(f"| {job}, {n:,} × {p:,} | {duration(native)} | {' | '.join(cells)} |", flush=True)


def single():
    print("\n| job | native | toolbox routines | ikpls | scikit-learn |\n|---|---|---|---|---|")
    for shape in ((178, 13, 3), (200, 2_000, 4), (20_000, 100, 5)):
        time_single(*shape)


if __name__ == "__main__":
    for part in (selection, permutations, single):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
