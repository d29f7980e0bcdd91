"""What the views of one fitted model share: its names, the choice of a set, and of a class."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from htmltools import Tag, tags

from chemclass.gui.cards import Cards
from chemclass.gui.forms import Form, button, notice, tabs
from chemclass.gui.samples import Shown
from chemclass.gui.screen import Screen
from chemclass.gui.wording import label, value_label
from chemclass.io.wording import listed
from chemclass.models.protocol import as_model
from chemclass.study.overview import model_settings
from chemclass.study.plan import Run
from chemclass.validation.evaluation import Evaluation


class Part(NamedTuple):
    """The training, validation or test set, with the row of `tools` that chose it."""

    evaluation: Evaluation
    cards: Cards
    tools: Tag


class Fit:
    """A fit on the screen."""

    def __init__(self, screen: Screen, run: Run) -> None:
        self.screen, self.run, self.analysis = screen, run, run.result.analysis
        self.model = as_model(self.analysis.model)
        self.cards = Cards(screen, f"model-{run.number}", run.statement)
        self.form = Form(screen, "view")

    def part(self, validation: bool = True) -> Part:
        """Let the user choose among the sets; the final model has no validation of its own."""
        analysis = self.analysis
        sets = {"Validation": analysis.validation, "Test": analysis.test}
        sets["Training"] = analysis.training
        names = [name for name in (sets if validation else ["Training", "Test"]) if sets[name]]
        name, switch = tabs(self.screen, "set" if validation else "rows", names, "switch")
        cards = Cards(self.screen, f"{self.cards.prefix}-{name.lower()}", self.run.statement)
        return Part(sets[name], cards, tags.div(switch if names[1:] else None, class_="tools"))

    def chosen_class(self, part: Part) -> int:
        """Add a list of the classes that have responses to the tools, and give the chosen one."""
        known = [not np.isnan(column).all() for column in part.evaluation.responses.T]
        options = {g: str(name) for g, name in enumerate(part.evaluation.classes) if known[g]}
        g, field = self.form.choice("y", options)
        part.tools.append(field)
        return int(g)

    def shown(self, evaluation: Evaluation, of: Any = None) -> Shown:
        """Give the samples behind a set."""
        return self.screen.remembered(_shown, self.run, evaluation is self.analysis.test, of)


def _shown(run: Run, is_test: bool, of: Any) -> Shown:
    data, model = run.result.data, as_model(run.result.analysis.model)
    if is_test:
        return Shown(data.test, model, of=of)
    return Shown(data.train, model, run.data, run.plan.left_out, of)


def title(run: Run) -> str:
    """Name a fit among the others."""
    return f"{run.number}: {value_label('method', run.plan.study.method)}"


def settings(run: Run) -> str:
    """Sum up a fit's settings in a line."""
    found = model_settings(run)
    scaling = value_label("scaling", found.pop("scaling", ""))
    parts = [f"{label(name)}: {value_label(name, value)}" for name, value in found.items()]
    return " · ".join(filter(None, [*parts, scaling]))


def stale_notice(
    screen: Screen, run: Run, changed: list[str], again: Tag | None = None
) -> Tag | None:
    """Say which settings a result no longer matches, with a way back to its own."""
    if not changed:
        return None
    names = listed(label(name).lower() for name in changed)
    text = tags.span(tags.b("Out of date. "), f"Changed since this result: {names}.", class_="grow")
    restore = partial(screen.bench.restore, run)
    back = button(screen, "restore", "Restore its settings", restore, "quiet")
    return notice(tags.div(text, back, again, class_="tools"), level="caution")
