"""One form for ours, a pipeline, a search and any scikit-learn classifier."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from chemclass.models.base import BatchedClassifier, Classifier
from chemclass.models.foreign import Foreign, fit_with_groups, pipeline_parts
from chemclass.steps.base import Step
from chemclass.steps.chain import Chain


@dataclass(frozen=True, eq=False)
class Adapted:
    """The `estimator` as given, and the same flattened: `head`, then `steps`, then `final`.

    Attributes
    ----------
    head : transformers of other libraries, with any steps of ours that come before them
    fast : whether `final` may be validated by `_predict_fold`, without a refit through `fit`
    tuned : the full name of the parameter that `final` tunes
    ready : whether the leading steps that learn nothing have been taken off, and applied
    """

    estimator: Any
    head: tuple[Any, ...]
    steps: tuple[Step, ...]
    final: Classifier
    fast: bool
    tuned: str | None
    ready: bool = False

    @property
    def is_native(self) -> bool:
        """Whether validation can work on plain arrays."""
        return self.fast and not self.head

    @property
    def batches(self) -> bool:
        """Whether many label sets cost far less together than one by one."""
        if not (self.is_native and isinstance(self.final, BatchedClassifier)):
            return False
        return not any(step.supervised for step in self.all_steps)

    @property
    def all_steps(self) -> tuple[Step, ...]:
        own = () if isinstance(self.final, Foreign) else self.final._own_steps()
        return (*self.steps, *own)

    @property
    def last(self) -> Any:
        """The classifier at the end, as its maker knows it."""
        return self.final.estimator if isinstance(self.final, Foreign) else self.final

    @cached_property
    def whole(self) -> Classifier:
        """The fitted `final`, with `steps` as the start of its own; it takes `through_head(X)`."""
        if not self.steps:
            return self.final
        self.final._require_fitted()
        model = copy.copy(self.final)
        model.row_treatment = self.all_steps
        model.steps_ = Chain((*self.steps, *model.steps_.steps))
        for name in ("n_features_in_", "variables_", "fingerprint_"):
            setattr(model, name, getattr(self.steps[0], name))
        model.__dict__.pop("feature_names_in_", None)
        return model

    def through_head(self, X: Any) -> Any:
        for transformer in self.head:
            X = transformer.transform(X)
        return X

    def configured(self, settings: dict[str, Any]) -> Any:
        """Give an unfitted copy of the estimator with other settings."""
        model = self.estimator
        if self.fast and model is self.final and isinstance(model.row_treatment, str):
            # Its settings are plain values, and `clone` would take as long as a small fit.
            return model._unfitted_copy().set_params(**clone(settings, safe=False))
        return clone(self.estimator).set_params(**clone(settings, safe=False))

    def fitted(self, X: Any, y: Any, groups: Any, settings: dict[str, Any] | None = None) -> Any:
        """Give a fitted copy of the estimator."""
        return fit_with_groups(self.configured(settings or {}), X, y, groups)


def adapt(model: Any) -> Adapted:
    """Flatten any classifier, fitted or not."""
    return model if isinstance(model, Adapted) else replace(_flattened(model), estimator=model)


def _flattened(model: Any) -> Adapted:
    if isinstance(model, Pipeline):
        inner = _flattened(model[-1])
        head = [p for _, step in model.steps[:-1] for p in pipeline_parts(step)]
        head += [*inner.head, *inner.steps]
        steps: list[Step] = []
        while head and _is_plain_step(head[-1]) and not isinstance(inner.final, Foreign):
            steps.insert(0, head.pop())
        tuned = inner.tuned and f"{model.steps[-1][0]}__{inner.tuned}"
        return replace(inner, head=tuple(head), steps=tuple(steps), tuned=tuned)
    if isinstance(model, Classifier):
        # Sharing work is never inherited: a subclass may learn in another way.
        fast = vars(type(model)).get("fast_folds", False)
        return Adapted(model, (), (), model, fast, model.tuned_parameter)
    own = {} if isinstance(model, type) else getattr(model, "__dict__", {})
    if own.keys() & {"best_estimator_", "grid", "param_grid", "param_distributions"}:
        searched = [own[name] for name in ("best_estimator_", "model", "estimator") if name in own]
        if searched:
            return replace(_flattened(searched[0]), fast=False, tuned=None)
    if isinstance(model, type) or not (hasattr(model, "fit") and is_classifier(model)):
        raise TypeError(
            f"model is {model!r:.60}, which is no classifier. Pass one first, such as PLSDA()."
        )
    return Adapted(model, (), (), Foreign(model), False, None)


def _is_plain_step(part: Any) -> bool:
    own = ("fit", "transform", "fit_transform")
    return isinstance(part, Step) and all(getattr(type(part), m) is getattr(Step, m) for m in own)


def as_model(model: Any) -> Classifier:
    """Give a fitted pipeline or search of chemclass's steps as one model, with all its methods.

    Parameters
    ----------
    model : Pipeline, Search or chemclass classifier
        Fitted. Every step of a pipeline must be one of `chemclass.steps`.

    Returns
    -------
    classifier
        The last step, taking untreated rows.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.pipeline import make_pipeline
    >>> X, y = load_wine(return_X_y=True)
    >>> pipeline = make_pipeline(cc.steps.Log10(), cc.PLSDA(2)).fit(X, y)
    >>> cc.as_model(pipeline).assign(X[:2]).tolist()
    [0, 0]
    """
    adapted = adapt(model)
    if adapted.head or isinstance(adapted.final, Foreign):
        part = adapted.head[-1] if adapted.head else pipeline_parts(model)[-1]
        raise TypeError(
            f"{type(part).__name__} cannot be part of one chemclass model. Use the steps of "
            "chemclass.steps and, for a PCA, the classifier's own n_components."
        )
    return adapted.whole
