"""For the tests and the docstrings' examples alike."""

import sys
from importlib.util import find_spec

import pytest

# The browser's pages need an extra that the tests do not.
collect_ignore = [] if find_spec("shiny") else ["chemclass/gui"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
