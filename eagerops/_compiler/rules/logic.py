"""Comparisons, logic, bit operations, and choosing by a condition."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations, shaders
from eagerops._compiler.rules.rule import FLOATS, Rule, always, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening

_ANY_SHIFT_OPSET = 28


@rewrite(on=Providers.CPU, strict_only=True)
def _where_with_signed_zeros(g: Graph, node: Node) -> Value | None:
    # The kernel turns a -0.0 into 0.0 unless it is in the last input.
    condition, x, y = node.present
    if x.type.dtype not in FLOATS or not x.may_be_negative_zero:
        return None
    if not y.may_be_negative_zero:
        return g.Where(~condition, y, x)
    return g.Where(~condition, 1, x) * g.Where(condition, 1, y)


@fallback(dtypes=[dt.float32])
def _is_nan(g: Graph, node: Node) -> Value:
    # Not x != x, which shader compilers take to be false.
    (x,) = node.present
    return ~(x < 1) & ~(x > 0)


@rewrite(on=Providers.WEBGPU)
def _broadcast_and(g: Graph, node: Node) -> Value | None:
    # WebGPU reuses the shader of an earlier call that had these ranks but broadcast other axes.
    x, y = node.present
    if 0 in (x.type.rank, y.type.rank):
        return None
    return (x.astype(dt.float32) * y.astype(dt.float32)).astype(dt.bool_)


@fallback()
def _or(g: Graph, node: Node) -> Value:
    x, y = node.present
    either = ~(~x & ~y)
    return either if node.op_type == "Or" else either & ~(x & y)


@fallback()
def _bit_shift_on_cpu(g: Graph, node: Node) -> Value | None:
    # Before opset 28 the kernel takes only unsigned integers, and amounts below their width.
    x, y = node.present
    if not g.target.is_tuned_for_cpu or g.opset >= _ANY_SHIFT_OPSET:
        return None
    width, unsigned = dt.bits(x.dtype), np.dtype(f"u{x.dtype.itemsize}")
    if unsigned == dt.uint16:
        unsigned = dt.uint32  # ORT 1.30 has no kernel for it.
    given = y.astype(unsigned)
    amount, keep = g.Min(given, width - 1), (given < width).astype(unsigned)

    def shifted(value: Value) -> Value:
        schema = schemas.find("BitShift", "", g.opset)
        return g.append(replace(node.on(value, amount), schema=schema))[0]

    if node["direction"] == "LEFT":
        return x * shifted(keep).astype(x.dtype)
    if x.dtype in dt.UNSIGNED:
        return (shifted(x.astype(unsigned)) * keep).astype(x.dtype)
    # With half the range added, no number is negative.
    half = g.constant(1 << (width - 1), unsigned)
    return (shifted(x.astype(unsigned) + half) - shifted(half)).astype(x.dtype)


@fallback()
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


RULES = {
    "And": Rule(rewrites=[_broadcast_and], explain=explanations.of_broadcasting),
    "BitShift": Rule(
        choices={"direction": ("LEFT", "RIGHT")},
        changed_in={28: always},
        fallbacks=[_bit_shift_on_cpu, _bit_shift],
        explain=explanations.of_broadcasting,
    ),
    **dict.fromkeys(
        ("BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor"),
        Rule(widening=Widening.MODULAR, explain=explanations.of_broadcasting),
    ),
    "Equal": Rule(widening=Widening.MOVES, explain=explanations.of_broadcasting),
    **dict.fromkeys(
        ("Greater", "GreaterOrEqual", "Less", "LessOrEqual"),
        Rule(widening=Widening.ORDERS, explain=explanations.of_broadcasting),
    ),
    "IsNaN": Rule(fallbacks=[_is_nan]),
    **dict.fromkeys(("Or", "Xor"), Rule(fallbacks=[_or], explain=explanations.of_broadcasting)),
    "Where": Rule(
        rewrites=[shaders.bytes_in_float32, _where_with_signed_zeros],
        widening=Widening.MOVES,
        explain=explanations.of_broadcasting,
    ),
}
