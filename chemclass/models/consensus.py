"""The weighted average of many calibrated models, over many treatments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints, first_largest, pieces, row_deviations
from chemclass.algebra.scaling import Scaling
from chemclass.docstrings import documented
from chemclass.errors import UnsuitableError
from chemclass.measures import Summary, format_number
from chemclass.measures.checks import check_option
from chemclass.models.base import ProbabilisticClassifier
from chemclass.models.members import Member, Training, probabilities
from chemclass.models.predictions import Decision
from chemclass.steps.base import Context
from chemclass.steps.chain import Chain, RowTreatment, parse_steps, spelt
from chemclass.storage import stored

if TYPE_CHECKING:
    import pandas as pd

# From almost linear to local.
_RBF = {"rbf": (0.03, 0.25, 2.0)}
_DERIVATIVES = {
    f"savgol:{window}:2:{order}{snv}": _RBF if window == 15 else {}
    for order in (1, 2)
    for window in (7, 15, 31)
    for snv in ("", "+snv")
}
#: For each kind of data, the treatments and the gammas of the kernels that go with each. One that
#: has kernels also has a member that looks for markers.
TREATMENTS: dict[str, dict[str, Mapping[str, Sequence[float]]]] = {
    "spectra": {"none": _RBF, "snv": _RBF, **_DERIVATIVES},
    "table": dict.fromkeys(("none", "log", "sqrt", "rank"), _RBF | {"laplacian": (1.0,)}),
}
_WEIGHT_POWER = -3
_FEWEST_POINTS = 20
_ROUGHEST = 0.3
_BUDGET = 2_000_000
_SHOWN = 10
_MANY_ROWS = 10_000
_thread_pools = cache(ThreadpoolController)


def kind_of(X: Floats) -> str:
    """Tell "spectra", whose neighbouring variables are alike, from a "table". Gaps are allowed."""
    rows = X[:: -(-len(X) // 200)]
    rows = rows[:, np.isfinite(rows).all(axis=0)]
    if rows.shape[1] < _FEWEST_POINTS:
        return "table"
    scaling = Scaling.learn(rows, "auto")
    if _roughness(scaling.apply(rows)[:, scaling.sd > 0]) < _ROUGHEST:
        return "spectra"
    # Noisy spectra still have a smooth mean; so has a table whose columns are sorted by size.
    order = np.corrcoef(scaling.mean.argsort(), np.arange(rows.shape[1]))[0, 1]
    smooth = _roughness(scaling.mean[None]) < _ROUGHEST / 2
    return "spectra" if smooth and abs(order) < 0.9 else "table"


def _roughness(rows: Floats) -> float:
    """Compare neighbours' differences with the spread along the rows: 1 for unrelated variables."""
    spread = 2 * np.square(row_deviations(rows)).sum() if rows.size else 0
    return float(np.square(np.diff(rows)).sum() / spread) if spread else 1.0


@stored("panel", "chain members")
@dataclass(frozen=True, eq=False)
class Panel:
    """A fitted treatment, and the members that see its rows."""

    chain: Chain
    members: tuple[Member, ...]

    def probabilities(self, X: Floats, landmarks: Floats) -> Floats:
        if spelt(self.chain.steps) in ("log", "sqrt"):
            # The user did not ask for these, so they must not refuse a value just below 0.
            X = np.maximum(X, 0)
        if any(member.kernel for member in self.members):
            landmarks = self.chain.apply(landmarks)
        return probabilities(self.members, self.chain.apply(X), landmarks)


