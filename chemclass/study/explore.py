"""A look at the data before any model: gaps, PCA, outliers, and variables that part the classes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from chemclass import inputs
from chemclass.algebra.arrays import Floats
from chemclass.algebra.univariate import Univariate
from chemclass.docstrings import documented
from chemclass.errors import InputError, named
from chemclass.io.dataset import duplicated_rows
from chemclass.io.wording import counted, listed
from chemclass.measures import Summary
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.model import Drawing
from chemclass.models.pca import PCA
from chemclass.plots import plot_boxes
from chemclass.plots.classes import MAX_CLASSES
from chemclass.plots.naming import distinct_names, sample_names
from chemclass.plots.overview import plot_missing, plot_spectra, plot_wilks
from chemclass.replicates import find_replicates
from chemclass.steps.base import takes_gaps
from chemclass.steps.chain import RowTreatment, parse_steps, spelt, with_gaps_filled

#: The label of samples that have none, such as pooled quality controls.
NO_CLASS = "no class"
# The chance that data without any outlier show one, by each of the two distances.
_FALSE_ALARM = 0.01
_LISTED = 10
_BOXES = 4


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """What `explore` found. It prints its tables, and `report` writes them with the figures.

    Attributes
    ----------
    pca : PCA
        Fitted to all samples.
    diagnostics : Diagnostics
        Each sample's T² and Q, and the variables behind them.
    samples : DataFrame
        A row per sample: `class`, its scores, `t2`, `q`, the count of `missing` values, whether
        it is `beyond` a 95% limit, and whether it is an `outlier`. `excess` is its larger distance
        over the outlier limit, which all ordinary samples together stay within 99 times in 100.
    outliers : DataFrame
        The rows of `samples` that are outliers, the farthest first.
    variables : DataFrame
        A row per treated variable: the count of `missing` values and, with two classes or more,
        `wilks_lambda`, `p` and `fdr`, as in `variable_table`.
    given, treated : DataFrame
        The data before and after the row treatment.
    labels : ndarray of shape (n_samples,) or None
        The classes, with "no class" for an empty one.
    arguments : dict
        What `explore` was called with.
    """

    pca: PCA
    diagnostics: Diagnostics
    samples: pd.DataFrame
    variables: pd.DataFrame
    given: pd.DataFrame
    treated: pd.DataFrame
    labels: NDArray[Any] | None
    arguments: dict[str, Any]

    @cached_property
    def _farthest(self) -> NDArray[np.intp]:
        return np.argsort(-self.samples["excess"].to_numpy(), kind="stable")

    @cached_property
    def _strongest(self) -> NDArray[np.intp]:
        lambdas = self.variables["wilks_lambda"].to_numpy()
        return np.argsort(lambdas, kind="stable")[: np.count_nonzero(~np.isnan(lambdas))]

    @property
    def outliers(self) -> pd.DataFrame:
        return self.samples.iloc[self._farthest[: self.samples["outlier"].sum()]]

    def tables(self, most: int = _LISTED) -> dict[str, list[Summary]]:
        """Give the tables under their headings.

        Parameters
        ----------
        most : int, default=10
            The most samples or variables that a table lists.

        Returns
        -------
        dict of lists of Summary
        """
        found = {
            "Data": [self._data_table()],
            "Missing values": [self._gap_table()],
            "Principal components": self.pca._summaries(),
            "Outliers": [self._outlier_table(most)],
        }
        if "wilks_lambda" in self.variables:
            found["Variables that part the classes"] = [self._variable_table(most)]
        return found

    def _data_table(self) -> Summary:
        (n, p), rows = self.given.shape, []
        if self.labels is not None:
            counts = self.samples["class"].value_counts().sort_index()
            rows = [[str(label), str(count)] for label, count in counts.items()]
        notes = [f"Row treatment: {spelt(self.pca.row_treatment)}. Scaling: {self.pca.scaling}."]
        if len(constant := self.treated.columns[self.pca.scaling_.sd == 0]):
            notes.append(f"Constant variables: {listed(constant)}.")
        if copies := duplicated_rows(self.given):
            notes.append(f"Rows that repeat an earlier row exactly: {copies}.")
        title = f"{counted(n, 'sample')}, {counted(p, 'variable')}"
        return Summary(title, ["class", "samples"] if rows else [], rows, notes)

    def _gap_table(self) -> Summary:
        gaps = self.given.isna()
        if not (total := int(gaps.to_numpy().sum())):
            return Summary("No values are missing.", [], [])
        notes = []
        for noun, side in (("variable", 0), ("sample", 1)):
            counts = gaps.sum(axis=side).sort_values(ascending=False, kind="stable")  # type: ignore
            worst = [f"{name} ({count})" for name, count in counts.items() if count]
            notes.append(f"In {counted(len(worst), noun)}: {listed(worst)}.")
        filler = next(s for s in parse_steps(self.pca.row_treatment) if s.gaps == "fills")
        how = "each variable's median" if filler._short_name == "impute" else filler._short_name
        title = f"Missing values: {total} of {gaps.size}, filled by {how}"
        return Summary(title, [], [], notes)

    def _outlier_table(self, most: int) -> Summary:
        samples, n = self.samples, len(self.samples)
        ranked = samples.set_axis(distinct_names(samples.index)).iloc[self._farthest]
        outliers, others = ranked[ranked["outlier"]], ranked[ranked["beyond"] & ~ranked["outlier"]]
        classes = ["class"] * (self.labels is not None)
        rows = [
            [
                str(name),
                *map(str, row[classes]),
                f"{row.t2:.4g}",
                f"{row.q:.4g}",
                f"{row.excess:.2f}",
            ]
            for name, row in outliers[:most].astype(object).iterrows()
        ]
        notes = [
            f"An outlier lies beyond a limit that {n} ordinary samples would all stay within, "
            "99 times in 100. Look for a cause before you leave one out.",
            f"Others beyond a 95% limit (T² {self.pca.t2_limit_:.4g}, Q {self.pca.q_limit_:.4g}): "
            f"{listed(others.index) or 'none'}. About 1 in 20 ordinary samples lies beyond each.",
        ]
        title = f"Outliers: {len(outliers)} of {n}" + f"; the farthest {most}" * (
            len(outliers) > most
        )
        header = ["sample", *classes, "T²", "Q", "times its limit"]
        return Summary(title, header * bool(rows), rows, notes)

    def _variable_table(self, most: int) -> Summary:
        table = self.variables.iloc[self._strongest[:most]]
        rows = [
            [str(name), f"{row['wilks_lambda']:#.3g}", f"{row['p']:.2g}", f"{row['fdr']:.2g}"]
            for name, row in table.iterrows()
        ]
        notes = [
            "Wilks' lambda is the share of a variable's variance that lies within the classes; "
            "p is that of a one-way analysis of variance, on the means of any replicates.",
            f"Variables with a false discovery rate (FDR) below 0.05: "
            f"{(self.variables['fdr'] < 0.05).sum()} of {len(self.variables)}.",
        ]
        if (self.samples["class"] == NO_CLASS).any():
            notes.append("The samples without a class are left out here.")
        title = f"The {counted(len(rows), 'variable')} of lowest Wilks' lambda"
        return Summary(title, ["variable", "Wilks' lambda", "p", "FDR"], rows, notes)

    def summaries(self) -> list[Summary]:
        """Give the tables that are printed.

        Returns
        -------
        list of Summary
        """
        return [table for tables in self.tables().values() for table in tables]

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.summaries()))

    def _repr_html_(self) -> str:
        return "".join(summary.html() for summary in self.summaries())

    def figures(self) -> dict[str, list[Drawing]]:
        """Give the figures, under the headings of `tables`.

        Returns
        -------
        dict of lists of (caption, draw)
            `draw` takes an empty matplotlib Figure, or None for a new one.
        """
        pca, X, y, steps = self.pca, self.given, self.labels, spelt(self.pca.row_treatment)
        data: list[Drawing] = [("The samples as given.", partial(plot_spectra, X, y))]
        if steps not in ("none", "impute"):
            data += [(f"After the treatment {steps}.", partial(plot_spectra, self.treated, y))]
        if pca.scaling != "none":
            scaled = pd.DataFrame(self.diagnostics.scaled, columns=self.treated.columns)
            caption = f"After the scaling {pca.scaling!r}, as the PCA sees them."
            data += [(caption, partial(plot_spectra, scaled, y))]
        components: list[Drawing] = [("Scores.", partial(pca.plot_scores, X, y))]
        if pca.n_components_ > 2:
            later = min(pca.n_components_, 4) - np.array([1, 0])
            components += [("Later scores.", partial(pca.plot_scores, X, y, components=later))]
        components += [("Explained variance.", pca.plot_explained_variance)]
        components += [("Loadings.", pca.plot_loadings)]
        caption = "Distances within the components (T²) and from them (Q)."
        outliers: list[Drawing] = [(caption, partial(self.diagnostics.plot, y=y))]
        if len(self.outliers):
            farthest = partial(self.diagnostics.plot_contributions, int(self._farthest[0]))
            outliers += [("The variables that set the farthest outlier apart.", farthest)]
        gaps: list[Drawing] = [("Where values are missing.", partial(plot_missing, X))]
        found = {
            "Data": data,
            "Missing values": gaps if self.samples["missing"].any() else [],
            "Principal components": components,
            "Outliers": outliers,
        }
        if "wilks_lambda" in self.variables:
            best = self.treated.iloc[:, self._strongest[:_BOXES]]
            found["Variables that part the classes"] = [
                (
                    "The share of each treated variable's variance that lies between the classes.",
                    partial(plot_wilks, self.variables["wilks_lambda"]),
                ),
                (
                    "The variables of lowest Wilks' lambda, after the treatment.",
                    partial(plot_boxes, best, y, best.columns),
                ),
            ]
        return found

    def report(
        self,
        path: str | PathLike[str],
        *,
        title: str = "A first look at the data",
        notes: Iterable[str] = (),
        command: str | None = None,
        setup: str | None = None,
    ) -> None:
        """Write the tables and figures as one HTML page, which needs no other file.

        Parameters
        ----------
        path : str or path
            Ends in .html.
        title : str, default="A first look at the data"
            The page's heading.
        notes : list of str, default=()
            What to say about the data, such as a `Dataset`'s notes.
        command : str, default=None
            The shell line that makes the page again.
        setup : str, default=None
            Python that defines `X` and `y`. The page shows it, and never runs it.
        """
        from chemclass.report.exploration import write_exploration

        write_exploration(self, path, title, notes, command, setup)


@documented()
def explore(
    X: Any,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    n_components: int | Literal["auto"] | None = None,
    scaling: str = "auto",
    row_treatment: RowTreatment = "none",
) -> Exploration:
    """Look at data before fitting a model: gaps, PCA, outliers and each variable's Wilks' lambda.

    Missing values are filled with each variable's median, unless the row treatment fills them.

    Parameters
    ----------
    {X}
    y : array-like of shape (n_samples,), default=None
        The classes, which colour the figures and give Wilks' lambda; the PCA never sees them.
        A sample whose class is empty is drawn as "no class", and left out of Wilks' lambda.
    groups : array-like of shape (n_samples,) or "none", default=None
        Marks replicates, whose mean counts as one sample in the p-values. Exact copies, and
        replicates that a DataFrame's index names, are added; "none" leaves every row alone.
    n_components : int, default=None
        The principal components. By default those of the first ten whose eigenvalue is above the
        mean, and at least two.
    {scaling}
    {row_treatment}

    Returns
    -------
    Exploration

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> cc.explore(X, y).variables["wilks_lambda"].idxmin()
    'flavanoids'
    """
    arguments = dict(locals())
    given = _named(X)
    gaps = given.isna().to_numpy()
    if gaps.any() and not takes_gaps(parse_steps(row_treatment)):
        row_treatment = with_gaps_filled(row_treatment)
    labels = _labels(y, len(given))
    pca = PCA("auto" if n_components is None else n_components, scaling, row_treatment)
    diagnostics = pca.fit(given, groups=groups).diagnostics(given, "training")
    treated = pd.DataFrame(pca.steps_.apply(given.to_numpy()), given.index, pca.kept_variables_)

    excess = _excess(pca, diagnostics)
    samples = {} if labels is None else {"class": labels}
    samples |= {f"score {a}": scores for a, scores in enumerate(diagnostics.scores.T, start=1)}
    samples |= {"t2": diagnostics.t2, "q": diagnostics.q, "missing": gaps.sum(axis=1)}
    samples |= {"beyond": diagnostics.beyond_t2 | diagnostics.beyond_q}
    samples |= {"excess": excess, "outlier": excess > 1}

    kept = pca.steps_.kept
    variables = {"missing": gaps.sum(axis=0)[np.s_[:] if kept is None else kept]}
    if labels is not None:
        known = np.array([label != NO_CLASS for label in labels.tolist()])
        classes, codes = np.unique(labels[known], return_inverse=True)
        if len(classes) > 1:
            every = np.unique(labels, return_inverse=True)[1]
            units = find_replicates(given, groups, every).groups
            units = None if units is None else units[known]
            variables |= Univariate.of(treated.to_numpy()[known], codes, units)._asdict()
    by_sample = pd.DataFrame(samples, given.index)
    by_variable = pd.DataFrame(variables, treated.columns.rename("variable"))
    return Exploration(pca, diagnostics, by_sample, by_variable, given, treated, labels, arguments)


def _named(X: Any) -> pd.DataFrame:
    """Give a copy of X whose samples and variables have names, if only their numbers from 1."""
    values = inputs.numeric_table(X)
    rows, columns = (pd.RangeIndex(1, size + 1).astype(str) for size in values.shape)
    index = pd.Index(sample_names(X) or rows, name="sample")
    return pd.DataFrame(values, index, inputs.variable_names(X) or columns, float, copy=True)


def _labels(y: ArrayLike | None, n_rows: int) -> NDArray[Any] | None:
    if y is None:
        return None
    cells = np.asarray(y, dtype=object).ravel()
    empty = pd.Series(cells).replace("", None).isna().to_numpy()
    if empty.any():
        # Gaps turn whole numbers into floats.
        texts = [str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in cells]
        y = np.where(empty, NO_CLASS, texts)
    classes, codes = inputs.class_codes(y, n_rows)
    if len(classes) > MAX_CLASSES:
        raise InputError(
            named("y"),
            f" has {len(classes)} different values, and figures show up to {MAX_CLASSES} classes. "
            "Give the classes, or leave it out.",
        )
    labels: NDArray[Any] = classes[codes]
    return labels


def _excess(pca: PCA, diagnostics: Diagnostics) -> Floats:
    """Give each sample's larger distance, as a multiple of the outlier limit."""
    n, a = diagnostics.scores.shape
    level = (1 - _FALSE_ALARM) ** (1 / n)
    # A sample that shaped the components has a T² below n, which the F limit may lie beyond.
    t2_limit = (n - 1) ** 2 / n * betaincinv(a / 2, (n - a - 1) / 2, level) if n > a + 1 else np.inf
    of_q = diagnostics.beyond_q * diagnostics.q / (pca.limits(level)[1] or np.inf)
    excess: Floats = np.fmax(diagnostics.t2 / t2_limit, of_q)
    return excess
