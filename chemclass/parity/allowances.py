"""What may differ between our struct and the toolbox's: rounding, and the known differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Bools, Floats
from chemclass.algebra.thresholds import GRID_STEPS, NormalCurves
from chemclass.toolbox.plsda_thresholds import CURVE_FIELDS
from chemclass.toolbox.stored import pca_of, settings_of
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.underflow import LEAST_SD, underflows

TOLERANCE = 1e-7
RESIDUAL_FLOOR = 1e-9
_NO_RESIDUALS, _RESPONSE_ROUNDING = 1e-20, 1e-14
Fields = Mapping[str, Any]
Array = NDArray[Any]

_COUNTS = ("class", "class_calc", "class_pred", "class_classmodelling", "conf_mat", "neighbors")
_BY_VARIABLE = ("P", "W", "b", "L", "Tcont", "Qcont", "Tcont_pred", "Qcont_pred", "Xclass", "Efull")
_DROPPED = "under 'scal' the toolbox drops constant columns, which chemclass keeps as zeros"


@dataclass(frozen=True)
class Context:
    """What a model settles for its parts and predictions. Without `signs` they are still free."""

    signs: Floats | None = None
    auc_tolerance: float = 0.0

    def within(self, ours: Fields, theirs: Fields) -> "Context":
        """Give the context for the fields of a struct, or for the variables of a workspace."""
        if "type" in ours:
            member = np.asarray(_settings(ours).get("class_classmodelling", ()))
            others = np.count_nonzero(member == 0)
            return Context(_signs(ours, theirs), 1 / others if others else 0.0)
        models = [name for name, v in ours.items() if isinstance(v, Mapping) and "class_calc" in v]
        if len(models) == 1 and isinstance(theirs.get(models[0]), Mapping):
            return self.within(ours[models[0]], theirs[models[0]])
        return self if self.signs is not None else Context(_signs(ours, theirs), self.auc_tolerance)


def _settings(struct: Fields) -> Fields:
    return settings_of(Struct(struct))


def _column_signs(ours: Any, theirs: Any, n_rows: int) -> Floats | None:
    if not np.size(ours) or np.size(ours) != np.size(theirs):
        return None
    products = np.reshape(ours, (n_rows, -1)) * np.reshape(theirs, (n_rows, -1))
    signs: Floats = np.where(products.sum(axis=0) < 0, -1.0, 1.0)
    return signs


def _signs(ours: Fields, theirs: Fields) -> Floats | None:
    """Give the one sign of each component that turns our fields into theirs."""
    if (here := pca_of(ours)) and (there := pca_of(theirs)):
        ours, theirs = here, there
    n_rows = np.size(ours.get("Thot", 0))
    signs = _column_signs(ours.get("T", ()), theirs.get("T", ()), n_rows)
    if signs is not None and "yc" in ours:
        sizes = np.sum(_settings(ours).get("y", [[1, 1]]), axis=0)
        is_free = np.count_nonzero(sizes) == 2 == np.sum(sizes == sizes.max())
        is_free &= np.size(ours["yc"]) == len(sizes) * n_rows
        signs[: 1 if is_free else None] = 1
    return signs


@dataclass(frozen=True)
class Allowances:
    """The rules for the fields of one pair of structs."""

    ours: Fields
    theirs: Fields
    context: Context

    def aligned(self, name: str, a: Array, b: Array) -> tuple[Array, Array]:
        """Give both values without what rounding decides: signs, and the end of a sweep."""
        signs = self.context.signs
        if name in ("sn", "sp", "thr_val"):
            return _aligned_sweeps(name, a, b)
        if name in ("S", "L", "Lstd") and "S" in self.ours:
            # The sign of a canonical variate is as free as that of a principal component.
            n_rows = np.size(self.ours.get("class_calc", self.ours.get("class_pred", 0)))
            a = _flipped(a, _column_signs(self.ours["S"], self.theirs.get("S", ()), n_rows))
            return (a if name == "S" else _flipped(a.T, signs).T), b
        is_pls = name in ("P", "U", "Q", "W") and "yc" in self.ours
        return (_flipped(a, signs) if is_pls or name in ("T", "L", "Tpred", "Xclass") else a), b

    def tolerance(self, name: str, b: Array) -> Any:
        """Give the largest difference that counts as agreement, for all elements or for each."""
        if name in _COUNTS:
            return 0.0
        sizes = np.where(np.isfinite(b), np.abs(b), 0.0)
        if name == "P" and "T" not in self.ours:
            return TOLERANCE * np.maximum(sizes, np.finfo(float).smallest_normal)
        plain = TOLERANCE * sizes.max()
        if name.startswith(("Qres", "Qcont")) and name != "Qres_reduced":
            return max(plain, RESIDUAL_FLOOR)
        if name in ("thr", "class_thr") and self.ours.keys() >= set(CURVE_FIELDS):
            curves = NormalCurves(*(np.ravel(self.ours[field]) for field in CURVE_FIELDS))
            step = (curves.member_mean - curves.other_mean) / GRID_STEPS
            return plain + np.where(underflows(np.ravel(self.ours[name]), curves), 2 * step, 0)
        return plain + (self.context.auc_tolerance if name == "auc" else 0)

    def known(self, name: str, a: Array, b: Array) -> tuple[str, Array, Array] | None:
        """Name a known difference that applies, and give what is left to compare."""
        ours, theirs = self.ours, self.theirs
        if name == "rmsec" and "class_pred" in ours and a.size > b.size == 1:
            reason = "the toolbox compares class numbers with the first response; ours is by class"
            return reason, b, b
        if name in _BY_VARIABLE and a.size > b.size:
            axis = -1 if name.startswith(("Tcont", "Qcont", "Xclass")) else 0
            sizes = np.abs(np.moveaxis(a, axis, 0)).reshape(a.shape[axis], -1).max(axis=1)
            kept = np.arange(len(a)) < b.size if name == "Efull" else sizes > 1e-14 * sizes.max()
            if sizes[~kept].max(initial=0) <= 1e-14 * sizes.max():
                return _DROPPED, np.squeeze(a.compress(kept, axis)), b
        if name == "ran" and np.size(ours.get("Efull", ())) > np.size(theirs.get("Efull", ())) == b:
            return _DROPPED, b, b
        if a.shape != b.shape:
            return None
        if name in (*CURVE_FIELDS, "thr", "sn", "sp") and a.ndim and "class" in ours:
            has_samples = np.isin(np.arange(1, a.shape[-1] + 1), ours["class"])
            if a.shape[-1] == np.max(ours["class"]) and not has_samples.all():
                reason = "the curves and threshold of a class number without samples are 0/0"
                return reason, np.where(has_samples, a, b), b
        if name == "a" and np.size(ours.get("m", ())) == np.size(ours.get("M", ())) == a.size:
            noise = 1e-13 * np.maximum(np.abs(ours["m"]), np.abs(ours["M"]))
            reason = "the means of centred data are rounding errors"
            return reason, np.where(np.abs(a - b) <= noise, b, a), b
        if name == "qlim" and a < _NO_RESIDUALS:
            reason = "the components leave no residuals, so the Q limit is a rounding error or 0/0"
            return reason, np.where(np.abs(b) >= _NO_RESIDUALS, a, b), b
        if name in (*CURVE_FIELDS, "rmsec"):
            reason = "the responses fit the classes down to rounding errors"
            is_least = (a == LEAST_SD) & (b >= 0) & (b <= LEAST_SD)
            return reason, np.where(is_least | (np.abs(a - b) <= _RESPONSE_ROUNDING), b, a), b
        if "er" in ours and "settings" in ours and a.ndim == 1:
            past = _past_rank(ours)
            if past.shape == a.shape:
                reason = "past a fold's rank the toolbox's figures are noise, and ours are NaN"
                return reason, np.where(past, b, a), b
        return None

    def divides_by_noise(self, name: str, a: Array, b: Array) -> str | None:
        """Name the known difference of a constant column's sd, which is far below the tolerance."""
        kind = self.ours.get("pret_type", self.ours.get("preprocess_columns"))
        if name == "s" and kind in ("auto", "scal") and a.shape == b.shape and b[a == 0].any():
            return (
                "the toolbox divides a constant column by the rounding error of its sd, and "
                "chemclass sets it to 0; remove the column to get the same numbers"
            )
        return None


