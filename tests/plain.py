"""Slow and obvious versions of what the package does quickly, and data to try them on."""

import numpy as np


def scale(train, rows, kind):
    low, high = train.min(axis=0), train.max(axis=0)
    mean, sd = train.mean(axis=0), train.std(axis=0, ddof=1)
    offset = {"none": 0, "scal": 0, "rang": low}.get(kind, mean)
    if kind in ("none", "cent"):
        return rows - offset
    spread = {"rang": high - low, "pareto": np.sqrt(sd)}.get(kind, sd)
    return (rows - offset) / np.where(low == high, np.inf, spread)


def nipals(X, Y, n_components):
    """NIPALS PLS2 with explicit deflation and the toolbox's stop rule; gives T, P, W, Q."""
    X, Y, found = X.copy(), Y.astype(X.dtype), []
    for _ in range(n_components):
        squares = (Y**2).sum(axis=0)
        u = Y[:, np.argmax(squares >= (1 - 1e-10) * squares.max())]
        before = X[:, (X**2).sum(axis=0).argmax()]
        for _ in range(2000):
            w = X.T @ u
            w /= np.sqrt(w @ w)
            t = X @ w
            q = Y.T @ t / (t @ t)
            u = Y @ q / (q @ q)
            if (t - before) @ (t - before) <= 1e-8 * (before @ before):
                break
            before = t
        p = X.T @ t / (t @ t)
        X -= np.outer(t, p)
        Y -= np.outer(t, q)
        found.append((t, p, w, q))
    return [np.column_stack(vectors) for vectors in zip(*found, strict=True)]


def staged_responses(train, codes, rows, kind, n_components):
    """Give (counts, rows, classes) for `rows` and for the training rows, in extended precision."""
    train, rows = train.astype(np.longdouble), rows.astype(np.longdouble)
    T, P, W, Q = nipals(scale(train, train, kind), np.eye(codes.max() + 1)[codes], n_components)
    rest, scores = scale(train, rows, kind), []
    for p, w in zip(P.T, W.T, strict=True):
        scores.append(rest @ w)
        rest = rest - np.outer(scores[-1], p)
    return [
        np.cumsum(np.asarray(t)[:, :, None] * Q.T[:, None, :], axis=0).astype(float)
        for t in (scores, T.T)
    ]


def grid_threshold(responses, member):
    """Search all 1001 points for the least difference of the two normal densities."""
    sides = [(responses[rows].mean(), responses[rows].std(ddof=1)) for rows in (member, ~member)]
    (mc, sc), (mnc, snc) = sides
    if mc <= mnc or sc == 0 or snc == 0:
        return (mc + mnc) / 2
    grid = np.linspace(mnc, mc, 1001).astype(np.longdouble)
    member_density, other = (np.exp(-(((grid - m) / s) ** 2) / 2) / s for m, s in sides)
    return float(grid[np.abs(member_density - other).argmin()])


def labelled_noise(n, p, n_classes, seed, signal=1.0):
    rng = np.random.default_rng(seed)
    # Unequal classes, so that no choice of a starting column rests on a tie.
    codes = rng.permutation(np.r_[np.arange(n - 2) % n_classes, 0, 0])
    return rng.normal(size=(n, p)) + signal * rng.normal(size=(n_classes, p))[codes], codes


def spectra(n, p, n_classes, seed, noise=1e-2, n_peaks=8):
    amounts, codes = labelled_noise(n, n_peaks, n_classes, seed)
    rng = np.random.default_rng(seed + 1)
    centres, widths = rng.uniform(0, 1, (n_peaks, 1)), rng.uniform(0.03, 0.2, (n_peaks, 1))
    peaks = np.exp(-(((np.linspace(0, 1, p) - centres) / widths) ** 2))
    return (amounts + 5) @ peaks + noise * rng.normal(size=(n, p)), codes
