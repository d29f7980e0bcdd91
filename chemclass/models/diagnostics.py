"""Leverage, T² and Q of samples on a latent-variable model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.projection import Projection
from chemclass.measures import Printed, Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxesArray, AxesLike, AxLike


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Projection, Printed):
    """`scores`, `t2`, `q` and their `*_contributions` (samples × variables), with 95% limits."""

    n_training: int
    t2_limit: float
    q_limit: float
    variables: list[str] | None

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
        import pandas as pd

        names = ("leverage", "t2", "q", "beyond_t2", "beyond_q")
        return pd.DataFrame({name: getattr(self, name) for name in names})

    def plot(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Draw T² against Q; `y=` colours the classes. See `chemclass.plots.plot_diagnostics`."""
        from chemclass.plots import plot_diagnostics

        return plot_diagnostics(self, ax, **options)

    def plot_contributions(self, row: int, axes: "AxesLike" = None, **options: Any) -> "AxesArray":
        """Draw what each variable adds to the T² and the Q of `X[row]`."""
        from chemclass.plots import plot_contributions

        return plot_contributions(self, row, axes, **options)
