"""Choosing the number of components, or another parameter, by cross-validation."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Ints
from chemclass.docstrings import documented
from chemclass.inputs import generator
from chemclass.models.protocol import adapt
from chemclass.validation.cautions import replicate_notes
from chemclass.validation.choice import Chooser, Scores, try_lines
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import Line, Space
from chemclass.validation.plan import Plan, make_plan
from chemclass.validation.selection import Selection
from chemclass.validation.statistics import Tally, tally_folds


@documented()
def select_components(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    max_components: int | None = None,
    *,
    criterion: str = "error_rate",
    one_se: bool = False,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Selection:
    """Cross-validate 1, 2, … components, and choose the best count; the fewest on a tie.

    Parameters
    ----------
    {model}
    {X}
    {y}
    {cv}
    {groups}
    {max_components}
    {criterion}
    {one_se}
    {random_state}
    {n_jobs}

    Returns
    -------
    Selection
        Each candidate's figures, the chosen one as `best`, and an unfitted `model` that has it.

    Examples
    --------
    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> selection = select_components(PLSDA(), *load_wine(return_X_y=True), max_components=3)
    >>> selection.model
    PLSDA(n_components=3)
    """
    data, space = Data.of(model, X, y, groups), Space.of(model, None, max_components)
    return select(model, data, space, Chooser(criterion, one_se), cv, random_state, n_jobs)


@documented()
def select_parameter(
    model: Any,
    X: Any,
    y: ArrayLike,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    *,
    cv: Any = None,
    groups: ArrayLike | None = None,
    criterion: str = "error_rate",
    one_se: bool = False,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Selection:
    """Cross-validate the values of one parameter, and choose the best; the first on a tie.

    `Search` does this for several parameters at once.

    Parameters
    ----------
    {model}
    {X}
    {y}
    parameter : str, default=None
        Its name, as `set_params` takes it; by default the model's own, such as kNN's
        `n_neighbors`. If another is named, the model's own is searched for each value, unless you
        have set it.
    values : list, default=None
        The values to try. The model's own parameter has defaults, such as 1 to 10 neighbours.
    {cv}
    {groups}
    {criterion}
    {one_se}
    {random_state}
    {n_jobs}

    Returns
    -------
    Selection
        Each candidate's figures, the chosen one as `best`, and an unfitted `model` that has it.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> cc.select_parameter(cc.KNN(), X, y, "scaling", ["none", "auto"]).best
    'auto'
    """
    data, space = Data.of(model, X, y, groups), Space.of(model, None, None, parameter, values)
    return select(model, data, space, Chooser(criterion, one_se), cv, random_state, n_jobs)


def _measured(
    line: Line, data: Data, plan: Plan, chooser: Chooser, n_jobs: int | None
) -> tuple[Scores, Tally]:
    model, data = prepared(line.model, data)
    tallies: list[Tally] = []

    def measure(line: Line, _: Ints) -> list[Tally]:
        wanted = [chooser.criterion]
        tallies[:] = [tally_folds(model, data, data.codes[None], plan, line.grid, wanted, n_jobs)]
        return tallies

    return chooser.scores(line, 1, measure), tallies[0]


def select(
    model: Any,
    data: Data,
    space: Space,
    chooser: Chooser,
    cv: Any,
    seed: int | None,
    n_jobs: int | None,
) -> Selection:
    """Cross-validate every candidate on the same folds."""
    plan, chooser = make_plan(cv, data, generator(seed)), chooser.suited(data)
    lines, found, notes = try_lines(space, _measured, (data, plan, chooser, n_jobs), n_jobs)
    scores, tallies = zip(*found, strict=True)
    winner = tuple(int(part[0, 0]) for part in chooser.choose(lines, scores))
    best = lines[winner[0]]
    alone = len(space.lines) == 1 or all(len(n.settings) == len(n.preferences) for n in lines)
    if alone and space.named in (None, best.grid and best.grid.parameter) and best.size > 1:
        rows = [(winner[0], place) for place in range(tallies[winner[0]].n_stable)]
    else:
        own = [chooser.choose([line], [s])[1][0, 0] for line, s in zip(lines, scores, strict=True)]
        rows = [(i, winner[1] if i == winner[0] else int(place)) for i, place in enumerate(own)]
    statistics = [tally.statistics() for tally in tallies]
    notes = chooser.contest(lines, scores) + notes
    return Selection(
        space.parameter,
        tuple(lines[i].parameters(place) for i, place in rows),
        rows.index(winner),  # type: ignore[arg-type]
        chooser.criterion,
        chooser.one_se,
        plan.description,
        data.classes,
        np.array([tallies[i].conf_mat[0, place] for i, place in rows]),
        {name: np.array([statistics[i][name][0, j] for i, j in rows]) for name in statistics[0]},
        adapt(model).configured({}),
        notes
        + plan.notes
        + replicate_notes(data)
        + plan.auc_notes(data, tallies[0].follows_shares and chooser.criterion == "auc"),
    )
