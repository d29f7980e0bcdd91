"""What is on the screen: the page, its choices, and what its controls and links do."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from chemclass.errors import Message
from chemclass.study.predicting import Predicting
from chemclass.study.workbench import Workbench

Handler = Callable[[Any], object]
_REMEMBERED = 24


class Screen:
    """A page is laid out afresh from the `bench` after each event, so a reload loses nothing.

    A browser can only use what a layout has put in `handlers` and `downloads`.

    Attributes
    ----------
    choices : dict
        What changes the view but no result, such as the page or the component on an axis.
    refusal : (str, Message) or None
        The control whose last event failed, and why.
    """

    def __init__(self, bench: Workbench) -> None:
        self.bench, self.predicting = bench, Predicting(bench)
        self.choices: dict[str, Any] = {}
        self.handlers: dict[str, Handler] = {}
        #: An upload may end after the user has turned to another page.
        self.upload_handlers: dict[str, Handler] = {}
        self.downloads: dict[str, Callable[[Path], object]] = {}
        self.refusal: tuple[str, Message] | None = None
        self._memory: dict[Any, tuple[Any, Any]] = {}

    def on(self, id: str, handler: Handler) -> dict[str, Any]:
        """Give the attributes of a control whose value goes to `handler`."""
        self.handlers[id] = handler
        return {"id": id, "data-event": "", "data-shiny-no-bind-input": ""}

    def on_click(self, id: str, action: Callable[[], object]) -> dict[str, Any]:
        """Give the attributes of a button."""
        return self.on(id, lambda _: action()) | {"type": "button"}

    def handle(self, id: str, value: Any) -> None:
        """Act on an event. One that comes from an outdated page is dropped."""
        self.refusal = None
        try:
            (self.upload_handlers | self.handlers).get(id, lambda _: None)(value)
        except Exception as error:
            self.refusal = id, self.bench.message(error)

    def chooser(self, name: str) -> Handler:
        """Give the handler that sets one of the `choices`."""
        return partial(self.choices.__setitem__, name)

    def chosen(self, name: str, options: Any, default: Any = None) -> Any:
        """Give a choice if it is still among the options, or else the default or the first."""
        wanted = (self.choices.get(name), default, *list(options)[:1])
        return next((value for value in wanted if value in options), None)

    def remembered[Value](self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Give a call's result, which is kept while the layouts go on asking for it."""
        key = _key((function, arguments))
        # The arguments are kept too, so that no other object can take over their identity.
        found = self._memory.pop(key, None) or (function(*arguments), arguments)
        self._memory[key] = found
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]
        value: Value = found[0]
        return value


def _key(value: Any) -> Any:
    """Tell values apart by equality where they have one, and arrays and lists by identity."""
    if isinstance(value, partial):
        return _key((value.func, value.args, tuple(value.keywords.items())))
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    try:
        hash(value)
    except TypeError:
        return id(value), "identity"
    return value
