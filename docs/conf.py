"""The manual as a site: `python -m sphinx -W -j auto docs build/site`."""

import sys
from pathlib import Path

import chemclass

sys.path.insert(0, str(Path(__file__).parent))

project = "chemclass"
release = chemclass.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
extensions += ["listing", "showing"]
templates_path = ["templates"]
exclude_patterns = ["templates"]
myst_heading_anchors = 3
default_role = "code"
# Values such as "auto" must stay as they are typed.
smartquotes = False
autodoc_typehints = "none"
autodoc_inherit_docstrings = True
numpydoc_show_class_members = False
suppress_warnings = ["myst.header"]

html_theme = "pydata_sphinx_theme"
html_title = f"chemclass {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_show_copyright = html_show_sourcelink = False
html_sidebars = {"index": []}
html_theme_options = {"secondary_sidebar_items": ["page-toc"], "footer_start": [], "footer_end": []}
