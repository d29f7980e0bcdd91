"""The imports between the subpackages are those that docs/architecture.md allows."""

import ast
from pathlib import Path

import pytest

import chemclass

PACKAGE = Path(chemclass.__file__).parent
LEVELS = {"plots": 0, "algebra": 0, "measures": 1, "replicates": 1.5, "steps": 2}
LEVELS |= {"models": 3, "validation": 4}
LEVELS |= {"io": 5, "study": 6, "toolbox": 7, "report": 7, "parity": 8, "cli": 9, "gui": 10}
# These load what stands above them only when it is called for.
LAZY = {("study", "report"), ("toolbox", "parity"), ("cli", "gui")}


def imported_at_run_time(node):
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_at_run_time(child)


@pytest.mark.parametrize("name", LEVELS)
def test_a_subpackage_imports_only_from_below(name):
    allowed = {other for other, level in LEVELS.items() if level < LEVELS[name]} | {name}
    allowed |= {above for below, above in LAZY if below == name}
    if name == "measures":
        allowed.remove("algebra")
    for path in (PACKAGE / name).rglob("*.py"):
        for module in imported_at_run_time(ast.parse(path.read_text(encoding="utf-8"))):
            top, second, *_ = [*module.split("."), ""]
            assert top != "chemclass" or second in allowed or second not in LEVELS, (path, module)
            assert "._" not in module.replace(".__", ""), (path, module)


@pytest.mark.parametrize("path", sorted(PACKAGE.glob("[a-z]*.py")), ids=lambda path: path.name)
def test_what_all_share_imports_only_the_lowest_levels(path):
    for module in imported_at_run_time(ast.parse(path.read_text(encoding="utf-8"))):
        top, second, *_ = [*module.split("."), ""]
        assert top != "chemclass" or LEVELS.get(second, 0) <= 1, module
