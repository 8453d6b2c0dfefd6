"""Sums of large tensors on the CPU.

ReduceSum is quick only for floats along the last axes, and a product with ones is quick elsewhere.
Adding up blocks first keeps float32 accurate without a float64 copy of the input.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import blocks
from eagerops._compiler.rules.accumulation import Sums
from eagerops._compiler.value import Value

# A block of these adds up exactly in float32.
NARROW = (dt.bool_, dt.uint8, dt.int8, dt.uint16, dt.int16)


def kernel_is_quick(shape: Sequence[int], axes: Sequence[int]) -> bool:
    """Along a middle axis it is vectorized if the axes before it have work for each thread."""
    return (
        len(axes) == 1
        and math.prod(shape[: axes[0]]) >= 16
        and math.prod(shape[axes[0] + 1 :]) >= 64
    )


def total(g: Graph, node: Node, span: blocks.Span, sums: Sums) -> Value | None:
    x = node.present[0]
    if x.dtype == dt.float32:
        return _of_float32(g, node, span, sums)
    if x.widened_from and x.widened_from.dtype in NARROW:
        terms = x.widened_from
        working = dt.uint8 if terms.dtype in (dt.bool_, dt.uint8) else dt.float32
    elif x.dtype == dt.float64:
        return None if span.is_last else _of_float64(g, node, span)
    else:
        terms, working = x, dt.int64
    wide = dt.float64 if x.dtype == dt.float64 else dt.int64

    def build(g: Graph) -> Value:
        merged = span.merged(g, terms.astype(working))
        found = g.branch(
            span.count(g) > blocks.LONGEST_BLOCK,
            lambda g: _by_blocks(g, merged, wide),
            lambda g: at_once(g, merged).astype(wide),
        )
        return span.result(g, found.astype(x.dtype))

    return blocks.if_large(g, node, build, terms)


def _of_float64(g: Graph, node: Node, span: blocks.Span) -> Value:
    def build(g: Graph) -> Value:
        return g.branch(
            span.count(g) > blocks.LONGEST_BLOCK,
            lambda g: g.emit(node)[0],
            lambda g: span.result(g, at_once(g, span.merged(g, node.present[0]))),
        )

    return blocks.if_large(g, node, build)


def _of_float32(g: Graph, node: Node, span: blocks.Span, sums: Sums) -> Value:
    def knowing(g: Graph, long: bool) -> Value:
        def build(g: Graph) -> Value:
            merged = span.merged(g, node.present[0])
            found = _by_blocks(g, merged, dt.float64) if long else at_once(g, merged)
            return span.result(g, found.astype(dt.float32))

        known = node.knowing(long=long)
        return g.emit(known)[0] if span.is_last and not long else blocks.if_large(g, known, build)

    long = node.input_class.long
    if long is None:
        long = sums.is_always_long(node)
    if long is not None:
        return knowing(g, long)
    return g.branch(sums.is_long(g, node), lambda g: knowing(g, True), lambda g: knowing(g, False))


def at_once(g: Graph, x: Value, axis: int = 1) -> Value:
    """Along the last axis or the one before it, which is kept."""
    is_last = axis == x.rank - 1
    if is_last and x.dtype in dt.FLOATS:
        return g.ReduceSum(x, [axis], input_class=SHORT)
    lengths = (g.size_of(x, axis), [1]) if is_last else ([1], g.size_of(x, axis))
    # The quickest kernel for bytes takes signed ones on the right.
    one = g.constant(1, dt.int8 if is_last and x.dtype == dt.uint8 else x.dtype)
    ones = g.Expand(one, g.Concat(*lengths, axis=0))
    operands = (x, ones) if is_last else (ones, x)
    if x.dtype == dt.uint8:
        return g.MatMulInteger(*operands).known_as(x.type._replace(dtype=dt.int32))
    return g.MatMul(*operands, input_class=SHORT).known_as(x.type)


def _by_blocks(g: Graph, x: Value, wide: dt.DType) -> Value:
    sums = blocks.in_blocks(g, x, 0, lambda g, split: g.Squeeze(at_once(g, split, 2), [2]))
    return at_once(g, sums.astype(wide))
