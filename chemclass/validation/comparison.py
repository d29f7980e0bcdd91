"""The result of comparing models."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from chemclass.algebra.arrays import Floats
from chemclass.docstrings import documented
from chemclass.errors import Message
from chemclass.measures import Printed, Summary, format_number
from chemclass.measures.display import format_interval
from chemclass.measures.intervals import SHARED_TRAINING, normal_quantile
from chemclass.validation.evaluation import Evaluation

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from chemclass.plots.style import AxLike


class Score(NamedTuple):
    """The NER with unassigned samples counted as errors, and its 95% interval."""

    ner: float
    low: float
    high: float

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Score":
        strict = evaluation.class_param.strict()
        return cls(float(strict.ner), *map(float, strict.intervals().ner))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printed):
    """Models ranked on the same folds, as `compare_models` gives them.

    Attributes
    ----------
    models : dict
        An unfitted copy of each model under its name, the best first.
    evaluations : dict of Evaluation
        Their cross-validations, in the same order.
    choice : Evaluation
        The whole choice, judged on outer folds: each fold is predicted by the model that won a
        comparison of the other rows. Its `chosen` names those models. This is the figure to quote.
    left_out : dict of str
        The models that the data could not take, each with its reason.

    Examples
    --------
    >>> import chemclass as cc
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> comparison = cc.compare_models({"raw": cc.KNN(scaling="none"), "scaled": cc.KNN()}, X, y)
    >>> comparison.to_frame()["like_best"].to_dict()
    {'scaled': True, 'raw': False}
    >>> model = comparison.best_model.fit(X, y)
    """

    models: dict[str, Any]
    evaluations: dict[str, Evaluation]
    choice: Evaluation
    left_out: dict[str, Message]

    @property
    def best(self) -> str:
        """The winner's name."""
        return next(iter(self.models))

    @property
    def best_model(self) -> Any:
        """An unfitted copy of the winner."""
        from sklearn.base import clone

        return clone(self.models[self.best])

    @cached_property
    def choice_score(self) -> Score:
        """The `ner` of `choice`, with unassigned samples as errors, and its `low` and `high`."""
        return Score.of(self.choice)

    @property
    def notes(self) -> list[str]:
        """What was left out and why, and the winner's notes on the folds."""
        reasons = [Message(f"Left out {name}: ", reason) for name, reason in self.left_out.items()]
        return [*reasons, *self.evaluations[self.best].notes]

    def to_frame(self) -> "pd.DataFrame":
        """Give one row per model, the best first.

        Returns
        -------
        DataFrame
            `ner` counts unassigned samples as errors, and `low` and `high` are its 95% interval.
            `not_ass` is the share unassigned, and `auc` the mean over the classes. `like_best` is
            False where a paired test at 5% finds the NER below the winner's. `chosen` counts the
            outer folds in which the model won the inner comparison.
        """
        import pandas as pd

        best = _credits(self.evaluations[self.best])
        chosen = Counter(each["model"] for each in self.choice.chosen_params)
        rows = [
            Score.of(found)._asdict()
            | {
                "not_ass": found.class_param.not_ass,
                "auc": found.auc[np.unique(found.true_codes)].mean(),
                "like_best": _within_chance(best - _credits(found)),
                "chosen": chosen[name],
            }
            for name, found in self.evaluations.items()
        ]
        return pd.DataFrame(rows, pd.Index(list(self.evaluations), name="model"))

    def summary(self) -> Summary:
        winner, whole = self.evaluations[self.best], self.choice_score
        rows = [
            [
                f"{'*' if row['like_best'] else ' '} {name}",
                format_number(row["ner"]),
                format_interval(row["low"], row["high"]),
                f"{row['not_ass']:.1%}",
                format_number(row["auc"]),
                f"{row['chosen']}×" if row["chosen"] else "",
            ]
            for name, row in self.to_frame().to_dict("index").items()
        ]
        notes = [
            "* The best, and those that these data cannot tell from it.",
            "NER is the mean sensitivity of the classes, with unassigned samples as errors.",
            f"The whole choice, judged on outer folds: NER {format_number(whole.ner)} "
            f"({format_interval(whole.low, whole.high)}). Quote this: the winner was picked for "
            "its own figure, which flatters it.",
        ]
        title = f"Comparison of {len(rows)} model(s): {winner.method}, {winner.class_param.size}"
        header = ["", "NER", "95% interval", "unassigned", "AUC", "chosen"]
        return Summary(title, header, rows, [*notes, *self.notes])

    @documented()
    def plot(self, ax: "AxLike" = None) -> "Axes":
        """Draw each model's NER with its interval, and below them that of the whole choice.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib Axes
        """
        from chemclass.plots.comparison import plot_comparison

        return plot_comparison(self, ax)


def _credits(evaluation: Evaluation) -> Floats:
    """Give each sample's contribution to the NER, through all its replicates and repeats."""
    truth, samples = evaluation.true_codes, evaluation.samples
    sizes = np.bincount(truth)
    shares = (evaluation.assigned_codes == truth) / (sizes[truth] * np.count_nonzero(sizes))
    return np.asarray(np.bincount(evaluation.rows if samples is None else samples, shares), float)


def _within_chance(differences: Floats) -> bool:
    """Test the samples' differences as McNemar does, allowing for the folds' shared training."""
    spread = np.sqrt(SHARED_TRAINING * (differences @ differences))
    return bool(differences.sum() <= normal_quantile(0.95) * spread + 1e-12)
