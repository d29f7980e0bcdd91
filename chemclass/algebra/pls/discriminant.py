"""Linear discriminant analysis of PLS scores, worked out from the responses alone."""

from typing import NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero

# This share of the scores' total scatter is added to that within the classes, which vanishes
# when Y is fitted exactly.
_RIDGE = 1e-8


class Discriminant(NamedTuple):
    """Slopes (..., classes, classes) and intercepts (..., classes, 1) for the responses."""

    slopes: Floats
    intercepts: Floats

    @classmethod
    def of(cls, products: Floats, class_sizes: Floats) -> "Discriminant":
        """Learn from ŶᵀŶ (..., classes, classes) of the training responses, with equal priors.

        With orthonormal scores, Y loadings Q and D = diag(class sizes), the class means are D⁻¹Q
        and the scatter within the classes is W = I − QᵀD⁻¹Q. Then D⁻¹QW⁻¹ = (D − QQᵀ)⁻¹Q, so one
        classes × classes inverse serves for any number of components, whatever the rank of Ŷ.
        """
        sizes, n_classes = class_sizes[..., None], products.shape[-1]
        inverse = np.linalg.inv((1 + _RIDGE) * sizes * np.eye(n_classes) - products)
        distances = (1 + _RIDGE) * np.linalg.diagonal(inverse)[..., None] - 1 / sizes
        freedom = np.maximum(sizes.sum(axis=-2, keepdims=True) - n_classes, 1)
        return cls(freedom * inverse, -0.5 * freedom * distances)

    def standardised(self) -> "Discriminant":
        """Divide by the class means' mean squared distance from the centre.

        Models that fit more and less closely then give scores of one size, so that one calibration
        can serve them all.
        """
        factor = ratio_or_zero(1.0, -2 * self.intercepts.mean(axis=-2, keepdims=True))
        return Discriminant(self.slopes * factor, self.intercepts * factor)

    def scores(self, responses: Floats) -> Floats:
        """Give log posteriors, up to a constant per row, of responses (..., classes, rows)."""
        scores: Floats = self.slopes @ responses + self.intercepts
        return scores
