"""The work of one sitting: the data, the plan, the models so far, and what is running."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from chemclass.errors import InputError, Message
from chemclass.inputs import whole_number
from chemclass.io.outline import Outline, outline
from chemclass.io.sources import as_paths
from chemclass.study.comparing import Ranking, run_comparison
from chemclass.study.data import Data, Files, Source
from chemclass.study.demo import Wines
from chemclass.study.holdout import with_test_set
from chemclass.study.jobs import Job
from chemclass.study.left_out import LeftOut, reading_notes
from chemclass.study.plan import Plan, Run
from chemclass.study.result import Result
from chemclass.study.run import run_study
from chemclass.study.settings import Study
from chemclass.study.uploads import Uploads

_Layout = tuple[tuple[str, Any], ...]


def _layout(files: Files) -> _Layout:
    names = ("path", "sheet", "samples_in", "header", "metadata", "names")
    return tuple((name, getattr(files, name)) for name in names)


class Workbench:
    """Only `collect` takes a job's outcome in, so nothing changes while a page is laid out.

    Attributes
    ----------
    data : Data or None
        The last that could be read. A bad file or setting leaves it in place.
    fits : list of Run
    shown : Run or None
        The fit that the user is looking at.
    jobs, problems : dict
        By topic, such as "data" or "model": what is running, and why the last attempt failed.
    """

    def __init__(self, folder: Path) -> None:
        self.uploads, self.plan = Uploads(folder), Plan()
        self.data: Data | None = None
        self._read_plan = self.plan
        self.fits: list[Run] = []
        self.shown: Run | None = None
        self.comparison: Run | None = None
        self.jobs: dict[str, Job] = {}
        self.problems: dict[str, Message] = {}
        self._takers: dict[str, Callable[[Job], None]] = {}
        self._outlines: dict[_Layout, Outline] = {}
        #: The last data before a test set was held out, which spares reading them again.
        self._whole: tuple[Source, Data | None] = Source(), None
        self._fitted = 0

    def start(
        self, topic: str, title: str, work: Callable[[Job], Any], take: Callable[[Job], None]
    ) -> None:
        """Run `work` in place of the topic's present job; `collect` hands its success to `take`."""
        self._drop(topic)
        self.jobs[topic], self._takers[topic] = Job(title, work), take

    def _drop(self, topic: str) -> None:
        self.problems.pop(topic, None)
        if job := self.jobs.pop(topic, None):
            job.cancel()

    def cancel(self, topic: str) -> None:
        """Stop a job. After a reading, the settings are again those of the data at hand."""
        self._drop(topic)
        if topic == "data":
            study = self._read_plan.study
            names = ("data", "test_size", "split", "random_state")
            kept = {name: getattr(study, name) for name in names}
            self.change(self.plan.with_settings(**kept))

    def collect(self, wait: float = 0) -> None:
        """Take in the jobs that end within `wait` seconds."""
        for topic, job in list(self.jobs.items()):
            job.join(wait)
            if not job.is_alive():
                del self.jobs[topic]
                if job.error is None:
                    self._takers.pop(topic)(job)
                else:
                    self.problems[topic] = self.message(job.error)

    def message(self, error: Exception) -> Message:
        """Word an error for the user, who knows the files by their names alone."""
        said = Message.of(error)
        if isinstance(error, OSError) and error.filename:
            said = Message(f"{error.filename}: {error.strerror}.")
        elif isinstance(error, MemoryError):
            said = Message("This needs more memory than the computer has.")
        elif not isinstance(error, ValueError | TypeError | OSError):
            traceback.print_exception(error)
            said = Message(f"chemclass failed with {error!r}. Your work is kept.")
        plain: Message = self.uploads.plain(said)
        return plain

    @property
    def files(self) -> Files | None:
        """The files as now set, whether or not they could be read."""
        return self.plan.study.data if isinstance(self.plan.study.data, Files) else None

    @property
    def settled(self) -> bool:
        """Whether `data` is what the present settings give."""
        return self.data is not None and self._read_plan.reading == self.plan.reading

    def change(self, plan: Plan) -> None:
        """Take a new plan, and read the data again if it asks for other data."""
        before, self.plan = self.plan.reading, plan
        self.problems.pop("model", None)
        if plan.reading == self._read_plan.reading:
            self._drop("data")
        elif plan.reading != before:
            self._read(plan)

    def _read(self, plan: Plan) -> None:
        def read(job: Job) -> Data:
            source, holdout = plan.reading
            known, data = self._whole
            if data is None or known != source:
                data = self._read_source(source, job)
                self._whole = source, data
            return with_test_set(data, *holdout) if holdout else data

        def take(job: Job) -> None:
            before = self.plan.left_out
            left_out = before.carried(self.data.train, job.value.train) if self.data else before
            if left_out != before and self.data and self.data.title == job.value.title:
                self.problems["left_out"] = Message("The data changed: what was left out is back.")
            self.data, self._read_plan = job.value, plan
            self.plan = replace(self.plan, left_out=left_out)

        self.start("data", "Reading the data", read, take)

    @property
    def outline(self) -> Outline:
        """What the files offer to choose from, which is known even if they cannot be read yet."""
        return self._outlines.get(_layout(self.files), Outline()) if self.files else Outline()

    def _read_source(self, source: Source, job: Job) -> Data:
        if not isinstance(source, Files):
            return source.read()
        if (layout := _layout(source)) not in self._outlines:
            self._outlines[layout] = outline(**dict(layout), progress=job.report)
        data = source.read(job.report)
        notes = [*data.notes, *reading_notes(source), *job.warnings]
        plain: Data = self.uploads.plain(data._replace(notes=notes))
        return plain

    def open_files(self, paths: tuple[str, ...]) -> None:
        """Start on other data: a table, a folder, or several spectra."""
        self._open(Files(paths[0] if len(paths) == 1 else paths))

    def open_demo(self) -> None:
        """Start on the wine data."""
        self._open(Wines())

    def _open(self, source: Source) -> None:
        self.change(self.plan.with_settings(data=source, test_size=None))

    def set(self, name: str, value: Any) -> None:
        """Change a field of the study; None stands for its default."""
        value = getattr(Study, name) if value is None else value
        if name == "random_state":  # It also draws the test set, long before a fit would check it.
            whole_number(name, value, 0, 2**63)
        self.change(self.plan.with_settings(**{name: value}))

    def set_files(self, **changes: Any) -> None:
        """Change how the files are read."""
        assert self.files is not None
        self.change(self.plan.with_settings(data=replace(self.files, **changes)))

    def attach(self, role: str, paths: tuple[str, ...]) -> None:
        """Take uploaded files as the field `role` of the files, such as "test" or "metadata"."""
        assert self.files is not None
        others = as_paths(self.files.path) + as_paths(self.files.metadata)
        paths = self.uploads.apart(paths, tuple(map(str, others)), role)
        self.set_files(**{role: paths[0] if len(paths) == 1 else paths})

    def leave_out(self, left_out: LeftOut) -> None:
        """Set what is left out of all that follows."""
        self.problems.pop("left_out", None)
        self.change(replace(self.plan, left_out=left_out))

    def _run(
        self, title: str, work: Callable[[Study, Data], Any], keep: Callable[[Run], None]
    ) -> None:
        plan, data, number = self.plan, self.data, self._fitted + 1
        if data is None or not self.settled:
            raise InputError("The data are not read yet: settle the Data page first.")
        self.start(
            "model",
            title,
            lambda _: work(plan.whole(data.train), plan.left_out.applied(data)),
            lambda job: keep(Run(number, plan, data, job.value, tuple(job.warnings))),
        )

    def _stated(self, plan: Plan, study: Study) -> Study:
        """Give a study as the command line would state it, which cannot leave samples out."""
        source = Source() if plan.left_out.rows else self.uploads.plain(plan.study.data)
        split = plan.study.split if plan.study.test_size else study.split
        return replace(study, data=source, test_size=plan.study.test_size, split=split)

    def fit(self) -> None:
        """Start to fit and validate the planned model."""
        stated = partial(self._stated, self.plan)

        def work(study: Study, data: Data) -> Result:
            return run_study(study, data)._replace(study=stated(study))

        def keep(run: Run) -> None:
            self.fits.append(run)
            self.shown, self._fitted = run, run.number

        self._run("Fitting and validating", work, keep)

    def compare(self, methods: Sequence[str] = ()) -> None:
        """Start to compare methods, by default those that suit the data."""
        stated = partial(self._stated, self.plan)

        def work(study: Study, data: Data) -> Ranking:
            ranking = run_comparison(study, data, methods=methods)
            studies = {name: stated(each) for name, each in ranking.studies.items()}
            return ranking._replace(study=stated(ranking.study), studies=studies)

        def keep(run: Run) -> None:
            self.comparison = run

        self._run("Comparing methods", work, keep)

    def fit_candidate(self, name: str) -> None:
        """Take on the settings of a row of the comparison, and start to fit it."""
        assert self.comparison is not None
        self.restore(self.comparison)
        self.change(self.plan.with_model_of(self.comparison.result.studies[name]))
        self.fit()

    def show(self, run: Run) -> None:
        """Turn to another fit."""
        self.shown = run

    def restore(self, run: Run) -> None:
        """Go back to the data and the settings of a result."""
        self._drop("data")
        self.plan, self._read_plan, self.data = run.plan, run.plan, run.data

    def forget(self, run: Run) -> None:
        """Remove a fit from the list."""
        self.fits.remove(run)
        if self.shown is run:
            self.shown = self.fits[-1] if self.fits else None
