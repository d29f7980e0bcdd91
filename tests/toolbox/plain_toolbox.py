"""The toolbox's formulas, written slowly and obviously, so that they round unlike chemclass.

Each routine gives only the fields that rounding can decide, and those that identify the struct.
"""

import numpy as np
from plain import nipals
from scipy import stats

from chemclass.toolbox import Struct, calc_class_param, calc_class_param_classmodelling


def mean(values):
    return sum(values) / len(values)


def sd(values):
    return np.sqrt(sum((values - mean(values)) ** 2) / max(len(values) - 1, 1))


def scaled(train, rows, kind):
    low, high = train.min(axis=0), train.max(axis=0)
    rows = rows - {"none": 0, "scal": 0, "rang": low}.get(kind, mean(train))
    if kind in ("none", "cent"):
        return rows
    spread = high - low if kind == "rang" else sd(train)
    return rows / np.where(spread > 0, spread, np.inf)


def density(x, centre, spread):
    return np.exp(-0.5 * ((x - centre) / spread) ** 2) / (np.sqrt(2 * np.pi) * spread)


def rates(member, positive):
    return positive[:, member].mean(axis=1), 1 - positive[:, ~member].mean(axis=1)


def plsda(X, y, new, num_comp, pret_type, assign_method):
    Y = np.eye(y.max())[y - 1]
    T, P, W, Q = nipals(scaled(X, X, pret_type), Y, num_comp)
    fitted = T @ Q.T
    yc = fitted if new is X else scaled(X, new, pret_type) @ W @ np.linalg.pinv(P.T @ W) @ Q.T
    curves, prob, thr, sweeps = [], [], [], np.zeros((2, 101, len(Q)))
    for g, (own, member) in enumerate(zip(fitted.T, Y.T == 1, strict=True)):
        inside, outside = ((mean(own[rows]), sd(own[rows])) for rows in (member, ~member))
        curves.append(inside + outside)
        prob.append(density(yc[:, g], *inside))
        prob[g] = prob[g] / (prob[g] + density(yc[:, g], *outside))
        grid = np.linspace(outside[0], inside[0], 1001)
        step = np.abs(density(grid, *inside) - density(grid, *outside)).argmin()
        thr.append(grid[step if inside[0] > outside[0] and inside[1] and outside[1] else 500])
        cuts = np.subtract.accumulate([own.max(), *[np.ptp(own) / 100] * 101])[1:]
        cuts = cuts[: 100 + (cuts[99] > own.min())]
        sweeps[:, : len(cuts), g] = rates(member, own >= cuts[:, None])
    above, prob = yc > thr, np.transpose(prob)
    assigned = (above.argmax(axis=1) + 1) * (above.sum(axis=1) == 1)
    if assign_method == "max":
        assigned = np.fmax(prob, -1).argmax(axis=1) + 1
    settings = {"thr": np.array(thr), "sn": sweeps[0], "sp": sweeps[1], "y": Y}
    settings |= dict(zip(("mc", "sc", "mnc", "snc"), np.transpose(curves), strict=True))
    return (
        assigned,
        {
            "yc": yc,
            "prob": prob,
            "T": T,
            "Q": Q,
            "Thot": (T**2 / (T**2).sum(axis=0)).sum(axis=1) * (len(X) - 1),
        },
        settings,
    )


def knn(X, y, new, K, dist_type, pret_type):
    rows, queries = scaled(X, X, pret_type), scaled(X, new, pret_type)
    if dist_type == "cityblock":
        D = np.abs(queries[:, None] - rows).sum(axis=2)
    else:
        inverse = np.linalg.pinv(np.cov(rows.T), 1e-14) if dist_type == "mahalanobis" else 1
        left, right = np.dot(queries, inverse), np.dot(rows, inverse)
        squares = (left * queries).sum(axis=1)[:, None] + (right * rows).sum(axis=1)
        D = np.sqrt(np.abs(squares - 2 * left @ rows.T))
    ranked = (D + np.diag([np.inf] * len(X)) if new is X else D).argsort(axis=1, kind="stable")
    assigned = []
    for near, distances in zip(ranked[:, :K], D, strict=True):
        votes, scores = np.bincount(y[near], minlength=y.max() + 1)[1:], []
        for g, count in enumerate(votes, 1):
            is_tied = count == votes.max()
            scores.append(mean(distances[near[y[near] == g]]) if is_tied else distances[near[-1]])
        assigned.append(1 + (np.argmin(scores) if sum(votes == max(votes)) > 1 else votes.argmax()))
    return np.array(assigned), {"neighbors": ranked[:, :K] + 1, "D": D}, {}


def components(train, count):
    _, lengths, axes = np.linalg.svd(train, full_matrices=False)
    count = min(count, min(train.shape) - 1)
    return axes[:count].T, *np.split(lengths**2 / (len(train) - 1), [count])


