"""Messages that carry the arguments they speak of, for each interface to spell its own way."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self


class Argument(NamedTuple):
    """An argument within a message: `name=`, `name=value` or, if `bare`, only its name."""

    name: str
    value: Any = ...
    bare: bool = False

    def __str__(self) -> str:
        if self.bare:
            return self.name
        return f"{self.name}=" + ("" if self.value is ... else repr(self.value))


def named(name: str) -> Argument:
    """Give an argument that stands as a noun in its sentence."""
    return Argument(name, bare=True)


class Message(str):
    """Text in Python's spelling, which remembers which of its parts are arguments.

    >>> note = Message("Give ", Argument("header", True), ".")
    >>> note, note.spelt(lambda argument: f"--{argument.name}")
    ('Give header=True.', 'Give --header.')
    """

    parts: tuple[str | Argument, ...]

    def __new__(cls, *parts: str | Argument) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(piece for part in parts for piece in getattr(part, "parts", [part]))
        return message

    @classmethod
    def of(cls, source: str | BaseException) -> Self:
        """Give any text, or what any error or warning says, as a message."""
        return cls(source if isinstance(source, str) else getattr(source, "said", str(source)))

    @property
    def arguments(self) -> list[Argument]:
        return [part for part in self.parts if isinstance(part, Argument)]

    def spelt(self, spell: Callable[[Argument], str]) -> str:
        """Give the text with each argument as an interface names it."""
        return "".join(spell(part) if isinstance(part, Argument) else part for part in self.parts)

    def renamed(self, names: Mapping[str, str]) -> "Message":
        """Speak of a caller's own arguments in place of those that it passed them on as."""
        return Message(
            *(
                part._replace(name=names.get(part.name, part.name))
                if isinstance(part, Argument)
                else part
                for part in self.parts
            )
        )


class InputError(ValueError):
    """Input that cannot be used. `said` is the message, made of text and `Argument`s."""

    def __init__(self, *parts: str | Argument) -> None:
        self.said = Message(*parts)
        super().__init__(self.said)


class UnsuitableError(InputError):
    """The settings are valid, but these data cannot take them; a search goes on without them."""
