"""One `Rule` for each op that needs one, in a file for each family of ops."""

from __future__ import annotations

import onnx

from eagerops._compiler.graph import subgraphs
from eagerops._compiler.node import Node
from eagerops._compiler.rules import (
    activations,
    arithmetic,
    attention,
    casts,
    control_flow,
    convolution,
    creation,
    elementary,
    indexing,
    logic,
    losses,
    ml,
    normalization,
    pooling,
    products,
    quantization,
    quantized_products,
    random,
    recurrent,
    reductions,
    resampling,
    resize,
    scans,
    sequences,
    shapes,
    signal,
    sorting,
    strings,
)
from eagerops._compiler.rules.rule import Rule

FAMILIES = (
    activations,
    arithmetic,
    attention,
    casts,
    control_flow,
    convolution,
    creation,
    elementary,
    indexing,
    logic,
    losses,
    ml,
    normalization,
    pooling,
    products,
    quantization,
    quantized_products,
    random,
    recurrent,
    reductions,
    resampling,
    resize,
    scans,
    sequences,
    shapes,
    signal,
    sorting,
    strings,
)
RULES: dict[str, Rule] = {op: rule for family in FAMILIES for op, rule in family.RULES.items()}
_NO_RULE = Rule()


def rule_for(node: Node) -> Rule:
    standard = node.schema is not None and node.domain in ("", "ai.onnx.ml")
    return RULES.get(node.op_type, _NO_RULE) if standard else _NO_RULE


def logs_warnings(graph: onnx.GraphProto) -> bool:
    return any(
        RULES.get(node.op_type, _NO_RULE).logs_warnings or any(map(logs_warnings, subgraphs(node)))
        for node in graph.node
    )


def may_be_random(graph: onnx.GraphProto) -> bool:
    return any(
        node.domain
        or RULES.get(node.op_type, _NO_RULE).is_random
        or any(map(may_be_random, subgraphs(node)))
        for node in graph.node
    )


def multiplies(graph: onnx.GraphProto) -> bool:
    """Whether any node may multiply matrices."""
    return any(
        node.domain
        or RULES.get(node.op_type, _NO_RULE).multiplies
        or any(map(multiplies, subgraphs(node)))
        for node in graph.node
    )
