"""Controls, and messages that stand beside the control they speak of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

from htmltools import HTML, Tag, TagChild, tags

from chemclass.errors import Argument, Message
from chemclass.gui import wording
from chemclass.gui.screen import Handler, Screen
from chemclass.study.command import literal


def button(
    screen: Screen,
    id: str,
    text: TagChild,
    action: Callable[[], object],
    look: str = "",
    **more: Any,
) -> Tag:
    """Make a button; `look` is "primary", "quiet" or one of the style sheet's other classes."""
    return tags.button(text, screen.on_click(id, action), class_=f"button {look}".strip(), **more)


def link(screen: Screen, id: str, text: str, page: str, look: str = "primary") -> Tag:
    """Make a button that leads to another page."""
    return button(screen, id, text, lambda: screen.choices.update(page=page), look)


def tabs(
    screen: Screen, name: str, titles: Iterable[str], look: str, headings: Mapping[str, str] = {}
) -> tuple[Any, Tag]:
    """Make a menu of views, some with a heading before them, and give the chosen one too."""
    titles = list(titles)
    chosen = screen.chosen(name, titles)
    items = []
    for title in titles:
        items += [tags.h3(headings[title])] if title in headings else []
        events = screen.on_click(f"{name}-{slug(title)}", partial(screen.chooser(name), title))
        items += [tags.button(title, events, aria_current="page" if title == chosen else None)]
    return chosen, tags.nav(items, class_=look, aria_label=wording.label(name))


def slug(text: str) -> str:
    """Reduce a title to what an id or a file name can hold."""
    words = "".join(c if c.isascii() and c.isalnum() else " " for c in text.replace("²", "2"))
    return "-".join(words.lower().split())[:60]


def chip(screen: Screen, id: str, text: str, remove: Callable[[], object], verb: str) -> Tag:
    """Show an item with a button that takes it off its list."""
    cross = button(screen, id, "×", remove, "cross", aria_label=f"{verb} {text}", title=verb)
    return tags.span(tags.span(text), cross, class_="chip")


def file_button(
    screen: Screen, id: str, text: str, take: Callable[[tuple[str, ...]], object], **kind: Any
) -> Tag:
    """Make a button that uploads files. `kind` may hold `multiple`, `webkitdirectory`, `look`."""
    look = kind.pop("look", "")
    events = screen.on(id, lambda key: take(screen.bench.uploads.batch(key)))
    screen.upload_handlers[id] = screen.handlers[id]
    control = tags.input(events, type="file", class_="visually-hidden", **kind)
    return tags.label(control, text, class_=f"button {look}".strip())


def notice(*content: TagChild, level: str = "note") -> Tag:
    """Frame a "note", a "caution" or an "error"."""
    return tags.div(*content, class_=f"notice {level}", role="alert" if level == "error" else None)


def contained(screen: Screen, view: Callable[[], TagChild]) -> TagChild:
    """Lay out a view, or else say why not, so that the menus around it still lead away."""
    try:
        return view()
    except Exception as error:
        return notice(wording.spelt(screen.bench.message(error)), level="error")


