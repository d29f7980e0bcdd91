"""Scorers for scikit-learn's searches that know about unassigned samples."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.docstrings import documented
from chemclass.validation.evaluate import evaluation_of


@documented()
def ner_scorer(model: Any, X: Any, y: ArrayLike) -> float:
    """Give the NER with unassigned samples counted as errors, so that refusing never pays.

    Parameters
    ----------
    model : classifier
        A fitted model or pipeline.
    {X}
    {y}

    Returns
    -------
    float
        Higher is better.

    Examples
    --------
    >>> from chemclass import PLSDA, ner_scorer
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import GridSearchCV
    >>> search = GridSearchCV(PLSDA(), {"n_components": [1, 2]}, scoring=ner_scorer)
    >>> search.fit(*load_wine(return_X_y=True)).best_params_
    {'n_components': 2}
    """
    return evaluation_of(model, X, y, "none", "test", screened=False).class_param.strict().ner


@documented()
def auc_scorer(model: Any, X: Any, y: ArrayLike) -> float:
    """Give the mean AUC of the responses, over the classes for which these rows define one.

    Parameters
    ----------
    model : classifier
        A fitted model or pipeline.
    {X}
    {y}

    Returns
    -------
    float
        Higher is better.

    Examples
    --------
    >>> from chemclass import PLSDA, auc_scorer
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import cross_val_score
    >>> scores = cross_val_score(PLSDA(2), *load_wine(return_X_y=True), scoring=auc_scorer)
    >>> round(float(scores.mean()), 2)
    1.0
    """
    auc = evaluation_of(model, X, y, "none", "test", screened=False).auc
    return float(np.nanmean(auc)) if np.isfinite(auc).any() else np.nan
