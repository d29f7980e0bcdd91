"""Model: a method with its settings, or several to compare; the treatment and the validation."""

from contextlib import suppress
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags

from chemclass.gui import comparing
from chemclass.gui.cards import card, hint, row
from chemclass.gui.forms import Form, button, tabs
from chemclass.gui.pages.data import missing_data
from chemclass.gui.screen import Handler, Screen
from chemclass.gui.treatment import left_out_chips, treatment_fields
from chemclass.gui.wording import in_order, value_label
from chemclass.io.dataset import Dataset
from chemclass.models.catalog import estimators
from chemclass.study.menus import Parameter, first_sentence, parameters
from chemclass.validation.splitters import SPLITTERS

# These have their places beside the treatment and the validation.
_ELSEWHERE = ("scaling", "row_treatment", "random_state", "n_jobs", "cv")
_IN_SIGHT = 3


def page(screen: Screen) -> Tag:
    if missing := missing_data(screen, classes=True):
        return missing
    bench, form = screen.bench, Form(screen, "model")
    assert bench.data is not None
    train, problem = bench.data.train, bench.problems.get("model")
    mode, switch = tabs(screen, "mode", ["One method", "Compare methods"], "switch")
    if single := mode == "One method":
        start = button(screen, "fit", "Fit and validate", bench.fit, "primary large")
        try:
            bench.plan.searched(train)
        except (ValueError, TypeError) as error:
            problem = problem or bench.message(error)
    else:
        compare = partial(bench.compare, screen.choices.get("methods") or ())
        start = button(screen, "compare", "Compare", compare, "primary large")
    scalable = not single or "scaling" in parameters(bench.plan.method)
    cards = row(
        card(
            "Classifier", _method_fields(form, train) if single else comparing.method_choice(form)
        ),
        card("Preprocessing", treatment_fields(form, scalable), left_out_chips(screen)),
        card("Validation", _validation_fields(form, single)),
    )
    lead = hint("The defaults give an honest result: whatever is tuned is tuned inside the folds.")
    title = tags.div(tags.h1("Build a model"), lead, class_="grow")
    return tags.div(
        tags.div(title, switch, start, class_="tools"),
        tags.div(form.place(problem, "error"), class_="notices"),
        cards,
        comparing.outcome(screen, bench.comparison) if bench.comparison and not single else None,
        class_="stack",
    )


def _method_fields(form: Form, train: Dataset) -> list[TagChild]:
    bench = form.screen.bench
    method, study = bench.plan.method, bench.plan.study
    choice = form.select(
        "method",
        in_order("method", estimators()),
        study.method,
        lambda name: bench.change(bench.plan.with_method(name)),
    )
    choice.append(hint(first_sentence(method)))
    own = [p for name, p in parameters(method).items() if name not in _ELSEWHERE]
    own.sort(key=lambda parameter: parameter.name != method.tuned_parameter)
    fields = [_parameter_field(form, parameter, train) for parameter in own]
    most = None
    if method.tuned_parameter == "n_components" and study.n_components is None:
        setter = partial(bench.set, "max_components")
        most = form.number("max_components", study.max_components, setter, "20")
    return [choice, *fields[:_IN_SIGHT], form.folded("More settings", most, *fields[_IN_SIGHT:])]


def _parameter_field(form: Form, parameter: Parameter, train: Dataset) -> Tag:
    bench, (name, default, choices, meaning) = form.screen.bench, parameter
    value, searched = bench.plan.study.given().get(name), {bench.plan.method.tuned_parameter}

    def setter(new: Any) -> None:
        bench.change(bench.plan.with_parameter(name, new))

    with suppress(ValueError, TypeError):
        searched = {*bench.plan.with_parameter(name, None).searched(train)}
    blank = "Default" if default is None else f"Default: {value_label(name, default)}"
    blank = "Chosen by cross-validation" if name in searched else blank
    if name == "target" and train.y is not None:
        choices, blank = tuple(map(str, sorted(set(train.y.tolist())))), "Every class"
    if choices:
        return form.select(name, choices, value, setter, blank, tip=meaning)
    return form.number(name, value, setter, blank, tip=meaning)


def _validation_fields(form: Form, single: bool) -> list[Tag | None]:
    bench = form.screen.bench
    study = bench.plan.study

    def setter(name: str) -> Handler:
        return partial(bench.set, name)

    draws, kinds = study.cv in ("boot", "rand"), in_order("cv", [None, *SPLITTERS])
    usual = "Default: 100" if draws else "Default: 5"
    counts = {0: "None"} | {count: str(count) for count in (99, 199, 499, 999, 4999)}
    chance = "Repeats it all on shuffled classes, to see what chance would give."
    return [
        form.select("cv", kinds, study.cv, setter("cv"), hint="Replicates always share a fold."),
        row(
            form.number(
                "n_splits",
                study.n_splits,
                setter("n_splits"),
                usual,
                label="Number of draws" * draws,
            ),
            form.number("random_state", study.random_state, setter("random_state")),
        ),
        form.select(
            "n_permutations", counts, study.n_permutations, setter("n_permutations"), hint=chance
        )
        if single
        else None,
    ]
