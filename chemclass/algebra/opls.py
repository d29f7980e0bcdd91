"""A two-class PLS model, turned so that one component holds all that predicts the class."""

import numpy as np

from chemclass.algebra.arrays import Ints, ratio_or_zero
from chemclass.algebra.pls import Pls


def orthogonal_form(pls: Pls, codes: Ints) -> Pls:
    """Give the predictive component, then the orthogonal ones of Trygg and Wold's filter.

    The predictive weight is PLS's first, and the orthogonal weights are its later ones (Ergon,
    J. Chemometrics 19, 1, 2005). Filtering X by each in turn is a QR of the projections on them.
    """
    W = pls.W.copy()
    W[:, 0] *= -1 if pls.Q[1, 0] < 0 else 1
    unit, triangle = np.linalg.qr(pls.T @ (pls.P.T @ np.roll(W, -1, axis=1)))
    # The filter points each orthogonal weight along the predictive loading that it cleans.
    signs = np.roll(np.where(triangle[:, -1] * triangle.diagonal() < 0, -1, 1), 1)
    T = np.roll(unit * triangle.diagonal(), 1, axis=1) * signs
    turn = pls.T.T @ T / np.vecdot(T.T, T.T)
    Q, U = pls.Q @ turn, np.zeros_like(T)
    Q[:, 1:] = 0.0
    U[:, 0] = ratio_or_zero(codes - codes.mean(), Q[1, :1])
    return Pls(T, pls.P @ turn, W * signs, U, Q)
