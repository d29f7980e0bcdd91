"""The samples that are kept, and their classes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError, Message
from chemclass.io.labels import is_integer, label_key, spellings, typed
from chemclass.io.sources import Opened, Request
from chemclass.io.table import Names, Table, as_names
from chemclass.io.wording import counted, listed, quoted


def read_classes(
    opened: Opened, column: int | None, request: Request, notes: list[str]
) -> tuple[NDArray[np.intp], NDArray[Any] | None]:
    """Return the rows to keep and their labels, from that column of the table."""
    table, like, exclude = opened.table, request.like, request.exclude_class
    rows, strangers = np.arange(len(table.rows)), False
    if column is None:
        if as_names(exclude):
            raise InputError(
                Argument("exclude_class"), " needs the classes: give ", Argument("y"), "."
            )
        return rows, None
    texts = table.text(column)
    known = [] if like is None or like.y is None else [str(c) for c in np.unique(like.y)]
    spelt = spellings(texts, known)
    excluded = _excluded(table, spelt, exclude, strict=request.training is None)
    if like and excluded == set(spelt.values()) != {""}:
        # A test set of nothing but classes that training left out tests the model on strangers.
        excluded, strangers = excluded & {""}, True
        kept = " applies to training only, as the test set holds no other class."
        notes.append(Message(f"{table.source}: ", Argument("exclude_class"), kept))
    if excluded:
        rows = np.flatnonzero([spelt[text] not in excluded for text in texts])
        if not rows.size:
            raise InputError(f"{table.source}: ", Argument("exclude_class"), " leaves no samples.")
        notes.append(
            f"{table.source}: left out {counted(len(texts) - rows.size, 'sample')} of class "
            f"{listed(map(quoted, sorted(excluded)))}."
        )
    if request.unlabelled and "" in texts:
        texts = [text or str(request.unlabelled) for text in texts]
        table = replace(table, text=lambda _: texts)
    way_out = Message("leave such samples out with ", Argument("exclude_class", ""), ".")
    if opened.undescribed and column in table.descriptive and any(not texts[i] for i in rows):
        raise InputError(opened.undescribed[0], " Correct that, or ", way_out)
    cells = table.filled(rows, column, "class", Message("Fill it in, or ", way_out))
    spelt = spellings(cells, known)
    if merged := [text for text in spelt if spelt[text] != text]:
        readings = listed(f"{quoted(text)} as {quoted(spelt[text])}" for text in merged)
        notes.append(f"{table.source}: read class {readings}.")
    labels = [spelt[cell] for cell in cells]
    if like is None or like.y is None:
        return rows, typed(labels)
    if like.y.dtype.kind not in "iu" or (strangers and not all(map(is_integer, labels))):
        return rows, np.array(labels)
    if words := sorted(label for label in set(labels) if not is_integer(label)):
        raise InputError(
            f"{table.source}: the training classes are whole numbers, but here is class "
            f"{listed(map(quoted, words))}. Use the same coding, or ",
            Argument("exclude_class"),
            ".",
        )
    return rows, typed(labels)


def _excluded(table: Table, spelt: dict[str, str], exclude: Names | None, strict: bool) -> set[str]:
    classes = sorted(set(spelt.values()))
    keys = set(map(label_key, classes))
    entries = as_names(exclude)
    names = [n for e in entries for n in ([e] if label_key(e) in keys else e.split(","))]
    found = set(spellings(names, classes).values())
    if strict and (unknown := sorted(found.difference(classes, [""]))):
        raise InputError(
            f"{table.source} has no class {quoted(unknown[0])} for ",
            Argument("exclude_class"),
            f". It has: {listed(classes)}.",
        )
    return found.intersection(classes)
