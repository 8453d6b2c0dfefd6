"""What holds for the table of rules as a whole."""

import importlib
from collections import Counter
from pathlib import Path

import pytest

from eagerops import ops
from eagerops._compiler import schemas
from eagerops._compiler.rules import FAMILIES, RULES
from tests.compiler.rules.faults import WITNESSED
from tests.compiler.sweep import GENERATORS, LEFT_OUT

pytestmark = pytest.mark.cpu_only


def test_each_op_has_one_rule():
    counts = Counter(op_type for family in FAMILIES for op_type in family.RULES)
    assert [op_type for op_type, count in counts.items() if count > 1] == []


def test_each_rule_is_for_an_op():
    assert [op for op in RULES if not (schemas.find(op) or schemas.find(op, "ai.onnx.ml"))] == []


def test_each_rewrite_for_a_fault_has_a_witness():
    for path in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(f"tests.compiler.rules.{path.stem}")
    for_faults = {each for rule in RULES.values() for each in rule.rewrites if each.fault}
    assert [each.build.__name__ for each in for_faults - WITNESSED] == []


def test_the_sweep_reaches_every_op():
    wrapped = {name for module in (ops, ops.ml) for name in module.__all__ if name[0].isupper()}
    assert wrapped - GENERATORS.keys() == LEFT_OUT.keys()
