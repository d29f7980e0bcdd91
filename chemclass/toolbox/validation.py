"""Cross-validation and selection for all the toolbox's methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints, RankError, sole_class
from chemclass.algebra.folds import Fold
from chemclass.measures import confusion_counts
from chemclass.measures.checks import check_option
from chemclass.models.base import Classifier
from chemclass.models.class_model import ClassModel
from chemclass.toolbox.arguments import count, numbered, widened
from chemclass.toolbox.chance import PAST_RANK, current_trial, report
from chemclass.toolbox.measures import class_param_struct
from chemclass.toolbox.structs import Struct
from chemclass.validation.data import Data
from chemclass.validation.grid import Grid
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.plan import make_plan
from chemclass.validation.splitters import SPLITTERS

RANDOM_TYPES = ("boot", "rand")
# The toolbox knows no replicates, so copies of a row are not kept together.
NO_GROUPS = "none"


class Draws(TypedDict, total=False):
    """Keywords that make 'boot' and 'rand' repeatable: a seed, or each draw's rows, from 1."""

    random_state: int | None
    train_rows: ArrayLike


@dataclass(frozen=True, eq=False)
class Validated:
    """Held-out results, in the toolbox's order, of the candidates that the data could support.

    `assigned` is candidates × rows; `responses`, rows × classes, are NaN for a grid.
    """

    truth: Ints
    responses: Floats
    assigned: Ints
    n_candidates: int
    settings: dict[str, Any]

    def class_params(self) -> list[Struct]:
        counts = confusion_counts(self.truth, self.assigned, self.responses.shape[1])
        return [class_param_struct(conf_mat) for conf_mat in counts]

    def curves(self, *fields: str) -> dict[str, Floats]:
        """Give `class_param` fields by candidate: the first class's, and NaN past the rank."""
        table = np.full((len(fields), self.n_candidates), np.nan)
        for candidate, class_param in enumerate(self.class_params()):
            table[:, candidate] = [np.ravel(class_param[field])[0] for field in fields]
        return dict(zip(fields, table, strict=True))


def validate(
    model: Classifier,
    X: Floats,
    numbers: Ints,
    cv_type: str,
    cv_groups: int,
    grid: Grid | None = None,
    every_class: bool = True,
    **draws: Unpack[Draws],
) -> Validated:
    """Cross-validate a model, or each value in a grid.

    Unless `every_class` is needed to train, a blind or block may hold out the whole of one.
    """
    check_option("cv_type", cv_type, SPLITTERS)
    is_random = cv_type in RANDOM_TYPES
    n_splits = count("cv_groups", cv_groups, least=1 if is_random else 2)
    if unknown := draws.keys() - Draws.__optional_keys__:
        raise TypeError(f"{unknown.pop()}= is unknown: only random_state= and train_rows= are.")
    cv: Any
    if is_random and "train_rows" in draws:
        trains = np.atleast_2d(draws["train_rows"]).astype(np.intp) - 1
        if len(trains) != n_splits:
            raise ValueError(f"train_rows holds {len(trains)} draws, but cv_groups is {n_splits}.")
        cv = [(train, np.setdiff1d(np.arange(len(X)), train)) for train in trains]
    else:
        seed = {"random_state": draws.get("random_state")} if is_random else {}
        cv = SPLITTERS[cv_type](n_splits, **seed)
    data = Data.of(model, X, numbers, NO_GROUPS)
    checked = data if every_class or is_random else data.relabelled(np.zeros_like(data.codes))
    plan = make_plan(cv, checked, np.random.default_rng(0))
    order = np.s_[:] if is_random else np.argsort(plan.rows)
    try:
        responses, assigned = _held_out(model, data, plan.folds, grid)
    except RankError:
        # Too many neighbours stop the toolbox as well.
        if current_trial() is None or model.tuned_parameter == "n_neighbors":
            raise
        parts = [_fold_or_noise(model, data, fold, grid) for fold in plan.folds]
        responses, assigned = map(np.hstack, zip(*parts, strict=True))
    # A class model has the target and the rest, whatever their numbers.
    used = np.arange(1, 3) if isinstance(model, ClassModel) else data.classes
    truth, assigned = (
        numbered(data.codes[plan.rows][order], used),
        numbered(assigned[:, order], used),
    )
    if run := current_trial():
        run.rows, run.assigned = plan.rows[order], assigned
        run.truth = 1 - truth if isinstance(model, ClassModel) else truth + 1
    return Validated(
        truth,
        widened(responses.T[order], used),
        assigned,
        1 if grid is None else len(grid.values),
        {"cv_groups": n_splits, "cv_type": cv_type},
    )


def _held_out(
    model: Classifier, data: Data, folds: Sequence[Fold], grid: Grid | None
) -> tuple[Floats, Ints]:
    """Give the first candidate's responses, classes × rows, and all candidates' assignments."""
    found = predict_held_out(model, data, data.codes[None], folds, grid, None, grid is None).at(0)
    return found.responses[0], sole_class(found.accepted)


def _fold_or_noise(
    model: Classifier, data: Data, fold: Fold, grid: Grid | None
) -> tuple[Floats, Ints]:
    """In a parity check, stand in for the toolbox, which fits a fold's rounding errors."""
    try:
        responses, assigned = _held_out(model, data, [fold], grid)
        return responses, assigned[:1]
    except RankError:
        rng, shape = (
            report(PAST_RANK) or np.random.default_rng(0),
            (len(data.classes), len(fold.test)),
        )
        least = 0 if isinstance(model, ClassModel) else -1
        return rng.normal(size=shape), rng.integers(least, shape[0], (1, shape[1]))


def component_grid(X: Floats) -> Grid:
    """Give 1 to min(n, p, 20) components, less one if that is above 2."""
    most = min(*X.shape, 20)
    return Grid("n_components", tuple(range(1, most + (most <= 2))))
