"""Groups from the samples' names: the same id again, or a shared stem as in W1_a and W1_b."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Ints
from chemclass.measures.labels import is_missing
from chemclass.replicates.closeness import compare, scattered

_WORD = re.compile(r"\d+|[^\W\d_]+")
#: The parts of a name, in runs of digits or of letters, that may name the sample.
_STEMS = (
    *(slice(start, stop) for start in (0, 1, 2) for stop in (None, -1, -2, -3)),
    *(slice(stop) for stop in range(1, 6)),
)
# A name that a class has fewer of than this is a kind of sample, not an id.
_LEAST_IDS = 3
# Replicates come a few at a time. Larger sets may be batches or varieties, and need more evidence.
_FEW = 6
_PAIRS = 48


def sample_names(X: Any) -> tuple[str, ...] | None:
    """Give a DataFrame's index as text, unless it only counts rows. A gap is an empty name."""
    index = X.index if hasattr(X, "iloc") else None
    if index is None or (index.dtype.kind in "iuf" and index.is_unique):
        return None
    names = index.tolist()
    if index.nlevels > 1:
        names = ["_".join(map(str, levels)) for levels in names]
    elif index.inferred_type != "string" or index.hasnans:
        names = ["" if is_missing(name) else str(name) for name in names]
    return None if "".join(names).isdigit() and index.is_unique else tuple(names)


def _numbered(keys: Iterable[Hashable]) -> Ints:
    """Give each row the number of the first row with its key; an empty key is like no other."""
    first: dict[Hashable, int] = {}
    numbers = [first.setdefault(key or row, row) for row, key in enumerate(keys)]
    return np.array(numbers)


def _within_classes(groups: Ints, codes: Ints) -> Ints:
    keys = groups * (codes.max() + 1) + codes
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    numbers: Ints = first[inverse]
    return numbers


def _per_class(groups: Ints, codes: Ints) -> Ints:
    """Count the groups in which each class lies."""
    leads = _within_classes(groups, codes) == np.arange(len(codes))
    return np.bincount(codes[leads])


def n_groups(groups: Ints) -> int:
    return int(np.count_nonzero(np.bincount(groups)))


# A study asks several times about the same names.
@lru_cache(maxsize=2)
def same_names(names: tuple[str, ...]) -> Ints:
    return _numbered(name.strip().casefold() for name in names)


def are_ids(groups: Ints, codes: Ints) -> bool:
    """Tell repeated ids from an index that holds the class, or a property such as sex."""
    enough = _per_class(groups, codes) >= np.minimum(np.bincount(codes), _LEAST_IDS)
    return bool(2 * enough.sum() > len(enough))


@lru_cache(maxsize=2)
def _stems(names: tuple[str, ...]) -> list[tuple[Ints, bool]]:
    """Give each way to group by a part of the names, and whether that part holds a number."""
    words = [tuple(_WORD.findall(name.casefold())) for name in names]
    # Words that begin or end every name, such as a project's or a method's, tell nothing.
    for end, rest in ((0, np.s_[1:]), (-1, np.s_[:-1])):
        while min(map(len, words)) > 2 and len({name[end] for name in words}) == 1:
            words = [name[rest] for name in words]
    longest, n_names = max(map(len, words)), len(set(words))
    found = {}
    for part in {range(longest)[part]: part for part in _STEMS}.values():
        stems = [name[part] for name in words]
        if 1 < len(distinct := set(stems)) < n_names:
            groups = _numbered(stems)
            with_number = sum(any(map(str.isdigit, stem)) for stem in distinct)
            found[groups.tobytes()] = groups, 2 * with_number > len(distinct)
    return list(found.values())


def named_replicates(names: tuple[str, ...], table: NDArray[Any], codes: Ints) -> Ints | None:
    """Give the largest groups that the names suggest and the rows bear out, if there are any."""
    candidates = {}
    for across, with_number in _stems(names):
        for groups in (across, _within_classes(across, codes)):
            if (kept := _plausible(groups, codes, with_number)) is not None:
                candidates[kept.tobytes()] = kept
    found = ids = same_names(names)
    # From small groups to large, as from the scans W1_a_1 and W1_a_2 to the portions W1_a and W1_b.
    for groups in sorted(candidates.values(), key=n_groups, reverse=True):
        nests = found is ids or np.array_equal(groups[found], groups)
        if nests and _borne_out(groups, found, table, codes):
            found = groups
    return None if found is ids else found


def borne_out_ids(names: tuple[str, ...], table: NDArray[Any], codes: Ints) -> Ints | None:
    """Give the groups of a recurring name, if they are small and their rows are close."""
    ids = same_names(names)
    small = np.median(np.bincount(ids)[ids]) <= max(_FEW, codes.max() + 1)
    if n_groups(ids) == len(ids) or not (small and are_ids(ids, codes)):
        return None
    return ids if _borne_out(ids, np.arange(len(ids)), table, codes) else None


def _plausible(groups: Ints, codes: Ints, with_number: bool) -> Ints | None:
    """Refuse stems that name kinds, as in Chicken_1 and Chicken_2, and not samples."""
    counts, sizes = _per_class(groups, codes), np.bincount(groups)[groups]
    whole_class = counts[codes] == 1
    if whole_class.all() or (size := sizes[~whole_class].max()) == 1:
        return None
    least = (2 if size <= _FEW else 3) if with_number else (3 if size <= _FEW else 8)
    if counts[counts > 1].mean() < least:
        return None
    # Stems that are often a whole class name classes, also where a class model has merged some.
    alike = size > _FEW or sizes[whole_class].min(initial=len(codes)) <= _FEW
    if alike and 2 * np.count_nonzero(counts == 1) >= np.count_nonzero(counts):
        return None
    return np.where(whole_class & (sizes > size), np.arange(len(groups)), groups)


def _borne_out(groups: Ints, known: Ints, table: NDArray[Any], codes: Ints) -> bool:
    """Tell whether the rows that `groups` would join, beyond the `known` ones, are close."""
    sizes, by_group = np.bincount(groups), np.argsort(groups, kind="stable")
    several = np.flatnonzero(sizes > 1)
    # Where the groups are few, each gives several pairs.
    chosen = several[np.arange(_PAIRS) * len(several) // _PAIRS]
    starts, size = (sizes.cumsum() - sizes)[chosen], sizes[chosen]
    first, gap = np.divmod((scattered(_PAIRS) * size * (size - 1)).astype(np.intp), size - 1)
    rows, mates = by_group[starts + first], by_group[starts + (first + 1 + gap) % size]
    # By chance, the share of closer rivals is uniform: its mean is 1/2 and its variance 1/12.
    limit = np.clip(0.5 - 2.5 / np.sqrt(12 * len(several)), 0.02, 0.3)
    new = known[rows] != known[mates]
    return any(
        closer.mean() <= limit and (np.median(size) <= _FEW or np.median(ratios) <= 0.6)
        for closer, ratios in compare(table, codes, groups, rows[new], mates[new])
    )
