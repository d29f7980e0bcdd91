"""The arguments within the library's messages, spelt as options."""

from chemclass.cli.parser import all_flags
from chemclass.errors import Argument, Message
from chemclass.study.command import flag, option_words, shell_line


def spelt(source: str | BaseException) -> str:
    """Word a note, a warning or an error for someone who typed options.

    >>> spelt(Message(Argument("assignment", "best"), " fails: try ", Argument("header", False)))
    "--assign 'best' fails: try --no-header"
    """
    if isinstance(source, OSError) and source.filename:
        return f"{source.filename}: {source.strerror}."
    carried = [item for item in getattr(source, "args", ()) if isinstance(item, Message)]
    message = Message.of(carried[0] if carried else source)
    return message.spelt(lambda argument: _option(argument, argument is message.parts[0]))


def _option(argument: Argument, is_subject: bool) -> str:
    """Quote the value that a message starts with; any other is advice, ready to be typed."""
    name, value, bare = argument
    if name == "cv" and isinstance(value, int):
        name = "n_splits"
    elif name == "cv" and value is not ...:
        from chemclass.validation.splitters import SPLITTERS

        value = next((k for k, kind in SPLITTERS.items() if type(value) is kind), value)
    if flag(name) not in all_flags():
        from chemclass.models.catalog import estimators

        if bare or not any(name in model().get_params() for model in estimators().values()):
            return str(argument)
        return f"--set {name}=" if value is ... else shell_line(option_words("set", {name: value}))
    if bare or value is ...:
        return flag(name)
    if is_subject and isinstance(value, str | list):
        return f"{flag(name)} {value!r}"
    return shell_line(option_words(name, value))
