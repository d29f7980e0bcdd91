"""Entries that many docstrings share, written once."""

import re
import textwrap
from collections.abc import Callable

#: Entries that every `documented` docstring may use.
SHARED = {
    "scaling": """
        scaling : {"auto", "cent", "pareto", "scal", "rang", "none"}, default="auto"
            How each variable is scaled, after the row treatment. "auto" subtracts its mean and
            divides by its standard deviation; "cent" only subtracts the mean, as is usual for
            spectra; "pareto" then divides by the root of the standard deviation; "scal" only
            divides by the standard deviation; "rang" brings the variable into 0 to 1.""",
    "row_treatment": """
        row_treatment : str, step or list of these, default="none"
            Steps that the rows pass first, such as "snv+savgol:15:2:1". They are learnt from the
            training rows alone. `chemclass.steps` lists them.""",
    "X": """
        X : array-like of shape (n_samples, n_variables)
            The data. A DataFrame's columns name the variables, and its index the samples.""",
    "y": """
        y : array-like of shape (n_samples,)
            Each sample's class, as text or a whole number.""",
    "groups": """
        groups : array-like of shape (n_samples,) or "none", default=None
            Rows with the same value are replicates, and share a fold. Exact copies, and replicates
            that a DataFrame's index names, are added to them; "none" leaves every row alone.""",
    "model": """
        model : classifier
            One of chemclass's, a `Pipeline`, a `Search` or any scikit-learn classifier. It is
            copied, and stays as it is.""",
    "cv": """
        cv : int, splitter or list of (train, test) row numbers, default=None
            The folds. A number gives that many stratified folds, and None gives five, or fewer if
            a class is smaller. `VenetianBlinds` and its like give the toolbox's folds.""",
    "random_state": """
        random_state : int or None, default=0
            The seed of whatever is drawn at random. None gives another result each time.""",
    "n_jobs": """
        n_jobs : int, default=None
            The number of processes; -1 for all cores. It does not change the result.""",
    "grid": """
        grid : dict of lists, or a list of such dicts, default=None
            The settings to try, in all combinations, such as {"scaling": ["cent", "auto"]}. The
            model's own parameter, such as `n_components`, is searched too, unless listed.""",
    "max_components": """
        max_components : int, default=None
            The most components to try. None tries 20, and more if 20 proves best. Counts stop
            below the rank of the smallest training fold.""",
    "criterion": """
        criterion : {"error_rate", "nmc", "auc", "q2", "dq2"}, default="error_rate"
            What decides: the classes' mean error rate or the number of misclassified samples, both
            with unassigned samples as errors; the mean AUC; or Q² or discriminant Q² of PLS.""",
    "one_se": """
        one_se : bool, default=False
            Take the simplest model within one standard error of the best.""",
    "path": """
        path : str or path
            The file. It is written whole or not at all.""",
    "wines": """
        >>> import chemclass as cc
        >>> from sklearn.datasets import load_wine
        >>> X, y = load_wine(return_X_y=True, as_frame=True)""",
    "ax": """
        ax : matplotlib Axes or Figure, default=None
            Where to draw; by default in a new figure.""",
    "axes": """
        axes : sequence of matplotlib Axes, or a Figure, default=None
            Where to draw, one Axes for each panel; by default in a new figure.""",
}


def documented[Documented](**entries: str) -> Callable[[Documented], Documented]:
    """Fill each docstring line that holds only `{name}` with that entry, or the shared one."""
    entries = SHARED | entries

    def entry(line: re.Match[str]) -> str:
        return textwrap.indent(textwrap.dedent(entries[line[2]]).strip("\n"), line[1])

    def fill(item: Documented) -> Documented:
        if item.__doc__:  # python -OO drops docstrings.
            item.__doc__ = re.sub(r"^( *)\{(\w+)\}$", entry, item.__doc__, flags=re.MULTILINE)
        return item

    return fill
