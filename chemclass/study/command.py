"""Settings as the words of a command line, and their quoting for the shell."""

import ast
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from chemclass.study.settings import SETTINGS, Study

_FLAGS = {"allow_missing": "--impute", "y_true": "--true", "y_pred": "--pred"}
_FLAGS |= {"n_repeats": "--repeats"}
_FLAGS |= {setting.name: setting.metadata["flag"] for setting in SETTINGS}


def flag(name: str) -> str:
    """Give the option that stands for a Python argument."""
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def literal(text: str) -> Any:
    """Read the VALUE of --set NAME=VALUE: as Python writes it, or else as text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def option_words(name: str, value: Any) -> list[str]:
    """Give the words that set an argument to a value."""
    if isinstance(value, Mapping):
        plain = {key for key, v in value.items() if isinstance(v, str) and literal(v) == v}
        value = [f"{key}={v if key in plain else repr(v)}" for key, v in value.items()]
    if isinstance(value, list | tuple):
        return [word for item in value for word in option_words(name, item)]
    if isinstance(value, bool):
        return [flag(name) if value else f"--no-{flag(name)[2:]}"]
    # A word of its own would be taken for another option.
    dashed = isinstance(value, str) and value.startswith("-")
    return [f"{flag(name)}={value}"] if dashed else [flag(name), str(value)]


def shell_line(words: Iterable[str]) -> str:
    """Join words so that this system's shell gives them back; most lines suit any shell.

    >>> print(shell_line(["--y", "Ytrain(:,1)", "--exclude-class", "", "--rows", "snv+der1"]))
    --y "Ytrain(:,1)" --exclude-class "" --rows snv+der1
    """
    return " ".join(map(_windows_word if os.name == "nt" else _posix_word, words))


def _posix_word(word: str) -> str:
    quoted = shlex.quote(word)
    # cmd.exe knows only double quotes, within which a POSIX shell still expands some signs.
    return quoted if quoted == word or re.search(r'["$`\\!]', word) else f'"{word}"'


def _windows_word(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # The space forces quotes. A per cent sign starts a variable even there, so it stands outside.
    parts = ('"' + subprocess.list2cmdline([" " + part])[2:] for part in word.split("%"))
    return "^%".join(parts)


def _several(paths: Any) -> list[Any]:
    return list(paths) if isinstance(paths, list | tuple) else [paths]


def fit_command(study: Study) -> str:
    """Give the line that runs a study of files, naming only what differs from the defaults."""
    words = ["chemclass", "fit"]
    for owner, settings in ((study.data, fields(study.data)), (study, SETTINGS)):
        for setting in settings:
            if (value := getattr(owner, setting.name)) != setting.default:
                is_path = setting.name == "path"
                words += _several(value) if is_path else option_words(setting.name, value)
    return shell_line(map(str, words))
