"""Which variables a selection kept, and how often across the folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from chemclass import axis
from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.docstrings import documented
from chemclass.measures import Printed, Summary
from chemclass.models.predictions import Predictions
from chemclass.models.protocol import as_model
from chemclass.validation.data import Data
from chemclass.validation.held_out import selected_columns
from chemclass.validation.plan import Plan

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike

_MOST_ROWS = 20


@dataclass(frozen=True, eq=False, repr=False)
class KeptVariables(Printed):
    """The variables that each fold of a validation selected: the `kept` of an `Evaluation`.

    Each fold selects anew, so a variable that nearly all folds keep does not hang on a few
    samples. That is no test of significance: the folds share most of their training rows.

    Attributes
    ----------
    variables : list of str
        The names of X's columns, or their numbers from 1.
    by_fold : ndarray of bool, of shape (n_folds, n_variables)
        Whether each fold kept each variable. Repeats follow one another.
    frequency : ndarray of shape (n_variables,)
        The share of the folds that kept each variable.
    final : ndarray of bool, of shape (n_variables,), or None
        Whether the model fitted to all rows keeps it. `analyse` and `with_model` fill this in.
    n_other_folds : int
        The folds in which a search chose a model that selects nothing. They are not in `by_fold`.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> kept = cc.cross_validate(cc.PLSDA(2, row_treatment="vip:3"), X, y).kept
    >>> kept.by_fold.shape, float(kept.to_frame().frequency["proline"])
    ((5, 13), 1.0)
    """

    variables: list[str]
    by_fold: Bools
    final: Bools | None = None
    n_other_folds: int = 0

    @classmethod
    def _of(cls, data: Data, runs: Sequence[tuple[Plan, Predictions]]) -> Self | None:
        """Collect the selections behind held-out predictions, if there were any."""
        count, by_fold = data.X.shape[1], []
        for plan, found in runs:
            firsts = np.searchsorted(plan.fold_numbers, np.arange(len(plan.folds)))
            by_fold += (
                [None] * len(firsts) if found.kept is None else [*found.kept[0, 0, 0, firsts]]
            )
        if not (masks := [_mask(columns, count) for columns in by_fold if columns is not None]):
            return None
        names = data.names or [str(j + 1) for j in range(count)]
        return cls(names, np.array(masks), n_other_folds=len(by_fold) - len(masks))

    def with_model(self, model: Any) -> Self:
        """Add the selection of the final model.

        Parameters
        ----------
        model : classifier, pipeline or Search
            Fitted to the same variables.

        Returns
        -------
        KeptVariables
            A copy that has `final`, unless the model selects nothing.
        """
        whole = as_model(model)
        whole._new_table(np.empty((1, len(self.variables))))
        columns = selected_columns(whole)
        return replace(self, final=None if columns is None else _mask(columns, len(self.variables)))

    @property
    def frequency(self) -> Floats:
        """The share of the folds that kept each variable."""
        shares: Floats = self.by_fold.mean(axis=0)
        return shares

    @property
    def _on_axis(self) -> bool:
        """Whether the variables lie side by side, as those of a spectrum do."""
        return axis.spectral(self.variables) is not None or all(map(str.isdigit, self.variables))

    def _bands(self, listed: Bools) -> list[Ints]:
        """Join the listed variables that are neighbours on an axis."""
        columns = np.flatnonzero(listed)
        starts = np.ones(len(columns), dtype=bool)
        if self._on_axis and (scale := axis.numbered(self.variables)):
            starts = np.diff(columns, prepend=-2) > 1
            starts |= np.isin(columns, axis.stretch_starts(scale.positions))
        return [*np.split(columns, np.flatnonzero(starts))[1:]]

    def summary(self) -> Summary:
        names, frequency, sizes = self.variables, self.frequency, self.by_fold.sum(axis=1)
        on_axis = self._on_axis
        listed = frequency >= 0.5 if self.final is None else self.final
        bands = sorted(self._bands(listed), key=lambda b: (-frequency[b].mean().round(9), -len(b)))
        counted = any(len(band) > 1 for band in bands)
        rows = [
            [
                " to ".join(dict.fromkeys([names[band[0]], names[band[-1]]])),
                *[str(len(band))] * counted,
                f"{frequency[band].mean():.0%}",
            ]
            for band in sorted(bands[:_MOST_ROWS], key=lambda band: on_axis * band[0])
        ]
        keeper = "at least half of the folds" if self.final is None else "the final model"
        spread = " to ".join(map(str, dict.fromkeys([sizes.min(), sizes.max()])))
        total = len(sizes) + self.n_other_folds
        notes = [f"The selection was repeated in {len(sizes)} of {total} folds, and kept {spread}."]
        if self.n_other_folds:
            notes[0] += " The search in the others chose a model without one."
        if rest := sum(map(len, bands[_MOST_ROWS:])):
            notes.append(f"The table leaves out {rest} that the folds kept least often.")
        return Summary(
            f"Variables kept by {keeper}: {listed.sum()} of {len(names)}",
            ["", *["variables"] * counted, "share of folds"] if rows else [],
            rows,
            notes,
        )

    def to_frame(self) -> "pd.DataFrame":
        """Give the table of all variables.

        Returns
        -------
        DataFrame
            A row per variable, with its `frequency` and, if known, whether it is in the `final`
            model.
        """
        import pandas as pd

        final = {} if self.final is None else {"final": self.final}
        index = pd.Index(self.variables, name="variable")
        return pd.DataFrame({"frequency": self.frequency} | final, index)

    @documented()
    def plot(self, ax: "AxLike" = None, X: ArrayLike | None = None) -> "Axes":
        """Draw how often each variable was kept: along a spectrum's axis, or else ranked.

        Parameters
        ----------
        {ax}
        X : array-like of shape (n_samples, n_variables), default=None
            Spectra, whose mean is drawn as a guide.

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots.kept import plot_kept

        return plot_kept(self, ax, X)


def _mask(columns: Ints, count: int) -> Bools:
    mask = np.zeros(count, dtype=bool)
    mask[columns] = True
    return mask
