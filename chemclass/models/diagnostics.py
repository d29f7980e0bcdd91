"""Leverage, T² and Q of samples on a latent-variable model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.projection import Projection
from chemclass.docstrings import documented
from chemclass.measures import Printed, Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Projection, Printed):
    """How far each sample lies within a model's components (T²), and off them (Q).

    Attributes
    ----------
    scores : ndarray of shape (n_samples, n_components)
    t2, q, leverage : ndarray of shape (n_samples,)
        T² sums the squared scores, each over its training variance; Q sums the squared residuals.
        Leverage is T² / (n_training − 1).
    t2_limit, q_limit : float
        The 95% limits.
    beyond_t2, beyond_q : ndarray of bool, of shape (n_samples,)
    t2_contributions, q_contributions : ndarray of shape (n_samples, n_variables)
        Each variable's signed part in the distances; those of Q are the residuals.
    variables, samples : list of str or None
        The names, where X had any.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> int(cc.PCA(3).fit(X).diagnostics(X).t2.argmax())
    121
    """

    n_training: int
    t2_limit: float
    q_limit: float
    variables: list[str] | None
    samples: list[str] | None = None

    @property
    def leverage(self) -> Floats:
        return self.t2 / (self.n_training - 1)

    @property
    def beyond_t2(self) -> Bools:
        return self.t2 > self.t2_limit

    @property
    def beyond_q(self) -> Bools:
        # With as many components as variables, both Q and its limit are rounding error.
        rounding: Floats = 1e-20 * np.vecdot(self.scaled, self.scaled)
        return self.q > self.q_limit + rounding

    @property
    def _excess(self) -> Floats:
        """The larger of T² and Q, each over its limit; Q counts only beyond its own."""
        q_excess = self.beyond_q * self.q / (self.q_limit or 1)
        return np.fmax(self.t2 / self.t2_limit, q_excess)

    def summary(self) -> Summary:
        rows = [
            [name, f"{limit:.4g}", str(beyond.sum())]
            for name, limit, beyond in (
                ("T²", self.t2_limit, self.beyond_t2),
                ("Q", self.q_limit, self.beyond_q),
            )
        ]
        title = f"{len(self.scores)} samples on {len(self.variances)} components"
        return Summary(title, ["", "95% limit", "samples beyond"], rows)

    def to_frame(self) -> "pd.DataFrame":
        """Give the distances as a table.

        Returns
        -------
        DataFrame
            A row per sample, with `leverage`, `t2`, `q`, `beyond_t2` and `beyond_q`.
        """
        import pandas as pd

        names = ("leverage", "t2", "q", "beyond_t2", "beyond_q")
        return pd.DataFrame({name: getattr(self, name) for name in names})

    @documented()
    def plot(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw T² against Q, with the limits and the names of the farthest samples.

        Parameters
        ----------
        {ax}
        **options
            For `chemclass.plots.plot_diagnostics`; `y=` colours the classes.

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots import plot_diagnostics

        return plot_diagnostics(self, ax, **options)

    @documented()
    def plot_contributions(self, row: int, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw what each variable adds to one sample's T² and Q.

        Parameters
        ----------
        row : int
            The sample's position in X, from 0.
        {axes}
        **options
            For `chemclass.plots.plot_contributions`.

        Returns
        -------
        ndarray of two matplotlib Axes
        """
        from chemclass.plots import plot_contributions

        return plot_contributions(self, row, axes, **options)
