"""The members of a consensus: each is tuned and calibrated on inner folds of the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from chemclass.algebra.arrays import Floats, Ints, ratio_or_zero
from chemclass.algebra.folds import Fold, class_table, stratified_folds
from chemclass.algebra.pls import held_out_discriminants
from chemclass.algebra.ridge_lda import KernelDiscriminant, screened_lda
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.spreading import squared_distances
from chemclass.algebra.temperature import calibrate
from chemclass.models.plsda import PLSDA
from chemclass.storage import stored

_FOLDS = 5
# Up to this many rows, one set of folds is too noisy, and a second costs little.
_FEW_ROWS = 120
_MOST_COMPONENTS = 25
_RIDGES = (100.0, 10.0, 1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5)
_FEWEST_LANDMARKS, _MOST_LANDMARKS = 300, 1000
_MARKER_COUNTS, _MARKER_RIDGES = (2, 4, 8, 16, 32, 64, 128), (3.0, 0.3, 0.03)


@stored("member kernel", "name gamma factors")
@dataclass(frozen=True, eq=False)
class Kernel:
    """exp(−gamma × distance) between rows whose columns are multiplied by `factors`.

    The distance is squared Euclidean for "rbf", and city-block for "laplacian".
    """

    name: str
    gamma: float
    factors: Floats


def _distances(name: str, factors: Floats, rows: Floats, landmarks: Floats) -> Floats:
    centre = landmarks.mean(axis=0)
    pair = (rows - centre) * factors, (landmarks - centre) * factors
    return squared_distances(*pair) if name == "rbf" else np.asarray(cdist(*pair, "cityblock"))


@stored("member", "method scaling settings slopes intercepts loss error kernel")
@dataclass(frozen=True, eq=False)
class Member:
    """A linear map to log probabilities: of treated rows, or of their kernel with the landmarks.

    `loss` and `error` are from the inner folds.
    """

    method: str
    scaling: str
    settings: dict[str, float]
    slopes: Floats
    intercepts: Floats
    loss: float
    error: float
    kernel: Kernel | None = None


class _Best(NamedTuple):
    """The candidate with the least log loss: its place, calibrating factor, loss and error rate."""

    place: int
    factor: float
    loss: float
    error: float

    def calibrated(self, slopes: Floats, intercepts: Floats) -> tuple[Floats, Floats, float, float]:
        return self.factor * slopes, self.factor * intercepts, self.loss, self.error


def probabilities(members: Sequence[Member], rows: Floats, landmarks: Floats) -> Floats:
    """Give (members, classes, rows) for members that share the treatment of rows and landmarks."""
    scores, distances = [], dict[str, Floats]()
    for member in members:
        features = rows
        if kernel := member.kernel:
            if kernel.name not in distances:
                distances[kernel.name] = _distances(kernel.name, kernel.factors, rows, landmarks)
            features = np.exp(-kernel.gamma * distances[kernel.name])
        scores.append(member.slopes @ features.T + member.intercepts[:, None])
    return softmax(np.array(scores), axis=1)


class Training(NamedTuple):
    """What all members share: the classes, the inner folds and the landmarks' row numbers."""

    codes: Ints
    n_samples: int
    folds: list[Fold]
    landmarks: Ints

    @classmethod
    def of(
        cls, codes: Ints, groups: Ints | None, n_variables: int, rng: np.random.Generator
    ) -> Self:
        units = np.arange(len(codes)) if groups is None else groups
        repeats = 2 if len(codes) <= _FEW_ROWS else 1
        stratified = [
            fold for _ in range(repeats) for fold in stratified_folds(codes, groups, _FOLDS, rng)
        ]
        folds = [fold for each in stratified if len((fold := _spared(each, codes, units)).test)]
        # With one sample of each class nothing can be held out, so the training rows must do.
        unsplit = Fold(np.arange(len(codes)), np.ones(len(codes), np.uint8))
        landmarks = _landmarks(codes, n_variables, rng)
        n_samples = int(np.count_nonzero(class_table(units, codes)))
        return cls(codes, n_samples, folds or [unsplit], landmarks)

    def pls_member(self, X: Floats, scaling: str) -> Member:
        """Fit PLS-DA with the rule "lda" to treated rows."""
        classes = np.unique(self.codes)
        best = self._best(
            held_out_discriminants(
                X, self.codes, len(classes), self.folds, scaling, _MOST_COMPONENTS
            )
        )
        model = PLSDA(best.place + 1, scaling)._fitted(X, classes, self.codes, None)
        settings: dict[str, float] = {"n_components": best.place + 1}
        return Member("PLS-DA", scaling, settings, *best.calibrated(*model._discriminant_map()))

    def marker_members(self, X: Floats) -> Iterator[Member]:
        """Fit LDA to a few variables, which finds markers that the others would drown, if any."""
        if not (counts := [count for count in _MARKER_COUNTS if 2 * count <= X.shape[1]]):
            return
        scaling = Scaling.learn(X, "auto")
        X, scores = scaling.apply(X), []
        for fold in self.folds:
            rows = fold.train(len(X))
            kept, slopes, offsets = screened_lda(X[rows], self.codes[rows], counts, _MARKER_RIDGES)
            scores.append(slopes @ X[np.ix_(fold.test, kept)].T + offsets[..., None])
        best = self._best(np.concatenate(scores, axis=-1))
        count, ridge = list(product(counts, _MARKER_RIDGES))[best.place]
        kept, (slopes,), (offsets,) = screened_lda(X, self.codes, [count], [ridge])
        spread = np.zeros((len(slopes), X.shape[1]))
        spread[:, kept] = slopes / scaling.divisor[kept]
        calibrated = best.calibrated(spread, offsets - spread @ scaling.offset)
        yield Member("marker LDA", "auto", {"n_variables": count, "ridge": ridge}, *calibrated)

    def kernel_members(self, X: Floats, name: str, gammas: Sequence[float]) -> Iterator[Member]:
        """Fit kernel discriminant analysis to treated rows, which it autoscales.

        The gammas apply to distances whose mean is 1.
        """
        factors = ratio_or_zero(1.0, Scaling.learn(X, "auto").sd)
        distances = _distances(name, factors, X, X[self.landmarks])
        for gamma in gammas:
            kernel = Kernel(name, gamma / distances.mean(), factors)
            similarities = np.exp(-kernel.gamma * distances)
            models = KernelDiscriminant(similarities, self.landmarks, self.codes)
            best = self._best(models.held_out_scores(self.folds, _RIDGES))
            settings = {"gamma": gamma, "ridge": _RIDGES[best.place]}
            calibrated = best.calibrated(*models.fitted(settings["ridge"]))
            yield Member(f"kernel DA ({name})", "auto", settings, *calibrated, kernel)

    def _best(self, scores: Floats) -> _Best:
        truth = self.codes[np.concatenate([fold.test for fold in self.folds])]
        factors, losses, errors = calibrate(scores, truth, 0.5 / self.n_samples)
        best = int(losses.argmin())
        return _Best(best, float(factors[best]), float(losses[best]), float(errors[best]))


def _spared(fold: Fold, codes: Ints, units: Ints) -> Fold:
    """Keep the samples in training without which the fold would lack a class."""
    table = class_table(units, codes)
    held = np.unique(units[fold.test])
    lost = table[held].sum(axis=0) == table.sum(axis=0)
    return Fold(fold.test[~table[units[fold.test]][:, lost].any(axis=1)])


def _landmarks(codes: Ints, n_variables: int, rng: np.random.Generator) -> Ints:
    """Draw rows from the classes in turn, so that small ones are covered too."""
    # More rows support more landmarks, and more variables need more.
    wanted = max(8 * np.sqrt(len(codes)), min(2 * n_variables, _MOST_LANDMARKS // 2))
    count = int(np.clip(wanted, _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    turns = np.empty(len(codes), np.intp)
    for code, size in enumerate(np.bincount(codes)):
        turns[codes == code] = rng.permutation(size)
    return np.sort(np.argsort(turns, kind="stable")[:count])
