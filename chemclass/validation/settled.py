"""The one model that a search stands for."""

from typing import Any

from chemclass.models.protocol import adapt
from chemclass.validation.search import Search

_GRIDS = {"param_grid", "param_distributions"}


def settled(model: Any, X: Any, y: Any, groups: Any) -> Any:
    """Give a search's best model, running a copy of the search if need be; any other as it is."""
    searches = isinstance(model, Search) or vars(adapt(model).estimator).keys() & _GRIDS
    if not searches:
        return model
    done = model if "best_estimator_" in vars(model) else adapt(model).fitted(X, y, groups)
    return done.best_estimator_
