"""Writing files whole or not at all, and exporting results as tables."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from chemclass.errors import InputError
from chemclass.io.cells import TEXT, cell_number

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384


class Tabular(Protocol):
    """A result that can give itself as a table."""

    def to_frame(self) -> pd.DataFrame: ...


def writable_target(given: Path) -> Path:
    """Give the file that a name stands for, or refuse a place where none can be written."""
    target = given.resolve()  # A link stays a link.
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {given}: the folder {given.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {given}: it is a folder or a device. Give a file name.")
    return target


@contextmanager
def atomic_path(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds, and else is removed.

    It lies in the same folder and has the same suffix, so writers choose the right format.
    """
    given = Path(path)
    target = writable_target(given)
    temporary = target.with_name(f".{secrets.token_hex(8)}{given.suffix}")
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if error.filename == str(temporary):
            raise OSError(error.errno, error.strerror, str(given)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def check_figure_path(path: str | PathLike[str]) -> None:
    """Refuse a name that `save_figure` cannot write."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot save a figure as {path}: end the name in .png, .svg or .pdf.")


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write a figure as PNG at 300 dpi, SVG or PDF, according to the ending of `path`."""
    check_figure_path(path)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=300)


def check_report_path(path: str | PathLike[str]) -> None:
    """Refuse a name that a browser would not open as a page."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write the report to {path}: end the name in .html.")


def check_table_path(path: str | PathLike[str]) -> None:
    """Refuse a name that `export` cannot write."""
    if Path(path).suffix.lower() not in (*_SEPARATORS, ".xlsx"):
        raise InputError(f"Cannot export to {path}: end the name in .csv, .tsv, .txt or .xlsx.")


def export(result: Tabular | pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a result's ``to_frame()``, or a DataFrame, to a .csv, .tsv, .txt or .xlsx file.

    The index is written unless it merely counts the rows. Text never becomes a formula: in .xlsx
    its cell is typed as text, and in the other formats, which have no types, text that a
    spreadsheet would compute gets a leading apostrophe.
    """
    import pandas as pd

    check_table_path(path)
    suffix = Path(path).suffix.lower()
    if not hasattr(result, "to_frame") and not isinstance(result, pd.DataFrame):
        raise TypeError(f"export takes a result or a DataFrame, not {type(result).__name__}.")
    frame = result if isinstance(result, pd.DataFrame) else result.to_frame()
    index = any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex)
    with atomic_path(path) as temporary:
        if suffix == ".xlsx":
            _write_excel(frame, temporary, index, path)
        else:
            # Without the byte-order mark, Excel misreads accented letters.
            _inert(frame).to_csv(
                temporary, sep=_SEPARATORS[suffix], index=index, encoding="utf-8-sig"
            )


def _write_excel(frame: pd.DataFrame, temporary: Path, index: bool, path: object) -> None:
    import pandas as pd
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) >= _EXCEL_ROWS or frame.shape[1] + index > _EXCEL_COLUMNS:
        raise InputError(f"Cannot export to {path}: the table is too large for Excel. Use .csv.")
    with temporary.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as writer:
        try:
            frame.to_excel(writer, index=index)
        except IllegalCharacterError as error:
            raise InputError(
                f"Cannot export to {path}: Excel takes no control characters in text. Use .csv."
            ) from error
        for row in writer.book.worksheets[0].iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # openpyxl's guess for "=A1" and "#N/A"
                    cell.data_type = "s"


def _inert(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.rename(index=_as_text, columns=_as_text)
    frame = frame.rename_axis(
        index=[_as_text(name) for name in frame.index.names],
        columns=[_as_text(name) for name in frame.columns.names],
    )
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            cells = frame.iloc[:, position].to_numpy(dtype=object, copy=True)
            cells[:] = [_as_text(cell) for cell in cells]
            frame.isetitem(position, cells)
    return frame


def _as_text(value: Any) -> Any:
    starts_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    # Signs alone and signed numbers, both common as labels, compute nothing.
    return (
        f"'{value}"
        if starts_formula and value.strip("+- ") and cell_number(value) == TEXT
        else value
    )
