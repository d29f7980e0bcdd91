"""Double cross-validation: inner folds choose, outer folds judge."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.inputs import generator, whole_number
from chemclass.measures.labels import label_array
from chemclass.validation.data import Data
from chemclass.validation.evaluate import held_out_evaluation
from chemclass.validation.evaluation import Evaluation
from chemclass.validation.grid import GridLike
from chemclass.validation.inner_loop import InnerLoop
from chemclass.validation.plan import is_fold_count, make_plan

DEFAULT_REPEATS = 5


@documented()
def double_cross_validate(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    grid: GridLike = None,
    inner_cv: Any = None,
    n_repeats: int | None = None,
    max_components: int | None = None,
    criterion: str = "error_rate",
    one_se: bool = False,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Judge a model together with the choice of its settings, on rows that did neither.

    Parameters
    ----------
    {model}
    {X}
    {y}
    cv : int, splitter or list of (train, test) row numbers, default=None
        The outer folds, which judge; as in `cross_validate`.
    {groups}
    {grid}
    inner_cv : int or splitter, default=None
        The inner folds, which choose. By default they are the other outer folds, if there are 3 to
        10; otherwise stratified folds.
    n_repeats : int, default=None
        How often the folds are drawn anew: by default 5, or 1 if `cv` is a splitter.
    {max_components}
    {criterion}
    {one_se}
    parameter : str, default=None
        In place of a grid, one parameter to choose; by default the model's own.
    values : list, default=None
        The values of that parameter to try.
    {random_state}
    {n_jobs}

    Returns
    -------
    Evaluation
        All repeats pooled. `chosen` holds the choices, and `by_repeat()` gives the spread.

    References
    ----------
    Westerhuis et al., Metabolomics 4, 81 (2008); Szymańska et al., Metabolomics 8, 3 (2012).

    Examples
    --------
    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> double_cross_validate(PLSDA(), *load_wine(return_X_y=True), n_repeats=2).chosen.shape
    (2, 5)
    """
    data = Data.of(model, X, y, groups)
    inner = InnerLoop.of(
        model, inner_cv, criterion, one_se, grid, max_components, parameter, values
    )
    if n_repeats is None:
        n_repeats = DEFAULT_REPEATS if is_fold_count(cv) else 1
    n_repeats = whole_number("n_repeats", n_repeats, most=10_000)
    if n_repeats > 1 and not is_fold_count(cv):
        raise InputError(
            Argument("n_repeats", n_repeats),
            " draws the folds anew, which a splitter does not allow. "
            "Pass a number of folds as cv, or leave n_repeats out.",
        )
    rng = generator(random_state)
    draws = [(make_plan(cv, data, rng), int(rng.integers(2**63))) for _ in range(n_repeats)]
    inner, treated = inner.prepared(data)
    results, lines, notes = inner.predict(treated, data.codes[None], draws, n_jobs)
    plan, named = draws[0][0], inner.space.named
    settings = [
        lines[line].parameters(place)
        for result in results
        for line, place in zip(result.lines[0], result.places[0], strict=True)
    ]
    chosen = [each[named] for each in settings] if named else settings
    plain = all(map(np.isscalar, chosen))
    return held_out_evaluation(
        model,
        data,
        [(plan, result.predictions) for (plan, _), result in zip(draws, results, strict=True)],
        notes,
        kind="double cross-validation",
        method=f"{n_repeats} repeats of " * (n_repeats > 1) + inner.describe(plan),
        repeats=np.repeat(np.arange(n_repeats), len(plan.rows)),
        parameter=inner.space.parameter,
        chosen=(label_array(chosen) if plain else np.fromiter(chosen, object)).reshape(
            n_repeats, -1
        ),
        chosen_params=tuple(settings),
    )
