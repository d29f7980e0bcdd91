"""Unequal dispersed classes."""

from typing import Any

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.algebra.limits import t2_limit
from chemclass.algebra.subspace import Subspace
from chemclass.models.subspace_model import SubspaceModel, with_entries
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored


@stored("uneq")
@with_entries
class UNEQ(SubspaceModel):
    """UNEQ: a normal model of each class's PCA scores, which accepts samples by Hotelling's T².

    The distance is T² over its 95% limit.

    Parameters
    ----------
    {n_components}
    {scaling}
    {row_treatment}
    {acceptance}

    Attributes
    ----------
    {attributes}

    References
    ----------
    Derde and Massart, Anal. Chim. Acta 184, 33 (1986).

    Examples
    --------
    >>> from chemclass import UNEQ
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> UNEQ(n_components=5).fit(X[y == 0]).assign(X[[0, 177]]).tolist()
    ['target', 'not target']
    """

    fast_folds = True
    description = "class modelling by unequal dispersed classes (UNEQ)"
    references = ("Derde and Massart, Anal. Chim. Acta 184, 33 (1986).",)

    def __init__(
        self,
        n_components: int = 2,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        target: Any = None,
        alpha: float | None = None,
        limits: str = "held-out",
        assignment: str = "sole",
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.target = target
        self.alpha = alpha
        self.limits = limits
        self.assignment = assignment

    def _at_level(self, space: Subspace, parts: Floats, alpha: float) -> tuple[Subspace, Floats]:
        n = parts.shape[-1]
        # A new sample also carries the error of the training mean, hence (n + 1) / n.
        cuts = np.array([t2_limit(n, a, 1 - alpha) for a in space.counts]) * (n + 1) / n
        return space, cuts * space.weights[0]