def _flipped(a: Array, signs: Floats | None) -> Array:
    if signs is None or a.size % len(signs):
        return a
    flipped: Array = (a.reshape(-1, len(signs)) * signs).reshape(a.shape)
    return flipped


def _past_rank(selection: Fields) -> Bools:
    names = selection.keys() & {"er", "ner", "not_ass", "sensitivity", "specificity"}
    blank = np.isnan(np.array([np.ravel(selection[name]) for name in names])).all(axis=0)
    return np.logical_and.accumulate(np.ravel(blank)[::-1])[::-1]


def _aligned_sweeps(name: str, a: Array, b: Array) -> tuple[Array, Array]:
    """Take over the toolbox's last rows, as far as rounding could have produced them.

    They sit on a sample's own value, and a sweep for several classes has 100 or 101 of them.
    """
    if a.ndim != b.ndim or not a.ndim or {max(a.shape), max(b.shape)} - {100, 101}:
        return a, b
    a, b = (np.moveaxis(v, int(np.argmax(v.shape)), 0) for v in (a, b))
    a, b = (np.concatenate([v, np.zeros((101 - len(v), *v.shape[1:]))]) for v in (a, b))
    if a.shape != b.shape or (name == "thr_val" and a.ndim == 1):
        return a, b
    if name == "thr_val":
        a[100] = np.where(b[100] == 0, 0, 2 * a[99] - a[98])
        return a, b
    first = 100 if a.ndim == 1 else 99
    low, high = (a[first - 1], 1) if name == "sn" else (0, a[first - 1])
    a[first:] = np.clip(b[first:], low, high)
    if a.ndim > 1:
        a[100] = np.where((b[100] == 0) | (name == "sp"), 0, 1)
    return a, b
