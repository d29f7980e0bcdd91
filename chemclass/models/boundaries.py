"""What a model assigns across the plane of two scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.algebra.arrays import Floats, Ints, pieces, sole_class
from chemclass.algebra.pca import Pca
from chemclass.algebra.scaling import Scaling
from chemclass.docstrings import documented
from chemclass.errors import Argument, InputError
from chemclass.models.base import Classifier
from chemclass.models.class_model import ClassModel
from chemclass.models.latent import LatentVariables
from chemclass.models.protocol import as_model
from chemclass.models.reduction import ReducingClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike

_POINTS_A_SIDE = 160


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The class that a model assigns at each point of a grid.

    Attributes
    ----------
    axes : ndarray of shape (2, n_points)
        The grid's positions along each of the two scores.
    codes : ndarray of shape (n_points, n_points)
        Positions in `classes`, or -1 for unassigned; a row for each value of the second score.
    classes : ndarray of shape (n_classes,)
        The model's classes.
    scores : ndarray of shape (n_samples, 2)
        Where the samples lie.
    names : list of str
        The two scores' names.
    """

    axes: Floats
    codes: Ints
    classes: NDArray[Any]
    scores: Floats
    names: list[str]

    @documented()
    def plot(self, ax: "AxLike" = None, **options: Any) -> "Axes":
        """Shade the region of each class, and draw the samples over it.

        Parameters
        ----------
        {ax}
        **options
            Those of `chemclass.plots.plot_boundaries`: `y=` colours the samples.

        Returns
        -------
        matplotlib Axes
            What was drawn on.
        """
        from chemclass.plots import plot_boundaries

        return plot_boundaries(self, ax, **options)


@documented()
def class_boundaries(model: Any, X: ArrayLike, components: Sequence[int] = (1, 2)) -> Boundaries:
    """Find the class that a fitted model assigns at each point of the plane of two scores.

    The scores are the model's own, or those of a PCA of X if it has none for all its classes. All
    else is held at its mean, so a sample that lies off the plane may be assigned otherwise.

    Parameters
    ----------
    model : fitted classifier, pipeline or Search
        Any of chemclass's.
    {X}
    components : pair of int, default=(1, 2)
        The two scores, counting from 1.

    Returns
    -------
    Boundaries
        Its `plot(y=y)` draws them.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> cc.class_boundaries(cc.KNN().fit(X, y), X).names
    ['Principal component 1', 'Principal component 2']
    """
    whole = as_model(model)
    treated = whole._by_block(X, np.transpose)
    chosen = np.ravel(components)
    whole_numbers = chosen.dtype.kind in "iu" and len(set(chosen)) == len(chosen) == 2
    scores, name = _scores(whole, X, treated, int(chosen.max()) if whole_numbers else 2)
    if not (whole_numbers and 1 <= chosen.min() <= chosen.max() <= scores.shape[1]):
        reason = f" must be two different numbers from 1 to {scores.shape[1]}."
        raise InputError(Argument("components", components), reason)
    scores = scores[:, chosen - 1]
    margin = 0.08 * np.ptp(scores, axis=0)
    axes = np.linspace(scores.min(axis=0) - margin, scores.max(axis=0) + margin, _POINTS_A_SIDE).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2) - scores.mean(axis=0)
    # Regressing the rows on their scores gives the plane, whatever the model's scaling.
    centre = treated.mean(axis=0)
    directions = np.linalg.pinv(scores - scores.mean(axis=0)) @ (treated - centre)
    codes = [
        sole_class(whole._decide(centre + grid[rows] @ directions).accepted)
        for rows in pieces(len(grid), len(centre), 1_000_000)
    ]
    names = [f"{name} {number}" for number in chosen]
    return Boundaries(
        axes, np.hstack(codes).reshape(_POINTS_A_SIDE, -1), whole.classes_, scores, names
    )


def _scores(model: Classifier, X: ArrayLike, treated: Floats, count: int) -> tuple[Floats, str]:
    lacks = isinstance(model, ClassModel) or (
        isinstance(model, ReducingClassifier) and not model.pca_
    )
    if isinstance(model, LatentVariables) and not lacks and (own := model.scores(X)).shape[1] > 1:
        return own, "Component"
    scaled = Scaling.learn(treated, model.scaling).apply(treated)
    scaled = scaled - scaled.mean(axis=0)
    return scaled @ Pca.learn(scaled, max(count, 2)).loadings, "Principal component"
