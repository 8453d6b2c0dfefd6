"""NumPy's order of complex values: by the real part, and then by the imaginary one."""

from __future__ import annotations

import functools
import math

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import nan_rank
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


def compare(g: Graph, node: Node) -> Value:
    x, y = node.present
    (decided,) = g.op(node.op_type.removesuffix("OrEqual"), x.real, y.real)
    (if_tied,) = g.op(node.op_type, x.imag, y.imag)
    return (decided & ~g.IsNaN(x.imag) & ~g.IsNaN(y.imag)) | (x.real.equals(y.real) & if_tied)


def extreme(g: Graph, node: Node) -> Value:
    def pick(x: Value, y: Value) -> Value:
        keeps = g.IsNaN(x) | (x >= y if node.op_type == "Max" else x <= y)
        return g.Where(keeps, x, y, strict=True)

    return functools.reduce(pick, node.present)


def position_of_extreme(g: Graph, node: Node) -> Value:
    """Or of the first NaN."""
    (x,), axes = node.present, [node["axis"]]
    z = x if node.op_type == "ArgMax" else -x
    leads = z.real.equals(g.ReduceMax(z.real, axes, strict=True))
    wins = leads & z.imag.equals(g.ReduceMax(g.Where(leads, z.imag, -math.inf), axes, strict=True))
    return g.ArgMax(g.Where(g.IsNaN(z), 2, wins.astype(dt.float32)), **node.attributes)


def top_k(g: Graph, node: Node) -> list[Value]:
    """A stable sort for each key, from the one that counts least."""
    (x, k), axis = node.present, node["axis"]

    def order_of(keys: Value, count: Value) -> Value:
        return g.emit(node.on(keys, count, sorted=1))[1]

    length = g.size_of(x, axis)
    order = order_of(x.imag, length)
    for keys, count in (x.real, length), (nan_rank(g, x), k):
        moves = order_of(g.GatherElements(keys, order, axis=axis), count)
        order = g.GatherElements(order, moves, axis=axis)
    return [g.GatherElements(x, order, axis=axis), order]
