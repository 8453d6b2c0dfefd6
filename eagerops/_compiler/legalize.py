"""Fits a node to the graph's opset and device, by the first of these means that serves:

1. a rewrite from the op's rule, where ORT has a kernel that is wrong or would crash;
2. the node itself;
3. a fallback from the rule, written for a kernel that is missing;
4. the node in a wider dtype;
5. the schema's function body.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from eagerops._compiler import attribute_checks, bodies, complex_ops, schemas, versions, widening
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import rule_for
from eagerops._compiler.rules.rule import Rewrite
from eagerops._compiler.target import NoKernelError, no_kernel
from eagerops._compiler.value import ComplexValue, Value
from eagerops._errors import Error, UnsupportedError

Attempt: TypeAlias = Callable[[], list[Value] | None]


def legalize(graph: Graph, node: Node) -> list[Value]:
    if any(isinstance(x, ComplexValue) for x in node.inputs):
        return complex_ops.lowered(graph, node)
    rule = rule_for(node)
    attribute_checks.check_values(node, rule)
    attribute_checks.check_lengths(node)
    for attempt in _applicable(graph, node, rule.rewrites):
        if results := attempt():
            return results
    native = restated(graph, node, graph.opset)
    refusal = refusal_of(graph, native) if native else no_kernel(node, graph.target.device)
    if native and refusal is None:
        rounded = widening.keeping_halves_rounded(graph, node, rule.widening_of(node))
        return rounded or graph.append(native)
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
    return graph.target.refusal(
        node, graph.opset, graph.is_host_work(node), rule_for(node).logs_warnings
    )


def restated(graph: Graph, node: Node, opset: int) -> Node | None:
    return versions.restated(graph, node, opset, rule_for(node).changed_in)


def _other_ways(graph: Graph, node: Node) -> Iterator[Attempt]:
    rule = rule_for(node)
    yield from _applicable(graph, node, rule.fallbacks)
    widened, kind = (widening, node.op_type), rule.widening_of(node)
    if widened not in graph.rewriting:
        for choice in widening.choices(node, kind):
            yield partial(_within, graph, widened, widening.cast_around, node, choice, kind)
    if node.schema not in graph.rewriting:
        yield partial(_within, graph, node.schema, bodies.expand_function, node)


def _applicable(graph: Graph, node: Node, rewrites: Sequence[Rewrite]) -> Iterator[Attempt]:
    """Rewrites are written for an op's newest meaning."""
    newest = restated(graph, node, schemas.NEWEST) if rewrites else None
    for each in rewrites:
        subject = newest or (node if each.any_version else None)
        if subject and each not in graph.rewriting and each.applies(graph, subject):
            yield partial(_within, graph, each, each, subject)


def _within(
    graph: Graph, marker: object, build: Callable[..., list[Value] | None], *arguments: object
) -> list[Value] | None:
    graph.rewriting.append(marker)
    try:
        return build(graph, *arguments)
    finally:
        graph.rewriting.pop()
