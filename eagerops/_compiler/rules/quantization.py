"""Quantizing, and arithmetic on quantized values."""

from __future__ import annotations

from typing import Any

from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import (
    Rule,
    check,
)
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    UnsupportedError,
)


@check(before=(1, 32), breaks_fusion=True)
def _has_blocks(node: Node, x: Any, *others: Any) -> None:
    if node["block_size"] and not x.size:
        raise UnsupportedError("an empty input in blocks needs ONNX Runtime 1.32")


RULES = {
    "DequantizeLinear": Rule(widening=Widening.FLOATS_ONLY),
    "DequantizePacked": Rule(widening=Widening.NEVER),
    "MatMulInteger": Rule(multiplies=True),
    "QLinearMatMul": Rule(widening=Widening.FLOATS_ONLY, multiplies=True),
    "QuantizeLinear": Rule(widening=Widening.FLOATS_ONLY, checks=[_has_blocks]),
}
