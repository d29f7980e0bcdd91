"""Every fast form of the PLS recursion against plain NIPALS, refitted in extended precision."""

from types import SimpleNamespace

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemclass.algebra.folds import Fold, folds_from_numbers
from chemclass.algebra.pls import fit as pls_fit
from chemclass.algebra.pls import folds as pls_folds
from chemclass.algebra.pls import tall as pls_tall
from chemclass.algebra.pls.folds import held_out_batches
from chemclass.algebra.scaling import CENTRING, SCALINGS, Scaling, robust_centre
from chemclass.algebra.thresholds import NormalCurves, bayes_thresholds

seeds, scalings, class_counts = st.integers(0, 10**6), st.sampled_from(SCALINGS), st.integers(2, 4)


def blinds(n, k=3):
    return folds_from_numbers(np.arange(n) % k)


def held_out_responses(X, label_sets, n_classes, folds, kind, counts):
    """Put the batches together, with the held-out rows joined fold after fold."""
    shape = (len(label_sets), len(counts), n_classes)
    by_fold = [np.full((*shape, len(fold.test)), np.nan) for fold in folds]
    curves, ranks = np.full((4, *shape, len(folds)), np.nan), []
    for batch in held_out_batches(X, label_sets, n_classes, folds, kind, counts):
        curves[:, batch.label_sets, ..., batch.folds] = batch.curves
        ranks.append(batch.rank)
        for table, responses in zip(by_fold[batch.folds], batch.responses, strict=True):
            table[batch.label_sets] = responses
    return SimpleNamespace(responses=np.concatenate(by_fold, -1), curves=curves, rank=min(ranks))


def assert_equals_refits(X, label_sets, folds, kind, depth, tolerance=1e-9):
    """The default tolerance leaves two digits below the 1e-7 that parity asks for."""
    n_classes = label_sets.max() + 1
    found = held_out_responses(X, label_sets, n_classes, folds, kind, range(1, depth + 1))
    assert found.rank >= depth
    codes, start = label_sets[-1], 0
    for number, fold in enumerate(folds):
        train = fold.train(len(X))
        expected, fitted = plain.staged_responses(X[train], codes[train], X[fold.test], kind, depth)
        responses = found.responses[-1, :, :, start : start + len(fold.test)].mT
        assert np.abs(responses - expected).max() <= tolerance * max(1, np.abs(expected).max())
        start += len(fold.test)
        for g in range(n_classes):
            sides = [fitted[:, codes[train] == g, g], fitted[:, codes[train] != g, g]]
            moments = [
                m for side in sides for m in (side.mean(axis=1), side.std(1, ddof=side[0].size > 1))
            ]
            curves = [moment[-1, :, g, number] for moment in found.curves]
            np.testing.assert_allclose(curves, moments, rtol=0, atol=10 * tolerance)


def with_shuffles(codes, count=12):
    return np.vstack([np.random.default_rng(0).permuted(np.tile(codes, (count, 1)), axis=1), codes])


@given(seeds, scalings, class_counts, st.sampled_from([(40, 6), (36, 30), (30, 150)]))
def test_a_batch_of_folds(seed, kind, n_classes, shape):
    X, codes = plain.labelled_noise(*shape, n_classes, seed)
    assert_equals_refits(X + 3, codes[None], blinds(len(X)), kind, 5)


@given(seeds, scalings, class_counts, st.sampled_from([8, 150]))
def test_a_batch_of_label_sets(seed, kind, n_classes, p):
    X, codes = plain.labelled_noise(36, p, n_classes, seed)
    assert_equals_refits(X + 3, with_shuffles(codes), blinds(36), kind, 5)


@given(seeds, scalings, st.sampled_from([8, 100]), st.booleans())
def test_weighted_rows(seed, kind, p, shuffled):
    X, codes = plain.labelled_noise(40, p, 3, seed)
    draws = np.random.default_rng(seed).multinomial(40, np.full(40, 1 / 40), size=2)
    folds = [Fold(np.flatnonzero(counts == 0), counts) for counts in draws]
    assert_equals_refits(X, np.tile(codes, (1 + 9 * shuffled, 1)), folds, kind, 4)


@pytest.mark.parametrize("kind", SCALINGS)
@pytest.mark.parametrize("defect", ["none", "constant", "duplicate", "small class", "weights"])
def test_tall_data_through_cross_products(kind, defect, monkeypatch):
    X, codes = plain.labelled_noise(1200, 8, 3, seed=1)
    folds = blinds(1200)
    if defect == "constant":
        X[:, 2] = 0.3
    elif defect == "duplicate":
        X[:, 2] = X[:, 3]
    elif defect == "small class":
        codes[np.flatnonzero(codes == 2)[12:]] = 1
    elif defect == "weights":
        draws = np.random.default_rng(0).integers(3, size=(2, 1200))
        folds = [Fold(np.flatnonzero(counts == 0), counts) for counts in draws]
    rows_seen = []

    def spy(batch, *arguments, original=pls_folds.nipals, **options):
        rows_seen.append(batch.weights.shape[1])
        return original(batch, *arguments, **options)

    for module in (pls_folds, pls_tall):
        monkeypatch.setattr(module, "nipals", spy)
    assert_equals_refits(X + 10, codes[None], folds, kind, 4)
    assert max(rows_seen) < 100


