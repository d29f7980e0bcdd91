"""Row treatments, named by text so that one form serves Python, the command line and files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chemclass.algebra.arrays import Floats, ratio_or_zero

RowTreatment = str | Sequence[str] | None
_PLAIN = ("impute", "snv", "msc", "der1", "der2", "log10")
_LEARNT = ("impute", "msc")
_SAVGOL = re.compile(r"savgol:(\d+):(\d+)(?::(\d+))?")


def parse_steps(treatment: RowTreatment) -> tuple[str, ...]:
    """Check a row treatment, such as "snv+der1" or ["snv", "der1"], and list its steps."""
    parts = treatment if isinstance(treatment, list | tuple) else [treatment]
    names = [name.strip() for part in parts for name in re.split("[+,]", str(part).lower())]
    steps = tuple(name for name in names if name != "none")
    for step in steps:
        if step not in _PLAIN:
            _savgol_settings(step)
    if "impute" in steps[1:]:
        raise ValueError(f"row_treatment={treatment!r}: 'impute' must be the first step.")
    return steps


def needs_positive(steps: Sequence[str]) -> bool:
    """Tell whether the logarithm is taken of the data as they come."""
    return [step for step in steps if step != "impute"][:1] == ["log10"]


def learns(steps: Sequence[str]) -> bool:
    """Tell whether a step depends on the training set, and so must be refitted in each fold."""
    return any(step in _LEARNT for step in steps)


@dataclass(frozen=True, eq=False)
class Rows:
    """The steps, each with the reference row that it learnt, if any."""

    steps: tuple[str, ...]
    references: tuple[Floats | None, ...]

    @classmethod
    def learn(cls, X: Floats, steps: tuple[str, ...]) -> tuple["Rows", Floats]:
        """Give the learnt treatment and the treated rows."""
        references = []
        for step in steps:
            reference = None
            if step in _LEARNT:
                reference = _column_medians(X) if step == "impute" else X.mean(axis=0)
            references.append(reference)
            X = _treat(X, step, reference)
        return cls(steps, tuple(references)), X

    def apply(self, X: Floats) -> Floats:
        for step, reference in zip(self.steps, self.references, strict=True):
            X = _treat(X, step, reference)
        return X


def _treat(X: Floats, step: str, reference: Floats | None) -> Floats:
    if reference is not None:
        return np.where(np.isnan(X), reference, X) if step == "impute" else _msc(X, reference)
    if step == "log10":
        if X.min() <= 0:
            raise ValueError(
                "row_treatment 'log10' needs positive values, but the step before it gives "
                f"{X.min():g}. Put 'log10' first, or drop it."
            )
        return np.log10(X)
    if step == "snv":
        deviations = _row_deviations(X)
        sd = np.sqrt(np.vecdot(deviations, deviations) / max(X.shape[1] - 1, 1))
        deviations *= ratio_or_zero(1.0, sd)[:, None]
        return deviations
    if step in ("der1", "der2"):
        _require_width(X, step, 2)
        slope: Floats = np.gradient(X, axis=1)
        return slope if step == "der1" else _treat(slope, "der1", None)

    from scipy.signal import savgol_filter

    window, order, derivative = _savgol_settings(step)
    _require_width(X, step, window)
    return np.asarray(savgol_filter(X, window, order, deriv=derivative, axis=1), dtype=float)


def _row_deviations(X: Floats) -> Floats:
    # Taking off the first value beforehand leaves a flat row at exactly 0.
    deviations = X - X[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    return deviations


def _msc(X: Floats, reference: Floats) -> Floats:
    shape = _row_deviations(reference[None])[0]
    if not shape.any():
        raise ValueError("row_treatment 'msc' needs spectra, but the mean row is flat. Drop 'msc'.")
    corrected = _row_deviations(X)
    slope = corrected @ shape / (shape @ shape)
    corrected /= np.where(slope == 0, np.inf, slope)[:, None]
    corrected += reference.mean()
    return corrected


def _column_medians(X: Floats) -> Floats:
    # A column with no value in this training set becomes constant, and so carries no weight.
    medians: Floats = np.nanmedian(np.where(np.isnan(X).all(axis=0), 1.0, X), axis=0)
    return medians


def _savgol_settings(step: str) -> tuple[int, int, int]:
    match = _SAVGOL.fullmatch(step)
    if match is None:
        raise ValueError(
            f"row_treatment {step!r} is unknown. Choose from 'none', "
            f"{', '.join(map(repr, _PLAIN))} and 'savgol:WINDOW:ORDER[:DERIVATIVE]' "
            "(such as 'savgol:15:2:1'), joined by '+'."
        )
    window, order, derivative = map(int, match.groups("0"))
    if window % 2 == 0 or not derivative <= order < window:
        raise ValueError(
            f"row_treatment {step!r} needs an odd window, an order below the window and a "
            "derivative no higher than the order, such as 'savgol:15:2:1'."
        )
    return window, order, derivative


def _require_width(X: Floats, step: str, width: int) -> None:
    if X.shape[1] < width:
        raise ValueError(
            f"row_treatment {step!r} needs at least {width} variables, but X has {X.shape[1]}. "
            "Use a narrower window, or drop this step."
        )
