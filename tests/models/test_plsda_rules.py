"""The rule "lda", the default count of components, and R²."""

import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import r2_score

import chemclass as cc
from chemclass.algebra.folds import folds_from_numbers
from chemclass.algebra.pls import held_out_discriminants
from chemclass.algebra.scaling import SCALINGS

WINE, CULTIVAR = load_wine(return_X_y=True)
seeds, scalings = st.integers(0, 10**6), st.sampled_from(SCALINGS)


def distances(T, codes, new):
    """Give squared Mahalanobis distances from the class means, under the pooled covariance."""
    means = np.array([T[codes == g].mean(axis=0) for g in range(codes.max() + 1)])
    within = T - means[codes]
    precision = np.linalg.inv(within.T @ within / (len(T) - len(means)))
    gaps = new[:, None] - means
    return np.einsum("rga,ab,rgb->rg", gaps, precision, gaps)


def plain_lda(T, codes, new):
    return log_softmax(-0.5 * distances(T, codes, new), axis=1)


def separation(T, codes):
    return distances(T, codes, 0 * T[:1]).mean()


@settings(max_examples=25)
@given(seeds, scalings, st.integers(2, 5), st.integers(1, 6))
def test_the_rule_is_lda_on_the_scores(seed, kind, n_classes, count):
    X, y = plain.labelled_noise(90, 12, n_classes, seed, signal=0.5)
    y[:12] = 0
    model = cc.PLSDA(count, kind, assignment="lda").fit(X[:60] + 1, y[:60])
    new, T = X[60:] + 1, model.x_scores_
    expected = plain_lda(T, y[:60], model.transform(new))
    # The ridge that guards an exact fit is 1e-8 of the total scatter.
    np.testing.assert_allclose(model.predict_proba(new), np.exp(expected), atol=1e-5)
    np.testing.assert_allclose(model.probabilities(new), np.exp(expected), atol=1e-5)
    slopes, intercepts = model._discriminant_map()
    scores = (new @ slopes.T + intercepts) * separation(T, y[:60])
    np.testing.assert_allclose(log_softmax(scores, axis=1), expected, atol=1e-4)
    theirs = LinearDiscriminantAnalysis(priors=np.full(n_classes, 1 / n_classes)).fit(T, y[:60])
    assert (model.assign(new) == theirs.predict(model.transform(new))).all()


@pytest.mark.parametrize("kind", ["auto", "cent", "none"])
@pytest.mark.parametrize("shape", [(45, 10), (45, 200), (900, 8)])
def test_held_out_discriminants_are_those_of_refitted_models(kind, shape):
    X, y = plain.spectra(*shape, 4, seed=1, noise=0.3)
    folds = folds_from_numbers(np.arange(len(X)) % 3)
    found = held_out_discriminants(X, y, 4, folds, kind, 4)
    for count in range(1, 5):
        by_fold = np.split(found[count - 1].T, 3)
        for fold, scores in zip(folds, by_fold, strict=True):
            train = fold.train(len(X))
            model = cc.PLSDA(count, kind).fit(X[train], y[train])
            expected = plain_lda(model.x_scores_, y[train], model.transform(X[fold.test]))
            ours = log_softmax(scores * separation(model.x_scores_, y[train]), axis=1)
            np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-4)
    held_out = cc.cross_validate(cc.PLSDA(4, kind, assignment="lda"), X, y, cc.VenetianBlinds(3))
    rows = np.concatenate([fold.test for fold in folds])
    assert (held_out.assigned[rows] == found[-1].argmax(axis=0)).all()


def test_held_out_discriminants_stop_below_the_rank():
    folds = folds_from_numbers(np.arange(178) % 3)
    assert len(held_out_discriminants(WINE[:, :4], CULTIVAR, 3, folds, "auto", 25)) == 3
    with pytest.raises(ValueError, match="too little variation"):
        held_out_discriminants(0 * WINE, CULTIVAR, 3, folds, "auto", 25)


