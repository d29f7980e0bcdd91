"""Printing an analysis and writing its files, for `fit` and `demo`."""

from argparse import Namespace
from typing import Any

from chemclass.cli.output import measures_record, noted, print_blocks, print_json, worded, written
from chemclass.cli.spelling import spelt
from chemclass.io.writing import check_figure_path, check_report_path
from chemclass.study.analysis import Analysis
from chemclass.study.result import Result
from chemclass.validation.evaluation import Evaluation


def check_results_paths(arguments: Namespace) -> None:
    if arguments.roc:
        check_figure_path(arguments.roc)
    if arguments.report:
        check_report_path(arguments.report)


def present(result: Result, arguments: Namespace, *other_files: str | None) -> None:
    if arguments.roc:
        result.save_roc(arguments.roc)
    if arguments.report:
        result.save_report(arguments.report, spelt)
    if arguments.json:
        print_json(_record(result.analysis) | {"notes": result.data.notes})
    else:
        tables = [worded(table) for table in result.analysis.summaries()]
        files = written(arguments.roc, arguments.report, *other_files)
        print_blocks(noted(result.data.notes), *tables, files)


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
            for name in (
                "parameter",
                "best",
                "best_params",
                "values",
                "error_rate",
                "ner",
                "not_ass",
            )
        }
    if shares := analysis.r2_q2:
        record["r2_q2"] = {
            name: getattr(shares, name) for name in ("components", "r2x", "r2y", "q2")
        }
    if analysis.test and analysis.test.far_outside is not None:
        record["far_outside"] = analysis.test.far_outside.sum()
    if kept := analysis.kept:
        record["kept"] = {name: getattr(kept, name) for name in ("variables", "frequency", "final")}
    if test := analysis.permutation:
        record["permutation"] = {
            name: getattr(test, name) for name in ("n_permutations", "method", "observed", "pvalue")
        }
    return {name: value for name, value in record.items() if value is not None}


def _evaluation_record(evaluation: Evaluation) -> dict[str, Any]:
    return measures_record(evaluation.class_param) | {
        name: getattr(evaluation, name) for name in ("auc", "kind", "method", "notes", "verdict")
    }
