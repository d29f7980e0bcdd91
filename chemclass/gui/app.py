"""The frame around the pages, and the loop from an event to the next layout."""

import asyncio
import time
from functools import partial
from pathlib import Path

from htmltools import Tag, TagList, tags
from shiny import App, Inputs, Outputs, Session, reactive, render, ui

from chemclass.gui.forms import button, contained, notice, tabs
from chemclass.gui.pages import data, explore, model, predict, results
from chemclass.gui.screen import Screen
from chemclass.gui.wording import spelt
from chemclass.study import uploads

PAGES = {"Data": data, "Explore": explore, "Model": model, "Results": results, "Predict": predict}
_HERE = Path(__file__).parent
_TICK = 0.2  # Seconds between looks at a running job.


def make_app(screen: Screen) -> App:
    """Give the Shiny application. All its windows show the same work."""
    bench, changes = screen.bench, reactive.value(0)
    # Shiny runs effects and windows side by side, and a layout reads the work in another thread.
    turn = asyncio.Lock()

    def advance(wait: float) -> None:
        latest = bench.shown
        bench.collect(wait)
        if bench.shown is not latest and screen.choices.get("page") == "Model":
            screen.choices.update(page="Results", results="Summary")
        with reactive.isolate():
            changes.set(changes() + 1)

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        with reactive.isolate():
            seen = reactive.value(changes())

        def catch_up() -> None:
            with reactive.isolate():
                seen.set(changes())

        @reactive.effect
        def _follow() -> None:
            changes()
            # The browser rejects a change to an output that is still being laid out.
            session.run_once_when_idle(catch_up)

        @reactive.effect
        @reactive.event(input.event)
        async def _act() -> None:
            async with turn:
                screen.handle(str(input.event()["id"]), input.event().get("value"))
                advance(wait=0.1)  # A quick job then needs no progress bar.
            catch_up()  # At once, so that the next event meets the handlers of the new layout.

        @reactive.effect
        async def _watch() -> None:
            seen()
            async with turn:
                if not all(job.is_alive() for job in bench.jobs.values()):
                    advance(wait=0)
                if bench.jobs:
                    reactive.invalidate_later(_TICK)

        @render.ui
        async def page() -> TagList:
            seen()
            async with turn:
                return await asyncio.to_thread(layout, screen)

        @render.ui
        async def progress() -> TagList:
            seen()
            async with turn:
                if bench.jobs:
                    reactive.invalidate_later(_TICK)
                return TagList(*(_progress(screen, topic) for topic in bench.jobs))

    frame = tags.div(id="page", class_="live", data_too_much=uploads.TOO_MUCH)
    frame.attrs.update(data_bytes=uploads.MAX_BYTES, data_files=uploads.MAX_FILES)
    shell = ui.page_bootstrap(
        ui.head_content(
            tags.link(rel="icon", href="logo.svg"),
            tags.link(rel="stylesheet", href="style.css"),
            tags.script(src="page.js"),
        ),
        frame,
        tags.div(id="progress", class_="live", role="status"),
        tags.div(id="toast", class_="notice", role="alert", hidden=True),
        tags.div(id="pointer", hidden=True),
        title="chemclass",
        lang="en",
    )
    assets = {f"/{name}": _HERE / name for name in ("logo.svg", "style.css", "page.js")}
    return App(shell, server, static_assets=assets)


def layout(screen: Screen) -> TagList:
    """Lay out the present page under the bar that leads to the others."""
    bench = screen.bench
    screen.handlers = {}
    name, pages = tabs(screen, "page", PAGES, "pages")
    content = contained(screen, partial(PAGES[name].page, screen))
    for topic in bench.jobs:
        _progress(screen, topic)  # Its button must work between its own layouts too.
    opened = None
    if bench.data:
        size = " × ".join(map(str, bench.data.train.X.shape))
        opened = tags.div(tags.b(bench.data.title), tags.span(size), class_="opened")
    brand = tags.div(tags.img(src="logo.svg", alt=""), "chemclass", class_="brand")
    refusal = screen.refusal and notice(spelt(screen.refusal[1]), level="error")
    return TagList(
        tags.header(brand, pages, opened, class_="bar"),
        tags.main(
            content,
            id=f"main-{name.lower()}",
            tabindex="-1",
            aria_busy=str(bool(bench.jobs)).lower(),
        ),
        tags.div(refusal, class_="refusal"),
    )


def _progress(screen: Screen, topic: str) -> Tag:
    job = screen.bench.jobs[topic]
    done, total = job.progress
    count = f"{done} of {total}, " if total > 1 else ""
    return tags.div(
        tags.div(tags.b(job.title), tags.span(f"{count}{time.monotonic() - job.started:.0f} s")),
        tags.progress({"value": done, "max": total} if total > 1 else {}, aria_label=job.title),
        button(screen, f"cancel-{topic}", "Cancel", partial(screen.bench.cancel, topic)),
        class_="job",
    )
