import numpy as np
import plain
from hypothesis import given
from hypothesis import strategies as st

from chemclass.algebra.pca import Pca


@given(
    st.integers(0, 10**6),
    st.sampled_from([(20, 90), (90, 20), (20, 20)]),
    st.sampled_from([0.1, 1e-2, 1e-3, 1e-6, 0.0]),
    st.sampled_from(["none", "cent", "auto"]),
    st.sampled_from([0, 3]),
)
def test_pca_equals_the_plain_svd_at_any_condition(seed, shape, noise, kind, decades):
    X = plain.spectra(*shape, 2, seed, noise, n_peaks=4)[0] * np.logspace(0, decades, shape[1])
    X = plain.scale(X, X, kind)
    _, values, right = np.linalg.svd(X, full_matrices=False)
    count = 8 if noise else 3
    pca = Pca.learn(X, count)
    expected = values**2 / (len(X) - 1)
    np.testing.assert_allclose(pca.eigenvalues[:count], expected[:count], rtol=1e-8)
    np.testing.assert_allclose(pca.eigenvalues[count:].sum(), expected[count:].sum(), rtol=1e-8)
    assert pca.rank == np.count_nonzero(values > 1e-12 * values[0])
    # Judged by the scores, each on its own scale, since small components are the fragile ones.
    errors = np.abs(X @ pca.loadings) - np.abs(X @ right[:count].T)
    assert (np.abs(errors) < 1e-7 * values[:count] + 1e-14 * values[0]).all()
