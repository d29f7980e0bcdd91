"""Limits for Hotelling's T² and for the squared residual Q."""

import numpy as np
from scipy.special import fdtri, ndtri

from chemclass.algebra.arrays import Floats

CONFIDENCE = 0.95


def t2_limit(n_samples: int, n_components: int, confidence: float = CONFIDENCE) -> float:
    spare = n_samples - n_components
    if spare < 1:
        return np.inf
    return float(n_components * (n_samples - 1) / spare * fdtri(n_components, spare, confidence))


def q_limit(unused_eigenvalues: Floats) -> float:
    """Give Jackson and Mudholkar's limit (Technometrics 21, 341, 1979)."""
    total = unused_eigenvalues.sum()
    if total <= 0:
        return 0.0
    shares = unused_eigenvalues / total
    second, third = (shares**2).sum(), (shares**3).sum()
    h = 1 - 2 * third / (3 * second**2)
    rise = ndtri(CONFIDENCE) * np.sqrt(2 * second) + second * (h - 1)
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
