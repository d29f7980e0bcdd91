"""Scorers for scikit-learn's searches that know about unassigned samples."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.validation.evaluate import evaluate


def ner_scorer(model: Any, X: Any, y: ArrayLike) -> float:
    """Give the NER with unassigned samples counted as errors, so that refusing never pays.

    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import GridSearchCV
    >>> search = GridSearchCV(PLSDA(), {"n_components": [1, 2]}, scoring=ner_scorer)
    >>> search.fit(*load_wine(return_X_y=True)).best_params_
    {'n_components': 2}
    """
    return evaluate(model, X, y, kind="test").class_param.strict().ner


def auc_scorer(model: Any, X: Any, y: ArrayLike) -> float:
    """Give the mean AUC of the responses, over the classes for which these rows define one."""
    auc = evaluate(model, X, y, kind="test").auc
    return float(np.nanmean(auc)) if np.isfinite(auc).any() else np.nan
