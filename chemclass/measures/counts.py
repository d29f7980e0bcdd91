"""Confusion matrices and the measures that validation needs of thousands of them at once.

Every function takes any leading batch axes. A matrix is (G, G + 1): rows true, columns
assigned, and the last column not assigned.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Samples counted at a time, so that the cell numbers stay in the processor's cache.
_PIECE = 1 << 15


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> NDArray[np.float64]:
    """Divide, giving NaN at 0/0 without a warning."""
    with np.errstate(invalid="ignore", divide="ignore"):
        quotient: NDArray[np.float64] = np.true_divide(
            np.asarray(numerator), np.asarray(denominator)
        )
    return quotient


def cross_tabulate(
    rows: ArrayLike, columns: ArrayLike, n_rows: int, n_columns: int, first_column: int = 0
) -> NDArray[np.intp]:
    """Count the pairs of codes along the last axis, into (..., n_rows, n_columns)."""
    rows, columns = np.asarray(rows), np.asarray(columns)
    *batch, n_samples = np.broadcast(rows, columns).shape
    size = math.prod(batch) * n_rows * n_columns
    starts = np.arange(0, size, n_rows * n_columns).reshape(*batch, 1) - first_column
    rows, columns = (np.broadcast_to(x, (*x.shape[:-1], n_samples)) for x in (rows, columns))
    counts = np.zeros(size, np.intp)
    step = max(_PIECE, n_rows * n_columns)
    for start in range(0, n_samples, step):
        piece = np.s_[..., start : start + step]
        cells = np.multiply(rows[piece], n_columns, dtype=np.intp) + columns[piece]
        if batch or first_column:
            cells += starts
        counts += np.bincount(cells.ravel(), minlength=size)
    return counts.reshape(*batch, n_rows, n_columns)


def confusion_counts(
    true_codes: ArrayLike, assigned_codes: ArrayLike, n_classes: int
) -> NDArray[np.intp]:
    """Count (..., n) codes into (..., G, G + 1) matrices; an assigned code of −1 is unassigned.

    >>> confusion_counts([0, 0, 1], [0, -1, 0], 2).tolist()
    [[1, 0, 1], [1, 0, 0]]
    """
    counts = cross_tabulate(true_codes, assigned_codes, n_classes, n_classes + 1, first_column=-1)
    return np.concatenate([counts[..., 1:], counts[..., :1]], axis=-1)


def correct_counts(conf_mat: NDArray[Any]) -> NDArray[Any]:
    """Give each class's correctly assigned samples, (..., G)."""
    return conf_mat.diagonal(axis1=-2, axis2=-1)


def judged_counts(conf_mat: NDArray[Any], unassigned_as_errors: bool) -> NDArray[Any]:
    """Give each class's samples that count as right or wrong, (..., G)."""
    counts: NDArray[Any] = (conf_mat if unassigned_as_errors else conf_mat[..., :-1]).sum(axis=-1)
    return counts


def non_error_rate(conf_mat: ArrayLike, unassigned_as_errors: bool = False) -> NDArray[np.float64]:
    """Give the mean sensitivity of the classes that occur in the truth.

    It is NaN if one of them is wholly unassigned, unless those samples count as errors.

    >>> float(non_error_rate([[3, 1, 4], [0, 2, 0]]))
    0.875
    """
    conf_mat = np.asarray(conf_mat)
    occurs = conf_mat.any(axis=-1)
    sensitivity = ratio(correct_counts(conf_mat), judged_counts(conf_mat, unassigned_as_errors))
    return ratio(np.where(occurs, sensitivity, 0).sum(axis=-1), occurs.sum(axis=-1))


def misclassifications(conf_mat: ArrayLike, unassigned_as_errors: bool = False) -> NDArray[Any]:
    """Give the number of samples assigned to a wrong class, or to none if those are errors."""
    conf_mat = np.asarray(conf_mat)
    wrong = judged_counts(conf_mat, unassigned_as_errors) - correct_counts(conf_mat)
    total: NDArray[Any] = wrong.sum(axis=-1)
    return total


def rank_auc(member: ArrayLike, scores: ArrayLike) -> NDArray[np.float64]:
    """Give the exact AUC along the last axis, from the members' ranks; ties count half.

    It is NaN without members, without non-members, or where a score is NaN.

    >>> float(rank_auc([True, True, False, False], [0.9, 0.4, 0.4, 0.1]))
    0.875
    """
    member, scores = np.asarray(member, dtype=bool), np.asarray(scores, dtype=float)
    n = scores.shape[-1]
    ndim = max(member.ndim, scores.ndim)
    member, scores = (x.reshape((1,) * (ndim - x.ndim) + x.shape) for x in (member, scores))
    ordered = np.sort(scores, axis=-1)
    is_member = np.take_along_axis(member, scores.argsort(axis=-1), axis=-1)
    ranks: NDArray[np.float64] = np.arange(n, dtype=float)
    starts_run = np.ones(scores.shape, bool)
    np.not_equal(ordered[..., 1:], ordered[..., :-1], out=starts_run[..., 1:])
    if not starts_run.all():
        starts = np.flatnonzero(starts_run)
        lengths = np.diff(starts, append=scores.size)
        ranks = np.repeat(starts % n + (lengths - 1) / 2, lengths).reshape(scores.shape)
    members = member.sum(axis=-1)
    wins = np.einsum("...i,...i->...", is_member, ranks) - members * (members - 1) / 2
    has_nan = np.isnan(ordered[..., -1:]).any(axis=-1)
    return ratio(np.where(has_nan, np.nan, wins), members * (n - members))
