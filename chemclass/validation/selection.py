"""Choosing the number of components, or another parameter, by cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from chemclass.algebra.arrays import Floats, Ints
from chemclass.inputs import generator
from chemclass.measures import ClassParam, Printed, Summary, format_number, non_error_rate
from chemclass.models.protocol import adapt
from chemclass.storage import stored
from chemclass.validation.choice import Chooser, Scores, try_lines
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import Line, Space, shown
from chemclass.validation.plan import Plan, make_plan
from chemclass.validation.statistics import COUNTED, STATISTICS, Tally, tally_folds

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike


@stored(
    "selection",
    "parameter candidates chosen criterion one_se method classes conf_mats statistics "
    "estimator notes",
)
@dataclass(frozen=True, eq=False, repr=False)
class Selection(Printed):
    """Cross-validated figures for each candidate value, and the value that they choose.

    The chosen value's own figures flatter it: report `double_cross_validate` instead.

    Attributes
    ----------
    candidates : tuple of dict
        The settings that the data could support. Where several parameters were searched, there is
        one for each combination, with the tuned parameter at its best. `notes` names any left out.
    values : tuple
        Each candidate's value of `parameter`, or its description.
    best, best_params
        The chosen value, also as `n_components`, and all chosen settings. `model` is an unfitted
        copy that has them.
    statistics : dict of (candidates,)
        "error_rate", "nmc" and the criterion, with unassigned samples counted as errors.
    ner, er, not_ass : (candidates,)
        As in `ClassParam`, so NER and `er` leave unassigned samples out.
    """

    parameter: str
    candidates: tuple[dict[str, Any], ...]
    chosen: int
    criterion: str
    one_se: bool
    method: str
    classes: NDArray[Any]
    conf_mats: Ints
    statistics: dict[str, Floats]
    estimator: Any
    notes: tuple[str, ...] = ()

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(
            settings.get(self.parameter, ", ".join(map(shown, settings.values())))
            for settings in self.candidates
        )

    @property
    def best(self) -> Any:
        return self.values[self.chosen]

    @property
    def best_params(self) -> dict[str, Any]:
        return self.candidates[self.chosen]

    @property
    def n_components(self) -> int:
        for name, value in self.best_params.items():
            if name.endswith("n_components"):
                return int(value)
        raise AttributeError(f"This selection chose {self.parameter}: see `best`.")

    @property
    def model(self) -> Any:
        return adapt(self.estimator).configured(self.best_params)

    @cached_property
    def class_params(self) -> tuple[ClassParam, ...]:
        return tuple(ClassParam(self.classes, counts) for counts in self.conf_mats)

    @property
    def error_rate(self) -> Floats:
        return self.statistics["error_rate"]

    @property
    def ner(self) -> Floats:
        return non_error_rate(self.conf_mats)

    @property
    def er(self) -> Floats:
        return 1 - self.ner

    @property
    def not_ass(self) -> Floats:
        shares: Floats = self.conf_mats[..., -1].sum(axis=1) / self.conf_mats[0].sum()
        return shares

    def summary(self) -> Summary:
        names = list(dict.fromkeys(name for settings in self.candidates for name in settings))
        figures = zip(self.statistics[self.criterion], self.ner, self.not_ass, strict=True)
        rows = [
            [*(shown(settings.get(name, "")) for name in names), *map(format_number, numbers)]
            for settings, numbers in zip(self.candidates, figures, strict=True)
        ]
        rows[self.chosen][0] += " *"
        rule = Chooser(self.criterion, self.one_se)
        counted = ", unassigned samples counted as errors" * (self.criterion in COUNTED)
        return Summary(
            f"Selection: {self.method}",
            [*names, STATISTICS[self.criterion], "NER", "not assigned"],
            rows,
            [
                f"* chosen by {rule}{counted}. Its figures flatter it: report a double validation.",
                *self.notes,
            ],
        )

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = self.statistics | {"ner": self.ner, "er": self.er, "not_ass": self.not_ass}
        settings = pd.DataFrame(self.candidates).map(lambda v: v if np.isscalar(v) else shown(v))
        return settings.assign(**columns).set_index(list(settings.columns))

    def plot(self, ax: "AxLike" = None) -> "Axes":
        """Draw the error rates and the not-assigned ratio of each candidate."""
        from chemclass.plots import plot_selection

        return plot_selection(self, ax)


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
    max_components : int, optional
        By default 20, and more where 20 proves best. Counts stop below the rank of the smallest
        training fold.
    criterion : {"error_rate", "nmc", "auc", "q2", "dq2"}
    one_se : bool, default=False
        Take the simplest model within one standard error of the best.

    The other arguments are those of `cross_validate`.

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
    """Do as `select_components` for any parameter; the first of `values` wins a tie.

    Our models have a default parameter and values, such as 1 to 10 neighbours. When another
    is named, that one is searched for each value, unless the model has it set.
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
    plan = make_plan(cv, data, generator(seed))
    lines, found, notes = try_lines(space, _measured, (data, plan, chooser, n_jobs), n_jobs)
    scores, tallies = zip(*found, strict=True)
    winner = tuple(int(part[0, 0]) for part in chooser.choose(lines, scores))
    best = lines[winner[0]]
    alone = len(space.lines) == 1 or all(len(n.settings) == len(n.preferences) for n in lines)
    if alone and space.named in (None, best.grid and best.grid.parameter) and best.size > 1:
        rows = [(winner[0], place) for place in range(tallies[winner[0]].advisable)]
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
        clone(model),
        notes
        + plan.notes
        + plan.auc_notes(data, tallies[0].follows_shares and chooser.criterion == "auc"),
    )
