"""Principal component analysis."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from chemclass import inputs
from chemclass.algebra import limits
from chemclass.algebra.arrays import Floats, Ints, RankError
from chemclass.algebra.folds import stratified_folds
from chemclass.algebra.pca import Pca, from_covariance
from chemclass.algebra.scaling import CENTRING, Scaling
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.measures import Summary
from chemclass.measures.checks import check_positive
from chemclass.models.latent import Latent, LatentVariables
from chemclass.replicates import find_replicates
from chemclass.steps.base import Context
from chemclass.steps.chain import Chain, RowTreatment
from chemclass.storage import stored

# Below this, the power in Jackson and Mudholkar's limit no longer makes Q normal.
_LEAST_POWER = 0.001


@stored("pca", "pca x_scores new_q_limit")
@documented()
class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LatentVariables):  # type: ignore[misc]
    """Principal component analysis (PCA), with Hotelling's T² and the residual Q.

    `diagnostics(X)` gives each sample's T² and Q, and what each variable contributes to them.

    Parameters
    ----------
    n_components : int or "auto", default=2
        The components to keep. "auto" keeps those of the first ten whose eigenvalue is above the
        mean, and at least two where the data allow.
    {scaling}
    {row_treatment}

    Attributes
    ----------
    x_scores_ : ndarray of shape (n_samples, n_components)
        The scores of the training samples.
    x_loadings_ : ndarray of shape (n_variables, n_components)
        Columns of length 1, each with its largest element positive.
    eigenvalues_ : ndarray of shape (n_components,)
        Each component's sum of squared scores, over n − 1.
    explained_x_variance_ : ndarray of shape (n_components,)
        Each component's share of the preprocessed X.
    r2x_ : float
        The sum of those shares.
    n_components_ : int
        The components that were kept.
    t2_limit_ : float
        The 95% limit of T²; see `limits`.
    q_limit_ : float
        The 95% limit of Q for the training samples.
    new_q_limit_ : float
        The 95% limit for new samples, whose residuals are larger. It comes from ten-fold
        cross-validation.

    References
    ----------
    Bro and Smilde, Anal. Methods 6, 2812 (2014).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> pca = cc.PCA(3).fit(X)
    >>> pca.explained_x_variance_.round(3).tolist()
    [0.362, 0.192, 0.111]
    >>> ax = pca.plot_scores(X, y)
    """

    description = "principal component analysis (PCA)"
    references = (
        "Bro and Smilde, Anal. Methods 6, 2812 (2014).",
        "Jackson and Mudholkar, Technometrics 21, 341 (1979).",
    )

    def __init__(
        self,
        n_components: int | Literal["auto"] = 2,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.n_components != "auto":
            inputs.whole_number("n_components", self.n_components)
        for step in self._own_steps():
            if step.supervised:
                raise InputError(
                    Argument("row_treatment", step._short_name),
                    " selects variables by the classes, which would then part in a PCA even on "
                    "noise. Leave this step out.",
                )

    @documented()
    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Learn the steps, the scaling and the components.

        Parameters
        ----------
        {X}
        y : ignored
            For use in a `Pipeline`.
        {groups}

        Returns
        -------
        PCA
            This model, fitted.
        """
        self._check_settings()
        values, names = self._checked_table(X)
        if len(values) < 2:
            raise RankError("X has only 1 sample, and PCA needs at least 2. Add samples.")
        units = find_replicates(X, groups, None, values).groups
        fitted = self._unfitted_copy()
        fitted.steps_, treated = Chain.learn(self._own_steps(), values, Context(names, None, units))
        fitted._learn(treated, units)
        self._take_over(fitted, X, values, names)
        return self

    def _learn(self, X: Floats, groups: Ints | None) -> None:
        count, found = self.n_components, None
        if count != "auto" and len(X) > X.shape[1] >= count and self.scaling in CENTRING:
            mean = np.ones(len(X)) @ X / len(X)
            rows = X - mean
            found = from_covariance(rows, mean, self.scaling, count)
        if found is None:
            scaled = self._learn_scaling(X)
            self.pca_ = Pca.reduce(scaled, count, fewest=2)
            self.x_scores_, rows = scaled @ self.pca_.loadings, X.copy()
        else:
            self.scaling_, self.pca_ = found
            self.x_scores_ = ((self.pca_.loadings.T / self.scaling_.divisor) @ rows.T).T
        # The limit for new samples costs ten more fits, and waits until it is asked for.
        self._training_ = rows, groups

    @documented()
    def transform(self, X: ArrayLike) -> Floats:
        """Project samples on the components.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The scores.
        """
        return self._by_block(
            X, lambda rows: (self.scaling_.apply(rows) @ self.x_loadings_).T, False
        )

    def limits(self, confidence: float = limits.CONFIDENCE) -> tuple[float, float]:
        """Give the limits of T² and Q at any level.

        For a components and n samples, that of T² is a(n − 1)/(n − a) · F(a, n − a). That of Q is
        Jackson and Mudholkar's, from all remaining eigenvalues, with h₀ at least 0.001.

        Parameters
        ----------
        confidence : float, default=0.95
            The share of ordinary samples that stay within each limit.

        Returns
        -------
        t2_limit, q_limit : float
        """
        self._require_fitted()
        check_positive("confidence", confidence, below=1)
        unused = self.pca_.eigenvalues[self.n_components_ :]
        t2 = limits.t2_limit(self.pca_.n_samples, self.n_components_, confidence)
        return t2, limits.q_limit(unused, confidence, _LEAST_POWER)

    @property
    def x_loadings_(self) -> Floats:
        return self.pca_.loadings

    @property
    def n_components_(self) -> int:
        return int(self.x_loadings_.shape[1])

    @property
    def _n_features_out(self) -> int:
        """What scikit-learn's mixin needs to name the scores."""
        return self.n_components_

    @property
    def eigenvalues_(self) -> Floats:
        return self.latent().variances

    @property
    def explained_x_variance_(self) -> Floats:
        return self.latent().explained

    @property
    def r2x_(self) -> float:
        return float(self.explained_x_variance_.sum())

    @property
    def t2_limit_(self) -> float:
        return self.limits()[0]

    @property
    def q_limit_(self) -> float:
        return self.limits()[1]

    @cached_property
    def new_q_limit_(self) -> float:
        (X, groups), found = self._training_, []
        for fold in stratified_folds(np.zeros(len(X), int), groups, 10, np.random.default_rng(0)):
            if len(train := X[fold.train(len(X))]) > self.n_components_:
                scaling = Scaling.learn(train, self.scaling)
                with suppress(RankError):
                    loadings = Pca.reduce(scaling.apply(train), self.n_components_).loadings
                    residuals = scaling.apply(X[fold.test])
                    residuals -= residuals @ loadings @ loadings.T
                    found.append(np.vecdot(residuals, residuals))
        return limits.empirical_limit(np.concatenate(found)) if found else self.q_limit_

    def _latent(self, of: Any) -> Latent:
        known = self.kept_variables_, self.x_scores_
        return Latent.of_pca(self.scaling_, self.pca_, self.n_components_, *known)

    def _q_limit(self, latent: Latent, training: bool) -> float:
        return self.q_limit_ if training else self.new_q_limit_

    def _summaries(self) -> list[Summary]:
        """Give the table of explained variance.

        Returns
        -------
        list of Summary
        """
        shares = self.latent().explained
        rows = [
            [str(a + 1), f"{value:.4g}", f"{shares[a]:.1%}", f"{shares[: a + 1].sum():.1%}"]
            for a, value in enumerate(self.eigenvalues_)
        ]
        return [Summary("PCA", ["component", "eigenvalue", "variance", "summed"], rows)]
