"""`chemclass predict`."""

from argparse import Namespace

from chemclass.cli.output import check_outputs, noted, print_blocks, print_json, written
from chemclass.io.matching import default_names
from chemclass.io.model_file import load_model
from chemclass.io.read import read_data
from chemclass.io.writing import export
from chemclass.models.prediction_table import prediction_table


def run(arguments: Namespace) -> None:
    check_outputs([arguments.model, arguments.data], [arguments.out])
    model = load_model(arguments.model)
    data = read_data(
        arguments.data,
        **{name: getattr(arguments, name) for name in ("x", "id", "ignore", "sheet", "header")},
        samples_in=arguments.samples_in,
        allow_missing=model.__sklearn_tags__().input_tags.allow_nan,
        variables=model.variables_ or default_names(model.n_features_in_),
    )
    table = prediction_table(model, data.table)
    if arguments.out:
        export(table, arguments.out)
    notes = [data.summary, *data.notes]
    if arguments.json:
        records = table.reset_index().to_dict("records")
        print_json({"classes": model.classes_, "predictions": records, "notes": notes})
        return
    counts = f"Not assigned: {table['class'].isna().sum()} of {len(table)}."
    if "beyond_q" in table:
        counts += f" Beyond the T² limit: {table['beyond_t2'].sum()}."
        counts += f" Beyond the Q limit: {table['beyond_q'].sum()}."
    shown = table.fillna({"class": "not assigned"}).reset_index()
    text = "" if arguments.out else shown.to_string(index=False, float_format="{:.4g}".format)
    print_blocks(noted(notes), text, counts, written(arguments.out))
