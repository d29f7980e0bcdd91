"""What the selectors of variables share: their inner folds, and PLS on subsets of the columns."""

import copy
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.folds import Fold, folds_from_numbers, stratified_folds
from chemclass.algebra.pls.subsets import Subsets
from chemclass.algebra.scaling import CENTRING
from chemclass.errors import InputError
from chemclass.measures.checks import check_option
from chemclass.steps.base import Context, Step

#: The docstring entries of every selector.
ENTRIES = {
    "shared": """
        scaling : {"auto", "cent", "pareto"}, default=None
            The scaling of the selector's own PLS models. In a `row_treatment` None takes the
            model's, always with centring; elsewhere it means "auto".
        max_components : int, default=None
            The most components to try: by default two for each class, but from 10 to 30.
        cv : int, default=5
            The number of stratified inner folds, up to 1000. With as many as there are samples,
            each sample is left out in turn.
        random_state : int or None, default=0
            The seed of the folds, and of whatever else is drawn at random.""",
    "kept": """
        kept_ : ndarray of shape (n_kept,)
            The columns that are kept, counted from 0. `get_feature_names_out()` names them.""",
}
_MOST_COMPONENTS = _MOST_FOLDS = 1000
_MOST_REMEMBERED_BYTES = 100_000_000
_memory = ContextVar[dict[Any, dict[str, Any]] | None]("selections", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Make each selection only once, however many candidates of a search meet the same rows."""
    token = _memory.set({} if _memory.get() is None else _memory.get())
    try:
        yield
    finally:
        _memory.reset(token)


class Selector(Step):
    """Base of the steps that keep the variables which serve PLS-DA best in inner folds."""

    supervised = True
    #: The one parameter that may follow the short name.
    _setting: ClassVar[str | None] = None
    scaling: str | None
    max_components: int | None
    cv: int
    random_state: int | None

    def _select(self, X: Floats, codes: Ints, groups: Ints | None) -> Ints:
        """Give the columns to keep, in any order."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        if self.scaling is not None:
            check_option("scaling", self.scaling, CENTRING)
        if self.max_components is not None:
            inputs.whole_number("max_components", self.max_components, most=_MOST_COMPONENTS)
        inputs.whole_number("cv", self.cv, least=2, most=_MOST_FOLDS)

    def _check_count(self, most: float = np.inf) -> None:
        """Check the number that follows the short name."""
        value = getattr(self, str(self._setting))
        if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
            limit = "of 1 or more" if most == np.inf else f"from 1 to {most}"
            raise self._error(f"needs a whole number {limit}, as in {self.usage}.", InputError)

    @property
    def _short_name(self) -> str:
        value = self._setting and getattr(self, self._setting)
        return self.usage.partition("[")[0] + ("" if value is None else f":{value}")

    def _for_scaling(self, scaling: str) -> Self:
        step = copy.copy(self)
        step.scaling = self.scaling or ("cent" if scaling == "none" else scaling)
        step.scaling = step.scaling if step.scaling in CENTRING else "auto"
        return step

    def _learn(self, X: Floats, context: Context) -> None:
        assert context.codes is not None
        codes = np.unique(context.codes, return_inverse=True)[1]
        if not codes.any():
            raise self._error("needs two or more classes, but y has only one class. Drop it.")
        if (X[0] == X).all():
            raise self._error("finds no variable that varies. Add samples or variables that do.")
        memory, key = _memory.get(), None
        if memory is not None:
            arrays = [np.ascontiguousarray(a) for a in (X, codes, context.groups) if a is not None]
            key = type(self), str(vars(self)), *(hashlib.sha256(a.data).digest() for a in arrays)
            if key in memory:
                self.__dict__ = dict(memory[key])
                return
        self.kept_ = np.sort(self._select(X, codes, context.groups))
        if memory is not None and 16 * X.shape[1] * len(memory) < _MOST_REMEMBERED_BYTES:
            memory[key] = dict(vars(self))

    def _subsets(
        self,
        X: Floats,
        codes: Ints,
        groups: Ints | None,
        rng: np.random.Generator,
        samples: Sequence[Fold] = (),
    ) -> Subsets:
        depth = self.max_components or int(np.clip(2 * (codes.max() + 1), 10, 30))
        folds = self._folds(codes, groups, self.cv, rng)
        return Subsets(X, codes, folds, self.scaling or "auto", depth, samples)

    def _folds(
        self, codes: Ints, groups: Ints | None, count: int, rng: np.random.Generator
    ) -> list[Fold]:
        units = np.arange(len(codes)) if groups is None else groups
        folds = (
            folds_from_numbers(units)
            if count > units.max()
            else stratified_folds(codes, groups, count, rng)
        )
        if len(folds) < 2:
            raise self._error(
                "needs a class with two or more samples, not counting replicates, for its inner "
                "folds. Add samples, or drop it."
            )
        return folds

    def _apply(self, X: Floats) -> Floats:
        return X[:, self.kept_]

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """Tell which variables are kept, as scikit-learn's selectors do.

        Parameters
        ----------
        indices : bool, default=False
            Whether to give the numbers of the columns in place of a mask.

        Returns
        -------
        ndarray of shape (n_variables,), or of shape (n_kept,) with `indices`
        """
        check_is_fitted(self)
        assert self.kept_ is not None
        return self.kept_.copy() if indices else np.isin(np.arange(self.n_features_in_), self.kept_)
