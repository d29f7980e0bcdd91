"""`chemclass fit`."""

import ast
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from chemclass.algebra.rows import parse_steps
from chemclass.cli.analysis import check_results_paths, present
from chemclass.cli.labels import as_label
from chemclass.cli.output import check_outputs
from chemclass.cli.wording import PARAMETERS, with_options
from chemclass.inputs import whole_number
from chemclass.io.dataset import Dataset
from chemclass.io.model_file import save_model
from chemclass.io.read import read_data
from chemclass.io.table import is_numeric
from chemclass.io.writing import check_table_path, export
from chemclass.models.base import Classifier
from chemclass.models.catalog import estimators
from chemclass.study.analysis import Analysis, analyse
from chemclass.validation.splitters import SPLITTERS


def run(arguments: Namespace) -> None:
    _check(arguments)
    names = ("y", "x", "id", "groups", "ignore", "exclude_class", "sheet", "samples_in", "header")
    train_options = {"path": arguments.data} | {name: getattr(arguments, name) for name in names}
    train_options["allow_missing"] = arguments.impute or None
    train, test = read_data(**train_options), None
    assert train.y is not None
    if 2 * (count := len(set(train.y))) > len(train.y) and not arguments.target:
        raise ValueError(
            f"--y {arguments.y} has {count} different values in {len(train.y)} samples, like an "
            "id or a measurement. Give --y the classes."
        )
    lines = [f"train = cc.read_data({_keywords(train_options)})"]
    lines += ["X, y, groups = train.table, train.y, train.groups"]
    tested: dict[str, Any] = {}
    if arguments.test or arguments.x_test or arguments.sheet_test:
        test_options = _test_options(arguments, train_options, train)
        test = _read_test(test_options, train)
        tested = {"X_test": test.table, "y_test": test.y, "groups_test": test.groups}
        lines += [f"test = cc.read_data({_keywords(test_options)}, like=train)"]
        lines += ["X_test, y_test, groups_test = test.table, test.y, test.groups"]

    model, select = _model(arguments, train)
    cv = arguments.folds
    if arguments.cv:
        cv = SPLITTERS[arguments.cv](**{} if cv is None else {"n_splits": cv})
        if hasattr(cv, "random_state"):
            cv.random_state = arguments.seed
    analysis = analyse(
        model,
        train.table,
        train.y,
        cv,
        train.groups,
        select=select,
        max_components=arguments.max_components,
        n_permutations=arguments.permutations,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
        **tested,
    )
    if arguments.save:
        save_model(analysis.model, arguments.save)
    if arguments.out:
        export(_predictions(analysis, train, test), arguments.out)
    notes = [train.summary, *train.notes, *([f"Test set: {test}", *test.notes] if test else [])]
    notes = list(map(with_options, notes))
    files = [arguments.save, arguments.out]
    present(analysis, arguments, Path(arguments.data).name, notes, "\n".join(lines), files)


def _check(arguments: Namespace) -> None:
    outputs = [arguments.roc, arguments.report, arguments.save, arguments.out]
    check_outputs([arguments.data, arguments.test], outputs)
    check_results_paths(arguments)
    if arguments.out:
        check_table_path(arguments.out)
    if arguments.method not in estimators():
        raise ValueError(f"--method {arguments.method} is unknown: use {', '.join(estimators())}.")
    if arguments.jobs == 0:
        raise ValueError("--jobs takes a number of processes, or -1 for all cores.")
    fewest_folds = 1 if arguments.cv in ("boot", "rand") else 2
    for name, least in (("components", 1), ("folds", fewest_folds), ("permutations", 0)):
        if getattr(arguments, name) is not None:
            whole_number(f"--{name}", getattr(arguments, name), least)
    whole_number("--seed", arguments.seed, 0, 2**63)
    within = not (arguments.test or arguments.sheet_test)
    if within and (arguments.x_test is None) != (arguments.y_test is None):
        raise ValueError("For a test set within DATA, give both --x-test and --y-test.")


def _test_options(arguments: Namespace, options: dict[str, Any], train: Dataset) -> dict[str, Any]:
    """Adapt the training set's keywords of `read_data` to the test set."""
    path, y = arguments.test or arguments.data, arguments.y
    if is_numeric(y) and train.layout and train.layout.y is not None:
        y = train.layout.names[train.layout.y] or y  # Here the column may stand elsewhere.
    # How a file is laid out is decided for each file; only .mat files need their X named again.
    x = arguments.x if Path(path).suffix.lower() == ".mat" else None
    options = options | {"path": path, "sheet": arguments.sheet_test, "header": None}
    options |= {"x": arguments.x_test or x, "y": arguments.y_test or y}
    if not (arguments.test or arguments.sheet_test):
        options |= {"id": None, "groups": "none"}
    return options


def _read_test(options: dict[str, Any], train: Dataset) -> Dataset:
    try:
        return read_data(**options, like=train)
    except ValueError as error:
        message = re.sub(r"\(--(x|y|sheet)\)", r"(--\1-test)", str(error))
        if "--y-test" in message or "class is missing" in message:
            message += " For samples of unknown class, use --save and then chemclass predict."
        raise ValueError(message) from None


def _keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items() if value is not None)


def _model(arguments: Namespace, train: Dataset) -> tuple[Classifier, bool]:
    """Give the estimator, and whether its complexity is left to be chosen."""
    model = estimators()[arguments.method]()
    given = [(f"--{o}", name, getattr(arguments, o)) for o, name in PARAMETERS.items()]
    given = [(option, name, value) for option, name, value in given if value is not None]
    for setting in arguments.set:
        name, _, text = setting.partition("=")
        given.append((f"--set {setting}", name.strip(), _literal(text)))
    for option, name, value in given:
        if name not in model.get_params():
            raise ValueError(
                f"{option} does not apply to --method {arguments.method}, "
                f"whose parameters are {', '.join(model.get_params())}."
            )
        if name == "target" and train.y is not None:
            value = as_label(str(value), set(train.y.tolist()))
        model.set_params(**{name: value})
    if arguments.impute:
        model.row_treatment = "+".join(("impute", *parse_steps(model.row_treatment)))
    model.check_settings()
    select = model.tuned_parameter not in (None, *(name for _, name, _ in given))
    if arguments.max_components and not (select and model.tuned_parameter == "n_components"):
        raise ValueError("--max-components does not apply, as no components are being chosen.")
    return model, select


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _predictions(analysis: Analysis, train: Dataset, test: Dataset | None) -> pd.DataFrame:
    tables = []
    for evaluation, data in zip(analysis.evaluations, (train, train, test), strict=False):
        assert data is not None
        table = evaluation.to_frame()
        # As objects, whole numbers stay whole beside the gaps that joining leaves.
        table = table.astype(dict.fromkeys(table.select_dtypes("integer"), object))
        table.insert(0, "set", evaluation.kind)
        tables.append(table.set_index(pd.Index(data.ids[evaluation.rows], name="id")))
    columns = dict.fromkeys([*tables[1].columns, *tables[-1].columns])
    return pd.concat(tables)[list(columns)]
