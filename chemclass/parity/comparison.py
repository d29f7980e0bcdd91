"""Comparing our results with the toolbox's, field by field."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from chemclass.measures.display import Printed, Summary
from chemclass.parity.allowances import Allowances, Array, Context

if TYPE_CHECKING:
    import pandas as pd

AGREES, DIFFERS, KNOWN, UNCHECKED = "agrees", "DIFFERS", "known difference", "not checked"
_FILLED_IN_LATER = ("cv", "variable_labels", "sample_labels", "class_labels", "class_string")
_MOST_SAMPLES = 20


class Field(NamedTuple):
    """One field's verdict and largest absolute difference; `samples`, from 1, changed class."""

    field: str
    verdict: str
    difference: float = np.nan
    note: str = ""
    samples: tuple[int, ...] = ()


@dataclass(frozen=True, repr=False)
class Comparison(Printed):
    """The verdict on every field. `sources` says what each struct was computed from."""

    fields: tuple[Field, ...]
    title: str = "Comparison with the toolbox"
    sources: tuple[str, ...] = ()

    @property
    def differences(self) -> list[Field]:
        return [field for field in self.fields if field.verdict == DIFFERS]

    @property
    def passed(self) -> bool:
        """Tell whether something was checked, and nothing differs."""
        return not self.differences and any(field.verdict == AGREES for field in self.fields)

    def __bool__(self) -> bool:
        return self.passed

    def to_frame(self) -> "pd.DataFrame":
        """Give a row for each field."""
        import pandas as pd

        return pd.DataFrame(list(self.fields), columns=list(Field._fields)).set_index("field")

    def summary(self) -> Summary:
        rows = [
            [f.field, "" if np.isnan(f.difference) else f"{f.difference:.2g}", f.verdict]
            for f in self.fields
        ]
        by_note: dict[str, list[str]] = {}
        for field in self.fields:
            if field.note:
                by_note.setdefault(field.note, []).append(field.field)
        notes = [f"{', '.join(names)}: {note}." for note, names in by_note.items()]
        verdicts = [field.verdict for field in self.fields]
        outcome = "PASSED" if self.passed else "FAILED" if self.differences else "NOTHING CHECKED"
        counts = (
            f"{outcome}. Fields that agree: {verdicts.count(AGREES)}; that differ: "
            f"{verdicts.count(DIFFERS)}; known differences: {verdicts.count(KNOWN)}; "
            f"not checked: {verdicts.count(UNCHECKED)}."
        )
        header = ["field", "largest difference", "verdict"] if rows else []
        return Summary(self.title, header, rows, [*self.sources, *notes, counts])


def compare(ours: Any, theirs: Any) -> Comparison:
    """Compare a struct, a workspace or an array from chemclass with the toolbox's.

    Counts and assignments must be equal, and other numbers agree to 1e-7 of their field's largest.

    >>> compare({"class_pred": [1, 2], "er": 0.1}, {"class_pred": [1, 0], "er": 0.1})
    Comparison with the toolbox
    field       largest difference  verdict
    class_pred                   2  DIFFERS
    er                           0   agrees
    class_pred: the class differs for sample 2.
    FAILED. Fields that agree: 1; that differ: 1; known differences: 0; not checked: 0.
    """
    if not isinstance(ours, Mapping) or not isinstance(theirs, Mapping):
        ours, theirs = {"value": ours}, {"value": theirs}
    return Comparison(tuple(struct_fields(ours, theirs, "", Context())))


def assert_same(ours: Any, theirs: Any) -> None:
    """Raise an AssertionError that lists the differing fields, unless `compare` passes."""
    if not (result := compare(ours, theirs)):
        raise AssertionError(Comparison(tuple(result.differences or result.fields)))


