"""Measuring anything on permuted labels, in batches that share their folds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, StratifiedGroupKFold, StratifiedKFold

from chemclass.algebra.arrays import Ints, pieces
from chemclass.errors import named
from chemclass.validation.data import Data
from chemclass.validation.grid import Line
from chemclass.validation.parallel import run_tasks
from chemclass.validation.plan import Plan, SmallClassError, make_plan
from chemclass.validation.shuffling import Shuffler
from chemclass.validation.statistics import RESPONSE_BUDGET

# With fewer permutations than this within the folds, p-values would be needlessly coarse.
_ENOUGH_PERMUTATIONS = 10_000
_ATTEMPTS = 100


def on_permutations[Result](
    measure: Callable[[Ints, Plan], Result],
    data: Data,
    cv: Any,
    plan: Plan,
    n_permutations: int,
    batch: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> list[Result]:
    """Give `measure(labels, folds)` for runs of permuted labels (permutations, rows).

    A run has up to `batch` permutations if they can keep the plan's folds, and otherwise one.
    """
    shuffler, keeps_folds = _shuffling(cv, plan, data)
    folds, batch = (plan, batch) if keeps_folds else (cv, 1)
    tasks = [
        (measure, data, shuffler, run.stop - run.start, folds, int(rng.integers(2**63)))
        for run in pieces(n_permutations, 1, batch)
    ]
    return run_tasks(_measure_shuffled, tasks, n_jobs, "batch" if batch > 1 else "permutation")


def batch_size(data: Data, lines: Sequence[Line]) -> int:
    """Give how many permutations are best validated at once."""
    floats_each = len(data) * len(data.classes) * max(10, *(line.size for line in lines))
    return RESPONSE_BUDGET // floats_each if all(line.model.batches for line in lines) else 1


def _measure_shuffled[Result](
    measure: Callable[[Ints, Plan], Result],
    data: Data,
    shuffler: Shuffler,
    count: int,
    folds: Any,
    seed: int,
) -> Result:
    """Measure `count` permutations on a fixed plan, or one on folds cut for it from a `cv`."""
    rng = np.random.default_rng(seed)
    # The true labels left a member of each class to train on, so these must do that too.
    for _ in range(_ATTEMPTS):
        labels = shuffler.draw(count, rng)
        with suppress(SmallClassError):
            if isinstance(folds, Plan):
                return measure(labels, folds)
            return measure(labels, make_plan(folds, data.relabelled(labels[0]), rng))
    raise SmallClassError(
        "With shuffled labels these folds keep holding out a whole class. Pass a number of folds "
        "as ",
        named("cv"),
        ", and leave inner_cv out.",
    )


def _shuffling(cv: Any, plan: Plan, data: Data) -> tuple[Shuffler, bool]:
    """Give the way to shuffle, and whether it keeps the plan's folds or needs them cut again."""
    free = Shuffler(data.codes, plan.units)
    if plan.fold_of_row is None:
        if isinstance(cv, PredefinedSplit) or not hasattr(cv, "split"):
            raise ValueError(
                "These splits do not hold each row out once, so they must be cut again for each "
                "permutation, or p would be too small. Pass the splitter itself as cv."
            )
        return free, False
    if len(plan.folds) == len(free.table):
        # Leaving one sample out owes nothing to the labels.
        return free, True
    within = Shuffler(data.codes, plan.units, plan.fold_of_row)
    # Other folds, such as venetian blinds, can be stratified by the mere order of the rows.
    stratifies = plan.stratified or isinstance(cv, StratifiedKFold | StratifiedGroupKFold)
    if stratifies and within.log_count() < np.log(_ENOUGH_PERMUTATIONS):
        return free, False
    return within, True
