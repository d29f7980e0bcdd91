"""Exploring the data as a plan leaves them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chemclass import axis
from chemclass.io.dataset import Dataset
from chemclass.plots.variable_axis import VariableAxis
from chemclass.steps.chain import parse_steps, spelt
from chemclass.study.data import Data, Source
from chemclass.study.explore import Exploration, explore
from chemclass.study.left_out import LeftOut
from chemclass.study.run import study_groups
from chemclass.study.settings import Study

_MOST_COLOURS = 24


@dataclass(frozen=True, eq=False)
class Look:
    """What was `found` in the `kept` part of the `data`."""

    data: Data
    left_out: LeftOut
    kept: Data
    found: Exploration
    notes: list[str]

    @cached_property
    def scaled(self) -> pd.DataFrame:
        """The treated and scaled samples."""
        return pd.DataFrame(self.found.diagnostics.scaled, columns=self.found.treated.columns)

    @cached_property
    def ranked_variables(self) -> pd.DataFrame:
        """The table of variables, with those that part the classes best first."""
        table = self.found.variables
        table = table if table["missing"].any() else table.drop(columns="missing")
        return table.sort_values("wilks_lambda") if "wilks_lambda" in table else table

    def save_report(self, path: Path, spelt: Callable[[str], str] = str) -> None:
        """Write the report, with each note as `spelt` words it."""
        notes = map(spelt, [*self.kept.notes, *self.notes])
        self.found.report(path, title=self.kept.title, notes=notes, setup=self.kept.setup)


def look_at(
    data: Data,
    source: Source,
    left_out: LeftOut,
    steps: tuple[str, ...],
    scaling: str | None,
    count: Any,
) -> Look:
    """Explore the training samples, with `count` principal components or by default enough."""
    kept, chain = left_out.applied(data), parse_steps([left_out.step(data.train) or "none", *steps])
    notes = [
        f"The step {step._short_name} is skipped here: it uses the classes, and would make them "
        "look better parted than they are."
        for step in chain
        if step.supervised
    ]
    train, treatment = kept.train, spelt([step for step in chain if not step.supervised])
    settings = {"n_components": count, "scaling": scaling or "auto", "row_treatment": treatment}
    return Look(
        data,
        left_out,
        kept,
        explore(train.table, train.y, study_groups(Study(source), train), **settings),
        notes,
    )


def colourings(samples: Dataset) -> list[str]:
    """Name the further columns with few enough values to colour by, such as a batch."""
    counts = {name: len(set(cells)) for name, cells in samples.columns.items()}
    most = min(_MOST_COLOURS, len(samples.X) // 2)
    return [name for name, count in counts.items() if 1 < count <= most]


def has_axis(samples: Dataset) -> bool:
    """Tell whether figures place the variables by the numbers in their names."""
    names, found = samples.variables, axis.numbered(samples.variables)
    return bool(
        found and np.array_equal(found.positions, VariableAxis.of(names, len(names)).positions)
    )
