"""The rules of docs/architecture.md, read off the source."""

import ast
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Each room imports only from those before it.
ROOMS = "settings data languages scoring training explaining attacks run gate report hardening api"


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(("harness", *parts[parts[0] == "harness" :])).removesuffix(".__init__")


FILES = {
    module_name(path): path
    for folder in ("harness", "fixtures", "models", "robustness_tests")
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """Also those inside functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = ".".join(filter(None, [module.rpartition(".")[0] * bool(node.level), node.module]))
            yield from (name if (name := f"{source}.{alias.name}") in FILES else source for alias in node.names)


IMPORTS = {module: set(imports(module)) for module in FILES}


def room(module):
    return [*module.split("."), ""][1] if module in FILES else None


def test_no_import_runs_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) > len(FILES)


def test_rooms_import_one_way():
    order = [*ROOMS.split(), "fixtures", "robustness_tests"]
    assert set(order) <= set(map(room, FILES))
    pairs = {(room(module), room(name)) for module, names in IMPORTS.items() for name in names}
    assert [(a, b) for a, b in pairs if a in order and b in order and order.index(a) < order.index(b)] == []


@pytest.mark.parametrize(
    ("imported", "allowed"),
    [
        ("pytest", ("harness.fixtures", "harness.robustness_tests")),
        ("harness.models", ("harness.models",)),
        ("harness.languages.english", ("harness.languages.english", "harness.run.workspace")),
        ("lemminflect", ("harness.languages.english", "harness.models")),
        ("spellchecker", ("harness.languages",)),
        ("lime", ("harness.explaining.stock",)),
    ],
)
def test_only_these_import(imported, allowed):
    importers = [module for module, names in IMPORTS.items() if any(f"{n}.".startswith(f"{imported}.") for n in names)]
    assert importers
    assert [module for module in importers if not module.startswith(allowed)] == []


def test_wheel_has_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {module for module, path in FILES.items() if path.name == "__init__.py"}
