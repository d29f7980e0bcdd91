"""A search as an estimator."""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if

from chemclass.docstrings import documented
from chemclass.models.foreign import fit_with_groups
from chemclass.models.protocol import adapt
from chemclass.storage import stored
from chemclass.validation.choice import Chooser
from chemclass.validation.data import Data
from chemclass.validation.grid import GridLike, Space
from chemclass.validation.selecting import select

_DELEGATED = """Call `NAME` of the best model.

    Parameters
    ----------
    {X}

    Returns
    -------
    ndarray
        What that method returns.
    """


def _delegated(name: str) -> Any:
    def method(search: "Search", X: ArrayLike) -> Any:
        return getattr(search._best(), name)(X)

    method.__name__, method.__doc__ = name, _DELEGATED.replace("NAME", name)
    documented()(method)
    return available_if(lambda s: hasattr(vars(s).get("best_estimator_", s.model), name))(method)


@documented()
@stored("search", "best_estimator selection")
class Search(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Choose settings by cross-validation, and fit the best to all rows.

    The fitted search answers as its best model does: `assign`, `vip_`, `plot_scores` and the rest.
    The chosen settings' own figures flatter them: judge the search by `double_cross_validate`.

    Parameters
    ----------
    {model}
    {grid}
    {cv}
    {criterion}
    {one_se}
    {max_components}
    {random_state}
    {n_jobs}

    Attributes
    ----------
    best_estimator_ : classifier
        The model with the chosen settings, fitted to all rows.
    selection_ : Selection
        The figures of every combination.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> search = cc.Search(cc.PLSDA(), {"scaling": ["cent", "auto"]}, one_se=True)
    >>> search.fit(*load_wine(return_X_y=True)).best_params_
    {'scaling': 'auto', 'n_components': 3}
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        model: Any,
        grid: GridLike = None,
        *,
        cv: Any = None,
        criterion: str = "error_rate",
        one_se: bool = False,
        max_components: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.grid = grid
        self.cv = cv
        self.criterion = criterion
        self.one_se = one_se
        self.max_components = max_components
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _plan(self) -> tuple[Space, Chooser]:
        """Give the candidates, and the way in which one is chosen."""
        space = Space.of(self.model, self.grid, self.max_components)
        return space, Chooser(self.criterion, self.one_se)

    @documented()
    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Search, and fit the best model to all rows.

        Parameters
        ----------
        {X}
        {y}
        {groups}

        Returns
        -------
        Search
            This search, fitted.
        """
        data = Data.of(self.model, X, y, groups)
        selection = select(self.model, data, *self._plan(), self.cv, self.random_state, self.n_jobs)
        self.best_estimator_ = fit_with_groups(selection.model, X, y, groups)
        self.selection_ = selection
        return self

    @property
    def best_params_(self) -> dict[str, Any]:
        """The chosen settings, by name."""
        return self.selection_.best_params

    def _best(self) -> Any:
        if "best_estimator_" not in vars(self):
            raise NotFittedError("This Search is not fitted yet: call fit(X, y).")
        best = adapt(self.best_estimator_)
        return best.whole if best.is_native else self.best_estimator_

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")

    @documented()
    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Give the best model's accuracy.

        Parameters
        ----------
        {X}
        {y}
        sample_weight : array-like of shape (n_samples,), default=None
            How much each sample counts.

        Returns
        -------
        float
            The share of the samples for which `predict` is right.
        """
        return float(self._best().score(X, y, sample_weight=sample_weight))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "fit", "set_")) or hasattr(type(self), name):
            raise AttributeError(f"This Search has no attribute {name!r}.")
        return getattr(self._best(), name)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.model)
        tags.input_tags, tags.target_tags = inner.input_tags, inner.target_tags
        return tags
