"""Running independent tasks in order, through joblib, with a progress bar for long runs."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

Result = TypeVar("Result")
_within_task = ContextVar("within_task", default=False)


def run_tasks(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], n_jobs: int | None, unit: str
) -> list[Result]:
    """Give `function(*task)` for each task. Only the outermost run spreads out or shows a bar."""
    if len(tasks) == 1 or _within_task.get():
        return [function(*task) for task in tasks]
    results: Iterable[Result]
    if effective_n_jobs(n_jobs) == 1:
        results = (_as_task(function, task) for task in tasks)
    else:
        calls = (delayed(_as_task)(function, task) for task in tasks)
        results = Parallel(n_jobs=n_jobs, return_as="generator")(calls)
    if not ("ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())):
        return list(results)

    from tqdm import tqdm

    with tqdm(results, total=len(tasks), unit=unit, delay=2, leave=False) as bar:
        return list(bar)


def _as_task(function: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    token = _within_task.set(True)
    try:
        return function(*task)
    finally:
        _within_task.reset(token)
