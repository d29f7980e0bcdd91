"""Principal component analysis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra import limits
from chemclass.algebra.arrays import Floats
from chemclass.algebra.pca import Pca
from chemclass.algebra.projection import Projection
from chemclass.models.reduction import Components
from chemclass.steps.chain import parse_steps
from chemclass.steps.preprocessing import Preprocessing
from chemclass.toolbox.arguments import (
    Pretreatment,
    both_forms,
    count,
    matrix,
    scalar,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pretreatment import (
    param_struct,
    row_settings,
    stored_preprocessing,
    variable_rows,
)
from chemclass.toolbox.stored import (
    require_model,
    settings_of,
)
from chemclass.toolbox.structs import Struct


def capped(n_components: int, shape: tuple[int, ...]) -> int:
    """The toolbox's PCA quietly stops at min(n, p) − 1 components."""
    return min(n_components, max(1, min(shape) - 1))


def optional_components(num_comp: Any = None) -> Components:
    """Read a `num_comp` for which NaN means no PCA, and 0 an automatic count."""
    number = scalar(num_comp)
    if number is None or (isinstance(number, float) and np.isnan(number)):
        return None
    return count("num_comp", number, least=0) or "auto"


def distance_fields(projection: Projection, suffix: str = "") -> dict[str, Any]:
    return {
        f"Thot{suffix}": projection.t2,
        f"Tcont{suffix}": projection.t2_contributions,
        f"Qres{suffix}": projection.q,
        f"Qcont{suffix}": projection.q_contributions,
    }


def pca_struct(X: Floats, preprocessing: Preprocessing, pca: Pca, form: Pretreatment) -> Struct:
    """Lay out a PCA that was fitted to the raw rows X."""
    n_components = pca.loadings.shape[1]
    kept, unused = np.split(pca.eigenvalues, [n_components])
    scaled = preprocessing.apply(X)
    projection = Projection(scaled, scaled @ pca.loadings, pca.loadings, kept)
    shares = kept / pca.eigenvalues.sum()
    settings = Struct(
        tlim=limits.t2_limit(len(X), n_components),
        qlim=limits.q_limit(unused),
        Efull=pca.eigenvalues,
        num_comp=n_components,
        **row_settings(X, form),
        param=param_struct(preprocessing.columns, form),
        ran=min(X.shape),
        raw_data=X.copy(),
    )
    return Struct(
        type="pca",
        exp_var=shares,
        cum_var=shares.cumsum(),
        E=kept,
        L=pca.loadings,
        T=projection.scores,
        **distance_fields(projection),
        settings=settings,
    )


def stored_pca(struct: Struct, owner: Struct) -> tuple[Preprocessing, Pca]:
    """Rebuild what a PCA struct holds; the model that owns it names the row treatment."""
    settings, n_components = settings_of(struct), np.size(struct.E)
    preprocessing = stored_preprocessing(settings_of(owner), settings.param)
    loadings = variable_rows(struct.L, n_components, preprocessing)
    n_samples = np.size(struct.T) // n_components
    return preprocessing, Pca(loadings, np.ravel(settings.get("Efull", struct.E)), n_samples)


@both_forms
@described
def pca_model(X: ArrayLike, num_comp: int, pret_type: Pretreatment) -> Struct:
    """Fit a principal component analysis (PCA) to the scaled data, without centring them again.

    Parameters
    ----------
    {X}
    {num_comp}
    {pret_type}

    Returns
    -------
    Struct
        The model.

        {distances}
        - `L` (p, a): the loadings.
        - `E`, `exp_var`, `cum_var` (a,): the eigenvalues, their shares, and those summed.
        - `settings`: the arguments and data; the scaling `param`; all eigenvalues, `Efull`; and
          the 95% limits `tlim` and `qlim`.

    Examples
    --------
    {wines}
    >>> pca_model(X, 2, "auto").exp_var.round(2).tolist()
    [0.36, 0.19]
    """
    values = matrix(X)
    n_components = capped(count("num_comp", num_comp), values.shape)
    steps = parse_steps(pret_type.rows)
    preprocessing, scaled = Preprocessing.learn(values, steps, pret_type.columns)
    return pca_struct(values, preprocessing, Pca.reduce(scaled, n_components), pret_type)


@described
def pca_project(X: ArrayLike, model: Struct) -> Struct:
    """Project new samples on a PCA model.

    Parameters
    ----------
    {new}
    {model}

    Returns
    -------
    Struct
        The model's fields, and for the new samples these.

        - `Tpred` (n, a): the scores.
        - `Thot_pred`, `Qres_pred` (n,): Hotelling's T² and the squared residual Q.
        - `Tcont_pred`, `Qcont_pred` (n, p): the contributions to T², and the residuals.

    Examples
    --------
    {wines}
    >>> pca_project(X[:5], pca_model(X[5:], 2, "auto")).Tpred.shape
    (5, 2)
    """
    require_model(model, "pca")
    return projected_on(X, model, model)


def projected_on(X: ArrayLike, model: Struct, owner: Struct) -> Struct:
    preprocessing, pca = stored_pca(model, owner)
    scaled = preprocessing.apply(matrix(X, len(preprocessing.columns.mean)))
    projection = Projection(scaled, scaled @ pca.loadings, pca.loadings, np.ravel(model.E))
    return Struct(model | {"Tpred": projection.scores} | distance_fields(projection, "_pred"))


def calc_qt_limits(E: ArrayLike, comp: int, nobj: int) -> tuple[float, float]:
    """Compute the 95% limits of a PCA's T² and Q.

    Parameters
    ----------
    E : array-like of shape (min(n, p),)
        All the eigenvalues, in falling order.
    comp : int
        The number of components in the model.
    nobj : int
        The number of training samples.

    Returns
    -------
    tlim : float
        The limit of Hotelling's T².
    qlim : float
        Jackson and Mudholkar's limit of Q.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> tlim, qlim = calc_qt_limits([4.0, 2.0, 0.5, 0.2], 2, 30)
    >>> round(tlim, 2), round(qlim, 2)
    (6.92, 2.23)
    """
    eigenvalues, comp = matrix(np.ravel(E), name="E").ravel(), count("comp", comp)
    if comp > len(eigenvalues):
        raise ValueError(
            f"comp={comp} is more than the {len(eigenvalues)} values in E. Give all the "
            "eigenvalues, such as model.settings.Efull."
        )
    return limits.t2_limit(count("nobj", nobj, comp + 1), comp), limits.q_limit(eigenvalues[comp:])