@pytest.mark.parametrize("kind", SCALINGS)
@pytest.mark.parametrize("defect", ["none", "constant", "collinear", "far from zero"])
def test_one_tall_fit_has_the_vectors_of_plain_nipals(kind, defect, monkeypatch):
    X, codes = plain.labelled_noise(2100, 8, 3, seed=1, signal=0.3)
    X[:, 2] = {"constant": 0.3, "collinear": X[:, 3]}.get(defect, X[:, 2])
    X += 1e4 if defect == "far from zero" and kind in CENTRING else 3
    monkeypatch.setattr(pls_fit, "_plain", None)
    found = pls_fit.fit_pls(X, Scaling.learn(X, kind), codes, 3, 4)
    expected = plain.nipals(plain.scale(X, X, kind), np.eye(3)[codes], 4)
    for ours, theirs in zip((found.T, found.P, found.W, found.Q), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-8 * np.abs(theirs).max())


def test_a_tall_fit_goes_on_with_principal_components_once_y_has_nothing_to_gain():
    X, codes = plain.labelled_noise(2100, 8, 2, seed=1)
    X = np.linalg.qr(X - X.mean(axis=0))[0]
    T = pls_fit.fit_pls(X, Scaling.learn(X, "cent"), codes, 2, 3).T
    np.testing.assert_allclose(T.T @ T, np.eye(3), atol=1e-9)


def test_the_robust_centre_is_the_median_of_five_rows():
    X = np.random.default_rng(0).normal(size=(9, 1000))
    assert (robust_centre(X) == np.median(X[::2], axis=0)).all()


def test_a_tall_fit_knows_its_rank():
    amounts, codes = plain.labelled_noise(2100, 3, 3, seed=1)
    X = amounts @ np.random.default_rng(0).normal(size=(3, 8))
    with pytest.raises(ValueError, match="at most 3"):
        pls_fit.fit_pls(X, Scaling.learn(X, "auto"), codes, 3, 4)


@pytest.mark.parametrize("shape", [(7, 3), (1003, 1), (5001, 13), (120, 3000)])
def test_column_statistics_are_numpys_in_any_layout(shape):
    X = 5 + np.random.default_rng(0).normal(size=shape)
    for table in (X, np.asfortranarray(X)):
        found = Scaling.learn(table, "auto")
        expected = X.mean(axis=0), X.std(axis=0, ddof=1), X.min(axis=0), X.max(axis=0)
        np.testing.assert_allclose([found.mean, found.sd, found.minimum, found.maximum], expected)


@given(seeds, class_counts, st.sampled_from([1, 12]))
def test_one_factor_serves_all_folds_of_centred_wide_data(seed, n_classes, count):
    X, codes = plain.spectra(30, 150, n_classes, seed)
    X[:, 7] *= 10.0 ** (seed % 7)
    label_sets, folds = with_shuffles(codes, count - 1), blinds(30, 5)
    job = pls_folds._Job(X, label_sets, n_classes, folds, "cent", [5])
    assert job.X.shape == (30, 35)
    assert_equals_refits(X, label_sets, folds, "cent", 5, tolerance=2e-8)


@given(seeds, scalings, st.integers(1, 3))
def test_a_class_of_identical_rows_has_no_spread_however_well_it_is_fitted(seed, kind, size):
    X, codes = plain.labelled_noise(30, 60, 2, seed)
    X[:size], codes[:size] = X[0], 2
    fold = Fold(np.arange(25, 30))
    found = held_out_responses(X, codes[None], 3, [fold], kind, range(1, 13))
    # Any spread at all would move the threshold from the midpoint to the class's edge.
    assert not found.curves[1, 0, :, 2].any()


def test_a_tight_class_keeps_its_tiny_spread():
    X, codes = plain.labelled_noise(40, 6, 3, seed=0)
    X[codes == 2] = X[0] + 1e-9 * X[codes == 2]
    found = held_out_responses(X, codes[None], 3, [Fold(np.arange(35, 40))], "auto", [1, 2])
    fitted = plain.staged_responses(X[:35], codes[:35], X[:1], "auto", 2)[1]
    expected = fitted[:, codes[:35] == 2, 2].std(axis=1, ddof=1)
    np.testing.assert_allclose(found.curves[1, 0, :, 2, 0], expected, rtol=1e-5)


