"""The table of variables that papers print."""

from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, one_hot
from chemclass.algebra.univariate import Univariate
from chemclass.docstrings import documented
from chemclass.errors import InputError
from chemclass.measures.counts import ratio
from chemclass.models.oplsda import OPLSDA
from chemclass.models.plsda import PLSDA
from chemclass.models.protocol import adapt
from chemclass.steps.base import usable_values
from chemclass.steps.chain import Chain
from chemclass.validation.data import Data
from chemclass.validation.evaluate import cross_validate
from chemclass.validation.held_out import selected_columns
from chemclass.validation.jackknife import Jackknife, jackknife
from chemclass.validation.kept import KeptVariables
from chemclass.validation.plan import reusable
from chemclass.validation.settled import settled

if TYPE_CHECKING:
    import pandas as pd

# After these steps a value is still an amount, so that a ratio of two means something.
_KEEP_AMOUNTS = {"impute", "halfmin", "knn", "present", "range", "sum", "length", "pqn"}


@documented()
def variable_table(
    model: Any,
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    cv: Any = None,
    confidence: float = 0.95,
    random_state: int | None = 0,
) -> "pd.DataFrame":
    """Tabulate each variable's part in a model, and how well it parts the classes by itself.

    Parameters
    ----------
    model : classifier
        Unfitted, or fitted to X and y; of a `Search`, the best model. It stays as it is. The
        columns from `vip` to `selectivity_ratio` need a `PLSDA`, `OPLSDA` or `SparsePLSDA`, alone
        or after chemclass's steps.
    {X}
    {y}
    {groups}
    cv : int or splitter, default=None
        The folds of the jack-knife and of `stability`; by default five stratified ones.
    confidence : float, default=0.95
        The level of the jack-knife intervals.
    {random_state}

    Returns
    -------
    DataFrame
        A row per variable, in the order of X, without those that a step such as "range" cuts away.
        A column that belongs to a class ends in its name. Of two classes only the second has such
        columns, as the first would mirror them.

        - `selected`, `stability`: if the model selects variables, whether it keeps this one, and
          the share of the folds that do.
        - `vip`, `vip_low`, `vip_high`, and for OPLS-DA `ortho_vip`.
        - `coefficient`, `coefficient_low`, `coefficient_high`: of the preprocessed variable.
        - `selectivity_ratio`: its variance along the class's response, over the rest.
        - `fold_change`: the class's mean over that of all other samples, after any filling and
          normalising but before a logarithm or any other step. NaN if a value is negative.
        - `wilks_lambda`: the share of the treated variable's variance within the classes.
        - `p`, `fdr`: of a one-way analysis of variance, with replicates averaged, and Benjamini
          and Hochberg's false discovery rate over all variables, selected or not.

    Examples
    --------
    {wines}
    >>> table = cc.variable_table(cc.PLSDA(2), X, y)
    >>> table.loc["alcohol", ["vip", "wilks_lambda"]].round(2).to_dict()
    {'vip': 1.44, 'wilks_lambda': 0.39}
    """
    return tabulated(model, X, y, groups, cv, random_state, confidence=confidence)


def tabulated(
    model: Any,
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None,
    cv: Any,
    random_state: int | None,
    *,
    confidence: float = 0.95,
    kept: KeptVariables | None = None,
) -> "pd.DataFrame":
    """Give `variable_table`, with the stability in `kept` if a validation has already found it."""
    import pandas as pd

    chosen, cv = adapt(settled(model, X, y, groups)), reusable(cv)
    data = Data.of(chosen, X, y, groups)
    # A class model merges all but its target, and here each class counts.
    classes, codes = inputs.class_codes(y, len(data))
    is_ours = chosen.last is chosen.final and not chosen.head
    if is_ours and "n_features_in_" in vars(chosen.final) and not chosen.whole._is_training(X):
        raise InputError("model was fitted to other rows than X. Give its training data.")
    # Tests on the variables that the classes selected would find too much.
    steps = list(takewhile(lambda step: not step.supervised, chosen.all_steps)) if is_ours else []
    values = usable_values(inputs.numeric_table(data.X), steps, data.names)
    amounts = list(takewhile(lambda s: s._short_name.partition(":")[0] in _KEEP_AMOUNTS, steps))
    (normalising, normalised), (chain, treated) = (
        Chain.learn(part, values, data.context) for part in (amounts, steps)
    )
    everything = np.arange(values.shape[1])
    rows = everything if chain.kept is None else chain.kept
    columns: dict[str, Any] = {}

    def add(name: str, table: Floats, places: Ints | None) -> None:
        """Add values of the variables at these `places` of X: one column, or one for each class."""
        whole = np.full((len(everything), *table.shape[1:]), np.nan)
        whole[everything if places is None else places] = table
        if table.ndim == 1:
            columns[name] = whole[rows]
        else:
            for g in range(len(classes) == 2, len(classes)):
                columns[f"{name} {classes[g]}"] = whole[rows, g]

    if is_ours:
        fitted: Any = adapt(chosen.fitted(X, y, groups)).whole
        folds: dict[str, Any] = {"cv": cv, "groups": groups, "random_state": random_state}
        selects = len(steps) < len(chosen.all_steps) or fitted._support() is not None
        if selects and (kept := kept or cross_validate(chosen.estimator, X, y, **folds).kept):
            used = selected_columns(fitted)
            columns["selected"] = np.isin(rows, everything if used is None else used)
            add("stability", kept.frequency, None)
        if isinstance(fitted, PLSDA):
            found = jackknife(chosen.estimator, X, y, confidence=confidence, **folds)
            for name, table in _model_columns(fitted, found).items():
                add(name, table, fitted.steps_.kept)
    add("fold_change", _fold_changes(normalised, codes), normalising.kept)
    columns |= Univariate.of(treated, codes, data.groups)._asdict()
    names = np.array(data.names or (everything + 1).astype(str), dtype=object)
    index = pd.Index(names[rows], name="variable")
    return pd.DataFrame(columns, index)


def _model_columns(model: PLSDA, found: Jackknife) -> dict[str, Floats]:
    columns = {"vip": found.vip, "vip_low": found.vip_interval.low}
    columns |= {"vip_high": found.vip_interval.high}
    if isinstance(model, OPLSDA):
        columns["ortho_vip"] = model.ortho_vip_
    low, high = found.coefficient_interval
    columns |= {"coefficient": found.coefficients, "coefficient_low": low, "coefficient_high": high}
    return columns | {"selectivity_ratio": model.selectivity_ratio_}


def _fold_changes(X: Floats, codes: Ints) -> Floats:
    """Give each class's mean over that of the other rows, as variables × classes."""
    member, known = one_hot(codes, int(codes.max()) + 1), ~np.isnan(X)
    filled = np.where(known, X, 0.0)
    own, others = (ratio(side @ filled, side @ known.astype(float)) for side in (member, ~member))
    return np.where((filled < 0).any(axis=0), np.nan, ratio(own, others)).T
