"""Potential functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, RankError
from chemclass.algebra.density import Density, percentile_neighbours
from chemclass.algebra.pca import Pca
from chemclass.errors import Argument, InputError
from chemclass.measures.checks import check_positive
from chemclass.models.class_model import ClassModel
from chemclass.models.reduction import Components, check_components
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

# Far beyond any use; the squares of more extreme smoothings would overflow.
SMOOTHING_RANGE = (1e-6, 1e6)


def check_smoothing(name: str, value: Any) -> None:
    least, most = SMOOTHING_RANGE
    check_positive(name, value, below=most)
    if value < least:
        raise InputError(
            Argument(name, value), f" must be at least {least:g}; 0.1 to 1.2 is usual."
        )


def check_percentile(name: str, value: Any) -> None:
    check_positive(name, value)
    if value > 100:
        raise InputError(Argument(name, value), " must be a percentage of at most 100, such as 95.")


@stored("potential")
class PotentialFunctions(ClassModel[Density]):
    """Potential functions: a Gaussian kernel density of each class, which accepts where it is high.

    Parameters
    ----------
    smoothing : float
        The kernels' width, in standard deviations of each variable or score within the class.
    n_components : int, "auto" or None
        Work on so many of the class's PCA scores. "auto" takes those of the first 10 whose
        eigenvalue is above the mean. None works on the scaled variables themselves.
    scaling, row_treatment, target
        As for `SIMCA`.
    alpha : float, optional
        The share of new members to reject, estimated from leave-one-out potentials. By default the
        threshold is the toolbox's; if there are no other samples, alpha is 0.05.
    percentile : float
        Places the toolbox's threshold, which accepts this percentage of the training members. Each
        of them stands on its own kernel, so fewer new members are accepted.

    Attributes
    ----------
    class_models_ : list of Density
    thresholds_ : (classes,)
        On the scale of the responses, which are the natural logarithms of the potentials.

    References
    ----------
    Forina, Armanino, Leardi and Drava, J. Chemometrics 5, 435 (1991).

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> PotentialFunctions(target=0, alpha=0.05).fit(X[1:], y[1:]).assign(X[[0, 177]]).tolist()
    [0, 'not 0']
    """

    tuned_parameter = "smoothing"
    tuned_values = tuple(step / 10 for step in range(1, 13))
    fast_folds = True
    later_is_simpler = True
    description = "class modelling by potential functions"
    references = ("Forina, Armanino, Leardi and Drava, J. Chemometrics 5, 435 (1991).",)
    response_name = "log potential"
    _distance_name = "minus log potential"

    def __init__(
        self,
        smoothing: float = 1.0,
        n_components: Components = "auto",
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        target: Any = None,
        alpha: float | None = None,
        percentile: float = 95.0,
    ) -> None:
        self.smoothing = smoothing
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.target = target
        self.alpha = alpha
        self.percentile = percentile

    def check_settings(self) -> None:
        super().check_settings()
        check_smoothing("smoothing", self.smoothing)
        check_percentile("percentile", self.percentile)
        check_components(self.n_components)

    def _learn_class(
        self,
        X: Floats,
        member: Bools,
        groups: Ints | None,
        alpha: float | None,
        values: Sequence[float],
        subject: str,
    ) -> tuple[Density, Floats]:
        for value in values:
            check_smoothing("smoothing", value)
        members = X[member]
        preprocessing, scaled = self._new_preprocessing(members)
        pca = self._learn_pca(scaled, subject)
        density = Density.learn(scaled, preprocessing, pca, np.array(values, dtype=float))
        if not density.sd.any():
            raise RankError(f"No variable varies in {subject}. Add samples or variables that do.")
        return density, self._thresholds(
            density, members, None if groups is None else groups[member], alpha, subject
        )

    def _learn_pca(self, scaled: Floats, subject: str) -> Pca | None:
        return None if self.n_components is None else Pca.reduce(scaled, self.n_components, subject)

    def _thresholds(
        self,
        density: Density,
        members: Floats,
        groups: Ints | None,
        alpha: float | None,
        subject: str,
    ) -> Floats:
        if alpha is None:
            high, low, share = percentile_neighbours(density.responses(members), self.percentile)
            # The interpolation is linear in the potentials, not in their logarithms.
            return high + np.log1p(share * np.expm1(low - high))
        potentials = density.left_out(np.arange(len(members)) if groups is None else groups)
        if not potentials.size:
            raise RankError(f"All rows of {subject} are replicates of one. Add other samples.")
        # A new member falls below the k-th least of m potentials with chance k / (m + 1).
        return np.quantile(potentials, alpha, axis=1, method="weibull")

    def _passes(self, responses: Floats, thresholds: Floats) -> Bools:
        return responses > thresholds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Of the two variables in scikit-learn's test data, "auto" can only keep one component.
        tags.classifier_tags.poor_score = self.n_components == "auto"
        return tags
