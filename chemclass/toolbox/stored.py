"""Reading a model struct, and giving its numbers to an estimator."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints
from chemclass.models.base import Classifier
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.structs import Struct

Estimator = TypeVar("Estimator", bound=Classifier)
# Only models of that type have the field, if none of those before it.
_MARKS = {
    "yc": "plsda",
    "exp_var": "pca",
    "distance": "simca",
    "Thot_reduced": "uneq",
    "P": "pf",
    "neighbors": "knn",
    "output_pred": "backprop",
    "dist": "svm",
    "prob": "da",
}


def model_type(model: Any) -> str | None:
    """Give a model struct's `type`, or else the one that its fields show; None for other values."""
    if not isinstance(model, Struct) or not ("type" in model or settings_of(model)):
        return None
    if "type" in model:
        return str(model.type)
    marked = (kind for name, kind in _MARKS.items() if name in model and "class_pred" not in model)
    return next(marked, None)


def require_model(model: Any, kind: str) -> None:
    """Refuse anything but a model struct of this `type`."""
    found = model_type(model)
    if found != kind:
        what = f"of type {found!r}" if found else f"a {type(model).__name__} without a type"
        raise TypeError(f"model must be a {kind!r} model struct and come after X, but is {what}.")


def settings_of(struct: Struct) -> Struct:
    """Give a struct's settings, which version 3.1 keeps under another name."""
    settings = struct.get("set", struct.get("settings"))
    return settings if isinstance(settings, Struct) else Struct()


def stored_names(model: Struct) -> NDArray[np.object_]:
    """Give a model's class names, or none if its classes are numbers."""
    labels = model.get("labels")
    names = labels.get("class_labels", ()) if isinstance(labels, Struct) else ()
    return np.asarray(names, dtype=object).ravel()


def stored_codes(model: Struct) -> Ints:
    """Give a PLS-DA model's training classes, from 0."""
    settings = settings_of(model)
    if "y" in settings:
        return np.asarray(np.argmax(settings.y, axis=1))
    return np.ravel(settings["class"]).astype(np.intp) - 1


def stored_classes(model: Struct, n_classes: int) -> NDArray[Any]:
    """Give a model's class names, or else its class numbers."""
    names = stored_names(model)
    return names if len(names) else np.arange(1, n_classes + 1)


def restored(
    fitted: Estimator,
    classes: NDArray[Any],
    n_variables: int,
    preprocessing: Preprocessing | None = None,
    **state: Any,
) -> Estimator:
    """Give an estimator the state read from a model struct, and what `fit` itself records."""
    if preprocessing is not None:
        fitted.steps_, fitted.scaling_ = preprocessing.rows, preprocessing.columns
    fitted.__dict__.update(
        state,
        classes_=classes,
        n_features_in_=n_variables,
        variables_=None,
        fingerprint_=None,
    )
    return fitted
