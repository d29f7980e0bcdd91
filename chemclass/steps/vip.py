"""Selection by the variables' importance in projection."""

import numpy as np

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.pls import fit_pls, vip
from chemclass.algebra.pls.subsets import TIE, first_least
from chemclass.algebra.scaling import Scaling
from chemclass.docstrings import documented
from chemclass.steps.selector import ENTRIES, Selector
from chemclass.storage import stored


@stored("vip", "vip n_components")
@documented(**ENTRIES)
class VIP(Selector):
    """Keep the variables with the highest importance in projection (VIP) of a PLS-DA model.

    The selector fits that model itself, with the number of components that has the least error in
    its inner folds.

    Parameters
    ----------
    count : int, default=None
        How many variables to keep; by default those whose VIP is above 1.
    {shared}

    Attributes
    ----------
    {kept}
    vip_ : ndarray of shape (n_variables,)
        The VIP of every variable, kept or not.
    n_components_ : int
        The components of the model behind `vip_`.

    References
    ----------
    Chong and Jun, Chemom. Intell. Lab. Syst. 78, 103 (2005).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> cc.steps.VIP(3).fit(X, y).get_feature_names_out().tolist()
    ['alcohol', 'color_intensity', 'proline']
    >>> cc.PLSDA(2, row_treatment="vip:3").fit(X, y).kept_variables_
    ['alcohol', 'color_intensity', 'proline']
    """

    usage = "vip[:COUNT]"
    _setting = "count"

    def __init__(
        self,
        count: int | None = None,
        *,
        scaling: str | None = None,
        max_components: int | None = None,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.count = count
        self.scaling = scaling
        self.max_components = max_components
        self.cv = cv
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        self._check_count()

    def _select(self, X: Floats, codes: Ints, groups: Ints | None) -> Ints:
        if (self.count or 0) > X.shape[1]:
            raise self._error(f"asks for more than the {X.shape[1]} feature(s) of X. Keep fewer.")
        rng, columns = inputs.generator(self.random_state), np.arange(X.shape[1])
        best = first_least(self._subsets(X, codes, groups, rng).errors(columns)[0]) + 1
        scaling = Scaling.learn(X, self.scaling or "auto")
        pls = fit_pls(X, scaling, codes, int(codes.max()) + 1, best, at_most=True)
        self.n_components_ = pls.T.shape[1]
        self.vip_ = vip(pls.W, np.square(pls.T).sum(axis=0) * np.square(pls.Q).sum(axis=0))
        # The squares average 1, so some variable reaches it.
        count = self.count or max(1, np.count_nonzero(self.vip_ > 1 - TIE))
        return np.argsort(-self.vip_, kind="stable")[:count]
