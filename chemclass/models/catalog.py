"""The estimators by name. A method's name is that of its file, so adding one needs no list."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from chemclass import models
from chemclass.models.base import Classifier


def package_items(package: ModuleType) -> Iterator[tuple[str, Any]]:
    """Give everything that a package's files define or import, each with its file's name."""
    for _, name, _ in iter_modules(package.__path__):
        for item in vars(import_module(f"{package.__name__}.{name}")).values():
            yield name, item


def estimators() -> dict[str, type[Classifier]]:
    """Give each public estimator under the name that the command line and saved files use."""
    found = {}
    for name, item in package_items(models):
        is_own = isinstance(item, type) and item.__module__ == f"{models.__name__}.{name}"
        # The base classes take no parameters.
        if is_own and issubclass(item, Classifier) and "__init__" in vars(item):
            found[name] = item
    return found