@stored("consensus", "kind panels landmarks weights left_out")
@documented()
class Consensus(ProbabilisticClassifier):
    """The weighted average of many calibrated models, each with its own treatment of the data.

    Choosing one treatment from few samples is noisy, and averaging over many is not. Spectra are
    taken as they are, after SNV, and as Savitzky-Golay derivatives; a table as it is, and as
    logarithms, square roots and ranks. On these it fits PLS-DA with the rule "lda", kernel
    discriminant analysis, and LDA on the few best variables. Inner folds tune each member,
    calibrate its probabilities, and set its weight, which is its log loss to the power −3. All
    classes have the same prior probability, and every sample is assigned to the most probable one.

    Parameters
    ----------
    kind : {"auto", "spectra", "table"}, default="auto"
        Which treatments are used. "auto" takes 20 or more variables for spectra if they run
        smoothly from each to the next.
    {row_treatment}
    {random_state}

    Attributes
    ----------
    kind_ : {"spectra", "table"}
    members_ : DataFrame
        The table of the members, the heaviest first.
    weights_ : ndarray of shape (n_members,)
        They sum to 1. A member's place here is its index in `members_`.
    left_out_ : dict
        The treatments that the data could not take, each with its reason.

    References
    ----------
    Mika et al., Neural Networks for Signal Processing IX, 41 (1999); Guo et al., Proc. Mach.
    Learn. Res. 70, 1321 (2017).

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = cc.Consensus().fit(X[::2], y[::2])
    >>> model.kind_, len(model.members_), model.predict(X[[1, 75, 177]]).tolist()
    ('table', 28, [0, 1, 2])
    """

    #: Each member has its own scaling; this one is for a selector in `row_treatment`.
    scaling = "auto"
    response_name = "probability"
    description = (
        "a consensus: the weighted average of PLS-DA, kernel discriminant and sparse LDA models "
        "over several treatments, each tuned, calibrated and weighted on inner folds"
    )
    references = (
        "Barker and Rayens, J. Chemometrics 17, 166 (2003).",
        "Mika et al., Neural Networks for Signal Processing IX, 41 (1999).",
        "Guo et al., Proc. Mach. Learn. Res. 70, 1321 (2017).",
    )

    def __init__(
        self,
        *,
        kind: str = "auto",
        row_treatment: RowTreatment = "none",
        random_state: int | None = 0,
    ) -> None:
        self.kind = kind
        self.row_treatment = row_treatment
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        check_option("kind", self.kind, ("auto", *TREATMENTS))

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        # NumPy and SciPy each have a pool of BLAS threads. On small matrices the two wait for each
        # other, which can make the fit ten times slower than on one thread.
        with _thread_pools().limit(limits=1 if len(X) < _MANY_ROWS else None, user_api="blas"):
            self._learn_members(X, codes, groups)

    def _learn_members(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        names = self._names_
        self.kind_ = kind_of(X) if self.kind == "auto" else self.kind
        training = Training.of(codes, groups, X.shape[1], inputs.generator(self.random_state))
        panels, refusals = [], {}
        for treatment, kernels in TREATMENTS[self.kind_].items():
            try:
                chain, treated = Chain.learn(parse_steps(treatment), X, Context(names))
                members = [training.pls_member(treated, scaling) for scaling in ("cent", "auto")]
            except UnsuitableError as error:
                refusals[treatment] = error
                continue
            for name, gammas in kernels.items():
                members += training.kernel_members(treated, name, gammas)
            if kernels:
                members += training.marker_members(treated)
            panels.append(Panel(chain, tuple(members)))
        if not panels:
            raise refusals["none"]
        self.panels_, self.landmarks_ = tuple(panels), X[training.landmarks]
        self.left_out_ = {treatment: str(error) for treatment, error in refusals.items()}
        weights = np.array([member.loss for _, member in self._members()]) ** _WEIGHT_POWER
        self.weights_ = weights / weights.sum()

    def _members(self) -> Iterator[tuple[Panel, Member]]:
        return ((panel, member) for panel in self.panels_ for member in panel.members)

    def _each(self, X: Floats) -> Iterator[Floats]:
        """Give (members, classes, rows) for one run of the rows after another."""
        width = len(self.landmarks_) + len(self.weights_) * len(self.classes_)
        for rows in pieces(len(X), width, _BUDGET):
            yield np.vstack([p.probabilities(X[rows], self.landmarks_) for p in self.panels_])

    def _decide(self, X: Floats) -> Decision:
        mean = np.hstack([np.tensordot(self.weights_, each, 1) for each in self._each(X)])
        return Decision(mean, first_largest(mean), np.zeros(len(mean)))

    @documented()
    def member_probabilities(self, X: ArrayLike) -> Floats:
        """Give each member's own class probabilities, to see where the members disagree.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes, n_members)
            Multiplied by `weights_`, they give `predict_proba`.
        """
        return self._by_block(X, lambda block: np.concatenate([*self._each(block)], axis=-1))

    @property
    def members_(self) -> "pd.DataFrame":
        """The members: `treatment`, `scaling`, `method`, what was tuned, and the inner results.

        `log_loss` and `error_rate` are means over the classes. They come from the folds that tuned
        the member, and flatter it.
        """
        import pandas as pd

        self._require_fitted()
        rows: list[dict[str, Any]] = [
            {
                "treatment": spelt(panel.chain.steps),
                "scaling": member.scaling,
                "method": member.method,
                **dict.fromkeys(("n_components", "n_variables", "gamma", "ridge"), np.nan),
                **member.settings,
                "log_loss": member.loss,
                "error_rate": member.error,
            }
            for panel, member in self._members()
        ]
        whole = dict.fromkeys(("n_components", "n_variables"), "Int64")
        table = pd.DataFrame(rows).astype(whole).assign(weight=self.weights_)
        return table.rename_axis("member").sort_values("weight", ascending=False, kind="stable")

    def _summaries(self) -> list[Summary]:
        pairs = zip(self.weights_, self._members(), strict=True)
        rows = [
            [
                spelt(panel.chain.steps),
                member.scaling,
                member.method,
                ", ".join(f"{name} {value:g}" for name, value in member.settings.items()),
                *map(format_number, (member.loss, weight)),
            ]
            for weight, (panel, member) in sorted(pairs, key=lambda pair: -pair[0])[:_SHOWN]
        ]
        kind = "spectra" if self.kind_ == "spectra" else "a table"
        title = f"Consensus for {kind}: the {len(rows)} heaviest of {len(self.weights_)} members"
        left_out = f"Treatments that these data cannot take: {', '.join(self.left_out_)}."
        header = ["treatment", "scaling", "method", "settings", "inner log loss", "weight"]
        return [Summary(title, header, rows, [left_out] if self.left_out_ else [])]
