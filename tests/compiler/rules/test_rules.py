"""What holds for the table of rules as a whole."""

from collections import Counter

import pytest

from eagerops._compiler import schemas
from eagerops._compiler.rules import FAMILIES, RULES

pytestmark = pytest.mark.cpu_only


def test_each_op_has_one_rule():
    counts = Counter(op_type for family in FAMILIES for op_type in family.RULES)
    assert [op_type for op_type, count in counts.items() if count > 1] == []


def test_each_rule_is_for_an_op():
    assert [op for op in RULES if not (schemas.find(op) or schemas.find(op, "ai.onnx.ml"))] == []
