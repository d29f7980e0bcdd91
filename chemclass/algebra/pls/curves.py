"""The normal curves of a batch's training responses, for every count of components at once."""

import numpy as np

from chemclass.algebra.arrays import Bools
from chemclass.algebra.pls.batch import Batch
from chemclass.algebra.pls.nipals import Components
from chemclass.algebra.thresholds import ROUNDING_SD, NormalCurves, mean_and_sd


def training_curves(found: Components, batch: Batch, member: Bools) -> NormalCurves:
    """Give moments (models, components, classes) from the sums of scores and squared residuals.

    Within one side of a class the target is constant, so response and residual have the same
    spread; and the residuals' spread does not drown in rounding when a model overfits.
    """
    class_totals = found.scores @ (member * batch.weights[:, None]).mT
    sizes = found.class_sizes[:, None]
    total = sizes.sum(axis=2, keepdims=True)
    other_totals = class_totals.sum(axis=2, keepdims=True) - class_totals
    moments = []
    for membership, size, totals, side_squares in (
        (1.0, sizes, class_totals, found.residual_squares[:, :, 0]),
        (0.0, total - sizes, other_totals, found.residual_squares[:, :, 1]),
    ):
        sums = (totals * found.y_loadings).cumsum(axis=1)
        residual_sums = size * (membership - batch.centred * sizes / total) - sums
        # Where Y is fitted to rounding, this difference is all error and would hide the spread.
        residual_sums *= side_squares > 1e-20
        moments += [sums / size, mean_and_sd(residual_sums, side_squares, size)[1]]
    curves = NormalCurves(*moments)
    _measure_tight_classes(curves, found, batch, member)
    return curves


def _measure_tight_classes(
    curves: NormalCurves, found: Components, batch: Batch, member: Bools
) -> None:
    """Take the sd from the responses themselves where sums could not tell it from 0.

    It matters, since an sd of 0 puts the threshold at the midpoint, and any other near its class.
    """
    for sd, side in ((curves.member_sd, member), (curves.other_sd, ~member)):
        for model, g in np.argwhere(~sd.all(axis=1)):
            # An array that all models share has a single entry.
            counts = batch.weights[model % len(batch.weights)] * side[model % len(side), g]
            scores = found.scores[model].repeat(counts.astype(np.intp), axis=1)
            responses = (scores * found.y_loadings[model, :, g, None]).cumsum(axis=0)
            exact = responses.std(axis=1, ddof=int(counts.sum() > 1))
            sd[model, :, g] += (sd[model, :, g] == 0) * (exact > ROUNDING_SD) * exact
