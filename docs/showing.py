"""A Sphinx extension that runs the examples, and shows what they draw and print."""

import contextlib
import io
import shutil
import tempfile
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
from examples import BLOCK, run_block, write_files
from sphinx.errors import ExtensionError

# These sum up other pages, or show code that is not to be run here.
_NOT_RUN = {"changelog", "architecture"}


def _generated(app):
    return Path(app.srcdir, "generated")


def _prepare(app):
    files = _generated(app) / "files"
    shutil.rmtree(files, ignore_errors=True)
    files.mkdir(parents=True)
    write_files(files)
    shutil.make_archive(_generated(app) / "example-files", "zip", files)


def _run(app, language, code, names, name):
    """Run a block; give what it printed, and the addresses of the figures that it made."""
    before = {path: path.stat().st_mtime_ns for path in Path().glob("*.png")}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        passed = run_block(language, code, names)
    if not passed:
        raise ExtensionError(f"An example of {name} fails:\n{code}{printed.getvalue()}")
    written = [p for p in sorted(Path().glob("*.png")) if before.get(p) != p.stat().st_mtime_ns]
    figures = [plt.figure(number) for number in plt.get_fignums()]
    images = []
    for number, source in enumerate(figures or written):
        path = _generated(app) / f"{name.replace('/', '-')}-{number}.png"
        source.savefig(path, dpi=130) if figures else shutil.copy(source, path)
        # Shown at the size at which the text of a figure matches that of the page.
        width = plt.imread(path).shape[1] * 90 // (130 if figures else 300)
        images.append((f"/generated/{path.name}", width))
    plt.close("all")
    return printed.getvalue(), images


def _show_in_page(app, page, source):
    if page in _NOT_RUN or Path(app.env.doc2path(page)).suffix != ".md":
        return
    names = {}

    def with_results(block):
        printed, images = _run(app, *block.groups(), names, f"{page}-{block.start()}")
        parts = [block[0]]
        if printed and page.startswith("tasks/"):
            parts.append(f"```{{code-block}} text\n:class: printed\n\n{printed}```")
        for address, width in images:
            options = f":width: {width}px\n:alt: The figure that this example draws"
            parts.append(f"```{{image}} {address}\n{options}\n```")
        return "\n\n".join(parts)

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(_generated(app) / "files", ".", dirs_exist_ok=True)
        source[0] = BLOCK.sub(with_results, source[0])


def _show_in_docstring(app, what, name, item, options, lines):
    # The lists of names ask for each docstring too, but show only its first line.
    if name.startswith("chemclass.plots.plot_") and app.env.docname.endswith(name):
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            images = _run(app, "pycon", item.__doc__, {}, name)[1]
        for address, width in images:
            lines += [
                "",
                f".. image:: {address}",
                f"   :width: {width}px",
                "   :alt: The figure",
                "",
            ]


def setup(app):
    plt.switch_backend("agg")
    app.connect("builder-inited", _prepare)
    app.connect("source-read", _show_in_page)
    app.connect("autodoc-process-docstring", _show_in_docstring, priority=900)
    return {"parallel_read_safe": True}
