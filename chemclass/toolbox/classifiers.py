"""What the routines of kNN, discriminant analysis, SVM, CART and back-propagation share."""

from typing import Any

import numpy as np

from chemclass.algebra.arrays import Floats, sole_class
from chemclass.models.predictions import Decision
from chemclass.toolbox.arguments import Classes, assigned_fields, training_set
from chemclass.toolbox.measures import calc_class_param
from chemclass.toolbox.stored import Estimator, restored, settings_of, stored_classes
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Validated


def calculated_fields(decision: Decision, classes: Classes) -> dict[str, Any]:
    """Give a model's `class_calc` and `class_param`."""
    fields = classes.assigned("class_calc", sole_class(decision.accepted))
    return fields | {"class_param": calc_class_param(fields["class_calc"], classes.numbers)}


def predicted_fields(decision: Decision, names: Any) -> dict[str, Any]:
    return assigned_fields("class_pred", sole_class(decision.accepted), names)


def cv_struct(found: Validated, classes: Classes, settings: dict[str, Any]) -> Struct:
    return Struct(
        classes.assigned("class_pred", found.assigned[0]),
        class_param=found.class_params()[0],
        settings=Struct(found.settings | settings),
    )


def stored_training_set(model: Struct) -> tuple[Floats, Classes]:
    settings = settings_of(model)
    return training_set(settings.raw_data, np.ravel(settings["class"]))


def refitted(native: Estimator, model: Struct) -> Estimator:
    """Fit an estimator to the samples in a model struct, for a method that stores nothing else."""
    X, classes = stored_training_set(model)
    native.fit(X, classes.numbers)
    return restored(native, stored_classes(model, len(native.classes_)), X.shape[1])


def require_numbers(model: Struct, field: str, routine: str) -> None:
    """Refuse a model whose numbers are locked in an object of MATLAB's Statistics Toolbox."""
    if not isinstance(settings_of(model).get(field), Struct):
        raise ValueError(
            f"model has no settings.{field} that can be read: MATLAB keeps this kind of model in "
            f"an object of its own. Fit it again with {routine}, on model.settings.raw_data."
        )
