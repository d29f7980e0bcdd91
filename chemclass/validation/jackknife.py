"""Jack-knife intervals for PLS-DA's coefficients and VIP, from the models of the folds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from chemclass.algebra.arrays import Floats
from chemclass.docstrings import documented
from chemclass.errors import InputError, named
from chemclass.inputs import generator
from chemclass.measures import Interval, Printed, Summary, format_interval, format_number
from chemclass.measures.checks import check_positive
from chemclass.models.plsda import PLSDA
from chemclass.models.protocol import adapt, as_model
from chemclass.validation.data import Data
from chemclass.validation.plan import make_plan

if TYPE_CHECKING:
    import pandas as pd

    from chemclass.plots.style import AxesArray, AxesLike

_PRINTED_VARIABLES = 10


@documented()
@dataclass(frozen=True, eq=False, repr=False)
class Jackknife(Printed):
    """A PLS-DA model's coefficients and VIP, with their jack-knife intervals.

    Attributes
    ----------
    variables : list of str
        The variables that the model's steps keep.
    coefficients : ndarray of shape (n_variables, n_classes)
    vip : ndarray of shape (n_variables,)
        Both of the model that is fitted to all rows.
    coefficient_interval, vip_interval : Interval
        Their `low` and `high` ends, in the same shapes.

    Examples
    --------
    {wines}
    >>> cc.jackknife(cc.PLSDA(2), X, y).coefficient_interval.low.shape
    (13, 3)
    """

    method: str
    confidence: float
    classes: NDArray[Any]
    variables: list[str]
    coefficients: Floats
    coefficient_interval: Interval
    vip: Floats
    vip_interval: Interval

    def summary(self) -> Summary:
        low, high = self.vip_interval
        rows = [
            [self.variables[j], format_number(self.vip[j]), format_interval(low[j], high[j])]
            for j in np.argsort(-self.vip, kind="stable")[:_PRINTED_VARIABLES]
        ]
        return Summary(
            f"Jack-knife from {self.method}: the {len(rows)} variables of highest VIP",
            ["", "VIP", f"{100 * self.confidence:g}% interval"],
            rows,
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the estimates and intervals as a table.

        Returns
        -------
        DataFrame
            A row per variable: its VIP and each class's coefficient, with their intervals.
        """
        import pandas as pd

        columns = dict(
            zip(("vip", "vip_low", "vip_high"), (self.vip, *self.vip_interval), strict=True)
        )
        tables = (self.coefficients, *self.coefficient_interval)
        for g, label in enumerate(self.classes):
            for name, table in zip(("coefficient", "low", "high"), tables, strict=True):
                columns[f"{name} {label}"] = table[:, g]
        return pd.DataFrame(columns, index=pd.Index(self.variables, name="variable"))

    @documented()
    def plot(self, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw the VIP and each class's coefficients, with their intervals.

        Parameters
        ----------
        {axes}
        **options
            For `chemclass.plots.plot_jackknife`.

        Returns
        -------
        ndarray of matplotlib Axes
        """
        from chemclass.plots import plot_jackknife

        return plot_jackknife(self, axes, **options)


@documented()
def jackknife(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    confidence: float = 0.95,
    random_state: int | None = 0,
) -> Jackknife:
    """Give intervals for a PLS-DA model's coefficients and VIP from their spread over k folds.

    The variance is (k − 1)/k times the squared deviations of the folds' values from their mean,
    and the interval is the whole model's value ± t(k − 1) standard errors.

    Parameters
    ----------
    model : PLSDA, OPLSDA or SparsePLSDA
        Alone, or after chemclass's steps. It is copied, and stays as it is.
    {X}
    {y}
    {cv}
    {groups}
    confidence : float, default=0.95
        The level of the intervals.
    {random_state}

    Returns
    -------
    Jackknife

    Examples
    --------
    {wines}
    >>> cc.jackknife(cc.PLSDA(2), X, y).vip_interval.low.shape
    (13,)
    """
    check_positive("confidence", confidence, below=1)
    adapted = adapt(model)
    if adapted.head or not isinstance(adapted.final, PLSDA):
        raise TypeError(
            "model must be a PLSDA, alone or after chemclass's steps, not "
            f"{type((*adapted.head, adapted.last)[0]).__name__}: "
            "it needs a VIP."
        )
    data = Data.of(model, X, y, groups)
    plan = make_plan(cv, data, generator(random_state))
    if plan.fold_of_row is None:
        said = "The jack-knife needs each row held out once: pass a number as "
        raise InputError(said, named("cv"), ".")

    def estimates(part: Data) -> tuple[Floats, Any]:
        """A variable that a step drops has no coefficient and no importance."""
        fitted: Any = as_model(adapted.fitted(part.X, part.labels, part.fit_groups))
        table = np.zeros((fitted.n_features_in_, len(data.classes) + 1))
        kept = np.s_[:] if fitted.steps_.kept is None else fitted.steps_.kept
        table[kept] = np.column_stack([fitted.coefficients_, fitted.vip_])
        return table, kept

    (whole, kept), k = estimates(data), len(plan.folds)
    names = np.array(data.names or [str(j + 1) for j in range(len(whole))])[kept].tolist()
    whole = whole[kept]
    sums, squares = np.zeros((2, *whole.shape))
    for fold in plan.folds:
        deviation = estimates(data.subset(fold.train(len(data))))[0][kept] - whole
        sums += deviation
        squares += deviation**2
    variance = (k - 1) / k * np.maximum(squares - sums**2 / k, 0.0)
    margin = stdtrit(k - 1, (1 + confidence) / 2) * np.sqrt(variance)
    low, high = whole - margin, whole + margin
    return Jackknife(
        plan.description,
        confidence,
        data.classes,
        names,
        whole[:, :-1],
        Interval(low[:, :-1], high[:, :-1]),
        whole[:, -1],
        Interval(np.maximum(low[:, -1], 0.0), high[:, -1]),
    )
