"""The permutation test: could labels that mean nothing have done as well?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints
from chemclass.docstrings import documented
from chemclass.inputs import generator, whole_number
from chemclass.measures import Printed, Summary, format_number
from chemclass.models.protocol import Adapted, adapt
from chemclass.validation.cautions import Notes, replicate_notes
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import GridLike, Line
from chemclass.validation.inner_loop import InnerLoop
from chemclass.validation.permuting import batch_size, on_permutations
from chemclass.validation.plan import Plan, make_plan, reusable
from chemclass.validation.search import Search
from chemclass.validation.statistics import (
    STATISTICS,
    Tally,
    as_loss,
    tally_folds,
)

if TYPE_CHECKING:
    import pandas as pd

    from chemclass.plots.style import AxesArray, AxesLike


@documented()
@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Printed):
    """A validation's statistics, and what shuffled labels make of them.

    Each attribute is a dict by statistic: "error_rate", "nmc" (the number misclassified) and "auc"
    (the mean over classes) and, for responses on the 0/1 scale, "q2" and "dq2" (pooled over
    classes). Unassigned samples count as errors.

    Attributes
    ----------
    observed : dict of float
        With the true labels.
    null : dict of ndarrays of shape (n_permutations,)
        With each permutation.
    pvalue : dict of float
        (k + 1) / (N + 1), where k of the N permutations did at least as well.

    Examples
    --------
    {wines}
    >>> cc.permutation_test(cc.PLSDA(2), X, y, n_permutations=19).null["auc"].shape
    (19,)
    """

    method: str
    observed: dict[str, float]
    null: dict[str, Floats]
    notes: Notes = Notes()  # noqa: RUF009

    @property
    def n_permutations(self) -> int:
        """The number of permutations."""
        return len(self.null["nmc"])

    @property
    def pvalue(self) -> dict[str, float]:
        """(k + 1) / (N + 1), where k of the N permutations did at least as well."""
        return {
            name: (1 + int((as_loss(name, self.null[name]) <= as_loss(name, value) + 1e-10).sum()))
            / (1 + self.n_permutations)
            for name, value in self.observed.items()
        }

    @property
    def labels(self) -> dict[str, str]:
        """Each statistic's name for readers."""
        return {name: STATISTICS[name] for name in self.observed}

    def summary(self) -> Summary:
        rows = [
            [
                label,
                format_number(self.observed[name], 0 if name == "nmc" else 3),
                format_number(self.null[name].mean(), 1 if name == "nmc" else 3),
                f"{self.pvalue[name]:.3g}",
            ]
            for name, label in self.labels.items()
        ]
        return Summary(
            f"Permutation test: {self.n_permutations} permutations of {self.method}",
            ["", "observed", "permuted mean", "p"],
            rows,
            ["Unassigned samples count as errors.", *self.notes],
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the test as a table.

        Returns
        -------
        DataFrame
            A row per statistic, with `observed`, `null_mean` and `pvalue`.
        """
        import pandas as pd

        means = {name: values.mean() for name, values in self.null.items()}
        columns = {"observed": self.observed, "null_mean": means, "pvalue": self.pvalue}
        return pd.DataFrame(columns).rename_axis("statistic")

    @documented()
    def plot(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw each statistic's histogram over the permutations, with the observed value.

        Parameters
        ----------
        {axes}
        **options
            For `chemclass.plots.plot_permutation`, such as `statistics="auc"`.

        Returns
        -------
        ndarray of matplotlib Axes
        """
        from chemclass.plots import plot_permutation

        return plot_permutation(self, axes, **options)


@dataclass(frozen=True)
class _Procedure:
    """The validation whose statistics are tested."""

    model: Adapted
    data: Data
    inner: InnerLoop | None
    inner_seed: int

    def tally(self, label_sets: Ints, plan: Plan) -> Tally:
        if self.inner is None:
            return tally_folds(self.model, self.data, label_sets, plan, None, STATISTICS)
        (found,), *_ = self.inner.predict(self.data, label_sets, [(plan, self.inner_seed)], 1)
        return Tally.of(found.predictions, label_sets[:, plan.rows], STATISTICS)


@documented()
def permutation_test(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    n_permutations: int = 999,
    random_state: int | None = 0,
    *,
    double: bool = False,
    grid: GridLike = None,
    inner_cv: Any = None,
    max_components: int | None = None,
    criterion: str = "error_rate",
    one_se: bool = False,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    n_jobs: int | None = None,
) -> PermutationTest:
    """Repeat a cross-validation on shuffled labels, and see how often it does as well.

    Parameters
    ----------
    {model}
    {X}
    {y}
    {cv}
    groups : array-like of shape (n_samples,) or "none", default=None
        Marks replicates, as in `cross_validate`. Labels move between whole groups, or within a
        group that spans classes.
    n_permutations : int, default=999
        The least p that can be reached is 1 / (n_permutations + 1).
    {random_state}
    double : bool, default=False
        Test one repeat of `double_cross_validate`. Use this whenever settings were chosen on these
        data. Any of the next seven arguments implies it, as does a `Search` as the model.
    {grid}
    inner_cv : int or splitter, default=None
        The folds that choose the settings; by default the other outer folds.
    {max_components}
    {criterion}
    {one_se}
    parameter : str, default=None
        The one parameter to choose, in place of a `grid`.
    values : list, default=None
        Its values to try.
    {n_jobs}

    Returns
    -------
    PermutationTest
        The observed statistics, their null distributions and the p-values.

    Examples
    --------
    {wines}
    >>> cc.permutation_test(cc.PLSDA(2), X, y, n_permutations=99).pvalue["auc"]
    0.01
    """
    n_permutations = whole_number("n_permutations", n_permutations)
    data, cv, inner = Data.of(model, X, y, groups), reusable(cv), None
    candidates = grid, max_components, parameter, values
    double |= one_se or criterion != "error_rate" or isinstance(model, Search)
    if double or any(argument is not None for argument in (inner_cv, *candidates)):
        inner, treated = InnerLoop.of(model, inner_cv, criterion, one_se, *candidates).prepared(
            data
        )
        model, lines = adapt(model), inner.space.lines
    else:
        model, treated = prepared(adapt(model), data)
        lines = (Line({}, model, None),)
    rng = generator(random_state)
    plan = make_plan(cv, data, rng)
    procedure = _Procedure(model, treated, inner, int(rng.integers(2**63)))
    observed = procedure.tally(data.codes[None], plan)
    batch = batch_size(data, lines) if not inner or inner.reuses(plan) else 1
    tallies = on_permutations(procedure.tally, data, cv, plan, n_permutations, batch, rng, n_jobs)
    parts = [tally.statistics() for tally in tallies]
    figures = {k: float(v[0, 0]) for k, v in observed.statistics().items() if not np.isnan(v[0, 0])}
    return PermutationTest(
        f"double cross-validation, {inner.describe(plan)}" if inner else plan.description,
        figures,
        {name: np.concatenate([part[name][:, 0] for part in parts]) for name in figures},
        plan.notes + replicate_notes(data) + plan.auc_notes(data, observed.follows_shares),
    )
