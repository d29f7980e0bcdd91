"""Potential functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, RankError
from chemclass.algebra.density import Density, percentile_neighbours
from chemclass.algebra.limits import held_out_limit
from chemclass.algebra.pca import Pca
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.measures import balanced_threshold, sweep_rates
from chemclass.measures.checks import check_positive
from chemclass.models.class_model import DEFAULT_ALPHA, ClassModel
from chemclass.models.reduction import N_COMPONENTS, Components, check_components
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
@documented(n_components=N_COMPONENTS)
class PotentialFunctions(ClassModel[Density]):
    """Potential functions: a Gaussian kernel density of each class, which accepts where it is high.

    Without `alpha` or `percentile`, the other classes help to decide. Each class gets a border,
    where held-out sensitivity and specificity meet. For a `target`, that is the threshold.
    Otherwise each class's threshold passes 95% of its held-out members, and a sample that passes
    several goes to the class within whose border it lies deepest.

    Parameters
    ----------
    smoothing : float, default=1.0
        The kernels' width, in standard deviations of each variable or score within the class.
    {n_components}
    {scaling}
    {row_treatment}
    target : class label, default=None
        The one class to model. By default every class gets a model.
    alpha : float, default=None
        The share of new members that each class rejects, as estimated from its held-out members.
        Other classes then play no part. If there are none, the default is 0.05.
    percentile : float, default=None
        Use the toolbox's threshold, which accepts this percentage of the training members, such as
        95. Each of them stands on its own kernel, so far fewer new members are accepted.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels, or the target and "not" the target.
    class_models_ : list
        Each modelled class's density, with its kernels at `points`.
    thresholds_ : ndarray of shape (n_classes,)
        On the scale of the responses, which are the natural logarithms of the potentials.

    References
    ----------
    Forina, Armanino, Leardi and Drava, J. Chemometrics 5, 435 (1991).

    Examples
    --------
    >>> from chemclass import PotentialFunctions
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
        n_components: Components = None,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        target: Any = None,
        alpha: float | None = None,
        percentile: float | None = None,
    ) -> None:
        self.smoothing = smoothing
        self.n_components = n_components
        self.scaling = scaling
        self.row_treatment = row_treatment
        self.target = target
        self.alpha = alpha
        self.percentile = percentile

    def _check_settings(self) -> None:
        super()._check_settings()
        check_smoothing("smoothing", self.smoothing)
        if self.percentile is not None:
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
        members, own = X[member], None if groups is None else groups[member]
        density = self._density(members, np.array(values, dtype=float), subject)
        if alpha is not None or self.percentile is not None:
            return density, self._thresholds(density, members, own, alpha, subject)
        depths, n_samples = self._held_out_depths(density, members, own, subject)
        limits = np.array(list(map(_balanced_limit, depths, density.depths(X[~member]))))
        if self.target is None:
            density = replace(density, borders=limits)
            limits = held_out_limit(depths, DEFAULT_ALPHA, n_samples)
        return density, density.log_heights[:, 0] - limits

    def _density(self, members: Floats, smoothings: Floats, subject: str) -> Density:
        preprocessing, scaled = self._new_preprocessing(members)
        density = Density.learn(scaled, preprocessing, self._learn_pca(scaled, subject), smoothings)
        if not density.sd.any():
            raise RankError(f"No variable varies in {subject}. Add samples or variables that do.")
        return density

    def _held_out_depths(
        self, density: Density, members: Floats, groups: Ints | None, subject: str
    ) -> tuple[Floats, int]:
        """Refit the scaling and the PCA too, which otherwise favour the members that they saw."""
        inner = self._unfitted_copy(_names_=self._names_)
        if density.pca is not None:
            inner.n_components = density.pca.loadings.shape[1]

        def measure(train: Floats, held_out: Floats) -> Floats:
            found: Density = inner._density(train, density.smoothings, subject)
            return found.depths(held_out)

        return self._held_out(members, groups, measure, subject)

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
            assert self.percentile is not None
            high, low, share = percentile_neighbours(density.responses(members), self.percentile)
            # The interpolation is linear in the potentials, not in their logarithms.
            return high + np.log1p(share * np.expm1(low - high))
        depths, n_samples = self._held_out_depths(density, members, groups, subject)
        return density.log_heights[:, 0] - held_out_limit(depths, alpha, n_samples)

    def _passes(self, responses: Floats, thresholds: Floats) -> Bools:
        # The toolbox's threshold can be one row's own potential. Rounding must not let it pass.
        return responses > thresholds + 1e-10 * np.abs(thresholds)

    def _nearness(self, models: list[Density], responses: Floats) -> Floats | None:
        """Give 0 at a kernel's peak, and −1 on the class's border."""
        if models[0].borders is None:
            return None
        peaks = np.stack([model.log_heights for model in models], axis=1)
        borders = np.array([model.borders for model in models]).T[..., None]
        nearness: Floats = (responses - peaks) / borders
        return nearness

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Of the two variables in scikit-learn's test data, "auto" can only keep one component.
        tags.classifier_tags.poor_score = self.n_components == "auto"
        return tags


def _balanced_limit(members: Floats, others: Floats) -> float:
    """Give the depth at which sensitivity and specificity meet."""
    depths = np.concatenate([members, others])
    steps = np.unique(np.append(depths, [0, 2 * depths.max() + 1]))
    cuts = (steps[:-1] + steps[1:]) / 2
    member = np.arange(len(depths)) < len(members)
    return balanced_threshold(cuts, *sweep_rates(member, -depths, -cuts))
