"""Reading the toolbox's arguments: matrices, class vectors, and its two calling forms."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chemclass import inputs
from chemclass.algebra.arrays import Floats, Ints
from chemclass.measures.checks import check_option, check_positive
from chemclass.toolbox.measures import calc_class_string, class_numbers, is_text
from chemclass.toolbox.structs import Struct

COLUMN_TYPES = ("none", "cent", "scal", "auto", "rang")
ROW_TYPES = ("none", "snv", "msc", "der1", "der2")


def matrix(X: Any, n_variables: int | None = None, name: str = "X") -> Floats:
    """Check X. A vector is one variable, or one sample if several variables are expected."""
    if np.ndim(X) < 2 and not hasattr(X, "toarray"):
        X = np.reshape(np.asarray(X), (1, -1) if (n_variables or 1) > 1 else (-1, 1))
    values = inputs.finite_values(inputs.numeric_table(X, name), inputs.variable_names(X), name)
    if n_variables not in (None, values.shape[1]):
        raise ValueError(
            f"{name} has {values.shape[1]} variables, but the training data have {n_variables}. "
            "Give the same variables, with the samples in rows."
        )
    return values


def scalar(value: Any) -> Any:
    """Unwrap a number that MATLAB holds in a 1 × 1 array."""
    return np.asarray(value).item() if np.size(value) == 1 else value


def positive(name: str, value: Any, below: float = np.inf) -> float:
    """Check a number above 0."""
    check_positive(name, scalar(value), below)
    return float(scalar(value))


def count(name: str, value: Any, least: int = 1) -> int:
    """Check a whole number, which MATLAB holds as a double."""
    number = scalar(value)
    whole = isinstance(number, float) and number.is_integer()
    return inputs.whole_number(name, int(number) if whole else number, least)


@dataclass(frozen=True, eq=False)
class Classes:
    """A class vector as numbers from 1, with the names and the text if it was text."""

    numbers: Ints
    names: NDArray[np.object_]
    text: NDArray[np.object_]

    @classmethod
    def read(cls, classes: Any, n_rows: int, least: int = 1) -> "Classes":
        """Check a class vector, whose numbers may have gaps."""
        names = text = np.empty(0, dtype=object)
        if is_text(classes):
            text = np.asarray(classes, dtype=object).flatten()
            classes, names = calc_class_string(classes)
        numbers = class_numbers(classes, "class")
        inputs.check_length("class", len(numbers), n_rows)
        if numbers.min() < least:
            raise ValueError(
                f"class must number the classes from 1, but holds {np.unique(numbers).tolist()}: "
                "0 means not assigned. Add 1, or pass the classes as text."
            )
        return cls(numbers, names, text)

    @property
    def used(self) -> Ints:
        """The numbers that have samples."""
        return np.flatnonzero(np.bincount(self.numbers))

    def assigned(self, field: str, codes: Ints) -> dict[str, Any]:
        return assigned_fields(field, codes, self.names)

    def stored(self, X: Floats) -> dict[str, Any]:
        """Give the training data as a model's settings keep them."""
        return {"raw_data": X.copy(), "class": self.numbers, "class_string": self.text}

    def closing_fields(self) -> dict[str, Any]:
        """Give the fields with which every model ends."""
        variable_labels, sample_labels = np.empty((2, 0), dtype=object)
        labels = Struct(
            variable_labels=variable_labels, sample_labels=sample_labels, class_labels=self.names
        )
        return {"cv": np.empty(0), "labels": labels}


def training_set(X: ArrayLike, class_: ArrayLike, least: int = 1) -> tuple[Floats, Classes]:
    values = matrix(X)
    return values, Classes.read(class_, len(values), least)


def assigned_fields(field: str, codes: Ints, names: Any) -> dict[str, Any]:
    """Give assignments as class numbers, and as text too if the classes have names."""
    fields: dict[str, Any] = {field: codes.astype(np.intp) + 1}
    if np.size(names):
        fields[f"{field}_string"] = calc_class_string(fields[field], names)
    return fields


def numbered(codes: Ints, numbers: Ints) -> Ints:
    """Turn places among these class numbers into the numbers less 1; −1 stays unassigned."""
    places: Ints = np.append(numbers - 1, -1)[codes]
    return places


def widened(values: Floats, numbers: Ints, fill: float = 0.0, axis: int = -1) -> Floats:
    """Give an axis of classes a place for every number up to the largest."""
    gaps = np.setdiff1d(np.arange(1, numbers[-1]), numbers)
    return np.insert(values, numbers.searchsorted(gaps), fill, axis) if len(gaps) else values


class Pretreatment(NamedTuple):
    """Column scaling, and the row treatment of a 6.x call; None there marks a 5.x call."""

    columns: str
    rows: str | None = None

    @classmethod
    def read(cls, pret_type: "str | Pretreatment") -> "Pretreatment":
        chosen = pret_type if isinstance(pret_type, Pretreatment) else cls(pret_type)
        check_option(chosen.field, chosen.columns, COLUMN_TYPES)
        if chosen.rows is not None:
            check_option("preprocess_rows", chosen.rows, ROW_TYPES)
        return chosen

    @classmethod
    def of_settings(cls, settings: Struct) -> "Pretreatment":
        columns = settings.get("preprocess_columns") or settings.pret_type
        return cls.read(cls(columns, settings.get("preprocess_rows")))

    @property
    def field(self) -> str:
        return "pret_type" if self.rows is None else "preprocess_columns"

    def settings(self) -> dict[str, str]:
        return ({} if self.rows is None else {"preprocess_rows": self.rows}) | {
            self.field: self.columns
        }

    def parameters(self) -> dict[str, Any]:
        """Give the same as an estimator's keywords."""
        return {"scaling": self.columns, "row_treatment": self.rows or "none"}


def positional_names(routine: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(routine).parameters
    return [name for name, p in parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]


def both_forms[Result](routine: Callable[..., Result]) -> Callable[..., Result]:
    """Let `preprocess_rows, preprocess_columns` stand in the place of `pret_type`.

    The routine receives either as a checked `Pretreatment`.
    """
    signature = inspect.signature(routine)
    names = positional_names(routine)
    place = names.index("pret_type")

    @wraps(routine)
    def call(*args: Any, **keywords: Any) -> Result:
        pair = args[place : place + 2]
        if "preprocess_columns" in keywords:
            rows = keywords.pop("preprocess_rows", "none")
            keywords["pret_type"] = Pretreatment(keywords.pop("preprocess_columns"), rows)
        elif len(pair) == 2 and all(isinstance(word, str) for word in pair):
            rows, columns = pair
            if columns in COLUMN_TYPES or rows in ROW_TYPES[1:] or len(args) > len(names):
                args = (*args[:place], Pretreatment(columns, rows), *args[place + 2 :])
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            raise TypeError(f"{routine.__name__}({', '.join(names)}): {error}.") from None
        bound.apply_defaults()
        bound.arguments["pret_type"] = Pretreatment.read(bound.arguments["pret_type"])
        return routine(*bound.args, **bound.kwargs)

    return call
