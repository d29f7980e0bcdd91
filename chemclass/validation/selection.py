"""Choosing the number of components, or another parameter, by cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra.arrays import Floats, Ints
from chemclass.docstrings import documented
from chemclass.inputs import generator
from chemclass.measures import ClassParam, Printed, Summary, format_number, non_error_rate
from chemclass.models.protocol import adapt
from chemclass.storage import stored
from chemclass.validation.cautions import Notes, replicate_notes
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
    parameter : str
        The name of what was searched, or the names joined by commas.
    candidates : tuple of dict
        The settings that the data could take. Where several parameters were searched, there is
        one for each combination, with the model's own parameter at its best.
    chosen : int
        The position of the chosen candidate.
    statistics : dict of ndarray of shape (n_candidates,)
        "error_rate", "nmc" and the criterion, with unassigned samples counted as errors.
    conf_mats : ndarray of shape (n_candidates, n_classes, n_classes + 1)
        The cross-validated confusion matrices; the last column holds the unassigned.
    method : str
        The folds, in words.
    notes : tuple of str
        Remarks, such as which candidates were left out and why.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> cc.select_components(cc.PLSDA(), *load_wine(return_X_y=True), max_components=3).values
    (1, 2, 3)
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
    notes: Notes = Notes()  # noqa: RUF009

    @property
    def values(self) -> tuple[Any, ...]:
        """Each candidate's value of `parameter`, or its settings as text."""
        return tuple(
            settings.get(self.parameter, ", ".join(map(shown, settings.values())))
            for settings in self.candidates
        )

    @property
    def best(self) -> Any:
        """The chosen one of `values`."""
        return self.values[self.chosen]

    @property
    def best_params(self) -> dict[str, Any]:
        """The chosen settings, by name."""
        return self.candidates[self.chosen]

    @property
    def n_components(self) -> int:
        """The chosen number of components."""
        for name, value in self.best_params.items():
            if name.endswith("n_components"):
                return int(value)
        raise AttributeError(f"This selection chose {self.parameter}: see `best`.")

    @property
    def model(self) -> Any:
        """An unfitted copy of the model, with the chosen settings."""
        return adapt(self.estimator).configured(self.best_params)

    @property
    def rule(self) -> str:
        """How the candidate was chosen, in words."""
        alone = not self.conf_mats[0, 1:].any()
        counted = ", unassigned samples counted as errors" * (self.criterion in COUNTED)
        return f"{Chooser(self.criterion, self.one_se, alone)}{counted * (not alone)}"

    @cached_property
    def class_params(self) -> tuple[ClassParam, ...]:
        """Each candidate's cross-validated measures."""
        return tuple(ClassParam(self.classes, counts) for counts in self.conf_mats)

    @property
    def error_rate(self) -> Floats:
        """Each candidate's mean class error rate, with unassigned samples counted as errors."""
        return self.statistics["error_rate"]

    @property
    def ner(self) -> Floats:
        """Each candidate's non-error rate, of assigned samples only."""
        return non_error_rate(self.conf_mats)

    @property
    def er(self) -> Floats:
        """Each candidate's 1 − `ner`."""
        return 1 - self.ner

    @property
    def not_ass(self) -> Floats:
        """Each candidate's share of unassigned samples."""
        shares: Floats = self.conf_mats[..., -1].sum(axis=1) / self.conf_mats[0].sum()
        return shares

    def summary(self) -> Summary:
        names = list(dict.fromkeys(name for settings in self.candidates for name in settings))
        names = [n for n in names if len({shown(c.get(n)) for c in self.candidates}) > 1] or names
        figures = zip(self.statistics[self.criterion], self.ner, self.not_ass, strict=True)
        rows = [
            [*(shown(settings.get(name, "")) for name in names), *map(format_number, numbers)]
            for settings, numbers in zip(self.candidates, figures, strict=True)
        ]
        rows[self.chosen][0] += " *"
        return Summary(
            f"Selection: {self.method}",
            [*names, STATISTICS[self.criterion], "NER", "not assigned"],
            rows,
            [
                f"* chosen by {self.rule}. Its figures flatter it: report a double validation.",
                *self.notes,
            ],
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the candidates as a table.

        Returns
        -------
        DataFrame
            A row per candidate, with its `statistics`, `ner`, `er` and `not_ass`.
        """
        import pandas as pd

        columns = self.statistics | {"ner": self.ner, "er": self.er, "not_ass": self.not_ass}
        settings = pd.DataFrame(self.candidates).map(lambda v: v if np.isscalar(v) else shown(v))
        return settings.assign(**columns).set_index(list(settings.columns))

    @documented()
    def plot(self, ax: "AxLike" = None) -> "Axes":
        """Draw the error rates and the not-assigned ratio of each candidate.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib Axes
            What was drawn on.
        """
        from chemclass.plots import plot_selection

        return plot_selection(self, ax)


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
