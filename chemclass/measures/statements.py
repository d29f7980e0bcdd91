"""What a held-out result says in words: whether it beats chance, and how its intervals are made."""

from collections.abc import Callable

import numpy as np

from chemclass.errors import Argument, Message
from chemclass.measures.class_param import ClassParam
from chemclass.measures.display import format_interval, format_number
from chemclass.measures.intervals import INDEPENDENT, Widening
from chemclass.measures.roc_curves import Roc

_WILSON = "Wilson, J. Am. Stat. Assoc. 22, 209 (1927)."
_DELONG = "DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837 (1988)."
_CLUSTERED = "Obuchowski, Biometrics 53, 567 (1997).", "Kish, Survey Sampling (Wiley, 1965)."
_CROSS_VALIDATED = (
    "Newcombe, Stat. Med. 25, 559 (2006).",
    "Bengio and Grandvalet, J. Mach. Learn. Res. 5, 1089 (2004).",
)


def interval_method(widening: Widening, clustered: bool) -> tuple[str, tuple[str, ...]]:
    """Give a sentence on the intervals, and its references."""
    variance = "Obuchowski's variance for clustered data" if clustered else "DeLong's variance"
    counted = ", on Kish's effective number of independent samples" * clustered
    sentence = f"Intervals for proportions are Wilson's{counted}. Those for the AUC "
    references = _WILSON, *(_CLUSTERED if clustered else [_DELONG])
    if widening == INDEPENDENT:
        return f"{sentence}rest on {variance}.", references
    smaller = ", and doubled again for the upper limits, as those models had far fewer rows"
    return (
        f"{sentence}are Wilson's too, from {variance} or, where that is larger, Newcombe's. All "
        "variances were doubled, because the folds' models share their training rows (Bengio and "
        f"Grandvalet){smaller * (widening.high > widening.low)}; this was checked by simulation.",
        (*references, *_CROSS_VALIDATED),
    )


def chance_verdict(measures: ClassParam, roc: Callable[[], Roc]) -> str:
    """Say so if the NER's 95% interval reaches down to what shuffled assignments would give."""
    occurs = measures.conf_mat.any(axis=1)
    # The strict NER is defined even where a whole class is unassigned.
    strict = measures.strict()
    chance, (low, high) = strict.baseline()["ner"], strict.intervals().ner
    if occurs.sum() < 2 or low > chance:
        return ""
    counted = ", with unassigned samples counted as errors," * bool(measures.not_ass)
    figures = (
        f"no better than chance: NER{counted} is {format_number(strict.ner)} (95% interval "
        f"{format_interval(low, high)}), and guessing gives {format_number(chance)}."
    )
    areas = roc().auc_interval(warn=False)
    if np.all(areas.high[occurs] < 0.5):
        return Message(
            f"This result is {figures} It is even worse, as when paired samples are split across ",
            "the folds. If yours are paired, name the pairs with ",
            Argument("groups"),
            ".",
        )
    if np.all(areas.low[occurs] > 0.5):
        return f"The assignments are {figures} The AUC is above chance: check the thresholds."
    return f"This result is {figures}"
