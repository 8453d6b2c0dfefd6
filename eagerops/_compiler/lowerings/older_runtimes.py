"""Faults that ORT 1.32 no longer has."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._runtime import binding

IS_OLDER = binding.RELEASE < (1, 32)


@mends("TopK", cpu_only=True)
def _top_k(g: Graph, node: Node) -> list[Value] | None:
    # It divides by zero if there are no rows, and a NaN leaves the other values out of order.
    if not IS_OLDER:
        return None
    (x, k), axis = node.present, node["axis"]

    def of_nothing(g: Graph) -> Value:
        return g.full_like(g.Slice(x, [0], k, [axis]), 0, dt.int64)

    def by_kernel(g: Graph) -> Value:
        return g.emit(node)[1]

    def in_two_passes(g: Graph) -> Value:
        # By value with NaN as infinity, and then, just as stably, by being NaN.
        keys = g.Where(g.IsNaN(x), math.inf, x)
        order = g.emit(node.on(keys, g.size_of(x, axis), sorted=1))[1]
        flags = g.GatherElements(g.IsNaN(x).astype(dt.int32), order, axis=axis)
        return g.GatherElements(order, g.emit(node.on(flags, k))[1], axis=axis)

    def of_floats(g: Graph) -> Value:
        return g.branch(g.ReduceMax(g.IsNaN(x), keepdims=0), in_two_passes, by_kernel)

    otherwise = of_floats if x.dtype in dt.FLOATS else by_kernel
    indices = g.branch(g.Size(x).equals(0), of_nothing, otherwise)
    return [g.GatherElements(x, indices, axis=axis), indices]
