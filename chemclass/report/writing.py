"""Filling a page's template, and writing it."""

from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from chemclass.io.writing import atomic_path, check_report_path


def write_page(path: str | PathLike[str], template: str, **fields: Any) -> None:
    """Write a template of this folder, whole or not at all. Text in `fields` stays text."""
    check_report_path(path)
    environment = Environment(
        loader=PackageLoader("chemclass.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(**fields)
    with atomic_path(path) as temporary:
        # A file name that is not valid Unicode must not stop the page that mentions it.
        temporary.write_text(page, encoding="utf-8", errors="replace")
