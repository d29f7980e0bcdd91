"""`chemclass fit`."""

from argparse import Namespace
from dataclasses import fields

from chemclass.cli.analysis import check_results_paths, present
from chemclass.cli.output import check_outputs
from chemclass.errors import InputError
from chemclass.io.writing import check_table_path, export
from chemclass.study.command import literal
from chemclass.study.data import Files, UnlabelledTestError
from chemclass.study.run import run_study
from chemclass.study.settings import SETTINGS, Study


def run(arguments: Namespace) -> None:
    tables = [arguments.out, arguments.variables]
    outputs = [arguments.roc, arguments.report, arguments.save, *tables]
    study = study_of(arguments)
    assert isinstance(study.data, Files)
    check_outputs(study.data.inputs, outputs)
    check_results_paths(arguments)
    for path in filter(None, tables):
        check_table_path(path)
    try:
        result = run_study(study)
    except UnlabelledTestError as error:
        advice = " For samples of unknown class, use --save and then chemclass predict."
        raise InputError(error.said, advice) from None
    if arguments.save:
        result.save_model(arguments.save)
    if arguments.out:
        export(result.predictions(), arguments.out)
    if arguments.variables:
        export(result.analysis.variable_table(), arguments.variables)
    present(result, arguments, arguments.save, *tables)


def study_of(arguments: Namespace) -> Study:
    """Give the study that the options describe. A setting with no option keeps its default."""
    given = vars(arguments)
    files = Files(**{f.name: given[f.name] for f in fields(Files) if f.name in given})
    settings = {f.name: given[f.name] for f in SETTINGS if f.name in given}
    if texts := settings.get("parameters"):
        pairs = (text.partition("=") for text in texts)
        settings["parameters"] = {name.strip(): literal(value) for name, _, value in pairs}
    for name in ("row_treatment", "keep"):
        if values := settings.get(name):
            settings[name] = tuple(values) if len(values) > 1 else values[0]
    return Study(files, **settings)
