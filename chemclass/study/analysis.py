"""The whole job in one call: choose, fit, validate, test."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from chemclass.docstrings import documented
from chemclass.io.dataset import copied_rows, duplicated_rows
from chemclass.io.writing import save_figure
from chemclass.measures import Printed, Summary
from chemclass.models.plsda import PLSDA
from chemclass.models.protocol import adapt
from chemclass.plots import plot_roc
from chemclass.plots.style import AxesArray, AxesLike
from chemclass.validation.cautions import shared_sample_notes
from chemclass.validation.double import double_cross_validate
from chemclass.validation.evaluate import cross_validate, evaluate
from chemclass.validation.evaluation import Evaluation
from chemclass.validation.grid import GridLike
from chemclass.validation.kept import KeptVariables
from chemclass.validation.permutation import PermutationTest, permutation_test
from chemclass.validation.plan import reusable
from chemclass.validation.r2_q2 import R2Q2, r2_q2
from chemclass.validation.search import Search
from chemclass.validation.selection import Selection
from chemclass.validation.splitters import Bootstrap, MonteCarlo
from chemclass.validation.variables import tabulated

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A fitted `model` and everything that was measured of it.

    Attributes
    ----------
    model : classifier
        Fitted to all training rows, with the chosen settings.
    training, validation, test : Evaluation
        The results on the training rows, on held-out rows and on the test set (or None).
        `validation` is a double cross-validation if settings were chosen.
    selection : Selection or None
        The choice of the settings.
    permutation : PermutationTest or None
        The permutation test.
    r2_q2 : R2Q2 or None
        For PLS models, R²X, R²Y and Q² by component.
    duplicated_rows, copied_rows : int
        How many training rows repeat another, and how many test rows repeat a training row.
    arguments : dict
        What `analyse` was called with.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> [e.kind for e in cc.analyse(cc.PLSDA(), *load_wine(return_X_y=True)).evaluations]
    ['training', 'cross-validation']
    """

    model: Any
    training: Evaluation
    validation: Evaluation
    test: Evaluation | None
    selection: Selection | None
    permutation: PermutationTest | None
    r2_q2: R2Q2 | None
    duplicated_rows: int
    copied_rows: int | None
    arguments: dict[str, Any]

    @property
    def evaluations(self) -> list[Evaluation]:
        """The training, validated and, if there is one, test result."""
        return [e for e in (self.training, self.validation, self.test) if e is not None]

    @property
    def kept(self) -> KeptVariables | None:
        """The variables that the final model selected, and how often the folds did."""
        return self.validation.kept and self.validation.kept.with_model(self.model)

    @property
    def copies(self) -> str:
        """The count of copied rows, which flatter any validation that they straddle."""
        sentence = f"Duplicated training rows: {self.duplicated_rows} of {len(self.training.rows)}."
        if self.test is not None:
            copied = f"{self.copied_rows} of {len(self.test.rows)}"
            sentence += f" Test rows that are copies of training rows: {copied}."
        if self.copied_rows:
            sentence += " A copy of a training row is no independent test."
        return sentence

    def summaries(self) -> list[Summary]:
        """Give the printout as tables of strings.

        Returns
        -------
        list of Summary
            Each has a `title`, a `header`, `rows` and `notes`.
        """
        settings = ", ".join(f"{k}={v!r}" for k, v in self.model.get_params(deep=False).items())
        results: list[Printed | None] = [
            self.selection,
            self.r2_q2,
            *self.evaluations,
            self.kept,
            self.permutation,
        ]
        tables, said = [], set(self.validation.notes)
        for result in filter(None, results):
            table = result.summary()
            # What holds for the folds is said once, beside the validation.
            if not isinstance(result, Evaluation):
                table = table._replace(notes=[note for note in table.notes if note not in said])
            tables.append(table)
        return [
            Summary(f"Model: {type(self.model).__name__}({settings})", [], []),
            *adapt(self.model).final._summaries(),
            *tables,
            Summary(self.copies, [], []),
        ]

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.summaries()))

    def _repr_html_(self) -> str:
        return "".join(summary.html() for summary in self.summaries())

    @documented()
    def plot_roc(self, axes: AxesLike = None) -> AxesArray:
        """Draw a ROC panel per class, with the training, validated and test curves overlaid.

        Parameters
        ----------
        {axes}

        Returns
        -------
        ndarray of matplotlib Axes
            One for each class.
        """
        return plot_roc(*(evaluation.roc() for evaluation in self.evaluations), axes=axes)

    def variable_table(self) -> "pd.DataFrame":
        """Describe each variable, for the final model and on the same folds.

        Returns
        -------
        DataFrame
            A row per variable; see `chemclass.variable_table`.
        """
        X, y, cv, groups, seed = map(
            self.arguments.__getitem__, ("X", "y", "cv", "groups", "random_state")
        )
        # The jack-knife needs each row held out once.
        cv = None if isinstance(cv, Bootstrap | MonteCarlo) else cv
        # The validation's folds also chose how many to keep, so theirs is the honest stability.
        return tabulated(self.model, X, y, groups, cv, seed, kept=self.validation.kept)

    @documented()
    def save_roc(self, path: str | PathLike[str]) -> None:
        """Write the figure of `plot_roc` as PNG, SVG or PDF, by the file's ending.

        Parameters
        ----------
        {path}
        """
        from matplotlib.figure import Figure

        figure = Figure()
        self.plot_roc(figure)
        save_figure(figure, path)

    @documented()
    def report(
        self,
        path: str | PathLike[str],
        *,
        title: str | None = None,
        notes: Iterable[str] = (),
        command: str | None = None,
        setup: str | Iterable[str] | None = None,
    ) -> None:
        """Write the analysis as one HTML page that needs no other file and no network.

        Parameters
        ----------
        {path}
        title : str, default=None
            The heading; by default it names the method.
        notes : list of str, default=()
            What to say about the data, such as a `Dataset`'s summary and notes.
        command : str, default=None
            The shell line that repeats the analysis.
        setup : str or list of str, default=None
            Python that defines `X`, `y` and, where they were given, `groups`, `X_test`, `y_test`
            and `groups_test`. The page shows it before the call of `analyse`, and never runs it.
        """
        from chemclass.report.page import write_report

        write_report(self, path, title, notes, command, setup)


