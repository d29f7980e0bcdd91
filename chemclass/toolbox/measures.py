"""Class numbers, class names and `class_param`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Ints
from chemclass.measures import ClassParam, confusion_counts
from chemclass.measures.checks import MAX_CLASSES, check_class_count
from chemclass.measures.labels import factorize, label_vector, refuse_missing
from chemclass.toolbox.entries import described
from chemclass.toolbox.structs import Struct

_FIELDS = ("ner", "er", "accuracy", "not_ass", "precision", "sensitivity", "specificity")


def is_text(labels: ArrayLike) -> bool:
    vector = label_vector(labels, "class")
    return vector.dtype.kind in "UTO" and any(isinstance(label, str) for label in vector)


def class_numbers(labels: ArrayLike, name: str) -> Ints:
    """Check a vector of whole numbers from 0."""
    vector = label_vector(labels, name)
    if is_text(vector) or not len(vector):
        raise ValueError(f"{name} must hold class numbers. Convert text with calc_class_string.")
    if vector.dtype.kind not in "iu":
        vector = vector.astype(float)
    if vector.min() >= 0 and vector.max() <= MAX_CLASSES:
        numbers = vector.astype(np.intp)
        if vector.dtype.kind != "f" or (numbers == vector).all():
            return numbers
    row = int((~((vector >= 0) & (vector <= MAX_CLASSES)) | (vector != vector.round())).argmax())
    raise ValueError(
        f"{name} holds {vector[row]:g} in row {row + 1}. Classes are whole numbers from 1 to "
        f"{MAX_CLASSES}, and 0 is not assigned."
    )


def class_param_struct(conf_mat: Ints) -> Struct:
    measures = ClassParam(np.arange(len(conf_mat)), conf_mat, zero_division="toolbox")
    return Struct(conf_mat=np.array(conf_mat), **{f: getattr(measures, f) for f in _FIELDS})


@described
def calc_class_param(class_calc: ArrayLike, class_: ArrayLike) -> Struct:
    """Compute the classification measures. The predictions come first.

    Parameters
    ----------
    class_calc : array-like of shape (n,)
        The assigned classes, from 1 to G; 0 is not assigned.
    class_ : array-like of shape (n,)
        The true classes. Convert text with `calc_class_string`.

    Returns
    -------
    Struct
        The measures. As in the toolbox, 0/0 mostly gives 0.

        {measures}

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> calc_class_param([1, 0, 2, 1], [1, 1, 2, 2]).conf_mat.tolist()
    [[1, 0, 1], [1, 1, 0]]
    """
    assigned, true = _paired_numbers(class_calc, class_)
    n_classes = max(int(assigned.max()), int(true.max()), 1)
    # Row 0 gathers a true class of 0, which enters no measure but counts as a sample.
    counts = confusion_counts(true, assigned, n_classes + 1)[1:]
    class_param = class_param_struct(np.roll(counts[:, :-1], -1, axis=1))
    class_param.not_ass = float(counts[:, 0].sum() / len(true))
    return class_param


@described
def calc_class_param_classmodelling(class_calc: ArrayLike, class_: ArrayLike) -> Struct:
    """Compute the measures of a class model. The predictions come first.

    Parameters
    ----------
    class_calc : array-like of shape (n,)
        1 for an accepted sample, else 0.
    class_ : array-like of shape (n,)
        1 for a member of the target class, else 0.

    Returns
    -------
    Struct
        The measures of G = 2 classes: the target, and the rest.

        {measures}

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> calc_class_param_classmodelling([1, 0, 0], [1, 1, 0]).sensitivity.tolist()
    [0.5, 1.0]
    """
    assigned, true = _paired_numbers(class_calc, class_)
    if max(assigned.max(), true.max()) > 1:
        raise ValueError("class_calc and class must hold 1 and 0 only, such as class == target.")
    return class_param_struct(confusion_counts(1 - true, 1 - assigned, 2))


def _paired_numbers(class_calc: ArrayLike, class_: ArrayLike) -> tuple[Ints, Ints]:
    assigned, true = class_numbers(class_calc, "class_calc"), class_numbers(class_, "class")
    if len(assigned) != len(true):
        raise ValueError(
            f"class_calc has {len(assigned)} values but class has {len(true)}: give one per sample."
        )
    return assigned, true


def calc_class_string(labels: ArrayLike, class_labels: ArrayLike | None = None) -> Any:
    """Convert between class names and numbers. Letter case and outer spaces do not matter.

    Parameters
    ----------
    labels : array-like of shape (n,)
        Names, or numbers.
    class_labels : array-like of shape (G,), default=None
        The names of classes 1 to G. By default, names are numbered in order of first appearance.

    Returns
    -------
    converted : ndarray of shape (n,)
        The numbers of names, with 0 for an unknown one; or the names of numbers.
    class_labels : ndarray of shape (G,)
        The names; returned only if they were not given.

    Examples
    --------
    >>> from chemclass.toolbox import *
    >>> numbers, names = calc_class_string(["oak", "Ash", " OAK"])
    >>> numbers.tolist(), names.tolist()
    ([1, 2, 1], ['oak', 'Ash'])
    >>> calc_class_string(["ash", "elm"], names).tolist()
    [2, 0]
    >>> calc_class_string([2, 0, 3], names).tolist()
    ['Ash', 'not assigned', 'undefined']
    """
    known = [] if class_labels is None else label_vector(class_labels, "class_labels").tolist()
    names = [str(name).strip() for name in known]
    if not is_text(labels):
        if class_labels is None:
            raise ValueError("labels are numbers: pass class_labels too, to turn them into text.")
        words = np.array(["not assigned", *names, "undefined"], dtype=object)
        return words.take(class_numbers(labels, "labels"), mode="clip")

    levels, codes = factorize(labels, "class")
    used, first_rows = np.unique(codes, return_index=True)
    refuse_missing(levels, codes, used, "class")
    number_of = {name.lower(): number for number, name in reversed(list(enumerate(names, 1)))}
    numbers = np.zeros(len(levels), dtype=np.intp)
    for level in used[np.argsort(first_rows)]:
        name = str(levels[level]).strip()
        if class_labels is None and name.lower() not in number_of:
            names.append(name)
            number_of[name.lower()] = len(names)
        numbers[level] = number_of.get(name.lower(), 0)
    check_class_count("class", len(names))
    return numbers[codes] if class_labels is not None else (numbers[codes], np.array(names, object))
