"""`chemclass predict`."""

from argparse import Namespace

from chemclass.cli.output import check_outputs, noted, print_blocks, print_json, written
from chemclass.io.model_file import load_model
from chemclass.io.writing import check_table_path, export
from chemclass.models.prediction_table import FAR, prediction_table, with_unassigned_named
from chemclass.models.protocol import as_model
from chemclass.study.data import input_files, read_new_samples

_OPTIONS = ("x", "id", "ignore", "metadata", "names", "sheet", "header", "samples_in")


def run(arguments: Namespace) -> None:
    check_outputs(input_files(arguments.model, arguments.data, arguments.metadata), [arguments.out])
    if arguments.out:
        check_table_path(arguments.out)
    model = as_model(load_model(arguments.model))
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    data = read_new_samples(model, arguments.data, **options)
    table = prediction_table(model, data.table, keep_far=arguments.keep_far)
    if arguments.out:
        export(table, arguments.out)
    notes = [data.summary, *data.notes]
    if arguments.json:
        records = table.reset_index().to_dict("records")
        print_json({"classes": model.classes_, "predictions": records, "notes": notes})
        return
    counts = f"Not assigned: {table['class'].isna().sum()} of {len(table)}."
    if far := int((table["reason"] == FAR).sum()):
        way_out = "" if arguments.keep_far else "; --keep-far gives their class all the same"
        counts += f" Far outside the training data: {far}{way_out}."
    if "beyond_q" in table:
        counts += f" Beyond the T² limit: {table['beyond_t2'].sum()}."
        counts += f" Beyond the Q limit: {table['beyond_q'].sum()}."
    shown = with_unassigned_named(table).reset_index()
    text = "" if arguments.out else shown.to_string(index=False, float_format="{:.4g}".format)
    print_blocks(noted(notes), text, counts, written(arguments.out))
