"""Array types, and the pieces in which large jobs are cut."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, UnsuitableError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class Preparation(Protocol):
    """Whatever turns given rows into those that a model works on."""

    def apply(self, X: Floats) -> Floats: ...


def pieces(length: int, floats_each: int, budget: int) -> Iterator[slice]:
    """Cut `length` items into near-equal runs of at most `budget` floats, or of one item."""
    n_pieces = -(-length // max(1, budget // max(1, floats_each)))
    for piece in range(n_pieces):
        yield slice(piece * length // n_pieces, (piece + 1) * length // n_pieces)


def ratio_or_zero(numerator: Floats | float, denominator: Floats) -> Floats:
    """Divide, with 0 where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def row_deviations(X: Floats) -> Floats:
    """Give each row less its mean."""
    # Taking off the first value beforehand leaves a flat row at exactly 0.
    deviations = X - X[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    return deviations


def one_hot(codes: Ints, n_classes: int) -> Bools:
    """Turn codes (..., samples) into a truth table (..., classes, samples)."""
    table: Bools = codes[..., None, :] == np.arange(n_classes)[:, None]
    return table


def sole_class(accepted: Bools) -> Ints:
    """Give the one class that accepts each sample of (..., classes, samples), else −1."""
    n_classes = accepted.shape[-2]
    # Narrow integers make this several times faster than argmax along a strided axis.
    kind = np.min_scalar_type(-n_classes - 1)
    votes = accepted.view(np.int8)
    numbers = np.arange(1, n_classes + 1, dtype=kind)[:, None]
    sole = votes.sum(axis=-2, dtype=kind) == 1
    codes: Ints = (votes * numbers).sum(axis=-2, dtype=kind) * sole - 1
    return codes


def first_largest(values: Floats) -> Bools:
    """Mark the first largest class of each sample in (..., classes, samples)."""
    return one_hot(values.argmax(axis=-2), values.shape[-2])


def with_defined_signs(loadings: Floats) -> Floats:
    """Make each column's largest element positive, so that results and figures repeat."""
    peaks = loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])]
    signed: Floats = loadings * np.sign(peaks)
    return signed


class RankError(UnsuitableError):
    """The data cannot support so complex a model."""

    @classmethod
    def for_components(cls, asked: int, most: int, subject: str = "these data") -> "RankError":
        if most < 1:
            return cls(
                f"No component can be fitted to {subject}: too few samples, or too little "
                "variation in X. Add samples or variables that vary."
            )
        return cls(
            Argument("n_components", int(asked)),
            f" is too many for {subject}: the rank allows at most {most}. "
            "Ask for fewer components, or add samples or variables.",
        )
