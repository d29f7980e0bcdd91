"""Running a comparison, in which each candidate is a study that `chemclass fit` can repeat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

from chemclass.errors import Message
from chemclass.measures.checks import check_option
from chemclass.models.catalog import estimators
from chemclass.models.consensus import kind_of
from chemclass.steps.chain import spelt
from chemclass.study.candidates import candidates
from chemclass.study.command import fit_command, option_words, shell_line
from chemclass.study.data import Data, Files
from chemclass.study.folders import without_folders
from chemclass.study.run import build_estimator, build_folds, study_data, study_groups
from chemclass.study.script import Script
from chemclass.study.settings import SHARED, Study
from chemclass.validation.compare import compare_models
from chemclass.validation.comparison import Comparison


class Ranking(NamedTuple):
    """A comparison with its settings. `studies` holds the one that fits each candidate.

    `options` are those that only `chemclass compare` has, and `arguments` what `compare_models`
    was called with.
    """

    study: Study
    data: Data
    studies: dict[str, Study]
    comparison: Comparison
    options: dict[str, Any]
    arguments: dict[str, Any]

    @property
    def winner(self) -> Study:
        return self.studies[self.comparison.best]

    def command(self) -> str | None:
        """Give the shell line that repeats the comparison, if its data are files."""
        if not isinstance(self.study.data, Files):
            return None
        shared = fit_command(replace(self.study, row_treatment=None)).removeprefix("chemclass fit")
        own = [word for option in self.options.items() for word in option_words(*option)]
        return f"chemclass compare{shared} {shell_line(own)}".rstrip()

    def fit_command(self) -> str | None:
        """Give the shell line that fits the winner and saves it, if the data are files."""
        if not isinstance(self.study.data, Files):
            return None
        return f"{fit_command(self.winner)} --save best.chemclass"

    def script(self) -> str:
        """Give the Python that repeats the comparison."""
        return self._script().text

    def _script(self) -> Script:
        return Script(self.arguments, self.data.setup, "compare_models", "comparison")

    def save_report(self, path: str | PathLike[str], spelt: Callable[[str], str] = str) -> None:
        """Write the report, with each note as `spelt` words it, and the files without folders."""
        from chemclass.report.comparison import write_comparison

        hide, source = without_folders(self.study.data)
        notes = [hide(spelt(note)) for note in self.data.notes]
        shown = self._replace(
            study=replace(self.study, data=source),
            studies={name: replace(each, data=source) for name, each in self.studies.items()},
            data=self.data._replace(notes=notes, setup=hide(self.data.setup)),
        )
        write_comparison(shown, path, spelt, shown._script())


def run_comparison(
    study: Study,
    data: Data | None = None,
    *,
    methods: Sequence[str] | None = None,
    treatments: Sequence[str] | None = None,
    n_repeats: int = 1,
) -> Ranking:
    """Compare methods and treatments, by default those that suit the data.

    Of `study`, only the data, the `SHARED` settings and the row treatment count; that treatment
    goes before each candidate's own. A test set stays untouched, for the winner.
    """
    for method in methods or ():
        check_option("method", method, estimators())
    first = study.treatments[0]
    shared = {name: getattr(study, name) for name in SHARED}
    study = Study(study.data, row_treatment=None if first == "none" else first, **shared)
    # The files may have gaps if every candidate fills them.
    chains = tuple(spelt([first, treatment]) for treatment in treatments or ["none"])
    data = study_data(replace(study, row_treatment=chains), data)
    train, kind = data.train, kind_of(data.train.X)
    studies = candidates(study, kind, methods or (), treatments or ())
    arguments = {
        "models": {name: build_estimator(each, train) for name, each in studies.items()},
        "X": train.table,
        "y": train.y,
        "cv": build_folds(study),
        "groups": study_groups(study, train),
        "n_repeats": n_repeats,
        "random_state": study.random_state,
        "n_jobs": study.n_jobs,
    }
    notes = [Message(f"The variables look like {'spectra' if kind == 'spectra' else 'a table'}.")]
    if data.test is not None:
        notes.append(Message("The test set takes no part here: it is kept for the winner."))
    options: dict[str, Any] = {"before": study.row_treatment, "method": methods}
    options |= {"row_treatment": treatments, "n_repeats": n_repeats if n_repeats > 1 else None}
    return Ranking(
        study,
        data._replace(notes=[*data.notes, *notes]),
        studies,
        compare_models(**arguments),
        {name: value for name, value in options.items() if value},
        arguments,
    )
