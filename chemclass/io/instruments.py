"""Instrument files. All that depends on the library `openreadout` stands here."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import InputError
from chemclass.io.cells import MAX_CELLS
from chemclass.io.wording import listed

# OPUS numbers its files: sample.0, sample.1.
_ENDING = re.compile(r"\.(?:j?dx|jcm|jcamp|spc|spa|sp|wdf|\d{1,4})", re.I)
_OPUS_START = b"\x0a\x0a\xfe\xfe"
# The results that an OPUS file may hold beside its raw signals, the most usual first.
_OPUS_RESULTS = ("absorbance", "reflectance", "transmittance", "kubelka", "raman", "atr")
_MOST_PER_BYTE = 100


class Spectra(NamedTuple):
    """The spectra of one file, a row each, with what is known of their units."""

    axis: NDArray[np.float64]
    values: NDArray[np.float64]
    axis_quantity: str = ""
    quantity: str = ""
    #: The first cell of text among the values.
    text: str = ""


def is_instrument_file(path: Path) -> bool:
    """Tell by the ending and, where that is only a number, by the first bytes."""
    if not path.suffix[1:].isdigit():
        return bool(_ENDING.fullmatch(path.suffix))
    with path.open("rb") as file:
        return file.read(len(_OPUS_START)) == _OPUS_START


def read_instrument_file(path: Path) -> Spectra:
    """Read a JCAMP-DX, SPC, OPUS, OMNIC, PerkinElmer or Renishaw file."""
    try:
        import openreadout
    except ImportError:
        raise InputError(
            f'{path} is an instrument file. To read those: pip install "chemclass[instruments]"'
        ) from None
    path.stat()  # A file that is not there gets the usual error.
    try:
        with openreadout.File(path) as file:
            return _spectra(path, file)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Damage can raise any type, and Rust's is no Exception.
        raise _damaged(path, listed([error])[:120]) from error


def _damaged(path: Path, reason: str) -> InputError:
    return InputError(
        f"{path} is cut short, damaged or of a kind that is not read ({reason}). "
        "Export it again from the instrument's program, or as text."
    )


def _spectra(path: Path, file: Any) -> Spectra:
    traces = [trace for trace in file.traces if "axis" in trace["extra"]]
    if file.format == "bruker-opus":
        traces = [_opus_result(path, traces)]
    if not traces:
        raise InputError(f"{path} holds no spectrum.")
    kinds = {(_quantity(trace), str(trace["extra"]["axis"])) for trace in traces}
    if len(kinds) > 1 and file.format == "jcamp-dx":
        raise InputError(
            f"{path} holds blocks with different axes or units: "
            f"{listed(trace['name'] for trace in traces)}. Export one spectrum per file."
        )
    # Other formats put the spectrum first, and its background or interferogram after it.
    traces = traces if len(kinds) == 1 else traces[:1]
    # A damaged header can claim billions of points; no real file packs them this tightly.
    count = sum(trace["sample_count"] * trace["sweep_count"] for trace in traces)
    if count > min(MAX_CELLS, _MOST_PER_BYTE * path.stat().st_size):
        raise _damaged(path, f"it claims {count:,} values")
    axis = np.asarray(file.trace_axis(traces[0]["index"]), dtype=np.float64)
    rows = []
    for trace in traces:
        about = trace["extra"]["axis"]
        for sweep in range(trace["sweep_count"]):
            channels = file.read_trace(trace["index"], sweep)
            if channels.shape[1] != len(axis) or about.get("size", len(axis)) != len(axis):
                raise _damaged(path, f"{channels.shape[1]} values for {len(axis)} positions")
            if about.get("irregular") and not np.array_equal(channels[about["channel"]], axis):
                raise InputError(f"{path}: its spectra have different axes. Export them apart.")
            # An uneven axis comes as the first channel; NMR has the imaginary part last.
            names = [channel["name"] for channel in trace["channels"]]
            rows.append(channels[names.index("real") if "real" in names else -1])
    if len(axis) < 2 or not rows or not np.isfinite(axis).all():
        raise InputError(f"{path} holds no spectrum.")
    unit = str(traces[0]["extra"]["axis"].get("unit") or "").lower()
    unit = "nm" if unit == "nanometers" else unit
    return Spectra(
        axis, np.array(rows), unit if unit in ("nm", "1/cm") else "", _quantity(traces[0])
    )


def _opus_result(path: Path, traces: list[Any]) -> Any:
    for wanted in _OPUS_RESULTS:
        for trace in traces:
            if trace["name"].lower().startswith(wanted):
                return trace
    raise InputError(
        f"{path} holds no absorbance, reflectance or other finished spectrum, only: "
        f"{listed(trace['name'] for trace in traces)}. Compute it in OPUS and save the file."
    )


def _quantity(trace: Any) -> str:
    """Name what was measured, if it is one of the quantities that must not be mixed."""
    said = trace["extra"].get("y_quantity") or trace["channels"][-1].get("unit") or ""
    return said.lower() if said.lower() in _OPUS_RESULTS[:3] else ""
