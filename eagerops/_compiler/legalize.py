"""Fits a node to the graph's opset and device, by the first of these means that serves:

1. a mend, where ORT has a kernel that is wrong or would crash;
2. the node itself;
3. a stand-in, written for a kernel that is missing;
4. the node in a wider dtype;
5. the schema's function body.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from eagerops._compiler import attribute_checks, bodies, schemas, versions, widening
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings import MENDS, STAND_INS, Lowering
from eagerops._compiler.node import Node
from eagerops._compiler.target import NoKernelError, no_kernel
from eagerops._compiler.value import Value
from eagerops._errors import Error, UnsupportedError


def legalize(graph: Graph, node: Node) -> list[Value]:
    attribute_checks.check_lengths(node)
    for mend in _lowerings(graph, node, MENDS):
        if results := mend():
            return results
    native = versions.restated(graph, node, graph.opset)
    refusal = refusal_of(graph, native) if native else no_kernel(node, graph.target.device)
    if native and refusal is None:
        return widening.keeping_halves_rounded(graph, node) or graph.append(native)
    assert refusal is not None
    for attempt in _other_ways(graph, node):
        try:
            if results := attempt():
                return results
        except UnsupportedError as error:
            if isinstance(refusal, NoKernelError) and not isinstance(error, NoKernelError):
                refusal = error
    raise type(refusal)(*refusal.args)  # A copy, since the device keeps the original.


def refusal_of(graph: Graph, node: Node) -> Error | None:
    if not versions.accepts_types(node):
        return no_kernel(node, graph.target.device)
    if node.op_type in schemas.CONTROL_FLOW:
        return None  # Its bodies have been fitted, and it cannot be tried apart from them.
    return graph.target.refusal(node, graph.opset, graph.is_host_work(node))


def _other_ways(graph: Graph, node: Node) -> Iterator[Callable[[], list[Value] | None]]:
    yield from _lowerings(graph, node, STAND_INS)
    widened = widening, node.op_type
    if widened not in graph.lowering:
        for choice in widening.choices(node):
            yield partial(_within, graph, widened, widening.cast_around, node, choice)
    if node.schema not in graph.lowering:
        yield partial(_within, graph, node.schema, bodies.expand_function, node)


def _lowerings(
    graph: Graph, node: Node, table: dict[str, list[Lowering]]
) -> Iterator[Callable[[], list[Value] | None]]:
    """Lowerings are written for an op's newest meaning."""
    candidates = table.get(node.op_type, ()) if node.schema and not node.domain else ()
    newest = versions.restated(graph, node, schemas.NEWEST) if candidates else None
    for lowering in candidates:
        subject = newest or (node if lowering.any_version else None)
        if subject and lowering not in graph.lowering and lowering.applies(graph, subject):
            yield partial(_within, graph, lowering, lowering, subject)


def _within(
    graph: Graph, marker: object, build: Callable[..., list[Value] | None], *arguments: object
) -> list[Value] | None:
    graph.lowering.append(marker)
    try:
        return build(graph, *arguments)
    finally:
        graph.lowering.pop()
