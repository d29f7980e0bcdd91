"""Speaking to any classifier in one way: ours, scikit-learn's, or a pipeline around either."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from chemclass.algebra.arrays import one_hot
from chemclass.measures import codes_in
from chemclass.models.predictions import Decision


def final_step(model: Any) -> Any:
    """Give the classifier at the end of a pipeline or a fitted search."""
    model = getattr(model, "best_estimator_", model)
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def require_classifier(model: Any) -> None:
    final = final_step(model)
    ours = hasattr(final, "decide")
    if isinstance(final, type) or not (ours or (hasattr(final, "fit") and is_classifier(final))):
        raise TypeError(
            f"model is {final!r:.60}, which is no classifier. Pass one first, such as PLSDA()."
        )


def through_steps(model: Any, X: Any) -> tuple[Any, Any]:
    """Give a fitted model's final classifier, and X as that classifier sees it."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return model, X
    return through_steps(model[-1], model[:-1].transform(X) if len(model) > 1 else X)


def decide(model: Any, X: Any) -> tuple[NDArray[Any], Decision]:
    """Give a fitted model's classes, and its responses and acceptances for X."""
    final, X = through_steps(model, X)
    if hasattr(final, "decide"):
        decision = final.decide(X)
        return final.classes_, decision
    labels = final.predict(X)
    classes = np.asarray(final.classes_)
    accepted = one_hot(codes_in(classes, labels), len(classes))
    if hasattr(final, "predict_proba"):
        return classes, Decision(final.predict_proba(X).T, accepted, np.zeros(len(classes)))
    if not hasattr(final, "decision_function"):
        return classes, Decision(accepted.astype(float), accepted)
    scores = final.decision_function(X).T
    if getattr(final, "decision_function_shape", None) == "ovo" and len(classes) > 2:
        raise ValueError("ROC curves need a score per class: set decision_function_shape='ovr'.")
    return classes, Decision(np.stack([-scores, scores]) if scores.ndim == 1 else scores, accepted)


def response_name(model: Any) -> str:
    final = final_step(model)
    default = "probability" if hasattr(final, "predict_proba") else "score"
    return str(getattr(final, "response_name", default))
