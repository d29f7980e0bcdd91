"""Figures and tables in their frames, each with its downloads."""

import base64
import io
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from htmltools import Tag, TagChild, tags
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from chemclass.errors import Message
from chemclass.gui.forms import Form, button, notice, slug
from chemclass.gui.screen import Handler, Screen
from chemclass.gui.wording import spelt
from chemclass.measures import Summary
from chemclass.study import exports

#: Draws on an empty figure. It may give `Marks`, the samples that can be clicked.
Draw = Callable[[Figure], Any]
#: A button's text, and what it does.
Answer = tuple[TagChild, Callable[[], object]]
#: Pixels to an inch on the page. For dense screens, an image has more, as far as time allows.
_INCH = 92
_MANY_POINTS = 150_000
#: A figure grows no higher than this, which a small screen shows at once.
_IN_SIGHT = 480
MOST_ROWS = 200


class Marks(NamedTuple):
    """Where samples are drawn: each panel with its points (n, 2), and the row behind each point."""

    panels: Sequence[tuple[Axes, Any]]
    rows: Any
    names: Sequence[str]


class _Picture(NamedTuple):
    url: str
    width: int
    height: int
    #: Each mark's place, as shares of the image from its top left, with its row and name.
    marks: list[tuple[float, float, int, str]]
    #: The first panel's left and right edge as such shares, and the axis's values there.
    edges: list[float]


def _picture(draw: Draw, width: int, height: int | None) -> _Picture:
    figure, file = Figure(), io.BytesIO()
    drawn = draw(figure)
    natural = figure.get_size_inches() * _INCH
    # Shrinking a wide figure as a whole keeps its texts apart.
    inch = _INCH * (1 if height else min(1, width / natural[0]))
    width = width if height else min(width, round(1.35 * natural[0]))
    stretch = min(width / natural[0], 1.15, max(1, _IN_SIGHT / natural[1]))
    height = height or round(natural[1] * stretch)
    figure.set_size_inches(width / inch, height / inch)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    points = sum(np.size(line.get_xdata()) for ax in figure.axes for line in ax.lines)
    figure.set_dpi(inch * (2 if points < _MANY_POINTS else 1.25))
    # savefig would go through the figure twice.
    FigureCanvasAgg(figure).print_png(file, pil_kwargs={"compress_level": 2})  # type: ignore[no-untyped-call]
    share, marks = figure.transFigure.inverted().transform, []
    for ax, points in drawn.panels if isinstance(drawn, Marks) else ():
        places = share(ax.transData.transform(points)).round(4).tolist()
        rows = np.asarray(drawn.rows).tolist()
        marks += [
            (x, round(1 - y, 4), row, drawn.names[row])
            for (x, y), row in zip(places, rows, strict=True)
            if np.isfinite(x + y)
        ]
    first = figure.axes[0]
    edges = [*first.get_position().intervalx.tolist(), *map(float, first.get_xlim())]
    url = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return _Picture(url, width, height, marks, edges)


def card(title: TagChild, *content: TagChild, tools: TagChild = None) -> Tag:
    """Frame content under a title, with `tools` at the right."""
    head = tags.header(tags.h2(title), tools) if title else None
    return tags.section(head, *content, class_="sheet")


def row(*content: TagChild, look: str = "") -> Tag:
    """Put things side by side."""
    return tags.div(*content, class_=f"side-by-side {look}".strip())


def hint(*text: TagChild) -> Tag:
    """Explain something in passing."""
    return tags.p(*text, class_="hint")


def empty(title: str, text: str, *actions: TagChild) -> Tag:
    """Say why there is nothing here yet, and what to do."""
    return tags.div(tags.h1(title), tags.p(text), tags.div(*actions), class_="empty")


def question(
    screen: Screen, id: str, title: str, answers: Iterable[Answer], *below: TagChild
) -> Tag:
    """Ask something that one click settles."""
    buttons = [button(screen, f"{id}-{place}", *answer) for place, answer in enumerate(answers)]
    return card(title, tags.div(buttons, class_="buttons"), *below)


def matrix_question(
    form: Form, problem: str | None, matrices: Sequence[str], title: str
) -> Tag | None:
    """Offer a workspace's matrices, if the problem is which of them to read."""
    if not matrices or "x" not in (
        argument.name for argument in Message.of(problem or "").arguments
    ):
        return None
    # A toolbox model's fields would bury the data; the list “Variables” still has them.
    outer = [name for name in matrices if "." not in name] or matrices
    answers = [(name, partial(form.setters["x"], name)) for name in outer]
    return question(form.screen, "matrix", title, answers, hint(spelt(problem or "")))


def tiles(figures: Iterable[tuple[str, str, str]]) -> Tag:
    """Show figures at a glance; each is a name, a value and a remark."""
    items = [
        tags.div(tags.dt(name), tags.dd(value, class_="value"), tags.dd(remark, class_="hint"))
        for name, value, remark in figures
    ]
    return tags.dl(items, class_="tiles")


