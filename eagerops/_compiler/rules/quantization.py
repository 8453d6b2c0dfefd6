"""Quantizing, and arithmetic on quantized values."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require, shapes_fit
from eagerops._compiler.rules.rule import Rule, Shapes, check, fallback, rewrite
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._dtypes import DType
from eagerops._errors import UnsupportedError

_PRECISIONS = (dt.float16, dt.bfloat16, dt.float32)
_SINGLE: Shapes = ((), (1,))


@rewrite()
def _blocks_of_a_vector(g: Graph, node: Node) -> Value | None:
    # The kernel takes the scale of a lone block for that of the whole tensor, and refuses it.
    if not node["block_size"] or node.present[0].type.rank != 1 or node["axis"] not in (0, -1):
        return None
    rows = [x and g.Reshape(x, [1, -1]) for x in node.inputs]
    (y,) = g.emit(node.on(*rows, axis=1))
    return g.Reshape(y, [-1])


@rewrite()
def _divide_in_precision(g: Graph, node: Node) -> list[Value] | None:
    # The kernel divides halves in float32, and so lands on the other side of some ties.
    x, scale = node.present[:2]
    precision = dt.FROM_ONNX[node["precision"]] if node["precision"] else scale.dtype
    if precision not in _PRECISIONS or x.dtype == scale.dtype == precision == dt.float32:
        return None

    def rounded(value: Value) -> Value:
        return value.astype(precision).astype(dt.float32)

    return _in_steps(g, node, rounded(rounded(x) / _for_each_element(g, node, rounded(scale))))


@rewrite(dtypes=[dt.float32], before=(1, 32))
def _saturate_blocks(g: Graph, node: Node) -> list[Value] | None:
    # The kernel for blocks converts to int32 before it clips, and so wraps around.
    x, scale = node.present[:2]
    if not node["block_size"] or scale.dtype != dt.float32 or _target(node) not in dt.INTEGERS:
        return None
    return _in_steps(g, node, g.Clip(x / _for_each_element(g, node, scale), -(2**17), 2**17))


def _for_each_element(g: Graph, node: Node, scale: Value) -> Value:
    if scale.type.rank == 0:
        return scale
    layout = {name: node[name] for name in ("axis", "block_size")}
    return g.DequantizeLinear(g.full_like(node.present[0], 1, dt.int8), scale, **layout)


def _in_steps(g: Graph, node: Node, steps: Value) -> list[Value]:
    """Quantizes what has been divided by the scale already."""
    ones = g.full_like(node.present[1], 1, dt.float32)
    return g.emit(node.on(steps, ones, *node.inputs[2:], precision=None))


def _target(node: Node) -> DType:
    zero = node.optional(2)
    return zero.dtype if zero else dt.FROM_ONNX.get(node["output_dtype"], dt.uint8)


@fallback()
def _dequantize_to_float32(g: Graph, node: Node) -> Value | None:
    x, scale = node.present[:2]
    if not node["output_dtype"]:
        return None
    (y,) = g.emit(node.on(x, scale.astype(dt.float32), *node.inputs[2:], output_dtype=None))
    return y.astype(dt.FROM_ONNX[node["output_dtype"]])


@rewrite(before=(1, 32))
def _dequantize_to_another_dtype(g: Graph, node: Node) -> list[Value] | None:
    # The kernel is built, and then finds that the result does not have the scale's dtype.
    is_other = dt.FROM_ONNX.get(node["output_dtype"]) != node.present[1].dtype
    return _dequantize_to_float32(g, node) if is_other else None


@rewrite(before=(1, 32))
def _quantize_before_packing(g: Graph, node: Node) -> Value | None:
    # The kernels wrap infinities around, and mix up neighbours that have different scales.
    x, scale, zero = node.present[0], node.present[1], node.optional(2)
    target = _target(node)
    if target not in dt.INTEGERS or dt.bits(target) >= 8:
        return None
    if node["output_dtype"] not in (0, dt.TO_ONNX[target]):
        return None
    origin = zero.astype(dt.int8) if zero else g.full_like(scale, 0, dt.int8)
    (steps,) = g.emit(node.on(x, scale, origin, output_dtype=None))
    return g.Clip(steps, *dt.limits(target)).astype(target)


def _parameters_misfit(node: Node, shapes: Shapes) -> str:
    """WebGPU's kernel reads past a scale or zero point that is too short, or dies."""
    x, scale = shapes[:2]
    block, axis = node["block_size"], node["axis"]
    if axis is None or (scale in _SINGLE and not block):
        wanted = _SINGLE
    elif not -len(x) <= axis < len(x):
        return f"axis {axis} is out of bounds for {len(x)} dimensions"
    elif block:
        wanted = ((*x[:axis], -(-x[axis] // block), *x[axis:][1:]),)
    else:
        wanted = ((x[axis],),)
    if scale not in wanted:
        return f"the scale must have the shape {list(wanted[0])}"
    # An omitted zero point has the shape of a scalar here.
    if any(zero and zero not in wanted for zero in shapes[2:]):
        return "the zero point must have the shape of the scale"
    return ""


@check()
def _has_a_zero_for_each_scale(node: Node, x: Any, scale: Any, zero: Any = None) -> None:
    require(
        zero is None or zero.size == scale.size, "the zero point must have the shape of the scale"
    )


@check(before=(1, 32), breaks_fusion=True)
def _has_blocks(node: Node, x: Any, *others: Any) -> None:
    if node["block_size"] and not x.size:
        raise UnsupportedError("an empty input in blocks needs ONNX Runtime 1.32")


RULES = {
    "DequantizeLinear": Rule(
        rewrites=[_blocks_of_a_vector, _dequantize_to_another_dtype],
        fallbacks=[_dequantize_to_float32],
        widening=Widening.FLOATS_ONLY,
        checks=[shapes_fit(_parameters_misfit), _has_a_zero_for_each_scale],
        shape_misfit=_parameters_misfit,
    ),
    "DequantizePacked": Rule(widening=Widening.NEVER),
    "QuantizeLinear": Rule(
        rewrites=[
            _quantize_before_packing,
            _blocks_of_a_vector,
            _divide_in_precision,
            _saturate_blocks,
        ],
        widening=Widening.FLOATS_ONLY,
        checks=[_has_blocks, shapes_fit(_parameters_misfit), _has_a_zero_for_each_scale],
        shape_misfit=_parameters_misfit,
    ),
}
