"""Where samples lie in, and how far off, the plane of a PCA or PLS model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chemclass.algebra.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """Scaled rows and their scores, on loadings whose training scores have the given variances."""

    scaled: Floats
    scores: Floats
    loadings: Floats
    variances: Floats

    @cached_property
    def t2(self) -> Floats:
        t2: Floats = self.scores**2 @ (1 / self.variances)
        return t2

    @cached_property
    def t2_contributions(self) -> Floats:
        contributions: Floats = (self.scores / np.sqrt(self.variances)) @ self.loadings.T
        return contributions

    @cached_property
    def q_contributions(self) -> Floats:
        residuals: Floats = self.scaled - self.scores @ self.loadings.T
        return residuals

    @cached_property
    def q(self) -> Floats:
        q: Floats = np.vecdot(self.q_contributions, self.q_contributions)
        return q
