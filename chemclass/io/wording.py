"""Phrases shared by the readers' messages."""

from collections.abc import Iterable

_LISTED = 8
_QUOTED = 40


def quoted(text: object) -> str:
    """Quote a user's text on one short line."""
    text = str(text)
    return repr(text if len(text) <= _QUOTED else text[:_QUOTED] + "...")


def listed(items: Iterable[object]) -> str:
    """Join the first few items, and count the rest."""
    texts = [" ".join(str(item).split()) for item in items]
    rest = f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else ""
    return ", ".join(texts[:_LISTED]) + rest


def counted(number: int, noun: str) -> str:
    """Put a number before a noun in the singular or the plural."""
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
