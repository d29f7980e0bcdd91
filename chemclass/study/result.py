"""A finished study: its tables and files, and the lines that repeat it."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import pandas as pd

from chemclass.io.model_file import save_model
from chemclass.study.analysis import Analysis
from chemclass.study.command import fit_command
from chemclass.study.data import Data, Files
from chemclass.study.demo import DEMO
from chemclass.study.folders import without_folders
from chemclass.study.script import Script
from chemclass.study.settings import Study

_EVALUATIONS = ("training", "validation", "test")


class Result(NamedTuple):
    """The settings, the data that were read, and all that was measured."""

    study: Study
    data: Data
    analysis: Analysis

    def command(self) -> str | None:
        """Give the shell line that repeats the study; a changed demo has none."""
        if isinstance(self.study.data, Files):
            return fit_command(self.study)
        return "chemclass demo" if self.study == DEMO else None

    def script(self) -> str:
        """Give the Python that repeats the study."""
        return Script(self.analysis.arguments, self.data.setup).text

    def predictions(self) -> pd.DataFrame:
        """Give every training, held-out and test prediction, by sample."""
        tables, sets = [], (self.data.train, self.data.train, self.data.test)
        for evaluation, data in zip(self.analysis.evaluations, filter(None, sets), strict=True):
            table = evaluation.to_frame()
            # As objects, whole numbers stay whole beside the gaps that joining leaves.
            table = table.astype(dict.fromkeys(table.select_dtypes("integer"), object))
            table.insert(0, "set", evaluation.kind)
            tables.append(table.set_index(pd.Index(data.ids[evaluation.rows], name="id")))
        columns = dict.fromkeys([*tables[1].columns, *tables[-1].columns])
        return pd.concat(tables)[list(columns)]

    def save_model(self, path: str | PathLike[str]) -> None:
        """Write the model, with what was said of its data."""
        hide = without_folders(self.study.data)[0]
        save_model(self.analysis.model, path, map(hide, self.data.notes))

    def save_roc(self, path: str | PathLike[str]) -> None:
        self.analysis.save_roc(path)

    def save_report(self, path: str | PathLike[str], spelt: Callable[[str], str] = str) -> None:
        """Write the report, with each note as `spelt` words it."""
        hide, source = without_folders(self.study.data)
        command = self._replace(study=replace(self.study, data=source)).command()
        analysis = self.analysis
        for name, found in zip(_EVALUATIONS, analysis.evaluations, strict=False):
            worded: Any = replace(found, notes=tuple(map(spelt, found.notes)))
            analysis = replace(analysis, **{name: worded})
        analysis.report(
            path,
            title=self.data.title,
            notes=[hide(spelt(note)) for note in self.data.notes],
            command=command,
            setup=hide(self.data.setup),
        )
