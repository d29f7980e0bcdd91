"""What the commands print and write."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from chemclass.cli.spelling import spelt
from chemclass.errors import Message
from chemclass.io.writing import writable_target
from chemclass.measures import ClassParam
from chemclass.measures.display import Summary

_FIELDS = (
    "conf_mat",
    "precision",
    "sensitivity",
    "specificity",
    "accuracy",
    "ner",
    "er",
    "not_ass",
)


def check_outputs(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Refuse, before the work starts, files that cannot be written or would replace others."""
    taken = {Path(name).resolve() for name in inputs if name}
    for name in filter(None, outputs):
        path = writable_target(Path(name))
        if path in taken:
            raise ValueError(f"{name} is named twice, and would be overwritten. Use another name.")
        taken.add(path)


def measures_record(measures: ClassParam) -> dict[str, Any]:
    record = {"classes": measures.classes} | {name: getattr(measures, name) for name in _FIELDS}
    return record | {"strict_ner": measures.strict().ner}


def print_json(record: Any) -> None:
    """Print standard JSON, in which an undefined number is null."""
    print(json.dumps(_plain(record), allow_nan=False))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Message):
        return spelt(value)
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_blocks(*blocks: object) -> None:
    print("\n\n".join(filter(None, map(str, blocks))))


def noted(notes: Iterable[str]) -> str:
    return "\n".join(map(spelt, notes))


def written(*names: str | None) -> str:
    return "\n".join(f"Wrote {name}" for name in names if name)


def worded(table: Summary) -> Summary:
    """Spell the arguments in a table's notes as options."""
    return table._replace(notes=list(map(spelt, table.notes)))
