"""The methods paragraph: what was done, with which settings and versions, and after whom."""

import platform
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
import sklearn

import chemclass
from chemclass.io.wording import counted
from chemclass.models.class_model import ClassModel
from chemclass.models.protocol import adapt
from chemclass.steps.chain import spelt
from chemclass.validation.grid import shown

if TYPE_CHECKING:
    from chemclass.study.analysis import Analysis

_MEASURES = "Ballabio and Consonni, Anal. Methods 5, 3790 (2013)."
_DOUBLE_VALIDATION = (
    "Westerhuis et al., Metabolomics 4, 81 (2008).",
    "Szymańska et al., Metabolomics 8, 3 (2012).",
)
_SCALINGS = {
    "auto": "autoscaling",
    "cent": "mean centring",
    "pareto": "Pareto scaling",
    "scal": "scaling to unit variance",
    "rang": "range scaling",
    "none": "no scaling",
}
_RULES = {
    "bayes": "Bayes thresholds",
    "youden": "Youden thresholds",
    "max": "the most probable class",
    "argmax": "the largest response",
    "lda": "linear discriminant analysis of the scores",
}


def model_line(analysis: "Analysis") -> str:
    """Name the method, the treatment and the rule."""
    model = adapt(analysis.model)
    settings = model.final.get_params(deep=False)
    name = model.final.description or type(model.last).__name__
    for parameter, noun in (
        ("n_components", "component"),
        ("n_orthogonal", "orthogonal component"),
    ):
        if isinstance(count := settings.get(parameter), int):
            name += f", {counted(count, noun)}"
    treatment = [type(part).__name__ for part in model.head]
    treatment += [spelt(model.all_steps)] * bool(model.all_steps)
    treatment += [_SCALINGS[settings["scaling"]]] if "scaling" in settings else []
    rule = settings.get("assignment", "")
    rule = _RULES.get(settings.get("threshold", rule) if rule == "bayes" else rule)
    if isinstance(model.final, ClassModel):
        rule = "each class accepts the samples within its limit"
        rule += ", and the nearest of several wins" * (settings.get("assignment") == "nearest")
    parts = {"Method": name, "Treatment": ", then ".join(treatment), "Rule": rule}
    return " ".join(f"{what}: {text}." for what, text in parts.items() if text)


def methods_paragraph(analysis: "Analysis") -> str:
    training, validation, selection = analysis.training, analysis.validation, analysis.selection
    n_variables, rows = np.shape(analysis.arguments["X"])[1], training.class_param.size
    model = adapt(analysis.model)
    final, known = model.last, model.final.description
    sentences = [
        f"The training set held {rows}, with {counted(n_variables, 'variable')} and "
        f"{counted(len(training.classes), 'class')}.",
        f"The method was {known}{', run as ' * bool(known)}"
        f"{type(final).__name__}({_settings(final)}).",
    ]
    if final is not analysis.model:
        sentences.append(f"It was part of {_short(analysis.model, 600)}.")
    if selection is not None:
        chosen = " and ".join(f"{k} {shown(v)}" for k, v in selection.best_params.items())
        sentences.append(
            f"Of {counted(len(selection.values), 'candidate')}, {chosen} was chosen in "
            f"cross-validation, by {selection.rule}."
        )
    sentences.append(
        f"Performance was estimated by {validation.kind} ({validation.method}); the model and its "
        "preprocessing were fitted anew without the rows that they then predicted."
    )
    if analysis.test is not None:
        sentences.append(
            f"The final model was then applied to {counted(len(analysis.test.rows), 'test row')}."
        )
    if analysis.permutation is not None:
        sentences.append(
            f"The validation was repeated on {analysis.permutation.n_permutations} permutations of "
            "the class labels; the p-values count the observed labels as one more."
        )
    sentences += [
        "The non-error rate (NER) is the mean sensitivity of the classes. It leaves unassigned "
        "samples out unless stated otherwise, as do sensitivity, specificity and precision. "
        "ROC curves set each class against the rest, over all samples. Intervals are at 95%.",
        validation.interval_method,
        *([f"For the test set: {analysis.test.interval_method}"] if analysis.test else []),
        f"The software was chemclass {chemclass.__version__}, on Python "
        f"{platform.python_version()} with NumPy {np.__version__}, SciPy {scipy.__version__} and "
        f"scikit-learn {sklearn.__version__}, and random_state was "
        f"{analysis.arguments['random_state']}.",
    ]
    return " ".join(sentences)


def references(analysis: "Analysis") -> list[str]:
    double = _DOUBLE_VALIDATION if analysis.selection else ()
    intervals = [work for e in analysis.evaluations[1:] for work in e.interval_references]
    own = adapt(analysis.model).final.references
    return list(dict.fromkeys([*own, _MEASURES, *double, *intervals]))


def _settings(model: Any) -> str:
    settings = model.get_params(deep=False).items()
    return ", ".join(f"{name}={_short(value, 100)}" for name, value in settings)


def _short(value: Any, width: int) -> str:
    return textwrap.shorten(repr(value), width, placeholder=" …")
