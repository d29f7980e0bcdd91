"""A Sphinx extension that writes the API reference's pages, from the package's public names."""

import inspect
from importlib import import_module
from pathlib import Path

from docutils.utils import get_source_line

from chemclass.models.model import Model

RESULTS = (
    "io.dataset.Dataset",
    "models.boundaries.Boundaries",
    "models.diagnostics.Diagnostics",
    "study.analysis.Analysis",
    "study.explore.Exploration",
    "validation.jackknife.Jackknife",
    "validation.permutation.PermutationTest",
    "validation.r2_q2.R2Q2",
    "validation.selection.Selection",
)


def _section(item):
    """Give the heading that a name of `chemclass` itself stands under."""
    if inspect.isclass(item) and issubclass(item, Model):
        return "Models"
    if inspect.isclass(item) and hasattr(item, "split"):
        return "Folds and test sets"
    if inspect.isclass(item) and hasattr(item, "_repr_html_") and not hasattr(item, "fit"):
        return "Results"
    headings = {"io": "Files", "measures": "Measures", "models": "Using a fitted model"}
    return headings.get(item.__module__.split(".")[1], "Studies, searches and validation")


def _table(module, names):
    entries = "".join(f"   {name}\n" for name in names)
    options = "   :toctree: .\n   :nosignatures:\n"
    return f".. currentmodule:: {module}\n\n.. autosummary::\n{options}\n{entries}\n"


def _write_pages(app):
    package, folder = import_module("chemclass"), Path(app.srcdir, "generated", "api")
    folder.mkdir(parents=True, exist_ok=True)
    sections = {heading: [] for heading in ("Files", "Models")}
    for name in sorted(package.__all__, key=str.lower):
        if not inspect.ismodule(item := getattr(package, name)):
            sections.setdefault(_section(item), []).append(name)
    sections["Results"] = [*sections.pop("Results"), *(f"~{name}" for name in RESULTS)]
    pages = {title: _table("chemclass", names) for title, names in sections.items()}
    for title, name in (("Steps", "steps"), ("Figures", "plots"), ("MATLAB's routines", "toolbox")):
        module = import_module(f"chemclass.{name}")
        pages[title] = f"In ``{module.__name__}``.\n\n" + _table(module.__name__, module.__all__)
    index = "API\n===\n\n``help()`` shows the same text.\n\n.. toctree::\n   :maxdepth: 1\n\n"
    for title, text in pages.items():
        stem = title.lower().replace("'s", "").replace(",", "").replace(" ", "-")
        (folder / f"{stem}.rst").write_text(f"{title}\n{'=' * len(title)}\n\n{text}", "utf-8")
        index += f"   {stem}\n"
    (folder / "index.rst").write_text(index, "utf-8")


def _unlink(app, env, link, text):
    """An inherited docstring may link to scikit-learn's manual: show such a link as text."""
    return text if "docstring of sklearn." in (get_source_line(link)[0] or "") else None


def setup(app):
    app.connect("missing-reference", _unlink)
    # Before the sources are listed, and autosummary looks for its tables.
    app.connect("config-inited", lambda app, _: _write_pages(app))
    return {"parallel_read_safe": True}
