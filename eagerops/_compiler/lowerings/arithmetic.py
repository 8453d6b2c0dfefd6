"""Elementwise arithmetic on floats, and logic."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


@stands_in("Mod", dtypes=[dt.float32, dt.float64])
def _floored_mod(g: Graph, node: Node) -> Value | None:
    if node["fmod"]:
        return None
    x, y = node.present
    rest = g.Mod(x, y, fmod=1)
    signed = g.Where((rest < 0) ^ (y < 0), rest + y, rest)
    return g.Where(~rest.equals(0), signed, g.Sign(y) * 0)


@stands_in("Pow", dtypes=[dt.float32, dt.float64])
def _unsigned_exponent(g: Graph, node: Node) -> Value | None:
    base, exponent = node.present
    if exponent.dtype != dt.uint64:
        return None
    # Of an exponent too large for float64, only whether it is odd can matter.
    bounded = g.Min(exponent, (exponent & 1) + 2**52).astype(dt.float64)
    return g.Pow(base.astype(dt.float64), bounded).astype(base.dtype)


@mends("Clip", dtypes=[dt.float16, dt.bfloat16, dt.float32, dt.float64])
def _clip_without_default_bounds(g: Graph, node: Node) -> Value | None:
    # ORT takes the largest finite number for a missing bound, and so clips infinities.
    x, low, high = node.present[0], node.optional(1), node.optional(2)
    if low and high:
        return None
    return g.Clip(x, low or -math.inf, high or math.inf)


@stands_in("Clip")
def _clip(g: Graph, node: Node) -> Value:
    x, low, high = node.present[0], node.optional(1), node.optional(2)
    raised = g.Max(x, low) if low else x
    return g.Min(raised, high) if high else raised


@stands_in("Sum", "Mean", dtypes=[dt.float32, dt.float64])
def _sum(g: Graph, node: Node) -> Value:
    total = sum(node.present[1:], node.present[0])
    return total / len(node.present) if node.op_type == "Mean" else total


@stands_in("IsNaN", dtypes=[dt.float32])
def _is_nan(g: Graph, node: Node) -> Value:
    # Not x != x, which shader compilers take to be false.
    (x,) = node.present
    return ~(x < 1) & ~(x > 0)


@mends("And")
def _broadcast_and(g: Graph, node: Node) -> Value | None:
    # WebGPU reuses the shader of an earlier call that had these ranks but broadcast other axes.
    x, y = node.present
    if g.target.device.provider != "WebGpuExecutionProvider" or g.is_host_work(node):
        return None
    if 0 in (x.type.rank, y.type.rank):
        return None
    return (x.astype(dt.float32) * y.astype(dt.float32)).astype(dt.bool_)


@stands_in("Or", "Xor")
def _or(g: Graph, node: Node) -> Value:
    x, y = node.present
    either = ~(~x & ~y)
    return either if node.op_type == "Or" else either & ~(x & y)
