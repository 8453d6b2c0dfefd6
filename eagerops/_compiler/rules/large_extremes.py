"""The greatest and least elements of large tensors on the CPU, and their positions.

ReduceMax is vectorized only along the last axes, and ArgMax never is.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import blocks
from eagerops._compiler.rules.rule import rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value

VECTORIZED = (dt.float32, dt.float64, dt.int32, dt.uint8, dt.int8)
_PARTS = 4
# Slices of fewer neighbouring elements than this are copied too slowly.
_SHORTEST_TO_FOLD = 256
# Along no more rows than about this, the kernel goes element by element.
_FEW_ROWS = 32
# Along so many rows, the position of the extreme changes too often to be predicted.
_SOME_ROWS = 12, 48


def copies(x: dt.Array, axes: Sequence[int]) -> bool:
    """Whether the graph for these axes stores about as much as the input takes."""
    if x.dtype not in (*VECTORIZED, dt.bool_):
        return True
    has_few_rows = math.prod(x.shape[axis] for axis in axes) <= _FEW_ROWS
    return x.ndim - 1 not in axes and x.dtype in dt.FLOATS and has_few_rows


def extreme(g: Graph, node: Node, span: blocks.Span) -> Value | None:
    x = node.present[0]

    def plainly(g: Graph) -> Value:
        return g.emit(node)[0]

    def folded(g: Graph) -> Value:
        return span.result(g, _folded(g, span.merged(g, x), node.op_type))

    def of_numbers(g: Graph) -> Value:
        return span.result(g, _of_numbers(g, span.merged(g, x), node.op_type))

    def of_floats(g: Graph) -> Value:
        reduced = partial(_unless_nan, x=x, quick=of_numbers, careful=plainly)
        if span.is_last:
            return reduced(g)
        return g.branch(_has_few_long_rows(g, span.merged(g, x)), folded, reduced)

    def of_int64(g: Graph) -> Value:
        return span.result(g, _of_int64(g, span.merged(g, x), node.op_type))

    def of_bytes(g: Graph) -> Value:
        merged = span.merged(g, x)
        is_short = g.size_of(merged, 1) * g.size_of(merged, 2) < _SHORTEST_TO_FOLD
        return g.branch(is_short, plainly, folded)

    if x.dtype in dt.FLOATS:
        return blocks.if_large(g, node, of_floats)
    if x.dtype == dt.int64:
        return blocks.if_large(g, node, of_int64)
    is_bytes = x.dtype.itemsize == 1
    return blocks.if_large(g, node, of_bytes) if is_bytes and not span.is_last else None


def _has_few_long_rows(g: Graph, merged: Value) -> Value:
    return (g.size_of(merged, 1) <= _FEW_ROWS) & (g.size_of(merged, 2) >= _SHORTEST_TO_FOLD)


def _of_numbers(g: Graph, x: Value, op_type: str) -> Value:
    """Along axis 1 of merged floats without NaN."""

    def at_once(g: Graph, y: Value = x) -> Value:
        return g.op(op_type, y, [1])[0]

    def by_blocks(g: Graph) -> Value:
        # The float32 kernel is vectorized along a middle axis too, if the first is long enough.
        fill = -math.inf if op_type == "ReduceMax" else math.inf
        peaks = blocks.in_blocks(g, x, fill, lambda g, y: g.op(op_type, y, [2], keepdims=0)[0])
        return at_once(g, peaks)

    if x.rank == 2 or x.dtype != dt.float32:
        return at_once(g)
    return g.branch(g.size_of(x, 1) > blocks.LONGEST_BLOCK, by_blocks, at_once)


def _of_int64(g: Graph, x: Value, op_type: str) -> Value:
    """Along axis 1, without the int64 kernel, which compares wrongly."""

    def by_position(g: Graph) -> Value:
        (found,) = g.op(op_type.replace("Reduce", "Arg"), x, axis=1)
        return g.GatherElements(x, found, axis=1)

    def by_floats(g: Graph) -> Value:
        # Rounding keeps the order, so a result that float64 holds exactly is the right one.
        wide = x.astype(dt.float64)

        def at_once(g: Graph) -> Value:
            return g.op(op_type, wide, [1])[0]

        folded = partial(_folded, x=wide, op_type=op_type)
        rounded = at_once(g) if x.rank == 2 else g.branch(_has_few_long_rows(g, x), folded, at_once)
        is_exact = g.ReduceMax(abs(rounded), keepdims=0) < 2.0**53
        return g.branch(is_exact, lambda g: rounded.astype(dt.int64), by_position)

    if x.rank > 2:
        return by_floats(g)
    # Along a long row the extreme seldom changes, which the processor predicts.
    return g.branch(g.size_of(x, 1) > blocks.LONGEST_BLOCK, by_position, by_floats)


def _unless_nan(
    g: Graph, x: Value, quick: Callable[[Graph], Value], careful: Callable[[Graph], Value]
) -> Value:
    if x.dtype not in dt.FLOATS:
        return quick(g)
    # Infinities of both signs take the careful way too, which does no harm.
    return g.branch(g.IsNaN(g.ReduceSum(x, keepdims=0, input_class=SHORT)), careful, quick)


def _folded(g: Graph, x: Value, op_type: str) -> Value:
    """Compares parts of axis 1 with each other until one row is left. The parts may overlap."""
    pairwise = op_type.removeprefix("Reduce")

    def step(g: Graph, rows: Value) -> list[Value]:
        count = g.size_of(rows, 1)
        length = (count + (_PARTS - 1)) / _PARTS
        starts = [(count - length) * part / (_PARTS - 1) for part in range(_PARTS)]
        parts = [g.Slice(rows, start, start + length, [1]).known_as(x.type) for start in starts]
        return [g.Squeeze(length) > 1, g.op(pairwise, *parts, strict=True)[0]]

    return g.repeat(step, x)[0]


@rewrite(dtypes=VECTORIZED, on=Providers.CPU, fault=False)
def position_by_blocks(g: Graph, node: Node) -> Value | None:
    # Finds the first block that has the extreme, and then searches that block alone.
    x, greatest = node.present[0], node.op_type == "ArgMax"
    if not blocks.may_be_large(node) or node["select_last_index"]:
        return None
    if node["axis"] not in (-1, x.rank - 1):
        return None
    span = blocks.Span(x, x.rank - 1, x.rank, bool(node["keepdims"]))
    lowest, highest = (-math.inf, math.inf) if x.dtype in dt.FLOATS else dt.limits(x.dtype)

    def search(g: Graph, split: Value) -> Value:
        (peaks,) = g.op("ReduceMax" if greatest else "ReduceMin", split, [2], keepdims=0)
        (block,) = g.op(node.op_type, peaks, axis=1)
        winners = g.GatherND(split, block, batch_dims=1).known_as(peaks.type)
        return block * g.size_of(split, 2) + g.op(node.op_type, winners, axis=1)[0]

    def by_blocks(g: Graph) -> Value:
        fill = lowest if greatest else highest
        return span.result(g, blocks.in_blocks(g, span.merged(g, x), fill, search))

    def plainly(g: Graph) -> Value:
        return g.emit(node.knowing(large=True))[0]

    def build(g: Graph) -> Value:
        is_short = span.count(g) < 2 * blocks.LONGEST_BLOCK
        return g.branch(is_short, plainly, lambda g: _unless_nan(g, x, by_blocks, plainly))

    return blocks.if_large(g, node, build)


@rewrite(dtypes=[dt.float32, dt.int32, dt.uint8, dt.int8], on=Providers.CPU, fault=False)
def position_along_rows(g: Graph, node: Node) -> Value | None:
    # As for the classes of a segmentation. Only along the last axis does the kernel not branch.
    x = node.present[0]
    if not blocks.may_be_large(node) or node["axis"] not in (
        *range(-x.rank, -1),
        *range(x.rank - 1),
    ):
        return None
    axis = node["axis"] % x.rank
    span = blocks.Span(x, axis, axis + 1, bool(node["keepdims"]))

    def turned(g: Graph) -> Value:
        rows = g.Transpose(span.merged(g, x), perm=[0, 2, 1])
        return span.result(g, g.emit(node.on(rows, axis=2).knowing(large=True))[0])

    def build(g: Graph) -> Value:
        count, (fewest, most) = span.count(g), _SOME_ROWS
        pays = (count >= fewest) & (count <= most)
        return g.branch(pays, turned, lambda g: g.emit(node.knowing(large=True))[0])

    return blocks.if_large(g, node, build)