class Form:
    """Controls that bear the names of the library's arguments.

    A message goes below the first control that it names, and each value that it advises becomes a
    button. `setters` holds what sets each argument.
    """

    def __init__(self, screen: Screen, prefix: str) -> None:
        self.screen, self.prefix = screen, prefix
        self.setters: dict[str, Handler] = {}
        self._fields: dict[str, Tag] = {}
        self._folds: dict[str, Tag] = {}
        self._advised = 0

    def field(
        self, name: str, *content: TagChild, label: str = "", hint: str = "", tip: str = ""
    ) -> Tag:
        """Put a label above controls, with a `hint` below them or a longer `tip` behind a "?"."""
        id, label = f"{self.prefix}-{name}", label or wording.label(name)
        head: list[TagChild] = [tags.label(label, for_=id)]
        if tip:
            text = tags.span(tip, role="tooltip", id=f"{id}-hint")
            head += [
                tags.span("?", text, class_="tip", tabindex="0", aria_describedby=f"{id}-hint")
            ]
        below = tags.p(hint, class_="hint") if hint else None
        self._fields[name] = field = tags.div(tags.div(head), *content, below, class_="field")
        if self.screen.refusal and self.screen.refusal[0] == id:
            field.append(notice(wording.spelt(self.screen.refusal[1]), level="error"))
            self.screen.refusal = None
        return field

    def _menu(self, name: str, options: Mapping[Any, str], value: Any, setter: Handler) -> Tag:
        values = {"" if option is None else str(option) or " ": option for option in options}
        # As tags, the thousands of variables of a spectrum would take longer than its figure.
        items = "".join(
            f'<option value="{escape(key)}"{" selected" * (option == value)}>'
            f"{escape(options[option])}</option>"
            for key, option in values.items()
        )
        events = self.screen.on(f"{self.prefix}-{name}", lambda key: setter(values[key]))
        return tags.select(HTML(items), events, class_="form-select")

    def select(
        self, name: str, options: Any, value: Any, setter: Handler, blank: str = "", **words: str
    ) -> Tag:
        """Make a drop-down list of values, or of values with their texts. `blank` sets None."""
        if not isinstance(options, Mapping):
            options = {option: wording.value_label(name, option) for option in options}
        options = {None: blank} | dict(options) if blank else dict(options)
        options.setdefault(value, wording.value_label(name, value))
        self.setters[name] = setter
        return self.field(name, self._menu(name, options, value, setter), **words)

    def choice(self, name: str, options: Any, default: Any = None, **words: str) -> tuple[Any, Tag]:
        """Make a drop-down list that changes only the view, and give its value too."""
        key = f"{self.prefix}-{name}"
        value = self.screen.chosen(key, options, default)
        return value, self.select(name, options, value, self.screen.chooser(key), **words)

    def adder(self, name: str, options: Mapping[Any, str], add: Handler, text: str) -> Tag:
        """Make a drop-down list whose choice is added to a list."""
        self.setters[name] = add
        menu = self._menu(name, {None: text, **options}, None, lambda v: v is None or add(v))
        return menu.add_class("adder")

    def several(
        self,
        name: str,
        options: Iterable[str],
        values: Sequence[str],
        setter: Handler,
        blank: str = "None",
        **words: str,
    ) -> Tag:
        """Make a list of names, with a drop-down list that adds to it."""

        def add(more: Any) -> None:
            more = more if isinstance(more, list | tuple) else [more]
            setter(tuple(dict.fromkeys([*values, *more])))

        chips = [
            chip(
                self.screen,
                f"{self.prefix}-{name}-{place}",
                wording.value_label(name, value),
                partial(setter, tuple(v for v in values if v != value) or None),
                "Remove",
            )
            for place, value in enumerate(values)
        ]
        free = {o: wording.value_label(name, o) for o in options if o not in values}
        menu = self.adder(name, free, add, "Add…" if values else blank)
        return self.field(name, menu, tags.div(chips, class_="chips"), **words)

    def text(
        self,
        name: str,
        value: Any,
        setter: Handler,
        blank: str = "",
        read: Callable[[str], Any] = str,
        **words: str,
    ) -> Tag:
        """Make a box to type in. Left empty, it shows `blank` and sets None."""
        self.setters[name] = setter
        events = self.screen.on(
            f"{self.prefix}-{name}",
            lambda text: setter(read(text.strip()) if text.strip() else None),
        )
        shown = "" if value is None else wording.value_label(name, value)
        box = tags.input(
            events, value=shown, placeholder=blank, class_="form-control", autocomplete="off"
        )
        return self.field(name, box, **words)

    def number(self, name: str, value: Any, setter: Handler, blank: str = "", **words: str) -> Tag:
        """Make a box for a number, or for several, which the library then checks."""
        return self.text(name, value, setter, blank, typed_number, **words)

    def folded(self, title: str, *fields: Tag | None) -> Tag | None:
        """Fold rarely needed fields away, until the user or a message opens them."""
        fold = tags.details(tags.summary(title), *fields, id=f"{self.prefix}-{slug(title)}")
        inside = [name for name, field in self._fields.items() if any(field is f for f in fields)]
        self._folds |= dict.fromkeys(inside, fold)
        return fold if any(fields) else None

    def place(self, message: str | None, level: str) -> Tag | None:
        """Put a message beside its control. One that names none here is given back, framed."""
        if not message:
            return None
        said = Message.of(message)
        framed = notice(*self.worded(said), level=level)
        for name in (argument.name for argument in said.arguments):
            if name in self._fields:
                self._fields[name].append(framed)
                if name in self._folds:
                    self._folds[name].attrs["open"] = ""
                return None
        return framed

    def failure(self, message: str) -> Tag:
        """Place an error, and give what stands where the result would."""
        pointer = notice("One thing needs settling: see the message at the left.", level="caution")
        return self.place(message, "error") or pointer

    def worded(self, message: Message) -> list[TagChild]:
        """Write a message with the controls' labels, and buttons for the values it advises."""
        parts: list[TagChild] = []
        for place, part in enumerate(message.parts):
            if not isinstance(part, Argument):
                parts.append(part)
            # A value that opens a message is the one at fault.
            elif place and part.value is not ... and part.name in self.setters:
                self._advised += 1
                follow = partial(self.setters[part.name], part.value)
                events = self.screen.on_click(f"{self.prefix}-advice-{self._advised}", follow)
                parts.append(tags.button(wording.argument_text(part), events, class_="advice"))
            else:
                parts.append(tags.b(wording.argument_text(part)))
        return parts


def typed_number(text: str) -> Any:
    """Read what was typed as Python would, but with a decimal comma too.

    >>> typed_number("0,05"), typed_number("10, 5"), typed_number("auto")
    (0.05, (10, 5), 'auto')
    """
    whole, comma, fraction = text.partition(",")
    decimal = comma and whole.lstrip("-").isdecimal() and fraction.isdecimal()
    return literal(f"{whole}.{fraction}" if decimal else text)
