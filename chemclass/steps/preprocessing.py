"""Row treatment followed by column scaling."""

from dataclasses import dataclass

from chemclass.algebra.arrays import Floats
from chemclass.algebra.rows import Rows
from chemclass.algebra.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Preprocessing:
    rows: Rows
    columns: Scaling

    @classmethod
    def learn(cls, X: Floats, steps: tuple[str, ...], kind: str) -> tuple["Preprocessing", Floats]:
        """Give the learnt preprocessing and the preprocessed rows."""
        rows, treated = Rows.learn(X, steps)
        columns = Scaling.learn(treated, kind)
        return cls(rows, columns), columns.apply(treated)

    def apply(self, X: Floats) -> Floats:
        return self.columns.apply(self.rows.apply(X))
