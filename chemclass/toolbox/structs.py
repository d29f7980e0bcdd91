"""MATLAB's struct, for Python."""

from typing import Any

import numpy as np


class Struct(dict[str, Any]):
    """Fields answer to `s.name` and `s["name"]`, and may be set either way.

    >>> s = Struct(ner=0.9)
    >>> s.er = 1 - s["ner"]
    >>> s
    ner: 0.9
     er: 0.1
    """

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"This struct has no field {name!r}. It has: {', '.join(self)}.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(f"{name:>{width}}: {_brief(value)}" for name, value in self.items())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return "struct"
    if isinstance(value, float):
        return f"{value:.4g}"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size > 30 or (value.dtype == object and any(np.ndim(cell) for cell in value.flat)):
        return f"{'×'.join(map(str, value.shape))} array"
    return " ".join(np.array2string(value, precision=4, suppress_small=True).split())
