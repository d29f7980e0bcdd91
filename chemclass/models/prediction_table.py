"""What a model says of new samples, as a table to read or export."""

from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.algebra.arrays import sole_class
from chemclass.docstrings import documented
from chemclass.measures import decode_labels
from chemclass.models.class_model import ClassModel
from chemclass.models.protocol import adapt

if TYPE_CHECKING:
    import pandas as pd

FAR = "far outside the training data"


@documented()
def prediction_table(model: Any, X: Any, *, keep_far: bool = False) -> "pd.DataFrame":
    """Give each sample's class, the reason if it has none, its responses and its T² and Q.

    A sample far outside the training data, such as a blank, gets no class; see the model's
    `far_outside`. Only the model of one class A still answers "not A".

    Parameters
    ----------
    model : classifier
        A fitted one of chemclass's, a `Pipeline`, a `Search` or any scikit-learn classifier.
    {X}
    keep_far : bool, default=False
        Give a sample far outside the class that `assign` gives it. Its reason still warns.

    Returns
    -------
    DataFrame with a row per sample
        The columns are "class" (missing if there is none), "reason", each class's response and,
        where the model has limits for them, "t2", "q", "beyond_t2" and "beyond_q".

    Examples
    --------
    >>> from chemclass import PLSDA, prediction_table
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> table = prediction_table(PLSDA().fit(X, y), [X[0], 10 * X[0]])
    >>> table["reason"].tolist()
    ['', 'far outside the training data']
    """
    import pandas as pd

    adapted = adapt(model)
    model, rows = adapted.whole, adapted.through_head(X)
    responses, accepted, _ = model._decide_given(rows)
    codes, names = sole_class(accepted), model.classes_.astype(str)
    reasons = np.full(len(codes), "", dtype=object)
    for row in np.flatnonzero(codes < 0):
        takers = ", ".join(names[accepted[:, row]])
        reasons[row] = f"accepted by several: {takers}" if takers else "accepted by no class"
    # Without a guard, far_outside would predict again only to count the rows.
    far = np.zeros(len(codes), bool) if model.guard_ is None else model.far_outside(rows)
    reasons[far] = FAR
    if not keep_far:
        one_class = isinstance(model, ClassModel) and len(model.class_models_) == 1
        codes[far & ~(one_class & (codes == 1))] = -1
    columns = {"class": decode_labels(model.classes_, codes), "reason": reasons}
    columns |= {f"{model.response_name} {n}": r for n, r in zip(names, responses, strict=True)}
    if found := model._screened(rows):
        columns |= {name: getattr(found, name) for name in ("t2", "q", "beyond_t2", "beyond_q")}
    ids = X.index if isinstance(X, pd.DataFrame) else range(1, len(codes) + 1)
    return pd.DataFrame(columns, index=pd.Index(ids, name="id"))


def with_unassigned_named(table: "pd.DataFrame") -> "pd.DataFrame":
    """Give a prediction table for display, with words where a sample has no class."""
    labels = [
        "not assigned" if gap else v
        for v, gap in zip(table["class"], table["class"].isna(), strict=True)
    ]
    return table.assign(**{"class": np.array(labels, dtype=object)})
