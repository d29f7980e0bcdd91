"""Sparse partial least squares discriminant analysis."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError, one_hot, pieces
from chemclass.algebra.folds import Fold
from chemclass.algebra.pls import Pls, vip
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.sparse_pls import Sparse, completed, sparse_components
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.models.centred_pls import ENTRIES, CentredPLSDA
from chemclass.models.model import Drawing
from chemclass.models.predictions import Predictions
from chemclass.steps.base import kept_names
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored

Keep = int | Sequence[int] | None
# Floats at a time: a batch of permutations should stay in the processor's cache.
_BUDGET = 1_000_000


@stored("splsda")
@documented(**ENTRIES)
class SparsePLSDA(CentredPLSDA):
    """Sparse PLS-DA, as in mixOmics: each component uses only a few variables.

    The smaller weights of each component are set to 0, and the others shrunk by as much. It has
    all the methods and attributes of `PLSDA`. A `Search` chooses `keep`, and
    `double_cross_validate` judges that choice; its `kept` tells how stable each variable is.

    Parameters
    ----------
    n_components : int, default=None
        The components. By default as many as `keep` lists, or else one fewer than the classes,
        and at least two.
    keep : int, list of int or None, default=10
        The variables in each component, mixOmics's `keepX`: one number for all, or one for each.
        None, or more than there are, keeps all.
    {scaling}
    {row_treatment}
    {rule}

    Attributes
    ----------
    support_ : ndarray of bool, of shape (n_variables,)
        Whether any component uses the variable.
    selected_ : list of lists of str
        Each component's variables, by falling size of their weight; unnamed ones count from 1.
    x_weights_ : ndarray of shape (n_variables, n_components)
        The sparse weights, which mixOmics calls loadings.
    vip_ : ndarray of shape (n_variables,)
        0 for a variable that is not used.

    References
    ----------
    Lê Cao, Boitard and Besse, BMC Bioinformatics 12, 253 (2011).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> cc.SparsePLSDA(2, keep=2).fit(X, y).selected_
    [['flavanoids', 'od280/od315_of_diluted_wines'], ['alcohol', 'proline']]
    """

    tuned_parameter = "keep"
    tuned_values = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000)
    fast_folds = True
    description = "sparse partial least squares discriminant analysis (sPLS-DA)"
    references = ("Lê Cao, Boitard and Besse, BMC Bioinformatics 12, 253 (2011).",)

    def __init__(
        self,
        n_components: int | None = None,
        keep: Keep = 10,
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
        assignment: str = "bayes",
        threshold: str = "bayes",
    ) -> None:
        super().__init__(n_components, scaling, row_treatment, assignment, threshold)
        self.keep = keep

    def _check_settings(self) -> None:
        super()._check_settings()
        self._kept_counts(self.keep, 2, 1)

    def _kept_counts(self, keep: Any, n_classes: int, n_variables: int) -> list[int]:
        """Give the number of variables for each component."""
        listed = isinstance(keep, list | tuple | np.ndarray)
        given = list(keep) if listed else [keep] * self._count(n_classes)
        if len(given) < (self.n_components or 1):
            raise InputError(
                Argument("keep", keep), " is too short: give one number, or one for each component."
            )
        numbers = [n_variables if k is None else inputs.whole_number("keep", k) for k in given]
        return [min(number, n_variables) for number in numbers[: self.n_components]]

    def _sparse(self, scaled: Floats, member: Bools, keep: Ints, subject: str) -> Sparse:
        found = sparse_components(scaled, member, keep[:, : min(scaled.shape)])
        if found.fewest < (1 if self._at_most else keep.shape[1]):
            raise RankError.for_components(keep.shape[1], found.fewest, subject)
        return found

    def _components(self, X: Floats, scaling: Scaling, codes: Ints, n_classes: int) -> Pls:
        scaled, member = scaling.apply(X), one_hot(codes, n_classes)
        keep = np.array([self._kept_counts(self.keep, n_classes, X.shape[1])])
        return completed(self._sparse(scaled, member[None], keep, "these data"), scaled, member)

    def _predict_folds(
        self,
        X: Floats,
        classes: NDArray[Any],
        label_sets: Ints,
        folds: Sequence[Fold],
        values: Sequence[Any] | None,
        with_responses: bool = True,
    ) -> Predictions:
        (n, p), n_classes = X.shape, len(classes)
        given = [self.keep] if values is None else values
        table = [self._kept_counts(value, n_classes, p) for value in given]
        if len(set(map(len, table))) > 1:  # Lists of unequal length share no work.
            each = [self._predict_folds(X, classes, label_sets, folds, [value]) for value in given]
            return Predictions.joined(each, 1)._replace(shift=each[0].shift, n_stable=len(each))
        # Candidates that keep every variable are one and the same model.
        keep, owners = np.unique(table, axis=0, return_inverse=True)
        distinct = int(np.unique(owners, return_index=True)[1].max()) + 1
        floats = len(keep) * (n + p) * (keep.shape[1] + 3 * n_classes)
        by_fold = []
        for fold in folds:
            train = fold.train(n)
            rows, size = X[np.append(train, fold.test)], len(train)
            scaled, parts = Scaling.learn(rows[:size], self.scaling).apply(rows), []
            for piece in pieces(len(label_sets), floats, _BUDGET):
                member = one_hot(label_sets[piece][:, train], n_classes)
                found = self._sparse(scaled, member, keep, "the smallest training fold")
                fitted, responses = np.split(found.y_loadings.mT @ found.scores, [size], axis=-1)
                training = self._calibration(fitted, member[:, None])
                accepted = self._rules[self.assignment](responses, training)[:, owners]
                shift = np.broadcast_to(training.shift[:, :1], responses[:, :1].shape)
                parts.append(Predictions(responses[:, owners], accepted, shift, distinct))
            by_fold.append(Predictions.joined(parts, 0))
            if with_responses and len(label_sets) == 1:
                used = found.weights[0].any(axis=1)[owners]
                by_fold[-1] = by_fold[-1].keeping([np.flatnonzero(row) for row in used])
        return Predictions.joined(by_fold, -1)

    def _support(self) -> Ints:
        return np.flatnonzero(self.support_)

    @property
    def support_(self) -> Bools:
        return np.asarray(self.x_weights_.any(axis=1))

    @property
    def selected_(self) -> list[list[str]]:
        orders = (
            np.argsort(-abs(w), kind="stable")[: np.count_nonzero(w)] for w in self.x_weights_.T
        )
        return [kept_names(self.kept_variables_, order) or [] for order in orders]

    @property
    def vip_(self) -> Floats:
        # The classes count as they did in the fit: each scaled to one spread.
        spreads = self.class_sizes_ * (self.class_sizes_.sum() - self.class_sizes_)
        return vip(self.x_weights_, self._score_squares * (self.y_loadings_.T**2 @ (1 / spreads)))

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        scores, _, *others = super()._figures(X, y)
        # The loadings are not sparse, so the weights take their place.
        yield scores
        yield "Weights of the variables that the first components keep.", self.plot_weights
        yield from others