def struct_fields(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str, context: Context
) -> Iterator[Field]:
    """Judge every field of two structs; `prefix` comes before their names."""
    rules = Allowances(ours, theirs, context.within(ours, theirs))
    old_name = {"settings": "set"} if "set" in theirs and "set" not in ours else {}
    by_their_names = {old_name.get(name, name): value for name, value in ours.items()}
    for name, value in theirs.items():
        path = f"{prefix}{name}"
        if name in by_their_names:
            yield from _value_fields(name, by_their_names[name], value, path, rules)
        elif name in ("eigmat", "Tmat"):
            yield Field(path, KNOWN, note="leftovers of the toolbox's SVD, which chemclass omits")
        else:
            yield Field(path, UNCHECKED, note="only the toolbox's struct has it")
    for name in by_their_names:
        if name not in theirs:
            yield Field(f"{prefix}{name}", UNCHECKED, note="only chemclass's struct has it")


def _value_fields(
    name: str, ours: Any, theirs: Any, path: str, rules: Allowances
) -> Iterator[Field]:
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        yield from struct_fields(ours, theirs, f"{path}.", rules.context)
        return
    a, b = _array(ours), _array(theirs)
    if not a.size and not b.size:
        return
    if not a.size and name in _FILLED_IN_LATER:
        yield Field(path, UNCHECKED, note="it was filled in after the fit")
    elif a.dtype != object and b.dtype != object:
        yield _number_field(name, a, b, path, rules)
    elif a.shape != b.shape:
        yield _shape_field(path, a, b)
    elif all(isinstance(cell, Mapping | np.ndarray) for cell in a.flat) and a.ndim:
        for number, cells in enumerate(zip(a.flat, b.flat, strict=True), 1):
            yield from _value_fields(name, *cells, f"{path}{{{number}}}", rules)
    else:
        pairs = enumerate(zip(a.flat, b.flat, strict=True), 1)
        unequal = [(i, x, y) for i, (x, y) in pairs if not np.array_equal(x, y)]
        notes = (f"element {i} is {x!r:.40} here and {y!r:.40} there" for i, x, y in unequal)
        yield Field(path, DIFFERS if unequal else AGREES, note=next(notes, ""))


def _array(value: Any) -> Array:
    """Give numbers as floats and anything else as objects, without axes of length 1."""
    try:
        array = np.asarray(value)
    except ValueError:  # Matrices of unequal sizes make a cell.
        array = np.fromiter(value, object)
    if array.dtype.kind in "OUT" and not all(isinstance(c, Number | None) for c in array.flat):
        is_text = all(isinstance(cell, str) for cell in array.flat)
        return array.astype(object).squeeze() if is_text else array
    return array.astype(complex if array.dtype.kind == "c" else float, copy=False).squeeze()


def _shape_field(path: str, a: Array, b: Array) -> Field:
    here, there = ("×".join(map(str, value.shape)) or "1" for value in (a, b))
    return Field(path, DIFFERS, np.inf, f"the size is {here} here and {there} there")


def _number_field(name: str, a: Array, b: Array, path: str, rules: Allowances) -> Field:
    a, b = rules.aligned(name, a, b)
    field = _measured(name, a, b, path, rules)
    if field.verdict == AGREES:
        note = rules.divides_by_noise(name, a, b)
        return field._replace(verdict=KNOWN, note=note) if note else field
    if known := rules.known(name, a, b):
        note, a, b = known
        if _measured(name, a, b, path, rules).verdict == AGREES:
            return Field(path, KNOWN, note=note)
    return field


def _measured(name: str, a: Array, b: Array, path: str, rules: Allowances) -> Field:
    if a.shape != b.shape:
        return _shape_field(path, a, b)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0.0, np.abs(a - b))
    largest, wrong = float(gaps.max()), ~(gaps <= rules.tolerance(name, b))
    if not wrong.any():
        return Field(path, AGREES, largest)
    if name not in ("class_calc", "class_pred"):
        return Field(path, DIFFERS, largest, "one side is NaN" if np.isnan(largest) else "")
    samples = tuple((np.flatnonzero(wrong) + 1).tolist())
    more = f" and {len(samples) - _MOST_SAMPLES} more" * (len(samples) > _MOST_SAMPLES)
    listed = f"sample{'s' * (len(samples) > 1)} {', '.join(map(str, samples[:_MOST_SAMPLES]))}"
    return Field(path, DIFFERS, largest, f"the class differs for {listed}{more}", samples)
