"""Reading a model struct, and giving its numbers to an estimator."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints
from chemclass.models.base import Classifier
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.structs import Struct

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
    "class_prob": "da",
}
# The last is what chemclass 0.1 wrote.
DA_TYPES = ("lda", "qda", "pcalda", "pcaqda", "da")
# Version 3.1 has these names for what later ones call otherwise.
OLD_NAMES = {"set": "settings", "scal": "pret_type", "Xtrain": "raw_data", "class_true": "class"}


def model_type(model: Any) -> str | None:
    """Give a model struct's method, from its `type` or its fields; None for other values."""
    if not isinstance(model, Struct) or not ("type" in model or settings_of(model)):
        return None
    if "type" in model:
        return "da" if str(model.type) in DA_TYPES else str(model.type)
    fields = {*model, *settings_of(model).keys() & {"class_prob"}}
    marked = (kind for name, kind in _MARKS.items() if name in fields)
    return None if fields & {"class_pred", "er"} else next(marked, None)


def type_in_words(model: Any) -> str:
    if model_type(model):
        return f"of type {model.get('type', model_type(model))!r}"
    return f"a {type(model).__name__} without a type"


def require_model(model: Any, kind: str) -> None:
    """Refuse anything but a model struct of this method."""
    if model_type(model) != kind:
        raise TypeError(
            f"model must be a {kind!r} model struct and come after X, but is "
            f"{type_in_words(model)}."
        )


def settings_of(struct: Struct) -> Struct:
    """Give a copy of a struct's settings, in which old fields also have their present names."""
    settings = struct.get("set", struct.get("settings"))
    if not isinstance(settings, Struct):
        return Struct()
    renamed = {new: settings[old] for old, new in OLD_NAMES.items() if old in settings}
    return Struct(renamed | settings)


def pca_of(model: Mapping[str, Any]) -> Struct | None:
    """Give the PCA struct that a model or a prediction holds, if any."""
    holders = (model, settings_of(Struct(model)))
    held = (holder.get(name) for holder in holders for name in ("modelpca", "model_pca"))
    return next((pca for pca in held if isinstance(pca, Struct)), None)


def scaled_settings(struct: Struct) -> Struct:
    """Give the settings with the scaling, which version 3.1 keeps only in a PCA's `param`."""
    pca = pca_of(struct) or struct
    if "exp_var" in pca:
        scaling = settings_of(pca).param.get("pret_type")
        return Struct({"pret_type": scaling} | settings_of(struct))
    settings = settings_of(struct)
    return Struct({"pret_type": "none"} | settings) if "class_prob" in settings else settings


def stored_labels(model: Struct, field: str = "class_labels") -> NDArray[np.object_]:
    """Give a model's class names or other labels; none if it has only numbers."""
    labels = model.get("labels")
    names = labels.get(field, ()) if isinstance(labels, Struct) else ()
    return np.asarray(names, dtype=object).ravel()


def stored_codes(model: Struct) -> Ints:
    """Give a model's training classes, from 0."""
    settings = settings_of(model)
    if "y" in settings:
        return np.asarray(np.argmax(settings.y, axis=1))
    return np.ravel(settings["class"]).astype(np.intp) - 1


def stored_numbers(model: Struct, n_classes: int) -> Ints:
    """Give the numbers of a model's classes, less those without samples if it leaves them out."""
    settings = settings_of(model)
    used = np.unique(stored_codes(model)) + 1 if settings.keys() & {"y", "class"} else np.arange(0)
    return used if len(used) == n_classes else np.arange(1, n_classes + 1)


def stored_classes(model: Struct, n_classes: int) -> NDArray[Any]:
    """Give a model's class names, or else its class numbers."""
    names, numbers = stored_labels(model), stored_numbers(model, n_classes)
    return names[numbers - 1] if len(names) >= numbers[-1] else numbers


def restored[Estimator: Classifier](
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
