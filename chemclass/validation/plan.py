"""From a `cv` argument to checked folds."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import PredefinedSplit

from chemclass.algebra.arrays import Ints
from chemclass.algebra.folds import Fold, class_table, stratified_folds
from chemclass.errors import Argument, InputError, Message
from chemclass.inputs import whole_number
from chemclass.replicates import UNGROUPED
from chemclass.validation.data import Data
from chemclass.validation.splitters import Splitter, VenetianBlinds

DEFAULT_FOLDS = 5
_DROP = "or leave the class out with ", Argument("exclude_class"), "."
_UNGROUP = Argument("groups", UNGROUPED), " turns this off."


class SmallClassError(InputError):
    """A fold would train without one of the classes."""


@dataclass(frozen=True, eq=False)
class Plan:
    """Checked folds. They keep `groups` whole, and `notes` say what was grouped unasked."""

    folds: list[Fold]
    n_rows: int
    description: str
    stratified: bool = False
    groups: Ints | None = None
    notes: tuple[str, ...] = ()

    @property
    def units(self) -> Ints:
        """Each row's sample: its group, or the row itself."""
        return np.arange(self.n_rows) if self.groups is None else self.groups

    @cached_property
    def rows(self) -> Ints:
        """The held-out rows, joined fold after fold."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def fold_numbers(self) -> Ints:
        return np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])

    @cached_property
    def fold_of_row(self) -> Ints | None:
        """Each row's fold, if every row is held out once and trains in all the other folds."""
        if any(fold.counts is not None for fold in self.folds) or len(self.rows) != self.n_rows:
            return None
        numbers = np.full(self.n_rows, -1)
        numbers[self.rows] = self.fold_numbers
        return numbers if numbers.min() >= 0 else None

    @property
    def training_share(self) -> float:
        """The mean share of the rows that a fold trains on."""
        trained = (
            self.n_rows - len(test) if counts is None else int(np.count_nonzero(counts))
            for test, counts in self.folds
        )
        return sum(trained) / len(self.folds) / self.n_rows

    def auc_notes(self, data: Data, follows_shares: bool) -> tuple[str, ...]:
        """Warn unless each fold holds every class, in its share to within one sample."""
        if not follows_shares:
            return ()
        table = class_table(self.fold_numbers, data.codes[self.rows])
        fair = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
        if table.all() and np.abs(table - fair).max() <= np.bincount(self.units).max():
            return ()
        return (
            "The folds are not stratified and the responses follow each training fold's class "
            "shares, which biases the pooled AUC downwards. Use stratified folds, or centre X.",
        )


def is_fold_count(cv: Any) -> bool:
    """Tell whether `cv` asks for our own stratified random folds."""
    return cv is None or isinstance(cv, Integral)


def reusable(cv: Any) -> Any:
    """Give `cv` in a form that can be split more than once."""
    return list(cv) if isinstance(cv, Iterator) else cv


def make_plan(cv: Any, data: Data, rng: np.random.Generator) -> Plan:
    """Give the folds. A splitter sees the given groups alone, and so splits as it does anywhere."""
    whole, data = data, data if is_fold_count(cv) else data.as_given()
    if is_fold_count(cv):
        folds = stratified_folds(data.codes, data.groups, _fold_count(cv, data), rng)
        description = f"{len(folds)} stratified folds"
    elif isinstance(cv, Splitter):
        folds, description = list(cv._folds(data.units, data.codes)), cv._describe()
    else:
        folds = [_fold(train, test, data) for train, test in _foreign_splits(cv, data)]
        kind = f"splits by {type(cv).__name__}" if hasattr(cv, "split") else "given splits"
        description = f"{len(folds)} {kind}"
    if not folds:
        raise ValueError("cv gives no splits. Pass a number of folds or a splitter.")
    if data.groups is not None:
        paired = np.count_nonzero(class_table(data.groups, data.codes)) > data.groups.max() + 1
        description += f", {'groups' if paired else 'replicates'} kept together"
    notes = _grouping_notes(whole, folds, is_fold_count(cv))
    return checked(Plan(folds, len(data), description, is_fold_count(cv), data.groups, notes), data)


def _grouping_notes(data: Data, folds: list[Fold], applied: bool) -> tuple[str, ...]:
    if not data.found:
        return ()
    what, sizes = "; ".join(data.found), np.bincount(data.units)
    several = sizes[sizes > 1]
    count = f"{several.sum()} rows in {len(several)} group{'s' * (len(several) > 1)}"
    if applied:
        return (Message(f"Kept in one fold: {what} ({count}). ", *_UNGROUP),)
    held = (np.bincount(data.units[fold.test], minlength=len(sizes)) for fold in folds)
    if not any((rows % sizes).any() for rows in held):
        return ()
    return (
        Message(
            f"These folds separate {what} ({count}), which can bias the result. Leave out ",
            Argument("cv"),
            " to keep them together.",
        ),
    )


