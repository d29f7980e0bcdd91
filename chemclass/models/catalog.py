"""The estimators by name. A method's name is that of its file, so adding one needs no list."""

from importlib import import_module
from pkgutil import iter_modules

from chemclass import models
from chemclass.models.base import Classifier


def estimators() -> dict[str, type[Classifier]]:
    """Give each public estimator under the name that the command line and saved files use."""
    found = {}
    for _, name, _ in iter_modules(models.__path__):
        module = import_module(f"{models.__name__}.{name}")
        for item in vars(module).values():
            is_own = isinstance(item, type) and item.__module__ == module.__name__
            # The base classes take no parameters.
            if is_own and issubclass(item, Classifier) and "__init__" in vars(item):
                found[name] = item
    return found
