"""Setting a part of a study's samples aside as its test set."""

from typing import Any

import numpy as np

from chemclass.errors import Argument, InputError
from chemclass.measures.display import name_classes
from chemclass.study.data import Data
from chemclass.validation.holdout import hold_out

_HOW = {
    "random": "at random within each class.",
    "duplex": "by duplex within each class.",
    "kennard-stone": "by Kennard-Stone within each class. That leaves the easy, inner samples "
    "for the test, whose result is therefore optimistic.",
}


def with_test_set(
    data: Data, test_size: float, split: str = "random", random_state: int = 0, groups: Any = None
) -> Data:
    """Give the data with a share of the training samples moved to the test; see `hold_out`.

    `groups` stands in for the data's own, as "none" does to leave every row alone.
    """
    if data.test is not None:
        raise InputError(
            Argument("test_size", test_size), " makes a test set, but there is one already."
        )
    whole = data.train
    kept, tested = hold_out(
        whole.table,
        whole.y,
        whole.groups if groups is None else groups,
        test_size=test_size,
        split=split,
        random_state=random_state,
    )
    note = f"Test set: {len(tested)} of the {len(whole.X)} rows, held out {_HOW[split]}"
    if whole.y is not None and len(small := np.setdiff1d(whole.y, whole.y[tested])):
        note += f" It has none of {name_classes(small)}, with too few samples to spare one."
    call = f"X, y, groups, test_size={test_size!r}, split={split!r}, random_state={random_state}"
    grouped = isinstance(whole.groups, np.ndarray)
    lines = [
        data.setup,
        f"kept, tested = cc.hold_out({call})",
        "X, y, X_test, y_test = X.iloc[kept], y[kept], X.iloc[tested], y[tested]",
        "groups, groups_test = groups[kept], groups[tested]" if grouped else "groups_test = groups",
    ]
    return data._replace(
        train=whole.take(kept),
        test=whole.take(tested),
        notes=[*data.notes, note],
        setup="\n".join(lines),
    )
