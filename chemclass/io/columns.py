"""`read_columns`: true classes, predictions and scores that any program exported."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError, Message
from chemclass.io.labels import label_key, spellings, typed
from chemclass.io.layout import Clues, find_table, read_grids
from chemclass.io.table import Name, Names, Table, is_numeric
from chemclass.io.wording import quoted

# How MATLAB, R and pandas write a missing label.
_NO_LABEL = {"", "nan", "na", "<na>", "<undefined>", "<missing>"}


@dataclass(frozen=True, eq=False)
class Columns:
    """A classifier's output.

    Attributes
    ----------
    true : ndarray of shape (n_samples,)
        Integers or text.
    pred : ndarray of shape (n_samples,) or None
        Labels of the same spelling and type; an object array if any is None, for no prediction.
    scores : ndarray of shape (n_samples, n_columns) or None
    score_names : list of str
    notes : tuple of str
        Sentences to state beside any result.
    """

    true: NDArray[Any]
    pred: NDArray[Any] | None
    scores: NDArray[np.float64] | None
    score_names: list[str]
    notes: tuple[str, ...]


def read_columns(
    path: str | PathLike[str],
    true: Name,
    pred: Name | None = None,
    scores: Names | None = None,
    *,
    sheet: Name | None = None,
    header: bool | None = None,
) -> Columns:
    """Read true and predicted classes, and scores, from any file that `read_data` takes.

    Columns are given as in `read_data`. In a .mat file they are a table's columns or variables,
    also within structs (``cv.class_pred``), and `scores` may be a matrix.
    """
    path = Path(path)
    if path.suffix.lower() == ".mat":
        table, true, pred, scores = _mat_table(path, true, pred, scores)
    else:
        table = find_table(path, read_grids(path, sheet), Clues(true, header=header))
    rows = np.arange(len(table.rows))
    cells = table.filled(rows, table.find(true, "true"), "true class", "Fill it in.")
    spelt = spellings(cells)
    labels = [spelt[cell] for cell in cells]
    guesses = [] if pred is None else table.text(table.find(pred, "pred"))
    gaps = _NO_LABEL.difference(map(label_key, spelt))
    given = np.array([label_key(guess) not in gaps for guess in guesses], dtype=bool)
    spelt = spellings(guesses, spelt.values())
    if sum(map(is_numeric, set(spelt.values()).difference(labels))) > len(set(labels)) + 1:
        raise InputError(
            f"{table.source}: {quoted(pred)} holds many numbers that are no class. Give ",
            Argument("pred"),
            " the assigned classes, and scores to ",
            Argument("scores"),
            ".",
        )
    both = typed(labels + [spelt[guesses[i]] for i in np.flatnonzero(given)])
    predicted = both[len(rows) :]
    if not given.all():
        predicted = np.full(len(rows), None)
        predicted[given] = both[len(rows) :].tolist()
    columns = table.select(scores, "scores")
    advice = Message("Fill it in, or leave out ", Argument("scores"), ".")
    return Columns(
        true=both[: len(rows)],
        pred=None if pred is None else predicted,
        scores=table.values(rows, columns, advice) if columns else None,
        score_names=[table.title(j) for j in columns],
        notes=table.notes,
    )


def _mat_table(
    path: Path, true: Name, pred: Name | None, scores: Names | None
) -> tuple[Table, Name, Name | None, Names | None]:
    from chemclass.io.workspace import Workspace, split_names

    space = Workspace(path)
    if space.resolve(true) is None and (frame := space.frame_with(true)):
        return space.frame_table(frame), true, pred, scores
    labels = [space.vector(true, "true")]
    if pred is not None:
        labels.append(space.vector(pred, "pred"))
    columns = [column for name in split_names(scores) for column in space.columns(name, "scores")]
    table = space.table(list(dict(labels + columns).items()))
    return table, labels[0][0], None if pred is None else labels[-1][0], list(dict(columns))
