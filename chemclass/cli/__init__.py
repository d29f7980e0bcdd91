"""The command line: arguments in, text out."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from chemclass.cli.parser import make_parser
from chemclass.cli.spelling import spelt


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Unusable input gives one line of error and status 2."""
    arguments = make_parser()[0].parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            once = cache(_tell)  # Every fold may give the same warning.
            warnings.showwarning = lambda message, *_, **__: once(f"warning: {spelt(message)}")
            # Each command's libraries load only once it is chosen.
            status: int | None = import_module(f"{__name__}.{arguments.command}").run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt:
        _tell("stopped")
        return 130
    except BrokenPipeError:
        # Python would otherwise complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, ValueError, TypeError, MemoryError) as error:
        _tell(f"error: {spelt(error)}")
        return 2
    return status or 0


def _tell(message: str) -> None:
    print("chemclass:", " ".join(message.splitlines()), file=sys.stderr)
