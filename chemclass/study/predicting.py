"""New samples through a model of this sitting, a saved one or MATLAB's."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from chemclass.io.dataset import Dataset
from chemclass.io.model_file import load_model
from chemclass.io.outline import outline
from chemclass.models.prediction_table import prediction_table
from chemclass.models.protocol import as_model
from chemclass.study.data import read_new_samples
from chemclass.study.jobs import Job
from chemclass.study.left_out import stored_statement
from chemclass.study.plan import Run
from chemclass.study.workbench import Workbench


class Candidate(NamedTuple):
    """A fitted model, with what was left out of its training."""

    name: str
    model: Any
    statement: str = ""


class Prediction(NamedTuple):
    """What a candidate says of some samples."""

    candidate: Candidate
    samples: Dataset
    table: pd.DataFrame
    notes: list[str]


class Predicting:
    """Any change predicts again. `options` are keywords of `read_data`."""

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.opened: dict[str, Candidate] = {}
        #: The chosen model's name, and the fit whose results were shown at that time.
        self._chosen: tuple[str | None, Run | None] = None, None
        self.paths: tuple[str, ...] = ()
        self.options: dict[str, Any] = {}
        self.prediction: Prediction | None = None
        self._matrices: dict[tuple[str, ...], list[str]] = {}

    @property
    def matrices(self) -> list[str]:
        """The matrices that could be the samples, if those are in a .mat file."""
        return self._matrices.get(self.paths, [])

    @property
    def candidates(self) -> dict[str, Candidate]:
        """The models at hand by name, the newest fit first."""
        fits = [
            Candidate(f"Model {run.number}", run.result.analysis.model, run.statement)
            for run in self.bench.fits[::-1]
        ]
        return {candidate.name: candidate for candidate in fits} | self.opened

    @property
    def candidate(self) -> Candidate | None:
        """The model that was chosen last, here or by turning to its results."""
        found, shown, (chosen, then) = self.candidates, self.bench.shown, self._chosen
        names = (chosen if shown is then else None, shown and f"Model {shown.number}", *found)
        return next((found[name] for name in names if name in found), None)

    def open_model(self, path: str, from_matlab: Callable[[str], Mapping[str, Any]]) -> None:
        """Add a saved model, or those that `from_matlab` finds in a .mat file."""
        name = Path(path).name

        def load(_: Job) -> list[Candidate]:
            if Path(path).suffix.lower() == ".mat":
                return [Candidate(f"{name}: {k}", model) for k, model in from_matlab(path).items()]
            model = load_model(path)
            return [Candidate(name, as_model(model), stored_statement(model))]

        def take(job: Job) -> None:
            self.opened |= {candidate.name: candidate for candidate in job.value}
            self.change(job.value[0].name)

        self.bench.start("saved", "Opening the model", load, take)

    def change(self, name: str | None = None, paths: tuple[str, ...] = (), **options: Any) -> None:
        """Choose another model, other files or another way to read them."""
        self._chosen = (name, self.bench.shown) if name else self._chosen
        self.paths, self.options = paths or self.paths, {} if paths else self.options | options
        candidate, paths, options = self.candidate, self.paths, self.options
        if not (candidate and paths):
            return

        def predict(job: Job) -> Prediction:
            if Path(paths[0]).suffix.lower() == ".mat" and paths not in self._matrices:
                self._matrices[paths] = outline(paths).matrices
            given = {key: value for key, value in options.items() if value is not None}
            samples = read_new_samples(candidate.model, paths, progress=job.report, **given)
            table = prediction_table(candidate.model, samples.table)
            notes = self.bench.uploads.plain([samples.summary, *samples.notes, *job.warnings])
            return Prediction(candidate, samples, table, notes)

        def take(job: Job) -> None:
            self.prediction = job.value

        self.bench.start("predict", "Predicting", predict, take)
