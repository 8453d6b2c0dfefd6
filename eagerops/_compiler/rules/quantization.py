"""Quantizing, and arithmetic on quantized values."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import (
    Rule,
    check,
    fallback,
    rewrite,
)
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    UnsupportedError,
)

_PRECISIONS = (dt.float16, dt.bfloat16, dt.float32)


@rewrite()
def _blocks_of_a_vector(g: Graph, node: Node) -> Value | None:
    # The kernel takes the scale of a lone block for that of the whole tensor, and refuses it.
    if not node["block_size"] or node.present[0].type.rank != 1 or node["axis"] not in (0, -1):
        return None
    rows = [x and g.Reshape(x, g.Concat([1], g.Shape(x), axis=0), allowzero=1) for x in node.inputs]
    (y,) = g.emit(node.on(*rows, axis=1))
    return g.Reshape(y, g.Shape(node.present[0]), allowzero=1)


@rewrite()
def _divide_in_precision(g: Graph, node: Node) -> list[Value] | None:
    # The kernel divides halves in float32, and so lands on the other side of some ties.
    x, scale = node.present[:2]
    precision = dt.FROM_ONNX[node["precision"]] if node["precision"] else scale.dtype
    if precision not in _PRECISIONS or x.dtype == scale.dtype == precision == dt.float32:
        return None

    def rounded(value: Value) -> Value:
        return value.astype(precision).astype(dt.float32)

    divisor = rounded(scale)
    if scale.type.rank != 0:  # Dequantizing ones gives each element its own scale.
        layout = {name: node[name] for name in ("axis", "block_size")}
        divisor = g.DequantizeLinear(g.full_like(x, 1, dt.int8), divisor, **layout)
    steps, ones = rounded(rounded(x) / divisor), g.full_like(scale, 1, dt.float32)
    return g.emit(node.on(steps, ones, *node.inputs[2:], precision=None))


@fallback()
def _dequantize_to_float32(g: Graph, node: Node) -> Value | None:
    x, scale = node.present[:2]
    if not node["output_dtype"]:
        return None
    (y,) = g.emit(node.on(x, scale.astype(dt.float32), *node.inputs[2:], output_dtype=None))
    return y.astype(dt.FROM_ONNX[node["output_dtype"]])


@check(before=(1, 32), breaks_fusion=True)
def _has_blocks(node: Node, x: Any, *others: Any) -> None:
    if node["block_size"] and not x.size:
        raise UnsupportedError("an empty input in blocks needs ONNX Runtime 1.32")


RULES = {
    "DequantizeLinear": Rule(
        rewrites=[_blocks_of_a_vector],
        fallbacks=[_dequantize_to_float32],
        widening=Widening.FLOATS_ONLY,
    ),
    "DequantizePacked": Rule(widening=Widening.NEVER),
    "QuantizeLinear": Rule(
        rewrites=[_blocks_of_a_vector, _divide_in_precision],
        widening=Widening.FLOATS_ONLY,
        checks=[_has_blocks],
    ),
}
