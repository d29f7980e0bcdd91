"""`chemclass compare`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from chemclass.cli.fit import study_of
from chemclass.cli.output import check_outputs, noted, print_blocks, print_json, worded, written
from chemclass.cli.spelling import spelt
from chemclass.io.writing import check_figure_path, check_report_path, save_figure
from chemclass.study.command import fit_command
from chemclass.study.comparing import Ranking, run_comparison
from chemclass.study.data import Files


def run(arguments: Namespace) -> None:
    study = replace(study_of(arguments), row_treatment=arguments.before)
    assert isinstance(study.data, Files)
    check_outputs(study.data.inputs, [arguments.figure, arguments.report])
    if arguments.figure:
        check_figure_path(arguments.figure)
    if arguments.report:
        check_report_path(arguments.report)
    ranking = run_comparison(
        study,
        methods=arguments.methods,
        treatments=arguments.treatments,
        n_repeats=arguments.n_repeats,
    )
    if arguments.figure:
        from matplotlib.figure import Figure

        ranking.comparison.plot(figure := Figure())
        save_figure(figure, arguments.figure)
    if arguments.report:
        ranking.save_report(arguments.report, spelt)
    if arguments.json:
        print_json(_record(ranking))
        return
    table = ranking.comparison.summary()
    print_blocks(
        noted(ranking.data.notes),
        worded(table),
        f"To fit the winner and save it:\n{ranking.fit_command()}",
        written(arguments.figure, arguments.report),
    )


def _record(ranking: Ranking) -> dict[str, Any]:
    comparison = ranking.comparison
    return {
        "method": comparison.evaluations[comparison.best].method,
        "models": [
            {"name": name, **row, "command": fit_command(ranking.studies[str(name)])}
            for name, row in comparison.to_frame().to_dict("index").items()
        ],
        "best": comparison.best,
        "command": ranking.fit_command(),
        "choice": comparison.choice_score._asdict() | {"chosen": comparison.choice.chosen},
        "left_out": comparison.left_out,
        "notes": [*ranking.data.notes, *comparison.notes],
    }
