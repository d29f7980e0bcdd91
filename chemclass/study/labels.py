"""Classes as users type them."""

from collections.abc import Iterable
from typing import Any

from chemclass.io.labels import spellings


def as_label(text: str, labels: Iterable[Any]) -> Any:
    """Give the label of the data that `text` means, whatever its case, or else the text."""
    known = {str(label): label for label in labels}
    return known.get(spellings([text], known)[text], text)
