"""A study's settings, each with its option. `chemclass --help` loads this, so it stays light."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chemclass.study.data import Source

#: The settings of a study that hold for all candidates of a comparison.
SHARED = ("scaling", "cv", "n_splits", "test_size", "split", "random_state", "n_jobs")


def _setting(
    group: str, flag: str, help: str, default: Any = None, parameter: bool = False, **parsing: Any
) -> Any:
    """Declare a field and its option. `parsing` is for argparse."""
    parsing = parsing | {"help": help, "default": default}
    metadata = {"group": group, "flag": flag, "parameter": parameter, "parsing": parsing}
    return field(default=default, metadata=metadata)


def counts(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


_model, _validation = partial(_setting, "model"), partial(_setting, "validation")
_parameter = partial(_model, parameter=True)
_COUNT: dict[str, Any] = {"metavar": "N", "type": int}
_NAME: dict[str, Any] = {"metavar": "NAME", "type": str.lower}


@dataclass(frozen=True)
class Study:
    """All that decides a result. A field bears the name of the Python argument that it sets."""

    data: "Source"
    method: str = _model(
        "--method",
        "plsda (default), consensus, oplsda, splsda, simca, uneq, potential, knn, da, svm, cart "
        "or backprop",
        "plsda",
        **_NAME,
    )
    n_components: int | None = _parameter(
        "--components",
        "default: chosen from the data, and judged by double cross-validation",
        **_COUNT,
    )
    max_components: int | None = _model("--max-components", "the most to try (20)", **_COUNT)
    n_orthogonal: int | None = _parameter(
        "--orthogonal", "oplsda's orthogonal components (default: chosen)", **_COUNT
    )
    keep: int | tuple[int, ...] | None = _parameter(
        "--keep",
        "the variables that splsda keeps in each component (default: chosen)",
        metavar="N[,N...]",
        type=counts,
        action="extend",
    )
    scaling: str | None = _parameter("--scaling", "auto, cent, pareto, scal, rang or none", **_NAME)
    row_treatment: str | tuple[str, ...] | None = _parameter(
        "--rows",
        "steps joined by +, such as snv+savgol:15:2:1+range:900:1700; "
        "given several times, the best is chosen",
        metavar="STEPS",
        action="append",
    )
    assignment: str | None = _parameter(
        "--assign",
        "bayes, lda, max or argmax (default: bayes; lda if the components are chosen and it is "
        "clearly better); for simca and uneq, sole or nearest",
        metavar="RULE",
        type=str.lower,
    )
    target: str | None = _parameter(
        "--target", "the one class that a class model models", metavar="CLASS"
    )
    parameters: Mapping[str, Any] | None = _model(
        "--set",
        "any other parameter of the estimator, such as n_neighbors=3",
        metavar="NAME=VALUE",
        action="append",
    )
    cv: str | None = _validation(
        "--cv",
        "the toolbox's kinds of fold (default: stratified folds)",
        choices=["vene", "cont", "boot", "rand"],
        type=str.lower,
    )
    n_splits: int | None = _validation("--folds", "folds (5), or draws (100)", **_COUNT)
    test_size: float | None = _validation(
        "--holdout", "keep this share of the samples as a test set", metavar="SHARE", type=float
    )
    split: str = _validation(
        "--split",
        "how --holdout picks them within each class (random)",
        "random",
        choices=["random", "kennard-stone", "duplex"],
        type=str.lower,
    )
    n_permutations: int = _validation("--permutations", "add a permutation test", 0, **_COUNT)
    random_state: int = _validation("--seed", "for random folds (0)", 0, **_COUNT)
    n_jobs: int | None = _validation("--jobs", "processes; -1 for all cores", **_COUNT)

    def given(self) -> dict[str, Any]:
        """Give the estimator's parameters that the user has fixed."""
        own = {f.name: getattr(self, f.name) for f in SETTINGS if f.metadata["parameter"]}
        return {k: v for k, v in own.items() if v is not None} | dict(self.parameters or {})

    @property
    def treatments(self) -> list[Any]:
        """The row treatments to choose from: one at least."""
        several = self.row_treatment if isinstance(self.row_treatment, tuple) else ()
        return list(several) or [self.given().get("row_treatment") or "none"]


SETTINGS = [setting for setting in fields(Study) if setting.metadata]
