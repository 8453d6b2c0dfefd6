"""Elementwise arithmetic and matrix products."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


@mends("Div", dtypes=[dt.int32, dt.int64], cpu_only=True)
def _div_without_trap(g: Graph, node: Node) -> Value | None:
    # The processor traps on INT_MIN / -1. Negating wraps around instead.
    x, y = node.present
    if y.constant is not None and (y.constant != -1).all():
        return None
    sign = 1 - y.equals(-1).astype(y.dtype) * 2
    return x / (y * sign) * sign


@mends("Mod", dtypes=dt.INTEGERS)
def _integer_mod(g: Graph, node: Node) -> Value | None:
    # With fmod=1, ORT goes through float64. The remainder of INT_MIN / -1 traps as Div does.
    x, y = node.present
    if node["fmod"] and x.dtype.itemsize == 8:
        return x - x / y * y
    if node["fmod"] or x.dtype not in (dt.int32, dt.int64) or not g.target.is_cpu:
        return None
    if y.constant is not None and (y.constant != -1).all():
        return None
    return g.Mod(x, y + y.equals(-1).astype(y.dtype) * 2)


@stands_in("Mod", dtypes=[dt.float32, dt.float64])
def _floored_mod(g: Graph, node: Node) -> Value | None:
    if node["fmod"]:
        return None
    x, y = node.present
    rest = g.Mod(x, y, fmod=1)
    signed = g.Where((rest < 0) ^ (y < 0), rest + y, rest)
    return g.Where(~rest.equals(0), signed, g.Sign(y) * 0)


@mends("Pow", dtypes=dt.INTEGERS)
def _integer_power(g: Graph, node: Node) -> Value | None:
    # ORT goes through float64. Squaring is exact, and wraps around as NumPy does.
    base, exponent = node.present
    if exponent.dtype not in dt.INTEGERS:
        return None
    if exponent.constant is not None and not exponent.constant.ndim and exponent.constant > 0:
        return _constant_power(base, int(exponent.constant))
    wide = base.astype(dt.int64)
    # Modulo 2**64, powers of odd numbers repeat every 2**62, and those of even ones are soon 0.
    remaining = exponent.astype(dt.uint64)
    start = g.full_like(wide + remaining.astype(dt.int64), 1)

    def step(g: Graph, result: Value, square: Value, remaining: Value) -> list[Value]:
        bit = (remaining & 1).astype(dt.int64)
        half = remaining / 2
        more = g.ReduceMax((half > 0).astype(dt.uint8), keepdims=0).astype(dt.bool_)
        return [more, result * ((square - 1) * bit + 1), square * square, half]

    if exponent.dtype in dt.UNSIGNED:
        return g.repeat(step, start, wide, remaining)[0].astype(base.dtype)
    # 1 / base**n truncates to 0 unless base is 1 or -1.
    negative = exponent < 0
    remaining = g.Where(negative, remaining & 1, remaining)
    vanishes = negative & ~(wide.equals(1) | wide.equals(-1))
    result = g.repeat(step, start, wide, remaining)[0]
    return (result * (~vanishes).astype(dt.int64)).astype(base.dtype)


@stands_in("Pow", dtypes=[dt.float32, dt.float64])
def _unsigned_exponent(g: Graph, node: Node) -> Value | None:
    base, exponent = node.present
    if exponent.dtype != dt.uint64:
        return None
    # Of an exponent too large for float64, only whether it is odd can matter.
    bounded = g.Min(exponent, (exponent & 1) + 2**52).astype(dt.float64)
    return g.Pow(base.astype(dt.float64), bounded).astype(base.dtype)


def _constant_power(base: Value, exponent: int) -> Value:
    if exponent == 1:
        return base
    half = _constant_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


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


@stands_in("BitShift")
def _bit_shift(g: Graph, node: Node) -> Value:
    x, y = node.present
    width = dt.bits(x.dtype)
    amount = y.astype(dt.int64)
    in_range = (amount >= 0) & (amount < width)
    powers = g.constant([1 << bit for bit in range(64)], dt.uint64)
    factor = g.Gather(powers, amount * in_range.astype(dt.int64))
    keep = in_range.astype(dt.uint64)
    if node["direction"] == "LEFT":
        return (x.astype(dt.uint64) * factor * keep).astype(x.dtype)
    # A negative number is shifted as its complement, which fills it with ones.
    fill = (-(x < 0).astype(dt.int64)).astype(dt.uint64)
    return (((x.astype(dt.uint64) ^ fill) / factor * keep) ^ fill).astype(x.dtype)


@stands_in("Sum", "Mean", dtypes=[dt.float32, dt.float64])
def _sum(g: Graph, node: Node) -> Value:
    total = sum(node.present[1:], node.present[0])
    return total / len(node.present) if node.op_type == "Mean" else total


@stands_in("Gemm", dtypes=[dt.int32, dt.int64, dt.uint32, dt.uint64])
def _integer_gemm(g: Graph, node: Node) -> Value:
    a, b, c = node.present[0], node.present[1], node.optional(2)
    if node["transA"] and a.rank > 1:
        a = g.Transpose(a, perm=[*range(a.rank - 2), a.rank - 1, a.rank - 2])
    terms = [(g.MatMul(a, g.Transpose(b) if node["transB"] else b), node["alpha"])]
    if c:
        terms.append((c, node["beta"]))
    if all(float(scale).is_integer() and scale >= 0 for _, scale in terms):
        scaled = [term * int(scale) for term, scale in terms]
    else:
        scaled = [term.astype(dt.float64) * scale for term, scale in terms]
    return sum(scaled[1:], scaled[0]).astype(a.dtype)
