"""The way into every step and model: tables are checked, matched by name and recognised."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from chemclass import inputs
from chemclass.algebra.arrays import Floats
from chemclass.storage import stored


@stored(None, "n_features_in feature_names_in variables fingerprint")
class Estimator(BaseEstimator):  # type: ignore[misc]
    """Base of the steps and the models."""

    # scikit-learn reads this to route `groups` here.
    __metadata_request__fit: ClassVar = {"groups": True}
    n_features_in_: int
    variables_: list[str] | None
    fingerprint_: tuple[str, int] | None

    def _check_settings(self) -> None:
        """Refuse a misspelt or impossible parameter."""

    def _take_over(
        self, fitted: "Estimator", X: ArrayLike, values: Floats, names: list[str] | None
    ) -> None:
        """Become the fitted copy, all at once, so that nothing is stale or half fitted."""
        fitted.n_features_in_, fitted.variables_ = values.shape[1], names
        if hasattr(X, "columns"):
            validate_data(fitted, X, skip_check_array=True)
        fitted.fingerprint_ = inputs.fingerprint(values)
        self.__dict__ = fitted.__dict__

    def _unfitted_copy(self, **changes: Any) -> Any:
        other = object.__new__(type(self))
        other.__dict__ = {k: v for k, v in vars(self).items() if not k.endswith("_")} | changes
        return other

    def _require_fitted(self) -> None:
        """Raise scikit-learn's `NotFittedError` unless `fit` has run."""
        if "n_features_in_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit(X, y).")

    def _new_table(self, X: ArrayLike, one_sample: bool = True) -> NDArray[Any]:
        """Give X with the training variables, in their order; a vector is taken as one sample."""
        self._require_fitted()
        rows: Any = X
        if one_sample and len(inputs.shape_of(rows)) == 1:
            rows = rows.to_frame().T if hasattr(rows, "to_frame") else np.reshape(rows, (1, -1))
        table, names = inputs.numeric_table(rows), inputs.variable_names(rows)
        if names is not None and self.variables_ is not None and names != self.variables_:
            table = table[:, _places(names, self.variables_)]
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Give the training variables as columns."
            )
        return table


def _places(names: list[str], trained: list[str]) -> list[int]:
    places = {name: j for j, name in enumerate(names)}
    if len(places) == len(names) and sorted(names) == sorted(trained):
        return [places[name] for name in trained]
    missing, extra = (
        [name for name in ours if name not in theirs]
        for ours, theirs in ((trained, places), (names, set(trained)))
    )
    problems = [
        f"{what} {', '.join(map(repr, found[:8]))}{' and more' * (len(found) > 8)}"
        for what, found in (("it lacks", missing), ("training had no", extra))
        if found
    ]
    raise ValueError(
        "X's columns do not match the feature names seen in fit: "
        f"{'; '.join(problems) or 'a name recurs, and they are in another order'}. "
        "Give the training columns, as listed in model.variables_."
    )
