"""Classification trees: fit, predict and validate."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.trees import Tree
from chemclass.models.cart import CART
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.arguments import matrix, training_set
from chemclass.toolbox.classifiers import (
    calculated_fields,
    cv_struct,
    predicted_fields,
    require_numbers,
    stored_training_set,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.stored import (
    require_model,
    restored,
    settings_of,
    stored_classes,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import NO_GROUPS, Draws, validate


def _estimator(random_state: int | None) -> CART:
    return CART(priors="proportional", random_state=random_state)


@described
def cartfit(
    X: ArrayLike, class_: ArrayLike, var_labels: ArrayLike = (), *, random_state: int | None = 0
) -> Struct:
    """Grow a classification tree (CART), and prune it by cross-validation.

    Parameters
    ----------
    {X}
    {class_}
    var_labels : array-like of shape (p,), default=()
        The variables' names, for the rules.
    random_state : int or None, default=0
        The seed of the pruning folds.

    Returns
    -------
    Struct
        The model. MATLAB can read it, but predicts only with an object of its own.

        {calculated}
        - `rules`: the tree as text.
        - `settings`: the data, and `nodes`: each node's `variable` and `right` branch, from 1, its
          `cut`, and its `counts` by class.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> print(cartfit(range(20), [1] * 10 + [2] * 10, ["pH"]).rules)
    pH < 9.5
      class 1 (10 of 10)
    pH >= 9.5
      class 2 (10 of 10)
    """
    values, classes = training_set(X, class_)
    labels = np.asarray(var_labels, dtype=object).flatten()
    if len(labels) not in (0, values.shape[1]):
        raise ValueError(
            f"var_labels has {len(labels)} names, but X has {values.shape[1]} variables. "
            "Give one for each, or none."
        )
    fitted = _estimator(random_state).fit(values, classes.numbers, NO_GROUPS)
    tree = fitted.tree_
    nodes = Struct(
        variable=tree.variable + 1, cut=tree.cut, right=tree.right + 1, counts=tree.counts
    )
    model = Struct(
        type="cart",
        **calculated_fields(fitted, fitted._decide_given(values), classes),
        settings=Struct(nodes=nodes, **classes.stored(values)),
        **classes.closing_fields(),
    )
    model.labels.variable_labels = labels
    named = cart_estimator(model)
    named.variables_ = list(map(str, labels))
    return Struct(model, rules=named.rules())


def cart_estimator(model: Struct) -> CART:
    """Give the native estimator with a model struct's numbers."""
    require_model(model, "cart")
    require_numbers(model, "nodes", "cartfit")
    nodes = settings_of(model).nodes
    variable, right = (np.ravel(nodes[name]).astype(np.intp) - 1 for name in ("variable", "right"))
    tree = Tree(variable, np.ravel(nodes.cut), right, np.reshape(nodes.counts, (len(right), -1)))
    if ((variable >= 0) & (right <= np.arange(len(right)))).any():
        raise ValueError("model.settings.nodes is no tree: a branch leads back. Fit it again.")
    X, classes = stored_training_set(model)[0], stored_classes(model, tree.counts.shape[1])
    unchanged = Preprocessing.learn(X, (), "none")[0]
    return restored(_estimator(0), classes, X.shape[1], unchanged, tree_=tree)


@described
def cartpred(X: ArrayLike, model: Struct) -> Struct:
    """Predict new samples with a classification tree.

    Parameters
    ----------
    {new}
    model : Struct
        The model from `cartfit`. One that was fitted in MATLAB must be fitted again.

    Returns
    -------
    Struct
        The prediction.

        {predicted}

    Examples
    --------
    {wines}
    >>> model = cartfit(X, y + 1)
    >>> cartpred(X[::60], model).class_pred.tolist()
    [1, 2, 2]
    """
    fitted = cart_estimator(model)
    decision = fitted._decide_given(matrix(X, fitted.n_features_in_))
    return Struct(predicted_fields(decision, model))


@described
def cartcv(
    X: ArrayLike, class_: ArrayLike, cv_type: str, cv_groups: int, **draws: Unpack[Draws]
) -> Struct:
    """Cross-validate a tree, which is grown and pruned anew in every fold.

    Parameters
    ----------
    {X}
    {class_}
    {cv}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {validated}

    Examples
    --------
    {wines}
    >>> cartcv(X, y + 1, "vene", 5).class_pred.shape
    (178,)
    """
    values, classes = training_set(X, class_)
    model = _estimator(draws.get("random_state", 0))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    return cv_struct(found, classes, {})
