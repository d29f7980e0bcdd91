"""One table of strings behind every result's printout, as text and as HTML."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd


class Summary(NamedTuple):
    """A titled table with notes below it. The first cell of each row is that row's name.

    The title may have several lines, and the header and the rows may be empty.

    >>> print(Summary("Oils", ["", "AUC"], [["Crete", "0.93"]], ["Ties count half."]))
    Oils
            AUC
    Crete  0.93
    Ties count half.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        table = [row for row in (self.header, *self.rows) if row]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in table
        ]
        return "\n".join(line for line in (self.title, *lines, *self.notes) if line)

    def html(self) -> str:
        """Give the same as an HTML fragment, with every string escaped."""
        title = "<br>".join(map(escape, self.title.splitlines()))
        header = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in self.header)
        rows = "".join(
            f'<tr><th scope="row">{escape(name)}</th>'
            + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for name, *cells in self.rows
        )
        table = f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        # The classes keep a notebook from typesetting a label between dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{title}</strong></p>'
            f"{table if rows else ''}{notes}</div>"
        )

    def _repr_html_(self) -> str:
        return self.html()


class Printed:
    """Mixin for a result that prints as its `summary()`. A dataclass needs `repr=False`."""

    def summary(self) -> Summary:
        """Give the printout as a table of strings.

        Returns
        -------
        Summary
            Its `title`, `header`, `rows` and `notes`.
        """
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().html()


def format_number(value: float, digits: int = 3) -> str:
    """Write a measure with fixed decimals, and an undefined one as NaN."""
    return "NaN" if math.isnan(value) else f"{value:z.{digits}f}"


def format_interval(low: float, high: float) -> str:
    """Write an interval, or say that there is none."""
    return "not estimable" if math.isnan(low) else f"{format_number(low)} to {format_number(high)}"


def name_classes(labels: Iterable[object]) -> str:
    """Name classes within a sentence."""
    names = [str(label) for label in labels]
    return f"{'class' if len(names) == 1 else 'classes'} {', '.join(names)}"


def format_count(count: float) -> str:
    """Write a count, or a mean of counts, which shows as 0 only if it is 0."""
    return f"{count:.0f}" if round(count, 9) == round(count) else f"{count:.{1 + (count < 0.05)}f}"


def unit_name(true_codes: NDArray[Any], units: NDArray[Any]) -> str:
    """Call the independent units samples, or groups if one of them has rows of several classes."""
    one_class = np.empty(units.max() + 1, true_codes.dtype)
    one_class[units] = true_codes
    return "samples" if np.array_equal(one_class[units], true_codes) else "groups"


def class_rows(classes: Iterable[object], *columns: Iterable[float]) -> list[list[str]]:
    """Give a `Summary`'s rows: each class's name and its value in each column."""
    rows = zip(classes, *columns, strict=True)
    return [[str(label), *map(format_number, values)] for label, *values in rows]


def class_frame(classes: NDArray[Any], columns: Mapping[str, Any]) -> "pd.DataFrame":
    """Give a table with one row per class."""
    import pandas as pd

    return pd.DataFrame(dict(columns), index=pd.Index(classes, name="class"))
