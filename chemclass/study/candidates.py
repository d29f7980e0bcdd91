"""The studies that a comparison tries, for spectra and for tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chemclass.models.catalog import estimators
from chemclass.steps.chain import spelt
from chemclass.study.settings import Study

#: A method's name in the table, and the settings with which it assigns every sample that it can.
_METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "plsda": ("PLS-DA", {"assignment": "lda"}),
    "oplsda": ("OPLS-DA", {"assignment": "lda"}),
    "splsda": ("sparse PLS-DA", {"assignment": "lda"}),
    "da": ("PCA-DA", {}),
    "svm": ("RBF SVM", {"parameters": {"kernel": "rbf"}}),
    "knn": ("kNN", {}),
    "cart": ("CART", {}),
    "simca": ("SIMCA", {}),
    "uneq": ("UNEQ", {}),
    "potential": ("potential functions", {}),
    "backprop": ("neural network", {}),
    "consensus": ("Consensus", {}),
}
_TREATMENTS = {
    "spectra": ("none", "snv", "savgol:15:2:1", "savgol:15:2:1+snv", "savgol:15:2:2"),
    "table": ("none", "log", "rank"),
}
#: PLS-DA takes every treatment, and also the usual one with the usual other scaling.
_USUAL = {"spectra": ("snv", "cent"), "table": ("none", "pareto")}
_OTHERS = {"spectra": ("da", "svm", "knn", "simca"), "table": ("da", "svm", "knn", "cart", "simca")}


def candidates(
    study: Study, kind: str, methods: Sequence[str] = (), treatments: Sequence[str] = ()
) -> dict[str, Study]:
    """Give each candidate's study under its name, the simpler ones first.

    The study's own row treatment goes before each candidate's, and its scaling holds for all.
    """
    rows: list[tuple[str, str, str | None]]
    if methods or treatments:
        rows = [
            (method, treatment, None)
            for method in methods or ("plsda", *_OTHERS[kind], "consensus")
            # A consensus tries the treatments by itself.
            for treatment in treatments or _TREATMENTS[kind][: 1 if method == "consensus" else None]
        ]
    else:
        usual, scaling = _USUAL[kind]
        rows = [("plsda", treatment, None) for treatment in _TREATMENTS[kind]]
        rows += [("plsda", usual, None if study.scaling else scaling)]
        rows += [(method, usual, None) for method in _OTHERS[kind]] + [("consensus", "none", None)]
    return dict(_candidate(study, *row) for row in rows)


def _candidate(study: Study, method: str, treatment: str, scaling: str | None) -> tuple[str, Study]:
    title, settings = _METHODS.get(method, (method, {}))
    own, steps = spelt(treatment), spelt([study.treatments[0], treatment])
    scalable = "scaling" in estimators()[method]().get_params()
    details = [part for part in (own, scaling) if part and part != "none"]
    return ", ".join([title, *details]), replace(
        study,
        method=method,
        row_treatment=None if steps == "none" else steps,
        scaling=(scaling or study.scaling) if scalable else None,
        **settings,
    )
