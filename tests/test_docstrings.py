"""Every public name has complete numpydoc, by numpydoc's own checks."""

import inspect
import re
import runpy
from functools import cached_property
from pathlib import Path

import pytest
from numpydoc.validate import Validator, validate

import chemclass as cc
from chemclass import toolbox

# A docstring; known sections; every parameter with its type and meaning; what is returned.
CHECKS = {"GL06", "GL07", "GL08", "SS01", "PR01", "PR02", "PR03", "PR04", "PR07", "RT01"}
# What users are handed, but do not import.
LISTING = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "listing.py"))
RESULTS = [f"chemclass.{name}" for name in LISTING["RESULTS"]]


def public_names():
    """Give each public item once, with whether it needs an example of its own."""
    seen = {}
    for module in (cc, cc.steps, cc.plots, toolbox):
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.isclass(item) or inspect.isfunction(item):
                seen.setdefault(item, (f"{module.__name__}.{name}", True))
    for path in RESULTS:
        seen.setdefault(Validator._load_obj(path), (path, False))
    for kind, (path, _) in list(seen.items()):
        for name in dir(kind) if inspect.isclass(kind) else ():
            member = inspect.getattr_static(kind, name)
            shown = inspect.isfunction(member) or isinstance(member, property | cached_property)
            owner = next(base for base in kind.__mro__ if name in vars(base))
            # A method without a docstring shows that of the base class, which is checked instead.
            if shown and not name.startswith("_") and owner.__module__.startswith("chemclass."):
                if not member.__doc__ and inspect.getdoc(member):
                    owner = next(
                        b
                        for b in kind.__mro__
                        if getattr(vars(b).get(name), "__doc__", 0) and name in vars(b)
                    )
                    seen.setdefault(
                        vars(owner)[name], (f"{owner.__module__}.{owner.__name__}.{name}", False)
                    )
                else:
                    seen.setdefault(member, (f"{path}.{name}", False))
    return [pytest.param(item, *about, id=about[0]) for item, about in seen.items()]


@pytest.mark.parametrize(("item", "path", "needs_example"), public_names())
def test_numpydoc_is_complete(item, path, needs_example):
    if isinstance(item, property | cached_property):
        owner, _, name = path.rpartition(".")
        assert item.__doc__ or re.search(rf"\b{name}\b.* : ", Validator._load_obj(owner).__doc__)
        return
    checks = CHECKS | ({"EX01"} if needs_example else set())
    if (
        inspect.isclass(item)
        and "Parameters" not in (item.__doc__ or "")
        and "__dataclass_fields__" in vars(item)
    ):
        checks -= {"PR01"}  # A result is not made by hand, and lists attributes.
    errors = validate(path)["errors"]
    assert [text for code, text in errors if code in checks] == []
