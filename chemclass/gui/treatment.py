"""The controls that Explore and Model share: the treatment, and what is left out."""

from dataclasses import replace
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags

from chemclass.algebra.scaling import SCALINGS
from chemclass.gui.cards import hint
from chemclass.gui.forms import Form, button, chip, notice, typed_number
from chemclass.gui.screen import Screen
from chemclass.gui.wording import in_order, label
from chemclass.steps.chain import short_names
from chemclass.study.left_out import LeftOut
from chemclass.study.menus import first_sentence, parameters, step_settings


def step_title(name: str) -> str:
    """Name a step by the words that open its description."""
    title = first_sentence(short_names()[name])
    for mark in (":", ",", ". ", " ("):
        title = title.partition(mark)[0]
    return title.rstrip(".")


def treatment_fields(form: Form, scaling: bool = True) -> list[Tag]:
    """List the steps in their order, each with its numbers, and then the scaling."""
    bench = form.screen.bench
    steps = bench.plan.steps

    def put(place: int, *new: str) -> None:
        now = bench.plan.steps
        bench.change(replace(bench.plan, steps=(*now[:place], *new, *now[place + 1 :])))

    def add(name: str) -> None:
        bench.change(bench.plan.with_step(name))

    def raise_step(place: int) -> None:
        moved = list(bench.plan.steps)
        moved.insert(place - 1, moved.pop(place))
        bench.change(replace(bench.plan, steps=tuple(moved)))

    def set_number(place: int, position: int, value: Any) -> None:
        parts = bench.plan.steps[place].split(":")
        parts += [""] * (position + 1 - len(parts))
        parts[position] = "" if value is None else str(value)
        put(place, ":".join(parts).rstrip(":"))

    listed = []
    for place, step in enumerate(steps):
        name, *values = step.split(":")
        inner, kind = Form(form.screen, f"{form.prefix}-step-{place}"), short_names()[name]
        numbers = [
            inner.text(
                setting,
                (values[position - 1 :] or [""])[0],
                partial(set_number, place, position),
                read=typed_number,
            )
            for position, setting in enumerate(step_settings(kind), 1)
        ]
        title = step_title(name)
        remove = button(
            form.screen,
            inner.prefix,
            "×",
            partial(put, place),
            "cross",
            aria_label=f"Remove {title}",
        )
        up = button(
            form.screen,
            f"{inner.prefix}-up",
            "↑",
            partial(raise_step, place),
            "cross",
            aria_label=f"Move {title} up",
        )
        head = tags.header(
            tags.span(title, title=first_sentence(kind)), up if place else None, remove
        )
        boxes = tags.div(numbers, class_="side-by-side pair") if numbers else None
        listed.append(tags.div(head, boxes, class_="step"))
    options = {name: f"{step_title(name)} ({name})" for name in short_names()}
    adder = form.adder("row_treatment", options, add, "Add a step…")
    explained = "Steps run in order, and learn from the training samples alone."
    fields = [form.field("row_treatment", *listed, adder, hint=explained)]
    if scaling:
        described = parameters(bench.plan.method).get("scaling")
        usual = described.default if described else "auto"

        def scale(value: str) -> None:
            bench.change(bench.plan.with_parameter("scaling", None if value == usual else value))

        fields.append(
            form.select(
                "scaling",
                in_order("scaling", SCALINGS),
                bench.plan.study.scaling or usual,
                scale,
                hint="Centring suits spectra; autoscaling suits variables of different units.",
            )
        )
    return fields


def left_out_chips(screen: Screen) -> TagChild:
    """List what is left out, each with a button that puts it back."""
    bench = screen.bench
    assert bench.data is not None
    left_out = bench.plan.left_out
    chips = [
        chip(
            screen,
            f"put-back-{place}",
            name if isinstance(item, tuple) else f"Sample {name}",
            partial(bench.leave_out, left_out.without(item)),
            "Put back",
        )
        for place, (item, name) in enumerate(left_out.names(bench.data.train).items())
    ]
    undone = bench.problems.get("left_out")
    unread = LeftOut().statement(bench.data)
    way = "In Explore, click a sample or drag over a range to leave it out."
    none = hint(f"{unread or 'Nothing.'} {way}")
    head = tags.div(tags.label(label("left_out")))
    content = [unread and hint(unread), tags.div(chips, class_="chips")] if chips else none
    return tags.div(head, content, undone and notice(undone, level="caution"), class_="field")
