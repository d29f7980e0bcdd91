"""Data: open files, say what their columns are, and see what was read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from htmltools import Tag, TagChild, tags

from chemclass.gui.cards import Answer, card, empty, hint, matrix_question, question, table, tiles
from chemclass.gui.forms import Form, button, chip, file_button, link, notice
from chemclass.gui.screen import Handler, Screen
from chemclass.gui.wording import in_order, spelt
from chemclass.io.dataset import Dataset
from chemclass.io.table import as_names
from chemclass.io.wording import counted, listed
from chemclass.measures import Summary
from chemclass.plots.style import class_color
from chemclass.study.data import Data, Files
from chemclass.study.exports import frame_summary
from chemclass.study.uploads import LIMIT
from chemclass.validation.holdout import SPLITS

_STAGES = {
    "Explore": "Look at the spectra and their PCA, try a treatment, and find outliers.",
    "Model": "One click fits PLS-DA and validates it. Every other method is there too.",
    "Results": "Confusion matrices, ROC curves and a report, ready for a paper.",
    "Predict": "Classify new samples, also with a model that was made in MATLAB.",
}
_CLASSES_ELSEWHERE = (
    "No column looks like classes. If they are in another file, add it as ",
    tags.b("Table of classes"),
    ". If they are in the samples' names, or the samples lie in columns, see ",
    tags.b("More on reading"),
    ".",
)
_DEMO = "This is the demo. With a file of your own, this is where you say what its columns hold."
_MOST_CLASSES = 30


def page(screen: Screen) -> Tag:
    bench = screen.bench
    if bench.files is None and bench.data is None:
        return _welcome(screen)
    form, files = Form(screen, "data"), bench.files
    side = [tags.div(_openers(screen), class_="buttons")]
    side += [*_reading_fields(form, files), *_test_fields(form, files)] if files else [hint(_DEMO)]
    content: list[TagChild] = []
    asking = files is not None and files.y is None and bool(bench.outline.classes)
    data = bench.data if bench.settled else None
    if asking and (data is None or data.train.y is None):
        content += [_class_question(screen)]
    elif data and not _classed(data):
        content += [notice(*_CLASSES_ELSEWHERE)]
    if problem := bench.problems.get("data"):
        content += [_problem(form, problem, files, asking) if files else form.failure(problem)]
    if data:
        content += _what_was_read(form, data)
    elif cells := bench.outline.cells:
        content += [card("The file as it is", table(Summary("", [], cells)))]
    name = (
        data.title if data else listed(bench.uploads.plain(as_names(files.path))) if files else ""
    )
    head = tags.div(tags.h1(name), class_="tools")
    if data:
        head.append(link(screen, "to-explore", "Explore the data", "Explore", ""))
        head.append(link(screen, "to-model", "Build a model", "Model") if _classed(data) else "")
    elif bench.data:
        back = partial(bench.cancel, "data")
        head.append(button(screen, "data-back", "Go back to what was read last", back))
    work = tags.div(tags.div(head, content, class_="stack"), class_="work")
    return tags.div(tags.aside(side), work, class_="columns")


def missing_data(screen: Screen, classes: bool = False) -> Tag | None:
    """Give what another page shows in place of itself, until the data are read."""
    bench, way = screen.bench, link(screen, "to-data", "Go to Data", "Data")
    if bench.data is None or not bench.settled:
        if bench.files is None:
            return empty("No data yet", "Open a file, or the demo, on the Data page.", way)
        if "data" in bench.jobs:
            return empty("Reading the data…", "This page appears when they are read.")
        return empty("The data are not read yet", "The Data page says what is missing.", way)
    if classes and not _classed(bench.data):
        return empty("The samples have no classes", "Say which column holds them.", way)
    return None


def _classed(data: Data) -> bool:
    return data.train.y is not None


def _openers(screen: Screen, look: str = "") -> list[Tag]:
    take = screen.bench.open_files
    first = f"primary {look}" if look else ""
    return [
        file_button(screen, "open", "Open files", take, multiple=True, data_drop="", look=first),
        file_button(screen, "open-folder", "Open a folder", take, webkitdirectory="", look=look),
    ]


def _welcome(screen: Screen) -> Tag:
    demo = button(screen, "demo", "Try the demo", screen.bench.open_demo, "large")
    drop = tags.div(
        tags.h2("Drop your data here"),
        tags.div(_openers(screen, "large"), demo, class_="buttons"),
        hint(
            "A table (CSV, Excel), a MATLAB workspace, or spectra with one file for each sample.",
            tags.br(),
            f"The page takes {LIMIT}. Nothing leaves this computer.",
        ),
        class_="drop",
    )
    stages = [tags.li(tags.h2(name), hint(text)) for name, text in _STAGES.items()]
    title = tags.h1("From measurements to a validated classification")
    lead = tags.p("Start by opening your samples. The demo has 178 wines of three cultivars.")
    return tags.div(tags.div(title, lead), drop, tags.ol(stages), class_="welcome")


def _setter(form: Form) -> Callable[[str], Handler]:
    return lambda name: lambda value: form.screen.bench.set_files(**{name: value})


def _attachment(
    form: Form, name: str, value: Any, explained: str, sheets: Sequence[str] = (), **kind: Any
) -> Tag:
    """Make the field of a further file; a table of classes may also be a sheet."""
    screen, bench = form.screen, form.screen.bench
    form.setters[name] = _setter(form)(name)
    id = f"{form.prefix}-{name}"
    if value is None:
        control = file_button(screen, id, "Add a file", partial(bench.attach, name), **kind)
    else:
        shown = listed(bench.uploads.plain(as_names(value)))
        control = chip(screen, f"{id}-remove", shown, lambda: form.setters[name](None), "Remove")
    offered = None
    if value is None and sheets[1:]:
        options = {sheet: f"Sheet {sheet}" for sheet in sheets}
        offered = form.adder(f"{name}-sheet", options, form.setters[name], "Or a sheet…")
    return form.field(name, control, offered, hint=explained)


def _reading_fields(form: Form, files: Files) -> list[Any]:
    bench, set_ = form.screen.bench, _setter(form)
    outline, y = bench.outline, bench.data.train.y if bench.settled and bench.data else None
    columns = list(dict.fromkeys([*outline.classes, *outline.columns]))
    classes = [] if y is None else np.unique(y).astype(str).tolist()

    def select(name: str, options: Any, blank: str = "Found automatically", **words: str) -> Tag:
        return form.select(name, options, getattr(files, name), set_(name), blank, **words)

    def several(name: str, options: list[str]) -> Tag:
        return form.several(name, options, getattr(files, name) or (), set_(name))

    def fill_gaps(step: str) -> None:
        bench.change(bench.plan.with_step(step))
        bench.set_files(allow_missing=True)

    form.setters["row_treatment"] = fill_gaps
    matrix = select("x", outline.matrices) if outline.matrices else None
    fields = [
        select("y", columns, "None"),
        matrix,
        select("id", outline.columns),
        select("groups", ["none", *outline.columns], hint="Rows of one sample stay in one fold."),
        several("ignore", outline.columns),
        _attachment(
            form, "metadata", files.metadata, "If the classes are kept elsewhere.", outline.sheets
        ),
    ]
    ranged = "Names or ranges, such as 900:1700."
    pattern = "Splits names such as oak_3 into columns."
    rare = form.folded(
        "More on reading",
        form.text("names", files.names, set_("names"), "{wood}_{sample}", hint=pattern),
        None if matrix else form.text("x", files.x, set_("x"), "All numeric columns", hint=ranged),
        several("exclude_class", [*classes, ""]),
        select("allow_missing", [False, True], ""),
        select("sheet", outline.sheets) if outline.sheets else None,
        select("samples_in", ["rows", "columns"]),
        select("header", [True, False]),
    )
    return [*fields, rare]


def _test_fields(form: Form, files: Files) -> list[Any]:
    bench, set_ = form.screen.bench, _setter(form)
    study, outline = bench.plan.study, bench.outline

    def setting(name: str) -> Handler:
        return partial(bench.set, name)

    def select(name: str, options: Any) -> Tag | None:
        return (
            form.select(name, options, getattr(files, name), set_(name), "None")
            if options
            else None
        )

    shares = {share: f"{share:.0%} of each class" for share in (0.1, 0.2, 0.25, 0.3, 0.4, 0.5)}
    fields = [
        tags.h2("Test set"),
        form.select("test_size", shares, study.test_size, setting("test_size"), "Nothing"),
        form.select("split", in_order("split", SPLITS), study.split, setting("split"))
        if study.test_size
        else None,
        _attachment(form, "test", files.test, "Samples of known class.", multiple=True),
        select("x_test", outline.matrices),
        select("y_test", outline.matrices and outline.columns),
        select("sheet_test", outline.sheets[1:] and outline.sheets),
    ]
    if files.test:
        own = "If the test file calls it otherwise."
        fields.append(
            form.folded(
                "More on the test file",
                None
                if outline.matrices
                else form.text("y_test", files.y_test, set_("y_test"), hint=own),
                _attachment(form, "metadata_test", files.metadata_test, ""),
            )
        )
    return fields


def _class_question(screen: Screen) -> Tag:
    bench = screen.bench
    answers: list[Answer] = [
        (
            [name, " ", tags.span(counted(count, "class"), class_="hint")],
            partial(bench.set_files, y=name),
        )
        for name, count in sorted(bench.outline.classes.items(), key=lambda c: c[1])[:12]
    ]
    other = hint("Any other column is in the list “Class”. Exploring needs no classes.")
    return question(screen, "class", "Which of these holds the classes?", answers, other)


def _pair_question(screen: Screen, paths: list[str]) -> Tag:
    bench = screen.bench
    answers = [
        (bench.uploads.plain(path), partial(bench.set_files, path=path, metadata=other))
        for path, other in zip(paths, paths[::-1], strict=True)
    ]
    other = hint("The other file becomes the table of classes.")
    return question(screen, "measured", "Which file holds the measurements?", answers, other)


def _problem(form: Form, problem: str, files: Files, asking: bool) -> TagChild:
    """Show why the files cannot be read; behind a fold, where an answer is likely to settle it."""

    def folded(title: str) -> Tag:
        return tags.details(tags.summary(title), notice(spelt(problem)))

    if len(paths := as_names(files.path)) == 2:
        return [_pair_question(form.screen, paths), folded("Why they cannot be read as spectra")]
    if asking:
        return folded("Why the file cannot be read without them")
    matrices = form.screen.bench.outline.matrices
    asked = matrix_question(form, problem, matrices, "Which matrix holds the measurements?")
    return asked or form.failure(problem)


def _what_was_read(form: Form, data: Data) -> list[TagChild]:
    train, test = data.train, data.test
    samples = len(train.X) if train.groups is None else len(np.unique(train.groups))
    replicated = (
        f"measurements of {samples} samples" if samples < len(train.X) else "to fit and to validate"
    )
    count = "None" if train.y is None else str(len(np.unique(train.y)))
    figures = [
        ("Training samples", f"{len(train.X):,}", replicated),
        (
            "Variables",
            f"{len(train.variables):,}",
            f"{train.variables[0]} to {train.variables[-1]}",
        ),
        ("Classes", count, "to explore only" if train.y is None else "to tell apart"),
        ("Test samples", f"{len(test.X):,}" if test else "None", "never used in training"),
    ]
    summary, *notes = data.notes
    placed = [form.place(note, "note") for note in notes]
    shown = min(len(train.variables), 12)
    preview = train.take(np.arange(min(8, len(train.X)))).to_frame()
    preview = preview.iloc[:, : preview.shape[1] - len(train.variables) + shown]
    return [
        tiles(figures),
        card("What was read", _class_sizes(train), hint(spelt(summary)), placed),
        card("The first samples", table(frame_summary(preview), "numbers preview")),
    ]


def _class_sizes(train: Dataset) -> Tag | None:
    if train.y is None:
        return None
    sizes = list(zip(*np.unique(train.y, return_counts=True), strict=True))[:_MOST_CLASSES]
    items = [
        tags.span(
            tags.span(class_="swatch", style=f"background:{class_color(g)}"),
            tags.b(str(name)),
            tags.span(f" ({size})", class_="hint"),
        )
        for g, (name, size) in enumerate(sizes)
    ]
    return tags.div(items, class_="legend")
