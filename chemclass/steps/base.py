"""What every step shares. A step supplies `_apply` and, if it learns, `_learn`."""

import inspect
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from chemclass import axis, inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError, UnsuitableError
from chemclass.replicates import find_replicates
from chemclass.steps.estimator import Estimator
from chemclass.storage import stored


class Context(NamedTuple):
    """What is known of the training rows beside their values: names, classes and replicates."""

    names: list[str] | None = None
    codes: Ints | None = None
    groups: Ints | None = None


@stored(None, "kept")
class Step(OneToOneFeatureMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Base of the steps, which are scikit-learn transformers.

    Attributes
    ----------
    kept_ : ndarray of shape (n_kept,) or None
        The columns that the step keeps, or None for all.

    Examples
    --------
    >>> from chemclass.steps import SNV, Step
    >>> isinstance(SNV(), Step)
    True
    """

    #: The short name with its settings, as `row_treatment` takes it.
    usage: ClassVar[str]
    #: Whether `_learn` needs the classes. Otherwise it is not shown them.
    supervised: ClassVar[bool] = False
    #: What the step does with a missing value.
    gaps: ClassVar[Literal["refuses", "passes", "fills"]] = "refuses"
    needs_positive: ClassVar[bool] = False
    kept_: Ints | None

    def _locate(self, names: list[str] | None, count: int) -> None:
        """Take from the variables' names what the step needs of them."""

    def _learn(self, X: Floats, context: Context) -> None:
        """Learn from the training rows. A step that overrides this is refitted in each fold."""

    def _apply(self, X: Floats) -> Floats:
        """Treat checked rows, leaving X as it is."""
        raise NotImplementedError

    @property
    def learns(self) -> bool:
        """Whether the step depends on the training rows."""
        return type(self)._learn is not Step._learn

    @property
    def _short_name(self) -> str:
        """The step as `row_treatment` spells it."""
        values = [getattr(self, name) for name in inspect.signature(type(self)).parameters]
        settings = [
            str(v).removesuffix(".0")
            for value in values
            if value is not None
            for v in np.ravel(value)
        ]
        return ":".join([self.usage.replace("[", ":").partition(":")[0], *settings])

    @classmethod
    def _from_numbers(cls, numbers: Sequence[float]) -> Self:
        """Make the step from the numbers after its short name."""
        return cls(*numbers)

    def _for_scaling(self, scaling: str) -> Self:
        """Give the step as it serves a model with this scaling."""
        return self

    def _error(self, text: str, kind: type[InputError] = UnsuitableError) -> InputError:
        return kind(Argument("row_treatment", self._short_name), f" {text}")

    def _usable(self, table: NDArray[Any], names: list[str] | None) -> Floats:
        gaps = self.gaps != "refuses"
        return inputs.finite_values(table, names, gaps=gaps, positive=self.needs_positive)

    def _learnt(self, X: Floats, context: Context) -> Self:
        """Give a copy that is fitted to checked rows."""
        step: Self = self._unfitted_copy(kept_=None)
        step._locate(context.names, X.shape[1])
        step._learn(X, context if self.supervised else context._replace(codes=None))
        return step

    @documented()
    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from the training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_variables)
            The data. A DataFrame's column names give the axis.
        y : array-like of shape (n_samples,), default=None
            Each sample's class, which only a selector needs.
        {groups}

        Returns
        -------
        Step
            This step, fitted.
        """
        self._check_settings()
        names = inputs.variable_names(X)
        values = self._usable(inputs.numeric_table(X), names)
        codes = inputs.class_codes(y, len(values))[1] if self.supervised else None
        units = find_replicates(X, groups, codes, values).groups if self.learns else None
        self._take_over(self._learnt(values, Context(names, codes, units)), X, values, names)
        return self

    @documented()
    def transform(self, X: ArrayLike) -> Any:
        """Treat some rows.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray or DataFrame of shape (n_samples, n_kept)
            A DataFrame if the columns have names, which carry the axis to the next step.
        """
        values = self._usable(self._new_table(X, False), self.variables_)
        treated, names = self._apply(values), self._output_names()
        if names is None:
            return treated.copy() if treated is values else treated

        import pandas as pd

        return pd.DataFrame(treated, X.index if isinstance(X, pd.DataFrame) else None, names)

    def _output_names(self) -> list[str] | None:
        return self.variables_ and kept_names(self.variables_, self.kept_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Give the names of the variables that the step keeps.

        Parameters
        ----------
        input_features : list of str, default=None
            The names of the given variables, if `fit` saw none.

        Returns
        -------
        ndarray of shape (n_kept,)
            The names.
        """
        names: NDArray[np.object_] = super().get_feature_names_out(input_features)
        if input_features is None and (own := self._output_names()):
            return np.array(own, dtype=object)
        return names if self.kept_ is None else names[self.kept_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.gaps != "refuses"
        tags.input_tags.positive_only = self.needs_positive
        tags.target_tags.required = self.supervised
        return tags


@stored(None, "starts")
class AxisStep(Step):
    """A step that works along the axis, and treats each unbroken stretch of it apart."""

    starts_: list[int]

    def _least_width(self) -> int:
        return 2

    def _along(self, X: Floats) -> Floats:
        """Treat one stretch."""
        raise NotImplementedError

    def _locate(self, names: list[str] | None, count: int) -> None:
        found = names and axis.numbered(names)
        self.starts_ = axis.stretch_starts(found.positions) if found else [0]
        for part in axis.stretches(self.starts_, count):
            if (width := part.stop - part.start) < self._least_width():
                where = f"X has only {width} feature(s)"
                if names and width < count:
                    where = f"the stretch {names[part][0]} to {names[part][-1]} has only {width}"
                raise self._error(
                    f"needs at least {self._least_width()} variables, but {where}. "
                    "Use a narrower window or a wider range, or drop this step."
                )

    def _apply(self, X: Floats) -> Floats:
        parts = [self._along(X[:, part]) for part in axis.stretches(self.starts_, X.shape[1])]
        return parts[0] if len(parts) == 1 else np.hstack(parts)


def kept_names(names: list[str] | None, kept: Ints | None) -> list[str] | None:
    """Name the variables that are left; those without a name by their number, from 1."""
    if kept is None:
        return names
    return [names[j] if names else str(j + 1) for j in kept.tolist()]


def takes_gaps(steps: Sequence[Step]) -> bool:
    """Tell whether missing values are filled before a step that cannot take them."""
    return [step.gaps for step in steps if step.gaps != "passes"][:1] == ["fills"]


def usable_values(
    table: NDArray[Any], steps: Sequence[Step], names: list[str] | None, first_row: int = 0
) -> Floats:
    """Give the table as floats, naming the place of a value that the steps cannot take."""
    first = [step.needs_positive for step in steps if step.gaps != "fills"][:1]
    return inputs.finite_values(
        table, names, "X", first_row, gaps=takes_gaps(steps), positive=any(first)
    )
