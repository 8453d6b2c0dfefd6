"""Replaying ONNX nodes into a graph: schemas' function bodies, and the subgraphs of control flow.

Each node goes the way of a direct call, so an op's rule holds inside a Loop too.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from typing import Any

import onnx

from eagerops import _dtypes as dt
from eagerops._compiler import attributes, schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, UNKNOWN
from eagerops._compiler.node import Node
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import InvalidValueError

Scope = MutableMapping[str, Value]


def expand_function(graph: Graph, node: Node) -> list[Value] | None:
    """The node's outputs by its schema's function body, or None if it has none."""
    function = _function_of(node)
    if function is None:
        return None
    scope = {name: x for name, x in zip(function.input, node.inputs, strict=False) if x is not None}
    opsets = {entry.domain: entry.version for entry in function.opset_import}
    replay(
        graph, function.node, scope, opsets, caller=node, absent=set(function.input) - set(scope)
    )
    return [scope[name] for name in function.output[: node.outputs]]


def replay(
    graph: Graph,
    nodes: Iterable[onnx.NodeProto],
    scope: Scope,
    opsets: Mapping[str, int | None],
    caller: Node | None = None,
    absent: Iterable[str] = (),
) -> None:
    """Emit `nodes`, reading their inputs from `scope` and adding their outputs to it."""
    omitted = {"", *absent}
    # A function's sums count as short, as they do in the kernel whose place it takes.
    known, strict = (SHORT, False) if caller else (UNKNOWN, True)
    for proto in nodes:
        domain = "" if proto.domain == "ai.onnx" else proto.domain
        opset = opsets.get(domain)
        schema = schemas.require(proto.op_type, domain, opset)
        inputs = [None if name in omitted else _look_up(scope, name) for name in proto.input]
        outputs = list(proto.output)
        while outputs and not outputs[-1]:
            outputs.pop()
        given = _attributes(proto, caller)
        node = Node(
            proto.op_type, domain, schema, inputs, given, len(outputs), opset, known, strict
        )
        results = graph.emit(with_bodies_replayed(graph, node, scope, opsets, caller))
        scope.update(zip(outputs, results, strict=True))


def with_bodies_replayed(
    graph: Graph,
    node: Node,
    scope: Scope,
    opsets: Mapping[str, int | None],
    caller: Node | None = None,
) -> Node:
    if node.op_type not in schemas.CONTROL_FLOW:
        return node
    replayed, inputs = {}, list(node.inputs)
    for name, body in node.attributes.items():
        if not isinstance(body, onnx.GraphProto):
            continue
        for position, (value, declared) in enumerate(zip(inputs, body.input, strict=False)):
            if value and declared.type.HasField("optional_type") and not value.type.optional:
                inputs[position] = graph.Optional(value)
        with graph.subgraph() as inner:
            local: Scope = ChainMap({}, scope)
            for tensor in body.initializer:
                local[tensor.name] = inner.constant(onnx.numpy_helper.to_array(tensor))
            for position, declared in enumerate(body.input):
                known = Type.from_proto(declared.type)
                if known.dtype is None:
                    known = _body_input_type(node, position)
                local[declared.name] = inner.input(known)
            replay(inner, body.node, local, opsets, caller)
            replayed[name] = inner.finish([_look_up(local, output.name) for output in body.output])
            for output, declared in zip(replayed[name].output, body.output, strict=True):
                # A Loop that runs no step takes the shapes of its results from here.
                if Type.from_proto(declared.type).dtype is not None:
                    output.type.CopyFrom(declared.type)
    return node.on(*inputs, **replayed)


def _body_input_type(node: Node, position: int) -> Type:
    if node.op_type == "Loop" and position < 2:
        return Type((dt.int64, dt.bool_)[position], 0)
    value = node.optional(position)
    if value is None:
        return Type(None)
    return Type(value.type.dtype) if node.op_type != "Loop" else value.type._replace(rank=None)


def _look_up(scope: Scope, name: str) -> Value:
    if name not in scope:
        raise InvalidValueError(f"a subgraph uses {name!r}, which it neither takes nor computes")
    return scope[name]


def _attributes(proto: onnx.NodeProto, caller: Node | None) -> dict[str, Any]:
    given = {}
    for attribute in proto.attribute:
        if attribute.ref_attr_name and caller:
            given[attribute.name] = caller[attribute.ref_attr_name]
        else:
            given[attribute.name] = attributes.from_proto(attribute)
    return {name: value for name, value in given.items() if value is not None}


def _function_of(node: Node) -> onnx.FunctionProto | None:
    definition: Any = node.schema and node.schema.definition
    if definition is None or node.schema is None:
        return None
    if definition.has_context_dependent_function:
        inputs = [value.name if value else "" for value in node.inputs]
        explicit = {name: node[name] for name in node.schema.attributes}
        proto = node.on(*node.inputs, **explicit).to_proto(
            inputs, [f"y{position}" for position in range(node.outputs)]
        )
        types = [value.proto.SerializeToString() if value else b"" for value in node.inputs]
        version = _newest(definition.context_dependent_function_opset_versions)
        try:
            body = definition.get_context_dependent_function_with_opset_version(
                version, proto.SerializeToString(), types
            )
        except (RuntimeError, ValueError, onnx.shape_inference.InferenceError) as error:
            raise InvalidValueError(str(error)) from None
    elif definition.has_function:
        body = definition.get_function_with_opset_version(
            _newest(definition.function_opset_versions)
        )
    else:
        return None
    function = onnx.FunctionProto.FromString(body)
    return function if function.node else None


def _newest(opsets: Sequence[int]) -> int:
    """A later onnx may add a body for a later opset to the same schema."""
    return max(opset for opset in opsets if opset <= schemas.NEWEST)
