"""The methods paragraph: what was done, with which settings and versions, and after whom."""

import platform
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
import sklearn

import chemclass
from chemclass.io.wording import counted
from chemclass.models.protocol import adapt
from chemclass.validation.choice import Chooser
from chemclass.validation.grid import shown

if TYPE_CHECKING:
    from chemclass.study.analysis import Analysis

_MEASURES = "Ballabio and Consonni, Anal. Methods 5, 3790 (2013)."
_DOUBLE_VALIDATION = (
    "Westerhuis et al., Metabolomics 4, 81 (2008).",
    "Szymańska et al., Metabolomics 8, 3 (2012).",
)
_INTERVAL_REFERENCES = (
    "Wilson, J. Am. Stat. Assoc. 22, 209 (1927).",
    "DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837 (1988).",
)


def methods_paragraph(analysis: "Analysis") -> str:
    training, validation, selection = analysis.training, analysis.validation, analysis.selection
    n_rows, n_variables = np.shape(analysis.arguments["X"])
    rows = counted(n_rows, "sample")
    if training.samples is not None:
        rows = f"{n_rows} measurements of {counted(training.samples.max() + 1, 'sample')}"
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
            f"Of {counted(len(selection.values), 'candidate')}, {chosen} was chosen by "
            f"cross-validated {Chooser(selection.criterion, selection.one_se)}, with unassigned "
            "samples counted as errors."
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
            "the class labels; the p-values count the observed labelling as one more."
        )
    sentences += [
        "The non-error rate (NER) is the mean sensitivity of the classes. It leaves unassigned "
        "samples out unless stated otherwise, as do sensitivity, specificity and precision. "
        "ROC curves set each class against the rest, over all samples. Intervals are at 95%: "
        "Wilson's for proportions and DeLong's for the area under the curve (AUC).",
        f"The software was chemclass {chemclass.__version__}, on Python "
        f"{platform.python_version()} with NumPy {np.__version__}, SciPy {scipy.__version__} and "
        f"scikit-learn {sklearn.__version__}, and random_state was "
        f"{analysis.arguments['random_state']}.",
    ]
    return " ".join(sentences)


def references(analysis: "Analysis") -> list[str]:
    double = _DOUBLE_VALIDATION if analysis.selection else ()
    own = adapt(analysis.model).final.references
    return list(dict.fromkeys([*own, _MEASURES, *double, *_INTERVAL_REFERENCES]))


def _settings(model: Any) -> str:
    settings = model.get_params(deep=False).items()
    return ", ".join(f"{name}={_short(value, 100)}" for name, value in settings)


def _short(value: Any, width: int) -> str:
    return textwrap.shorten(repr(value), width, placeholder=" …")
