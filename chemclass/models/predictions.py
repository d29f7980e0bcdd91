"""What models say about rows, with the classes on the last axis but one and the rows last."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemclass.algebra.arrays import Bools, Floats, Ints


class Decision(NamedTuple):
    """Each class's response, higher for likelier members, and whether it accepts the row.

    Where responses estimate 0/1 membership, `shift` (classes,) is what must be added to them to
    reach that scale; for distances and the like it is None.
    """

    responses: Floats
    accepted: Bools
    shift: Floats | None = None


class Predictions(NamedTuple):
    """Decisions (..., candidates, classes, rows) of the models that a selection compares.

    Candidates run from simple to complex, and stop where the data can support no more. Selection
    considers only the first `n_stable` of them. `shift` has a single candidate, for them all.

    Where variables are selected, `kept` (..., candidates, 1, rows) refers each row to the array of
    columns that its model used, or to None if it selected none. So it follows the rows.
    """

    responses: Floats
    accepted: Bools
    shift: Floats | None
    n_stable: int
    kept: NDArray[np.object_] | None = None

    @classmethod
    def of_candidates(cls, decisions: Sequence[Decision]) -> "Predictions":
        responses, accepted, (shift, *_) = zip(*decisions, strict=True)
        if shift is not None:
            shift = np.broadcast_to(shift[:, None], (1, *responses[0].shape))
        return cls(np.stack(responses), np.stack(accepted), shift, len(decisions))

    @property
    def follows_shares(self) -> bool:
        """Whether the responses rise and fall with the class shares of their training rows."""
        return self.shift is not None and not self.shift.any()

    def keeping(self, columns: Sequence[Ints | None]) -> "Predictions":
        """Note each candidate's columns, for all of these rows."""
        entries = np.fromiter(columns, object)[:, None, None]
        return self._replace(kept=np.broadcast_to(entries, self.accepted[..., :1, :].shape))

    def within(self, columns: Ints | None) -> "Predictions":
        """Number the kept columns as in a wider X, of which the models saw only these `columns`."""
        if columns is None:
            return self
        entries = self.all_kept
        distinct: dict[int, Any] = {id(entry): entry for entry in entries.flat}
        wider = {key: columns if own is None else columns[own] for key, own in distinct.items()}
        kept = np.fromiter((wider[id(entry)] for entry in entries.flat), object)
        return self._replace(kept=kept.reshape(entries.shape))

    @property
    def all_kept(self) -> NDArray[np.object_]:
        """`kept`, also where nothing was selected."""
        return np.full(self.accepted[..., :1, :].shape, None) if self.kept is None else self.kept

    def at(self, index: Any) -> "Predictions":
        """Index the label sets or the rows of all the arrays alike."""
        shift, kept = (None if table is None else table[index] for table in (self.shift, self.kept))
        # Picking rows leaves them on the slowest axis, where counting takes ten times as long.
        accepted = np.ascontiguousarray(self.accepted[index])
        return Predictions(self.responses[index], accepted, shift, self.n_stable, kept)

    @classmethod
    def joined(cls, parts: Sequence["Predictions"], axis: int) -> "Predictions":
        """Join rows or label sets, keeping the candidates that every part could fit."""
        if len(parts) == 1:
            return parts[0]
        shared = np.s_[..., : min(part.responses.shape[-3] for part in parts), :, :]
        shifts = [part.shift for part in parts if part.shift is not None]
        selects = any(part.kept is not None for part in parts)
        return cls(
            np.concatenate([part.responses[shared] for part in parts], axis=axis),
            np.concatenate([part.accepted[shared] for part in parts], axis=axis),
            np.concatenate(shifts, axis=axis) if shifts else None,
            min(part.n_stable for part in parts),
            np.concatenate([part.all_kept[shared] for part in parts], axis) if selects else None,
        )