@documented()
def analyse(
    model: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = None,
    groups: ArrayLike | None = None,
    *,
    select: bool = False,
    grid: GridLike = None,
    max_components: int | None = None,
    one_se: bool = False,
    X_test: Any = None,
    y_test: ArrayLike | None = None,
    groups_test: ArrayLike | None = None,
    n_permutations: int = 0,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Analysis:
    """Fit a copy of the model and judge it on its training rows, held-out rows and a test set.

    Parameters
    ----------
    {model}
    {X}
    {y}
    {cv}
    {groups}
    select : bool, default=False
        Choose the components, or the model's own parameter, by cross-validation. The validation
        and the permutation test are then double, so that the choice does not flatter them. Any of
        the next three arguments implies this, as does a `Search` as the model.
    {grid}
    {max_components}
    {one_se}
    X_test : array-like of shape (n_test_samples, n_variables), default=None
        A test set, which the final model predicts.
    y_test : array-like of shape (n_test_samples,), default=None
        Its classes.
    groups_test : array-like of shape (n_test_samples,), default=None
        Its replicates, which count as one sample in the intervals.
    n_permutations : int, default=0
        Above 0, adds a permutation test with so many permutations.
    {random_state}
    {n_jobs}

    Returns
    -------
    Analysis
        The fitted `model` and its results. Print it, or write its `report`.

    Examples
    --------
    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> analyse(PLSDA(), *load_wine(return_X_y=True), select=True).validation.kind
    'double cross-validation'
    """
    cv = reusable(cv)
    arguments = dict(locals())
    if (X_test is None) != (y_test is None):
        raise ValueError("Give both X_test and y_test, or neither.")
    shared: dict[str, Any] = {"cv": cv, "groups": groups}
    shared |= {"random_state": random_state, "n_jobs": n_jobs}
    selection = permutation = explained = test = copied = None
    search = clone(model) if isinstance(model, Search) else None
    choosing: dict[str, Any] = {"max_components": max_components, "one_se": one_se}
    if search is not None:
        shared |= {"grid": grid} | choosing  # They are refused beside a search's own.
    elif select or grid or one_se or max_components is not None:
        search = Search(model, grid, cv=cv, random_state=random_state, n_jobs=n_jobs, **choosing)
        shared |= {"grid": grid or {}} | choosing
    if search is None:
        validation = cross_validate(model, X, y, **shared)
        fitted = adapt(model).fitted(X, y, groups)
    else:
        selection, fitted = search.fit(X, y, groups).selection_, search.best_estimator_
        validation = double_cross_validate(model, X, y, **shared)
    if y_test is not None:
        test = evaluate(fitted, X_test, y_test, groups_test, kind="test")
        test = replace(test, notes=(*test.notes, *shared_sample_notes(X, y, X_test, y_test)))
        copied = copied_rows(np.atleast_2d(X_test), X)
    if n_permutations:
        permutation = permutation_test(model, X, y, n_permutations=n_permutations, **shared)
    # A search within the model chooses anew in each fold, so it has no one count of components.
    if isinstance(adapt(fitted).final, PLSDA) and adapt(fitted).tuned:
        shuffled = {
            "n_permutations": n_permutations,
            "random_state": random_state,
            "n_jobs": n_jobs,
        }
        explained = r2_q2(search or model, X, y, cv, groups, **shuffled)  # type: ignore[arg-type]
    training = evaluate(fitted, X, y, groups, kind="training")
    duplicated = duplicated_rows(X)
    # The caller may go on to change their model's settings, which the report must not follow.
    arguments["model"] = clone(model)
    return Analysis(
        fitted,
        training,
        validation,
        test,
        selection,
        permutation,
        explained,
        duplicated,
        copied,
        arguments,
    )
