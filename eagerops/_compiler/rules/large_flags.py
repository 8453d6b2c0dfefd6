"""`any`, `all` and the place of the first hit among many flags, on the CPU."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import blocks, large_sums
from eagerops._compiler.rules.rule import rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value

_HEAD = 64
# Only in rows this long is the look worth its cost when it decides nothing.
_SHORTEST_ROW = 8 * _HEAD


def by_head(g: Graph, node: Node, span: blocks.Span) -> Value:
    """For ReduceMax, ReduceMin, ArgMax or ArgMin of bools along the last axes.

    The first few flags of each row often decide.
    """
    x, is_greatest = node.present[0], node.op_type.endswith("Max")
    towards_hit, away = ("ReduceMax", "ReduceMin") if is_greatest else ("ReduceMin", "ReduceMax")

    def whole(g: Graph) -> Value:
        return g.emit(node.knowing(large=True))[0]

    def look(g: Graph) -> Value:
        head = g.Slice(span.merged(g, x), [0], [_HEAD], [1]).astype(dt.uint8)
        (best,) = g.op(towards_hit, head, [1])

        def decided(g: Graph) -> Value:
            if node.op_type == towards_hit:
                return span.result(g, best.astype(dt.bool_))
            return span.result(g, g.op(node.op_type, head, axis=1)[0])

        return g.branch(g.op(away, best, keepdims=0)[0].equals(int(is_greatest)), decided, whole)

    return blocks.if_large(g, node, lambda g: g.branch(span.count(g) >= _SHORTEST_ROW, look, whole))


def by_counting(g: Graph, node: Node, span: blocks.Span) -> Value:
    """For ReduceMax or ReduceMin of bools along other axes, where a product is the quickest."""

    def counted(g: Graph) -> Value:
        hits = large_sums.at_once(g, span.merged(g, node.present[0].astype(dt.uint8)))
        found = (
            hits.astype(dt.bool_)
            if node.op_type == "ReduceMax"
            else hits.equals(span.count(g).astype(dt.int32))
        )
        return span.result(g, found)

    def build(g: Graph) -> Value:
        pays = (g.size_of(span.x, -1) >= _HEAD) & (span.count(g) < 2**31)
        return g.branch(pays, counted, lambda g: g.emit(node.knowing(large=True))[0])

    return blocks.if_large(g, node, build)


@rewrite(dtypes=[dt.bool_], on=Providers.CPU, fault=False)
def first_hit(g: Graph, node: Node) -> Value | None:
    (x,) = node.present
    if not blocks.may_be_large(node) or node["select_last_index"]:
        return None
    span = blocks.Span(x, x.rank - 1, x.rank, bool(node["keepdims"]))
    return by_head(g, node, span) if node["axis"] in (-1, x.rank - 1) else None
