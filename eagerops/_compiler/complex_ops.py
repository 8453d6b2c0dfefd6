"""ONNX's ops on complex values, as ops on their real and imaginary parts."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from eagerops._compiler import complex_functions, complex_order
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.scans import cum_prod
from eagerops._compiler.value import ComplexValue, Value
from eagerops._errors import UnsupportedError

Lowering: TypeAlias = Callable[[Graph, Node], Value | Sequence[Value]]

# They move, add or round elements, and so treat each part as they treat a real tensor.
_PART_BY_PART = (
    "Add Compress Concat CumSum Expand Flatten Gather GatherElements GatherND Identity Neg Pad "
    "ReduceSum Reshape Round ScatterElements ScatterND Slice Split Squeeze Sub Tile Transpose "
    "Trilu Unsqueeze Where"
).split()


def lowered(g: Graph, node: Node) -> list[Value]:
    is_linear = node["reduction"] in (None, "none", "add")
    if node.op_type not in LOWERINGS or not is_linear:
        raise UnsupportedError("it is not defined for complex numbers")
    built = LOWERINGS[node.op_type](g, node)
    return [built] if isinstance(built, Value) else [*built]


def _on_part(g: Graph, node: Node, part: str) -> list[Value]:
    inputs = (getattr(x, part) if isinstance(x, ComplexValue) else x for x in node.inputs)
    return g.emit(node.on(*inputs))


def _part_by_part(g: Graph, node: Node) -> list[Value]:
    return [*map(ComplexValue, _on_part(g, node, "real"), _on_part(g, node, "imag"))]


def _product(g: Graph, node: Node) -> Value:
    """For ops that are linear in each input: a term for each choice of parts, times a power of i.

    Inputs may be real.
    """
    sums: dict[int, Value] = {}
    choices = (
        [(0, x.real), (1, x.imag)] if isinstance(x, ComplexValue) else [(0, x)]
        for x in node.present
    )
    for chosen in itertools.product(*choices):
        is_negated, part = divmod(sum(power for power, _ in chosen) % 4, 2)
        (term,) = g.emit(node.on(*(x for _, x in chosen)))
        if part not in sums:  # The first term of each part has a power of 0 or 1.
            sums[part] = term
        else:
            sums[part] = sums[part] - term if is_negated else sums[part] + term
    return ComplexValue(sums[0], sums[1])


def _quotient(g: Graph, node: Node) -> Value:
    """Smith's method, which squares no part and so does not overflow."""
    x, y = node.present
    if not isinstance(y, ComplexValue):
        return ComplexValue(x.real / y, x.imag / y)
    is_flat = abs(y.real) >= abs(y.imag)
    long, short = g.Where(is_flat, y.real, y.imag), g.Where(is_flat, y.imag, y.real)
    is_zero = long.equals(0)
    ratio = g.Where(is_zero, 0, short / long)
    scale = g.Where(is_zero, 0, long + short * ratio)
    a, b = x.real, x.imag
    real = g.Where(is_flat, g.Where(is_zero, a, a + b * ratio), a * ratio + b)
    imag = g.Where(is_flat, g.Where(is_zero, b, b - a * ratio), b * ratio - a)
    return ComplexValue(real / scale, imag / scale)


def _elementary(g: Graph, node: Node) -> Value:
    dtype = next(x.dtype for x in node.present if isinstance(x, ComplexValue))
    return complex_functions.BY_OP[node.op_type](g, *(x.astype(dtype) for x in node.present))


def _reduction(g: Graph, node: Node) -> Value:
    """ReduceMax, ReduceMin or ReduceProd, along one last axis that is made of all the reduced."""
    x, named = node.present[0], node.optional(1)
    if named and named.constant is None:
        raise UnsupportedError("for complex numbers, the axes must be constants")
    listed = named.constant.tolist() if named and named.constant is not None else range(x.rank)
    axes = sorted(axis % x.rank for axis in listed)
    kept = [axis for axis in range(x.rank) if axis not in axes]
    lengths = [*(g.size_of(x, axis) for axis in kept), g.Reshape(count_of(g, x, axes), [1])]
    ordered = g.Transpose(x, perm=kept + axes) if x.rank > 1 else x
    rows = g.Reshape(ordered, g.Concat(*lengths, axis=0), allowzero=1)
    rows = rows.known_as(x.type._replace(rank=len(lengths)))
    if node.op_type == "ReduceProd":
        column = _row_products(g, rows)
    else:
        (places,) = g.op(node.op_type.replace("Reduce", "Arg"), rows, axis=-1)
        column = g.GatherElements(rows, places, axis=-1)
    result = g.Squeeze(column, [-1])
    return g.Unsqueeze(result, axes) if node["keepdims"] and axes else result


def _row_products(g: Graph, rows: Value) -> Value:
    def step(g: Graph, rows: Value) -> list[Value]:
        length = g.size_of(rows, -1)
        half = g.Max((length + 1) / 2, 1)
        even = g.Pad(rows, g.Concat([0], half * 2 - length, axis=0), 1, [-1])
        first, second = (g.Slice(even, [start], half * 2, [-1], [2]) for start in (0, 1))
        return [g.Squeeze(half > 1), first * second]

    return g.repeat(step, rows, starts=~g.Squeeze(g.size_of(rows, -1)).equals(1))[0]


def _in_either_part(g: Graph, node: Node) -> Value:
    return _on_part(g, node, "real")[0] | _on_part(g, node, "imag")[0]


def _equal(g: Graph, node: Node) -> Value:
    x, y = node.present
    return x.real.equals(y.real) & x.imag.equals(y.imag)


LOWERINGS: dict[str, Lowering] = {
    **dict.fromkeys(_PART_BY_PART, _part_by_part),
    **dict.fromkeys(("Shape", "Size"), lambda g, node: _on_part(g, node, "real")),
    **dict.fromkeys(("Mul", "MatMul", "Einsum"), _product),
    **dict.fromkeys(complex_functions.BY_OP, _elementary),
    **dict.fromkeys(("Greater", "GreaterOrEqual", "Less", "LessOrEqual"), complex_order.compare),
    **dict.fromkeys(("Max", "Min"), complex_order.extreme),
    **dict.fromkeys(("ArgMax", "ArgMin"), complex_order.position_of_extreme),
    **dict.fromkeys(("ReduceMax", "ReduceMin", "ReduceProd"), _reduction),
    **dict.fromkeys(("IsInf", "IsNaN"), _in_either_part),
    "CumProd": cum_prod,
    "Div": _quotient,
    "Equal": _equal,
    "TopK": complex_order.top_k,
}
