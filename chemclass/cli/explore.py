"""`chemclass explore`."""

from argparse import Namespace
from dataclasses import replace

from chemclass.cli.fit import study_of
from chemclass.cli.output import check_outputs, noted, print_blocks, print_json, written
from chemclass.cli.spelling import spelt
from chemclass.errors import Argument, InputError
from chemclass.io.writing import check_report_path, check_table_path, export
from chemclass.study.command import fit_command
from chemclass.study.data import Files
from chemclass.study.explore import NO_CLASS, explore
from chemclass.study.folders import without_folders
from chemclass.study.run import study_groups


def run(arguments: Namespace) -> None:
    study = study_of(arguments)
    assert isinstance(study.data, Files)
    if len(study.treatments) > 1:
        raise InputError("Give ", Argument("row_treatment"), " once, with its steps joined by +.")
    outputs = [arguments.report, arguments.out, arguments.variables]
    check_outputs(study.data.inputs, outputs)
    for check, path in zip((check_report_path, *[check_table_path] * 2), outputs, strict=True):
        if path:
            check(path)
    data = replace(study.data, allow_missing=True, unlabelled=NO_CLASS).read()
    train = data.train
    found = explore(train.table, train.y, study_groups(study, train), **study.given())
    if arguments.report:
        hide, source = without_folders(study.data)
        found.report(
            arguments.report,
            title=data.title,
            notes=[hide(spelt(note)) for note in data.notes],
            command=fit_command(replace(study, data=source)).replace(" fit ", " explore ", 1),
            setup=hide(data.setup),
        )
    for table, path in ((found.samples, arguments.out), (found.variables, arguments.variables)):
        if path:
            export(table, path)
    if arguments.json:
        tables = {name: getattr(found, name) for name in ("samples", "variables")}
        print_json(
            {"explained_variance": found.pca.explained_x_variance_, "notes": data.notes}
            | {name: table.reset_index().to_dict("list") for name, table in tables.items()}
        )
    else:
        print_blocks(noted(data.notes), found, written(*outputs))
