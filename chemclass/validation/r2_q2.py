"""R²X, R²Y and Q² of a PLS model by component, and what permuted labels make of them."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints, ratio_or_zero
from chemclass.algebra.folds import Fold
from chemclass.docstrings import documented
from chemclass.inputs import generator, whole_number
from chemclass.measures import Printed, Summary, format_number
from chemclass.models.oplsda import OPLSDA
from chemclass.models.plsda import PLSDA
from chemclass.models.protocol import Adapted, adapt
from chemclass.validation.data import Data, prepared
from chemclass.validation.grid import Grid, Line
from chemclass.validation.permuting import batch_size, on_permutations
from chemclass.validation.plan import Plan, make_plan, reusable
from chemclass.validation.settled import settled
from chemclass.validation.statistics import tally_folds

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike


@documented()
@dataclass(frozen=True, eq=False, repr=False)
class R2Q2(Printed):
    """How much a PLS model explains and predicts, as its components are added.

    Attributes
    ----------
    components : list of str
        Their names: numbers, or for OPLS-DA the predictive and the orthogonal ones.
    r2x, r2y, q2 : ndarray of shape (n_components,)
        Summed up to each component, so the last values are the model's. Q² is NaN for more
        components than a training fold allows.
    correlations, permuted_r2y, permuted_q2 : ndarray of shape (n_permutations,)
        Each permutation's absolute correlation with the true labels, and its R²Y and Q².
    intercepts : dict
        Where the lines of `plot` meet correlation 0, under "r2y" and "q2".
    method : str
        The folds behind Q².

    Examples
    --------
    {wines}
    >>> cc.r2_q2(cc.PLSDA(2), X, y).r2x.round(2).tolist()
    [0.36, 0.55]
    """

    method: str
    components: list[str]
    r2x: Floats
    r2y: Floats
    q2: Floats
    correlations: Floats
    permuted_r2y: Floats
    permuted_q2: Floats
    notes: tuple[str, ...] = ()

    @property
    def intercepts(self) -> dict[str, float]:
        away, found = 1 - self.correlations, {}
        for name, permuted in (("r2y", self.permuted_r2y), ("q2", self.permuted_q2)):
            observed = getattr(self, name)[-1]
            found[name] = float(observed + away @ (permuted - observed) / (away @ away or np.nan))
        return found

    def summary(self) -> Summary:
        figures = zip(self.components, self.r2x, self.r2y, self.q2, strict=True)
        notes = list(self.notes)
        if count := len(self.correlations):
            reached = [
                f"{np.count_nonzero(permuted >= observed[-1] - 1e-10)} reached its {name}"
                for name, observed, permuted in (
                    ("R²Y", self.r2y, self.permuted_r2y),
                    ("Q²", self.q2, self.permuted_q2),
                )
            ]
            r2y, q2 = map(format_number, self.intercepts.values())
            notes.append(
                f"Of {count} permutations of the labels with the model's settings, {reached[0]} "
                f"and {reached[1]}. The intercepts are {r2y} and {q2}."
            )
        return Summary(
            f"R² and Q², summed over the components; Q² from {self.method}",
            ["component", "R²X", "R²Y", "Q²"],
            [[name, *map(format_number, values)] for name, *values in figures],
            notes,
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the table by component.

        Returns
        -------
        DataFrame
            A row per component, with the running sums `r2x`, `r2y` and `q2`.
        """
        import pandas as pd

        columns = {name: getattr(self, name) for name in ("r2x", "r2y", "q2")}
        return pd.DataFrame(columns, pd.Index(self.components, name="component"))

    @documented()
    def plot(self, ax: "AxLike" = None) -> "Axes":
        """Draw R²Y and Q² of the permutations against their correlation with the true labels.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots.permutation import plot_r2_q2

        return plot_r2_q2(self, ax)


@documented()
def r2_q2(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    n_permutations: int = 0,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> R2Q2:
    """Give R²X, R²Y and Q² of a PLS model for each of its components.

    R²X is the share of the preprocessed X that the components describe. R²Y is 1 − RSS / TSS of
    the 0/1 class table, and Q² the same for held-out samples, 1 − PRESS / TSS. Steps and scaling
    are learnt within each fold, so Q² tends to lie below that of ropls, which scales first.

    Parameters
    ----------
    model : PLSDA, OPLSDA or SparsePLSDA
        Alone, or at the end of a `Pipeline`; of a `Search`, the best model. It is copied, and
        stays as it is.
    {X}
    {y}
    {cv}
    {groups}
    n_permutations : int, default=0
        Above 0, also fit so many permutations of the labels, for the result's `plot`.
    {random_state}
    {n_jobs}

    Returns
    -------
    R2Q2

    Examples
    --------
    {wines}
    >>> result = cc.r2_q2(cc.PLSDA(2), X, y, n_permutations=100)
    >>> bool(result.intercepts["q2"] < 0 < result.q2[-1] < result.r2y[-1])
    True
    """
    n_permutations = whole_number("n_permutations", n_permutations, least=0)
    if not isinstance(adapt(model).final, PLSDA):
        raise TypeError(
            f"R² and Q² by component need a PLSDA, OPLSDA or SparsePLSDA, not "
            f"{type(adapt(model).last).__name__}. Use cross_validate."
        )
    chosen, cv, rng = settled(model, X, y, groups), reusable(cv), generator(random_state)
    data = Data.of(chosen, X, y, groups)
    plan, fitted = make_plan(cv, data, rng), adapt(adapt(chosen).fitted(X, y, groups))
    if fitted.tuned is None:
        raise TypeError("R² and Q² need fixed components: put the search around the whole model.")
    final: Any = fitted.final
    count, is_opls = final.n_components_, isinstance(final, OPLSDA)
    # The tuned parameter's name holds the way to the model within a pipeline.
    prefix = fitted.tuned.removesuffix(final.tuned_parameter)
    grid = Grid(f"{prefix}n_components", tuple(range(1, count + 1)))
    grid = Grid(f"{prefix}n_orthogonal", tuple(range(count))) if is_opls else grid

    # Only the responses count here, and this rule costs least.
    ready, treated = prepared(
        adapt(adapt(chosen).configured({f"{prefix}assignment": "argmax"})), data
    )
    true, q2 = data.codes[None], np.full(count, np.nan)
    found = _q2(ready, treated, true, plan, grid, n_jobs)[0]
    q2[: len(found)] = found
    r2y = final.explained_y_variance_.cumsum()
    if is_opls:  # An orthogonal component explains nothing itself, but lets the predictive one.
        r2y = _q2(ready, treated, true, _on_itself(len(data)), grid)[0]
    runs = [np.empty((3, 0))]
    if n_permutations:
        measure, batch = (
            partial(_permuted, ready, treated),
            batch_size(data, [Line({}, ready, None)]),
        )
        runs = on_permutations(measure, data, cv, plan, n_permutations, batch, rng, n_jobs)
    correlations, permuted_r2y, permuted_q2 = np.hstack(runs)
    names = [name.lower() for name in final.latent().names] or [str(a + 1) for a in range(count)]
    flatters = "The settings were chosen on these data, which flatters this Q²."
    return R2Q2(
        plan.description,
        names,
        final.explained_x_variance_.cumsum(),
        r2y,
        q2,
        correlations,
        permuted_r2y,
        permuted_q2,
        (flatters,) * (chosen is not model) + plan.notes,
    )


def _q2(
    model: Adapted,
    data: Data,
    labels: Ints,
    plan: Plan,
    grid: Grid | None = None,
    n_jobs: int | None = None,
) -> Floats:
    return tally_folds(model, data, labels, plan, grid, ["q2"], n_jobs).statistic("q2")


def _on_itself(n_rows: int) -> Plan:
    """Give one fold that predicts the rows that it trains on, which turns Q² into R²Y."""
    return Plan([Fold(np.arange(n_rows), np.ones(n_rows, np.uint8))], n_rows, "")


def _permuted(model: Adapted, data: Data, labels: Ints, plan: Plan) -> Floats:
    """Give the correlations, R²Y and Q² of labels (permutations, rows), as three rows."""
    # This is the correlation of the centred 0/1 tables; for two classes, Pearson's.
    shares = np.bincount(data.codes) / len(data)
    own = (labels[..., None] == np.arange(len(shares))).mean(axis=1)
    covariance = (labels == data.codes).mean(axis=1) - own @ shares
    spreads = np.sqrt((1 - shares @ shares) * (1 - np.vecdot(own, own)))
    r2y, q2 = (_q2(model, data, labels, folds)[:, 0] for folds in (_on_itself(len(data)), plan))
    return np.array([np.abs(ratio_or_zero(covariance, spreads)), r2y, q2])
