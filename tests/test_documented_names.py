"""Each name of `eagerops` has a docstring in the source, where an editor finds it."""

import ast
import functools
import inspect
import itertools
import re
import sys
from pathlib import Path

import pytest

import eagerops as eo
from eagerops import _array, _dtypes, _typing
from eagerops._array.data_types import FloatInfo, IntegerInfo
from eagerops._array.inspection import Info
from eagerops._array.sets import UniqueAll, UniqueCounts, UniqueInverse
from eagerops._array.sorting import TopK
from eagerops._core.methods.flat import Flat
from eagerops._core.profile import Profile, Row
from eagerops._model import Spec
from eagerops._runtime import device
from eagerops._runtime.pool import CacheInfo

pytestmark = pytest.mark.cpu_only

RECORDS = CacheInfo, FloatInfo, IntegerInfo, Row, Spec, TopK, UniqueAll, UniqueCounts, UniqueInverse
NAMED = {name: getattr(eo, name) for name in eo.__all__}
CLASSES = [*filter(inspect.isclass, NAMED.values()), *RECORDS, Flat, Info, Profile]


def is_ours(value):
    return value.__module__.startswith("eagerops.")


def functions():
    yield from filter(inspect.isfunction, NAMED.values())
    for owner in CLASSES:
        for name, member in inspect.getmembers(owner):
            function = member.fget if isinstance(member, property) else member
            is_public = name == "__call__" or not name.startswith("_")
            if is_public and inspect.isfunction(function) and is_ours(function):
                yield function


@functools.cache
def source_of(module_name):
    return ast.parse(Path(sys.modules[module_name].__file__).read_text("utf-8"))


def definition_of(value):
    """The last `def` or `class` of that name, but for a property's setter."""
    node = source_of(value.__module__)
    for part in value.__qualname__.split("."):
        *_, node = (
            each
            for each in node.body
            if getattr(each, "name", None) == part
            and "setter" not in str([*map(ast.unparse, each.decorator_list)])
        )
    return node


def entries(section, value):
    """The names that a section of a Google-style docstring describes."""
    text = re.search(rf"^{section}:\n((?: .*\n?)+)", inspect.getdoc(value), re.M)
    return re.findall(r"^    \*{0,2}(\w+):", text[1], re.M) if text else []


def test_every_function_method_and_class_has_a_docstring():
    values = [*functions(), *CLASSES, *(getattr(eo.ops.ml, name) for name in eo.ops.ml.__all__)]
    values += filter(inspect.isfunction, vars(eo.ops).values())
    assert len(values) > 500
    assert [x.__qualname__ for x in values if not ast.get_docstring(definition_of(x))] == []
    assert all(module.__doc__ for module in filter(inspect.ismodule, NAMED.values()))


def test_every_constant_and_alias_has_a_docstring():
    documented = {
        name.id
        for module in (eo, _array, _dtypes, _typing, device)
        for statement, following in itertools.pairwise(source_of(module.__name__).body)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(following, ast.Expr)
        for name in getattr(statement, "targets", None) or [statement.target]
    }
    others = {
        name
        for name, value in NAMED.items()
        if not inspect.ismodule(value) and getattr(value, "__name__", None) != name
    }
    assert others - documented == {"bool"}  # It is `bool_`, imported under this name.


def test_the_source_has_the_real_parameters_and_describes_each():
    for function in functions():
        parameters = [*inspect.signature(function, follow_wrapped=False).parameters]
        written = [x.arg for x in ast.walk(definition_of(function).args) if isinstance(x, ast.arg)]
        if function is not eo.profile:  # `contextmanager` takes any arguments.
            assert sorted(written) == sorted(parameters), function
            assert entries("Args", function) == [x for x in parameters if x != "self"], function


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_describes_each_field(record):
    assert entries("Attributes", record) == [*record.__annotations__]
