"""Each name of the subpackages has a docstring in the source, where an editor finds it."""

import ast
import inspect
import itertools
import re

import pytest

import eagerops as eo
import eagerops.numpy as np
from eagerops import generation
from tests.helpers import ROOT

pytestmark = pytest.mark.cpu_only

MODULES = [generation, eo.random, eo.linalg, eo.fft, np, np.fft, np.linalg, np.random]
MODULES += [np.lib, np.lib.stride_tricks]
OPTIONS = generation.ChatOptions, generation.ExportOptions, generation.GenerateOptions


def documented_assignments(*folders):
    """The names whose assignment, in a module or a class, has a docstring after it."""
    paths = (path for folder in folders for path in (ROOT / "eagerops" / folder).rglob("*.py"))
    return {
        name.id
        for path in paths
        for scope in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(scope, ast.Module | ast.ClassDef)
        for statement, following in itertools.pairwise(scope.body)
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        and isinstance(getattr(following, "value", None), ast.Constant)
        and isinstance(following, ast.Expr)
        for name in getattr(statement, "targets", None) or [statement.target]
    }


ASSIGNED = documented_assignments("numpy", "_array/numpy_api")


def is_ours(value):
    return (inspect.isroutine(value) or inspect.isclass(value)) and value.__module__.startswith(
        "eagerops."
    )


def definitions(module):
    """Its functions and classes, and the methods and properties of those."""
    for name in module.__all__:
        value = getattr(module, name)
        if is_ours(value):
            yield value
            members = vars(value).items() if inspect.isclass(value) else ()
            for member in (x for key, x in members if not key.startswith("_")):
                function = getattr(member, "fget", None) or getattr(member, "func", member)
                if inspect.isfunction(function):
                    yield function


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_name_has_a_docstring(module):
    assert module.__doc__
    assert [x.__qualname__ for x in definitions(module) if not x.__doc__] == []
    values = {name: getattr(module, name) for name in module.__all__ if name != "__version__"}
    others = {name for name, x in values.items() if not (is_ours(x) or inspect.ismodule(x))}
    others |= {name for name, x in values.items() if inspect.ismethod(x)}
    assert others - ASSIGNED == set()


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_parameter_is_described_and_has_a_real_type(module):
    for function in filter(inspect.isroutine, definitions(module)):
        if hasattr(function, "__wrapped__") and function.__name__ in ASSIGNED:
            continue  # It hands its arguments on to NumPy.
        parameters = dict(inspect.signature(function).parameters)
        parameters.pop("self", None)
        section = re.search(r"^Args:\n((?: .*\n?)+)", inspect.getdoc(function), re.M)
        described = re.findall(r"^    \*{0,2}(\w+):", section[1], re.M) if section else []
        assert described == [*parameters], function
        named = (x for x in parameters.values() if x.kind is not x.VAR_KEYWORD)
        assert [x.name for x in named if x.annotation == "Any"] == [], function


def test_every_option_and_field_of_generation_has_a_docstring():
    records = *OPTIONS, generation.Generated, generation.Segment
    fields = {name for record in records for name in record.__annotations__}
    assert fields - documented_assignments("generation") == set()
