"""The figures by which models are chosen and tested. An unassigned sample is an error in all."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints, one_hot, pieces, sole_class
from chemclass.errors import Argument, InputError
from chemclass.measures import confusion_counts, misclassifications, non_error_rate, rank_auc
from chemclass.measures.counts import ratio
from chemclass.models.predictions import Predictions
from chemclass.validation.data import Data
from chemclass.validation.grid import Grid
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.plan import Plan

STATISTICS = {"error_rate": "error rate", "nmc": "NMC", "auc": "AUC", "q2": "Q²", "dq2": "DQ²"}
#: Those that count assignments, and of which less is better.
COUNTED = {"error_rate", "nmc"}
#: Held-out responses kept at a time.
RESPONSE_BUDGET = 5_000_000


def as_loss(name: str, values: Any) -> Floats:
    """Turn a statistic so that less is better, and NaN is worst."""
    losses = np.asarray(values, dtype=float) * (1 if name in COUNTED else -1)
    return np.where(np.isnan(losses), np.inf, losses)


def squared_errors(
    member: Bools, unit_responses: Floats, discriminant: bool, axis: int = -1
) -> Floats:
    """Sum over one axis; DQ² forgives a response beyond its own 0 or 1."""
    errors = unit_responses - member
    if discriminant:
        errors *= (errors < 0) == member
    squares: Floats = np.square(errors, out=errors).sum(axis=axis)
    return squares


def total_squares(class_sizes: Ints) -> Floats:
    """Give each class's sum of squares of membership about its share."""
    return class_sizes * (1 - ratio(class_sizes, class_sizes.sum(axis=-1, keepdims=True)))


@dataclass(eq=False)
class Tally:
    """Sums over held-out rows, each with leading axes (label sets, candidates)."""

    sums: dict[str, Any]
    n_stable: int
    follows_shares: bool
    #: How many independent samples stand behind the rows.
    n_units: int = 0

    @classmethod
    def of(cls, predictions: Predictions, truth: Ints, wanted: Collection[str]) -> "Tally":
        """Count predictions against `truth` (label sets, rows)."""
        responses, accepted, shift, n_stable = predictions[:4]
        n_classes = responses.shape[-2]
        sums: dict[str, Any] = {
            "conf_mat": confusion_counts(truth[:, None], sole_class(accepted), n_classes)
        }
        member = one_hot(truth, n_classes)[:, None]
        if "auc" in wanted:
            sums["auc"] = rank_auc(member, responses).mean(axis=-1) * truth.shape[1]
        for name in ("q2", "dq2"):
            if name in wanted and shift is not None:
                by_row = squared_errors(member, responses + shift, name == "dq2", axis=-2)
                sums[name], sums[f"{name} squared"] = by_row.sum(axis=-1), np.vecdot(by_row, by_row)
        return cls(sums, n_stable, predictions.follows_shares)

    def __add__(self, other: "Tally") -> "Tally":
        shared = np.s_[:, : min(self.conf_mat.shape[1], other.conf_mat.shape[1])]
        sums = {name: part[shared] + other.sums[name][shared] for name, part in self.sums.items()}
        return Tally(sums, min(self.n_stable, other.n_stable), self.follows_shares)

    @property
    def conf_mat(self) -> Ints:
        counts: Ints = self.sums["conf_mat"]
        return counts

    def statistics(self) -> dict[str, Floats]:
        found = {
            "error_rate": 1 - non_error_rate(self.conf_mat, unassigned_as_errors=True),
            "nmc": misclassifications(self.conf_mat, unassigned_as_errors=True),
        }
        if "auc" in self.sums:
            found["auc"] = self.sums["auc"] / self.conf_mat.sum(axis=(-2, -1))
        for name in ("q2", "dq2"):
            if name in self.sums:
                total = total_squares(self.conf_mat.sum(axis=-1)).sum(axis=-1)
                found[name] = 1 - ratio(self.sums[name], total)
        return found

    def statistic(self, criterion: str) -> Floats:
        if criterion not in (found := self.statistics()):
            raise InputError(
                Argument("criterion", criterion),
                " needs responses on the 0/1 scale, which this model does not give. "
                "Use 'error_rate', 'nmc' or 'auc'.",
            )
        return found[criterion]

    def beats_guessing(self) -> Bools:
        """Tell where the error rate is two standard errors below that of shuffled assignments."""
        sizes = self.conf_mat.sum(axis=-1)
        assigned = 1 - self.conf_mat[..., -1].sum(axis=-1) / sizes.sum(axis=-1)
        chance = 1 - assigned / np.count_nonzero(sizes, axis=-1)
        beats: Bools = self.statistic("error_rate") + 2 * self.standard_error("error_rate") < chance
        return beats

    def standard_error(self, criterion: str) -> Floats:
        """Give a statistic's standard error, as if each sample had been predicted once."""
        value, sizes = self.statistic(criterion), self.conf_mat.sum(axis=-1)
        n = sizes.sum(axis=-1)
        if criterion in COUNTED:
            right = ratio(self.conf_mat.diagonal(axis1=-2, axis2=-1), np.maximum(sizes, 1))
            weights = sizes if criterion == "nmc" else 1 / (sizes > 0).sum(axis=-1, keepdims=True)
            variance = (weights**2 * right * (1 - right) / np.maximum(sizes, 1)).sum(axis=-1)
        elif criterion == "auc":  # Hanley and McNeil's, for a class of average size.
            size = n / sizes.shape[-1]
            pairs = (
                1 + (size - 1) * (1 - value) / (2 - value) + (n - size - 1) * value / (1 + value)
            )
            variance = value * (1 - value) * pairs / (size * (n - size))
        else:
            scatter = self.sums[f"{criterion} squared"] - self.sums[criterion] ** 2 / n
            variance = np.maximum(scatter, 0) / total_squares(sizes).sum(axis=-1) ** 2
        errors: Floats = np.sqrt(variance * np.maximum(n / self.n_units, 1))
        return errors


def tally_folds(
    model: Any,
    data: Data,
    label_sets: Ints,
    plan: Plan,
    grid: Grid | None,
    wanted: Collection[str],
    n_jobs: int | None = None,
) -> Tally:
    """Cross-validate without keeping more responses than the budget allows.

    The AUC needs its rows together. Where they are too many, because rows are drawn again and
    again, it is the mean over runs of draws.
    """
    per_row = len(label_sets) * len(data.classes) * (1 if grid is None else len(grid.values))
    per_fold = per_row * len(plan.rows) // len(plan.folds)
    whole = "auc" in wanted and plan.fold_of_row is not None
    total = None
    for piece in pieces(len(plan.folds), 1 if whole else per_fold, RESPONSE_BUDGET):
        folds = plan.folds[piece]
        predictions = predict_held_out(
            model, data, label_sets, folds, grid, n_jobs, not set(wanted) <= COUNTED
        )
        rows = np.concatenate([fold.test for fold in folds])
        tally = Tally.of(predictions, label_sets[:, rows], wanted)
        total = tally if total is None else total + tally
    assert total is not None
    total.n_units = int(plan.units.max()) + 1
    return total
