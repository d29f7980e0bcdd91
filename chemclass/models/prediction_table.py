"""What a model says of new samples, as a table to read or export."""

from typing import TYPE_CHECKING, Any

import numpy as np

from chemclass.algebra.arrays import sole_class
from chemclass.measures import decode_labels
from chemclass.models.protocol import adapt

if TYPE_CHECKING:
    import pandas as pd


def prediction_table(model: Any, X: Any) -> "pd.DataFrame":
    """Give each sample's class, the reason if it has none, its responses and its T² and Q.

    A DataFrame's index names the samples. T² and Q are left out for a model without them.

    >>> from chemclass import PLSDA
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> prediction_table(PLSDA().fit(X, y), X).loc[74, "reason"]
    'accepted by several: 0, 1'
    """
    import pandas as pd

    adapted = adapt(model)
    model, rows = adapted.whole, adapted.through_head(X)
    responses, accepted, _ = model.decide(rows)
    codes, names = sole_class(accepted), model.classes_.astype(str)
    reasons = np.full(len(codes), "", dtype=object)
    for row in np.flatnonzero(codes < 0):
        takers = ", ".join(names[accepted[:, row]])
        reasons[row] = f"accepted by several: {takers}" if takers else "accepted by no class"
    columns = {"class": decode_labels(model.classes_, codes), "reason": reasons}
    columns |= {f"{model.response_name} {n}": r for n, r in zip(names, responses, strict=True)}
    if found := model._screened(rows, "training" if model.is_training(rows) else "test"):
        columns |= {name: getattr(found, name) for name in ("t2", "q", "beyond_t2", "beyond_q")}
    ids = X.index if isinstance(X, pd.DataFrame) else range(1, len(codes) + 1)
    return pd.DataFrame(columns, index=pd.Index(ids, name="id"))
