"""Running a study: its model and folds are built, and `analyse` does the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from chemclass.errors import Argument, InputError, named
from chemclass.inputs import whole_number
from chemclass.io.dataset import Dataset
from chemclass.io.table import class_elsewhere
from chemclass.io.wording import listed
from chemclass.models.base import Classifier
from chemclass.models.catalog import estimators
from chemclass.models.plsda import PLSDA
from chemclass.models.subspace_model import SubspaceModel
from chemclass.replicates import UNGROUPED
from chemclass.steps.base import takes_gaps
from chemclass.steps.chain import parse_steps, spelt, with_gaps_filled
from chemclass.study.analysis import analyse
from chemclass.study.data import Data, Files
from chemclass.study.holdout import with_test_set
from chemclass.study.labels import as_label
from chemclass.study.result import Result
from chemclass.study.settings import Study
from chemclass.validation.preference import Prefer
from chemclass.validation.search import Search
from chemclass.validation.splitters import SPLITTERS


def run_study(study: Study, data: Data | None = None) -> Result:
    """Run a study. `data`, from `study.data.read()`, spares reading the files again."""
    data = study_data(study, data)
    train, test = data.train, data.test
    model, choosing = _model_and_search(study, train)
    assert train.y is not None
    tested: dict[str, Any] = {}
    if test:
        tested = {"X_test": test.table, "y_test": test.y, "groups_test": study_groups(study, test)}
    analysis = analyse(
        model,
        train.table,
        train.y,
        build_folds(study),
        study_groups(study, train),
        select=choosing is not None,
        n_permutations=study.n_permutations,
        random_state=study.random_state,
        n_jobs=study.n_jobs,
        **choosing or {},
        **tested,
    )
    return Result(study, data, analysis)


def study_data(study: Study, data: Data | None = None) -> Data:
    """Check the settings, and give the training and test sets that they ask for."""
    _check(study)
    source = study.data
    if isinstance(source, Files) and any(takes_gaps(parse_steps(t)) for t in study.treatments):
        source = replace(source, allow_missing=True)
    data = data or source.read()
    if study.test_size is not None:
        groups = study_groups(study, data.train)
        return with_test_set(data, study.test_size, study.split, study.random_state, groups)
    if study.split != "random":
        raise InputError(
            Argument("split"), " needs the test set's share: give ", Argument("test_size"), "."
        )
    return data


def build_estimator(study: Study, train: Dataset) -> Any:
    """Give what the study tunes and fits, unfitted: a `Search`, or a model if all is fixed."""
    model, choosing = _model_and_search(study, train)
    return model if choosing is None else Search(model, **choosing)


def _model_and_search(study: Study, train: Dataset) -> tuple[Classifier, dict[str, Any] | None]:
    """Give the model and, if anything is left to choose, the arguments of its search."""
    model, grid = build_model(study, train), dict[str, Any]()
    tuned = model.tuned_parameter
    is_open = tuned not in (None, *study.given()) and not model.slow_to_tune
    if study.max_components and not (is_open and tuned == "n_components"):
        reason = " does not apply, as no components are being chosen."
        raise InputError(Argument("max_components"), reason)
    if len(treatments := _treatments(study)) > 1:
        grid["row_treatment"] = treatments
        if tuned and not is_open:
            grid[tuned] = [getattr(model, tuned)]
    if is_open and not study.given().keys() & {"assignment", "threshold", "target", "alpha"}:
        if isinstance(model, PLSDA):
            grid["assignment"] = Prefer("bayes", over="lda")
        elif isinstance(model, SubspaceModel) and len(np.unique(np.asarray(train.y, str))) > 1:
            grid["assignment"] = Prefer("sole", over="nearest")
    choosing = {"grid": grid or None, "max_components": study.max_components}
    return model, choosing if is_open or grid else None


def study_groups(study: Study, data: Dataset) -> Any:
    """Give the `groups` argument for these data."""
    declined = isinstance(study.data, Files) and str(study.data.groups or "").lower() == UNGROUPED
    # The toolbox's folds keep MATLAB's numbers, so groups that were only inferred stay out of them.
    return UNGROUPED if declined else None if study.cv and data.groups_inferred else data.groups


def _treatments(study: Study) -> list[Any]:
    """Give the row treatments, each filling the gaps if the files may have any."""
    if not (isinstance(study.data, Files) and study.data.allow_missing):
        return study.treatments
    return [spelt(with_gaps_filled(treatment)) for treatment in study.treatments]


def _check(study: Study) -> None:
    if study.method not in estimators():
        unknown = f" {study.method} is unknown: use {', '.join(estimators())}."
        raise InputError(named("method"), unknown)
    if study.n_jobs == 0:
        raise InputError(Argument("n_jobs"), " takes a number of processes, or -1 for all cores.")
    fewest_folds = 1 if study.cv in ("boot", "rand") else 2
    for name, least in (("n_components", 1), ("n_splits", fewest_folds), ("n_permutations", 0)):
        if getattr(study, name) is not None:
            whole_number(name, getattr(study, name), least)
    whole_number("random_state", study.random_state, 0, 2**63)


def build_folds(study: Study) -> Any:
    """Give the `cv` argument of the validation."""
    if not study.cv:
        return study.n_splits
    cv = SPLITTERS[study.cv](**{} if study.n_splits is None else {"n_splits": study.n_splits})
    if hasattr(cv, "random_state"):
        cv.random_state = study.random_state
    return cv


def build_model(study: Study, train: Dataset) -> Classifier:
    """Give the unfitted estimator for these training data."""
    y, given = named("y"), study.given()
    if train.y is None:
        columns = f": one of {listed(train.columns)}" if train.columns else ""
        raise InputError("Give ", y, " the classes", columns, ".", class_elsewhere("y"))
    labels = set(train.y.tolist())
    if "target" in given:
        given["target"] = as_label(str(given["target"]), labels)
    elif 2 * len(labels) > len(train.y) and isinstance(study.data, Files):
        found = (
            f" {study.data.y or ''} has {len(labels)} different values in {len(train.y)} samples"
        )
        raise InputError(y, found, ", like an id or a measurement. Give ", y, " the classes.")
    model = estimators()[study.method]()
    for name, value in given.items():
        if name not in model.get_params():
            other = name in (study.parameters or {})
            raise InputError(
                Argument("parameters", {name: value}) if other else Argument(name),
                " does not apply to ",
                Argument("method", study.method),
                f", whose parameters are {', '.join(model.get_params())}.",
            )
    seeded = {"random_state": study.random_state} if "random_state" in model.get_params() else {}
    model.set_params(**seeded | given | {"row_treatment": _treatments(study)[0]})
    model._check_settings()
    return model
