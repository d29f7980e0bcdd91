"""Linear and quadratic discriminant analysis."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra.arrays import Floats, Ints, RankError, first_largest
from chemclass.algebra.gaussians import Gaussians
from chemclass.algebra.pca import Pca
from chemclass.algebra.priors import PRIORS
from chemclass.algebra.scaling import Scaling
from chemclass.docstrings import documented
from chemclass.errors import Argument
from chemclass.measures.checks import check_option
from chemclass.models.predictions import Decision, Predictions
from chemclass.models.reduction import N_COMPONENTS, Components, ReducingClassifier
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

BOUNDARIES = ("linear", "quadratic")


@stored("da", "gaussians")
@documented(n_components=N_COMPONENTS)
class DiscriminantAnalysis(ReducingClassifier):
    """Linear or quadratic discriminant analysis (LDA, QDA), on the variables or on PCA scores.

    Responses are the posterior probabilities, and the largest is assigned. Spectra need
    `n_components`, because their covariance is singular.

    Parameters
    ----------
    {n_components}
    boundary : {"linear", "quadratic"}, default="linear"
        "linear" pools one covariance over all classes, divided by n − G. "quadratic" gives each
        class its own, divided by n_g − 1, which needs more samples than variables in each class.
    priors : {"equal", "proportional"}, default="equal"
        Whether all classes are equally likely beforehand, or as likely as in the training set.
    {scaling}
    {row_treatment}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    canonical_loadings_ : ndarray of shape (n_variables or n_components, n_classes − 1)
        Of a linear model. They turn the scaled X, or its PCA scores, into `canonical_scores`.

    References
    ----------
    Fisher, Ann. Eugen. 7, 179 (1936). McLachlan, Discriminant Analysis and Statistical Pattern
    Recognition (Wiley, 1992).

    Examples
    --------
    >>> from chemclass import DiscriminantAnalysis
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> DiscriminantAnalysis().fit(X, y).score(X, y)
    0.98
    """

    tuned_parameter = "n_components"
    tuned_values = range(1, 21)
    fast_folds = True
    description = "discriminant analysis"
    references = (
        "Fisher, Ann. Eugen. 7, 179 (1936).",
        "McLachlan, Discriminant Analysis and Statistical Pattern Recognition (Wiley, 1992).",
    )
    response_name = "probability"

    def __init__(
        self,
        n_components: Components = None,
        boundary: str = "linear",
        priors: str = "equal",
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
    ) -> None:
        self.n_components = n_components
        self.boundary = boundary
        self.priors = priors
        self.scaling = scaling
        self.row_treatment = row_treatment

    def _check_settings(self) -> None:
        super()._check_settings()
        check_option("boundary", self.boundary, BOUNDARIES)
        check_option("priors", self.priors, PRIORS)

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        features = self._learn_features(X)
        self.gaussians_ = self._gaussians(features, self.classes_, codes, features.shape[1])

    def _gaussians(self, X: Floats, classes: NDArray[Any], codes: Ints, needed: int) -> Gaussians:
        pooled = self.boundary == "linear"
        found = Gaussians.learn(X, codes, len(classes), pooled)
        if found.rank < needed:
            worst = int(np.argmin(list(map(len, found.whitenings))))
            whose = "within the classes" if pooled else f"of class {classes.tolist()[worst]!r}"
            raise RankError(
                f"The covariance {whose} is singular: {len(X) if pooled else found.sizes[worst]} "
                f"sample(s) support only the first {found.rank} of {needed} variables or "
                "components. Use PCA first, with few components (",
                Argument("n_components", bare=True),
                ", or the toolbox's num_comp), or drop constant and dependent variables.",
            )
        return found

    def _decisions(self, found: Gaussians, X: Floats, counts: Sequence[int]) -> list[Decision]:
        priors = (found.sizes > 0 if self.priors == "equal" else found.sizes).astype(float)
        return [
            Decision(posteriors, first_largest(posteriors), np.zeros(len(priors)))
            for posteriors in found.posteriors(X, priors, counts)
        ]

    def _decide(self, X: Floats) -> Decision:
        return self._decisions(self.gaussians_, self._features(X), [self.gaussians_.rank])[0]

    @property
    def canonical_loadings_(self) -> Floats:
        if self.boundary != "linear":
            raise AttributeError("Only boundary='linear' has canonical variables.")
        return self.gaussians_.canonical_loadings()

    def _importances(self) -> Floats:
        return self._by_variable(self.canonical_loadings_)

    @documented()
    def canonical_scores(self, X: ArrayLike) -> Floats:
        """Give the scores on Fisher's canonical variables, of a linear model.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes − 1)
            Over all training samples, each column has mean 0 and variance 1.
        """
        table = self._new_table(X)
        loadings, centre = self.canonical_loadings_, self.gaussians_.centre
        return self._by_block(table, lambda block: ((self._features(block) - centre) @ loadings).T)

    def _predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[int] | None,
    ) -> Predictions:
        if values is None:
            return super()._predict_fold(X, classes, codes, groups, held_out, None)
        scaling = Scaling.learn(X, self.scaling)
        scaled = scaling.apply(X)
        pca = Pca.learn(scaled, max(values))
        if values[0] > pca.rank:
            raise RankError.for_components(values[0], pca.rank, "a training fold")
        loadings = pca.loadings[:, : pca.rank]
        found = self._gaussians(scaled @ loadings, classes, codes, values[0])
        counts = list(takewhile(lambda count: count <= found.rank, values))
        scores = scaling.apply(held_out) @ loadings
        return Predictions.of_candidates(self._decisions(found, scores, counts))
