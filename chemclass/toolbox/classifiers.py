"""What the routines of kNN, discriminant analysis, SVM, CART and back-propagation share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, sole_class
from chemclass.measures.checks import check_positive
from chemclass.models.base import Classifier
from chemclass.models.inputs import fingerprint
from chemclass.models.predictions import Decision
from chemclass.toolbox.arguments import Classes, assigned_fields, matrix, settings_of, stored_names
from chemclass.toolbox.class_models import scalar
from chemclass.toolbox.measures import calc_class_param
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import Validated

Estimator = TypeVar("Estimator", bound=Classifier)


def training_set(X: ArrayLike, class_: ArrayLike) -> tuple[Floats, Classes]:
    values = matrix(X)
    return values, Classes.read(class_, len(values))


def positive(name: str, value: Any, below: float = np.inf) -> float:
    """Check a number above 0, which may come in a 1 × 1 array."""
    check_positive(name, scalar(value), below)
    return float(scalar(value))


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


def with_names(fitted: Estimator, model: Struct) -> Estimator:
    """Give an estimator of class numbers the class names of a model struct, if it has any."""
    if len(names := stored_names(model)):
        fitted.classes_ = names
    return fitted


def restored(fitted: Estimator, model: Struct, **state: Any) -> Estimator:
    """Give an estimator the state read from a model struct, and what `fit` itself records."""
    X, classes = stored_training_set(model)
    fitted.__dict__.update(
        state,
        classes_=np.unique(classes.numbers),
        n_features_in_=X.shape[1],
        variables_=None,
        fingerprint_=fingerprint(X),
    )
    return with_names(fitted, model)


def require_numbers(model: Struct, field: str, routine: str) -> None:
    """Refuse a model whose numbers are locked in an object of MATLAB's Statistics Toolbox."""
    if not isinstance(settings_of(model).get(field), Struct):
        raise ValueError(
            f"model has no settings.{field} that can be read: MATLAB keeps this kind of model in "
            f"an object of its own. Fit it again with {routine}, on model.settings.raw_data."
        )
