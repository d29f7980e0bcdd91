"""What the class models' routines share: the target class, and the fields that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.pca import Pca
from chemclass.models.class_model import ClassModel, target_and_rest
from chemclass.models.subspace_model import SubspaceModel
from chemclass.steps.chain import Chain
from chemclass.toolbox.arguments import (
    COLUMN_TYPES,
    ROW_TYPES,
    Classes,
    Pretreatment,
    both_forms,
    count,
    positional_names,
    scalar,
    training_set,
)
from chemclass.toolbox.measures import calc_class_param_classmodelling, calc_class_string
from chemclass.toolbox.pca import pca_project, pca_struct
from chemclass.toolbox.pretreatment import row_settings
from chemclass.toolbox.stored import (
    require_model,
    restored,
    settings_of,
    stored_labels,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Draws, Validated, validate
from chemclass.validation.grid import Grid


def takes_target(routine: Callable[..., Struct]) -> Callable[..., Struct]:
    """Accept the 5.4 and 6.x forms, and answer an older call with the form to use now."""
    call = both_forms(routine)
    names = positional_names(routine)
    place = names.index("pret_type")

    @wraps(routine)
    def checked(*args: Any, **keywords: Any) -> Struct:
        before, at = (
            args[i] if i < len(args) and isinstance(args[i], str) else keywords.get("pret_type")
            for i in (place - 1, place)
        )
        # Without a target class the scaling comes one place early, and settings come by class.
        early = before in COLUMN_TYPES and at not in COLUMN_TYPES + ROW_TYPES
        if early or any(np.size(argument) > 1 for argument in args[2:place]):
            raise TypeError(
                "This is the call of toolbox 5.3 and before, which modelled all classes at once. "
                f"Since 5.4 it is {routine.__name__}({', '.join(n.rstrip('_') for n in names)}), "
                "for one class at a time. For all classes at once, use chemclass.SIMCA, UNEQ or "
                "PotentialFunctions."
            )
        return call(*args, **keywords)

    return checked


def accepted_fields(field: str, accepted: Bools, names: NDArray[Any]) -> dict[str, Any]:
    """Give acceptances as 1 and 0, and as text too if there are `names` for target and rest."""
    fields: dict[str, Any] = {field: accepted.astype(np.intp)}
    if len(names):
        fields[f"{field}_string"] = names[1 - fields[field]]
    return fields


def _two_names(label: Any) -> NDArray[np.object_]:
    return target_and_rest(label).astype(object) if isinstance(label, str) else np.empty(0, object)


@dataclass(frozen=True, eq=False)
class Task:
    """A routine's data. `label` is the target as `y` spells it, and `given` as the caller did."""

    X: Floats
    classes: Classes
    y: NDArray[Any]
    label: Any
    given: Any
    form: Pretreatment

    @classmethod
    def read(cls, X: ArrayLike, class_: ArrayLike, target_class: Any, form: Pretreatment) -> "Task":
        values, classes = training_set(X, class_, least=0)
        given = scalar(target_class)
        known = classes.names.tolist() or np.unique(classes.numbers).tolist()
        if isinstance(given, str):
            number = calc_class_string([given], classes.names)[0] if len(classes.names) else -1
        else:
            number = given = count("target_class", given)
        if number not in classes.numbers:
            raise ValueError(
                f"target_class={given!r} is not a class: choose from {known}. "
                "Since toolbox 5.4 it is the third argument."
            )
        if not len(classes.names):
            return cls(values, classes, classes.numbers, number, given, form)
        y = np.array(known)[classes.numbers - 1]
        return cls(values, classes, y, known[number - 1], given, form)

    @property
    def member(self) -> Bools:
        member: Bools = self.y == self.label
        return member

    def parameters(self) -> dict[str, Any]:
        """Give an estimator's keywords."""
        return self.form.parameters() | {"target": self.label}

    def pca_struct(self, preprocessing: Any, pca: Pca) -> Struct:
        """Lay out the target's PCA, with the other rows projected on it."""
        model = pca_struct(self.X[self.member], preprocessing, pca, self.form)
        return model if self.member.all() else pca_project(self.X[~self.member], model)

    def model_fields(self, accepted: Bools, settings: dict[str, Any]) -> dict[str, Any]:
        """Give the fields with which every class model ends."""
        member, closing = self.member.astype(np.intp), self.classes.closing_fields()
        closing["labels"].class_labels_classmodelling = names = _two_names(self.label)
        shared = {
            **row_settings(self.X[self.member], self.form),
            "raw_data": self.X.copy(),
            "class": self.classes.numbers,
            "class_classmodelling": member,
            "target_class": self.given,
        }
        return {
            **accepted_fields("class_calc", accepted, names),
            "class_param": calc_class_param_classmodelling(accepted.astype(np.intp), member),
            "settings": Struct(settings | shared),
            **closing,
        }

    def _validated(
        self, model: ClassModel[Any], cv: tuple[str, int], grid: Grid | None, draws: Draws
    ) -> Validated:
        # Only the threshold of SIMCA and UNEQ needs samples outside the target.
        every_class = isinstance(model, SubspaceModel)
        return validate(model, self.X, self.y, *cv, grid, every_class, **draws)

    def cross_validated(
        self,
        model: ClassModel[Any],
        cv: tuple[str, int],
        settings: dict[str, Any],
        **draws: Unpack[Draws],
    ) -> Struct:
        found = self._validated(model, cv, None, draws)
        # In 5.4 these routines alone call the scaling `scal`.
        scaling = {"scal": self.form.columns} | (self.form.settings() if self.form.rows else {})
        return Struct(
            class_param=found.class_params()[0],
            **accepted_fields("class_pred", found.assigned[0] == 0, _two_names(self.label)),
            settings=Struct(found.settings | settings | scaling, target_class=self.given),
        )

    def selection(
        self,
        model: ClassModel[Any],
        cv: tuple[str, int],
        grid: Grid,
        settings: dict[str, Any],
        **draws: Unpack[Draws],
    ) -> Struct:
        found = self._validated(model, cv, grid, draws)
        settings = found.settings | self.form.settings() | settings
        return Struct(
            found.curves("er", "sensitivity", "specificity"),
            settings=Struct(settings, target_class=self.given),
        )


def stored_target(model: Struct, kind: str) -> Any:
    """Check a model struct, and give its target's name or number."""
    require_model(model, kind)
    if "target_class" not in settings_of(model):
        raise ValueError(
            "model has no target_class, so it is from toolbox 5.3 or before, which modelled all "
            "classes at once. Fit it again, with the target class as the third argument."
        )
    target, names = scalar(model.settings.target_class), stored_labels(model)
    if not len(names):
        return target if isinstance(target, str) else int(target)
    number = calc_class_string([target], names)[0] if isinstance(target, str) else int(target)
    return str(names[number - 1])


def with_class_model[Estimator: ClassModel[Any]](
    fitted: Estimator, model: Struct, space: Any, threshold: float
) -> Estimator:
    """Make an estimator, whose target is set, hold one class's model."""
    settings, columns = model.settings, space.preprocessing.columns
    fitted.set_params(scaling=columns.kind, row_treatment=settings.get("preprocess_rows", "none"))
    fitted.steps_, fitted.class_models_ = Chain(), [space]
    fitted.thresholds_ = np.array([threshold, -threshold])
    return restored(fitted, target_and_rest(fitted.target), len(columns.mean))


def predicted_fields(fitted: ClassModel[Any], accepted: Bools) -> dict[str, Any]:
    return accepted_fields("class_pred", accepted, _two_names(fitted.target))