def simca(X, y, new, target_class, num_comp, pret_type):
    member = y == target_class
    L, kept, unused = components(scaled(X[member], X[member], pret_type), num_comp)
    n, a = member.sum(), len(kept)
    tlim = a * (n - 1) / (n - a) * stats.f.ppf(0.95, a, n - a)
    one, two, three = ((unused**power).sum() for power in (1, 2, 3))
    h = 1 - 2 * one * three / (3 * two**2)
    rise = h * stats.norm.ppf(0.95) * np.sqrt(2 * two) / one + two * h * (h - 1) / one**2
    qlim = one * (1 + rise) ** (1 / h)

    def distance(rows):
        rows = scaled(X[member], rows, pret_type)
        t2, q = ((rows @ L) ** 2 / kept).sum(axis=1), ((rows - rows @ L @ L.T) ** 2).sum(axis=1)
        return np.hypot(t2 / tlim, q / qlim)

    cuts = np.linspace(0, distance(X).max(), 101)
    sn, sp = rates(member, distance(X) <= cuts[:, None])
    equal = np.flatnonzero(np.isclose(sn, sp))
    thr = cuts[equal[(len(equal) - 1) // 2] if len(equal) else np.argmax(sn > sp)]
    fields = {"distance": distance(new)}
    return 1 * (distance(new) <= thr), fields, {"thr": thr, "sn": sn, "sp": sp}


def pf(X, y, new, target_class, smoot, perc, pret_type):
    own = X[y == target_class]
    points = scaled(own, own, pret_type)

    def potential(rows):
        kernels = density(scaled(own, rows, pret_type)[:, None], points, smoot * sd(points))
        return mean(kernels.prod(axis=2).T)

    falling = np.sort(potential(own))[::-1]
    thr = np.interp(perc * len(own) / 100, np.arange(1, len(own) + 1), falling)
    return 1 * (potential(new) > thr), {"P": potential(new)}, {"thr": thr}


def da(X, y, new, class_prob, method, num_comp, pret_type):
    L = components(scaled(X, X, pret_type), num_comp)[0]
    train, rows = scaled(X, X, pret_type) @ L, scaled(X, new, pret_type) @ L
    groups = [train[y == g] for g in range(1, y.max() + 1)]
    pooled = sum(np.cov(group.T, ddof=0) * len(group) for group in groups) / (len(X) - y.max())
    logs = [
        stats.multivariate_normal(mean(g), pooled if method == "linear" else np.cov(g.T)).logpdf(
            rows
        )
        + np.log(len(g)) * (class_prob == 2)
        for g in groups
    ]
    return np.argmax(np.reshape(logs, (len(groups), -1)), axis=0) + 1, {}, {}


def _measures(assigned, y, settings):
    if "target_class" in settings:
        return calc_class_param_classmodelling(assigned, 1 * (y == settings["target_class"]))
    return calc_class_param(assigned, y)


def fit(method, X, y, settings):
    assigned, fields, learnt = method(X, y, X, **settings)
    kept = Struct(settings | learnt | {"raw_data": X, "class": y})
    own = X[y == settings["target_class"]] if "target_class" in settings else X
    param = Struct(s=sd(own), m=own.min(axis=0), M=own.max(axis=0), pret_type=kept.pret_type)
    kept["px" if method is plsda else "param"] = param
    measures = _measures(assigned, y, settings)
    return Struct(
        fields, type=method.__name__, class_calc=assigned, class_param=measures, settings=kept
    )


def cross_validate(method, X, y, settings, k):
    assigned, folds = np.empty(len(X), dtype=int), np.arange(len(X)) % k
    for held in folds == np.arange(k)[:, None]:
        assigned[held] = method(X[~held], y[~held], X[held], **settings)[0]
    return Struct(
        class_pred=assigned,
        class_param=_measures(assigned, y, settings),
        settings=Struct(settings, cv_type="vene", cv_groups=k),
    )


def select(method, X, y, settings, k, name, values):
    found = [cross_validate(method, X, y, settings | {name: value}, k) for value in values]
    kept = Struct({key: value for key, value in found[0].settings.items() if key != name})
    if name == "smoot":
        kept.smoot_range = np.array(values)
    return Struct(er=np.array([cv.class_param.er for cv in found]), settings=kept)


def awkward_data(kind, rng):
    sizes, p = rng.integers(6, 14, rng.integers(2, 5)), rng.choice([2, 3, 4, 6, 9, 30])
    y = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    X = (
        rng.normal(size=(len(y), p))
        + rng.choice([0.5, 2]) * rng.normal(size=(len(sizes), p))[y - 1]
    )
    if kind == "copies":
        X[1::2][y[1::2] == y[:-1:2]] = X[:-1:2][y[1::2] == y[:-1:2]]
    if kind == "constant":
        X = np.insert(X, 1, 0.3, axis=1)
    if kind == "identical":
        X[y == 1] = X[0]
    return {"integer": X.round(), "binary": 1.0 * (X > 0), "offset": X + 1000}.get(kind, X), y


def workspace(method, kind, seed):
    """Give a random problem with its model, cross-validation and selection."""
    rng = np.random.default_rng(seed)
    X, y = awkward_data(kind, rng)

    def pick(*options):
        return options[rng.integers(len(options))]

    count, most = min(pick(1, 2, 3), X.shape[1]), min(*X.shape, 20)
    counts, target = range(1, most + (most <= 2)), {"target_class": 2}
    settings, tuned = {
        plsda: ({"num_comp": count, "assign_method": pick("bayes", "max")}, ("num_comp", counts)),
        knn: (
            {"K": count, "dist_type": pick("euclidean", "cityblock", "mahalanobis")},
            ("K", range(1, 11)),
        ),
        simca: (target | {"num_comp": min(count, X.shape[1] - 1)}, ("num_comp", counts)),
        pf: (target | {"smoot": pick(0.1, 0.5), "perc": 95}, ("smoot", np.arange(1, 13) / 10)),
        da: (
            {"class_prob": pick(1, 2), "method": pick("linear", "quadratic"), "num_comp": count},
            ("num_comp", range(1, min(3, X.shape[1]) + 1)),
        ),
    }[method]
    settings["pret_type"], k = pick("none", "cent", "scal", "auto", "rang"), pick(2, 3, 5)
    with np.errstate(all="ignore"):
        model = fit(method, X, y, settings)
        cv, res = (
            cross_validate(method, X, y, settings, k),
            select(method, X, y, settings, k, *tuned),
        )
    if method is da:
        model.type = f"pca{settings['method'][0]}da"
    return Struct(model=model, cv=cv, res=res)
