"""Choosing the number of components, or another parameter, by cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from chemclass.algebra.arrays import Floats, Ints
from chemclass.inputs import generator
from chemclass.measures import ClassParam, Printed, Summary, format_number, non_error_rate
from chemclass.measures.checks import check_option
from chemclass.validation.data import Data
from chemclass.validation.grid import Grid, make_grid
from chemclass.validation.plan import make_plan
from chemclass.validation.statistics import COUNTED, STATISTICS, tally_folds

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Printed):
    """Cross-validated figures for each candidate value, and the value that they choose.

    The chosen value's own figures flatter it: report `double_cross_validate` instead.

    Attributes
    ----------
    values : tuple
        The candidates that the data could support.
    best
        The chosen one, also as `n_components`. `model` is an unfitted copy that has it.
    statistics : dict of (candidates,)
        "error_rate", "nmc" and the criterion, with unassigned samples counted as errors.
    ner, er, not_ass : (candidates,)
        As in `ClassParam`, so NER and `er` leave unassigned samples out.
    """

    parameter: str
    values: tuple[Any, ...]
    best: Any
    criterion: str
    method: str
    classes: NDArray[Any]
    conf_mats: Ints
    statistics: dict[str, Floats]
    estimator: Any
    notes: tuple[str, ...] = ()

    @property
    def n_components(self) -> int:
        if not self.parameter.endswith("n_components"):
            raise AttributeError(f"This selection chose {self.parameter}: see `best`.")
        return int(self.best)

    @property
    def model(self) -> Any:
        return clone(self.estimator).set_params(**{self.parameter: self.best})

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
        shown = zip(self.statistics[self.criterion], self.ner, self.not_ass, strict=True)
        rows = [
            [f"{value}{' *' * (value == self.best)}", *map(format_number, figures)]
            for value, figures in zip(self.values, shown, strict=True)
        ]
        name = STATISTICS[self.criterion]
        counted = ", unassigned samples counted as errors" * (self.criterion in COUNTED)
        return Summary(
            f"Selection: {self.method}",
            [self.parameter, name, "NER", "not assigned"],
            rows,
            [
                f"* chosen by {name}{counted}. Its figures flatter it: report a double validation.",
                *self.notes,
            ],
        )

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = self.statistics | {"ner": self.ner, "er": self.er, "not_ass": self.not_ass}
        return pd.DataFrame(columns, index=pd.Index(self.values, name=self.parameter))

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
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Selection:
    """Cross-validate 1, 2, … components, and choose the best count; the fewest on a tie.

    Parameters
    ----------
    max_components : int, optional
        20 by default. Counts stop below the rank of the smallest training fold.
    criterion : {"error_rate", "nmc", "auc", "q2", "dq2"}

    The other arguments are those of `cross_validate`.

    Examples
    --------
    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> selection = select_components(PLSDA(), *load_wine(return_X_y=True), max_components=3)
    >>> selection.model
    PLSDA(n_components=3)
    """
    data = Data.of(model, X, y, groups)
    return _select(
        model, data, make_grid(model, max_components), cv, criterion, random_state, n_jobs
    )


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
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Selection:
    """Do as `select_components` for any parameter; the first of `values` wins a tie.

    Our models have a default parameter and values, such as 1 to 10 neighbours.
    """
    data = Data.of(model, X, y, groups)
    grid = make_grid(model, None, parameter, values)
    return _select(model, data, grid, cv, criterion, random_state, n_jobs)


def _select(
    model: Any,
    data: Data,
    grid: Grid,
    cv: Any,
    criterion: str,
    seed: int | None,
    n_jobs: int | None,
) -> Selection:
    check_option("criterion", criterion, STATISTICS)
    plan = make_plan(cv, data, generator(seed))
    tally = tally_folds(model, data, data.codes[None], plan, grid, [criterion], n_jobs)
    kept = slice(tally.advisable)
    return Selection(
        grid.parameter,
        grid.values[kept],
        grid.values[tally.choose(criterion)[0]],
        criterion,
        plan.description,
        data.classes,
        tally.conf_mat[0, kept],
        {name: values[0, kept] for name, values in tally.statistics().items()},
        model,
        plan.auc_notes(data, tally.follows_shares and criterion == "auc"),
    )
