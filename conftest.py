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


def pytest_collection_modifyitems(items):
    # The slowest tests go first, so that no worker is left with them at the end.
    items.sort(key=lambda item: item.path.name != "test_manual.py")
