"""What a study says, beside its result, about variables that give the class away."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from chemclass.errors import Argument, Message
from chemclass.inputs import shape_of, variable_names
from chemclass.measures import encode_labels
from chemclass.replicates.grouping import as_numbers
from chemclass.validation.separators import separating

_MOST_NAMED = 5


def separator_notes(X: Any, y: ArrayLike | None) -> tuple[str, ...]:
    """Name the variables that separate the classes perfectly, if there are any."""
    if y is None or len(shape_of(X)) != 2 or hasattr(X, "tocsr"):
        return ()
    names, codes, X = variable_names(X), encode_labels(y)[1], as_numbers(X)
    columns = separating(X, codes).tolist()
    if not columns:
        return ()
    shown = [f"column {j + 1}" if names is None else repr(names[j]) for j in columns[:_MOST_NAMED]]
    more = len(columns) - len(shown)
    sizes = np.unique(codes, return_counts=True)[1]
    # Of all orders of the rows, these keep each class in one run.
    log_chance = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum() - gammaln(len(codes) + 1)
    by_chance = X.shape[1] * np.exp(log_chance) > 0.05
    return (
        Message(
            "One variable alone separates the classes perfectly: ",
            ", or ".join(shown) + f", or any of {more} more" * bool(more) + ". ",
            "With so few samples, chance can do that. " * bool(by_chance),
            "If the classes were defined by such a variable, it is no evidence: leave it out with ",
            Argument("ignore"),
            ".",
        ),
    )
