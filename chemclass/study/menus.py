"""What a user can choose, read from the methods and steps themselves."""

import inspect
import re
from typing import Any, NamedTuple

from chemclass.steps.base import Step

_ENTRY = re.compile(r"^(\w+(?:, \w+)*)(?: : (.*))?\n((?:(?: +.*)?\n)*)", re.MULTILINE)


class Parameter(NamedTuple):
    """An estimator's parameter. `choices` is empty unless it is one of a few words."""

    name: str
    default: Any
    choices: tuple[str, ...]
    meaning: str


def first_sentence(item: Any) -> str:
    """Give the line that opens a docstring."""
    return _plain((inspect.getdoc(item) or "").partition("\n\n")[0])


def parameters(kind: type) -> dict[str, Parameter]:
    """Give a class's parameters, as its signature and its docstring describe them."""
    section = (inspect.getdoc(kind) or "").partition("Parameters\n----------\n")[2]
    section = re.split(r"\n\w[\w ]*\n-{3,}\n", section)[0] + "\n"
    entries = {n: e[1:] for e in _ENTRY.findall(section) for n in e[0].split(", ")}
    found = {}
    for name, parameter in inspect.signature(kind).parameters.items():
        form, meaning = entries.get(name, ("", ""))
        words = re.fullmatch(r"\{([^}]*)\}(?:, (?:default.*|optional))?|", form)
        choices = tuple(re.findall(r'"([^"]*)"', words[1] or "")) if words else ()
        found[name] = Parameter(name, parameter.default, choices, _plain(meaning))
    return found


def step_settings(kind: type[Step]) -> dict[str, str]:
    """Give the numbers that follow a step's short name, each with its default or "".

    >>> from chemclass.steps import SNV
    >>> step_settings(SNV)
    {}
    """
    names = dict.fromkeys(re.findall(r"[A-Z_]+", kind.usage))
    defaults = [text * ("inf" not in text) for text in kind()._short_name.split(":")[1:]]
    return {n.lower(): d for n, d in zip(names, [*defaults, *[""] * len(names)], strict=False)}


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").split())
