"""ONNX's ops on complex values, as ops on their real and imaginary parts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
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


def hypot(g: Graph, x: Value, y: Value) -> Value:
    long, short = g.Max(abs(x), abs(y)), g.Min(abs(x), abs(y))
    ratio = g.Where(long.equals(0), 0, short / long)
    infinite = abs(x).equals(math.inf) | abs(y).equals(math.inf)
    return g.Where(infinite, math.inf, long * g.Sqrt(1 + ratio * ratio))


def _equal(g: Graph, node: Node) -> Value:
    x, y = node.present
    return x.real.equals(y.real) & x.imag.equals(y.imag)


LOWERINGS: dict[str, Lowering] = {
    **dict.fromkeys(_PART_BY_PART, _part_by_part),
    **dict.fromkeys(("Shape", "Size"), lambda g, node: _on_part(g, node, "real")),
    **dict.fromkeys(("Mul", "MatMul", "Einsum"), _product),
    "Div": _quotient,
    "Abs": lambda g, node: hypot(g, node.present[0].real, node.present[0].imag),
    "Equal": _equal,
    "IsNaN": lambda g, node: _on_part(g, node, "real")[0] | _on_part(g, node, "imag")[0],
}
