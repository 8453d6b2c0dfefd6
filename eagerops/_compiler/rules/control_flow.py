"""Ops with bodies. `bodies` fits the nodes inside, each by its own rule."""

from __future__ import annotations

from dataclasses import replace

import onnx

from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import (
    Rule,
    always,
)
from eagerops._compiler.widening import Widening


def _outputs_of_body(node: Node) -> int | None:
    body = node["body"] or node["then_branch"]
    if not isinstance(body, onnx.GraphProto):
        return None
    return len(body.output) - (node.op_type == "Loop")


_WITH_BODY = Rule(outputs_by_attributes=_outputs_of_body, widening=Widening.NEVER)

RULES = {
    **dict.fromkeys(("If", "Loop", "SequenceMap"), _WITH_BODY),
    "Scan": replace(_WITH_BODY, changed_in={9: always}),
}
