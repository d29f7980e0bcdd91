"""The Python lines that repeat an analysis."""

import dataclasses
import inspect
import math
import re
import sys
from typing import Any

import numpy as np

import chemclass

_DATA = ("X", "y", "groups", "X_test", "y_test", "groups_test")
# Longer text, such as a list of splits, would swamp the page.
_LONGEST = 4000


class _UnwritableError(Exception):
    """No short expression builds this value."""


class Script:
    """The call of `analyse`, or of another `function`, after the lines of `setup`.

    Attributes
    ----------
    text : str
    own : list of str
        The names that the reader must define first: data that `setup` does not give, and objects
        that cannot be written out, such as a pipeline around one's own function.
    unseeded : bool
        Whether something may draw other random numbers the next time.
    """

    def __init__(
        self,
        arguments: dict[str, Any],
        setup: str | None = None,
        function: str = "analyse",
        result: str = "analysis",
    ) -> None:
        self._imports = {"import chemclass as cc"}
        self.own: list[str] = []
        self.unseeded = arguments["random_state"] is None
        setup = setup or ""
        parts = []
        for name, parameter in inspect.signature(getattr(chemclass, function)).parameters.items():
            value = arguments[name]
            # The seed is written even if it is the default: the result depends on it.
            if name != "random_state" and _same(value, parameter.default):
                continue
            text = None if name in _DATA and not isinstance(value, str) else self._written(value)
            if text is None and not (name in _DATA and re.search(rf"\b{name}\b", setup)):
                self.own.append(name)
            keyword = "" if parameter.default is parameter.empty else f"{name}="
            parts.append(f"    {keyword}{text or name},\n")
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        lines = [line for line in setup.strip("\n").split("\n") if line not in self._imports]
        call = f"{result} = cc.{function}(\n{''.join(parts)})\nprint({result})"
        self.text = "\n\n".join(filter(None, ["\n".join(imports), "\n".join(lines).strip(), call]))

    def _written(self, value: Any) -> str | None:
        imports = set(self._imports)
        try:
            return self._expression(value)
        except _UnwritableError:
            self._imports = imports
            return None

    def _expression(self, value: Any) -> str:
        text = self._unchecked_expression(value)
        if len(text) > _LONGEST:
            raise _UnwritableError
        return text

    def _unchecked_expression(self, value: Any) -> str:
        write = self._expression
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or type(value) in (bool, int, float, str, range, slice):
            return repr(value)
        if isinstance(value, np.ndarray) and value.size < _LONGEST:
            self._imports.add("import numpy as np")
            return f"np.array({write(value.tolist())})"
        if isinstance(value, list):
            return f"[{', '.join(map(write, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(write, value))}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{write(k)}: {write(v)}" for k, v in value.items()) + "}"
        if hasattr(value, "__name__"):
            return self._imported(value)
        known = hasattr(value, "get_params") or hasattr(value, "get_n_splits")
        if known or dataclasses.is_dataclass(value):
            return self._constructed(value)
        raise _UnwritableError

    def _constructed(self, value: Any) -> str:
        """Write an estimator or a splitter, which keep their parameters under the same names."""
        # scikit-learn's repeated splitters keep some of theirs in `cvargs`.
        stored = vars(value) | getattr(value, "cvargs", {})
        parameters = inspect.signature(type(value)).parameters
        if not set(parameters) <= set(stored):
            raise _UnwritableError
        if stored.get("random_state", 0) is None and stored.get("shuffle", True):
            self.unseeded = True
        changed = [
            f"{name}={self._expression(stored[name])}"
            for name, parameter in parameters.items()
            if name == "n_splits" or not _same(stored[name], parameter.default)
        ]
        return f"{self._imported(type(value))}({', '.join(changed)})"

    def _imported(self, item: Any) -> str:
        """Name a class or a function, from the shortest module path that offers it."""
        name, path = str(item.__name__), str(getattr(item, "__module__", "numpy")).split(".")
        for end in range(1, len(path) + 1):
            module = ".".join(path[:end])
            if module != "__main__" and getattr(sys.modules.get(module), name, None) is item:
                if module in ("chemclass", "chemclass.steps"):
                    return f"cc{module.removeprefix('chemclass')}.{name}"
                self._imports.add(f"from {module} import {name}")
                return name
        raise _UnwritableError


def _same(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) and bool(value == default))
