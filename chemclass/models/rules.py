"""Assignment rules: from PLS responses (..., classes, rows) to the classes that accept each row."""

from collections.abc import Callable
from typing import NamedTuple

from chemclass.algebra.arrays import Bools, Floats, first_largest
from chemclass.algebra.pls import Discriminant
from chemclass.algebra.thresholds import NormalCurves, log_odds


class Calibration(NamedTuple):
    """What the training responses of one model, or of a batch, tell a rule.

    Each array is (..., classes, 1). A batch has `thresholds` only if its rule is "bayes", and a
    `discriminant` only if it is "lda".
    """

    curves: NormalCurves
    shift: Floats
    thresholds: Floats | None
    discriminant: Discriminant | None = None


Rule = Callable[[Floats, Calibration], Bools]


def above_threshold(responses: Floats, training: Calibration) -> Bools:
    assert training.thresholds is not None
    return responses > training.thresholds


def most_probable(responses: Floats, training: Calibration) -> Bools:
    return first_largest(log_odds(responses, training.curves))


def largest_response(responses: Floats, training: Calibration) -> Bools:
    return first_largest(responses + training.shift)


def nearest_class(responses: Floats, training: Calibration) -> Bools:
    assert training.discriminant is not None
    return first_largest(training.discriminant.scores(responses))


RULES: dict[str, Rule] = {
    "bayes": above_threshold,
    "max": most_probable,
    "argmax": largest_response,
    "lda": nearest_class,
}
