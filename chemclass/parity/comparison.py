"""Comparing our results with the toolbox's, field by field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from chemclass.algebra.arrays import Bools
from chemclass.errors import Message
from chemclass.measures.display import Printed, Summary
from chemclass.parity.allowances import Allowances, Array, Context
from chemclass.toolbox.stored import DA_TYPES, OLD_NAMES

if TYPE_CHECKING:
    import pandas as pd

AGREES, DIFFERS, KNOWN, UNCHECKED = "agrees", "DIFFERS", "known difference", "not checked"
ROUNDING = "decided by rounding"
ASSIGNMENTS = ("class_calc", "class_pred")
RATES = ("sn", "sp", "er", "ner", "not_ass", "sensitivity", "specificity")
_FILLED_IN_LATER = ("cv", "variable_labels", "sample_labels", "class_labels", "class_string")
_MOST_SAMPLES = 20


class Field(NamedTuple):
    """One field's verdict and largest absolute difference, and the `samples` concerned, from 1."""

    field: str
    verdict: str
    difference: float = np.nan
    note: str = ""
    samples: tuple[int, ...] = ()


def differing(fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if field.verdict == DIFFERS]


class Numbers(NamedTuple):
    """A numeric field as it was compared, and which of its elements are out of tolerance."""

    name: str
    ours: Array
    theirs: Array
    tolerance: Any
    wrong: Bools


class Judged(NamedTuple):
    """The verdicts on a struct, and its numeric fields by path."""

    fields: list[Field]
    numbers: dict[str, Numbers]

    @property
    def differences(self) -> list[Field]:
        return differing(self.fields)


@dataclass(frozen=True, repr=False)
class Comparison(Printed):
    """The result of `parity` or `compare`: a verdict on every field.

    It prints as a table, and is true if it has `passed`.

    Attributes
    ----------
    fields : tuple
        For each field, its path `field`, its `verdict`, the largest absolute `difference`, a
        `note` with the reason, and the numbers (from 1) of the `samples` concerned. The verdict is
        "agrees", "DIFFERS", "decided by rounding", "known difference" or "not checked".
    title : str
        The heading of the table.
    sources : tuple of str
        What each struct was computed from.

    Examples
    --------
    >>> from chemclass.toolbox import compare
    >>> result = compare({"er": 0.1, "ner": 0.9}, {"er": 0.1, "ner": 0.8})
    >>> result.passed, [field.field for field in result.differences]
    (False, ['ner'])
    """

    fields: tuple[Field, ...]
    title: str = "Comparison with the toolbox"
    sources: tuple[str, ...] = ()

    @property
    def differences(self) -> list[Field]:
        """The fields whose verdict is "DIFFERS"."""
        return differing(self.fields)

    @property
    def passed(self) -> bool:
        """Whether something was checked, and nothing differs."""
        return not self.differences and any(field.verdict == AGREES for field in self.fields)

    def __bool__(self) -> bool:
        return self.passed

    def to_frame(self) -> "pd.DataFrame":
        """Return the verdicts as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each field, with `verdict`, `difference`, `note` and `samples`.
        """
        import pandas as pd

        return pd.DataFrame(list(self.fields), columns=list(Field._fields)).set_index("field")

    def summary(self) -> Summary:
        """Return the printout as a table of strings.

        Returns
        -------
        Summary
            Its title, header, rows and notes.
        """
        rows = [
            [f.field, "" if np.isnan(f.difference) else f"{f.difference:.2g}", f.verdict]
            for f in self.fields
        ]
        by_note: dict[str, list[str]] = {}
        for field in self.fields:
            if field.note:
                by_note.setdefault(field.note, []).append(field.field)
        notes = [Message(f"{', '.join(names)}: ", note, ".") for note, names in by_note.items()]
        verdicts = [field.verdict for field in self.fields]
        outcome = "PASSED" if self.passed else "FAILED" if self.differences else "NOTHING CHECKED"
        rounded = f"{ROUNDING}: {verdicts.count(ROUNDING)}; " * (ROUNDING in verdicts)
        counts = (
            f"{outcome}. Fields that agree: {verdicts.count(AGREES)}; that differ: "
            f"{verdicts.count(DIFFERS)}; {rounded}known differences: {verdicts.count(KNOWN)}; "
            f"not checked: {verdicts.count(UNCHECKED)}."
        )
        header = ["field", "largest difference", "verdict"] if rows else []
        return Summary(self.title, header, rows, [*self.sources, *notes, counts])


