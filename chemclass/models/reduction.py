"""An optional PCA between the preprocessing and a classifier."""

from collections.abc import Iterator
from typing import Any, Literal

from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra.arrays import Floats
from chemclass.algebra.pca import Pca
from chemclass.errors import Argument, InputError
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.latent import Latent, LatentVariables
from chemclass.models.model import Drawing
from chemclass.storage import stored

Components = int | Literal["auto"] | None
N_COMPONENTS = """
    n_components : int, "auto" or None, default=None
        The number of principal components to work on. "auto" takes those of the first 10 whose
        eigenvalue is above the mean. None works on the scaled variables themselves."""


def check_components(n_components: Components) -> None:
    if n_components not in (None, "auto"):
        inputs.whole_number("n_components", n_components)


@stored(None, "pca x_scores")
class ReducingClassifier(ProbabilisticClassifier, LatentVariables):
    """A classifier of PCA scores, or of the preprocessed variables if `n_components` is None."""

    n_components: Components

    def _check_settings(self) -> None:
        super()._check_settings()
        check_components(self.n_components)

    def _learn_features(self, X: Floats) -> Floats:
        scaled = self._learn_scaling(X)
        self.pca_ = None if self.n_components is None else Pca.reduce(scaled, self.n_components)
        features = self._reduced(scaled)
        self.x_scores_ = None if self.pca_ is None else features
        return features

    def _latent(self, of: Any) -> Latent:
        if self.pca_ is None:
            raise InputError("This model has no components: set ", Argument("n_components"), ".")
        known = self.kept_variables_, vars(self).get("x_scores_")
        return Latent.of_pca(self.scaling_, self.pca_, self.pca_.loadings.shape[1], *known)

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        yield from super()._figures(X, y) if self.pca_ else ()

    def _by_variable(self, weights: Floats) -> Floats:
        """Give the length of each autoscaled variable's weights, from (features, functions)."""
        weights = weights if self.pca_ is None else self.pca_.loadings @ weights
        lengths: Floats = (weights**2).sum(axis=1) ** 0.5 * self.scaling_.sd / self.scaling_.divisor
        return lengths

    def _reduced(self, scaled: Floats) -> Floats:
        return scaled if self.pca_ is None else scaled @ self.pca_.loadings

    def _features(self, X: Floats) -> Floats:
        return self._reduced(self.scaling_.apply(X))
