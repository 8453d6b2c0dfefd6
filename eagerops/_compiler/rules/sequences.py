"""Ops on sequences."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import Rule, fallback, rewrite
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening


@rewrite()
def _split_keeps_its_axis(g: Graph, node: Node) -> list[Value] | None:
    # `keepdims` is to be ignored where lengths are given, and the kernel heeds it for a scalar.
    if node["keepdims"] or node.optional(1) is None:
        return None
    return g.emit(node.on(*node.inputs, keepdims=None))


@fallback()
def _split_by_positions(g: Graph, node: Node) -> list[Value] | None:
    # A sequence cannot be cast back from a wider dtype, so the positions are split instead.
    x, axis = node.present[0], node["axis"]
    if x.dtype == dt.int64:
        return None
    positions = g.index_range(0, g.Squeeze(g.size_of(x, axis)))
    (parts,) = g.emit(node.on(positions, *node.inputs[1:], axis=None))
    with g.subgraph() as body:
        part = body.input(Type(dt.int64, node["keepdims"] and 1))
        gathering = body.finish([body.Gather(x, part, axis=axis)])
    return g.control_flow("SequenceMap", [parts], {"body": gathering}, 1)


RULES = {
    "SplitToSequence": Rule(
        rewrites=[_split_keeps_its_axis], fallbacks=[_split_by_positions], widening=Widening.NEVER
    ),
}
