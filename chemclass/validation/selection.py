"""The result of choosing settings by cross-validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Floats, Ints
from chemclass.docstrings import documented
from chemclass.measures import ClassParam, Printed, Summary, format_number, non_error_rate
from chemclass.models.protocol import adapt
from chemclass.storage import stored
from chemclass.validation.cautions import Notes
from chemclass.validation.choice import Chooser
from chemclass.validation.grid import shown
from chemclass.validation.statistics import COUNTED, STATISTICS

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
