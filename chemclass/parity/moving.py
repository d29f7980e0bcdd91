"""Moving data in their last digits, which is all that another program's rounding amounts to."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chemclass.algebra.arrays import Bools, Floats, Ints
from chemclass.parity.attempts import Arguments
from chemclass.toolbox.arguments import Pretreatment, matrix
from chemclass.toolbox.class_models import Task
from chemclass.validation.splitters import SPLITTERS

# From a few units in the last place to the errors that long sums gather.
_SIZES = (1e-15, 1e-14, 1e-13)


def moved_data(arguments: Arguments) -> Iterator[tuple[np.random.Generator, dict[str, Any]]]:
    """Give, without end and always alike, a generator and the moved `X` and `new`.

    Every other time equal values stay equal, as copies of a row mostly do in the toolbox.
    """
    tables = {
        name: np.asarray(arguments[name], dtype=float) for name in ("X", "new") if name in arguments
    }
    fixed = {name: _flat_rows(table, arguments) for name, table in tables.items()}
    if "X" in tables:
        fixed["X"] = fixed["X"] | _constant_in_training(arguments).reshape(tables["X"].shape)
    rng = np.random.default_rng(0)
    while True:
        for size in _SIZES:
            yield rng, {n: _each_apart(X, fixed[n], size, rng) for n, X in tables.items()}
            rate, phase = rng.uniform(1e3, 1e4, 2)
            yield (
                rng,
                {n: X + size * X * np.sin(rate * X + phase) * ~fixed[n] for n, X in tables.items()},
            )


def _each_apart(X: Floats, fixed: Bools, size: float, rng: np.random.Generator) -> Floats:
    # A zero has no last digit of its own, but it gets one once the mean is subtracted.
    magnitudes = np.where(X == 0, np.abs(X).mean(axis=0), np.abs(X))
    moved: Floats = X + size * magnitudes * rng.uniform(-1, 1, X.shape) * ~fixed
    return moved


def _flat_rows(X: Floats, arguments: Arguments) -> Bools:
    """SNV and MSC would blow the noise in a flat row up to the size of a spectrum."""
    if arguments.get("preprocess_rows") not in ("snv", "msc"):
        return np.zeros(X.shape, dtype=bool)
    return np.broadcast_to(np.ptp(X, axis=-1, keepdims=True) == 0, X.shape)


def _constant_in_training(arguments: Arguments) -> Bools:
    """Mark the values that fill a column of a training set: scaling would blow their noise up."""
    X = matrix(arguments["X"])
    is_used = np.ones(len(X), dtype=bool)
    if "target_class" in arguments:
        target = arguments["target_class"]
        is_used = Task.read(X, arguments["class_"], target, Pretreatment("none")).member
    marked = np.zeros(X.shape, dtype=bool)
    for rows in _training_rows(arguments, len(X)):
        if len(train := X[rows[is_used[rows]]]):
            marked |= (np.ptp(train, axis=0) == 0) & (train[0] == X)
    return marked


def _training_rows(arguments: Arguments, n: int) -> list[Ints]:
    if "draws" in arguments:
        return list(arguments["draws"]["train_rows"].astype(np.intp) - 1)
    if "cv_type" not in arguments:
        return [np.arange(n)]
    splitter = SPLITTERS[arguments["cv_type"]](int(arguments["cv_groups"]))
    return [train for train, _ in splitter.split(np.empty((n, 0)))]
