"""Limits for Hotelling's T² and for the squared residual Q."""

import numpy as np
from scipy.special import chdtri, fdtri, ndtri

from chemclass.algebra.arrays import Floats, ratio_or_zero

CONFIDENCE = 0.95
# The customary cap of data-driven SIMCA: beyond it, χ² hardly changes shape.
_MOST_FREEDOM = 250


def t2_limit(n_samples: int, n_components: int, confidence: float = CONFIDENCE) -> float:
    spare = n_samples - n_components
    if spare < 1:
        return np.inf
    return float(n_components * (n_samples - 1) / spare * fdtri(n_components, spare, confidence))


def q_limit(
    unused_eigenvalues: Floats, confidence: float = CONFIDENCE, least_power: float = -np.inf
) -> float:
    """Give Jackson and Mudholkar's limit (Technometrics 21, 341, 1979).

    Their power h₀ turns negative where one eigenvalue dominates; `least_power` bounds it.
    """
    total = unused_eigenvalues.sum()
    if total <= 0:
        return 0.0
    shares = unused_eigenvalues / total
    second, third = (shares**2).sum(), (shares**3).sum()
    h = max(1 - 2 * third / (3 * second**2), least_power)
    rise = ndtri(confidence) * np.sqrt(2 * second) + second * (h - 1)
    return float(total * np.exp(np.log1p(h * rise) / h if h else rise))


def residual_q_limit(residuals: Floats) -> float:
    """Give that limit from the eigenvalues of any model's training residuals."""
    narrow = residuals if len(residuals) > residuals.shape[1] else residuals.T
    eigenvalues = np.linalg.eigvalsh(narrow.T @ narrow)
    return q_limit(np.maximum(eigenvalues, 0.0) / (len(residuals) - 1))


def empirical_limit(values: Floats) -> float:
    """Give the value that a new one of the same kind exceeds with at most 5% chance.

    Below 19 values no order statistic can promise that, and the largest is given.
    """
    rank = int(np.ceil(CONFIDENCE * (len(values) + 1)))
    return float(np.sort(values)[min(rank, len(values)) - 1])


def chi_square_moments(values: Floats) -> tuple[Floats, Floats]:
    """Fit a scaled χ² along the last axis; give its degrees of freedom N, and N / mean.

    These are the moment estimates of Pomerantsev and Rodionova, J. Chemometrics 28, 429 (2014).
    Values that are all 0 get no weight and no degrees of freedom.
    """
    inverse_mean = ratio_or_zero(1.0, values.mean(axis=-1))
    spread = (values * inverse_mean[..., None]).var(axis=-1, ddof=1)
    freedom = np.maximum(np.round(2 / np.maximum(spread, 2 / _MOST_FREEDOM)), 1)
    return freedom * (inverse_mean > 0), freedom * inverse_mean


def held_out_limit(distances: Floats, alpha: float, n_samples: int) -> Floats:
    """Give the distance that a share alpha of new samples exceed, from held-out ones (…, rows).

    A new sample exceeds the k-th largest of n with chance k / (n + 1); replicates count once in
    `n_samples`. Where even the largest is exceeded too often, a fitted χ² gives the further tail.
    """
    n_rows = distances.shape[-1]
    rank = np.clip((1 - alpha) * (n_samples + 1) * n_rows / n_samples, 1, n_rows)
    limit = np.quantile(distances, (rank - 1) / (n_rows - 1), axis=-1)
    freedom = np.maximum(chi_square_moments(distances)[0], 1)
    reached = max(alpha, 1 / (n_samples + 1))
    further: Floats = limit * chdtri(freedom, alpha) / chdtri(freedom, reached)
    return further
