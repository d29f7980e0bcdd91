"""Predict: new samples through a model, and the parity check of a MATLAB workspace."""

from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags

from chemclass.errors import InputError, Message
from chemclass.gui import samples
from chemclass.gui.cards import Cards, empty, hint, matrix_question, tiles
from chemclass.gui.forms import Form, button, file_button, notice, tabs
from chemclass.gui.screen import Handler, Screen
from chemclass.gui.wording import spelt
from chemclass.io.wording import counted
from chemclass.models.prediction_table import with_unassigned_named
from chemclass.models.protocol import as_model
from chemclass.parity.comparison import AGREES, DIFFERS
from chemclass.parity.workspace import models_in
from chemclass.study.predicting import Prediction
from chemclass.toolbox import parity, to_native


def page(screen: Screen) -> Tag:
    tasks = {"New samples": _new_samples, "Parity check": _parity}
    name, switch = tabs(screen, "task", tasks, "switch")
    side, content = tasks[name](screen)
    work = tags.div(tags.div(content, class_="stack"), class_="work")
    return tags.div(tags.aside(switch, side), work, class_="columns")


def _matlab_models(path: str) -> dict[str, Any]:
    models, refusal = {}, InputError(f"{path} holds no classification model from the toolbox.")
    for name, struct in models_in(path).items():
        try:
            models[name] = to_native(struct)
        except ValueError as error:  # The workspace's other models can still be used.
            refusal = InputError(f"{name}: ", Message.of(error))
    if not models:
        raise refusal
    return models


def _new_samples(screen: Screen) -> tuple[TagChild, TagChild]:
    bench, predicting, form = screen.bench, screen.predicting, Form(screen, "predict")
    candidate, options = predicting.candidate, predicting.options

    def setter(name: str) -> Handler:
        return lambda value: predicting.change(**{name: value})

    def text(name: str, blank: str = "Found automatically") -> Tag:
        return form.text(name, options.get(name), setter(name), blank)

    def select(name: str, values: list[Any]) -> Tag:
        return form.select(name, values, options.get(name), setter(name), "Found automatically")

    def take(paths: tuple[str, ...]) -> None:
        predicting.change(paths=paths)

    opener = file_button(
        screen,
        "open-model",
        "Open a saved model",
        lambda paths: predicting.open_model(paths[0], _matlab_models),
    )
    failed = bench.problems.get("saved")
    openers = tags.div(
        file_button(
            screen, "open-new", "Open files", take, multiple=True, data_drop="", look="primary"
        ),
        file_button(screen, "open-new-folder", "Open a folder", take, webkitdirectory=""),
        class_="buttons",
    )
    side = [
        candidate
        and form.select("model", list(predicting.candidates), candidate.name, predicting.change),
        tags.div(
            opener,
            hint("A .chemclass file, or a .mat file with a model from the toolbox."),
            failed and notice(spelt(failed), level="error"),
            class_="field",
        ),
        tags.h2("Samples to classify"),
        openers,
        form.folded(
            "More on reading",
            select("x", predicting.matrices)
            if predicting.matrices
            else text("x", "Those of the model"),
            text("id"),
            text("ignore", "None"),
            text("sheet"),
            select("samples_in", ["rows", "columns"]),
            select("header", [True, False]),
        ),
    ]
    if failed := bench.problems.get("predict"):
        asked = matrix_question(
            form, failed, predicting.matrices, "Which matrix holds the samples?"
        )
        return side, asked or form.failure(failed)
    if prediction := predicting.prediction:
        stale = None
        if candidate and candidate.model is not prediction.candidate.model:
            again = button(
                screen, "predict", f"Classify with {candidate.name}", predicting.change, "quiet"
            )
            stale = notice(
                tags.b("Out of date. "), "Another model is chosen now. ", again, level="caution"
            )
        return side, [stale, _prediction(screen, prediction)]
    if candidate is None:
        return side, empty(
            "First choose a model", "Fit one on the Model page, or open a saved one."
        )
    explained = "They need the variables that the model was trained on, and no classes."
    return side, empty("Open the samples to classify", explained)


def _shown(prediction: Prediction) -> samples.Shown:
    return samples.Shown(prediction.samples, as_model(prediction.candidate.model))


def _prediction(screen: Screen, prediction: Prediction) -> TagChild:
    (name, _, statement), table = prediction.candidate, prediction.table
    cards, count = Cards(screen, "new-samples", statement), len(table)
    unassigned = table["class"].isna().sum()
    figures = [
        ("Assigned", str(count - unassigned), f"to {counted(table['class'].nunique(), 'class')}"),
        ("Not assigned", str(unassigned), "the column “reason” says why"),
    ]
    if "beyond_q" in table:
        beyond = (table["beyond_t2"] | table["beyond_q"]).sum()
        figures.append(("Beyond a limit", str(beyond), "unlike the training samples in T² or Q"))
    shown = screen.remembered(_shown, prediction)
    summary, *notes = map(spelt, prediction.notes)
    return [
        tags.div(tags.h1(f"{counted(count, 'sample')} classified by {name}"), hint(summary)),
        [notice(note) for note in (*notes, statement) if note],
        tiles(figures),
        cards.frame("Predictions", with_unassigned_named(table)),
        samples.distances_view(cards, shown) if shown.diagnostics else None,
    ]


def _parity(screen: Screen) -> tuple[TagChild, TagChild]:
    bench, form = screen.bench, Form(screen, "parity")
    given: dict[str, Any] = screen.choices.setdefault("parity", {})

    def check(name: str, value: Any) -> None:
        given[name] = value
        screen.choices["parity result"] = None
        if "path" in given:
            now = dict(given)
            bench.start(
                "parity",
                "Recomputing the workspace",
                lambda _: parity(now.pop("path"), **now),
                lambda job: screen.choices.update({"parity result": job.value}),
            )

    def take(paths: tuple[str, ...]) -> None:
        given.clear()
        check("path", paths[0])

    blank = "Found in the file"
    side = [
        file_button(
            screen, "open-workspace", "Open a workspace", take, data_drop="", look="primary"
        ),
        hint(
            "A .mat file that holds the toolbox's results, saved in MATLAB with ",
            tags.code("save"),
            ".",
        ),
        form.folded(
            "If a result omits its data",
            form.text("x", given.get("x"), partial(check, "x"), blank),
            form.text("y", given.get("y"), partial(check, "y"), blank),
            form.select(
                "assign",
                ["bayes", "max", "largest"],
                given.get("assign"),
                partial(check, "assign"),
                blank,
            ),
        ),
    ]
    if failed := bench.problems.get("parity"):
        return side, form.failure(failed)
    if (result := screen.choices.get("parity result")) is None:
        explained = "Each of the toolbox's results is computed again, and compared field by field."
        return side, empty("Do the old numbers come out the same?", explained)
    summary, plain = result.summary(), bench.uploads.plain
    *notes, verdict = summary.notes
    rows = sorted(summary.rows, key=lambda cells: (cells[-1] != DIFFERS, cells[-1] == AGREES))
    summary = summary._replace(title="", rows=rows, notes=plain(notes))
    return side, [
        tags.h1(f"Parity of {plain(given['path'])}"),
        notice(verdict, level="good" if result.passed else "error"),
        Cards(screen, "parity").table("Fields", summary, result.to_frame),
    ]
