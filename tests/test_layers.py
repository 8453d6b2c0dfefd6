"""The package's structure, read from its source: what imports what, and who touches a tensor."""

import ast
import graphlib

import pytest

import eagerops as eo
from tests.helpers import ROOT

pytestmark = pytest.mark.cpu_only

# From the bottom up. A module may import from its own row and from those before it.
LAYERS = [
    ("_errors", "_dtypes"),
    ("_runtime",),
    ("_compiler", "_typing"),
    ("_core",),
    ("_array", "ops", "_model", "_outputs"),
    ("_trace", "_random"),
    ("fft", "linalg", "numpy", "random"),
    ("__init__",),
    ("generation", "backend"),
    ("java", "_cli", "__main__"),
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "eagerops").rglob("*.py")
}


def part_of(module):
    return module.split(".")[1]


def running_nodes(node):
    """Every node, those in functions too, but for what only a type checker reads."""
    yield node
    only_typed = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if only_typed else ast.iter_child_nodes(node):
        yield from running_nodes(child)


def imported_names(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def our_modules(names):
    for name in names:
        parent = name.rpartition(".")[0]
        candidates = name, f"{name}.__init__", parent, f"{parent}.__init__"
        if found := next((each for each in candidates if each in SOURCES), None):
            yield found


def test_imports_point_down_the_layers():
    upwards = {
        (module, part_of(other))
        for module, tree in SOURCES.items()
        for other in our_modules(imported_names(ast.walk(tree)))
        if HEIGHT[part_of(other)] > HEIGHT[part_of(module)]
    }
    assert upwards == {("eagerops._core.deferred", "_array")}


def test_no_modules_import_each_other_in_a_circle():
    imports = {
        module: set(our_modules(imported_names(running_nodes(tree))))
        for module, tree in SOURCES.items()
    }
    assert len([*graphlib.TopologicalSorter(imports).static_order()]) == len(SOURCES)


def test_only_the_runtime_imports_onnxruntime():
    importers = {
        part_of(module)
        for module, tree in SOURCES.items()
        if any(name.split(".")[0] == "onnxruntime" for name in imported_names(ast.walk(tree)))
    }
    assert importers == {"_runtime"}


def test_only_the_core_touches_the_fields_of_a_tensor():
    private = {*eo.Tensor.__slots__, "_become"} - {"__weakref__"}
    users = {
        part_of(module)
        for module, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and node.attr in private
        and ast.unparse(node.value) != "self"
    }
    assert users == {"_core"}
