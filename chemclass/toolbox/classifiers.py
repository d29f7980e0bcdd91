"""What the routines of kNN, discriminant analysis, SVM, CART and back-propagation share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, sole_class
from chemclass.models.base import Classifier
from chemclass.models.predictions import Decision
from chemclass.toolbox.arguments import Classes, assigned_fields, numbered, training_set
from chemclass.toolbox.measures import calc_class_param
from chemclass.toolbox.stored import (
    restored,
    settings_of,
    stored_classes,
    stored_labels,
    stored_numbers,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import NO_GROUPS, Validated


class EveryNumber(Classifier):
    """Keeps a class for each number up to the largest, also for one without samples."""

    def _judged_classes(
        self, classes: NDArray[Any], codes: Ints, fitted: bool = False
    ) -> tuple[NDArray[Any], Ints]:
        inputs.require_two_classes(classes)
        return np.arange(1, classes[-1] + 1), classes[codes] - 1


def calculated_fields(fitted: Classifier, decision: Decision, classes: Classes) -> dict[str, Any]:
    """Give a model's `class_calc` and `class_param`."""
    codes = numbered(sole_class(decision.accepted), fitted.classes_)
    fields = classes.assigned("class_calc", codes)
    return fields | {"class_param": calc_class_param(fields["class_calc"], classes.numbers)}


def predicted_fields(decision: Decision, model: Struct) -> dict[str, Any]:
    """Give a prediction's `class_pred`, in the numbers and names of a model struct."""
    codes = numbered(sole_class(decision.accepted), stored_numbers(model, len(decision.accepted)))
    return assigned_fields("class_pred", codes, stored_labels(model))


def cv_struct(found: Validated, classes: Classes, settings: dict[str, Any]) -> Struct:
    return Struct(
        classes.assigned("class_pred", found.assigned[0]),
        class_param=found.class_params()[0],
        settings=Struct(found.settings | settings),
    )


def stored_training_set(model: Struct) -> tuple[Floats, Classes]:
    settings = settings_of(model)
    return training_set(settings.raw_data, np.ravel(settings["class"]))


def refitted[Estimator: Classifier](native: Estimator, model: Struct) -> Estimator:
    """Fit an estimator to the samples in a model struct, for a method that stores nothing else."""
    X, classes = stored_training_set(model)
    native.fit(X, classes.numbers, NO_GROUPS)
    return restored(native, stored_classes(model, len(native.classes_)), X.shape[1])


def require_numbers(model: Struct, field: str, routine: str) -> None:
    """Refuse a model whose numbers are locked in an object of MATLAB's Statistics Toolbox."""
    if not isinstance(settings_of(model).get(field), Struct):
        raise ValueError(
            f"model has no settings.{field} that can be read: MATLAB keeps this kind of model in "
            f"an object of its own. Fit it again with {routine}, on model.settings.raw_data."
        )
