"""The data of one validation, checked and encoded once."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Ints
from chemclass.validation.estimators import final_step, require_classifier


@dataclass(frozen=True, eq=False)
class Data:
    """X is an array of checked floats for our models, and as it came for any other."""

    X: Any
    classes: NDArray[Any]
    codes: Ints
    groups: Ints | None

    @classmethod
    def of(cls, model: Any, X: Any, y: ArrayLike, groups: ArrayLike | None) -> Self:
        require_classifier(model)
        final = final_step(model)
        if hasattr(final, "check_settings"):
            final.check_settings()
        if hasattr(model, "checked_values"):
            X = model.checked_values(X)
        elif hasattr(X, "tocsr"):
            X = X.tocsr()
        elif not hasattr(X, "shape"):
            X = np.asarray(X)
        classes, codes = inputs.class_codes(y, X.shape[0])
        if hasattr(final, "judged_classes"):
            classes, codes = final.judged_classes(classes, codes)
        inputs.require_two_classes(classes)
        return cls(X, classes, codes, inputs.group_codes(groups, len(codes)))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def units(self) -> Ints:
        """Each row's sample: its group, or the row itself."""
        return np.arange(len(self)) if self.groups is None else self.groups

    def rows_of_x(self, rows: Ints) -> Any:
        return self.X.iloc[rows] if hasattr(self.X, "iloc") else self.X[rows]

    def subset(self, rows: Ints) -> Self:
        groups = None if self.groups is None else inputs.group_codes(self.groups[rows], len(rows))
        return replace(self, X=self.rows_of_x(rows), codes=self.codes[rows], groups=groups)

    def relabelled(self, codes: Ints) -> Self:
        return replace(self, codes=codes)
