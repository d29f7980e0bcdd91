"""The data of one validation, checked and encoded once, and treated as far as no fold matters."""

import copy
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.models.protocol import Adapted, adapt
from chemclass.replicates import UNGROUPED, find_replicates
from chemclass.steps.base import Context, usable_values
from chemclass.steps.chain import Chain


@dataclass(frozen=True, eq=False)
class Data:
    """X is as it came, until `prepared` makes it an array of these `columns`, with these `names`.

    `groups` holds all that must share a fold. Where `found` names what was added to the caller's
    own groups, such as exact copies, those are in `given`.
    """

    X: Any
    classes: NDArray[Any]
    codes: Ints
    groups: Ints | None
    names: list[str] | None = None
    columns: Ints | None = None
    given: Ints | None = None
    found: tuple[str, ...] = ()
    #: Whether the caller asked that nothing be grouped.
    ungrouped: bool = False

    @classmethod
    def of(cls, model: Any, X: Any, y: ArrayLike | None, groups: ArrayLike | None) -> Self:
        adapted, names = adapt(model), inputs.variable_names(X)
        adapted.final._check_settings()
        as_given = X
        if hasattr(X, "tocsr") and not adapted.is_native:
            X = X.tocsr()
        elif hasattr(X, "to_pandas"):  # Rows of other kinds of table cannot be picked by number.
            X = X.to_pandas()
        elif not hasattr(X, "iloc"):
            X = inputs.numeric_table(X) if adapted.is_native else np.asarray(X)
        classes, codes = adapted.final._given_classes(y, X.shape[0])
        joined, given, found = find_replicates(as_given, groups, codes, X)
        return cls(X, classes, codes, joined, names, None, given, found, isinstance(groups, str))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def units(self) -> Ints:
        """Each row's sample: its group, or the row itself."""
        return np.arange(len(self)) if self.groups is None else self.groups

    @property
    def fit_groups(self) -> Ints | str | None:
        """The `groups` for a model's own `fit`."""
        return UNGROUPED if self.ungrouped and self.groups is None else self.groups

    def as_given(self) -> Self:
        """Give the same data with the caller's own groups alone."""
        return replace(self, groups=self.given, found=()) if self.found else self

    @property
    def labels(self) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes[self.codes]
        return labels

    @property
    def context(self) -> Context:
        return Context(self.names, self.codes, self.groups)

    def rows_of_x(self, rows: Ints) -> Any:
        return self.X.iloc[rows] if hasattr(self.X, "iloc") else self.X[rows]

    def subset(self, rows: Ints) -> Self:
        """Take some rows. Those taken twice, as by a bootstrap, are replicates of each other."""
        groups = self._groups_of(rows)
        given = self.as_given()._groups_of(rows) if self.found else groups
        X, codes = self.rows_of_x(rows), self.codes[rows]
        return replace(self, X=X, codes=codes, groups=groups, given=given)

    def _groups_of(self, rows: Ints) -> Ints | None:
        grouped = self.groups is not None or np.bincount(rows).max() > 1
        return inputs.group_codes(self.units[rows], len(rows)) if grouped else None

    def relabelled(self, codes: Ints) -> Self:
        return replace(self, codes=codes)


def prepared(model: Adapted, data: Data) -> tuple[Adapted, Data]:
    """Apply the leading steps that learn nothing, once for all folds, and take them off the model.

    Its `steps` are then all that each fold must learn before `final._predict_fold`.
    """
    if model.ready or not model.is_native:
        return model, data
    steps, final = model.all_steps, copy.copy(model.final)
    for part in (*model.steps, final):
        part._check_settings()
    fixed = len(list(takewhile(lambda step: not step.learns, steps)))
    shared = max(fixed, len(model.steps) + len(final._leading_steps()))
    X: Floats = usable_values(inputs.numeric_table(data.X), steps, data.names)
    chain, X = Chain.learn(steps[:fixed], X, Context(data.names))
    final.row_treatment = steps[shared:]
    return (
        replace(model, steps=steps[fixed:shared], final=final, ready=True),
        replace(data, X=X, names=chain.names(data.names), columns=chain.kept),
    )
