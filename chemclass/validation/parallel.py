"""Running independent tasks in order, through joblib, with their progress shown or reported."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

Watcher = Callable[[int, int, str], None]
#: The progress of the outermost run: tasks done, all tasks, and what a task is.
_within_task = ContextVar[tuple[int, int, str] | None]("within_task", default=None)
_watcher = ContextVar[Watcher | None]("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Call `watcher(done, total, unit)` in place of a progress bar. By raising, it cancels."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def run_tasks[Result](
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], n_jobs: int | None, unit: str
) -> list[Result]:
    """Give `function(*task)` for each task. Only the outermost run spreads out or shows a bar."""
    watcher, outer = _watcher.get(), _within_task.get()
    if len(tasks) == 1 or outer:
        found = []
        for task in tasks:
            if watcher:  # So that cancelling need not wait for the end of an outer task.
                watcher(*(outer or (0, 1, unit)))
            found.append(function(*task))
        return found
    results: Iterable[Result]
    calls = [(function, task, (i, len(tasks), unit)) for i, task in enumerate(tasks)]
    if effective_n_jobs(n_jobs) == 1:
        results = (_as_task(*call) for call in calls)
    else:
        streams = get_active_backend()[0].supports_return_generator
        pool = Parallel(n_jobs=n_jobs, return_as="generator" if streams else "list")
        results = pool(delayed(_as_task)(*call) for call in calls)
    if watcher:
        return [watcher(i, len(tasks), unit) or result for i, result in enumerate(results, 1)]
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    if not (in_notebook or (sys.stderr is not None and sys.stderr.isatty())):
        return list(results)

    from tqdm import tqdm

    with tqdm(results, total=len(tasks), unit=unit, delay=2, leave=False) as bar:
        return list(bar)


# Not generic: `delayed` would copy its type parameters, which cannot be pickled.
def _as_task(
    function: Callable[..., Any], task: tuple[Any, ...], progress: tuple[int, int, str]
) -> Any:
    token = _within_task.set(progress)
    try:
        return function(*task)
    finally:
        _within_task.reset(token)
