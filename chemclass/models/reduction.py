"""An optional PCA between the preprocessing and a classifier."""

from typing import Literal

from chemclass import inputs
from chemclass.algebra.arrays import Floats
from chemclass.algebra.pca import Pca
from chemclass.models.base import ProbabilisticClassifier

Components = int | Literal["auto"] | None


def check_components(n_components: Components) -> None:
    if n_components not in (None, "auto"):
        inputs.whole_number("n_components", n_components)


class ReducingClassifier(ProbabilisticClassifier):
    """A classifier of PCA scores, or of the preprocessed variables if `n_components` is None."""

    n_components: Components

    def check_settings(self) -> None:
        super().check_settings()
        check_components(self.n_components)

    def _learn_features(self, X: Floats) -> Floats:
        scaled = self._learn_preprocessing(X)
        self.pca_ = None if self.n_components is None else Pca.reduce(scaled, self.n_components)
        return self._reduced(scaled)

    def _reduced(self, scaled: Floats) -> Floats:
        return scaled if self.pca_ is None else scaled @ self.pca_.loadings

    def _features(self, X: Floats) -> Floats:
        return self._reduced(self.preprocessing_.apply(X))
