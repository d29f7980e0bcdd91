"""How much each class weighs in training."""

import numpy as np

from chemclass.algebra.arrays import Floats, Ints

PRIORS = ("equal", "proportional")


def equal_class_weights(codes: Ints) -> Floats:
    """Give the weight of a row of each class, so that all classes weigh alike."""
    sizes = np.bincount(codes)
    return len(codes) / len(sizes) / np.maximum(sizes, 1)
