"""Cross-validation and selection for all the toolbox's methods."""

from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints, sole_class
from chemclass.measures import confusion_counts
from chemclass.measures.checks import check_option
from chemclass.models.base import Classifier
from chemclass.toolbox.arguments import count
from chemclass.toolbox.measures import class_param_struct
from chemclass.toolbox.structs import Struct
from chemclass.validation.data import Data
from chemclass.validation.grid import Grid
from chemclass.validation.held_out import predict_held_out
from chemclass.validation.plan import make_plan
from chemclass.validation.splitters import SPLITTERS

RANDOM_TYPES = ("boot", "rand")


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
    data = Data.of(model, X, numbers, None)
    checked = data if every_class or is_random else data.relabelled(np.zeros_like(data.codes))
    plan = make_plan(cv, checked, np.random.default_rng(0))
    order = np.s_[:] if is_random else np.argsort(plan.rows)
    found = predict_held_out(
        model, data, data.codes[None], plan.folds, grid, None, grid is None
    ).at(0)
    return Validated(
        data.codes[plan.rows][order],
        found.responses[0].T[order],
        sole_class(found.accepted)[:, order],
        1 if grid is None else len(grid.values),
        {"cv_groups": n_splits, "cv_type": cv_type},
    )


def component_grid(X: Floats) -> Grid:
    """Give 1 to min(n, p, 20) components, less one if that is above 2."""
    most = min(*X.shape, 20)
    return Grid("n_components", tuple(range(1, most + (most <= 2))))
