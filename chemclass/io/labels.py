"""Class labels, from text as typed to one spelling and one type."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from chemclass.io.table import name_key

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def label_key(text: str) -> str:
    """Reduce a label to what counts in a comparison: all but case and outer spaces."""
    return normalize("NFC", text.strip()).casefold()


def spellings(texts: Iterable[str], known: Iterable[str] = ()) -> dict[str, str]:
    """Map each text to its class's spelling: a `known` one, or else the most frequent.

    Programs rewrite 1 as 1.0, so a number meets a known class however it is written, and classes
    that are all whole numbers become plain integers, unless one is padded like 01.

    >>> spellings(["oak", "Oak", "Oak", "1.0"], known=["1"])
    {'Oak': 'Oak', 'oak': 'Oak', '1.0': '1'}
    """
    chosen = {label_key(label): label for label in known}
    by_value: dict[str, list[str]] = {}
    for label in chosen.values():
        by_value.setdefault(name_key(label), []).append(label)
    counts = Counter(texts)
    plain = (text if re.match(r"0\d|\+", text) else name_key(text) for text in counts)
    integers = all(map(is_integer, chosen or plain))
    result = {}
    for text, _ in counts.most_common():
        value = name_key(text)
        equal = by_value.get(value, [value] if integers and is_integer(value) else [])
        result[text] = chosen.setdefault(label_key(text), equal[0] if len(equal) == 1 else text)
    return result


def is_integer(text: str) -> bool:
    """Tell whether a label is written as a plain integer, unlike 01 or 1.5."""
    return _INTEGER.fullmatch(text) is not None


def typed(labels: Sequence[str]) -> NDArray[Any]:
    """Return integers if every label is written as one, and otherwise the text."""
    integers = all(map(is_integer, set(labels)))
    return np.array(list(map(int, labels)) if integers else labels)


def codes(values: Iterable[Any]) -> NDArray[np.intp]:
    """Number the distinct values from 0, in order of appearance."""
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)
