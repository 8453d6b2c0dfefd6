"""Matrix products of 8-bit integers."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import EMPTY, SHORT, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import shape_at, shapes_fit
from eagerops._compiler.rules.rule import Inputs, Rule, Shapes, fallback, rewrite
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening


def _classify(node: Node, inputs: Inputs) -> InputClass:
    return EMPTY if 0 in shape_at(inputs, 0) else SHORT


def _for_rows(g: Graph, parameter: Value) -> Value:
    """A scale or zero point of the left operand, ready to broadcast against the product."""
    return g.Unsqueeze(parameter, [1]) if parameter.type.rank == 1 else parameter


@rewrite(strict_only=True)
def both_unsigned(g: Graph, node: Node) -> list[Value] | None:
    # On x86 without VNNI, the kernel for a signed and an unsigned operand adds pairs of products
    # in 16 bits, which saturate. Moving an operand along with its zero point changes no product.
    places = ((0, 2), (3, 5)) if node.op_type.startswith("QLinear") else ((0, 2), (1, 3))
    inputs = [*map(node.optional, range(max(len(node.inputs), 4)))]
    by_dtype = {x.dtype: (x, at, zero_at) for at, zero_at in places if (x := inputs[at])}
    if by_dtype.keys() != {dt.int8, dt.uint8}:
        return None
    signed, at, zero_at = by_dtype[dt.int8]
    for position, value in (at, signed), (zero_at, inputs[zero_at] or g.constant(0, dt.int8)):
        inputs[position] = (value.astype(dt.int32) + 128).astype(dt.uint8)
    return g.emit(node.on(*inputs))


@rewrite()
def _sum_of_no_products(g: Graph, node: Node) -> Value | None:
    # With an empty inner axis the kernel leaves its result unwritten, or divides by zero.
    def zeros(g: Graph) -> Value:
        return g.MatMul(*(x.astype(dt.int32) for x in node.present[:2]))

    if node.input_class.empty is not None:
        return zeros(g) if node.input_class.empty else None
    return g.branch(g.Size(node.present[0]).equals(0), zeros, lambda g: g.emit(node)[0])


@rewrite()
def _zero_point_for_each_row(g: Graph, node: Node) -> Value | None:
    # The kernel takes only one. Each row loses its own, times the sums of the columns.
    (a, b), a_zero, b_zero = node.present[:2], node.optional(2), node.optional(3)
    if a_zero is None or not a_zero.type.rank or min(a.type.rank or 0, b.type.rank or 0) < 2:
        return None
    ones = g.Expand(g.constant([[1]], a.dtype), g.size_of(a, -1))
    product, sums = (g.emit(node.on(rows, b, None, b_zero))[0] for rows in (a, ones))
    return product - _for_rows(g, a_zero).astype(dt.int32) * sums


def _requantized_product(g: Graph, node: Node) -> Value | None:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = node.present
    if not {a.dtype, b.dtype, zero.dtype} <= dt.INTEGERS:
        return None
    total = g.MatMulInteger(a, b, a_zero, b_zero, input_class=node.input_class)
    if min(a.rank, b.rank) > 1:
        a_scale = _for_rows(g, a_scale)
    factor = a_scale.astype(dt.float32) * b_scale.astype(dt.float32) / scale.astype(dt.float32)
    steps = g.Round(total.astype(dt.float32) * factor) + zero.astype(dt.float32)
    return g.Clip(steps, *dt.limits(zero.dtype)).astype(zero.dtype)


@rewrite(dtypes=dt.INTEGERS)
def _q_linear_by_integers(g: Graph, node: Node) -> Value | None:
    # The kernel has the two faults of MatMulInteger's.
    if node.input_class.empty is False and not node.present[1].type.rank:
        return None
    return _requantized_product(g, node)


def _parameter_misfit(operand: tuple[int, ...], parameter: tuple[int, ...], axis: int) -> str:
    """`axis` is the one that the parameter may vary along, besides the batch."""
    if parameter in ((), (1,)) or len(operand) < 2:
        return ""
    full = (*operand[:-2], *((operand[-2], 1) if axis == -2 else (1, operand[-1])))
    if parameter in (full, (operand[axis],)):
        return ""
    return f"a scale or zero point of the shape {list(parameter)} does not fit {list(operand)}"


def _integer_misfit(node: Node, shapes: Shapes) -> str:
    a, b, a_zero, b_zero = (*shapes, (), ())[:4]
    return _parameter_misfit(a, a_zero, -2) or _parameter_misfit(b, b_zero, -1)


def _q_linear_misfit(node: Node, shapes: Shapes) -> str:
    a, a_scale, a_zero, b, b_scale, b_zero, *of_result = shapes
    if any(shape not in ((), (1,)) for shape in of_result):
        return "the result has one scale and one zero point"
    return _integer_misfit(node, (a, b, a_scale, b_scale)) or _integer_misfit(
        node, (a, b, a_zero, b_zero)
    )


RULES = {
    "MatMulInteger": Rule(
        classify=_classify,
        rewrites=[both_unsigned, _sum_of_no_products, _zero_point_for_each_row],
        multiplies=True,
        checks=[shapes_fit(_integer_misfit)],
        shape_misfit=_integer_misfit,
    ),
    "QLinearMatMul": Rule(
        classify=_classify,
        rewrites=[both_unsigned, _q_linear_by_integers],
        fallbacks=[fallback()(_requantized_product)],
        widening=Widening.FLOATS_ONLY,
        multiplies=True,
        checks=[shapes_fit(_q_linear_misfit)],
        shape_misfit=_q_linear_misfit,
    ),
}