def checked(plan: Plan, data: Data) -> Plan:
    """Refuse folds that would train without one of the classes."""
    sizes = np.bincount(data.codes)
    for number, fold in enumerate(plan.folds, start=1):
        trained: NDArray[np.number]
        if fold.counts is None:
            trained = sizes - np.bincount(data.codes[fold.test], minlength=len(sizes))
        else:
            trained = np.bincount(data.codes, fold.counts)
        if np.count_nonzero(trained) < np.count_nonzero(sizes):
            lost = int(((trained == 0) & (sizes > 0)).argmax())
            raise SmallClassError(
                f"Class {data.classes.tolist()[lost]!r} is too small for these folds, or too "
                f"bunched: fold {number} of {plan.description} holds out all its {sizes[lost]} "
                "row(s), leaving none to train on. Use other folds, add samples, ",
                *_DROP,
            )
    return plan


def _fold_count(cv: int | None, data: Data) -> int:
    if data.groups is None:
        sizes = np.bincount(data.codes)
    else:
        sizes = np.count_nonzero(class_table(data.groups, data.codes), axis=0)
    least = int(sizes[sizes > 0].min())
    n_folds = max(2, min(DEFAULT_FOLDS, least)) if cv is None else whole_number("cv", cv, least=2)
    if least < n_folds:
        raise _too_small(data, sizes, n_folds)
    return n_folds


def _too_small(data: Data, sizes: Ints, n_folds: int) -> SmallClassError:
    """Name every class that has fewer samples, or groups, than there are folds."""
    small = (sizes > 0) & (sizes < n_folds)
    labels, counts = data.classes[small].tolist(), ", ".join(map(str, sizes[small]))
    one, least = len(labels) == 1, sizes[small].min()
    subject = f"Class {labels[0]!r} is" if one else f"Classes {str(labels)[1:-1]} are"
    if data.groups is None:
        held, regroup = f"{'it has' if one else 'they have'} {counts} sample(s)", ""
    else:
        held, regroup = (
            f"{'it lies' if one else 'they lie'} in {counts} group(s)",
            " use smaller groups,",
        )
    fewer = Message(f"Use at most {least} folds or ", Argument("cv", VenetianBlinds()), ", or add")
    unasked = Message(f" Kept in one fold: {'; '.join(data.found)}. ", *_UNGROUP)
    return SmallClassError(
        f"{subject} too small for {n_folds} stratified folds: {held}. ",
        fewer if least > 1 else "Add",
        f" samples,{regroup} or leave {'the class' if one else 'them'} out with ",
        Argument("exclude_class", ",".join(map(str, labels))),
        ".",
        unasked if data.found else "",
    )


def _foreign_splits(cv: Any, data: Data) -> Any:
    """Give (train, test) pairs."""
    cv = reusable(cv)
    pairs = isinstance(cv, Iterable) and all(isinstance(s, Sized) and len(s) == 2 for s in cv)
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or pairs):
        raise TypeError(
            f"cv={cv!r:.40} is not understood. Pass a number of folds, a splitter such as "
            "VenetianBlinds(5), or a list of (train, test) row numbers."
        )
    if not hasattr(cv, "split"):
        return cv
    if data.groups is None or not ignores_groups(cv):
        groups = None if ignores_groups(cv) or isinstance(cv, PredefinedSplit) else data.groups
        return cv.split(data.X, data.codes, groups)
    # The splitter is shown one row per group, under the group's commonest class.
    labels = class_table(data.groups, data.codes).argmax(axis=1)
    return (
        (np.isin(data.groups, train), np.isin(data.groups, test))
        for train, test in cv.split(labels[:, None], labels)
    )


def ignores_groups(cv: Any) -> bool:
    """Tell whether `cv` is one of scikit-learn's splitters that take no groups."""
    if isinstance(cv, PredefinedSplit) or not hasattr(cv, "get_metadata_routing"):
        return False
    return not cv.get_metadata_routing().consumes("split", ["groups"])


def _fold(train: Any, test: Any, data: Data) -> Fold:
    try:
        rows = np.arange(len(data))
        train, test = rows[np.asarray(train)], rows[np.asarray(test)]
    except IndexError as error:
        raise ValueError(f"cv must give row numbers of X, some for each side: {error}.") from None
    trains = np.bincount(data.units[train], minlength=len(data))[data.units[test]]
    if trains.any() or not len(test):
        raise ValueError(
            "cv must hold out at least one row in each split, and never train on a held-out row "
            "or on its replicates. Mend the splits, or pass a number of folds."
        )
    counts = np.bincount(train, minlength=len(data))
    plain = counts.max() == 1 and (counts + np.bincount(test, minlength=len(data)) == 1).all()
    return Fold(test, None if plain else counts.astype(np.min_scalar_type(counts.max())))
