"""PLS-DA's thresholds, its assignment rule and its ROC window, from given responses."""

import numpy as np
from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, one_hot, sole_class
from chemclass.algebra.scaling import Scaling
from chemclass.algebra.thresholds import NormalCurves
from chemclass.measures import falling_thresholds, roc_from_codes, sweep_auc, sweep_rates
from chemclass.toolbox.arguments import Classes, matrix, widened
from chemclass.toolbox.entries import described
from chemclass.toolbox.stored import (
    require_model,
    settings_of,
    stored_classes,
    stored_codes,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.underflow import plain_thresholds

CURVE_FIELDS = ("mc", "sc", "mnc", "snc")


def response_curves(yc: Floats, member: Bools) -> NormalCurves:
    sides = [
        [Scaling.learn(yc[rows, g, None], "none") for g, rows in enumerate(side)]
        for side in (member, ~member)
    ]
    return NormalCurves(
        *(np.hstack([getattr(s, name) for s in side]) for side in sides for name in ("mean", "sd"))
    )


def sweep_fields(yc: Floats, codes: Ints) -> dict[str, Floats]:
    """Give `thr_val`, `sp` and `sn`, each steps × classes, with shorter sweeps padded by zeros."""
    sweeps = [falling_thresholds(responses.max(), responses.min()) for responses in yc.T]
    thr_val, sn, sp = np.zeros((3, max(map(len, sweeps)), len(sweeps)))
    for g, cuts in enumerate(sweeps):
        used = np.s_[: len(cuts), g]
        thr_val[used], (sn[used], sp[used]) = cuts, sweep_rates(codes == g, yc[:, g], cuts)
    return {"thr_val": thr_val, "sp": sp, "sn": sn}


@described
def plsdafindthr(yc: ArrayLike, class_: ArrayLike) -> Struct:
    """Find each class's threshold, where the normal curves of members and others cross.

    Parameters
    ----------
    yc : array-like of shape (n, G)
        The responses of n samples for G classes.
    {class_}

    Returns
    -------
    Struct
        The thresholds.

        - `class_thr` (G,): the thresholds.
        - `sn`, `sp`, `thr_val` (100 or 101, G): sensitivity and specificity at falling
          thresholds. Shorter sweeps end in 0.
        - `mc`, `sc`, `mnc`, `snc` (G,): the mean and sd of the members, and of the others.

    Examples
    --------
    {wines}
    >>> model = plsdafit(X, y + 1, 2, "auto", "bayes")
    >>> plsdafindthr(model.yc, y + 1).class_thr.round(2).tolist()
    [0.12, 0.09, 0.24]
    """
    responses = matrix(yc, name="yc")
    classes = Classes.read(class_, len(responses))
    codes, used = classes.numbers - 1, classes.used
    if len(used) < 2 or responses.shape[1] != used[-1]:
        raise ValueError(
            f"yc has {responses.shape[1]} column(s) and class {codes.max() + 1} class(es): "
            "give a response for each of two or more classes."
        )
    curves = response_curves(responses[:, used - 1], one_hot(codes, used[-1])[used - 1])
    return Struct(
        class_thr=widened(plain_thresholds(curves), used, np.nan),
        **sweep_fields(responses, codes),
        **dict(zip(CURVE_FIELDS, widened(np.array(curves), used, np.nan), strict=True)),
    )


def plsdafindclass(yc: ArrayLike, class_thr: ArrayLike) -> Ints:
    """Assign each sample to the one class whose response is above its threshold.

    Parameters
    ----------
    yc : array-like of shape (n, G)
        The responses of n samples for G classes.
    class_thr : array-like of shape (G,)
        The thresholds.

    Returns
    -------
    ndarray of shape (n,)
        The class numbers; 0 where no class or several accept the sample.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> plsdafindclass([[0.9, 0.1], [0.6, 0.7], [0.1, 0.2]], [0.5, 0.5]).tolist()
    [1, 0, 0]
    """
    # A class number without samples has the threshold NaN.
    thresholds = inputs.numeric_table(np.reshape(class_thr, (1, -1)), "class_thr")
    above = matrix(yc, thresholds.size, "yc") > thresholds
    return sole_class(above.T).astype(np.intp) + 1


@described
def plsdaroc(model: Struct, doplot: int = 1) -> Struct:
    """Draw the toolbox's ROC window of a PLS-DA model's training responses.

    Parameters
    ----------
    {model}
    {doplot}

    Returns
    -------
    Struct
        What the window shows.

        - `auc`, `thr` (G,): each class's area under the curve, and its threshold.
        - `sn`, `sp` (steps, G), `thr_val` (G, steps): the sweep, as in the model's settings.
        - `figure`: the matplotlib figure, unless `doplot` is 0.

    Examples
    --------
    {wines}
    >>> model = plsdafit(X, y + 1, 2, "auto", "bayes")
    >>> plsdaroc(model).auc.round(3).tolist()
    [0.996, 0.998, 1.0]
    """
    require_model(model, "plsda")
    settings = settings_of(model)
    areas = [sweep_auc(sn, sp) for sn, sp in zip(settings.sn.T, settings.sp.T, strict=True)]
    window = Struct(auc=np.array(areas), **{f: settings[f] for f in ("sn", "sp", "thr_val", "thr")})
    if doplot:
        from chemclass.plots import plot_sweep

        used, codes = np.unique(stored_codes(model), return_inverse=True)
        curves = roc_from_codes(
            stored_classes(model, len(used)),
            codes,
            model.yc[:, used],
            steps=100,
            source="training",
            accepted=(model.yc > settings.thr)[:, used],
            cuts=settings.thr[used],
        )
        window.figure = np.ravel(plot_sweep(curves))[0].figure
    return window
