"""Writing files whole or not at all, and exporting results as tables."""

from __future__ import annotations

import gc
import io
import os
import secrets
import shutil
import signal
import stat
import sys
import threading
import traceback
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
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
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
    # Replacing a file needs only the right to its folder, and would pass over its protection.
    if target.exists() and not (target.stat().st_mode & _WRITABLE and os.access(target, os.W_OK)):
        raise PermissionError(f"Cannot write {given}: it is write-protected. Use another name.")
    return target


@contextmanager
def _removed_if_terminated(path: Path) -> Iterator[None]:
    """Remove a file before the process ends by a signal, which runs no `finally` block."""

    def end(number: int, _: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    unhandled = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in unhandled:
            signal.signal(number, end)
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def atomic_path(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds, and else is removed.

    It lies in the same folder and has the same suffix, so writers choose the right format.
    """
    given = Path(path)
    target = writable_target(given)
    temporary = target.with_name(f".{secrets.token_hex(8)}{given.suffix}")
    with _removed_if_terminated(temporary):
        try:
            temporary.touch(exist_ok=False)
            yield temporary
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        except OSError as error:
            # A full disk names no file.
            if error.errno and error.filename in (None, str(temporary)):
                raise OSError(error.errno, error.strerror, str(given)) from error
            raise
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def _through_memory(path: str | PathLike[str]) -> Iterator[io.BytesIO]:
    """Write in one go, as the writers of PDF and Excel files bury a full disk in other errors."""
    with atomic_path(path) as temporary:
        content = io.BytesIO()
        yield content
        # A view in place of this copy crashes Python 3.12 once a write has failed.
        temporary.write_bytes(content.getvalue())


def check_figure_path(path: str | PathLike[str]) -> None:
    """Refuse a name that `save_figure` cannot write."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot save a figure as {path}: end the name in .png, .svg or .pdf.")


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write a figure as PNG at 300 dpi, SVG or PDF, according to the ending of `path`."""
    check_figure_path(path)
    with _through_memory(path) as content:
        figure.savefig(content, dpi=300, format=Path(path).suffix[1:].lower())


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

    Parameters
    ----------
    result : result or DataFrame
        Anything with a ``to_frame()`` method, such as what `cross_validate` returns.
    path : path
        The file, which appears whole or not at all. A write-protected one is not replaced.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> from chemclass import export
    >>> path = pathlib.Path(tempfile.mkdtemp(), "oils.csv")
    >>> export(pd.DataFrame({"oil": ["a"], "acid": [0.3]}), path)
    >>> path.read_text("utf-8-sig").split()
    ['oil,acid', 'a,0.3']
    """
    import pandas as pd

    check_table_path(path)
    suffix = Path(path).suffix.lower()
    if not hasattr(result, "to_frame") and not isinstance(result, pd.DataFrame):
        raise TypeError(f"export takes a result or a DataFrame, not {type(result).__name__}.")
    frame = result if isinstance(result, pd.DataFrame) else result.to_frame()
    index = any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex)
    if suffix == ".xlsx":
        with _through_memory(path) as content, _failing_once():
            _write_excel(frame, content, index, path)
        return
    with atomic_path(path) as temporary:
        # Without the byte-order mark, Excel misreads accented letters.
        _inert(frame).to_csv(temporary, sep=_SEPARATORS[suffix], index=index, encoding="utf-8-sig")


@contextmanager
def _failing_once() -> Iterator[None]:
    """Close the temporary files that openpyxl drops on a full disk, which would complain later."""
    try:
        yield
    except OSError as error:
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
        try:
            cause: BaseException | None = error
            while cause:
                traceback.clear_frames(cause.__traceback__)
                cause = cause.__context__
            gc.collect()
        finally:
            sys.unraisablehook = hook
        raise


def _write_excel(frame: pd.DataFrame, content: io.BytesIO, index: bool, path: object) -> None:
    import pandas as pd
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) >= _EXCEL_ROWS or frame.shape[1] + index > _EXCEL_COLUMNS:
        raise InputError(f"Cannot export to {path}: the table is too large for Excel. Use .csv.")
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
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
