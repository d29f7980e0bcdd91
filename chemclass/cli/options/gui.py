from argparse import ArgumentParser

PLACE, HELP = 5, "open the graphical interface in your browser"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="DATA", nargs="*", help="a file, or spectra, to start with")
    parser.add_argument("--port", metavar="N", type=int, default=0, help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
