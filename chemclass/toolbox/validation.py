"""Cross-validation and selection for all the toolbox's methods."""

from collections.abc import Sequence
from contextlib import suppress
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
from chemclass.models.knn import KNN
from chemclass.toolbox.arguments import count, numbered, widened
from chemclass.toolbox.chance import CONSTANT, PAST_RANK, current_trial, report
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
    held_out = _held_out if current_trial() is None else _held_out_in_trial
    responses, assigned = held_out(model, data, plan.folds, grid)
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


def _held_out_in_trial(
    model: Classifier, data: Data, folds: Sequence[Fold], grid: Grid | None
) -> tuple[Floats, Ints]:
    """In a parity check, give noise for the folds in which the toolbox fits rounding errors."""
    is_constant = [_divides_by_rounding(model, data, fold) for fold in folds]
    if not any(is_constant) or not report(CONSTANT):
        try:
            return _held_out(model, data, folds, grid)
        except RankError:
            if model.tuned_parameter == "n_neighbors":  # Too many stop the toolbox as well.
                raise
    parts = []
    for fold, is_noise in zip(folds, is_constant, strict=True):
        if not is_noise:
            with suppress(RankError):
                parts.append(_held_out(model, data, [fold], grid))
                continue
        rng = report(CONSTANT if is_noise else PAST_RANK) or np.random.default_rng(0)
        outcomes = np.arange(0 if isinstance(model, ClassModel) else -1, len(data.classes))
        # Noise often gives one class to all samples, so the classes' chances are drawn too.
        chances, size = rng.dirichlet(np.full(len(outcomes), 0.3)), len(fold.test)
        assigned = rng.choice(outcomes, (len(grid.values) if grid else 1, size), p=chances)
        parts.append((rng.normal(size=(len(data.classes), size)), assigned))
    responses, candidates = zip(*parts, strict=True)
    shared = min(map(len, candidates))
    return np.hstack(responses), np.hstack([assigned[:shared] for assigned in candidates])


def _divides_by_rounding(model: Classifier, data: Data, fold: Fold) -> bool:
    """Tell whether the toolbox may divide by the sd of a variable that a fold holds constant."""
    if model.row_treatment != "none":
        return False
    rows = fold.train(len(data))
    X = data.X[rows[data.codes[rows] == 0] if isinstance(model, ClassModel) else rows]
    is_constant = (X[:1] == X).all(axis=0)
    if isinstance(model, KNN) and model.scaling == "auto" and model.distance != "mahalanobis":
        # What the held-out rows share too adds nothing to any distance.
        is_constant &= (X[:1] != data.X[fold.test]).any(axis=0)
    constants = X[:1, is_constant]
    if model.tuned_parameter == "smoothing" and model.get_params()["n_components"] is None:
        return bool(constants.size)
    # Numbers with few binary digits add up exactly, and then have an sd of 0, which it skips.
    return model.scaling in ("auto", "scal") and bool((np.frexp(constants)[0] % 2.0**-30).any())


def component_grid(X: Floats) -> Grid:
    """Give 1 to min(n, p, 20) components, less one if that is above 2."""
    most = min(*X.shape, 20)
    return Grid("n_components", tuple(range(1, most + (most <= 2))))
