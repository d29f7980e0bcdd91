"""Printing an analysis and writing its files, for `fit` and `demo`."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from chemclass.cli.output import measures_record, print_blocks, print_json, written
from chemclass.io.writing import check_figure_path, check_report_path
from chemclass.study.analysis import Analysis
from chemclass.validation.evaluation import Evaluation


def check_results_paths(arguments: Namespace) -> None:
    if arguments.roc:
        check_figure_path(arguments.roc)
    if arguments.report:
        check_report_path(arguments.report)


def present(
    analysis: Analysis,
    arguments: Namespace,
    title: str,
    notes: Sequence[str],
    setup: str,
    other_files: Sequence[str | None] = (),
) -> None:
    """`notes` say what was read, and `setup` is the Python that reads it."""
    if arguments.roc:
        analysis.save_roc(arguments.roc)
    if arguments.report:
        command = shlex.join(["chemclass", *arguments.words])
        analysis.report(arguments.report, title=title, notes=notes, command=command, setup=setup)
    if arguments.json:
        print_json(_record(analysis) | {"notes": notes})
    else:
        print_blocks(
            "\n".join(notes), analysis, written(arguments.roc, arguments.report, *other_files)
        )


def _record(analysis: Analysis) -> dict[str, Any]:
    record = {
        "classes": analysis.training.classes,
        "model": type(analysis.model).__name__,
        "parameters": analysis.model.get_params(),
        "fit": _evaluation_record(analysis.training),
        "cv": _evaluation_record(analysis.validation),
        "test": analysis.test and _evaluation_record(analysis.test),
        "duplicated_rows": analysis.duplicated_rows,
        "copied_rows": analysis.copied_rows,
    }
    if selection := analysis.selection:
        record["selection"] = {
            name: getattr(selection, name)
            for name in ("parameter", "best", "values", "error_rate", "ner", "not_ass")
        }
    if test := analysis.permutation:
        record["permutation"] = {
            name: getattr(test, name) for name in ("n_permutations", "method", "observed", "pvalue")
        }
    return {name: value for name, value in record.items() if value is not None}


def _evaluation_record(evaluation: Evaluation) -> dict[str, Any]:
    return measures_record(evaluation.class_param) | {
        name: getattr(evaluation, name) for name in ("auc", "kind", "method", "notes")
    }
