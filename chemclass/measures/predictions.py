"""From anyone's true and predicted labels to their measures."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass.errors import Argument, InputError, Message, named
from chemclass.measures.checks import MAX_CLASSES, check_class_count, check_lengths
from chemclass.measures.class_param import ClassParam
from chemclass.measures.counts import cross_tabulate
from chemclass.measures.entries import with_entries
from chemclass.measures.labels import (
    class_list,
    factorize,
    is_missing,
    label_array,
    only_in,
    positions,
    refuse_missing,
    sort_order,
)

# What programs write for an unassigned sample.
_MARKERS = {"0", "0.0", "not assigned", "unassigned", ""}
_PREDICTED = named("y_pred")
_OR_LIST = Message(", or list it in ", Argument("classes"), " if it is a class.")


@with_entries
def classification_measures(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    classes: ArrayLike | None = None,
    unassigned: object = None,
    *,
    zero_division: str = "nan",
) -> ClassParam:
    """Give the confusion matrix and the measures of any classifier's predictions.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        Numbers or text, matched by position. None or NaN in `y_pred` means not assigned.
    classes : array-like, default=None
        The classes in the order wanted; true classes that it lacks follow them. By default, all
        labels that occur, sorted.
    unassigned : label, default=None
        A further value that means not assigned, such as the toolbox's 0.
    {zero_division}

    Returns
    -------
    ClassParam

    Examples
    --------
    >>> from chemclass import classification_measures
    >>> measures = classification_measures([1, 1, 2, 2], [1, 0, 2, 1], unassigned=0)
    >>> measures.conf_mat.tolist(), measures.ner, measures.not_ass
    ([[1, 0, 1], [1, 1, 0]], 0.75, 0.25)
    """
    if np.ndim(np.asarray(unassigned, dtype=object)):
        raise TypeError(
            Message(Argument("unassigned", unassigned), " must be one label, such as 0.")
        )
    true_levels, true_codes = factorize(y_true, "y_true")
    pred_levels, pred_codes = _merge_missing(*factorize(y_pred, "y_pred"))
    check_lengths(len(true_codes), "y_pred", len(pred_codes))
    if len(true_levels) > MAX_CLASSES:
        refuse_missing(true_levels, true_codes, np.arange(len(true_levels)), "y_true")
    check_class_count("y_true", len(true_levels))
    check_class_count("y_pred", len(pred_levels))

    # One pass over the samples; all that follows works on the few distinct labels.
    table = cross_tabulate(true_codes, pred_codes, len(true_levels), len(pred_levels))
    rows, columns = np.flatnonzero(table.any(axis=1)), np.flatnonzero(table.any(axis=0))
    refuse_missing(true_levels, true_codes, rows, "y_true")
    truth, predicted = true_levels[rows].tolist(), pred_levels[columns].tolist()
    marker = [] if is_missing(unassigned) else [unassigned]
    assigned = [label for label in predicted if not is_missing(label) and label not in marker]
    labels = _all_classes(truth, assigned) if classes is None else _extend(classes, truth, assigned)
    if marker and unassigned in labels:
        raise InputError(
            Argument("unassigned", unassigned),
            Message(" is also a class, in ", named("y_true"), " or ", named("classes")),
            ". Mark unassigned samples with another value, or remove the samples whose true class "
            "is unknown.",
        )
    conf_mat = np.zeros((len(labels), len(labels) + 1), np.int64)
    cells = positions(labels, truth)[:, None], positions(labels, predicted)
    np.add.at(conf_mat, cells, table[rows[:, None], columns])
    return ClassParam(label_array(labels), conf_mat, zero_division)


def _merge_missing(
    levels: NDArray[Any], codes: NDArray[np.intp]
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Keep NaN objects, each unequal to the rest, from counting against the limit on classes."""
    if len(levels) <= MAX_CLASSES or levels.dtype != object:
        return levels, codes
    known = np.array([not is_missing(label) for label in levels])
    kept, places = [None, *levels[known]], known.cumsum() * known
    return np.array(kept, dtype=object), places[codes]


def _sorted(labels: list[Any], *names: str) -> list[Any]:
    return [labels[i] for i in sort_order(np.array(labels, dtype=object), *names)]


def _all_classes(truth: list[Any], assigned: list[Any]) -> list[Any]:
    extra = only_in(assigned, truth)
    for label in extra:
        if str(label).strip().lower() in _MARKERS:
            raise InputError(
                Message(f"{label!r} occurs only in ", _PREDICTED, ", so it may be a class or "),
                Message("mean not assigned. Pass ", Argument("unassigned", label), _OR_LIST),
            )
        if isinstance(label, float) and not label.is_integer():
            found = f" holds {label!r}, which looks like a score. "
            raise InputError(
                _PREDICTED, found, "Pass predicted labels, use roc() for scores", _OR_LIST
            )
    if all(isinstance(label, int) for label in truth):
        # A NaN among whole-number predictions has made them all floats.
        extra = [int(label) if isinstance(label, float) else label for label in extra]
    return _sorted(truth + extra, "y_true", "y_pred")


def _extend(classes: ArrayLike, truth: list[Any], assigned: list[Any]) -> list[Any]:
    labels: list[Any] = class_list(classes).tolist()
    labels += _sorted(only_in(truth, labels), "y_true")
    if unknown := only_in(assigned, labels):
        raise InputError(
            _PREDICTED,
            f" holds {unknown[0]!r}, which is not among the classes {labels}. Add it to ",
            Message(Argument("classes"), ", or pass ", Argument("unassigned", unknown[0]), "."),
        )
    check_class_count("classes", len(labels))
    return labels
