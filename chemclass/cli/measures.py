"""`chemclass measures`."""

from argparse import Namespace
from typing import Any

import numpy as np

from chemclass.cli.output import (
    check_outputs,
    measures_record,
    noted,
    print_blocks,
    print_json,
    written,
)
from chemclass.io.columns import Columns, read_columns
from chemclass.io.table import is_numeric, name_key
from chemclass.io.wording import listed
from chemclass.io.writing import save_figure
from chemclass.measures import Roc, classification_measures, codes_in, roc
from chemclass.study.labels import as_label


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
    blocks: list[object] = [noted(columns.notes)]
    if columns.pred is not None:
        marker = arguments.unassigned and as_label(arguments.unassigned, labels)
        measures = classification_measures(columns.true, columns.pred, classes, marker)
        record = measures_record(measures)
        record |= {name: getattr(measures, name) for name in ("f1", "nmc", "mcc", "kappa")}
        blocks += [measures, measures.full_table(), measures.intervals()]
    if columns.scores is not None:
        curves = _curves(columns, classes)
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


def _curves(columns: Columns, classes: list[Any] | None) -> Roc:
    import pandas as pd

    scores = pd.DataFrame(columns.scores, columns=columns.score_names)
    if classes or columns.true.dtype.kind != "U":
        return roc(columns.true, scores, classes)
    labels = list(dict.fromkeys(columns.true.tolist()))
    if all(map(is_numeric, labels)):  # The program that wrote them had 2.5 before 10.
        return roc(columns.true, scores, sorted(labels, key=lambda label: float(name_key(label))))
    curves = roc(columns.true, scores)
    # Programs differ in how they order text, and a wrong order shows as worse than chance.
    if (
        scores.shape[1] > 1
        and (np.fmax(curves.auc, curves.auc_interval(warn=False)[1]) < 0.5).any()
    ):
        raise ValueError(
            "Taken in the sorted order of the classes, the scores are worse than chance. Give the "
            "class of each score column with --classes. In the toolbox, that is the order in which "
            f"they first appear: {listed(labels)}."
        )
    return curves
