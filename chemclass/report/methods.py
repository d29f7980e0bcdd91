"""The methods paragraph: what was done, with which settings and versions, and after whom."""

import inspect
import platform
import re
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
import sklearn

import chemclass
from chemclass.io.wording import counted
from chemclass.measures import ClassParam
from chemclass.validation.double import double_cross_validate
from chemclass.validation.estimators import final_step

if TYPE_CHECKING:
    from chemclass.study.analysis import Analysis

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
    final = final_step(analysis.model)
    sentences = [
        f"The training set held {rows}, with {counted(n_variables, 'variable')} and "
        f"{counted(len(training.classes), 'class')}.",
        f"The method was {_description(final)}{type(final).__name__}({_settings(final)}).",
    ]
    if final is not analysis.model:
        sentences.append(f"It was part of {_short(analysis.model, 600)}.")
    if selection is not None:
        sentences.append(
            f"The value {selection.best} of {selection.parameter} was chosen from "
            f"{counted(len(selection.values), 'candidate')}, as the one of lowest cross-validated "
            "error rate with unassigned samples counted as errors."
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
    """Give the works that the docstrings of the model and of its validation cite."""
    sources: list[Any] = [type(final_step(analysis.model)), ClassParam]
    if analysis.selection is not None:
        sources.append(double_cross_validate)
    cited = [work for source in sources for work in _cited_by(source)]
    return list(dict.fromkeys([*cited, *_INTERVAL_REFERENCES]))


def _description(model: Any) -> str:
    first = " ".join((type(model).__doc__ or "").strip().split("\n\n")[0].split())
    return f"“{first.rstrip('.')}”, run as " if first else ""


def _settings(model: Any) -> str:
    settings = model.get_params(deep=False).items()
    return ", ".join(f"{name}={_short(value, 100)}" for name, value in settings)


def _short(value: Any, width: int) -> str:
    return textwrap.shorten(repr(value), width, placeholder=" …")


def _cited_by(source: Any) -> list[str]:
    """Read a numpydoc References section, whether in plain text or with Sphinx's markup."""
    text = inspect.cleandoc(source.__doc__ or "").partition("\nReferences\n----------\n")[2]
    section = re.split(r"^[A-Z][\w ]*\n-{3,}$", text, flags=re.M)[0]
    # Without markup, a work ends at its year.
    between = r"\.\. \[\w+\]" if ".. [" in section else r"\n\s*\n|(?<=\d{4}\))[.;]\s"
    entries = re.split(between, section)
    plain = (re.sub(r":\w+:(?=`)|`_*|<[^<>]*>", "", entry) for entry in entries)
    return [f"{work}." for entry in plain if (work := " ".join(entry.split()).rstrip("."))]
