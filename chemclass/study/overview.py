"""Results in the forms that a page shows: a matrix, rates at a threshold, models side by side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chemclass.errors import InputError
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import LatentVariables
from chemclass.models.protocol import adapt
from chemclass.steps.chain import spelt
from chemclass.study.plan import Run
from chemclass.validation.evaluation import Evaluation


def confusion_frame(evaluation: Evaluation) -> pd.DataFrame:
    """Give the G × (G + 1) matrix, with a row for each true class; of repeats, the mean."""
    classes = evaluation.classes.tolist()
    index = pd.Index(classes, name="true class")
    return pd.DataFrame(evaluation.class_param.mean_conf_mat, index, [*classes, "not assigned"])


def folds(evaluation: Evaluation) -> str:
    """Say how the samples were split, without what was chosen within the folds."""
    return evaluation.method.partition(";")[0]


def measures_frame(evaluation: Evaluation) -> pd.DataFrame:
    """Give each class's measures and AUC."""
    return evaluation.class_param.to_frame().assign(auc=evaluation.auc)


class Rates(NamedTuple):
    """How many of a class's members, and of the other samples, lie above a threshold."""

    members_above: int
    members: int
    others_above: int
    others: int

    @classmethod
    def at(cls, evaluation: Evaluation, g: int, threshold: float) -> "Rates":
        member, above = evaluation.true_codes == g, evaluation.responses[:, g] > threshold
        counted = (member & above, member, ~member & above, ~member)
        return cls(*(int(rows.sum()) for rows in counted))

    @property
    def sensitivity(self) -> float:
        return self.members_above / self.members

    @property
    def specificity(self) -> float:
        return 1 - self.others_above / self.others


def as_threshold(value: Any) -> float | None:
    """Check a threshold that was typed; None stands for the model's own."""
    if value is not None and not (isinstance(value, int | float) and np.isfinite(value)):
        raise InputError(f"The threshold must be a number, not {value!r}.")
    return None if value is None else float(value)


def first_threshold(training: Evaluation, label: Any) -> float:
    """Give a class's threshold in the model or, if it has none, the best one in training."""
    g = training.classes.tolist().index(label)
    own = training.thresholds
    return float((training.roc().best_thresholds().threshold if own is None else own)[g])


def outlier_frame(diagnostics: Diagnostics, names: Sequence[str], y: Any) -> pd.DataFrame:
    """Give the samples beyond the limit of T² or of Q, the farthest out first."""
    t2, q = diagnostics.beyond_t2, diagnostics.beyond_q
    columns = {} if y is None else {"class": y}
    columns |= {"beyond": np.select([t2 & q, t2], ["both", "T²"], "Q")}
    columns |= {"T²": diagnostics.t2, "Q": diagnostics.q}
    excess = np.maximum(
        diagnostics.t2 / diagnostics.t2_limit, q * diagnostics.q / (diagnostics.q_limit or 1)
    )
    order = np.argsort(-excess)
    return pd.DataFrame(columns, pd.Index(names, name="sample")).iloc[order[(t2 | q)[order]]]


def ranked_variables(run: Run) -> pd.DataFrame:
    """Give a fit's `variable_table`, the highest VIP or else the lowest Wilks' lambda first."""
    table: pd.DataFrame = run.result.analysis.variable_table()
    return (
        table.sort_values("vip", ascending=False)
        if "vip" in table
        else table.sort_values("wilks_lambda")
    )


def has_components(model: Any) -> bool:
    """Tell whether a fitted model has scores; some methods have them only if asked."""
    try:
        return isinstance(model, LatentVariables) and bool(model.latent())
    except InputError:
        return False


def model_settings(run: Run) -> dict[str, Any]:
    """Give what was chosen for a model or set by hand, and its treatment and scaling."""
    model = adapt(run.result.analysis.model).whole
    steps, dropping = spelt(model.row_treatment), run.plan.left_out.step(run.data.train)
    # The statement of what was left out says that step more plainly.
    steps = "+".join(step for step in steps.split("+") if step != dropping) or "none"
    own = model.get_params() | {"row_treatment": steps}
    selection = run.result.analysis.selection
    chosen = selection.best_params if selection else {}
    names = (model.tuned_parameter, *chosen, *run.plan.study.given(), "row_treatment", "scaling")
    return {name: own[name] for name in names if name in own and name is not None}


def side_by_side(runs: Sequence[Run]) -> pd.DataFrame:
    """Give a row of settings and held-out figures for each fit."""
    rows = []
    for run in runs:
        analysis = run.result.analysis
        validation, measures = analysis.validation, analysis.validation.class_param
        ranked = validation.auc[~np.isnan(validation.auc)]
        row = {
            "data": run.data.title,
            "samples": len(run.result.data.train.X),
            "method": run.plan.study.method,
            "settings": ", ".join(f"{k}={v}" for k, v in model_settings(run).items()),
            "validation": f"{validation.kind}: {validation.method}",
            "ner": measures.ner,
            "not_assigned": measures.not_ass,
            "strict_ner": measures.strict().ner,
            "mean_auc": ranked.mean() if len(ranked) else np.nan,
            "test_strict_ner": analysis.test.class_param.strict().ner if analysis.test else np.nan,
            "left_out": run.statement,
        }
        rows.append(row)
    return pd.DataFrame(rows, pd.Index([run.number for run in runs], name="model"))
