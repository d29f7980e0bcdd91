"""Speaking to other libraries' estimators: their decisions, and giving them `groups`."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from chemclass.algebra.arrays import one_hot
from chemclass.measures import codes_in
from chemclass.models.base import Classifier
from chemclass.models.predictions import Decision
from chemclass.steps.estimator import Estimator


class Foreign(Classifier):
    """Any scikit-learn classifier, answering as ours do."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __getattr__(self, name: str) -> Any:
        if name != "classes_":
            raise AttributeError(name)
        return np.asarray(self.estimator.classes_)

    @property
    def response_name(self) -> str:  # type: ignore[override]
        return "probability" if hasattr(self.estimator, "predict_proba") else "score"

    def _check_settings(self) -> None:
        """Its own `fit` does that."""

    def _is_training(self, X: ArrayLike, kind: str | None = None) -> bool:
        return super()._is_training(X, kind or "test")

    def _decide_given(self, X: ArrayLike, training: bool = False) -> Decision:
        model, labels = self.estimator, self.estimator.predict(X)
        accepted = one_hot(codes_in(self.classes_, labels), len(self.classes_))
        if hasattr(model, "predict_proba"):
            return Decision(model.predict_proba(X).T, accepted, np.zeros(len(accepted)))
        if not hasattr(model, "decision_function"):
            return Decision(accepted.astype(float), accepted)
        scores = model.decision_function(X).T
        if getattr(model, "decision_function_shape", None) == "ovo" and len(accepted) > 2:
            raise ValueError(
                "ROC curves need a score per class: set decision_function_shape='ovr'."
            )
        return Decision(np.stack([-scores, scores]) if scores.ndim == 1 else scores, accepted)


def pipeline_parts(model: Any) -> list[Any]:
    """Give the estimators of a pipeline, and of those within it, or else the model alone."""
    if not isinstance(model, Pipeline):
        return [] if model is None or model == "passthrough" else [model]
    return [part for _, step in model.steps for part in pipeline_parts(step)]


def fit_with_groups(model: Any, X: Any, y: Any, groups: Any, method: str = "fit") -> Any:
    """Call `fit` or `fit_transform`, and give `groups` to every part that takes them."""
    if method == "fit_transform" and not hasattr(model, method):
        return fit_with_groups(model, X, y, groups).transform(X)
    fit = getattr(model, method)
    if groups is None:
        return fit(X, y)
    if isinstance(model, Pipeline):
        *head, last = pipeline_parts(model)
        for part in head:
            X = fit_with_groups(part, X, y, groups, "fit_transform")
        fit_with_groups(last, X, y, groups)
        return model
    ours = type(model).__module__.startswith("chemclass.") or isinstance(model, Estimator)
    if has_fit_parameter(model, "groups") and (ours or not isinstance(groups, str)):
        model.fit(X, y, groups=groups)
        return model if method == "fit" else model.transform(X)
    if isinstance(groups, str):  # Only our own models look for replicates unasked.
        return fit(X, y)
    # Routing reaches a splitter or one of our models at any depth, as in RFECV or GridSearchCV.
    with config_context(enable_metadata_routing=True):
        routed = False
        with suppress(NotImplementedError, AttributeError):
            routed = bool(model.get_metadata_routing().consumes("fit", ["groups"]))
        if routed:
            model.fit(X, y, groups=groups)
            return model if method == "fit" else model.transform(X)
    own_cv = getattr(model, "cv", None)
    unrouted = hasattr(own_cv, "split") and not hasattr(own_cv, "get_metadata_routing")
    return fit(X, y, **({"groups": groups} if unrouted else {}))