def table(summary: Summary, look: str = "numbers", cells: Sequence[Sequence[str]] = ()) -> Tag:
    """Lay out a table whose first column names the rows. `cells` are the others' classes."""
    head = tags.thead(tags.tr([tags.th(name, scope="col") for name in summary.header]))
    rows = [
        tags.tr(
            tags.th(name, scope="row"),
            [tags.td(v, class_=cells[i][j] if cells else None) for j, v in enumerate(values)],
        )
        for i, (name, *values) in enumerate(summary.rows[:MOST_ROWS])
    ]
    whole = tags.table(head, tags.tbody(rows), class_=look)
    return tags.div(whole, class_="scroll", tabindex="0")


class Cards:
    """Makes the cards of one result. Each download has `prefix` and holds the `statement`."""

    def __init__(self, screen: Screen, prefix: str, statement: str = "") -> None:
        self.screen, self.prefix, self.statement = screen, prefix, statement

    def _download(
        self, ending: str, text: str, write: Callable[[Path], object], **more: Any
    ) -> Tag:
        name = self.prefix + ending
        self.screen.downloads[name] = write
        return tags.a(text, href=f"download/{name}", download=name, **more)

    def file_button(
        self, text: str, ending: str, write: Callable[[Path], object], look: str = ""
    ) -> Tag:
        """Offer a file, which is written when it is asked for."""
        named = f"Download the {text.lower()}"
        return self._download(ending, text, write, class_=f"button {look}", aria_label=named)

    def script_button(self, script: Callable[[], str]) -> Tag:
        """Offer the Python that repeats a result."""
        return self.file_button("Script", ".py", lambda to: to.write_text(f"{script()}\n", "utf-8"))

    def _links(self, title: str, kinds: dict[str, str], write: Callable[[Path], object]) -> Tag:
        links = [
            self._download(f"-{slug(title)}.{end}", text, write, aria_label=f"{title} as {text}")
            for end, text in kinds.items()
        ]
        return tags.div(links, class_="downloads")

    def figure(
        self,
        title: str,
        draw: Draw,
        *below: TagChild,
        size: tuple[int, int | None] = (930, None),
        above: TagChild = None,
        aside: TagChild = None,
        pick: Handler | None = None,
        picked: int | None = None,
        brush: Handler | None = None,
    ) -> Tag:
        """Show a figure. `pick` gets the row of a clicked mark, and `brush` a dragged range."""
        try:
            picture = self.screen.remembered(_picture, draw, *size)
        except ValueError as error:
            return card(title, above, notice(spelt(self.screen.bench.message(error))))
        image = tags.img(
            src=picture.url,
            alt=title,
            width=picture.width,
            height=picture.height,
            draggable="false",
        )
        frame = tags.div(image, class_="picture")
        if handler := pick or brush:
            frame.attrs.update(self.screen.on(f"figure-{slug(title)}", handler))
            places = picture.marks if pick else picture.edges
            frame.attrs["data-marks" if pick else "data-edges"] = json.dumps(places)
        for x, y, *_ in (mark for mark in picture.marks if mark[2] == picked):
            frame.append(tags.span(class_="ring", style=f"left:{x:.2%};top:{y:.2%}"))
        write = partial(exports.save_drawing, draw, self.statement)
        tools = self._links(title, {"png": "PNG", "svg": "SVG", "pdf": "PDF"}, write)
        tools.insert(0, tags.div(aside, class_="aside hint"))
        return card(title, above, frame, *below, tools=tools)

    def table_links(self, title: str, frame: Callable[[], pd.DataFrame]) -> Tag:
        """Offer a table as Excel and CSV."""
        write = partial(exports.save_table, frame, self.statement)
        return self._links(title, {"xlsx": "Excel", "csv": "CSV"}, write)

    def table(
        self,
        title: str,
        summary: Summary,
        frame: Callable[[], pd.DataFrame] | None = None,
        above: TagChild = None,
        **look: Any,
    ) -> Tag:
        """Show a table. It downloads as `frame()`, with all rows and digits, or else as shown."""
        notes = [hint(spelt(note)) for note in summary.notes]
        if len(summary.rows) > MOST_ROWS:
            notes += [hint(f"The first {MOST_ROWS} rows are shown; a download holds all.")]
        return card(
            title,
            above,
            hint(summary.title) if summary.title else None,
            table(summary, **look) if summary.rows else None,
            tags.div(notes, class_="notes"),
            tools=self.table_links(title, frame or partial(exports.summary_frame, summary)),
        )

    def titled(self, summary: Summary, **look: Any) -> Tag:
        """Show a table under the first line of its own title."""
        title, _, rest = summary.title.partition("\n")
        return self.table(title, summary._replace(title=rest), **look)

    def frame(self, title: str, frame: pd.DataFrame, *notes: str, **look: Any) -> Tag:
        """Show a DataFrame."""
        summary = exports.frame_summary(frame.iloc[: MOST_ROWS + 1], notes)
        return self.table(title, summary, lambda: frame, **look)
