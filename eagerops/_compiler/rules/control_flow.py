"""Ops with bodies. `bodies` fits the nodes inside, each by its own rule."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import onnx

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require, shape_at
from eagerops._compiler.rules.rule import Rule, always, check, rewrite
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import UnsupportedError


def _outputs_of_body(node: Node) -> int | None:
    body = node["body"] or node["then_branch"]
    if not isinstance(body, onnx.GraphProto):
        return None
    return len(body.output) - (node.op_type == "Loop")


@rewrite()
def _scan_along_first_axes(g: Graph, node: Node) -> list[Value] | None:
    # The kernel's own transposition divides by zero on an empty tensor, which kills the process.
    input_axes, output_axes = (node[f"scan_{side}_axes"] or () for side in ("input", "output"))
    inputs, count = node.present, node["num_scan_inputs"]
    states = len(inputs) - count
    if not any((*input_axes, *output_axes)) or states < 0:
        return None
    if len(input_axes) not in (0, count) or len(output_axes) not in (0, node.outputs - states):
        return None
    ranks = [Type.from_proto(y.type).rank for y in node["body"].output]
    if any(x.type.rank is None for x in inputs[states:]) or None in ranks[states:]:
        return None
    for at, axis in enumerate(input_axes, states):
        inputs[at] = _with_axis_moved(g, inputs[at], axis, 0)
    results = g.emit(node.on(*inputs, scan_input_axes=None, scan_output_axes=None))
    for at, axis in enumerate(output_axes, states):
        stacked = results[at].known_as(Type(results[at].dtype, (ranks[at] or 0) + 1))
        results[at] = _with_axis_moved(g, stacked, 0, axis)
    return results


def _with_axis_moved(g: Graph, x: Value, source: int, target: int) -> Value:
    for axis in source, target:
        require(-x.rank <= axis < x.rank, f"axis {axis} is out of range for rank {x.rank}")
    order = list(range(x.rank))
    order.insert(target % x.rank, order.pop(source))
    return x if order == sorted(order) else g.Transpose(x, perm=order)


@check()
def _has_steps(node: Node, *inputs: Any) -> None:
    # The kernel cannot make its outputs without a step, and says so in words of its own.
    count, axis = node["num_scan_inputs"], (node["scan_input_axes"] or (0,))[0]
    shape = shape_at(inputs, max(len(node["body"].input) - count, 0))
    if node.schema and node.schema.version > 8 and shape[axis:][:1] == (0,):
        raise UnsupportedError("ONNX Runtime cannot scan along an empty axis")


@check()
def _sequences_are_as_long(node: Node, *inputs: Any) -> None:
    # The function body takes the first one's length for all.
    lengths = {len(x) for x in inputs[: len(node["body"].input)] if isinstance(x, list)}
    require(
        len(lengths) <= 1, f"the sequences must be as long as each other, not {sorted(lengths)}"
    )


_WITH_BODY = Rule(outputs_by_attributes=_outputs_of_body, widening=Widening.NEVER)

RULES = {
    **dict.fromkeys(("If", "Loop"), _WITH_BODY),
    "Scan": replace(
        _WITH_BODY, rewrites=[_scan_along_first_axes], changed_in={9: always}, checks=[_has_steps]
    ),
    "SequenceMap": replace(_WITH_BODY, checks=[_sequences_are_as_long]),
}
