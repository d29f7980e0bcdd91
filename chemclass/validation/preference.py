"""A value in a grid that stays unless another is clearly better."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from chemclass.storage import stored


@stored("prefer", "value over")
@dataclass(frozen=True)
class Prefer:
    """In a grid, keep one value unless another is better by more than one standard error.

    The best candidate with `value` is set against the best one without it, by the standard error
    of the latter. Double validation and permutation tests repeat this in every training set.

    Parameters
    ----------
    value : object
        The preferred value of the parameter.
    over : object, or list of objects
        The other value, or values, to try.

    Examples
    --------
    This is how `chemclass fit` chooses PLS-DA's rule together with its components.

    >>> import chemclass as cc
    >>> from sklearn.datasets import load_digits
    >>> search = cc.Search(cc.PLSDA(), {"assignment": cc.Prefer("bayes", over="lda")})
    >>> search.fit(*load_digits(return_X_y=True)).best_params_["assignment"]
    'lda'
    """

    value: Any
    over: Any

    def __iter__(self) -> Iterator[Any]:
        yield self.value
        yield from self.over if isinstance(self.over, list | tuple) else [self.over]