def trap(name, n_classes):
    X, codes = plain.labelled_noise(45, 120, n_classes, seed=3)
    if name == "unscaled":
        return X[:, :24] * np.logspace(-3, 3, 24), codes, 18
    if name == "unscaled and wide":
        return X * np.exp(4 * np.random.default_rng(0).normal(size=120)), codes, 18
    if name == "nearly noiseless":
        return *plain.spectra(45, 120, n_classes, seed=3, noise=1e-6), 16
    if name == "nearly noiseless and tall":
        return *plain.spectra(1100, 14, n_classes, seed=3, noise=1e-6), 12
    if name == "Y is fitted":
        return *plain.labelled_noise(24, 3000, n_classes, seed=3, signal=0), 14
    if name == "least squares is reached":
        return *plain.labelled_noise(480, 16, n_classes, seed=3, signal=0.1), 15
    if name == "one large column":
        X[:, 7] *= 1e4
    elif name == "constant in one fold":
        X[:, 7] = 0.3
        X[[0, 3], 7] = 5.0, -2.0
    elif name == "far from zero":
        X += 1e5
    return X, codes, 4


TRAPS = [
    "unscaled",
    "unscaled and wide",
    "nearly noiseless",
    "nearly noiseless and tall",
    "Y is fitted",
    "least squares is reached",
    "one large column",
    "constant in one fold",
    "far from zero",
]


@pytest.mark.parametrize("name", TRAPS)
@pytest.mark.parametrize(
    ("kind", "n_classes"), [("cent", 3), ("auto", 2), ("rang", 2), ("none", 3)]
)
@pytest.mark.slow
def test_traps(name, kind, n_classes):
    X, codes, depth = trap(name, n_classes)
    # A condition number of 1e6 leaves any algorithm in double precision near 1e-9.
    for label_sets in (codes[None], with_shuffles(codes)):
        assert_equals_refits(X, label_sets, blinds(len(X))[:2], kind, depth, tolerance=2e-8)


@pytest.mark.parametrize("kind", SCALINGS)
@pytest.mark.parametrize(
    ("shape", "count"), [((30, 8), 0), ((30, 200), 0), ((30, 200), 12), ((1200, 6), 0)]
)
def test_a_held_out_row_does_not_move_its_folds_model(kind, shape, count):
    X, codes = plain.labelled_noise(*shape, 3, seed=2)
    changed = X.copy()
    changed[0] = 1e12 * np.random.default_rng(0).normal(size=shape[1])
    folds, label_sets = blinds(len(X)), with_shuffles(codes, count)
    before, after = (
        held_out_responses(data, label_sets, 3, folds, kind, [1, 2, 3, 4]) for data in (X, changed)
    )
    others = np.s_[..., 1 : len(folds[0].test)]
    assert np.abs(before.responses[others] - after.responses[others]).max() < 1e-10
    assert np.abs(np.array(before.curves) - np.array(after.curves))[..., 0].max() < 1e-10


@given(
    seeds,
    scalings,
    class_counts,
    st.integers(1, 7),
    st.sampled_from([(40, 12), (30, 150), (1100, 10)]),
    st.sampled_from([0, 12]),
)
def test_rank_deficient_data_stop_at_their_rank(seed, kind, n_classes, rank, shape, count):
    amounts, codes = plain.labelled_noise(shape[0], rank, n_classes, seed)
    X = amounts @ np.random.default_rng(seed + 1).normal(size=(rank, shape[1]))
    folds, label_sets = blinds(len(X)), with_shuffles(codes, count // (1 + 11 * (len(X) > 99)))
    found = held_out_responses(X, label_sets, n_classes, folds, kind, range(1, 11))
    # Taking off the minimum adds a dimension, which may be too faint for PLS to need.
    assert found.rank <= rank + (kind == "rang")
    assert_equals_refits(X, label_sets[-1:], folds, kind, min(rank, 3))
    last = found.responses[:, rank - (kind != "rang")]
    np.testing.assert_allclose(found.responses[:, -1], last, atol=1e-8)


@given(seeds, st.floats(0.01, 3), st.floats(0.01, 3), st.floats(-0.5, 2))
def test_the_closed_form_finds_the_grids_threshold(seed, member_sd, other_sd, gap):
    rng = np.random.default_rng(seed)
    sides = [gap + member_sd * rng.normal(size=9), other_sd * rng.normal(size=20)]
    moments = [np.array([m]) for side in sides for m in (side.mean(), side.std(ddof=1))]
    expected = plain.grid_threshold(np.concatenate(sides), np.arange(29) < 9)
    assert bayes_thresholds(NormalCurves(*moments))[0] == pytest.approx(expected, abs=1e-12)
