"""What every model shares, classifier or not: its steps, its scaling, and rows in blocks."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, pieces
from chemclass.algebra.scaling import SCALINGS, Scaling
from chemclass.measures import Summary
from chemclass.measures.checks import check_option
from chemclass.steps.base import Step, takes_gaps, usable_values
from chemclass.steps.chain import Chain, RowTreatment, check_steps, parse_steps
from chemclass.steps.estimator import Estimator
from chemclass.steps.preprocessing import Preprocessing
from chemclass.storage import stored

# Floats of X handled at a time, so that an image on disk is never held whole.
_BLOCK = 1_000_000
#: A caption, and what draws the figure on an empty matplotlib Figure.
Drawing = tuple[str, Callable[[Any], Any]]


@stored(None, "steps scaling")
class Model(Estimator):
    """Base of the models. Rows pass `steps_` on the way in, so a method only sees treated ones."""

    scaling: str
    row_treatment: RowTreatment
    steps_: Chain
    #: For the report: the method's name within a sentence, and the works to cite.
    description: ClassVar[str] = ""
    references: ClassVar[tuple[str, ...]] = ()

    def _check_settings(self) -> None:
        check_option("scaling", self.scaling, SCALINGS)
        check_steps(self.row_treatment)

    def _own_steps(self) -> tuple[Step, ...]:
        return tuple(step._for_scaling(self.scaling) for step in parse_steps(self.row_treatment))

    def _support(self) -> Ints | None:
        """Give the treated columns that the model uses, if it selects among them."""
        return None

    def _leading_steps(self) -> tuple[Step, ...]:
        """Give the leading steps that are learnt on all training rows, before the method."""
        return self._own_steps()

    def _checked_table(self, X: ArrayLike) -> tuple[Floats, list[str] | None]:
        """Give training data as floats, with their names, or say where a value is unusable."""
        steps = parse_steps(self.row_treatment)
        values, names = inputs.numeric_table(X), inputs.variable_names(X)
        return usable_values(values, steps, names), names

    def _learn_scaling(self, X: Floats) -> Floats:
        self.scaling_ = Scaling.learn(X, self.scaling)
        return self.scaling_.apply(X)

    @property
    def preprocessing_(self) -> Preprocessing:
        """The fitted steps and the scaling, whose `apply` takes an array of given rows."""
        return Preprocessing(self.steps_, self.scaling_)

    @property
    def kept_variables_(self) -> list[str] | None:
        """The names of the variables that the steps keep, or their numbers from 1."""
        return self.steps_.names(self.variables_)

    def _blocks(self, table: NDArray[Any]) -> Iterator[tuple[slice, Floats]]:
        """Give treated rows."""
        steps = parse_steps(self.row_treatment)
        width = table.shape[1] + 8 * len(vars(self).get("classes_", ()))
        for rows in pieces(len(table), width, _BLOCK):
            block = usable_values(table[rows], steps, self.variables_, rows.start)
            yield rows, self.steps_.apply(block)

    def _by_block(
        self, X: ArrayLike, result: Callable[[Floats], NDArray[Any]], one_sample: bool = True
    ) -> NDArray[Any]:
        """Join the results for blocks of rows, each of which has the rows on its last axis."""
        table = self._new_table(X, one_sample)
        for rows, block in self._blocks(table):
            part = result(block).T
            if rows.start == 0:
                whole = np.empty((len(table), *part.shape[1:]), part.dtype)
            whole[rows] = part
        return whole

    def _as_seen(self, X: ArrayLike) -> tuple[Floats, list[str] | None]:
        """Give the rows after all steps and the scaling, and the names of their variables.

        Where each class has a preprocessing of its own, one that is learnt on all rows stands in.
        """
        treated, names = self._by_block(X, np.transpose), self.kept_variables_
        if "scaling_" in vars(self):
            return self.scaling_.apply(treated), names
        rest = self._own_steps()[len(self.steps_.steps) :]
        shared, scaled = Preprocessing.learn(treated, rest, self.scaling, names)
        return scaled, shared.rows.names(names)

    def _is_training(self, X: ArrayLike, kind: str | None = None) -> bool:
        """Tell whether X holds exactly the training rows, in any order, unless `kind` says."""
        if kind is not None:
            check_option("kind", kind, ("training", "test"))
            return kind == "training"
        table, known = self._new_table(X), self.fingerprint_
        return known is not None and inputs.fingerprint(table, known[0]) == known

    def _try_out(self) -> None:
        """Run one row through, so that parts which do not fit together show at once."""
        self.steps_.apply(np.ones((1, self.n_features_in_)))

    def _figures(self, X: ArrayLike, y: ArrayLike | None) -> Iterator[Drawing]:
        """Give the figures that show this model in a report; X and y are its training data."""
        yield from ()

    def _summaries(self) -> list[Summary]:
        """Give the tables that describe the fitted model, for printouts and reports."""
        return []

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn asks before the settings are checked.
        with suppress(ValueError):
            tags.input_tags.allow_nan = takes_gaps(parse_steps(self.row_treatment))
        return tags
