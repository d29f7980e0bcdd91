"""A report is passed on, so it names the files without the folders that they lay in."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from chemclass.study.data import Files, Source

_PATHS = ("path", "test", "metadata", "metadata_test")


def without_folders(source: Source) -> tuple[Callable[[str], str], Source]:
    """Give a function that shortens the source's paths within a text, and the source with those.

    Files in different folders keep the part of their paths that tells them apart.
    """
    if not isinstance(source, Files):
        return str, source
    given = {name: getattr(source, name) for name in _PATHS if getattr(source, name)}
    typed = [str(p) for v in given.values() for p in (v if isinstance(v, tuple) else [v])]
    # Metadata may also be the name of a sheet.
    whole = {
        text: Path(text).parent.resolve() / Path(text).name for text in typed if Path(text).exists()
    }
    levels = zip(*(path.parent.parts for path in whole.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    short = {text: "/".join(path.parts[shared or -1 :]) for text, path in whole.items()}
    spellings = {
        written: name
        for text, name in short.items()
        for written in (text, repr(text)[1:-1], str(Path(text)))
        if written != name
    }
    pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))

    def hide(text: str) -> str:
        found = rf"(?<![\w./])(?:{pattern})(?!\w)"
        return re.sub(found, lambda match: spellings[match[0]], text) if pattern else text

    changes: dict[str, Any] = {
        name: tuple(short.get(p, p) for p in v) if isinstance(v, tuple) else short.get(str(v), v)
        for name, v in given.items()
    }
    return hide, replace(source, **changes)
