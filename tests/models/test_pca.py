import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recorded import close, results, signs, table
from sklearn.decomposition import PCA as TheirPCA
from sklearn.utils.estimator_checks import parametrize_with_checks

from chemclass.algebra.limits import q_limit
from chemclass.errors import InputError, UnsuitableError
from chemclass.models.pca import PCA


@parametrize_with_checks([PCA()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    ("entry", "name", "scaling"),
    [("pca_two_auto", "two", "auto"), ("pca_three_centred", "three", "cent")],
)
def test_the_numbers_of_mdatools(entry, name, scaling, count):
    known, X, new = results("mdatools")[entry], table(name)[0], table(f"{name}_new")[0]
    limits = {key: np.array(value)[:2, count - 1] for key, value in known["limits"]["jm"].items()}
    known = {key: np.array(value)[..., :count] for key, value in known.items() if key != "limits"}
    pca = PCA(count, scaling).fit(X)
    turned = signs(pca.x_loadings_, known["loadings"])
    close(pca.x_loadings_ * turned, known["loadings"])
    close(pca.x_scores_ * turned, known["scores"])
    close(pca.transform(new) * turned, known["new_scores"])
    close(pca.eigenvalues_, known["eigenvalues"])
    close(100 * pca.explained_x_variance_, known["explained_percent"])
    for rows, prefix in ((X, ""), (new, "new_")):
        found = pca.diagnostics(rows)
        close(found.t2, known[f"{prefix}T2"][:, -1])
        close(found.q, known[f"{prefix}Q"][:, -1])
    found, extreme = pca.diagnostics(X), pca.limits(0.99 ** (1 / len(X)))
    close([found.t2_limit, extreme[0]], limits["T2"])
    close([found.q_limit, extreme[1]], limits["Q"])


@pytest.mark.parametrize("shape", [(30, 80), (900, 12)])
def test_steps_come_first_and_the_input_stays(shape):
    X = plain.spectra(*shape, 2, 0, 0.01)[0]
    before, snv = X.copy(), (X - X.mean(1, keepdims=True)) / X.std(1, ddof=1, keepdims=True)
    pca, theirs = PCA(3, "cent", "snv").fit(X), TheirPCA(3, svd_solver="full").fit(snv)
    close(np.abs(pca.x_scores_), np.abs(theirs.transform(snv)))
    close(pca.explained_x_variance_, theirs.explained_variance_ratio_)
    assert (before == X).all()


def test_new_samples_exceed_their_own_q_limit_one_time_in_twenty():
    rng, shares = np.random.default_rng(0), []
    for _ in range(15):
        X = rng.normal(size=(240, 6)) @ rng.normal(size=(6, 100)) + rng.normal(size=(240, 100))
        pca = PCA(6).fit(X[:40])
        found = pca.diagnostics(X[40:])
        shares.append([found.beyond_q.mean(), (found.q > pca.q_limit_).mean()])
    own_limit, training_limit = np.mean(shares, axis=0)
    assert 0.01 < own_limit < 0.07 and training_limit > 0.25


def test_what_cannot_be_fitted_is_refused():
    X, _ = table("three")
    with pytest.raises(UnsuitableError, match=r"n_components=5 is too many.*at most 3"):
        PCA(5).fit(X[:4])
    with pytest.raises(UnsuitableError, match="too little variation"):
        PCA().fit(np.ones((5, 3)))
    with pytest.raises(InputError, match="selects variables by the classes"):
        PCA(row_treatment="vip:5").fit(X)
    with pytest.raises(ValueError, match="confidence"):
        PCA().fit(X).limits(95)


@given(
    st.integers(0, 10**6),
    st.sampled_from([0.1, 1e-3, 1e-6]),
    st.sampled_from(["auto", "cent", "pareto"]),
    st.sampled_from([None, 0.0, 0.1]),
)
def test_a_tall_table_equals_the_plain_svd_at_any_condition(seed, noise, kind, constant):
    X = plain.spectra(90, 20, 2, seed, noise, n_peaks=4)[0] + 50
    X = X if constant is None else np.column_stack([X, np.full(90, constant)])
    scaled = plain.scale(X, X, kind)
    left, values, _ = np.linalg.svd(scaled, full_matrices=False)
    pca = PCA(6, kind).fit(X)
    close(pca.eigenvalues_ * 89 / values[:6] ** 2, np.ones(6), 1e-7)
    close(np.abs(pca.x_scores_ / values[:6]), np.abs(left[:, :6]), 1e-6)
    close(pca.transform(X) / values[:6], pca.x_scores_ / values[:6], 1e-7)
    close(pca.q_limit_ / q_limit(values[6:] ** 2 / 89, least_power=0.001), 1, 1e-7)
