"""One class's scores, sorted once; curves, areas and best thresholds are read from the counts."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError
from chemclass.measures.checks import check_option, check_positive
from chemclass.measures.counts import ratio


@dataclass(frozen=True, eq=False)
class Ranking:
    """How many members (`tp`) and others (`fp`) score at least each threshold.

    The thresholds are infinity, which accepts nothing, and then the distinct scores, falling.
    """

    thresholds: NDArray[np.float64]
    tp: NDArray[np.intp]
    fp: NDArray[np.intp]

    @classmethod
    def of(cls, member: NDArray[np.bool_], scores: NDArray[np.float64]) -> Self:
        """Rank one class's scores. If one is NaN, nothing is ranked and every rate is NaN."""
        # Sorting values is several times as fast as sorting row numbers by them.
        rising = np.sort(scores)
        if not len(rising) or np.isnan(rising[-1]):
            return cls(np.array([np.inf]), np.zeros(1, np.intp), np.zeros(1, np.intp))
        starts = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
        levels = np.append(rising, np.inf)
        if len(starts) < len(levels):
            levels = levels[starts]
        at = levels.searchsorted(np.sort(scores.compress(member)))
        tp = np.bincount(len(levels) - 1 - at, minlength=len(levels))
        tp.cumsum(out=tp)
        fp = len(scores) - starts[::-1]
        fp -= tp
        return cls(levels[::-1], tp, fp)

    @property
    def auc(self) -> float:
        """The share of member and non-member pairs in the right order, ties counting half."""
        twice_wins = np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1])
        return float(ratio(twice_wins, 2 * self.tp[-1] * self.fp[-1]))

    def placements(
        self, member: NDArray[np.bool_], scores: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Give each row's share of correctly ordered pairs with the other side; NaN without any."""
        values = np.full(len(scores), np.nan)
        if self.tp[-1] and self.fp[-1]:
            order = scores.argsort()[::-1]
            level = np.repeat(np.arange(len(self.tp) - 1), np.diff(self.tp + self.fp))
            members_above = (self.tp[1:] + self.tp[:-1]) / (2 * self.tp[-1])
            others_below = 1 - (self.fp[1:] + self.fp[:-1]) / (2 * self.fp[-1])
            values[order] = np.where(member[order], others_below[level], members_above[level])
        return values

    def best_split(
        self, criterion: str, beta: float = 1, target: float | None = None
    ) -> tuple[float, float, float]:
        """Give the best cut for `score > cut`, with its sensitivity and specificity."""
        _check_criterion(criterion, beta, target)
        members, others = self.tp[-1], self.fp[-1]
        if not members or not others:
            return np.nan, np.nan, np.nan
        if criterion == "youden":
            # Whole numbers keep ties exact; the highest of tied cuts wins.
            merit = (self.tp * others - self.fp * members)[1:-1]
            best = 1 + merit.argmax() if len(merit) else 0
        elif criterion == "fbeta":
            best = np.argmax(self.tp / (beta**2 * members + self.tp + self.fp))
        elif criterion == "sensitivity":
            first = np.argmax(self.tp / members >= target)
            best = self.fp.searchsorted(self.fp[first], side="right") - 1
        else:
            last = np.flatnonzero((others - self.fp) / others >= target)[-1]
            best = self.tp.searchsorted(self.tp[last])
        sensitivity, specificity = self.tp[best] / members, (others - self.fp[best]) / others
        return self._cut_below(int(best)), float(sensitivity), float(specificity)

    def _cut_below(self, level: int) -> float:
        accepted = float(self.thresholds[level])
        if level + 1 == len(self.thresholds):
            return float(np.nextafter(accepted, -np.inf))
        rejected = float(self.thresholds[level + 1])
        middle = accepted / 2 + rejected / 2
        # No number lies midway to infinity, or between neighbouring floats.
        return middle if middle < accepted else rejected


def _check_criterion(criterion: str, beta: float, target: object) -> None:
    check_option("criterion", criterion, ("youden", "fbeta", "sensitivity", "specificity"))
    check_positive("beta", beta)
    if criterion in ("youden", "fbeta"):
        if target is not None:
            raise InputError(
                Argument("target"), " goes with the criterion 'sensitivity' or 'specificity'."
            )
    elif not isinstance(target, Real) or not 0 <= float(target) <= 1:
        raise InputError(
            Argument("target", target), f" must be the {criterion} to reach, from 0 to 1."
        )


def best_thresholds(
    member: ArrayLike,
    scores: ArrayLike,
    criterion: str = "youden",
    *,
    beta: float = 1,
    target: float | None = None,
) -> NDArray[np.float64]:
    """Give the cuts at which `score > cut` best splits the last axis; see `Roc.best_thresholds`.

    >>> float(best_thresholds([0, 1, 0, 1], [1, 2, 3, 4], "sensitivity", target=1))
    1.5
    """
    member, scores = np.broadcast_arrays(np.asarray(member, bool), np.asarray(scores, float))
    cuts = np.empty(scores.shape[:-1])
    for at in np.ndindex(cuts.shape):
        cuts[at] = Ranking.of(member[at], scores[at]).best_split(criterion, beta, target)[0]
    return cuts


def youden_threshold(member: ArrayLike, scores: ArrayLike) -> float:
    """Give the cut, midway between two neighbouring scores, that maximises Youden's J.

    It is NaN without members or without others, and the score itself if all scores are equal.

    >>> youden_threshold([False, False, True], [0.0, 0.25, 0.75])
    0.5
    """
    return float(best_thresholds(member, scores))
