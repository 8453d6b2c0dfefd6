"""Long sums, for every op that makes them.

ORT adds float32 values one after another, so its error grows with their count: ten million times
0.1 comes out 1% high.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from eagerops import _dtypes as dt
from eagerops._compiler import widening
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import EMPTY, LONG, SHORT, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import shape_at
from eagerops._compiler.rules.rule import Inputs, Rewrite, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._errors import UnsupportedError

SINGLE_OR_LESS = (dt.float16, dt.bfloat16, dt.float32)
# This many terms stay within 1e-5 of their sum, and so do more where the kernel works in lanes.
LONG_SUM = 512
_LONG_SUM_IN_LANES = 4096


@dataclass(frozen=True)
class Sums:
    """Where an op adds up, and how many terms it may keep in float32."""

    # From the node and the rank of its first input.
    axes: Callable[[Node, int], Iterable[int]]
    # More than `LONG_SUM` where float64 would cost many times the speed at lengths that models use.
    longest: int = LONG_SUM
    # Whether the kernel works in lanes when it adds along the last axes.
    in_lanes: bool = False
    # Whether an export adds in float64 at any length, and not only what was long when traced.
    wide_in_exports: bool = False

    def class_of(self, shape: Sequence[int], axes: Iterable[int]) -> InputClass:
        size, rank = math.prod(shape), len(shape)
        if size <= LONG_SUM:
            return SHORT if size else EMPTY
        valid = {axis % rank for axis in axes if -rank <= axis < rank}
        return LONG if math.prod(shape[at] for at in valid) > self._limit(rank, valid) else SHORT

    def classify(self, node: Node, inputs: Inputs) -> InputClass:
        shape = shape_at(inputs, 0)
        return self.class_of(shape, self.axes(node, len(shape)))

    def is_long(self, g: Graph, node: Node) -> Value:
        """The same test as a value of the graph, for where the lengths are not known yet."""
        x = node.present[0]
        try:
            axes = list(self.axes(node, x.rank))
            return count_of(g, x, axes) > self._limit(x.rank, {axis % x.rank for axis in axes})
        except (UnsupportedError, ZeroDivisionError):
            return g.Size(x) > LONG_SUM

    @functools.cached_property
    def rewrite(self) -> Rewrite:
        """Adds up in float64 what is long."""

        @rewrite(dtypes=SINGLE_OR_LESS, on=Providers.CPU)
        def long_sum(g: Graph, node: Node) -> list[Value] | None:
            long = node.input_class.long
            if long is None:
                long = self.is_always_long(node)
            if long is None and g.target.is_portable:
                long = self.wide_in_exports
            return widened_if(g, node, self.is_long(g, node) if long is None else long)

        return long_sum

    def is_always_long(self, node: Node) -> bool | None:
        """None unless the graph fixes the lengths that decide."""
        x = node.present[0]
        try:
            axes = {axis % x.rank for axis in self.axes(node, x.rank)}
        except (UnsupportedError, ZeroDivisionError):
            return None
        lengths = [length for axis in axes if (length := x.static_shape[axis]) is not None]
        return math.prod(lengths) > self._limit(x.rank, axes) if len(lengths) == len(axes) else None

    def _limit(self, rank: int, axes: set[int]) -> int:
        in_lanes = self.in_lanes and axes == set(range(rank - len(axes), rank))
        return _LONG_SUM_IN_LANES if in_lanes else self.longest


def spatial_axes(node: Node, rank: int) -> Iterable[int]:
    return range(2, rank)


def long_contraction(is_long: Callable[[Graph, Node], Value | bool]) -> Rewrite:
    """For an op that rewrites use too. `is_long` is for a user's call whose class is unknown."""

    @rewrite(dtypes=SINGLE_OR_LESS, on=Providers.CPU)
    def long_sum(g: Graph, node: Node) -> list[Value] | None:
        if node.input_class.long is None and node.strict and not g.target.is_portable:
            return widened_if(g, node, is_long(g, node))
        return widened_if(g, node, bool(node.input_class.long))

    return long_sum


def widened_if(g: Graph, node: Node, long: Value | bool) -> list[Value] | None:
    if long is False:
        return None
    if long is True or node.outputs > 1:
        return in_float64(g, node)
    short = node.knowing(long=False)
    return [g.branch(long, lambda g: in_float64(g, node)[0], lambda g: g.emit(short)[0])]


@rewrite(dtypes=[dt.float16, dt.bfloat16], on=Providers.DEVICES)
def halves_in_float32(g: Graph, node: Node) -> list[Value]:
    # The CPU works in float32 here. GPU kernels may round each step, and overflow or lose digits.
    return widening.cast_around(g, node, {node.dtype: dt.float32})


def in_float64(g: Graph, node: Node) -> list[Value]:
    inputs = [x.astype(dt.float64) if x and x.dtype == node.dtype else x for x in node.inputs]
    if node.op_type.startswith("Reduce"):
        inputs[1:] = node.inputs[1:]
    first, *others = g.emit(node.on(*inputs))
    return [first.astype(node.dtype), *others]