@pytest.mark.parametrize("kind", ["auto", "none"])
def test_lda_takes_the_largest_response_once_y_is_fitted_exactly(kind):
    X, y = plain.labelled_noise(62, 3000, 3, seed=0, signal=0.2)
    y[:21] = np.arange(21) % 3
    lda, largest = (
        cc.PLSDA(19, kind, assignment=rule).fit(X[:21], y[:21]) for rule in ("lda", "argmax")
    )
    assert np.isfinite(lda.predict_proba(X)).all()
    assert (lda.assign(X) == largest.assign(X)).all()


def test_lda_finds_the_middle_class_that_the_responses_mask():
    y = np.arange(150) % 5
    X = y[:, None] + 0.1 * np.random.default_rng(0).normal(size=(150, 3))
    right = {
        rule: (cc.cross_validate(cc.PLSDA(2, assignment=rule), X, y).assigned == y).mean()
        for rule in ("lda", "bayes")
    }
    assert right["lda"] == 1
    assert cc.evaluate(cc.PLSDA(2, assignment="lda").fit(X, y), X, y).thresholds is None
    assert right["bayes"] < 0.6


@pytest.mark.parametrize(
    ("n_classes", "rank", "count"), [(2, 9, 2), (3, 9, 2), (7, 9, 6), (7, 4, 4), (2, 1, 1)]
)
def test_the_default_count_follows_the_classes_within_the_rank(n_classes, rank, count):
    amounts, y = plain.labelled_noise(70, rank, n_classes, seed=0)
    X = amounts @ np.random.default_rng(1).normal(size=(rank, 12))
    assert cc.PLSDA().fit(X, y).n_components_ == count
    default, fixed = (cc.cross_validate(cc.PLSDA(n), X, y) for n in (None, count))
    np.testing.assert_allclose(default.responses, fixed.responses, atol=1e-9)
    assert (default.accepted == fixed.accepted).all()


@pytest.mark.parametrize("kind", SCALINGS)
def test_r2y_is_that_of_the_centred_y_for_every_count(kind):
    Y, gains = np.eye(3)[CULTIVAR], cc.PLSDA(4, kind).fit(WINE, CULTIVAR).explained_y_variance_
    for count in range(1, 5):
        model = cc.PLSDA(count, kind).fit(WINE, CULTIVAR)
        fitted = model.responses(WINE) + model.response_shift_
        expected = r2_score(Y, fitted, multioutput="variance_weighted")
        assert model.r2y_ == pytest.approx(expected)
        assert gains[:count].sum() == pytest.approx(expected)


def test_r2_equals_scikit_learns():
    y, Z = CULTIVAR == 1, plain.scale(WINE, WINE, "auto")
    model, theirs = cc.PLSDA(3).fit(WINE, y), PLSRegression(3).fit(Z, y)
    assert model.r2y_ == pytest.approx(theirs.score(Z, y))
    rebuilt = theirs.inverse_transform(theirs.transform(Z))
    assert model.r2x_ == pytest.approx(r2_score(Z, rebuilt, multioutput="variance_weighted"))


@pytest.mark.parametrize("kind", SCALINGS)
def test_a_model_saved_without_its_class_sizes_recovers_them(kind):
    X = WINE * (CULTIVAR != 1)[:, None]
    for table, count in ((WINE, 1), (WINE, 2), (X, 2)):
        model = cc.PLSDA(count, kind).fit(table, CULTIVAR)
        del model.class_sizes_
        assert model.class_sizes_.tolist() == [59, 71, 48]


def test_the_real_files_get_their_known_answers(real_data):
    milk = cc.read_data(real_data / "milk-powder.csv", y="labels")
    assert cc.PLSDA().fit(milk.X, milk.y).n_components_ == 10
    found = cc.cross_validate(cc.PLSDA(assignment="lda"), milk.X, milk.y)
    assert (found.assigned == milk.y).mean() > 0.98
