"""Row treatment followed by column scaling."""

from collections.abc import Sequence
from dataclasses import dataclass

from chemclass.algebra.arrays import Floats
from chemclass.algebra.scaling import Scaling
from chemclass.steps.base import Context, Step
from chemclass.steps.chain import Chain
from chemclass.storage import stored


@stored("preprocessing", "rows columns")
@dataclass(frozen=True, eq=False)
class Preprocessing:
    rows: Chain
    columns: Scaling

    @classmethod
    def learn(
        cls, X: Floats, steps: Sequence[Step], kind: str, names: list[str] | None = None
    ) -> tuple["Preprocessing", Floats]:
        """Give the learnt preprocessing and the preprocessed rows."""
        rows, treated = Chain.learn(steps, X, Context(names))
        columns = Scaling.learn(treated, kind)
        return cls(rows, columns), columns.apply(treated)

    def apply(self, X: Floats) -> Floats:
        return self.columns.apply(self.rows.apply(X))
