"""Telling variables from ids, replicate numbers and second codings of the class."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import spectrum_blocks
from chemclass.errors import Argument, Message
from chemclass.io.cells import UNCOMPUTED
from chemclass.io.labels import codes
from chemclass.io.table import Table, name_key
from chemclass.io.wording import listed

_NUMBERED = r"(?: ?(?:id|no|nr|num|number|name|code|index|#))?"
_ID_NAME = re.compile(
    rf"(?:sample|specimen|subject|patient|object|individual|animal|spectrum)s?{_NUMBERED}"
    r"|(?:.* )?id|ids|identifier|names?|file ?name|no|nr|number|#"
)
_INDEX_NAME = re.compile(r"|unnamed 0|index|row(?: ?names?)?")
_DESIGN_NAME = re.compile(
    r"(?:rep|repl|replicate|replica|repeat|repetition|duplicate|scan|run|injection|batch|block|fold)"
    rf"(?: ?order| analy[sz]ed)?{_NUMBERED}"
)
_CLASS_NAME = re.compile(rf"(?:class|group|label|target|category){_NUMBERED}|code")
_ALMOST_NUMBER = re.compile(
    r"[<>≤≥~$€£]?\s*[-+]?\d+(?:[.,'’\s]\d{3})*(?:[.,]\d+)?(?:[eEdD][-+]\d+)?(?:\s*[%€]|\s[^\d\s]+)?"
)
SUMMARY = re.compile(r"average|mean|median|st(?:d|d?[ .]*dev)\.?|r?sd|sum|total", re.I)
_PADDED = re.compile(r"0\d+")
_ID = "a sample id"
_REPLICATE = "a replicate or batch number"
_CODING = "a second coding of the class"
# Among many whole-number columns some will show a pattern by chance, so only the outer ones,
# where ids are kept, are judged by their values.
_OUTER = 4
_FINGERPRINT_BITS = 8
_EXPECTED_TIES = 5


def _words(name: str) -> str:
    """Spell SampleID, sample_id and "Sample id:" alike."""
    return name_key(re.sub(r"[_.:-]+|(?<=[a-z])(?=ID|Id)", " ", name))


def is_id_title(name: str) -> bool:
    """Tell whether a column is named like sample ids."""
    return _ID_NAME.fullmatch(_words(name)) is not None


class Roles:
    """What the columns of a table seem to be, judged on the samples in `rows`.

    `classes` holds those samples' class codes, if known. `taken` are the columns that the user
    gave another job.
    """

    def __init__(
        self,
        table: Table,
        rows: NDArray[np.intp],
        classes: NDArray[np.intp] | None,
        taken: set[int],
    ) -> None:
        self.table, self.rows, self.taken = table, rows, taken
        self.classes = np.zeros(len(rows), dtype=np.intp) if classes is None else classes
        self.n_classes = int(self.classes.max()) + 1
        self.numbers = table.numbers if len(rows) == len(table.rows) else table.numbers[rows]
        self.free = [j for j in range(len(table.names)) if j not in taken]
        self.has_number = np.asarray(np.isfinite(self.numbers).any(axis=0))
        self.has_text = np.asarray(np.isinf(self.numbers).any(axis=0))

    def certain_non_variables(self) -> dict[int, str]:
        """Return the free columns that cannot be variables, each with the reason."""
        reasons = {j: "text" if self.has_text[j] else "empty" for j in self.free}
        numeric = [j for j in self.free if self.has_number[j] or self._is_misspelt_number(j)]
        for j in numeric:
            if not (self.has_text[j] and is_id_title(self.table.names[j])):
                del reasons[j]
        for j in numeric[:2]:
            if j < 2 and self._is_index(j):
                reasons[j] = "row index"
        if numeric[:1] == [0] and self._heads_columns():
            reasons.setdefault(0, "sample names")
        reasons |= self.off_axis([j for j in numeric if j not in reasons])
        return dict(sorted((reasons | self._header_block(reasons)).items()))

    def off_axis(self, columns: list[int]) -> dict[int, str]:
        """Return those of the columns that stand beside spectra, each with that reason."""
        blocks = spectrum_blocks([self.table.names[j] for j in columns])
        inside = {columns[k] for block in blocks for k in block}
        outside = (j for j in columns if blocks and j not in inside)
        return dict.fromkeys(outside, "not on the axis of the variables")

    def _is_misspelt_number(self, column: int) -> bool:
        """Tell "1.234,5" or "5 %", which must be corrected, from text that is no variable."""
        cells = self.texts(column)[:50] if self.has_text[column] else []
        almost = sum(cell == UNCOMPUTED or bool(_ALMOST_NUMBER.fullmatch(cell)) for cell in cells)
        return 2 * almost > len(cells)

    def _is_index(self, column: int) -> bool:
        """Recognise the row numbers that pandas and R write in a first column without a name."""
        unnamed = _words(self.table.names[column]) in ("", "unnamed 0")
        values = self.numbers[:, column]
        return self.table.named and unnamed and (self.has_text[column] or _is_whole(values))

    def _heads_columns(self) -> bool:
        """Recognise sample numbers in the top row of a file that has its samples in columns."""
        named_so = is_id_title(self.table.names[0])
        return bool(self.table.transposed and named_so and _is_whole(self.numbers[:, 0]))

    def summaries(self, y: int) -> Message | None:
        """Word the doubt about means and deviations that stand among the samples, as class NA."""
        blank = np.flatnonzero([text == "NA" for text in self.texts(y)])
        for j in np.flatnonzero(np.isinf(self.numbers[blank]).all(axis=0)) if blank.size else ():
            titles = [self.texts(int(j))[i] for i in blank]
            if all(map(SUMMARY.fullmatch, titles)):
                places = listed(self.table.rows[i] for i in self.rows[blank])
                return Message(
                    f"{self.table.source}: {'columns' if self.table.transposed else 'rows'} "
                    f"{places} ({listed(dict.fromkeys(titles))}) are no samples. Leave them out "
                    "with ",
                    Argument("exclude_class", "NA"),
                    ".",
                )
        return None

    def _header_block(self, left_out: dict[int, str]) -> dict[int, str]:
        """Return the constants and class codes that stand before the leading id or class."""
        block: dict[int, str] = {}
        pending: dict[int, str] = {}
        for j in range(len(self.table.names)):
            values = self.numbers[:, j]
            if j in self.taken or j in left_out:
                block |= pending
            elif not np.isfinite(values).all():
                return block
            elif (values == values[0]).all():
                pending[j] = "constant"
            elif self._follows_class([j])[0] and len(np.unique(values)) == self.n_classes:
                pending[j] = _CODING
            else:
                return block
        # With no measurement after them, these columns were the measurements.
        return {}

    def _follows_class(self, columns: list[int]) -> NDArray[np.bool_]:
        """Tell which columns have one value per class, and not the same in all."""
        follows = np.zeros(len(columns), dtype=bool)
        if self.n_classes < 2 or len(self.rows) < 2 * self.n_classes:
            return follows
        first = np.unique(self.classes, return_index=True)[1]
        per_class = self.numbers[first][:, columns]
        # A few rows rule out nearly every column at once.
        few = slice(None, None, len(self.rows) // 20 + 1)
        values, expected = self.numbers[few][:, columns], per_class[self.classes[few]]
        differs = (values < expected) | (values > expected)
        for k in np.flatnonzero(~differs.any(axis=0)):
            values = self.numbers[:, columns[k]]
            known = ~np.isnan(values)
            pairs = set(zip(self.classes[known].tolist(), values[known].tolist(), strict=True))
            follows[k] = (
                len(pairs) == len({code for code, _ in pairs}) <= known.sum() / 2
                and len({value for _, value in pairs}) > 1
            )
        return follows

    @np.errstate(all="ignore")
    def suspects(self, variables: list[int]) -> dict[int, str]:
        """Return the variables that could be something else, each with what that is."""
        head = self.numbers[:50][:, variables]
        maybe = [variables[k] for k in np.flatnonzero(~(head % 1 > 0).any(axis=0))]
        whole = {j for j in maybe if _is_whole(self.numbers[:, j])}
        follows = self._follows_class(variables)
        coded = {j for j, follows_class in zip(variables, follows, strict=True) if follows_class}
        found = dict.fromkeys(coded - self._fingerprint_bits(whole, coded), _CODING)
        for j in variables:
            name = _words(self.table.names[j])
            if j not in whole:
                if _ID_NAME.fullmatch(name) and re.search(r"\bid\b|sample", name):
                    found.setdefault(j, _ID)
                elif _DESIGN_NAME.fullmatch(name) and not (self.numbers[:, j] % 1 > 0).any():
                    found.setdefault(j, _REPLICATE)
            elif name and (_ID_NAME.fullmatch(name) or _INDEX_NAME.fullmatch(name)):
                found.setdefault(j, _ID)
            elif _DESIGN_NAME.fullmatch(name):
                found.setdefault(j, _REPLICATE)
            elif _CLASS_NAME.fullmatch(name) and np.ptp(self.numbers[:, j]):
                found.setdefault(j, _CODING)
        outer = {*variables[:_OUTER], *variables[-_OUTER:]}
        for j in whole if 2 * len(whole) < len(variables) else whole & outer:
            if j in outer and any(map(_PADDED.fullmatch, self.texts(j)[:50])):
                found.setdefault(j, _ID)
            leads_fractions = j == variables[0] and 2 * len(whole) <= len(variables)
            if leads_fractions and len(whole) > 1:  # Serial numbers are equally long.
                leads_fractions = len(set(map(len, self.texts(j)))) == 1
            if role := self._pattern(self.numbers[:, j], leads_fractions):
                found.setdefault(j, role)
        return dict(sorted(found.items()))

    def _fingerprint_bits(self, whole: set[int], coded: set[int]) -> set[int]:
        """Return the bits that follow the class, as a substructure may, among others like them."""
        if not coded:
            return set()
        bits = {j for j in whole if np.isin(self.numbers[:, j], (0, 1)).all()}
        stem = {j: re.sub(r"\d+", "", self.table.names[j]) for j in bits}
        ordinary = bits - coded
        if len(ordinary) < _FINGERPRINT_BITS:
            return set()
        series = {stem[j] for j in ordinary} if self.table.named else set()
        first, last = min(ordinary), max(ordinary)
        return {j for j in bits & coded if stem[j] in series or first < j < last}

    def _pattern(self, values: NDArray[np.float64], leads_fractions: bool) -> str | None:
        """Name what whole numbers look like, if they count rather than measure."""
        levels, counts = np.unique(values, return_counts=True)
        n, steps = len(values), np.diff(values)
        if n < 4 or len(levels) < 2:
            return None
        if len(levels) == n:
            rising = (steps > 0).all()
            consecutive = levels[-1] - levels[0] == n - 1
            # Measurements in so narrow a range would have tied several times.
            crowded = n * (n - 1) / 2 > _EXPECTED_TIES * (levels[-1] - levels[0] + 1)
            likely = crowded or (consecutive and (rising or n >= 6))
            return _ID if likely or (n >= 8 and (rising or leads_fractions)) else None
        if n < 6 or (levels[0] == 0 and levels[-1] == 1):
            return None
        pairs = Counter(zip(values.tolist(), self.classes.tolist(), strict=True))
        balanced = len(set(pairs.values())) == 1
        nested = len(pairs) == len(levels)
        consecutive = levels[-1] - levels[0] == len(levels) - 1
        in_runs = np.count_nonzero(steps) == len(pairs) - 1
        if len(levels) > self.n_classes + 1 and nested and (balanced or in_runs):
            return _ID if counts.min() > 1 or consecutive else None
        if not consecutive or levels[0] not in (0, 1):
            return None
        if balanced and len(pairs) == len(levels) * self.n_classes:
            return _ID if in_runs else _REPLICATE
        if in_runs and len(levels) > 3:
            return _ID
        cycles = ((steps == 1) | (values[1:] == levels[0])).all() and (steps == 1).mean() > 0.45
        return _REPLICATE if cycles else None

    def sample_id(self, candidates: list[int]) -> int | None:
        """Choose the column that names the samples, preferring one that shows replicates."""
        ranked = []
        for j in candidates:
            name, texts = _words(self.table.names[j]), self.texts(j)
            if _DESIGN_NAME.fullmatch(name) or 2 * texts.count("") > len(texts):
                continue
            sizes = np.bincount(self.replicates(j))
            repeats = len(sizes) < len(texts)
            if repeats and len(sizes) <= self.n_classes:
                continue  # a constant, or another name for the class
            is_index = bool(self.table.named and j == 0 and _INDEX_NAME.fullmatch(name))
            called_id = bool(_ID_NAME.fullmatch(name))
            if called_id or is_index or self._acts_as_id(j, texts, sizes):
                # Joined data frames repeat their row numbers without being replicates.
                counts_rows = is_index and not self.has_text[j] and self._restarts(j)
                if not (repeats and counts_rows):
                    ranked.append((not repeats, not called_id, is_index, j))
        return min(ranked)[-1] if ranked else None

    def _restarts(self, column: int) -> bool:
        values = self.numbers[:, column]
        return bool(values[0] == 0 and (np.diff(values) == 1).mean() > 0.5)

    def _acts_as_id(self, column: int, texts: list[str], sizes: NDArray[np.intp]) -> bool:
        """Tell an id from a property such as sex, site or age, which many samples share."""
        if not (self.has_text[column] or _is_whole(self.numbers[:, column])):
            return False
        if len(sizes) == len(texts):
            return bool(self.has_text[column]) or len(set(texts)) == len(texts)
        per_class = len(sizes) / self.n_classes
        nested = self.n_classes > 1 and len(set(texts)) == len(sizes)
        if self.has_text[column] and nested:
            return bool(per_class >= 3 or sizes.max() <= 3)
        small = sizes.max() <= per_class or (nested and per_class >= 3)
        return bool(small and 2 * np.count_nonzero(sizes > 1) > len(sizes) and np.ptp(sizes) <= 1)

    def replicates(self, column: int) -> NDArray[np.intp]:
        """Number the sets of rows that share both id and class; a row without an id is alone."""
        texts = self.texts(column)
        if len(set(map(str.casefold, texts))) == len(texts):
            return np.arange(len(texts))
        ids = (text.casefold() or i for i, text in enumerate(texts))
        return codes(zip(ids, self.classes.tolist(), strict=True))

    def texts(self, column: int) -> list[str]:
        """Return a column's cells in the rows that are kept."""
        texts = self.table.text(column)
        return texts if len(texts) == len(self.rows) else [texts[i] for i in self.rows.tolist()]


def _is_whole(values: NDArray[np.float64]) -> bool:
    return bool(np.isfinite(values).all() and (values == np.rint(values)).all())


def suspicion(table: Table, suspects: dict[int, str]) -> Message:
    """Word the refusal to guess what the suspect columns are."""
    shown = list(suspects.items())[:4]
    doubts = "; ".join(f"{table.describe(j)} could be {role}" for j, role in shown)
    as_id = (
        Message("name the sample id with ", Argument("id"), ", ")
        if _ID in suspects.values()
        else ""
    )
    names = ",".join(table.names[j] or str(table.positions[j]) for j, _ in shown)
    return Message(
        f"{table.source}: {doubts}. Settle it: ",
        as_id,
        "leave it out with " if len(shown) == 1 else "leave them out with ",
        Argument("ignore", names),
        ", or list the variables with ",
        Argument("x"),
        " to keep it." if len(shown) == 1 else " to keep them.",
    )
