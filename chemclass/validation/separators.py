"""Variables that separate the classes by themselves, and so may be the outcome in disguise."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
# Words that say that a column holds classes, but not of what.
_GENERIC = {"class", "group", "label", "category", "cat", "type", "status", "level", "is", "binary"}
_GLANCED_ROWS = 8


def separating(X: NDArray[Any], codes: Ints, touching: bool = False) -> Ints:
    """Give the columns in which no two classes' ranges overlap; gaps are passed over.

    With `touching`, ranges may share an end, as rounded values do at a cut.
    """
    members = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    columns = np.arange(X.shape[1] * (len(members) > 1))
    # A few rows of each class rule out nearly every column.
    for count in (_GLANCED_ROWS, len(X)):
        parts = [X[np.ix_(rows[:count], columns)].astype(float) for rows in members]
        low, high = (np.sort([end.reduce(part) for part in parts], 0) for end in (np.fmin, np.fmax))
        apart = high[:-1] <= low[1:] if touching else high[:-1] < low[1:]
        columns = columns[apart.all(axis=0)]
    return columns


def outcome_columns(X: NDArray[Any], codes: Ints, names: Sequence[str], y_name: str) -> list[int]:
    """Give the columns that are named after the class column, and separate the classes.

    >>> X, codes = np.array([[21.0, 1], [24, 2], [31, 3], [35, 4]]), np.array([0, 0, 1, 1])
    >>> outcome_columns(X, codes, ["BMI", "Glucose"], "bmi_class")
    [0]
    """
    columns = [j for j in separating(X, codes, True).tolist() if _akin(names[j], y_name)]
    # A variable that is nearly always 0 also touches, but does not tell the classes apart.
    members = [codes == code for code in np.unique(codes)]
    medians = [[np.nanmedian(x[rows]) for rows in members] for x in X.T[columns]]
    return [j for j, found in zip(columns, medians, strict=True) if len(set(found)) == len(found)]


def _akin(name: str, y_name: str) -> bool:
    """Tell whether one name lies within the other, word by word or, if long, letter by letter."""
    both = [[word.casefold() for word in _WORD.findall(text)] for text in (name, y_name)]
    subjects = [[word for word in words if word not in _GENERIC] for words in both]
    short, long = sorted(subjects if all(subjects) else both, key=lambda words: len("".join(words)))
    letters = "".join(short)
    by_letter = len(letters) > 4 and letters in "".join(long)
    return any(map(str.isalpha, short)) and (by_letter or set(short) <= set(long))
