"""Figures and tables as files that state what was left out, and tables as text to show."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from chemclass.io.writing import export, save_figure
from chemclass.measures import Summary

_HEADINGS = {"t2": "T²", "q": "Q", "beyond_t2": "beyond T²", "beyond_q": "beyond Q", "fdr": "FDR"}
_HEADINGS |= {"wilks_lambda": "Wilks' lambda", "vip": "VIP", "ortho_vip": "orthogonal VIP"}
_HEADINGS |= {"vip_low": "VIP, low", "vip_high": "VIP, high"}


def save_drawing(draw: Callable[[Figure], Any], statement: str, path: Path) -> None:
    """Write a figure as the library draws it, with the statement below it."""
    figure = Figure()
    draw(figure)
    if lines := textwrap.wrap(statement, int(15 * figure.get_figwidth())):
        figure.set_figheight(figure.get_figheight() + 0.15 * len(lines))
        figure.supxlabel("\n".join(lines), fontsize=7, color="0.35", parse_math=False)
    save_figure(figure, path)


def save_table(frame: Callable[[], pd.DataFrame], statement: str, path: Path) -> None:
    """Write a table. The statement heads an empty last column, which keeps the rows all data."""
    table = frame()
    if statement:
        table = table.copy()
        table.insert(table.shape[1], statement, None, allow_duplicates=True)
    export(table, path)


def summary_frame(summary: Summary) -> pd.DataFrame:
    """Give a printed table as it stands."""
    return pd.DataFrame(list(summary.rows), columns=list(summary.header))


def frame_summary(frame: pd.DataFrame, notes: Sequence[str] = ()) -> Summary:
    """Give a table as text; the largest number of a column has four digits."""
    header = [_heading(name) for name in (frame.index.name or "", *frame.columns)]
    columns = [_texts(column) for _, column in frame.items()]
    return Summary("", header, list(zip(map(str, frame.index), *columns, strict=True)), notes)


def _heading(name: Any) -> str:
    return _HEADINGS.get(name, str(name))


def _texts(column: "pd.Series[Any]") -> list[str]:
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in column]
    form = ""
    if column.dtype.kind == "f":
        largest = column.abs().max()
        aligned = 1e-3 < largest < 1e7 and column.name not in ("p", "fdr")
        form = f"z.{max(0, 3 - int(np.floor(np.log10(largest))))}f" if aligned else ".3g"
    return ["" if pd.isna(value) else format(value, form) for value in column]
