"""k nearest neighbours."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, RankError, first_largest, ratio_or_zero
from chemclass.algebra.distances import DISTANCES, SIMILARITIES, Metric
from chemclass.algebra.neighbors import Neighbors, Votes, count_votes, nearest
from chemclass.docstrings import documented
from chemclass.errors import UnsuitableError
from chemclass.measures.checks import check_option
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.predictions import Decision, Predictions
from chemclass.steps.chain import RowTreatment
from chemclass.storage import stored


@stored("knn", "rows codes metric")
@documented()
class KNN(ProbabilisticClassifier):
    """k nearest neighbours (kNN), for measurements or 0/1 fingerprints.

    The majority wins; of tied classes, the one whose neighbours are nearest on average. Equal
    distances keep row order. Responses are the shares of the votes.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of training samples that vote.
    distance : str, default="euclidean"
        "euclidean" (also called "minkowski"), "cityblock" or "mahalanobis". For 0/1 data, with
        scaling="none", one minus a similarity: "sm" (Sokal-Michener), "rt" (Rogers-Tanimoto), "jt"
        (Jaccard-Tanimoto), "gle" (Gleason), "ct4" (Consonni-Todeschini) or "ac" (Austin-Colwell).
    {scaling}
    {row_treatment}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    rows_ : ndarray of shape (n_samples, n_variables)
        The treated and scaled training rows.
    codes_ : ndarray of shape (n_samples,)
        The place of each one's class in `classes_`.

    References
    ----------
    Cover and Hart, IEEE Trans. Inf. Theory 13, 21 (1967).

    Examples
    --------
    >>> from chemclass import KNN
    >>> model = KNN(n_neighbors=3).fit([[0], [1], [2], [7], [8]], list("aaabb"))
    >>> model.predict([[3], [6]]).tolist(), model.neighbors([[6]]).rows.tolist()
    (['a', 'b'], [[3, 4, 2]])
    """

    tuned_parameter = "n_neighbors"
    tuned_values = range(1, 11)
    fast_folds = True
    later_is_simpler = True
    description = "k nearest neighbours (kNN)"
    references = ("Cover and Hart, IEEE Trans. Inf. Theory 13, 21 (1967).",)
    response_name = "share of votes"

    def __init__(
        self,
        n_neighbors: int = 3,
        distance: str = "euclidean",
        scaling: str = "auto",
        row_treatment: RowTreatment = "none",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.distance = distance
        self.scaling = scaling
        self.row_treatment = row_treatment

    def _check_settings(self) -> None:
        super()._check_settings()
        inputs.whole_number("n_neighbors", self.n_neighbors)
        check_option("distance", self.distance, DISTANCES)

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        _require_rows(self.n_neighbors, len(X))
        self.rows_, self.codes_ = self._measurable(self._learn_scaling(X)), codes
        self.metric_ = Metric.learn(self.rows_, self.distance)

    def _measurable(self, scaled: Floats) -> Floats:
        if self.distance in SIMILARITIES and (wrong := (scaled != 0) & (scaled != 1)).any():
            raise UnsuitableError(
                f"The distance {self.distance!r} needs 0/1 data, but with scaling {self.scaling!r} "
                f"column {wrong.any(axis=0).argmax() + 1} of X is not. "
                "Give 0/1 data with scaling 'none', or use 'euclidean'."
            )
        return scaled

    def _search(self, X: Floats, k: int) -> Neighbors:
        return nearest(self._measurable(self.scaling_.apply(X)), self.rows_, self.metric_, k)

    def neighbors(self, X: ArrayLike | None = None) -> Neighbors:
        """Find each sample's nearest training samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_variables), default=None
            The samples. By default the training samples, each left out of its own neighbours.

        Returns
        -------
        rows : ndarray of shape (n_samples, n_neighbors)
            The training rows, counted from 0, with the nearest first.
        distances : ndarray of shape (n_samples, n_neighbors)
            Their distances, after treatment and scaling. Both are fields of a named tuple.
        """
        if X is not None:
            return self._search(self._by_block(X, np.transpose), self.n_neighbors)
        _require_rows(self.n_neighbors, len(self.rows_) - 1)
        found = nearest(self.rows_, self.rows_, self.metric_, self.n_neighbors + 1)
        return found.without(np.arange(len(self.rows_)))

    def _vote(self, found: Neighbors, ks: Sequence[int]) -> list[Decision]:
        """Decide by the first k of the neighbours found, for each k."""
        shift = np.zeros(len(self.classes_))
        all_votes = count_votes(found, self.codes_, len(shift), ks)
        return [
            Decision(votes.counts / k, first_largest(-self._tie_scores(votes)), shift)
            for k, votes in zip(ks, all_votes, strict=True)
        ]

    def _tie_scores(self, votes: Votes) -> Floats:
        """Score the classes so that the first lowest wins."""
        leading = votes.counts == votes.counts.max(axis=0)
        return np.where(leading, ratio_or_zero(votes.sums, votes.counts), np.inf)

    def _decide(self, X: Floats) -> Decision:
        return self._vote(self._search(X, self.n_neighbors), [self.n_neighbors])[0]

    def _decide_given(self, X: ArrayLike, training: bool = False) -> Decision:
        """Judge X for `evaluate`. In the training set no row votes for itself."""
        if training and self.n_neighbors < len(self.rows_):
            scaled = self.scaling_.apply(self._by_block(X, np.transpose))
            if scaled.shape == self.rows_.shape:
                own = np.lexsort(self.rows_.T)[np.lexsort(scaled.T).argsort()]
                if np.allclose(scaled, self.rows_[own], rtol=1e-9, atol=1e-12):
                    rows, distances = self.neighbors()
                    return self._vote(Neighbors(rows[own], distances[own]), [self.n_neighbors])[0]
        return super()._decide_given(X)

    def _predict_fold(
        self,
        X: Floats,
        classes: NDArray[Any],
        codes: Ints,
        groups: Ints | None,
        held_out: Floats,
        values: Sequence[int] | None,
    ) -> Predictions:
        asked = [inputs.whole_number("n_neighbors", k) for k in values or [self.n_neighbors]]
        fitted = self._fitted(X, classes, codes, groups, n_neighbors=asked[0])
        ks = list(takewhile(lambda k: k <= len(X), asked))
        return Predictions.of_candidates(fitted._vote(fitted._search(held_out, max(ks)), ks))


def _require_rows(n_neighbors: int, n_rows: int) -> None:
    if n_neighbors > n_rows:
        raise RankError(
            f"{n_neighbors} neighbours are too many: only {n_rows} training samples can vote. "
            "Ask for fewer neighbours, or add samples."
        )
