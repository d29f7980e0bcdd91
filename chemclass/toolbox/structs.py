"""MATLAB's struct, for Python."""

from keyword import iskeyword
from typing import Any

import numpy as np


class Struct(dict[str, Any]):
    """MATLAB's struct: a dict whose fields answer to `s.name` as well as to `s["name"]`.

    A field with a name that Python reserves takes an underscore, as in `settings.class_`.

    Parameters
    ----------
    *args : mapping, optional
        Fields to start from, as for a dict.
    **kwargs : dict
        More fields, by name.

    Examples
    --------
    >>> from chemclass.toolbox import Struct
    >>> s = Struct(ner=0.9)
    >>> s.er = 1 - s["ner"]
    >>> s
    ner: 0.9
     er: 0.1
    """

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if (field := _field(name)) not in self:
            raise AttributeError(f"This struct has no field {name!r}. It has: {', '.join(self)}.")
        return self[field]

    def __setattr__(self, name: str, value: Any) -> None:
        self[_field(name)] = value

    def __dir__(self) -> list[str]:
        return [name + "_" * iskeyword(name) for name in self]

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(f"{name:>{width}}: {_brief(value)}" for name, value in self.items())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def _field(attribute: str) -> str:
    """Python reserves words such as `class`, so `s.class_` stands for that field."""
    word = attribute.removesuffix("_")
    return word if iskeyword(word) else attribute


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
