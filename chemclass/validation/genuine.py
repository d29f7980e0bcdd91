"""Choosing a class model from genuine samples alone, where the error rate is no guide.

The model that accepts everything then makes the fewest errors. The tightest model that still
accepts its stated share of genuine samples is the one that rejects most others.
"""

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.models.base import Classifier
from chemclass.models.class_model import DEFAULT_ALPHA, ClassModel
from chemclass.validation.statistics import Tally

GENUINE_RULE = "sensitivity (the tightest model within two standard errors of 1 − alpha)"


def genuine_losses(tally: Tally, model: Classifier) -> Floats:
    """Rank candidates (permutations, candidates): those that hold alpha first, tightest first."""
    assert isinstance(model, ClassModel)
    alpha = model.alpha or DEFAULT_ALPHA
    rejected = tally.statistic("error_rate")
    holds = rejected <= alpha + 2 * np.sqrt(alpha * (1 - alpha) / tally.n_units)
    places = np.arange(1.0, rejected.shape[-1] + 1)
    return np.where(holds, -(1 / places if model.later_is_simpler else places), rejected)
