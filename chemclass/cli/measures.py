"""`chemclass measures`."""

from argparse import Namespace
from typing import Any

from chemclass.cli.labels import as_label
from chemclass.cli.output import check_outputs, measures_record, print_blocks, print_json, written
from chemclass.io.columns import read_columns
from chemclass.io.writing import save_figure
from chemclass.measures import classification_measures, codes_in, roc


def run(arguments: Namespace) -> None:
    check_outputs([arguments.data], [arguments.roc])
    if not arguments.scores and (arguments.roc or not arguments.pred):
        raise ValueError("Give --pred for the measures, and --scores for ROC curves.")
    columns = read_columns(
        arguments.data,
        arguments.true,
        arguments.pred,
        arguments.scores,
        sheet=arguments.sheet,
        header=arguments.header,
    )
    labels = {*columns.true.tolist(), *([] if columns.pred is None else columns.pred.tolist())}
    classes = arguments.classes and [as_label(c, labels) for c in arguments.classes.split(",")]
    record: dict[str, Any] = {}
    blocks: list[object] = ["\n".join(columns.notes)]
    if columns.pred is not None:
        marker = arguments.unassigned and as_label(arguments.unassigned, labels)
        try:
            measures = classification_measures(columns.true, columns.pred, classes, marker)
        except ValueError as error:
            message = (
                str(error).replace("unassigned=", "--unassigned ").replace("classes=", "--classes")
            )
            raise ValueError(message) from None
        record = measures_record(measures)
        record |= {name: getattr(measures, name) for name in ("f1", "nmc", "mcc", "kappa")}
        blocks += [measures, measures.full_table(), measures.intervals()]
    if columns.scores is not None:
        import pandas as pd

        curves = roc(
            columns.true, pd.DataFrame(columns.scores, columns=columns.score_names), classes
        )
        order = codes_in(curves.classes, record.setdefault("classes", curves.classes))
        low, high = curves.auc_interval(warn=False)
        for name, values in (("auc", curves.auc), ("auc_low", low), ("auc_high", high)):
            record[name] = [values[i] if i >= 0 else None for i in order]
        blocks.append(curves)
        if arguments.roc:
            from matplotlib.figure import Figure

            figure = Figure()
            curves.plot(figure)
            save_figure(figure, arguments.roc)
    if arguments.json:
        print_json(record)
    else:
        print_blocks(*blocks, written(arguments.roc))
