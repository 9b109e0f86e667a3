import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
APPS = ["driftline", "analysis", "ratings", "evaluation"]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_modules_import_each_other_in_a_cycle():
    """Imports inside functions, and those for types alone, count too."""
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for app in APPS
        for path in (ROOT / app).rglob("*.py")
    }
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in modules.items()
    }
    assert set(TopologicalSorter(graph).static_order()) >= set(modules)  # or CycleError


@pytest.mark.parametrize("app", APPS)
def test_an_app_has_few_loose_modules(app):
    loose = [p.name for p in (ROOT / app).glob("*.py") if len(p.read_bytes().splitlines()) > 6]
    assert len(loose) <= 8, loose


@pytest.mark.parametrize("app", APPS)
def test_the_architecture_page_has_a_line_for_each_folder(app):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    listed = re.findall(r"^  (\w+)/", re.search(rf"^{app}/.*\n((?:  .*\n)+)", page, re.M)[1], re.M)
    folders = {path.parent.name for path in (ROOT / app).glob("*/__init__.py")}
    assert set(listed) == folders - {"management", "migrations"}
