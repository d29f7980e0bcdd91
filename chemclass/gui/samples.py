"""Figures whose points are samples, and the panel on the sample that was clicked."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from htmltools import Tag, TagChild, tags
from matplotlib.figure import Figure

from chemclass.gui.cards import Cards, Draw, Marks, card, hint, row
from chemclass.gui.forms import Form, button
from chemclass.io.dataset import Dataset
from chemclass.models.class_model import ClassModel
from chemclass.models.diagnostics import Diagnostics
from chemclass.plots import plot_leverage
from chemclass.plots.one_sample import draw_sample
from chemclass.study.data import Data
from chemclass.study.left_out import LeftOut, sample_names
from chemclass.study.overview import has_components, outlier_frame

_PLOT = (540, 430)


@dataclass(frozen=True, eq=False)
class Shown:
    """Samples on a model or, where each class has its own, on that `of` one class.

    Training samples are those of `data` less the `left_out`.
    """

    samples: Dataset
    model: Any
    data: Data | None = None
    left_out: LeftOut = LeftOut()  # noqa: RUF009
    of: Any = None

    @cached_property
    def rows(self) -> list[int]:
        """Each sample's row in the data as read."""
        if self.data is None:
            return list(range(len(self.samples.X)))
        return list(self.left_out.kept_rows(self.data.train).tolist())

    @cached_property
    def names(self) -> list[str]:
        names = sample_names(self.data.train if self.data else self.samples)
        return [names[place] for place in self.rows]

    @property
    def named_rows(self) -> pd.DataFrame:
        """An empty table under the names, for what lists samples by a table's index."""
        return pd.DataFrame(index=self.names)

    @cached_property
    def diagnostics(self) -> Diagnostics | None:
        unsaid = self.of is None and isinstance(self.model, ClassModel)
        if unsaid or not has_components(self.model):
            return None
        found: Diagnostics = self.model.diagnostics(self.samples.table, of=self.of)
        return found

    @property
    def classes(self) -> list[Any]:
        return list(vars(self.model).get("classes_", ()))

    def marks(self, panels: list[tuple[Any, Any]]) -> Marks:
        """Give the marks of panels that have a point for each sample."""
        return Marks(panels, range(len(self.rows)), self.names)


def _scores(shown: Shown, components: tuple[int, ...], figure: Figure) -> Marks:
    assert shown.diagnostics is not None
    table, y = shown.samples.table, shown.samples.y
    ax = shown.model.plot_scores(
        table, y, figure, components=components, of=shown.of, samples=shown.names
    )
    points = shown.diagnostics.scores[:, np.subtract(components, 1)]
    if len(components) == 1:
        points = np.column_stack([np.arange(1, len(points) + 1), points])
    return shown.marks([(ax, points)])


def _distances(shown: Shown, figure: Figure) -> Marks:
    found = shown.diagnostics
    assert found is not None
    ax = found.plot(figure, y=shown.samples.y, classes=shown.classes, samples=shown.names)
    return shown.marks([(ax, np.column_stack([found.t2, found.q]))])


def _leverage(shown: Shown, figure: Figure) -> Marks:
    found = shown.diagnostics
    assert found is not None
    ax = plot_leverage(found, figure, y=shown.samples.y, classes=shown.classes, samples=shown.names)
    return shown.marks([(ax, np.column_stack([np.arange(len(found.t2)) + 1, found.leverage]))])


def _loadings(shown: Shown, components: tuple[int, ...], figure: Figure) -> None:
    shown.model.plot_loadings(figure, components=components, of=shown.of)


def _sample(shown: Shown, place: int, figure: Figure) -> None:
    draw_sample(shown.samples, place, shown.diagnostics, figure)


def _components(cards: Cards, shown: Shown) -> tuple[tuple[int, ...], Tag]:
    numbers = range(1, len(shown.model.latent(shown.of).explained) + 1)
    form, options = Form(cards.screen, "component"), {n: f"Component {n}" for n in numbers}
    x, first = form.choice("x", options, 1, label="Show")
    y, second = form.choice("y", options, 2, label="and")
    return tuple(dict.fromkeys([x, y])), tags.div(first, second, class_="tools")


def scores_view(cards: Cards, shown: Shown) -> Tag:
    """Show the scores on two components."""
    components, tools = _components(cards, shown)
    return clickable(cards, shown, "Scores", partial(_scores, shown, components), tools)


def loadings_view(cards: Cards, shown: Shown) -> Tag:
    """Show the loadings of the components that the scores show."""
    components, tools = _components(cards, shown)
    return cards.figure("Loadings", partial(_loadings, shown, components), above=tools)


def leverage_view(cards: Cards, shown: Shown) -> Tag:
    """Show each sample's leverage."""
    explained = hint("A sample with a high leverage has a large say in the model.")
    return clickable(cards, shown, "Leverage", partial(_leverage, shown), explained)


def distances_view(cards: Cards, shown: Shown, *between: TagChild) -> TagChild:
    """Show T² against Q, and list the samples beyond their limits."""
    explained = hint("T² is a sample's distance within the model, and Q its distance from it.")
    assert shown.diagnostics is not None
    beyond = outlier_frame(shown.diagnostics, shown.names, shown.samples.y)
    usual = f"{len(beyond)} of {len(shown.rows)}. About 1 in 20 ordinary samples lies beyond each."
    return [
        clickable(cards, shown, "T² and Q", partial(_distances, shown), explained),
        between,
        cards.frame("Samples beyond a 95% limit", beyond, usual),
    ]


def clickable(cards: Cards, shown: Shown, title: str, draw: Draw, above: TagChild = None) -> Tag:
    """Show a figure of samples beside the panel on the one that is picked."""
    screen, bench = cards.screen, cards.screen.bench
    whose, picked = screen.choices.get("sample", (None, None))
    source = shown.data.train if shown.data else shown.samples
    place = shown.rows.index(picked) if whose is source and picked in shown.rows else None

    def pick(new: int | None) -> None:
        screen.choices["sample"] = source, None if new is None else shown.rows[new]

    form = Form(screen, "sample")
    options = dict(enumerate(shown.names))
    tools = tags.div(form.select("name", options, place, pick, "Choose…"), class_="tools")
    figure = cards.figure(title, draw, size=_PLOT, above=above, pick=pick, picked=place)
    if place is None:
        explained = hint("Click a point to name the sample, and to see what sets it apart.")
        return row(figure, card("Sample", tools, explained), look="wide-first")
    if shown.data is bench.data and bench.data is not None:
        train, left_out = bench.data.train, bench.plan.left_out
        is_out = picked in left_out.rows

        def toggle() -> None:
            bench.leave_out(
                left_out.without(picked) if is_out else left_out.with_rows(train, picked)
            )

        tools.append(button(screen, "leave-out", "Put back" if is_out else "Leave out", toggle))
    y = shown.samples.y
    heading = f"Sample {shown.names[place]}" + ("" if y is None else f", class {y[place]}")
    size = (365, 430 if shown.diagnostics else 280)
    panel = cards.figure(heading, partial(_sample, shown, place), size=size, above=tools)
    return row(figure, panel, look="wide-first")
