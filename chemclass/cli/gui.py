"""`chemclass gui`."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from chemclass.errors import InputError


def run(arguments: Namespace) -> None:
    if not find_spec("shiny"):
        raise InputError('The graphical interface needs an extra: pip install "chemclass[gui]"')
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"--port {arguments.port} is no port: give a number from 1024 to 65535.")
    for path in arguments.path:
        Path(path).stat()  # A mistyped name is best reported where it was typed.

    from chemclass.gui.server import serve

    serve(tuple(arguments.path), arguments.port, not arguments.no_browser)
