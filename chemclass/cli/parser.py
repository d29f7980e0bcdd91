"""The parser, put together from the files of `cli/options/`."""

from argparse import ArgumentParser
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NoReturn

from chemclass import __version__
from chemclass.cli import options


class _Parser(ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # An abbreviation that works today would break when an option is added.
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"chemclass: error: {message}. See {self.prog} --help.\n")


def make_parser() -> tuple[ArgumentParser, list[ArgumentParser]]:
    """Give the parser, and that of each command."""
    parser = _Parser(prog="chemclass", description="Classification for chemometrics.")
    parser.add_argument("--version", action="version", version=f"chemclass {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    names = [module.name for module in iter_modules(options.__path__)]
    modules = {name: import_module(f"{options.__name__}.{name}") for name in names}
    for name, module in sorted(modules.items(), key=lambda item: item[1].PLACE):
        description = f"{module.HELP[0].upper()}{module.HELP[1:]}."
        module.add_options(commands.add_parser(name, help=module.HELP, description=description))
    return parser, list(commands.choices.values())


@cache
def all_flags() -> set[str]:
    """Give the options of all commands, since one command's advice may name another's."""
    # argparse has no public list of a parser's options.
    return {flag for command in make_parser()[1] for flag in command._option_string_actions}
