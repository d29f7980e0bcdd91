"""All that a user has set, as one value, and a result together with the plan that gave it."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

from chemclass.errors import Message
from chemclass.io.dataset import Dataset
from chemclass.models.base import Classifier
from chemclass.models.catalog import estimators
from chemclass.steps.chain import filling_place, parse_steps, short_names
from chemclass.study.data import Data, Source
from chemclass.study.left_out import LeftOut
from chemclass.study.menus import parameters, step_settings
from chemclass.study.run import build_estimator
from chemclass.study.settings import SETTINGS, SHARED, Study
from chemclass.validation.search import Search

_PARAMETER_FIELDS = [setting.name for setting in SETTINGS if setting.metadata["parameter"]]


class Reading(NamedTuple):
    """All that decides which samples there are to train on and to test with."""

    source: Source
    holdout: tuple[float, str, int] | None


@dataclass(frozen=True)
class Plan:
    """A `study` whose treatment is kept as `steps`, by short name, and what is left out of it."""

    study: Study = field(default_factory=lambda: Study(Source()))
    steps: tuple[str, ...] = ()
    left_out: LeftOut = field(default_factory=LeftOut)

    @property
    def method(self) -> type[Classifier]:
        return estimators()[self.study.method]

    @property
    def reading(self) -> Reading:
        study = self.study
        if study.test_size is None:
            return Reading(study.data, None)
        return Reading(study.data, (study.test_size, study.split, study.random_state))

    def with_settings(self, **changes: Any) -> Self:
        """Change fields of the study."""
        return replace(self, study=replace(self.study, **changes))

    def with_method(self, method: str) -> Self:
        """Start from the method's own defaults; the treatment and the scaling stay."""
        cleared = dict.fromkeys({*_PARAMETER_FIELDS, "parameters", "max_components"} - {"scaling"})
        return self.with_settings(method=method, **cleared)

    def with_parameter(self, name: str, value: Any) -> Self:
        """Fix a parameter of the method, or with None leave it to its default or to the search."""
        if name in _PARAMETER_FIELDS:
            return self.with_settings(**{name: value})
        given = {**(self.study.parameters or {}), name: value}
        given = {key: item for key, item in given.items() if item is not None}
        return self.with_settings(parameters=given or None)

    def with_step(self, text: str) -> Self:
        """Add the steps that a text names: one that fills gaps first, any other last."""
        steps = self.steps
        for name in text.split("+"):
            kind = short_names()[name.partition(":")[0]]
            if ":" not in name:
                name = ":".join([name, *step_settings(kind).values()]).rstrip(":")
            place = filling_place(parse_steps(steps)) if kind.gaps == "fills" else len(steps)
            steps = (*steps[:place], name, *steps[place:])
        return replace(self, steps=steps)

    def with_model_of(self, study: Study) -> Self:
        """Take the method and treatment of a study that was made from `whole`."""
        steps = [step._short_name for step in parse_steps(study.row_treatment or ())]
        taken = {name: getattr(study, name) for name in (*_PARAMETER_FIELDS, "parameters")}
        plan = self.with_method(study.method).with_settings(**taken | {"row_treatment": None})
        return replace(plan, steps=tuple(steps[bool(self.left_out.ranges) :]))

    def treatment(self, train: Dataset) -> str | None:
        """Give the steps, after the one that drops the ranges left out."""
        return "+".join(filter(None, [self.left_out.step(train), *self.steps])) or None

    def whole(self, train: Dataset) -> Study:
        """Give the study to run on data whose test set is already held out."""
        study = replace(self.study, test_size=None, split=Study.split)
        study = replace(study, row_treatment=self.treatment(train))
        if study.given().get(str(self.method.tuned_parameter)) is not None:
            study = replace(study, max_components=None)
        return study if "scaling" in parameters(self.method) else replace(study, scaling=None)

    def searched(self, train: Dataset) -> set[str]:
        """Name the parameters that cross-validation will choose; faulty settings are an error."""
        estimator = build_estimator(self.whole(train), train)
        if not isinstance(estimator, Search):
            return set()
        return {str(self.method.tuned_parameter), *(estimator.grid or ())} - {*self.study.given()}

    def differences(self, other: "Plan", comparing: bool = False) -> list[str]:
        """Name the settings in which two plans differ, or only those that a comparison takes."""
        ours, theirs = self._settings(), other._settings()
        if comparing:
            taken = ("data", "row_treatment", "left_out", *SHARED)
            return [name for name in taken if ours[name] != theirs[name]]
        if self.study.method != other.study.method:
            own = {*self.study.given(), *other.study.given()} - {"scaling"}
            ours, theirs = ours | dict.fromkeys(own), theirs | dict.fromkeys(own)
        return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]

    def _settings(self) -> dict[str, Any]:
        found = {f.name: getattr(self.study, f.name) for f in fields(Study)} | self.study.given()
        found["split"] = self.study.test_size and self.study.split
        return found | {"parameters": None, "row_treatment": self.steps, "left_out": self.left_out}


@dataclass(frozen=True, eq=False)
class Run:
    """A `result`, with the plan and the `data` as read, before samples were left out."""

    number: int
    plan: Plan
    data: Data
    result: Any
    warnings: tuple[Message, ...]

    @property
    def statement(self) -> str:
        """What was left out, in words, or ""."""
        return self.plan.left_out.statement(self.data)
