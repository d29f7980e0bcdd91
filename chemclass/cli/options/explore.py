from argparse import ArgumentParser

from chemclass.cli.data_options import add_study_data
from chemclass.cli.options import add_json, add_settings

PLACE, HELP = 15, "look at the data before fitting: spectra, gaps, PCA and outliers"


def add_options(parser: ArgumentParser) -> None:
    add_study_data(parser, fitting=False)
    pca = parser.add_argument_group("PCA")
    pca.add_argument(
        "--components",
        dest="n_components",
        metavar="N",
        type=int,
        help="default: those whose eigenvalue is above the mean, from 2 to 10",
    )
    pca.add_argument(
        "--rows",
        dest="row_treatment",
        metavar="STEPS",
        action="append",
        help="steps joined by +, such as snv+savgol:15:2:1",
    )
    add_settings(parser, ["scaling"])
    output = parser.add_argument_group("output")
    output.add_argument("--report", metavar="FILE", help="write an HTML page with the figures")
    output.add_argument("--out", metavar="FILE", help="write each sample's scores, T² and Q")
    output.add_argument("--variables", metavar="FILE", help="write each variable's Wilks' lambda")
    add_json(output)