def compare(ours: Any, theirs: Any) -> Comparison:
    """Compare a struct, a workspace or an array from chemclass with the toolbox's.

    Counts and assignments must be equal, and other numbers agree to 1e-7 of their field's largest.
    Ties that rounding decides count as differences here: only `parity`, which computes the results
    again, can recognise them.

    Parameters
    ----------
    ours : struct, dict or array
        The result from chemclass.
    theirs : struct, dict or array
        The toolbox's result, as `load` gives it.

    Returns
    -------
    Comparison
        The verdict on every field. It is true if something was checked and nothing differs.

    Examples
    --------
    >>> from chemclass.toolbox import compare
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
    return Comparison(tuple(judge_structs(ours, theirs, "", Context()).fields))


def assert_same(ours: Any, theirs: Any) -> None:
    """Check, in a test of your own, that `compare` passes.

    Parameters
    ----------
    ours : struct, dict or array
        The result from chemclass.
    theirs : struct, dict or array
        The toolbox's result, as `load` gives it.

    Raises
    ------
    AssertionError
        If a field differs, or none could be compared. The message lists the fields.

    Examples
    --------
    >>> from chemclass.toolbox import assert_same
    >>> assert_same({"er": 0.1}, {"er": 0.1 + 1e-12})
    """
    if not (result := compare(ours, theirs)):
        raise AssertionError(Comparison(tuple(result.differences or result.fields)))


def name_samples(samples: Sequence[int]) -> str:
    """List the first samples, and count the rest."""
    more = f" and {len(samples) - _MOST_SAMPLES} more" * (len(samples) > _MOST_SAMPLES)
    return f"sample{'s' * (len(samples) > 1)} {', '.join(map(str, samples[:_MOST_SAMPLES]))}{more}"


def judge_structs(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str, context: Context
) -> Judged:
    """Judge every field of two structs; `prefix` comes before their names."""
    judged = Judged([], {})
    for field, numbers in _struct_fields(ours, theirs, prefix, context):
        judged.fields.append(field)
        if numbers is not None:
            judged.numbers[field.field] = numbers
    return judged


_Verdicts = Iterator[tuple[Field, Numbers | None]]


def _struct_fields(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str, context: Context
) -> _Verdicts:
    rules = Allowances(ours, theirs, context.within(ours, theirs))
    old = {new: old for old, new in OLD_NAMES.items() if old in theirs and old not in ours}
    our_names = {old.get(name, name): name for name in ours}
    for name, value in theirs.items():
        path = f"{prefix}{name}"
        if name in our_names:
            yield from _value_fields(our_names[name], ours[our_names[name]], value, path, rules)
        elif name in ("eigmat", "Tmat"):
            note = "leftovers of the toolbox's SVD, which chemclass omits"
            yield Field(path, KNOWN, note=note), None
        else:
            yield Field(path, UNCHECKED, note="only the toolbox's struct has it"), None
    for name in our_names:
        if name not in theirs:
            yield Field(f"{prefix}{name}", UNCHECKED, note="only chemclass's struct has it"), None


def _value_fields(name: str, ours: Any, theirs: Any, path: str, rules: Allowances) -> _Verdicts:
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        yield from _struct_fields(ours, theirs, f"{path}.", rules.context)
        return
    a, b = _array(ours), _array(theirs)
    if not a.size and not b.size:
        return
    if not a.size and name in _FILLED_IN_LATER:
        yield Field(path, UNCHECKED, note="it was filled in after the fit"), None
    elif a.dtype != object and b.dtype != object:
        yield _number_field(name, a, b, path, rules)
    elif a.shape != b.shape:
        yield _shape_field(path, a, b), None
    elif all(isinstance(cell, Mapping | np.ndarray) for cell in a.flat) and a.ndim:
        for number, cells in enumerate(zip(a.flat, b.flat, strict=True), 1):
            yield from _value_fields(name, *cells, f"{path}{{{number}}}", rules)
    elif name == "type" and b.tolist() == "da" and ours in DA_TYPES:
        yield Field(path, KNOWN, note="chemclass 0.1 called every discriminant model 'da'"), None
    else:
        pairs = enumerate(zip(a.flat, b.flat, strict=True), 1)
        unequal = [(i, x, y) for i, (x, y) in pairs if not np.array_equal(x, y)]
        notes = (f"element {i} is {x!r:.40} here and {y!r:.40} there" for i, x, y in unequal)
        yield Field(path, DIFFERS if unequal else AGREES, note=next(notes, "")), None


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


def _number_field(
    name: str, a: Array, b: Array, path: str, rules: Allowances
) -> tuple[Field, Numbers | None]:
    a, b = rules.aligned(name, a, b)
    field, numbers = _measured(name, a, b, path, rules)
    if field.verdict == AGREES:
        note = rules.divides_by_noise(name, a, b)
        return (field._replace(verdict=KNOWN, note=note) if note else field), numbers
    if known := rules.known(name, a, b):
        note, a, b = known
        rest, numbers = _measured(name, a, b, path, rules)
        if rest.verdict == AGREES:
            return Field(path, KNOWN, note=note), numbers
    return field, numbers


def _measured(
    name: str, a: Array, b: Array, path: str, rules: Allowances
) -> tuple[Field, Numbers | None]:
    if a.shape != b.shape:
        return _shape_field(path, a, b), None
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0.0, np.abs(a - b))
    tolerance = rules.tolerance(name, b)
    largest, wrong = float(gaps.max()), np.asarray(~(gaps <= tolerance))
    numbers = Numbers(name, a, b, tolerance, wrong)
    if not wrong.any():
        return Field(path, AGREES, largest), numbers
    if name not in ASSIGNMENTS:
        return Field(path, DIFFERS, largest, "one side is NaN" * bool(np.isnan(largest))), numbers
    samples = tuple((np.flatnonzero(wrong) + 1).tolist())
    note = f"the class differs for {name_samples(samples)}"
    return Field(path, DIFFERS, largest, note, samples), numbers
