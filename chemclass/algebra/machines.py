"""Support vector machines, solved by LIBSVM and kept as plain arrays, and Platt's sigmoid."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, log_expit

from chemclass.algebra.arrays import Bools, Floats, Ints, pieces
from chemclass.algebra.priors import equal_class_weights
from chemclass.algebra.spreading import squared_distances
from chemclass.errors import UnsuitableError
from chemclass.storage import stored

KERNELS = ("linear", "rbf", "polynomial")
# For few rows, or many variables, the kernel is computed once, on BLAS. Otherwise LIBSVM computes
# only what it needs of it.
_FEW_ROWS, _ROWS_PER_VARIABLE, _MOST_PRECOMPUTED = 400, 20, 3000
_BLOCK = 1_000_000


@stored("kernel", "name scale")
@dataclass(frozen=True, eq=False)
class Kernel:
    """xᵀy, exp(−‖x − y‖²) or (1 + xᵀy)³, of rows divided by `scale`."""

    name: str
    scale: float

    def table(self, X: Floats, Y: Floats) -> Floats:
        if self.name == "rbf":
            # A common offset would cancel badly in the squared distances.
            table = squared_distances(X - Y[0], Y - Y[0])
            table /= -(self.scale**2)
            return np.exp(table, out=table)
        products: Floats = X @ Y.T
        products /= self.scale**2
        return products if self.name == "linear" else np.square(1 + products) * (1 + products)


@stored("machines", "kernel support vectors coefficients bias")
@dataclass(frozen=True, eq=False)
class Machines:
    """Machines on shared `vectors`, the training rows `support`.

    `coefficients` (machines, vectors) are the multipliers α, negative for non-members.
    """

    kernel: Kernel
    support: Ints
    vectors: Floats
    coefficients: Floats
    bias: Floats

    @cached_property
    def weights(self) -> Floats:
        """Of a linear kernel: machines × variables, for rows divided by the kernel's scale."""
        weights: Floats = self.coefficients @ self.vectors / self.kernel.scale
        return weights

    def margins(self, X: Floats) -> Floats:
        """Give machines × rows: positive on the members' side, and ±1 on the margin."""
        if self.kernel.name == "linear":
            margins: Floats = self.weights @ X.T / self.kernel.scale + self.bias[:, None]
            return margins
        parts = [
            self.coefficients @ self.kernel.table(X[rows], self.vectors).T
            for rows in pieces(len(X), len(self.vectors), _BLOCK)
        ]
        return np.hstack(parts) + self.bias[:, None]


def fit_machines(
    X: Floats, tasks: Ints, kernel: Kernel, costs: Sequence[float], balanced: bool
) -> list[Machines]:
    """For each cost, fit a machine to each pair of classes, in each row of codes in `tasks`.

    The pairs are in the order of `np.triu_indices`, and the first of a pair is the member. With
    `balanced`, a row's cost is inversely proportional to the size of its class.
    """
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    # LIBSVM caches the kernel in single precision.
    largest = {"linear": 1e18, "polynomial": 1e6}.get(kernel.name, 1e100)
    if np.sqrt(np.vecdot(X, X).max()) > largest * kernel.scale:
        raise UnsuitableError(
            f"X is too large for the {kernel.name} kernel at scale {kernel.scale:g}. "
            "Autoscale X, or raise the kernel's scale."
        )
    if len(X) <= min(max(_FEW_ROWS, _ROWS_PER_VARIABLE * X.shape[1]), _MOST_PRECOMPUTED):
        name, data = "precomputed", kernel.table(X, X)
    else:
        name, data = kernel.name.replace("polynomial", "poly"), X / kernel.scale
    solver = SVC(kernel=name, gamma=1, coef0=1, max_iter=max(10**6, 1000 * len(X)), random_state=0)
    fitted = []
    for cost in costs:
        parts = []
        for codes in tasks:
            solver.C, weights = cost, equal_class_weights(codes)[codes] if balanced else None
            # scikit-learn's own warning advises scaling, also where X is scaled already.
            with (
                warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
                config_context(assume_finite=True, skip_parameter_validation=True),
            ):
                solver.fit(data, codes, weights)
            if solver.fit_status_:
                advice = f"The SVM with C={cost:g} did not converge. Lower C, or autoscale X."
                warnings.warn(advice, ConvergenceWarning, stacklevel=1)
            parts.append(_by_pair(solver, codes))
        coefficients, bias = map(np.concatenate, zip(*parts, strict=True))
        support = np.flatnonzero(coefficients.any(axis=0))
        fitted.append(Machines(kernel, support, X[support], coefficients[:, support], bias))
    return fitted


def _by_pair(solver: Any, codes: Ints) -> tuple[Floats, Floats]:
    """Give the coefficients (pairs, rows) and the biases of a fitted `SVC`."""
    n_classes, own = len(solver.classes_), codes[solver.support_]
    first, second = np.triu_indices(n_classes, 1)
    pair = np.zeros((n_classes, n_classes), np.intp)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    # A vector has a coefficient against each class but its own.
    rivals = np.arange(n_classes - 1)[:, None]
    coefficients = np.zeros((len(first), len(codes)))
    coefficients[pair[own, rivals + (rivals >= own)], solver.support_] = solver.dual_coef_
    # scikit-learn turns the signs round for two classes only.
    sign = -1 if n_classes == 2 else 1
    return sign * coefficients, sign * solver.intercept_


def count_wins(margins: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """Give each class's wins, and its least margin, from the margins (pairs, rows)."""
    first, second = np.triu_indices(n_classes, 1)
    wins, least = np.empty((2, n_classes, margins.shape[1]))
    for code in range(n_classes):
        as_first, as_second = margins[first == code], -margins[second == code]
        wins[code] = (as_first > 0).sum(axis=0) + (as_second >= 0).sum(axis=0)
        least[code] = np.vstack([as_first, as_second]).min(axis=0)
    return wins, least


def platt_sigmoid(margins: Floats, member: Bools, weights: Floats | float = 1.0) -> Floats:
    """Give the slope and intercept of the log odds of membership, by Platt's softened targets."""
    from scipy.optimize import minimize

    n_members, n_others = member.sum(), (~member).sum()
    targets = np.where(member, (n_members + 1) / (n_members + 2), 1 / (n_others + 2))
    centre, spread = margins.mean(), margins.std() or 1.0
    design = np.stack([(margins - centre) / spread, np.ones(len(margins))])

    def loss(line: Floats) -> tuple[float, Floats]:
        odds = line @ design
        entropy = (1 - targets) * odds - log_expit(odds)
        return float((weights * entropy).mean()), design @ (
            weights * (expit(odds) - targets)
        ) / len(odds)

    slope, intercept = minimize(loss, np.zeros(2), jac=True, method="BFGS", tol=1e-9).x
    return np.array([slope / spread, intercept - slope * centre / spread])
