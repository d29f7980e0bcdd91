"""Work that runs beside a page, reports its progress and can be cancelled."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from chemclass.errors import Message
from chemclass.validation.parallel import watching


class Job(threading.Thread):
    """A started call of `work(job)`. Once it has ended, it holds a `value` or an `error`.

    Attributes
    ----------
    progress : (int, int)
        The tasks done, and all tasks.
    warnings : list of Message
        What `record_warning` was given within this job, each once.
    """

    def __init__(self, title: str, work: Callable[["Job"], Any]) -> None:
        # A cancelled job may be deep within one long fit, which must not keep the program alive.
        super().__init__(daemon=True)
        self.title, self._work, self._cancelled = title, work, False
        self.progress, self.started = (0, 0), time.monotonic()
        self.value: Any = None
        self.error: Exception | None = None
        self.warnings: list[Message] = []
        self.start()

    def run(self) -> None:
        try:
            with watching(self.report):
                self.value = self._work(self)
        except Exception as error:
            self.error = error

    def report(self, done: int, total: int, unit: str = "") -> None:
        """Note the progress. This is also where a cancelled job stops."""
        if self._cancelled:
            raise CancelledError
        self.progress = done, total

    def cancel(self) -> None:
        """Have the work stop at its next report."""
        self._cancelled = True


def record_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    """Stand in for `warnings.showwarning`: keep a warning with the job that gave it."""
    job, said = threading.current_thread(), Message.of(message)
    if isinstance(job, Job) and said not in job.warnings:
        job.warnings.append(said)
