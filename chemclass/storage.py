"""What a model file may hold: classes under a tag of their own, and the state that each names."""

import dataclasses
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

#: Only these classes can be named by a file.
TAGS: dict[str, type] = {}
_ATTRIBUTES: dict[type, dict[str, str]] = {}


def stored[Kind: type](tag: str | None, keys: str = "", **renamed: str) -> Callable[[Kind], Kind]:
    """Register a class under `tag`, or with None a base class, and name its state in the file.

    A key is that of a data class's field, or with "_" after it of an estimator's attribute. Tags
    and keys never change: after renaming an attribute, give it as `key="attribute"`.
    """

    def register(kind: Kind) -> Kind:
        ending = "" if dataclasses.is_dataclass(kind) else "_"
        _ATTRIBUTES[kind] = {key: key + ending for key in keys.split()} | renamed
        # Compared by name, so that a notebook's cell can be run again.
        if tag is not None and str(TAGS.setdefault(tag, kind)) != str(kind):
            raise ValueError(f"The tag {tag!r} is taken by {TAGS[tag].__name__}: choose another.")
        return kind

    return register


def stored_attributes(kind: type) -> dict[str, str]:
    """Give the attribute behind each key, with those of the base classes."""
    return {k: name for base in kind.__mro__[::-1] for k, name in _ATTRIBUTES.get(base, {}).items()}


@cache
def _import_files(package: ModuleType) -> None:
    """Import a package's files, which registers their tags."""
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def tagged[Kind: type](package: ModuleType, base: Kind) -> dict[str, Kind]:
    """Give the registered subclasses of `base`, once each file of the package has added its own."""
    _import_files(package)
    found: dict[str, Any] = {tag: kind for tag, kind in TAGS.items() if issubclass(kind, base)}
    return dict(sorted(found.items()))
